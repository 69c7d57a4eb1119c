// Each thing that the reader does is one step of the browser's history, and each step remembers their place in it.

const MOST_PLACES = 100; // Browsers keep 50 steps.
const places = new Map(recall("sessionStorage", "places"));
let step; // Names the entry of the history that is on show.
let drawn; // The address behind what is open. Opening an event redraws nothing.
let lengths = {}; // How much of each of the view's lists is drawn, where that is more than at first.

/** `amends` carries on with the last step, as typing does. `stays` keeps the place, as sorting does. */
function go(changes, { amends = false, stays = false } = {}) {
  const target = address({ ...route(), ...changes });
  if (target === address(route())) return;
  history[amends ? "replaceState" : "pushState"](null, "", target);
  arrive(stays ? placeNow() : undefined);
}

function arrive(place) {
  if (step) notePlace();
  if (!history.state) history.replaceState(Math.random(), "");
  step = history.state;
  place ??= places.get(step);
  const behind = viewAddress(route().view);
  if (behind !== drawn || (place && JSON.stringify(place.lengths) !== JSON.stringify(lengths))) {
    [drawn, lengths] = [behind, { ...place?.lengths }];
    drawView();
    scrollTo(0, 0);
  }
  drawSheet();
  if (place) returnTo(place);
}

const controlsInView = () => [...byId("view").querySelectorAll("a, button, summary")];
const scrollers = () => [document.documentElement, byId("detail-body"), ...byId("view").querySelectorAll(".scrolls")];

function placeNow() {
  return {
    lengths: { ...lengths },
    scrolls: scrollers().map((box) => [box.scrollLeft, box.scrollTop]),
    focus: byId("view").contains(document.activeElement) ? controlsInView().indexOf(document.activeElement) : -1,
  };
}

function notePlace() {
  places.delete(step);
  places.set(step, placeNow());
}

function returnTo({ scrolls, focus }) {
  if (focus >= 0) controlsInView()[focus]?.focus({ preventScroll: true });
  scrollers().forEach((box, index) => box.scrollTo(...(scrolls[index] ?? [0, 0])));
}

function setUpHistory() {
  history.scrollRestoration = "manual"; // The browser would scroll before the view is drawn.
  addEventListener("popstate", () => arrive());
  addEventListener("pagehide", () => {
    notePlace();
    keep("sessionStorage", "places", [...places].slice(-MOST_PLACES));
  });
  arrive();
}
