// An event or a task where another mentions it. What the report does not hold is never a link.

const joined = (items) => items.map((item, index) => [index > 0 && say(", "), item]);

function eventLink(ref) {
  const event = eventsByRef.get(ref);
  if (event) return h("a", { href: eventAddress(ref) }, `${refText(ref)} `, prose(event.title ?? ""));
  return `${refText(ref)} (${say("not in this report")})`;
}

const shortEventLink = (event) => h("a", { href: eventAddress(event.ref), title: event.title ?? "" }, refText(event.ref));

function taskLink(ref, words = []) {
  const task = tasksByRef.get(ref);
  return task ? h("a", { href: taskAddress(ref) }, prose(`${ref} ${task.title}`, words)) : ref;
}

function shortTaskLink(ref) {
  const task = tasksByRef.get(ref);
  return task ? h("a", { href: taskAddress(ref), title: task.title }, ref) : ref;
}

/** For a text that may start with a task's reference, as a blocker or a bar of the schedule does. */
function withTaskLink(text, words = [], { path } = workspaces[0]) {
  const [, ref, rest] = text.match(/^(\S*)(.*)/s);
  const task = tasksByRef.get(path ? `${path}/${ref}` : ref);
  return task ? [shortTaskLink(task.ref), prose(rest, words)] : prose(text, words);
}

function tagChips(tags, project) {
  return h("div.badges", tags.map((tag) => h("a.chip", { href: timelineAddress({ tag: folded(tag), project }) }, `#${tag}`)));
}

function badges(event) {
  return [
    event.verdict && badge(event.verdict, holds(event) ? TONES[event.verdict] : ""),
    event.dead_end && badge(say("tried, no gain")),
    event.retracted && badge(say("retracted")),
    event.superseded_by && badge(say("superseded by #{ref}", { ref: event.superseded_by.split("#").at(-1) })),
    isStale(event) && badge(say("files changed since"), "warn"),
  ];
}

function taskBadges(task) {
  const criticalities = { high: [say("high"), "bad"], medium: [say("medium"), "warn"], low: [say("low"), "good"] };
  return isOpen(task) && [task.criticality && badge(...criticalities[task.criticality]), task.lease_expired && badge(say("lease expired"), "warn")];
}
