// "Try the puzzle": the reader makes the moves. A move takes two taps: two jugs, or a jug and Fill or Empty.

/** A browser may refuse a page its storage. The game then works all the same, but a reload starts it again. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

const game = (() => {
  const MOVE_MILLISECONDS = 950;
  // The tab keeps the moves over a reload. The key holds the rules, because the file may be written again with others.
  const rules = [puzzle.capacities, puzzle.start, puzzle.goal, puzzle.moves, puzzle.forbidden];
  const storageKey = location.pathname + JSON.stringify(rules);
  const saved = withStorage((storage) => JSON.parse(storage.getItem(storageKey)));
  const history = new MoveHistory(saved ?? { moves: [], changes: [] });
  history.goTo(saved?.step ?? 0);
  const hasHints = puzzle.hints !== null;
  const planCost = BigInt(puzzle.planCost);
  const uses = [...(canFill ? ["Fill"] : []), ...(canEmpty ? ["Empty"] : [])].join(" or ");
  const ADVICE = {
    begin: "Tap a jug to pick it up",
    held: jugCount > 1 ? `Tap a jug to pour into${uses ? `, or ${uses}` : ""}` : `Tap ${uses || "it again"}`,
    tool: "Tap the jug",
    banned: "The rules do not allow that move",
    empty: "There is no water to take",
    full: "There is no room for more",
    hint: "This is the best next move",
    noTap: "There is no tap that you may use",
    noDrain: "There is no drain that you may use",
    noMoves: "The jugs are as they were at the start",
    noFocus: "Choose one with the arrow keys first",
    over: "Use Undo or Restart to play on",
    noHints: "There are too many states to list",
    matched: puzzle.optimal ? "That is the optimum. Well done!" : "That equals the plan. Well done!",
    beaten: "That is better than the plan!",
    longer: `Same cost, but ${counted(player.history.length, "move")} would do`,
    worse: "It can be done better. Try again?",
  };
  const HEADLINES = {
    start: "Your move",
    fill: "Fill which jug?",
    empty: "Empty which jug?",
    won: "Goal reached",
    lost: "The goal is now out of reach",
    noHints: "No hints here",
    noTap: "Cannot fill a jug",
    noDrain: "Cannot empty a jug",
    noMoves: "Nothing to take back",
    noFocus: "No jug is chosen",
  };
  const holding = (jug) => `Holding ${puzzle.names[jug]}`;
  const refusal = (move) => `Cannot ${moveText(move)}`;
  const madeText = (move) => `You ${moveText(move, ["filled", "emptied", "poured"])}`;
  const hintText = (move) => `Hint: ${moveText(move)}`;
  const undoAdvice = (moves) => `Undo ${counted(moves, "move")} to get back on track`;
  const hintAdvice = (cost, total) => ADVICE.hint + (hasCosts ? `\n${costText(cost, total)}` : "");
  const lastCostText = (cost) => (hasCosts ? `That move cost ${writtenCost(cost)}\n` : "");
  const noticeOf = (name, tone) => ({ headline: HEADLINES[name], advice: ADVICE[name], tone });
  const GAME_OVER = { headline: HEADLINES.won, advice: ADVICE.over, tone: "good" };

  let chosen = null; // The first of a move's two taps: a jug's number, "fill" or "empty".
  let notice = null; // A hint or a refusal, which stays until the next tap.
  let hinted = null; // The move of the last hint, which stays marked until the levels change.
  let time = 1; // How much of the last move has been shown.

  const hintAt = (levels) => allowedMoves[puzzle.hints[levels.join()]];
  const isDeadEnd = (levels) => hasHints && !hintAt(levels) && !meetsGoal(levels);

  function countText(moves, cost, levels) {
    const own = (hasCosts ? `${writtenCost(cost)} ${puzzle.participle} in ` : "") + counted(moves, "move");
    const rival = `${puzzle.optimal ? "optimum" : "best known"} ${writtenCost(planCost)}`;
    const where = isPartTotal ? "the jugs that count" : "all jugs";
    const water = puzzle.goal.kind === "total" ? [`${written(countedWater(levels))} in ${where}`] : [];
    return [...water, own, rival].join(" · ");
  }

  /** Of many jugs, only those that the move changes are named. */
  function forbiddenAdvice(move, levels) {
    const jugs = jugCount > 4 ? move.jugs : [...levels.keys()];
    const parts = jugs.map((jug) => `${written(levels[jug])} in ${puzzle.names[jug]}`);
    return `Forbidden state: ${parts.join(", ")}${jugCount > 4 ? ", the rest as they are" : ""}`;
  }

  function samples() {
    const moves = wordiestMoves();
    const tenfold = (number) => "8".repeat(String(number).length + 1);
    const room = totalOf(puzzle.capacities);
    const costs = allowedMoves.map(({ price, rate }) => price + rate * room);
    const dearest = costs.reduce((most, cost) => (cost > most ? cost : most), 0n);
    const longest = puzzle.capacities.map((capacity) => "8".repeat(String(capacity).length));
    const forbidden = forbiddenStates.size ? moves.map((move) => forbiddenAdvice(move, longest)) : [];
    const [cost, total] = [tenfold(dearest), tenfold(planCost + dearest)];
    const afterMove = [ADVICE.begin, ADVICE.matched, ADVICE.beaten, ADVICE.longer, ADVICE.worse, undoAdvice(888)];
    return {
      count: [countText(Number(tenfold(player.history.length)), total, longest)],
      headline: Object.values(HEADLINES).concat(
        [refusal, hintText, madeText].flatMap((text) => moves.map(text)),
        moves.flatMap((move) => move.jugs).map(holding),
      ),
      advice: Object.values(ADVICE).concat(
        afterMove.map((advice) => lastCostText(cost) + advice),
        hintAdvice(cost, total),
        forbidden,
      ),
    };
  }

  /** What the caption says when there is no notice. */
  function situation() {
    const { step, levels, cost } = history;
    const lastCost = step ? lastCostText(moveCost(history.moveAt(step))) : "";
    if (meetsGoal(levels)) {
      const tie = step === player.history.length ? "matched" : step < player.history.length ? "beaten" : "longer";
      const advice = lastCost + ADVICE[cost === planCost ? tie : cost < planCost ? "beaten" : "worse"];
      return { headline: HEADLINES.won, advice, tone: "good" };
    }
    if (typeof chosen === "number") return { headline: holding(chosen), advice: ADVICE.held };
    if (chosen) return { headline: HEADLINES[chosen], advice: ADVICE.tool };
    if (isDeadEnd(levels)) {
      let back = 1;
      while (isDeadEnd(history.levelsAt(step - back))) back++;
      return { headline: HEADLINES.lost, advice: lastCost + undoAdvice(back), tone: "bad" };
    }
    return { headline: step ? madeText(history.moveAt(step)) : HEADLINES.start, advice: lastCost + ADVICE.begin };
  }

  function draw() {
    if (time < 1) drawMove(history, time);
    else drawState(history.levels, winningJugs(history.levels), chosen);
  }

  function show() {
    const { step, levels } = history;
    const won = meetsGoal(levels);
    const { tone, ...lines } = notice ?? situation();
    const spoken = step && chosen === null && !notice ? holdingsText(levels, history.moveAt(step).jugs) : "";
    showCaption({ count: countText(step, history.cost, levels), ...lines, spoken }, tone);
    set(ui.caption, { "aria-live": "polite" });
    set(ui.stage, { "aria-label": "Jugs" });
    // Of a hinted pour, only the jug to tap next is marked.
    const nextJug = hinted && hinted.jugs.find((jug) => jug !== chosen);
    cells.forEach(({ button }, jug) => {
      const holds = `${holdingsText(levels, [jug])} of ${written(puzzle.capacities[jug])}`;
      const label = [holds, button.querySelector(".wanted")?.textContent].filter(Boolean).join(", ");
      set(button, { "aria-label": label, "aria-pressed": chosen === jug, "aria-disabled": won });
      button.classList.toggle("hinted", jug === nextJug);
    });
    for (const kind of ["fill", "empty"]) {
      set(ui[kind], { "aria-pressed": chosen === kind, "aria-disabled": won });
      ui[kind].classList.toggle("hinted", hinted?.kind === kind);
    }
    for (const button of [ui.undo, ui.restart]) set(button, { "aria-disabled": step === 0 });
    set(ui.hint, { "aria-disabled": won || !hasHints });
    drawState(levels);
    draw();
    withStorage((storage) => storage.setItem(storageKey, JSON.stringify(history, ["moves", "changes", "step"])));
  }

  /** Every tap first ends what the last one left on show, so that a quick player never has to wait. */
  function settle() {
    stopAnimation();
    [time, notice] = [1, null];
  }

  /** Say why a key or a button did nothing. */
  function explain(name) {
    settle();
    notice = noticeOf(name, "bad");
    show();
  }

  function goTo(step) {
    settle();
    [chosen, hinted] = [null, null];
    history.goTo(step);
    moveList.show(history);
    show();
  }

  function attempt(move) {
    chosen = null;
    const cause = obstacle(history.levels, move);
    if (cause) {
      const advice = cause === "forbidden" ? forbiddenAdvice(move, levelsAfter(history.levels, move)) : ADVICE[cause];
      notice = { headline: refusal(move), advice, tone: "bad" };
      return;
    }
    hinted = null;
    history.add(move);
    moveList.show(history, true);
    if (calm.matches) return;
    time = 0;
    animate((milliseconds) => {
      time += milliseconds / MOVE_MILLISECONDS;
      draw();
      return time < 1;
    });
  }

  /** A tap on a jug, given by its number, or on "fill" or "empty". */
  function choose(choice) {
    settle();
    const pair = [chosen, choice];
    const jug = pair.find((entry) => typeof entry === "number");
    if (meetsGoal(history.levels)) notice = GAME_OVER;
    else if (choice === chosen) chosen = null;
    else if (chosen === null || jug === undefined) chosen = choice;
    else if (pair.includes("fill")) attempt({ kind: "fill", jugs: [jug] });
    else if (pair.includes("empty")) attempt({ kind: "empty", jugs: [jug] });
    else attempt({ kind: "pour", jugs: pair });
    show();
  }

  function hint() {
    settle();
    chosen = null;
    hinted = (hasHints && hintAt(history.levels)) || null;
    if (hinted) {
      const cost = moveCost(made(history.levels, hinted));
      notice = { headline: hintText(hinted), advice: hintAdvice(cost, history.cost + cost), tone: "hint" };
      reveal(hinted.jugs);
    } else if (meetsGoal(history.levels)) notice = GAME_OVER;
    else if (!hasHints) notice = noticeOf("noHints");
    show();
  }

  const focusedJug = () => cells.findIndex(({ button }) => button === document.activeElement);

  /** The jugs are one stop for the Tab key, and the arrow keys move among them. */
  function focusJug(jug) {
    cells.forEach(({ button }, index) => set(button, { tabindex: index === jug ? 0 : -1 }));
    cells[jug].button.focus();
  }

  function moveFocus(by) {
    const from = focusedJug();
    focusJug(from < 0 ? cells.findIndex(({ button }) => button.tabIndex === 0) : cells[from + by] ? from + by : from);
  }

  /** The F and E keys act on the jug that is held, or else on the one with the focus. */
  function useTool(kind) {
    if (ui[kind].hidden) return explain(kind === "fill" ? "noTap" : "noDrain");
    if (typeof chosen !== "number" && focusedJug() >= 0) chosen = focusedJug();
    choose(kind);
  }

  const goBackTo = (step) => (history.step || chosen !== null ? goTo(step) : explain("noMoves"));
  const [undo, restart] = [() => goBackTo(history.step - 1), () => goBackTo(0)];
  const buttons = { fill: () => choose("fill"), empty: () => choose("empty"), undo, restart, hint };
  for (const [id, action] of Object.entries(buttons)) ui[id].onclick = action;
  cells.forEach(({ button }, jug) => Object.assign(button, { onclick: () => choose(jug), tabIndex: jug ? -1 : 0 }));
  for (const part of document.querySelectorAll(".needs-tap")) part.hidden = !canFill;
  for (const part of document.querySelectorAll(".needs-drain")) part.hidden = !canEmpty;
  const columns = () => Number(ui.cells.style.getPropertyValue("--columns"));
  const keys = {
    ArrowLeft: () => moveFocus(-1),
    ArrowRight: () => moveFocus(1),
    ArrowUp: () => moveFocus(-columns()),
    ArrowDown: () => moveFocus(columns()),
    " ": () => explain("noFocus"), // With the focus on a jug, the browser presses that jug instead.
    Escape: () => goTo(history.step),
    f: () => useTool("fill"),
    e: () => useTool("empty"),
    u: undo,
    r: restart,
    h: hint,
  };
  return { name: "try", button: ui.tryMode, listTitle: "Your moves", history, samples, show, goTo, keys };
})();
