// Switching between watching and trying, refitting the page to the window, and the keyboard.

let mode = null;
let fittedSize = "";
const theatreSize = () => `${ui.theatre.offsetWidth} ${ui.theatre.offsetHeight}`;

function refit() {
  reserveCaption(mode.samples());
  buildScene();
  mode.show();
  fittedSize = theatreSize();
}

/** A phone also reports a resize when its address bar slides away, which changes nothing here. */
function refitIfResized() {
  if (theatreSize() !== fittedSize) refit();
}

function enter(chosen) {
  mode?.goTo(mode.history.step); // This ends any move that is being shown.
  mode = chosen;
  document.body.dataset.mode = mode.name;
  for (const other of [player, game]) set(other.button, { "aria-pressed": other === mode });
  set(ui.stage, { role: mode === game ? "group" : "img" });
  for (const { button } of cells) button.disabled = mode !== game;
  ui.listTitle.textContent = mode.listTitle;
  moveList.show(mode.history, true);
  refit();
}

/** The address names the mode, so that a reload does not give the plan away. */
function followAddress() {
  const named = location.hash === "#try" && !ui.whyNoTrying.textContent ? game : player;
  if (named !== mode) enter(named);
}

for (const choice of [player, game]) {
  choice.button.onclick = () => {
    enter(choice);
    location.replace(new URL(`#${choice.name}`, location.href));
  };
}
ui.scroller.onclick = ({ target }) => {
  const button = target.closest("[data-step]");
  if (button) mode.goTo(Number(button.dataset.step));
};

function actionFor({ key, target }) {
  if (ui.moves.contains(target) && (key === "ArrowUp" || key === "ArrowDown")) {
    return () => mode.goTo(mode.history.step + (key === "ArrowUp" ? -1 : 1));
  }
  // Space presses the button that has the focus. The speed menu keeps only the up and down arrows and Enter.
  const alreadyChosen = ui.moves.contains(target) || target === mode.button;
  if (key === " " && target.matches("button, summary") && !alreadyChosen) return undefined;
  return mode.keys[key.length === 1 ? key.toLowerCase() : key];
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
// A click leaves the focus on no button, so that Space and the letter keys do not act on one unexpectedly.
ui.theatre.addEventListener("mousedown", (event) => {
  const button = event.target.closest("button");
  // A screen reader clicks the button that has the focus, and must not lose its place.
  if (!button || button === document.activeElement) return;
  event.preventDefault();
  document.activeElement.blur();
});

ui.smallPrint.hidden = !ui.smallPrint.querySelector("p");
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("resize", refitIfResized);
ui.smallPrint.ontoggle = refitIfResized;
