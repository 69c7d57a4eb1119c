// A line for each metric that was measured more than once.

const MOST_DOTS = 40;
const COLUMNS = 400;

function trendsView(place) {
  const trends = trendsAmong(matching(place));
  return [
    h("h1.unseen", say("Trends")),
    trends.length ? pagedList("div.trends", trends, trendCard, 12) : empty(say("A trend needs two values with the same label and unit, as in: latency 420 ms → 95 ms")),
  ];
}

/** Each event gives its last value. The first also gives the value that it started from. */
function trendsAmong(chosen) {
  const refs = new Set(chosen.map((event) => event.ref));
  return report.trends
    .map((trend) => {
      const readings = trend.readings.filter(([ref]) => refs.has(ref));
      const points = readings.flatMap(([ref, values], index) => values.slice(index ? -1 : 0).map((value) => ({ ref, value })));
      return { ...trend, points };
    })
    .filter(({ points }) => points.length > 1);
}

function trendCard({ label, prefix, suffix, points }) {
  const amount = (value) => prefix + figure(value) + suffix;
  const values = h("details", h("summary", say("{count} values", { count: figure(points.length) })));
  const line = ({ ref, value }) => h("li", eventLink(ref), h("b", amount(value)));
  values.addEventListener("toggle", () => values.append(...pagedList("ol", points, line, 20)), { once: true });
  return h("section.card.trend",
    h("h2", label),
    h("p.big", amount(points.at(-1).value), h("small", " ", say("was {value}", { value: amount(points.at(-2).value) }))),
    plot(points, amount),
    values,
  );
}

/** The line stretches with its card. Labels and dots are HTML, so they keep their size. */
function plot(points, amount) {
  const [low, high] = points.reduce(([least, most], { value }) => [Math.min(least, value), Math.max(most, value)], [0, 0]);
  const levels = ticks(low, high, 4);
  const x = (index) => (100 * index) / (points.length - 1);
  const y = (value) => (100 * (levels.at(-1) - value)) / (levels.at(-1) - levels[0]);
  const path = outline(points).map(({ value, index }) => `${x(index).toFixed(2)},${y(value).toFixed(2)}`).join(" ");
  const short = new Intl.NumberFormat(document.documentElement.lang, { notation: "compact", maximumSignificantDigits: 3 }).format;
  const start = points[0].ref === points[1].ref ? say("before #{ref}", points[0]) : `#${points[0].ref}`;
  const isSparse = points.length <= MOST_DOTS;
  const dot = ({ ref, value }, index) =>
    h("a.dot", { href: eventAddress(ref), tabindex: -1, title: `#${ref} · ${amount(value)}`, style: { left: `${x(index)}%`, top: `${y(value)}%` } });
  return h(`div.plot.${isSparse ? "" : "dense"}`, { "aria-hidden": true },
    levels.map((level) => h("div.level", { style: { top: `${y(level)}%` } }, h("span", short(level)))),
    h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, h("polygon", { points: `0,${y(0)} ${path} 100,${y(0)}` }), h("polyline", { points: path })),
    isSparse && points.map(dot),
    h("div.ends", h("span", start), h("span", `#${points.at(-1).ref}`)),
  );
}

/** Of more points than a chart has columns, each column keeps its first, lowest, highest and last. */
function outline(points) {
  const numbered = points.map(({ value }, index) => ({ value, index }));
  const columns = Map.groupBy(numbered, ({ index }) => Math.floor((index * COLUMNS) / points.length));
  return [...columns.values()].flatMap((column) => {
    const byValue = column.toSorted((a, b) => a.value - b.value);
    return column.filter((point) => [column[0], byValue[0], byValue.at(-1), column.at(-1)].includes(point));
  });
}
