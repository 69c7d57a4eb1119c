// Events down a line, and what else a search finds.

const SNIPPET_LENGTH = 240;
const dayOf = (event) => event?.time?.slice(0, 10) ?? "";

function timelineView(place) {
  const [found, words, others] = [inReadingOrder(place), searchWords(place.q), otherHits(place)];
  const row = (event, above) => timelineRow(event, above, words, (!above || phaseOf(event) !== phaseOf(above)) && h("h2", phaseOf(event)));
  const asked = place.q?.includes("#") && refAskedFor(place.q);
  const content = [
    asked && !everyEvent.some((event) => isCalled(event, asked) || event.tags.includes(asked)) && h("p.notice", notHeld(refText(asked))),
    workspaces.filter(({ unread }) => unread && (place.q || place.project)).map(({ path }) =>
      h("p.notice.warn", say("The sub-project {path} could not be read, so nothing of it is here.", { path })),
    ),
    others.length && card(say("Found outside the events"), pagedList("others", "ul.hits", others, ([kind, draw]) => h("li", h("small", kind), h("span", draw())), SHORT_LIST)),
    found.length ? pagedList("events", "ol.timeline", found, row) : FILTERS.some((name) => place[name]) ? empty(say("No event matches.")) : noEvents(),
  ];
  return { content, tally: eventCount(found.length) };
}

/** A search goes on into the sub-projects. An event that is asked for by its number leads. */
function inReadingOrder(place) {
  const chosen = workspaces.filter(({ path }) => path === (place.project ?? "") || (place.q?.trim() && !place.project));
  const found = chosen.flatMap((workspace) => {
    const own = matching(place, workspace.events);
    return place.order === "oldest" ? own : own.reverse();
  });
  const asked = refAskedFor(place.q);
  return asked ? found.toSorted((a, b) => isCalled(b, asked) - isCalled(a, asked)) : found;
}

function timelineRow(event, above, words = [], phaseHeading = null) {
  const picture = event.pictures.find(({ url }) => url)?.url;
  const metrics = event.short_metrics ?? event.metrics;
  const summary = snippet(event, words);
  return h(
    `li.${holds(event) ? TONES[event.verdict] ?? "" : "void"}`,
    phaseHeading,
    h("time", { title: event.time ?? "" }, (phaseHeading || dayOf(event) !== dayOf(above)) && dayOf(event)),
    h("a.event", { href: eventAddress(event.ref) },
      h("div",
        h("div.title", h("span.ref", marked(refText(event.ref), words)), h("strong", prose(event.title ?? "", words)), badges(event)),
        summary && h("p", prose(summary, words)),
        h("div.facts",
          metrics && h("span.metric", marked(excerpt(metrics, words), words)),
          event.tags.map((tag) => h("span", marked(`#${tag}`, words))),
          origins(event).filter((text) => hasAnyWord(text, words)).map((text) => h("span", marked(text, words))),
        ),
      ),
      picture && h("img", { src: picture, alt: "" }), // Not lazily: one that is still pending prints blank.
    ),
  );
}

const hasAnyWord = (text, words) => words.some((word) => word.test(folded(text)));

/** Where a search hit is, or else the event's takeaway. */
function snippet(event, words) {
  const candidates = texts(event).filter((text) => text !== event.metrics);
  return excerpt(candidates.find((text) => hasAnyWord(text, words)) ?? candidates[0] ?? "", words);
}

/** Paper has no event to open for the rest, so there it is whole. */
function excerpt(text, words) {
  if (isForPaper) return text;
  const hit = words.map((word) => text.toLowerCase().search(word)).find((index) => index >= 0) ?? 0;
  const start = hit > 40 ? hit - 20 : 0;
  return (start ? "…" : "") + text.slice(start, start + SNIPPET_LENGTH) + (text.length > start + SNIPPET_LENGTH ? "…" : "");
}
