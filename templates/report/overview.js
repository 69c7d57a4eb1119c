// Where the project stands, on one screen.

const LATEST_EVENTS = 4;
const SHORT_LIST = 6;
const TOP_TAGS = 12;

function overviewView() {
  const standing = events.filter(holds).reverse();
  const troubles = standing.filter((event) => !event.dead_end && (event.verdict === "FAIL" || event.verdict === "WARN" || isStale(event)));
  const charts = trendsAmong(standing).slice(0, 2);
  const tags = mostUsedTags(standing);
  const { goal, phase, criteria, blockers, rules, questions, notes } = report;
  const earlier = report.period?.unresolved && say("Failures and warnings from outside this period that still stand: {count}", { count: figure(report.period.unresolved) });
  const content = [
    h("header.hero", h("p.eyebrow", phaseTitle(phase)), h("h1", prose(goal || report.project))),
    h("div.tiles", tiles(standing)),
    h("div.columns",
      h("div",
        listCard(say("Blockers"), blockers, (text) => h("li.bad", withTaskLink(text))),
        listCard(say("Acceptance criteria"), criteria, ({ text, met, doubted }) =>
          doubted ? h("li.warn", prose(text)) :
          h(`li.${met ? "met" : "unmet"}`, prose(text), h("span.unseen", ` (${met ? say("Criterion met") : say("Not met")})`)),
        ),
        listCard(say("What needs attention"), troubles, (event) => h(`li.${event.verdict === "FAIL" ? "bad" : "warn"}`, eventLink(event.ref), " ", badges(event)), earlier),
        listCard(say("Standing rules"), rules),
        listCard(say("Open questions"), questions),
        listCard(say("Notes"), notes),
        listCard(say("Phases"), report.phases, (one) =>
          h(`li.${one.number < phase.number ? "met" : "unmet"}`,
            h("a", { href: timelineAddress({ phase: one.number }) }, phaseTitle(one)),
            h("small", eventCount(events.filter((event) => event.phase === one.number).length)),
          ),
        ),
        tags.length && card(say("Most used tags"), tagChips(tags)),
      ),
      h("div",
        charts.length && h("div.trends", charts.map((trend) => trendCard(trend, h("a.aside", { href: "#trends" }, valueCount(trend))))),
        card(say("Latest events"),
          standing.length
            ? h("ol.timeline", standing.slice(0, LATEST_EVENTS).map((event, index) => timelineRow(event, standing[index - 1])))
            : noEvents(),
        ),
      ),
    ),
  ];
  return { content };
}

function mostUsedTags(standing) {
  const uses = Map.groupBy(standing.flatMap((event) => event.tags), folded);
  return [...uses.values()].sort((a, b) => b.length - a.length).slice(0, TOP_TAGS).map(([tag]) => tag);
}

function listCard(title, items, draw = (text) => h("li", prose(text)), aside = "") {
  return (items.length || aside) && card(title, pagedList(title, "ul.points", items, draw, SHORT_LIST), aside && h("p.aside", aside));
}

function tiles(standing) {
  const verdicts = Object.entries(TONES).map(([verdict, tone]) => [standing.filter((event) => event.verdict === verdict).length, tone, verdict]);
  const planned = tasks.filter((task) => task.status !== "dropped");
  const [done, doing, blocked] = ["done", "doing", "blocked"].map((state) => planned.filter((task) => stateOf(task) === state).length);
  const stale = standing.filter(isStale).length;
  return [
    tile("#timeline", say("Events that hold"), standing.length, events.length, verdicts),
    tile("#tasks", say("Tasks done"), done, planned.length, [[done, "accent", say("done")], [doing, "soft", say("doing")], [blocked, "bad", say("blocked")]]),
    tile(timelineAddress({ verdict: "stale" }), say("Stale results"), stale, standing.length, [[stale, "warn", say("files changed since")]]),
  ];
}

function tile(href, label, part, whole, shares) {
  const present = shares.filter(([size]) => size);
  return h("a.card.tile", { href },
    h("span.label", label),
    h("span.big", figure(part), h("small", ` / ${figure(whole)}`)),
    h("span.meter", present.map(([size, tone]) => h(`i.${tone}`, { style: { width: percent(size, whole) } }))),
    h("span.legend", present.map(([size, tone, name]) => h(`span.${tone}`, `${figure(size)} ${name}`))),
  );
}
