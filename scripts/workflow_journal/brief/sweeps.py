"""A sweep as one line."""

from __future__ import annotations

from ..core.records import Json
from ..core.registry import contributions
from ..core.text import Language, clip
from ..events.stale import Freshness
from ..journal.event import Event
from ..store.cache import State
from ..store.project import Project


def summary_of(project: Project, state: State, fresh: Freshness, last: Event) -> tuple[Event, Json] | None:
    """Its leading run and the facts about it, given its last run. None if that has no others."""
    [summarise] = contributions("sweep_summary")
    summary: tuple[Event, Json] | None = summarise(project, state, fresh, last)
    return summary


def sweep_line(sweep: Json, say: Language) -> tuple[str, str]:
    """Which way is better is never guessed, so until someone has said, it gives both ends."""
    text = say("Sweep {name}: {runs} runs", name=clip(sweep["name"], 40), runs=sweep["runs"])
    text += say(", {count} failed", count=sweep["failed"]) if sweep["failed"] else ""
    if "lowest" in sweep:
        text += say("; {by} lowest {lowest} ({trailing}), highest {value} ({leading})", **sweep)
    elif "within_spread" in sweep:
        text += say("; best {leading}, {by} {value}", **sweep) + (
            say(", by no clear lead") if sweep["within_spread"] else ""
        )
    elif "by" in sweep:
        text += say("; {by} {value} ({leading})", **sweep)
    text += f" ({say('stale')})" if sweep["stale"] else ""
    return text, f" — {sweep['setting']}" if "within_spread" in sweep else ""
