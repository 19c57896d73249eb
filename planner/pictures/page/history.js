// A sequence of moves with a current position, and the list that shows it. The plan is one; a reader's try is another.

const LIST_LENGTH = 200;

class MoveHistory {
  /** `moves` are places in `allowedMoves`, and `changes` has what each one did to its jugs. */
  constructor({ moves, changes }) {
    this.moves = moves;
    this.changes = changes;
    this.step = 0; // How many of the moves have been made.
    this.levels = [...puzzle.start];
    this.cost = 0n; // Of the moves that have been made.
  }

  get length() {
    return this.moves.length;
  }

  /** Steps count from 1. */
  moveAt(step) {
    const { kind, jugs, detail, price, rate } = allowedMoves[this.moves[step - 1]];
    return { kind, jugs, detail, price, rate, changes: this.changes[step - 1] };
  }

  describe(step) {
    return step ? capitalised(moveText(this.moveAt(step))) : "Start";
  }

  /** The levels after any step, found by going forwards or backwards from the current one. */
  levelsAt(step) {
    const levels = [...this.levels];
    for (let at = this.step + 1; at <= step; at++) shift(levels, this.moveAt(at));
    for (let at = this.step; at > step; at--) shift(levels, this.moveAt(at), -1);
    return levels;
  }

  /** The cost of the moves up to any step, found in the same way. */
  costAt(step) {
    let cost = this.cost;
    for (let at = this.step + 1; at <= step; at++) cost += moveCost(this.moveAt(at));
    for (let at = this.step; at > step; at--) cost -= moveCost(this.moveAt(at));
    return cost;
  }

  goTo(step) {
    const reached = clamp(step, 0, this.length);
    this.levels = this.levelsAt(reached);
    this.cost = this.costAt(reached);
    this.step = reached;
  }

  /** Make a legal move, in place of any that had been taken back. */
  add(move) {
    this.moves.splice(this.step, Infinity, moveNumber(move));
    this.changes.splice(this.step, Infinity, made(this.levels, move).changes);
    this.goTo(this.step + 1);
  }
}

/** The list holds one stretch of a history at a time, so a million moves cost no more to show than two hundred. */
const moveList = {
  first: null, // The step at the top of the list.

  /** Mark the history's current step. With `changed`, its moves are no longer those that are listed. */
  show(history, changed = false) {
    const first = history.step - (history.step % LIST_LENGTH);
    const hadFocus = ui.scroller.contains(document.activeElement);
    if (changed || first !== this.first) this.fill(history, first);
    const previous = ui.moves.querySelector("[aria-current]");
    if (previous) set(previous, { tabindex: -1 }).removeAttribute("aria-current");
    const current = set(ui.moves.children[history.step - first].firstChild, { tabindex: 0, "aria-current": "step" });
    if (hadFocus) current.focus({ preventScroll: true });
    scrollWithin(ui.scroller, current);
  },

  fill(history, first) {
    this.first = first;
    const last = Math.min(history.length, first + LIST_LENGTH - 1);
    const levels = history.levelsAt(first);
    let spent = history.costAt(Math.max(0, first - 1));
    ui.moves.replaceChildren();
    for (let step = first; step <= last; step++) {
      if (step > first) shift(levels, history.moveAt(step));
      const button = set(element("button"), { tabindex: -1, "data-step": step });
      button.append(element("span", "number", grouped(step)), element("span", "action", history.describe(step)));
      if (jugCount <= 8) button.append(element("span", "levels", levels.map(written).join("\u00a0· ")));
      if (step && hasCosts) {
        const cost = moveCost(history.moveAt(step));
        spent += cost;
        button.append(element("span", "cost", costText(cost, spent)));
      }
      ui.moves.appendChild(element("li")).append(button);
    }
    Object.assign(set(ui.earlier, { "data-step": first - 1 }), { hidden: first === 0 });
    Object.assign(set(ui.later, { "data-step": last + 1 }), { hidden: last === history.length });
  },
};

/** Bring `item` into view inside `scroller`. The built-in scrollIntoView would scroll the whole page too. */
function scrollWithin(scroller, item) {
  const [outer, inner] = [scroller.getBoundingClientRect(), item.getBoundingClientRect()];
  if (inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1) {
    scroller.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
  }
}
