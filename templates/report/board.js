// Tasks, a column for each status. One that waits for a person is blocked, whatever its status.

const BOARD_PAGE = 20;

function boardView({ q }) {
  const words = searchWords(q);
  const found = tasks.filter((task) => taskHasWords(task, words));
  const byState = Map.groupBy(found, stateOf);
  const columns = Object.entries(STATES).map(([state, title]) => {
    const own = byState.get(state) ?? [];
    if (!own.length && (state === "blocked" || state === "dropped")) return null;
    return h(`section.${state}`,
      h("h2", title, h("small", figure(own.length))),
      own.length ? pagedList(state, "ul", own, (task) => taskCard(task, words), BOARD_PAGE) : empty(say("(none)")),
    );
  });
  return { content: h("div.board", columns), tally: words.length ? share(found.length, tasks.length) : "" };
}

function taskCard(task, words) {
  const [lead, tail] = say("after {refs}", { refs: "\0" }).split("\0");
  return h("li.card",
    h("p", h("a", { href: taskAddress(task.ref) }, prose(task.title, words))),
    task.blocked && h("p.why", prose(task.blocked, words)),
    h("div.facts",
      h("span.ref", task.ref),
      taskBadges(task),
      isOpen(task) && task.waiting_for.length && h("span.badge", lead, joined(task.waiting_for.map(shortTaskLink)), tail),
      task.owner && h("span", marked(task.owner, words)),
      eventsByTask.get(task.ref)?.map(shortEventLink),
    ),
  );
}
