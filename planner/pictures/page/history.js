// A sequence of moves with a current position, and the list that shows it. The plan is one; a reader's try is another.

const LIST_LENGTH = 200;

class MoveHistory {
  /** `moves` are places in `allowedMoves`, and `shifted` is the water that each one shifts. */
  constructor({ moves, shifted }) {
    this.moves = moves;
    this.shifted = shifted;
    this.step = 0; // How many of the moves have been made.
    this.levels = [...puzzle.start];
  }

  get length() {
    return this.moves.length;
  }

  /** Steps count from 1. */
  moveAt(step) {
    return { ...allowedMoves[this.moves[step - 1]], shifted: this.shifted[step - 1] };
  }

  describe(step) {
    return step ? capitalised(moveText(this.moveAt(step))) : "Start";
  }

  /** The levels after any step, found by going forwards or backwards from the current one. */
  levelsAt(step) {
    const levels = [...this.levels];
    for (let at = this.step; at < step; at++) shift(levels, allowedMoves[this.moves[at]], this.shifted[at]);
    for (let at = this.step - 1; at >= step; at--) shift(levels, allowedMoves[this.moves[at]], -this.shifted[at]);
    return levels;
  }

  goTo(step) {
    const reached = clamp(step, 0, this.length);
    this.levels = this.levelsAt(reached);
    this.step = reached;
  }

  /** Make a legal move, in place of any that had been taken back. */
  add(move) {
    this.moves.splice(this.step, Infinity, moveNumber(move));
    this.shifted.splice(this.step, Infinity, waterShifted(this.levels, move));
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
    ui.moves.replaceChildren();
    for (let step = first; step <= last; step++) {
      if (step > first) shift(levels, history.moveAt(step), history.moveAt(step).shifted);
      const button = set(element("button"), { tabindex: -1, "data-step": step });
      button.append(element("span", "number", grouped(step)), element("span", "action", history.describe(step)));
      if (jugCount <= 8) button.append(element("span", "levels", levels.map(written).join("\u00a0· ")));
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
