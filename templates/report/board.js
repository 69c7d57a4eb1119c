// Tasks, a column for each status.

function boardView({ q }) {
  const words = searchWords(q);
  const found = report.tasks.filter((task) => words.every((word) => folded(`${task.ref} ${task.title} ${task.owner ?? ""}`).includes(word)));
  const titles = { todo: say("To do"), doing: say("In progress"), done: say("Done"), dropped: say("Dropped") };
  const columns = Object.entries(titles).map(([status, title]) => {
    const tasks = found.filter((task) => task.status === status);
    if (status === "dropped" && !tasks.length) return null;
    return h(`section.${status}`,
      h("h2", title, h("small", figure(tasks.length))),
      tasks.length ? pagedList("ul", tasks, (task) => taskCard(task, words), 20) : empty(say("(none)")),
    );
  });
  return [h("h1.unseen", say("Tasks")), h("div.board", columns)];
}

function taskCard(task, words) {
  const criticalities = { high: [say("high"), "bad"], medium: [say("medium"), "warn"], low: [say("low"), "good"] };
  const isOpen = task.status === "todo" || task.status === "doing";
  return h("li.card",
    h("p", prose(task.title, words)),
    h("div.facts",
      h("span.ref", task.ref),
      isOpen && task.criticality && badge(...criticalities[task.criticality]),
      isOpen && task.waiting_for && badge(say("after {refs}", { refs: task.waiting_for.join(", ") })),
      task.owner && h("span", task.owner),
      events.filter((event) => event.task === task.ref).map(({ ref, title }) => h("a", { href: eventAddress(ref), title }, `#${ref}`)),
    ),
  );
}
