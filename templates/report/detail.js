// One event in full.

function eventInFull(event) {
  const phase = report.phases.find(({ number }) => number === event.phase);
  const about = [event.time?.slice(0, 16).replace("T", " "), phase && phaseTitle(phase), event.author, event.model];
  const task = report.tasks.find(({ ref }) => ref === event.task);
  return [
    h("div.badges", badges(event)),
    h("h2", { id: "detail-title" }, prose(event.title ?? "")),
    h("p.about", about.filter(Boolean).join(" · ")),
    tagChips(event.tags),
    event.retracted && notice("bad", say("This event was retracted."), event.reason),
    event.dead_end && !event.retracted && event.reason && notice("", say("Closed as a dead end:"), event.reason),
    event.superseded_by && notice("warn", say("Corrected by"), eventLink(event.superseded_by)),
    event.supersedes_all.length && notice("", say("Supersedes"), event.supersedes_all.map((ref, place) => [place && say(", "), eventLink(ref)])),
    isStale(event) && notice("warn", say("This may no longer hold. Changed since:"), event.doubted.join(say(", "))),
    event.slides.map((slide) => h("p.takeaway", prose(slide))),
    h("dl",
      report.fields.map(([name, label]) => field(label, event[name] && prose(event[name]))),
      field(say("Parameters"), event.params),
      field(say("Verdict"), event.verdict_note && prose([event.verdict, event.verdict_note].filter(Boolean).join(" — "))),
      field(say("Notes"), event.body && prose(event.body)),
      field(say("Task"), event.task && `${event.task} ${task?.title ?? ""}`),
      field(say("Files"), event.artifacts.length && event.artifacts.map((path) => fileLine(event, path))),
      field(say("Command"), event.command && h("code", event.command)),
      field(say("Execution"), event.execution),
      field(say("Inputs"), event.inputs.length && event.inputs.map((path) => fileLine(event, path))),
      field(say("Commit"), event.commit),
    ),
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
    h("a", { href: timelineAddress({ file: path }) }, path),
    event.stale.includes(path) && badge(say("changed since"), "warn"),
    event.sampled?.includes(path) && badge(say("not checked since"), "warn"),
    why && [badge(say("picture left out")), h("small", why)],
  );
}
