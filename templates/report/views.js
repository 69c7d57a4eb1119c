// The views, on the screen and on paper. Each draws its `content` and a `tally` from the controls that it `uses`.

const OF_EVENTS = ["q", "tag", "file", "phase", "verdict"];
const VIEWS = new Map([
  ["overview", { title: say("Overview"), draw: overviewView, uses: [], hasHeading: true }],
  ["timeline", { title: say("Timeline"), draw: timelineView, uses: [...OF_EVENTS, "project", "order"] }],
  ["tasks", { title: say("Tasks"), draw: boardView, uses: ["q"] }],
  ...(report.runs.length ? [["runs", { title: say("Runs"), draw: runsView, uses: [...OF_EVENTS, "sweep", "sort", "down"] }]] : []),
  ["trends", { title: say("Trends"), draw: trendsView, uses: OF_EVENTS }],
  ...report.sections.map((section, index) => [
    sectionName(index),
    { title: section.title, draw: (place) => sectionView(section, place), uses: ["q", "sort", "down"], hasHeading: true },
  ]),
]);

const currentView = () => VIEWS.get(route().view) ?? VIEWS.get("overview");

/** The address carries every filter from view to view, and each takes only its own. */
const usedBy = (view) => Object.fromEntries(Object.entries(route()).filter(([name]) => view.uses.includes(name)));

function drawView() {
  const view = currentView();
  const { content, tally } = view.draw(usedBy(view));
  byId("view").replaceChildren(h("div", !view.hasHeading && h("h1.unseen", view.title), content));
  for (const tab of byId("tabs").children) {
    tab.href = viewAddress(tab.dataset.view);
    tab.ariaCurrent = VIEWS.get(tab.dataset.view) === view ? "page" : null;
  }
  document.querySelector(".brand").href = viewAddress("overview");
  drawControls(view, tally);
}

/** Drawn afresh and whole, so that the screen's copy keeps the reader's place. Nothing is left for a click to show. */
function drawPaper() {
  isForPaper = true;
  const [view, sheet] = [currentView(), opened(route())];
  if (sheet) byId("paper").replaceChildren(h("article", h("p.eyebrow", sheet.name), sheet.content));
  else {
    const { content, tally } = view.draw(usedBy(view));
    const chosen = [...choicesInWords(view), tally].filter(Boolean).join(" · ");
    byId("paper").replaceChildren(h("div", view.hasHeading ? chosen && h("p.aside", chosen) : heading(view.title, chosen), content));
  }
  isForPaper = false;
}

function drawPeriod({ start, left_out, undated }) {
  const sentences = [
    say("Events left out: {count}.", { count: figure(left_out) }),
    undated && say("Of those, with no date: {count}.", { count: figure(undated) }),
    say("The goal, tasks, blockers and checks are as they stood when it was made."),
  ];
  byId("period").append(h("strong", say("This report holds only the events since {start}.", { start })), " ", sentences.filter(Boolean).join(" "));
}

function setUpViews() {
  for (const [view, { title }] of VIEWS) byId("tabs").append(h("a", { "data-view": view }, title));
  if (report.period) drawPeriod(report.period);
  addEventListener("beforeprint", drawPaper);
  addEventListener("afterprint", () => byId("paper").replaceChildren());
}
