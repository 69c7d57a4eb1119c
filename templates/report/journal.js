// The events and tasks of the project and of its sub-projects.

const workspaces = [report, ...report.subprojects].map(loaded);
const [{ events, tasks }] = workspaces;
const everyEvent = workspaces.flatMap((workspace) => workspace.events);
const everyTask = workspaces.flatMap((workspace) => workspace.tasks);
const eventsByRef = new Map(everyEvent.map((event) => [event.ref, event]));
const tasksByRef = new Map(everyTask.map((task) => [task.ref, task]));
const eventsByTask = Map.groupBy(everyEvent, (event) => event.task);

/** Puts back the empty lists that the data leaves out. A sub-project's references become `etl#12` and `etl/T3`. */
function loaded(data) {
  const workspace = { path: "", events: [], tasks: [], ...data };
  const eventRef = (ref) => (ref && workspace.path ? `${workspace.path}#${ref}` : ref);
  const taskRef = (ref) => (ref && workspace.path && !ref.includes("/") ? `${workspace.path}/${ref}` : ref);
  workspace.events = workspace.events.map((event) => ({
    tags: [], artifacts: [], inputs: [], slides: [], stale: [], doubted: [],
    ...event,
    workspace,
    ref: eventRef(event.ref),
    task: taskRef(event.task),
    superseded_by: eventRef(event.superseded_by),
    supersedes_all: (event.supersedes_all ?? []).map(eventRef),
    pictures: (event.pictures ?? []).map((place) => report.pictures[place]),
  }));
  workspace.tasks = workspace.tasks.map((task) => ({
    ...task,
    workspace,
    ref: taskRef(task.ref),
    after: (task.after ?? []).map(taskRef),
    waiting_for: (task.waiting_for ?? []).map(taskRef),
  }));
  return workspace;
}

const refText = (ref) => (ref.includes("#") ? ref : `#${ref}`);
const holds = (event) => !event.retracted && !event.superseded_by;
const isStale = (event) => holds(event) && event.doubted.length > 0;
const filesOf = (event) => [...event.artifacts, ...event.inputs];
const isOpen = (task) => task.status === "todo" || task.status === "doing";
const stateOf = (task) => (task.blocked ? "blocked" : task.status);
const STATES = { todo: say("To do"), doing: say("In progress"), blocked: say("Blocked"), done: say("Done"), dropped: say("Dropped") };

function phaseOf({ workspace, phase }) {
  const title = phaseTitle(workspace.phases.find(({ number }) => number === phase) ?? { number: phase });
  return workspace.path ? `${workspace.path} · ${title}` : title;
}

/** What an event says beside its title, the most telling first. */
function texts(event) {
  const fields = report.fields.map(([name]) => event[name]);
  return [...event.slides, ...fields, event.body, event.verdict_note, event.reason, event.params, event.command, ...filesOf(event)].filter(Boolean);
}

function noEvents() {
  return empty(report.period ? say("No events since {start}.", report.period) : say("No events yet."));
}
