// Keys, and double clicks.

function moveFocus(direction) {
  const stops = [...byId("view").querySelectorAll("a.event, tbody td:first-child a:first-child, .board p a")];
  const next = stops[stops.indexOf(document.activeElement) + direction];
  if (next) next.focus();
  else if (direction > 0 && !stops.length) byId("view").querySelector("a")?.focus();
  else if (direction > 0) byId("view").querySelector(":is(.timeline, .scrolls) + .more:not([hidden]) button")?.click();
}

function actionsFor({ target, repeat }) {
  if (target.matches("input, select")) return target.id === "q" ? { Enter: () => moveFocus(1), ArrowDown: () => moveFocus(1) } : {};
  if (!detail.open) return { j: () => moveFocus(1), k: () => moveFocus(-1), "/": () => byId("q").select() };
  const towards = (direction) => () => openNeighbour(direction, { amends: repeat }); // A key held down is one step.
  const down = usedBy(currentView()).order === "oldest" ? 1 : -1;
  return { j: towards(down), k: towards(-down), ArrowLeft: towards(-1), ArrowRight: towards(1), Escape: () => go(NOTHING_OPEN) };
}

function onKey(press) {
  const action = !(press.ctrlKey || press.metaKey || press.altKey || press.isComposing) && actionsFor(press)[press.key];
  if (!action) return;
  press.preventDefault();
  action();
}

/** The first click of two may open or close something. The second must not land on whatever that put under the pointer. */
function ignoreStraySecondClicks() {
  let first;
  function screen(click) {
    const control = click.target.closest("a, button");
    const aim = control?.id || control || click.target;
    if (click.detail < 2) first = { aim, step };
    else if (first && first.step !== step && first.aim !== aim) {
      click.preventDefault();
      click.stopPropagation();
    }
  }
  addEventListener("mousedown", screen, { capture: true });
  addEventListener("click", (click) => click.detail > 1 && screen(click), { capture: true });
}

function setUpGestures() {
  addEventListener("keydown", onKey);
  ignoreStraySecondClicks();
}
