// The views that features/report/sections.py lists: tables and Gantt charts.

const sectionName = (index) => `section-${index + 1}`;
const cellText = (value) => String(value?.text ?? value ?? "");
const textsOf = (line) => (Array.isArray(line) ? line.map(cellText) : [line.label, line.lane]).filter(Boolean);

/** The rows of a table, or the bars of a chart, that have these words. */
const linesOf = (section, words = []) => (section.bars ?? section.rows).filter((line) => hasWords(textsOf(line), words));

function sectionView(section, place) {
  const words = searchWords(place.q);
  const lines = linesOf(section, words);
  const body = !lines.length ? empty(say("(none)")) : section.bars ? gantt(lines) : table(section.title, section.columns.map(sectionColumn), lines, place);
  return { content: [heading(section.title, section.note), body], tally: words.length ? share(lines.length, linesOf(section).length) : "" };
}

function sectionColumn(heading, index) {
  function draw({ [index]: value }) {
    if (value?.subproject) return h("a", { href: timelineAddress({ project: value.subproject }) }, value.text);
    return value?.tone ? badge(value.text, value.tone) : null;
  }
  return { heading, text: (row) => cellText(row[index]), draw };
}

function gantt(bars) {
  const lanes = [...new Set(bars.map((bar) => bar.lane))];
  const ordered = bars.toSorted((a, b) => lanes.indexOf(a.lane) - lanes.indexOf(b.lane) || a.start - b.start);
  const marks = ticks(Math.min(...bars.map((bar) => bar.start)), Math.max(...bars.map((bar) => bar.end)), 7);
  const span = (length) => percent(length, marks.at(-1) - marks[0]);
  const row = (bar, above) =>
    h("li",
      bar.lane !== above?.lane && h("h2", bar.lane),
      h("span", withTaskLink(bar.label), h("small", `${figure(bar.start)}–${figure(bar.end)}`), bar.critical && h("span.unseen", ` ${say("Critical path")}`)),
      h("div.track", { style: { backgroundSize: `${span(marks[1] - marks[0])} 100%` } },
        h(`i.${bar.critical ? "accent" : "soft"}`, { style: { left: span(bar.start - marks[0]), width: span(bar.end - bar.start) } }),
      ),
    );
  return h("div.card.gantt",
    h("div.axis",
      h("span.legend", bars.some((bar) => bar.critical) && h("span.accent", say("Critical path"))),
      h("div", { "aria-hidden": true }, marks.map((mark) => h("span", { style: { left: span(mark - marks[0]) } }, figure(mark)))),
    ),
    pagedList("bars", "ol", ordered, row, 200),
  );
}
