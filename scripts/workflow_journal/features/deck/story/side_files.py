"""decisions.md and findings.md: every event in full, for whoever sharpens the draft."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.records import Json
from ..artifacts import Artifacts
from ..cleaning import file_name, phrase
from ..draft.writer import escaped, inline
from ..source import Source
from .wording import badge, in_full, joined, name_of, stale_flag


def side_files(source: Source, artifacts: Artifacts) -> dict[str, str]:
    """An event that both did something and found something is in both."""
    say = source.say
    files = {"decisions": [f"# {say('Decisions')}"], "findings": [f"# {say('Findings')}"]}
    for event in source.events:
        section = "\n".join(_section(event, source, artifacts))
        decided = event["action"] or event["cause"]
        if decided:
            files["decisions"].append(section)
        if not decided or event["slides"] or event["metrics"] or event["verdict"] or artifacts.pictures(event):
            files["findings"].append(section)
    return {name: "\n\n".join(blocks) + "\n" for name, blocks in files.items()}


def _section(event: Json, source: Source, artifacts: Artifacts) -> Iterator[str]:
    say = source.say
    yield f"## #{event['ref']} — {inline(phrase(name_of(event, say)))}\n"
    yield inline(joined(phrase((event["time"] or "")[:10]), badge(event), stale_flag(event, say))) + "\n"
    for text in in_full(event, say):
        yield "- " + inline(text).replace("\n", "\n  ")
    for path in filter(artifacts.copies.__contains__, event["artifacts"]):
        yield f"- {'!' * (path in artifacts.pictures(event))}[{escaped(file_name(path))}]({artifacts.copies[path]})"
