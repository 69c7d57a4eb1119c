"""Which slides a phase deserves, and what each of them says."""

from __future__ import annotations

from collections import Counter
from pathlib import Path, PureWindowsPath

from ..language import Language
from ..records import Json
from .cleaning import literal, one_line
from .fitting import column, fits
from .layouts import Frame, layout
from .pictures import file_name
from .slides import VERDICT_BADGES, Paragraph, Picture, Slide, Span, Text
from .source import Source

_BY_IMPORTANCE = ("metrics", "cause", "action", "phenomenon", "verify", "body")
_HIGHLIGHTS = 3


def tell(source: Source, copies: dict[str, str]) -> list[Slide]:
    """`copies` says where each usable picture is, relative to the draft."""
    overviews = [_summary(source)], [_open_items(source), _next_steps(source)]
    before, after = ([slide for slide in slides if slide.body] for slides in overviews)
    return [_cover(source), *before, *(_finding(event, source, copies) for event in source.events), *after]


def _cover(source: Source) -> Slide:
    say = source.say
    phase = " — ".join(filter(None, [say("Phase {number}", number=source.phase), source.phase_name]))
    days = sorted({event["time"][:10] for event in source.events if event["time"]})
    period = " – ".join(dict.fromkeys(days[:1] + days[-1:]))
    lines = [phase, " · ".join(filter(None, [period, _event_range(source)])), source.author]
    body = tuple(Paragraph(text) for line in lines if (text := literal(line)))
    return Slide("cover", _heading(source.project) or _heading(phase), body)


def _summary(source: Source) -> Slide:
    say, events = source.say, source.events
    counts = Counter(event["verdict"] for event in events)
    tally = say(", ").join(f"{counts[verdict]} {verdict}" for verdict in VERDICT_BADGES if counts[verdict])
    total = say("{count} events", count=len(events)) if len(events) > 1 else say("One event")
    title = say("{events} in this phase: {verdicts}", events=total, verdicts=tally) if tally else say("Summary")

    # Claims with a figure lead, and later ones before earlier: they are what the phase arrived at.
    claims = [event for event in reversed(events) if _leads(event["slides"])] if len(events) > 1 else []
    claims.sort(key=lambda event: not any(map(str.isdigit, event["slides"][0])))
    chosen = {event["ref"] for event in claims[:_HIGHLIGHTS]}
    highlights = [event for event in events if event["ref"] in chosen]
    goal = [Paragraph(text, label=say("Goal"))] if (text := literal(source.goal)) else []
    body = goal + _bullets([f"{event['slides'][0]} (#{event['ref']})" for event in highlights])
    return _overview(title, body, highlights, say)._replace(footer=literal(_event_range(source)))


def _finding(event: Json, source: Source, copies: dict[str, str]) -> Slide:
    say = source.say
    takeaways = [takeaway for takeaway in event["slides"] if one_line(takeaway)]
    shown = [path for path in dict.fromkeys(event["artifacts"]) if path in copies]
    kind = "picture" if shown else "text"

    origin = [say("Event #{ref}", ref=event["ref"]), *map(file_name, shown)]
    if event["stale"]:
        origin.append(say("files changed since"))
    headline = one_line(event["title"]) or origin[0]
    if _leads(takeaways):
        origin.append(headline)
        headline = one_line(takeaways.pop(0))

    body = _with_evidence(_bullets(takeaways), event, layout(kind).frames["body"], say)
    pictures = tuple(Picture(copies[path], headline) for path in shown)
    return Slide(kind, literal(headline), body, pictures, literal(" · ".join(origin)), _notes(event, source))


def _leads(takeaways: list[str]) -> bool:
    """Whether the first takeaway is short enough to be a title."""
    return bool(takeaways) and fits(_heading(takeaways[0]), layout("text").frames["title"])


def _with_evidence(claims: list[Paragraph], event: Json, frame: Frame, say: Language) -> tuple[Paragraph, ...]:
    """The claims and the verdict, with as many whole fields as fit the page. The notes hold them all."""
    fields = _fields(event, say)
    verdict = [Paragraph(_verdict(event), label=say("Verdict"))] if event["verdict"] else []

    def showing(names: list[str]) -> tuple[Paragraph, ...]:
        return (*claims, *(field for name, field in fields.items() if name in names), *verdict)

    ranked = [name for name in _BY_IMPORTANCE if name in fields]
    chosen: list[str] = []
    for name in ranked:
        body = showing([*chosen, name])
        if column(frame, body).holds(body):
            chosen.append(name)
    # An event with nothing else to show runs on to further pages rather than stay mute.
    return showing(chosen if chosen or event["slides"] else ranked[:1])


def _fields(event: Json, say: Language) -> dict[str, Paragraph]:
    labels = {
        "body": "",
        "phenomenon": say("Phenomenon"),
        "cause": say("Cause"),
        "action": say("Action"),
        "verify": say("Verify"),
        "metrics": say("Metrics"),
    }
    return {name: Paragraph(text, label) for name, label in labels.items() if (text := literal(event[name]))}


def _verdict(event: Json) -> Text:
    note = literal(event["verdict_note"])
    return (Span(VERDICT_BADGES[event["verdict"]], bold=True), *([Span(" "), *note] if note else []))


def _notes(event: Json, source: Source) -> tuple[Text, ...]:
    say = source.say
    rows = [Paragraph(literal(event["title"])), *_fields(event, say).values()]
    if event["verdict"]:
        rows.append(Paragraph(_verdict(event), say("Verdict")))
    for label, paths in ((say("Files"), event["artifacts"]), (say("Changed since"), event["stale"])):
        rows.append(Paragraph(literal(", ".join(_portable(path, source.root) for path in paths)), label))
    lines = ((Span(f"{row.label}: "), *row.text) if row.label else row.text for row in rows if row.text)
    return (_citation([event], say), *lines)


def _open_items(source: Source) -> Slide:
    say = source.say
    events = [event for verdict in ("FAIL", "WARN") for event in source.events if event["verdict"] == verdict]
    body = [
        Paragraph(_heading(f"{event['title']} (#{event['ref']})"), VERDICT_BADGES[event["verdict"]]) for event in events
    ]
    for label, items in ((say("Blocker"), source.blockers), (say("Question"), source.questions)):
        body += [Paragraph(text, label) for item in items if (text := literal(item))]
    return _overview(say("What needs attention"), body, events, say)


def _next_steps(source: Source) -> Slide:
    return _overview(source.say("Next steps"), _bullets(source.next_tasks), [], source.say)


def _overview(title: str, body: list[Paragraph], events: list[Json], say: Language) -> Slide:
    citation = _citation(events, say) if events else ()
    return Slide("text", literal(title), tuple(body), footer=citation, notes=(citation,) if events else ())


def _citation(events: list[Json], say: Language) -> Text:
    return literal(say("Events: {refs}", refs=", ".join(f"#{event['ref']}" for event in events)))


def _event_range(source: Source) -> str:
    first, last = source.events[0]["ref"], source.events[-1]["ref"]
    if first == last:
        return source.say("Event #{ref}", ref=first)
    return source.say("Events #{first}–#{last}", first=first, last=last)


def _heading(words: str) -> Text:
    return literal(one_line(words))


def _bullets(items: list[str]) -> list[Paragraph]:
    return [Paragraph(text, level=1) for item in items if (text := literal(item))]


def _portable(path: str, root: str) -> str:
    """Drafts are committed and decks are sent around, so neither says where a machine keeps things."""
    if Path(path).is_relative_to(root):
        return Path(path).relative_to(root).as_posix()
    return file_name(path) if PureWindowsPath(path).anchor else path
