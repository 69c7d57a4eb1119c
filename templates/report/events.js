// Finding events: by reference, by filter and by words.

const events = report.events.map((event) => ({
  tags: [], artifacts: [], inputs: [], slides: [], stale: [], doubted: [], supersedes_all: [],
  ...event,
  pictures: (event.pictures ?? []).map((place) => report.pictures[place]),
}));
const eventsByRef = new Map(events.map((event) => [event.ref, event]));

const holds = (event) => !event.retracted && !event.superseded_by;
const isStale = (event) => holds(event) && event.doubted.length > 0;
const filesOf = (event) => [...event.artifacts, ...event.inputs];
const searchWords = (query = "") => folded(query).split(/\s+/).filter(Boolean);

function texts(event) {
  const fields = report.fields.map(([name]) => event[name]);
  return [...event.slides, ...fields, event.body, event.verdict_note, event.reason, event.params, event.command, ...filesOf(event)].filter(Boolean);
}

/** Words match anywhere, even inside others, so Chinese needs no spaces. */
function hasWords(event, words) {
  const names = () => [event.ref, ...event.tags].map((name) => `#${name}`);
  return words.every((word) =>
    (event.searched ??= folded([event.title, event.verdict, event.task, event.commit, ...names(), ...texts(event)].join("\n"))).includes(word),
  );
}

/** Oldest first. */
function matching({ q, tag, file, phase, verdict }) {
  const words = searchWords(q);
  const [wantedTag, pathPart] = [tag, file?.trim().replaceAll("\\", "/")].map((typed) => folded(typed ?? ""));
  return events.filter(
    (event) =>
      (!phase || String(event.phase) === phase) &&
      (!verdict || (verdict === "stale" ? isStale(event) : event.verdict === verdict)) &&
      (!tag || event.tags.some((name) => folded(name) === wantedTag)) &&
      (!file || filesOf(event).some((path) => folded(path).includes(pathPart))) &&
      hasWords(event, words),
  );
}

function badges(event) {
  return [
    event.verdict && badge(event.verdict, holds(event) ? TONES[event.verdict] : ""),
    event.dead_end && badge(say("tried, no gain")),
    event.retracted && badge(say("retracted")),
    event.superseded_by && badge(say("superseded by #{ref}", { ref: event.superseded_by })),
    isStale(event) && badge(say("files changed since"), "warn"),
  ];
}

function tagChips(tags) {
  return h("div.badges", tags.map((tag) => h("a.chip", { href: timelineAddress({ tag: folded(tag) }) }, `#${tag}`)));
}

function eventLink(ref) {
  const event = eventsByRef.get(ref);
  return event ? h("a", { href: eventAddress(ref) }, `#${ref} `, prose(event.title ?? "")) : `#${ref}`;
}
