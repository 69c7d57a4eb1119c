"""What a ranking comes to, in words, with each reason to doubt it."""

from __future__ import annotations

from ...core.numbers import digits_apart, rounded
from ...core.text import Language, clip
from ...events.text import standing
from ...journal.event import Event
from .ranking import Ranking, Setting
from .table import Row, commit_text, reading_text, refs_of, setting_text


def conclusion(ranking: Ranking, rows: list[Row], say: Language) -> list[str]:
    name = ranking.name
    if not ranking.ranked:
        return [say("None is best: every run that has {name} failed.", name=name)]
    events, reading = rows[0][1], ranking.ranked[0][1]
    digits = digits_apart(one.mean for _, one in ranking.ranked[: len(rows) + 1])
    best = say(
        "Best, with the highest {name}: {runs}, {value}"
        if ranking.better == "max"
        else "Best, with the lowest {name}: {runs}, {value}",
        name=name,
        runs=refs_of(ranking.ranked[0][0]),
        value=reading_text(reading, digits),
    )
    program = events[0].sweep if events[0].command and len({row[1][0].sweep for row in rows}) > 1 else ""
    commits = ", ".join(dict.fromkeys(filter(None, (commit_text(event, say) for event in events))))
    about = (
        clip(" ".join(filter(None, (program, setting_text(events)))) or events[0].title, 200),
        commits and say("commit {commit}", commit=commits),
        _holds(events, say),
    )
    lines = [best, "  " + " · ".join(filter(None, about))]
    if ranking.is_within_spread:
        second, lead, spread = refs_of(ranking.ranked[1][0]), rounded(ranking.lead or 0, 2), rounded(ranking.spread, 2)
        within = "Its lead over {runs} is {lead}, within the spread of ± {spread}, so it may be chance."
        lines.append(
            say(within, runs=second, lead=lead, spread=spread)
            if ranking.lead
            else say("It is tied with {runs}.", runs=second)
        )
    if lost := ranking.ranked[0][0].lost:
        refs = refs_of(Setting([*lost], [], ()))
        lines.append(
            say("With other seeds it failed or gave no {name}, so it may not be best: {runs}", name=name, runs=refs)
        )
    unranked = [setting for setting in ranking.others if not setting.is_failure]
    if in_other_unit := [setting for setting in unranked if setting.reading(name)]:
        lines.append(
            say("Not ranked, since {name} is in another unit: {runs}", name=name, runs=refs_of(*in_other_unit))
        )
    if lacking := [setting for setting in unranked if not setting.reading(name)]:
        lines.append(
            say("Not ranked, since {name} is missing or no finite number: {runs}", name=name, runs=refs_of(*lacking))
        )
    return lines


def _holds(events: list[Event], say: Language) -> str:
    if doubt := next(filter(None, (standing(event, say) for event in events)), ""):
        return doubt
    rests_on_files = all(event.inputs or (event.artifacts and not event.execution) for event in events)
    return (
        say("its recorded inputs are unchanged")
        if rests_on_files
        else say("no inputs are recorded, so it may have gone stale unseen")
    )


def failures(settings: list[Setting], say: Language) -> list[str]:
    failed = [setting for setting in settings if setting.is_failure]
    return [say("Failed: {runs}", runs=refs_of(*failed))] if failed else []
