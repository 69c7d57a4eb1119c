"""From events to a draft. Nothing here needs an installed library."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from ...core.errors import BadInput, WorkflowError
from ...core.masking import mask
from ...core.records import Record
from ...core.text import Message, bare_reason
from ...events import model as events
from ...journal import append
from ...journal.event import Event
from ...store.project import Project
from ...workspace.layout import LOCK
from .artifacts import Artifacts, prune
from .draft.files import DraftFiles, read_fates
from .draft.writer import escaped, inline, write_draft
from .selection import EVERY_PHASE, Selection
from .slides import MOST_SLIDES, file_name, phrase
from .source import Source, read_source
from .story.talk import Talk, plan_talk
from .story.text import day_of, in_full, joined, marks, missing_mark, name_of

_FEWEST_SLIDES = 3
_LOCK_ATTEMPTS = 3


class Draft(Record):
    path: str
    markdown: str
    selection: Selection


def harvest(project: Project, asked: Selection, title: str | None = None) -> Draft:
    """Bring a draft up to date, as far as a person's edits allow."""
    files = DraftFiles(project)
    if title is not None and not phrase(title := mask(title)[0]):
        raise BadInput("empty-text", "the title is empty", "give one, or leave out --title")
    selection = asked._replace(phase=_latest_phase(project)) if asked.phase is None else asked
    selection = selection._replace(max_slides=asked.max_slides or files.length_of(selection))
    most = _checked(selection.max_slides or project.settings.value("deck", "max_slides"))
    source = read_source(project, selection)
    artifacts = Artifacts(project, source.events, source.fingerprints)
    talk = plan_talk(source, artifacts, most)
    markdown, beside = write_draft(talk.slides, source.say), _side_files(source, artifacts)
    fates = read_fates(project, [event for event in source.events if event.id not in source.reruns])

    def save() -> Draft:
        artifacts.save(files.folder)
        is_as_harvested = files.update(selection, markdown, fates)
        if title:
            files.retitle(title)
        if (pages := talk.pages) > most:
            project.notify(
                Message(
                    "this takes {pages} slides, not {most}, as takeaways and tables are never cut",
                    pages=pages,
                    most=most,
                )
            )
        if len(talk.slides) == 1:
            project.notify(Message("no work has been logged yet, so the deck is only a cover"))
        if talk.shown < len(source.events):
            notice = _cut_short(talk, most)
            project.notify(notice if is_as_harvested else Message("before your edits: {notice}", notice=notice))
        for name, text in beside.items():
            files.put_beside(name, selection, text)
        prune(files.folder)
        return Draft(files.draft, files.read(files.draft), selection)

    try:
        for _ in range(_LOCK_ATTEMPTS):
            with suppress(append.Overtaken), append.locked(project.workspace.path(LOCK)):
                return save()
        raise OSError(Message("the lock cannot be taken"))
    except (OSError, sqlite3.Error) as error:
        raise WorkflowError(
            "draft-not-saved",
            "{path}: {reason}; it was not saved",
            "close any program that holds it, check that the folder can be written, and try again",
            path=project.workspace.shown(files.draft),
            reason=bare_reason(error),
        ) from error


def continued(project: Project) -> Selection:
    """What `deck` builds when it is not told: the draft in hand, unless that leaves out the latest phase."""
    files = DraftFiles(project)
    held = files.in_hand() if os.path.exists(files.draft) else None
    if held and (held.phase == EVERY_PHASE or ((held.tags or held.since) and held.phase == _latest_phase(project))):
        project.notify(
            Message("building the draft in hand, {name}; --phase N builds a whole phase instead", name=held.name)
        )
        return held
    return Selection()


def _cut_short(talk: Talk, most: int) -> Message:
    return Message(
        "to stay within {most} slides, {shown:,} events are shown, {indexed:,} are only listed in the appendix"
        " and {left_out:,} are left out; --max-slides or --tag changes that",
        most=most,
        shown=talk.shown,
        indexed=talk.indexed,
        left_out=talk.left_out,
    )


def _latest_phase(project: Project) -> int:
    return project.read(lambda state: events.latest_phase_with_events(state) or state.current_phase())


def _checked(length: int) -> int:
    if not _FEWEST_SLIDES <= length <= MOST_SLIDES:
        raise BadInput(
            "bad-length",
            "a deck has from {fewest} to {most:,} slides, not {length:,}",
            "change --max-slides, or max_slides under [deck] in workflow.toml",
            fewest=_FEWEST_SLIDES,
            most=MOST_SLIDES,
            length=length,
        )
    return length


def _side_files(source: Source, artifacts: Artifacts) -> dict[str, str]:
    """decisions.md and findings.md: every event in full. One that did something and found something is in both."""
    say = source.say
    files = {"decisions": [f"# {say('Decisions')}"], "findings": [f"# {say('Findings')}"]}
    for event in source.events:
        section = "\n".join(_section(event, source, artifacts))
        decided = event.action or event.cause
        if decided:
            files["decisions"].append(section)
        if not decided or event.slides or event.metrics or event.verdict or artifacts.pictures(event):
            files["findings"].append(section)
    return {name: "\n\n".join(blocks) + "\n" for name, blocks in files.items()}


def _section(event: Event, source: Source, artifacts: Artifacts) -> Iterator[str]:
    say = source.say
    yield f"## #{event.ref} — {inline(phrase(name_of(event, say)))}\n"
    yield inline(joined(phrase(day_of(event)), marks(event, source))) + "\n"
    for text in in_full(event, say):
        yield "- " + inline(text).replace("\n", "\n  ")
    for path, copy in artifacts.copies(event).items():
        yield f"- {'!' * (path in artifacts.pictures(event))}[{escaped(file_name(path))}]({copy})"
    if mark := missing_mark(artifacts.missing(event), say):
        yield "- " + inline(mark)
