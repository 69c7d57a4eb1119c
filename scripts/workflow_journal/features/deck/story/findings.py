"""The slide of one event: its claim as the title, over the best evidence that it has."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator

from ....journal.event import TABLES, Event
from ....journal.params import write_params
from ..artifacts import Artifacts
from ..layout.pages import lays_out
from ..slides import Picture, Slide, Text, characters, file_name, phrase
from ..source import Source
from .account import IN_ORDER, MOST_LINES, STEPS, Account, Part
from .charts import Exhibit, from_metrics
from .tables import from_sheet, rows_meant
from .text import GIST_EMS, citation, ems, for_the_room, is_title, joined, marks, missing_mark, name_of, notes

_MOST_POINTS, _MOST_SHEETS = 4, 2
_LONGEST_STEP, _LONGEST_KICKER = 60, 60  # In ems.
_NO_EXHIBIT = Exhibit("")


def event_slide(event: Event, source: Source, artifacts: Artifacts, elsewhere: Container[object]) -> Slide | None:
    """None if it has too little for a slide. The tables and picture paths that are `elsewhere` are not repeated."""
    return _Finding(Account(event, source), source, artifacts).slide(elsewhere)


class _Finding:
    def __init__(self, account: Account, source: Source, artifacts: Artifacts) -> None:
        self._account, self._event = account, account.event
        self._source, self._artifacts, self._say = source, artifacts, source.say

    def slide(self, elsewhere: Container[object]) -> Slide | None:
        """With the first exhibit that leaves room for what must be said. Pictures are never given up."""
        exhibits = list(self._exhibits(elsewhere))
        for exhibit in exhibits if exhibits and exhibits[0].pictures else [*exhibits, _NO_EXHIBIT]:
            for most_ems in (GIST_EMS, GIST_EMS / 2):
                needed, optional = self._account.parts(exhibit.drawn, bool(exhibit.kind), most_ems)
                if not (needed or optional or exhibits):
                    return None
                if slide := self._filled(exhibit, needed, optional):
                    return slide
        exhibit = exhibits[0] if exhibits else _NO_EXHIBIT  # It cannot fit, and goes on over further pages.
        return self._slide(exhibit.kind or "text", exhibit, self._account.parts(exhibit.drawn, True, GIST_EMS)[0])

    def _exhibits(self, elsewhere: Container[object]) -> Iterator[Exhibit]:
        """The most telling first. Where the story is a problem and its fix, only a drawn result takes its place."""
        event, account, say = self._event, self._account, self._say
        claim = " ".join([event.title, *event.slides, write_params(event.params)])
        if pictures := {path: copy for path, copy in self._artifacts.pictures(event).items() if copy not in elsewhere}:
            captions = [_stem(path) for path in pictures] if len(pictures) > 1 else [account.title]
            shown = tuple(map(Picture, pictures.values(), captions))
            yield Exhibit("picture", "" if shown[1:] else file_name(*pictures), pictures=shown, paths=tuple(pictures))
            return
        telling, plain = list[Exhibit](), list[Exhibit]()
        for sheet in self._artifacts.sheets(event, _MOST_SHEETS):
            forms = list(from_sheet(sheet, claim, account.metrics, say))
            if not any(form.tables[0] in elsewhere for form in forms):
                is_telling = sheet.chart or (rows_meant(sheet.rows, claim) and not account.mended)
                (telling if is_telling else plain).extend(forms)
        yield from telling if account.mended else [*telling, *from_metrics(account.metrics, claim, say), *plain]

    def _filled(self, exhibit: Exhibit, needed: list[Part], optional: list[Part]) -> Slide | None:
        """All that is needed and as much of the rest as shares one page with it."""
        if slide := self._fitted(exhibit, [*needed, *optional], len(needed)):
            return slide
        slide, parts = self._fitted(exhibit, needed, len(needed)), needed
        for part in optional if slide else ():
            if fuller := self._fitted(exhibit, [*parts, part], len(needed)):
                slide, parts = fuller, [*parts, part]
        return slide

    def _fitted(self, exhibit: Exhibit, parts: list[Part], fewest: int) -> Slide | None:
        names = [name for name, _ in parts]
        figures, steps = names.count("figure"), [one.text for name, one in parts if name in STEPS]
        most = MOST_LINES if names.count("body") > 1 else _MOST_POINTS + (0 if exhibit.kind else figures)
        if len(parts) > max(fewest, most):
            return None
        is_story = len(steps) > 1 and len(parts) > 2 and "action" in names and "takeaway" not in names
        is_chain = len(steps) > 2 or "verify" in names or len(parts) == len(steps) + figures  # Nothing else is a step.
        as_steps = (
            is_story and is_chain and figures < 3 and all(ems(characters(text)) <= _LONGEST_STEP for text in steps)
        )
        kinds = [exhibit.kind] if exhibit.kind else [*["fix"] * as_steps, "numbers" if figures else "cards"]
        return next(filter(lays_out, (self._slide(kind, exhibit, parts) for kind in kinds)), None)

    def _slide(self, kind: str, exhibit: Exhibit, parts: list[Part]) -> Slide:
        event, account, say = self._event, self._account, self._say
        cited = citation([event, *account.mended, *([account.rerun.event] if account.rerun else [])], say)
        lacks = (*account.unsaid(exhibit.drawn, parts), *self._files_left_out(exhibit))
        return Slide(
            kind,
            title=phrase(account.title if is_title(account.title) else say("Event #{ref}", ref=event.ref)),
            body=tuple(paragraph for _, paragraph in sorted(parts, key=lambda part: IN_ORDER.index(part[0]))),
            pictures=exhibit.pictures,
            tables=exhibit.tables,
            kicker=joined(marks(event, self._source), phrase(self._subject(parts))),  # A long line loses its end.
            footer=joined(cited, phrase(for_the_room(exhibit.origin)), *lacks),
            notes=notes([event, *account.failures], say),
            key=event.id,
        )

    def _subject(self, parts: list[Part]) -> str:
        """Under a takeaway, the event's own title says what was done. Otherwise, what sort of slide this is."""
        event, account, say = self._event, self._account, self._say
        if account.is_doubted:
            return say("Earlier result")
        name = name_of(event, say)
        if name != account.title and "title" not in dict(parts) and ems(name[:400]) <= _LONGEST_KICKER:
            return name
        usual = say("What went wrong, and the fix") if account.mended else say("Finding")
        return {"FAIL": say("What failed"), "WARN": say("Caution")}.get(event.verdict or "", usual)

    def _files_left_out(self, exhibit: Exhibit) -> Iterator[Text]:
        missing = self._artifacts.missing(self._event)
        yield missing_mark(missing, self._say)
        shown = {_stem(path) for path in exhibit.paths}  # A table named like a picture is what it was drawn from.
        tables = (path for path in self._event.artifacts if path.lower().endswith(TABLES) and path not in missing)
        names = [
            file_name(path) for path in (*self._artifacts.pictures(self._event), *tables) if _stem(path) not in shown
        ]
        if names:
            yield phrase(self._say("Not shown here: {files}", files=", ".join(names[:2]) + "…" * (len(names) > 2)))


def _stem(path: str) -> str:
    """A figure of a notebook keeps its number."""
    stem, ending = os.path.splitext(file_name(path))
    return stem + "".join(ending.partition(" ")[1:])
