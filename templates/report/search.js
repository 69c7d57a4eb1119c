// Finding things by words, and events by filters too.

/** A pattern for each word. Words match anywhere, even inside others, so Chinese needs no spaces. */
function searchWords(query = "") {
  return folded(query).split(/\s+/).filter(Boolean).map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const date = word.match(/^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/);
    if (date) return new RegExp(`${literal}(?!\\d)|${date.slice(1).map((part) => part.padStart(2, "0")).join("-")}`);
    const isRef = /(#|^t|\/t)\d+$/.test(word); // #42 is not the start of #4299.
    return new RegExp(isRef ? `${literal}(?!\\d)` : literal);
  });
}

function hasWords(parts, words) {
  const text = words.length && folded(parts.join("\n"));
  return words.every((word) => word.test(text));
}

function eventHasWords(event, words) {
  const parts = () => [refText(event.ref), event.title, event.verdict, ...event.tags.map((tag) => `#${tag}`), ...origins(event), ...texts(event)];
  return words.every((word) => word.test((event.searched ??= folded(parts().join("\n")))));
}

const origins = (event) => [event.time, event.author, event.model, event.task, event.commit].filter(Boolean);
const taskHasWords = (task, words) => hasWords([task.ref, task.title, task.owner, task.blocked, ...(task.covers ?? [])], words);

/** Oldest first. */
function matching({ q, tag, file, phase, verdict }, among = events) {
  const words = searchWords(q);
  const [wantedTag, pathPart] = [tag, file?.trim().replaceAll("\\", "/")].map((typed) => folded(typed ?? ""));
  return among.filter(
    (event) =>
      (!phase || String(event.phase) === phase) &&
      (!verdict || (verdict === "stale" ? isStale(event) : event.verdict === verdict)) &&
      (!tag || event.tags.some((name) => folded(name) === wantedTag)) &&
      (!file || filesOf(event).some((path) => folded(path).includes(pathPart))) &&
      eventHasWords(event, words),
  );
}

/** The reference that a query is, if it is nothing more: `#42`, `42`, `42-k3` or `etl#42`. */
const refAskedFor = (query = "") => folded(query).trim().match(/^#?((?:.+#)?\d+(?:-[a-z0-9]+)?)$/)?.[1];

/** Where two branches both made a #42, it names both. */
const isCalled = (event, ref) => `${event.ref.toLowerCase()}-`.startsWith(`${ref}-`);

/** What a search finds beside events: each hit's kind, and a function that draws it. */
function otherHits(place) {
  const words = searchWords(place.q);
  if (!words.length) return [];
  const inWorkspace = (workspace) => {
    const { path, goal, blockers, criteria = [], rules, questions, notes } = workspace;
    const lists = [
      [say("Blocker"), blockers], [say("Goal"), goal ? [goal] : []], [say("Acceptance criteria"), criteria.map(({ text }) => text)],
      [say("Standing rules"), rules], [say("Open questions"), questions], [say("Notes"), notes],
    ];
    return lists.flatMap(([kind, items = []]) =>
      items.filter((text) => hasWords([path, text], words)).map((text) => [path ? `${path} · ${kind}` : kind, () => withTaskLink(text, words, workspace)]),
    );
  };
  const inTasks = everyTask.filter((task) => taskHasWords(task, words)).map((task) => [STATES[stateOf(task)], () => taskLink(task.ref, words)]);
  const inSections = report.sections.flatMap((section, index) =>
    linesOf(section, words).map((line) => [section.title, () => h("a", { href: viewAddress(sectionName(index)) }, prose(textsOf(line).join(" · "), words))]),
  );
  return [...workspaces.flatMap(inWorkspace), ...inTasks, ...inSections];
}
