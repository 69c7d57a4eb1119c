// A line for each metric that was measured more than once.

const ROOMY_DOTS = 40;
const MOST_DOTS = 300; // Past this they would hide the line. The pointer and the arrow keys still reach every value.
const COLUMNS = 600;

function trendsView(place) {
  const found = matching(place);
  const trends = trendsAmong(found);
  const withValues = (trend) => trendCard(trend, valuesOf(trend));
  const content = trends.length
    ? pagedList("trends", "div.trends.tall", trends, withValues, 12)
    : empty(say("A trend needs two values with the same label and unit, as in: latency 420 ms → 95 ms"));
  return { content, tally: eventCount(found.length) };
}

function trendsAmong(chosen) {
  const refs = new Set(chosen.map((event) => event.ref));
  return report.trends
    .map(({ label, prefix, suffix, readings }, index) => ({
      label,
      name: `trend-${index}`,
      amount: (value) => prefix + figure(value) + suffix,
      points: pointsOf(readings.filter(([ref]) => refs.has(ref))),
    }))
    .filter(({ points }) => points.length > 1);
}

/** The line breaks before an event that starts from another value than the last, or a fall could be drawn as a rise. */
function pointsOf(readings) {
  const points = [];
  for (const [ref, values, remark] of readings) {
    const resumes = values.length > 1 && values[0] === points.at(-1)?.value;
    const follows = points.length > 0 && values.length === 1 && !remark?.lacks_start;
    values.forEach((value, step) => {
      const isResult = step === values.length - 1;
      if (step || !resumes) points.push({ ref, value, isResult, isJoined: step > 0 || follows, recorded: isResult && remark?.text });
    });
  }
  return points;
}

const pointName = ({ ref, isResult }) => (isResult ? `#${ref}` : say("before #{ref}", { ref }));
const isInDoubt = ({ ref }) => isStale(eventsByRef.get(ref));
const doubtAbout = (point) => isInDoubt(point) && [" ", badge(say("files changed since"), "warn")];
const valueCount = ({ points }) => say("{count} values", { count: figure(points.length) });

function trendCard(trend, footer) {
  const { label, amount, points } = trend;
  const [previous, last] = points.slice(-2);
  return h("section.card.trend",
    h("h2", label),
    h("p.big", amount(last.value), h("small", " ", last.isJoined && say("was {value}", { value: amount(previous.value) }), doubtAbout(last))),
    last.recorded && h("small", say("#{ref} recorded {text}", { ref: last.ref, text: last.recorded })),
    plot(trend),
    points.slice(1).some(({ isJoined }) => !isJoined) && h("p.aside", say("The line breaks where an event starts from another value.")),
    points.some(isInDoubt) && h("p.legend", h("span.warn", say("files changed since"))),
    footer,
  );
}

function valuesOf(trend) {
  const line = (point) =>
    h("li", h("span", eventLink(point.ref), !point.isResult && ` (${say("before")})`, doubtAbout(point)), h("b", point.recorded || trend.amount(point.value)));
  return foldedList(trend.name, valueCount(trend), "ol", trend.points, line, 20);
}

/** The line stretches with its card. Labels and dots are HTML, so they keep their size. */
function plot({ label, amount, points }) {
  const [low, high] = points.reduce(([least, most], { value }) => [Math.min(least, value), Math.max(most, value)], [Infinity, -Infinity]);
  const levels = ticks(low, high, 4);
  const names = levelNames(levels);
  const y = (value) => (100 * (levels.at(-1) - value)) / (levels.at(-1) - levels[0]);
  const spots = points.map((point, index) => ({ x: (100 * index) / (points.length - 1), y: y(point.value), point }));
  const caption = (point) => `${pointName(point)} · ${point.recorded || amount(point.value)}`;
  const dot = ({ x, y, point }) =>
    h(`a.dot.${isInDoubt(point) ? "warn" : ""}`, { href: eventAddress(point.ref), tabindex: -1, "aria-hidden": true, style: { left: `${x}%`, top: `${y}%` } });
  const dots = points.length <= MOST_DOTS ? spots.map(dot) : [];
  const chart = h(`div.plot.${points.length > ROOMY_DOTS ? "dense" : ""}`,
    { style: { marginLeft: `${Math.max(...names.map((name) => name.length)) + 3}ch` } },
    h("div", { "aria-hidden": true },
      levels.map((level, index) => h("div.level", { style: { top: `${y(level)}%` } }, h("span", names[index]))),
      h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, h("path", { d: outline(spots) })),
      h("div.ends", h("span", pointName(points[0])), h("span", pointName(points.at(-1)))),
    ),
  );
  chart.append(picker(chart, spots, dots, caption, label), ...dots);
  return chart;
}

/** Points that share a column of the chart become one upright stroke, which is far quicker to paint. */
function outline(spots) {
  const columns = Map.groupBy(spots, ({ x }) => Math.round((x * COLUMNS) / 100));
  return [...columns.values()].map((column) => {
    const [{ x, y, point }, heights] = [column[0], column.map((spot) => spot.y)];
    return `${point.isJoined ? "L" : "M"}${x} ${y}V${Math.min(...heights)}V${Math.max(...heights)}V${heights.at(-1)}`;
  }).join("");
}

function levelNames(levels) {
  const size = Math.max(...levels.map(Math.abs));
  const notation = size < 1e-4 || size >= 1e15 ? "scientific" : size < 1e4 ? "standard" : "compact";
  return levels.map(new Intl.NumberFormat(document.documentElement.lang, { notation, maximumSignificantDigits: 15 }).format);
}

/** One link over the whole chart. It leads to the point nearest the pointer, or the one that the arrow keys chose. */
function picker(chart, spots, dots, caption, label) {
  const [ring, text] = [h("i"), h("span")];
  const link = h("a.picker", h("span.unseen", `${label} `), ring, text);
  let picked;
  function pick(index) {
    picked = Math.max(0, Math.min(spots.length - 1, index));
    const { x, y, point } = spots[picked];
    link.href = eventAddress(point.ref);
    text.textContent = caption(point);
    Object.assign(ring.style, { left: `${x}%`, top: `${y}%` });
    Object.assign(text.style, { left: `${x}%`, top: `${y}%`, translate: `${-x}% calc(-100% - 10px)` });
  }
  chart.onpointermove = chart.onpointerdown = ({ target, clientX, clientY }) => {
    const { left, top, width, height } = chart.getBoundingClientRect();
    const distances = spots.map(({ x, y }) => Math.hypot(left + (x * width) / 100 - clientX, top + (y * height) / 100 - clientY));
    const nearest = distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0);
    pick(dots.includes(target) ? dots.indexOf(target) : nearest);
  };
  link.onkeydown = (press) => {
    const index = { ArrowLeft: picked - 1, ArrowRight: picked + 1, Home: 0, End: spots.length }[press.key];
    if (index === undefined || press.altKey || press.metaKey) return;
    press.preventDefault();
    pick(index);
  };
  pick(spots.length);
  return link;
}
