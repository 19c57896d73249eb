// "Watch the plan": playing, pausing and stepping through the solver's plan.

const player = (() => {
  const MOVE_MILLISECONDS = 2200;
  const MOVING_SHARE = 0.85; // The rest of a move's time is a pause in which to read the levels.
  const INVITATION = "Press Play, or step through the moves";
  const history = new MoveHistory(puzzle.plan);
  let time = 1; // How much of the current move has been shown.
  let playing = false;
  const showsMotion = () => !calm.matches && ui.speed.value < 50;

  function countText(step, done) {
    const facts = step ? [`Move ${grouped(step)} of ${grouped(history.length)}`] : [];
    facts.push(...(done ? ["Goal reached"] : step ? [] : [INVITATION]));
    return facts.join(" · ");
  }

  /** The water that a move shifts and, on a line of its own, what the move costs. */
  function effectText(shifted, cost, total) {
    const water = `Shifts ${written(shifted)} ${written(shifted) === "1" ? "unit" : "units"} of water`;
    return hasCosts ? `${water}\n${costText(cost, total)}` : water;
  }

  function samples() {
    const eights = (number) => "8".repeat(String(number).length);
    const used = [...new Set(history.moves)].map((number) => allowedMoves[number]);
    return {
      count: [INVITATION, countText(history.length, true)],
      headline: used.map((move) => capitalised(moveText(move))),
      advice: [effectText(...[totalOf(puzzle.capacities), puzzle.planCost, puzzle.planCost].map(eights))],
    };
  }

  function showStep() {
    const { step, length, levels } = history;
    set(ui.stage, { "aria-label": holdingsText(levels) });
    const position = `${grouped(step)} of ${grouped(length)}: ${history.describe(step)}`;
    set(ui.seek, { max: length, "aria-valuetext": position });
    ui.seek.value = step;
    for (const button of [ui.first, ui.back]) set(button, { "aria-disabled": step === 0 });
    for (const button of [ui.next, ui.last]) set(button, { "aria-disabled": step === length });
    drawState(levels);
    moveList.show(history);
    if (step) reveal(history.moveAt(step).jugs);
  }

  function showMoment() {
    const { step, length, levels } = history;
    const moving = time < MOVING_SHARE && showsMotion();
    const done = step === length && !moving;
    if (moving) drawMove(history, time / MOVING_SHARE);
    else drawState(levels, done ? winningJugs(levels) : []);

    // A screen reader cannot keep up with fast play.
    set(ui.caption, { "aria-live": playing && ui.speed.value > 1 ? "off" : "polite" });
    const move = step ? history.moveAt(step) : null;
    const spoken = move ? holdingsText(levels, move.jugs) : "";
    const advice = move ? effectText(waterShifted(move), moveCost(move), history.cost) : "";
    showCaption({ count: countText(step, done), headline: history.describe(step), advice, spoken }, done ? "good" : "");
    const offer = playing ? "Pause" : done && length ? "Replay" : "Play";
    if (ui.play.textContent !== offer) ui.play.textContent = offer;
    set(ui.play, { "aria-disabled": length === 0 });
  }

  function show() {
    showStep();
    showMoment();
  }

  function tick(milliseconds) {
    time += (milliseconds * ui.speed.value) / MOVE_MILLISECONDS;
    if (time >= 1 && playing && history.step < history.length) {
      history.goTo(history.step + Math.floor(time));
      time %= 1;
      showStep();
    } else if (time >= MOVING_SHARE && (!playing || history.step === history.length)) {
      [time, playing] = [1, false];
    }
    showMoment();
    return playing || time < 1;
  }

  /** Stop playing, and show the levels after `step`. */
  function goTo(step) {
    stopAnimation();
    [time, playing] = [1, false];
    history.goTo(step);
    show();
  }

  function next() {
    if (history.step === history.length || !showsMotion()) return goTo(history.step + 1);
    history.goTo(history.step + 1);
    [time, playing] = [0, false];
    show();
    animate(tick);
  }

  function playOrPause() {
    // Pausing completes the move in hand, so the levels on show are always those of a step.
    if (playing || !history.length) return goTo(history.step);
    if (history.step === history.length && time >= 1) goTo(0);
    playing = true;
    showMoment();
    animate(tick);
  }

  function changeSpeed(by) {
    ui.speed.selectedIndex = clamp(ui.speed.selectedIndex + by, 0, ui.speed.length - 1);
  }

  const [first, back, last] = [() => goTo(0), () => goTo(history.step - 1), () => goTo(history.length)];
  for (const [id, action] of Object.entries({ first, back, play: playOrPause, next, last })) ui[id].onclick = action;
  ui.seek.oninput = () => goTo(Number(ui.seek.value));
  const keys = {
    " ": playOrPause,
    ArrowLeft: back,
    ArrowRight: next,
    Home: first,
    End: last,
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
  };
  return { name: "watch", button: ui.watchMode, listTitle: "The plan", history, samples, show, goTo, keys };
})();
