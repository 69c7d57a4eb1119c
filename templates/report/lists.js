// Only a page of a list is drawn at a time, which is what keeps a long journal quick. Paper gets all of it.

const PAGE_LENGTH = 50;
let isForPaper = false;

/** Fills `list`, and returns the buttons that add to it. `name` tells it from the view's other lists. */
function paged(name, list, items, draw, page = PAGE_LENGTH) {
  const [more, all] = [h("button"), h("button", say("Show all"))];
  const buttons = h("div.more", more, all);
  function extendTo(length) {
    const start = list.childElementCount;
    items.slice(start, length).forEach((item, index) => list.append(draw(item, items[start + index - 1])));
    const left = items.length - Math.min(length, items.length);
    more.textContent = say("Show more ({count} left)", { count: figure(left) });
    [buttons.hidden, all.hidden] = [!left, left <= page];
    return list.children[start];
  }
  const extend = (length) => extendTo((lengths[name] = length)).querySelector("a")?.focus();
  more.onclick = () => extend(list.childElementCount + page);
  all.onclick = () => extend(items.length);
  extendTo(isForPaper ? items.length : lengths[name] || page);
  return buttons;
}

function pagedList(name, selector, items, draw, page) {
  const list = h(selector);
  return [list, paged(name, list, items, draw, page)];
}

/** A list that is drawn once it is opened. */
function foldedList(name, summary, selector, items, draw, page) {
  const details = h("details", h("summary", summary));
  const fill = () => details.childElementCount > 1 || details.append(...pagedList(name, selector, items, draw, page));
  details.open = isForPaper || lengths[name] > 0;
  if (details.open) fill();
  details.firstChild.onclick = () => {
    lengths[name] = details.open ? 0 : details.children[1]?.childElementCount ?? page;
    fill();
  };
  return details;
}
