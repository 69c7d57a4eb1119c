// Runs side by side. What is ranked, and how, is settled in Python: this only filters and sorts the rows.

function runsView(place) {
  const { refs, columns, remarks, leads, notes } = report.runs.find(({ title }) => title === place.sweep) ?? report.runs[0];
  const wanted = new Set(matching(place).map((event) => event.ref));
  const rows = [...refs.keys()].filter((row) => refs[row].some((ref) => wanted.has(ref)));
  const isBest = (row) => leads && row === 0;
  const runCount = (some) => some.reduce((count, row) => count + refs[row].length, 0);
  const described = [
    {
      heading: say("Run"),
      text: (row) => refs[row].map(refText).join(" "),
      draw: (row) => [refs[row].map((ref) => [shortEventLink(eventsByRef.get(ref)), " "]), isBest(row) && badge(say("best"), "good")],
    },
    ...columns.map(({ heading, cells, keys = cells }) => ({ heading, text: (row) => cells[row], key: (row) => keys[row] })),
    ...(remarks.some(Boolean) ? [{ heading: say("Remarks"), text: (row) => remarks[row] }] : []),
  ];
  const isFiltered = rows.length < refs.length;
  const told = [...notes, notes.length && isFiltered && say("This is said of all the runs, also those that the filters hide.")].filter(Boolean);
  const content = [
    told.length && h(`div.conclusion.${leads ? "leads" : ""}`, told.map((note) => h("p", prose(note)))),
    rows.length ? table(say("Runs"), described, rows, place, (row) => (isBest(row) ? "best" : "")) : empty(say("No event matches.")),
  ];
  return { content, tally: isFiltered ? share(runCount(rows), runCount([...refs.keys()])) : eventCount(runCount(rows)) };
}
