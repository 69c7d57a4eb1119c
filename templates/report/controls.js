// The search box and the filters, kept in step with the address.

const CONTROLS = [...FILTERS, "sweep", "order"];
const TYPING_PAUSE = 1000; // Milliseconds.
let typing; // The step of the history that typing has made, and is still adding to.

function drawControls(view, tally = "") {
  const place = route();
  for (const name of CONTROLS) {
    const control = byId(name);
    if (control.value !== (place[name] ?? "")) control.value = place[name] ?? "";
    const hasNoChoice = (name === "project" || name === "sweep") && control.length < 2;
    if (name !== "q") control.parentElement.hidden = !view.uses.includes(name) || hasNoChoice;
  }
  byId("project").options[0].text = place.q?.trim() ? say("All") : report.project; // A search takes in the sub-projects.
  byId("filters").hidden = !tally;
  byId("clear").hidden = !FILTERS.some((name) => place[name]);
  byId("count").textContent = tally;
}

/** For paper, which has no controls to show what was chosen. */
function choicesInWords(view) {
  return Object.entries(usedBy(view)).filter(([name]) => CONTROLS.includes(name)).map(([name, value]) => {
    const control = byId(name);
    return (control.ariaLabel ?? control.parentElement.firstChild.textContent) + say(": ") + (control.selectedOptions?.[0]?.text ?? value);
  });
}

/** A search is one step for Back, however many keys it took. Typing over it, or correcting it after a pause, is another. */
function onTyping({ isComposing, target: { id, value }, timeStamp }) {
  const [before, old] = [route(), route()[id] ?? ""];
  if (isComposing || value === old) return; // Half-typed Zhuyin or Pinyin is not a search yet.
  const changes = { [id]: value, ...(!currentView().uses.includes(id) && { view: "timeline" }) };
  const isSameStep = typing?.step === step && typing.id === id && typing.start !== address({ ...before, ...changes });
  const isCorrection = isSameStep && timeStamp - typing.timeStamp < TYPING_PAUSE && (!value || value[0] === old[0]);
  const amends = isCorrection || (isSameStep && value.startsWith(old));
  go(changes, { amends });
  typing = { id, step, timeStamp, start: amends ? typing.start : address(before) };
}

function setUpControls() {
  const tags = new Map([...new Set(everyEvent.flatMap((event) => event.tags))].map((tag) => [folded(tag), tag]));
  const options = {
    project: workspaces.map(({ path }) => [path, path || report.project]),
    sweep: report.runs.map(({ title }, index) => [index ? title : "", title]),
    tag: [...tags].sort(),
    files: [...new Set(everyEvent.flatMap(filesOf))].sort().map((path) => [path]),
    phase: report.phases.map((phase) => [phase.number, phaseTitle(phase)]),
    verdict: [...Object.keys(TONES).map((verdict) => [verdict, verdict]), ["stale", say("Stale results")]],
  };
  for (const [id, choices] of Object.entries(options)) for (const [value, text] of choices) byId(id).append(h("option", { value }, text));
  for (const control of CONTROLS.map(byId)) {
    if (control.matches("select")) control.onchange = () => go({ [control.id]: control.value });
    else for (const type of ["input", "compositionend"]) control.addEventListener(type, onTyping);
    control.onblur = () => (typing = null);
  }
  byId("clear").onclick = () => {
    go(Object.fromEntries(FILTERS.map((name) => [name, null])));
    (document.querySelector("#filters label:not([hidden]) > *") ?? byId("q")).focus();
  };
}
