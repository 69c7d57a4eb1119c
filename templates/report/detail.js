// One event or task in full, on a sheet over the view.

const detail = byId("detail");

/** What the address opens: its name and its content. */
function opened({ event, task }) {
  if (!event && !task) return null;
  const name = event ? refText(event) : task;
  const found = event ? eventsByRef.get(event) : tasksByRef.get(task);
  const content = !found ? h("h2", { id: "detail-title" }, notHeld(name)) : event ? eventInFull(found) : taskInFull(found);
  return { name: event ? say("Event {ref}", { ref: name }) : say("Task {ref}", { ref: name }), content };
}

function notHeld(ref) {
  if (report.period) return say("{ref} is not in this report, which holds only the events since {start}.", { ref, start: report.period.start });
  return say("{ref} is not in this report.", { ref });
}

function drawSheet() {
  const sheet = opened(route());
  if (!sheet) return detail.close();
  byId("detail-ref").textContent = sheet.name;
  byId("detail-body").replaceChildren(h("div", sheet.content));
  for (const [id, direction] of [["earlier", -1], ["later", 1]]) {
    byId(id).hidden = !eventsByRef.has(route().event);
    byId(id).ariaDisabled = !neighbour(direction);
  }
  const keepsFocus = detail.open && document.activeElement.matches("#detail button:not([hidden])");
  if (!detail.open) detail.showModal();
  if (!keepsFocus) byId("detail-body").focus();
  byId("detail-body").scrollTop = 0;
}

/** In time, among those that the view's filters keep. */
function neighbour(direction) {
  const event = eventsByRef.get(route().event);
  if (!event) return null;
  const found = matching(usedBy(currentView()), event.workspace.events);
  const among = found.includes(event) ? found : event.workspace.events;
  return among[among.indexOf(event) + direction];
}

function openNeighbour(direction, options) {
  const event = neighbour(direction);
  if (event) go({ event: event.ref }, options);
}

function setUpSheet() {
  const close = () => go(NOTHING_OPEN);
  byId("earlier").onclick = () => openNeighbour(-1);
  byId("later").onclick = () => openNeighbour(1);
  byId("close").onclick = close;
  detail.onclose = () => detail.open || close();
  detail.onmousedown = ({ target }) => target === detail && close();
}

function taskInFull(task) {
  const lines = (items) => items.length && items.map((item) => h("div", item));
  const withState = (ref) => [taskLink(ref), " ", tasksByRef.has(ref) && badge(STATES[stateOf(tasksByRef.get(ref))])];
  const listed = (items) => items?.join(say(", "));
  return [
    h("div.badges", badge(STATES[stateOf(task)], task.blocked ? "bad" : ""), taskBadges(task)),
    h("h2", { id: "detail-title" }, prose(task.title)),
    h("p.about", [phaseOf(task), task.owner].filter(Boolean).join(" · ")),
    task.blocked && notice("bad", say("It waits for a person:"), prose(task.blocked)),
    h("dl",
      field(say("Comes after"), lines(task.after.map(withState))),
      field(say("Needed by"), lines(everyTask.filter(({ after }) => after.includes(task.ref)).map(({ ref }) => withState(ref)))),
      field(say("Requirements"), listed(task.covers)),
      field(say("Files"), listed(task.paths)),
      field(say("Checks"), listed(task.checks)),
      field(
        report.period ? say("Events since {start}", report.period) : say("Events"),
        lines((eventsByTask.get(task.ref) ?? []).map((event) => [eventLink(event.ref), " ", badges(event)])) || say("(none)"),
      ),
    ),
  ];
}

function eventInFull(event) {
  const about = [event.time, phaseOf(event), event.author, event.model];
  return [
    h("div.badges", badges(event)),
    h("h2", { id: "detail-title" }, prose(event.title ?? "")),
    h("p.about", about.filter(Boolean).join(" · ")),
    tagChips(event.tags, event.workspace.path),
    event.retracted && notice("bad", say("This event was retracted."), event.reason),
    event.dead_end && !event.retracted && event.reason && notice("", say("Closed as a dead end:"), event.reason),
    event.superseded_by && notice("warn", say("Corrected by"), eventLink(event.superseded_by)),
    event.supersedes_all.length && notice("", say("Supersedes"), joined(event.supersedes_all.map(eventLink))),
    isStale(event) && notice("warn", say("This may no longer hold. Changed since:"), event.doubted.join(say(", "))),
    event.slides.map((slide) => h("p.takeaway", prose(slide))),
    h("dl",
      report.fields.map(([name, label]) => field(label, event[name] && prose(event[name]))),
      field(say("Parameters"), event.params),
      field(say("Verdict"), event.verdict_note && prose([event.verdict, event.verdict_note].filter(Boolean).join(" — "))),
      field(say("Notes"), event.body && prose(event.body)),
      field(say("Task"), event.task && taskLink(event.task)),
      field(say("Files"), event.artifacts.length && event.artifacts.map((path) => fileLine(event, path))),
      field(say("Command"), event.command && h("code", event.command)),
      field(say("Execution"), event.execution),
      field(say("Inputs"), event.inputs.length && event.inputs.map((path) => fileLine(event, path))),
      field(say("Commit"), event.commit),
    ),
    event.workspace.path && event.artifacts.length && h("p.aside", say("A sub-project's pictures are in its own report.")),
    event.pictures.filter(({ url }) => url).map(({ path, url }) =>
      h("figure",
        h("img", { src: url, alt: `${event.title} (${path})` }),
        h("figcaption", path, event.stale.includes(path) && badge(say("as logged; the file has changed since"), "warn")),
      ),
    ),
  ];
}

const field = (label, content) => content && h("div", h("dt", label), h("dd", content));
const notice = (tone, lead, content) => h(`p.notice.${tone}`, h("strong", lead), " ", content);

function fileLine(event, path) {
  const why = event.pictures.find((picture) => picture.path === path)?.why;
  return h("div.file",
    h("a", { href: timelineAddress({ file: path, project: event.workspace.path }) }, path),
    event.stale.includes(path) && badge(say("changed since"), "warn"),
    event.sampled?.includes(path) && badge(say("not checked since"), "warn"),
    why && [badge(say("picture left out")), h("small", why)],
  );
}
