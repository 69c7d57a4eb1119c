// Draws what the address names, and turns controls and keys into addresses.

const VIEWS = new Map([
  ["overview", { title: say("Overview"), draw: overviewView }],
  ["timeline", { title: say("Timeline"), draw: timelineView, searches: true, filters: true }],
  ["tasks", { title: say("Tasks"), draw: boardView, searches: true }],
  ["trends", { title: say("Trends"), draw: trendsView, searches: true, filters: true }],
  ...report.sections.map((section, index) => [`section-${index + 1}`, { title: section.title, draw: () => sectionView(section) }]),
]);
const detail = byId("detail");
const currentView = () => VIEWS.get(route().view) ?? VIEWS.get("overview");
let drawn; // The address behind the open event. Opening one redraws nothing, so the reader keeps their place.

function draw() {
  const { event, ...place } = route();
  if (drawn !== address(place)) {
    drawn = address(place);
    drawControls(place, currentView());
    byId("view").replaceChildren(h("div", currentView().draw(place)));
    scrollTo(0, 0);
  }
  drawEvent(eventsByRef.get(event));
}

function drawControls({ view: _, ...filters }, view) {
  for (const tab of byId("tabs").children) {
    const target = VIEWS.get(tab.dataset.view);
    tab.href = address({ ...(target.filters && filters), view: tab.dataset.view });
    tab.ariaCurrent = target === view ? "page" : null;
  }
  for (const name of FILTERS) if (byId(name).value !== (filters[name] ?? "")) byId(name).value = filters[name] ?? "";
  byId("filters").hidden = !view.filters;
  byId("clear").hidden = !FILTERS.some((name) => filters[name]);
  byId("count").textContent = view.filters ? eventCount(matching(filters).length) : "";
}

function drawEvent(event) {
  if (!event) return detail.close();
  byId("detail-ref").textContent = say("Event #{ref}", { ref: event.ref });
  byId("detail-body").replaceChildren(h("div", eventInFull(event)));
  byId("earlier").ariaDisabled = !neighbour(-1);
  byId("later").ariaDisabled = !neighbour(1);
  const keepsFocus = detail.open && detail.contains(document.activeElement);
  if (!detail.open) detail.showModal();
  if (!keepsFocus) byId("detail-body").focus();
  byId("detail-body").scrollTop = 0;
}

/** Changes the address without adding a step for Back. */
function change(changes) {
  history.replaceState(null, "", address({ ...route(), ...changes }));
  draw();
}

function neighbour(direction) {
  const event = eventsByRef.get(route().event);
  const found = matching(route());
  const among = found.includes(event) ? found : events;
  return among[among.indexOf(event) + direction];
}

function step(direction) {
  const event = neighbour(direction);
  if (event) change({ event: event.ref });
}

function moveFocus(direction) {
  const rows = [...document.querySelectorAll("a.event")];
  const next = rows[rows.indexOf(document.activeElement) + direction];
  if (next) next.focus();
  else if (direction > 0) document.querySelector(".timeline + .more:not([hidden])")?.click();
}

function onKey(press) {
  if (press.ctrlKey || press.metaKey || press.altKey || press.isComposing) return;
  const actions = press.target.matches("input, select")
    ? press.target.id === "q" && { Enter: () => moveFocus(1), ArrowDown: () => moveFocus(1) }
    : detail.open
      ? { j: () => step(-1), k: () => step(1), ArrowLeft: () => step(-1), ArrowRight: () => step(1) }
      : { j: () => moveFocus(1), k: () => moveFocus(-1), "/": () => byId("q").select() };
  if (!actions[press.key]) return;
  press.preventDefault();
  actions[press.key]();
}

function setUpFilters() {
  const tags = new Map(events.flatMap((event) => event.tags).map((tag) => [folded(tag), tag]));
  const options = {
    tag: [...tags].sort(),
    files: [...new Set(events.flatMap(filesOf))].sort().map((path) => [path]),
    phase: report.phases.map((phase) => [phase.number, phaseTitle(phase)]),
    verdict: [...Object.keys(TONES).map((verdict) => [verdict, verdict]), ["stale", say("Stale results")]],
  };
  for (const [id, choices] of Object.entries(options)) for (const [value, text] of choices) byId(id).append(h("option", { value }, text));
  for (const name of FILTERS) {
    // Half-typed Zhuyin or Pinyin is not a search yet.
    const apply = ({ isComposing, target }) => isComposing || change({ [name]: target.value, ...(!currentView().searches && { view: "timeline" }) });
    for (const type of ["input", "compositionend"]) byId(name).addEventListener(type, apply);
  }
  byId("clear").onclick = () => {
    location.hash = route().view;
    byId("tag").focus();
  };
}

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  function use(isDark) {
    document.documentElement.style.colorScheme = isDark ? "dark" : "light";
    byId("theme").ariaPressed = isDark;
  }
  use(system.matches);
  system.onchange = () => use(system.matches);
  byId("theme").onclick = () => use(byId("theme").ariaPressed !== "true");
}

for (const [view, { title }] of VIEWS) byId("tabs").append(h("a", { "data-view": view }, title));
setUpFilters();
setUpTheme();
byId("earlier").onclick = () => step(-1);
byId("later").onclick = () => step(1);
byId("close").onclick = () => change({ event: null });
detail.onclose = () => detail.open || change({ event: null });
detail.onmousedown = ({ target }) => target === detail && change({ event: null });
addEventListener("keydown", onKey);
addEventListener("hashchange", draw);
draw();
