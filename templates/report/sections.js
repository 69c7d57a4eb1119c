// The views that features/report/sections.py lists: tables and Gantt charts.

function sectionView(section) {
  const isEmpty = !(section.bars ?? section.rows).length;
  return [heading(section.title, section.note), isEmpty ? empty(say("(none)")) : section.bars ? gantt(section) : table(section)];
}

function table({ title, columns, rows }) {
  const cell = (value) => h("td", value?.tone ? badge(value.text, value.tone) : prose(String(value?.text ?? value ?? "")));
  const body = h("tbody");
  const more = paged(body, rows, (row) => h("tr", row.map(cell)), 200);
  const head = h("thead", h("tr", columns.map((column) => h("th", { scope: "col" }, column))));
  return [h("div.card.scrolls", { tabindex: 0, role: "region", "aria-label": title }, h("table", head, body)), more];
}

function gantt({ bars }) {
  const lanes = [...new Set(bars.map((bar) => bar.lane))];
  const ordered = bars.toSorted((a, b) => lanes.indexOf(a.lane) - lanes.indexOf(b.lane) || a.start - b.start);
  const marks = ticks(Math.min(...bars.map((bar) => bar.start)), Math.max(...bars.map((bar) => bar.end)), 7);
  const share = (length) => percent(length, marks.at(-1) - marks[0]);
  const row = (bar, above) =>
    h("li",
      bar.lane !== above?.lane && h("h2", bar.lane),
      h("span", prose(bar.label), h("small", `${figure(bar.start)}–${figure(bar.end)}`), bar.critical && h("span.unseen", ` ${say("Critical path")}`)),
      h("div.track", { style: { backgroundSize: `${share(marks[1] - marks[0])} 100%` } },
        h(`i.${bar.critical ? "accent" : "soft"}`, { style: { left: share(bar.start - marks[0]), width: share(bar.end - bar.start) } }),
      ),
    );
  return h("div.card.gantt",
    h("div.axis",
      h("span.legend", bars.some((bar) => bar.critical) && h("span.accent", say("Critical path"))),
      h("div", { "aria-hidden": true }, marks.map((mark) => h("span", { style: { left: share(mark - marks[0]) } }, figure(mark)))),
    ),
    pagedList("ol", ordered, row, 200),
  );
}
