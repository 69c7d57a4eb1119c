// Events down a line, newest first.

const SNIPPET_LENGTH = 240;
const dayOf = (event) => event?.time?.slice(0, 10) ?? "";

function timelineView(place) {
  const found = matching(place).reverse();
  const words = searchWords(place.q);
  const title = h("h1.unseen", say("Timeline"));
  if (!found.length) return [title, empty(events.length ? say("No event matches.") : say("No events yet."))];
  return [title, pagedList("ol.timeline", found, (event, above) => {
    const phase = event.phase !== above?.phase && report.phases.find(({ number }) => number === event.phase);
    return timelineRow(event, above, words, phase && h("h2", phaseTitle(phase)));
  })];
}

function timelineRow(event, above, words = [], phaseHeading = null) {
  const picture = event.pictures.find(({ url }) => url)?.url;
  const metrics = event.short_metrics ?? event.metrics;
  const summary = snippet(event, words);
  return h(
    `li.${holds(event) ? TONES[event.verdict] ?? "" : "void"}`,
    phaseHeading,
    h("time", (phaseHeading || dayOf(event) !== dayOf(above)) && dayOf(event)),
    h("a.event", { href: eventAddress(event.ref) },
      h("div",
        h("div.title", h("span.ref", `#${event.ref}`), h("strong", prose(event.title ?? "", words)), badges(event)),
        summary && h("p", prose(summary, words)),
        h("div.facts", metrics && h("span.metric", marked(metrics.slice(0, SNIPPET_LENGTH), words)), event.tags.map((tag) => h("span", marked(`#${tag}`, words)))),
      ),
      picture && h("img", { src: picture, alt: "", loading: "lazy" }),
    ),
  );
}

/** Where a search hit is, or else the event's takeaway. */
function snippet(event, words) {
  const candidates = texts(event).filter((text) => text !== event.metrics);
  const text = candidates.find((one) => words.some((word) => folded(one).includes(word))) ?? candidates[0] ?? "";
  const hit = words.map((word) => text.toLowerCase().indexOf(word)).find((index) => index >= 0) ?? 0;
  const start = hit > 40 ? hit - 20 : 0;
  return (start ? "…" : "") + text.slice(start, start + SNIPPET_LENGTH) + (text.length > start + SNIPPET_LENGTH ? "…" : "");
}
