// Tables that sort by any column. A column has a `heading` and a row's `text`, and may `draw` it or give its sort `key`.

const TABLE_PAGE = 100;
const UNBROKEN = 20; // Characters. A longer cell may wrap.
const PAPER_WIDTH = 105; // Characters across an upright page.
const widthOf = (text) => text.replace(/[^\0-\u2e7f]/g, "  ").length; // Chinese is twice as wide.
const wrapping = (text) => (widthOf(text) > UNBROKEN ? "long" : "");
const inTextOrder = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;

function table(title, columns, rows, place, rowClass = () => "") {
  const sortedBy = columns.find(({ heading }) => heading === place.sort);
  const direction = place.down ? "descending" : "ascending";
  const ordered = sortedBy ? sorted(rows, sortedBy, place.down ? -1 : 1) : rows;
  const words = searchWords(place.q);

  function header(column) {
    const button = h("button", { id: `sort-${columns.indexOf(column)}` }, column.heading);
    const next = column !== sortedBy ? { sort: column.heading, down: null } : place.down ? { sort: null, down: null } : { down: "1" };
    button.onclick = () => go(next, { stays: true });
    return h(`th.${wrapping(column.heading)}`, { scope: "col" }, column === sortedBy && { "aria-sort": direction }, isForPaper ? column.heading : button);
  }

  function cell({ text, draw }, row) {
    return h(`td.${wrapping(text(row))}`, draw?.(row) ?? prose(text(row), words));
  }

  return (isForPaper ? pageWide(columns, rows) : [columns]).map((some) => {
    const body = h("tbody");
    const more = paged(title, body, ordered, (row) => h(`tr.${rowClass(row)}`, some.map((column) => cell(column, row))), TABLE_PAGE);
    return [h("div.card.scrolls", { tabindex: 0, role: "region", "aria-label": title }, h("table", h("thead", h("tr", some.map(header))), body)), more];
  });
}

/** Numbers come before text, and rows with neither come last, whichever way it is sorted. */
function sorted(rows, { text, key = text }, direction) {
  const kinds = Map.groupBy(rows.map((row) => [key(row), row]), ([value]) => (value === null || value === "" ? "none" : typeof value));
  const [numbers = [], strings = [], rest = []] = ["number", "string", "none"].map((kind) => kinds.get(kind));
  numbers.sort(([a], [b]) => direction * (a - b));
  strings.sort(([a], [b]) => direction * inTextOrder(a, b));
  return [...numbers, ...strings, ...rest].map(([, row]) => row);
}

/** Paper does not scroll, so a wide table becomes several, each led by the first column. */
function pageWide([first, ...others], rows) {
  const inCharacters = (text) => Math.min(UNBROKEN, widthOf(text)) + 2;
  const width = ({ heading, text }) => rows.reduce((most, row) => Math.max(most, inCharacters(text(row))), inCharacters(heading));
  const tables = [[first]];
  let used = width(first);
  for (const column of others) {
    if (used + width(column) > PAPER_WIDTH) {
      tables.push([first]);
      used = width(first);
    }
    tables.at(-1).push(column);
    used += width(column);
  }
  return tables;
}
