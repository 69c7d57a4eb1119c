"""A gate's verdict and the gates' statistics, in words."""

from __future__ import annotations

from ....core.text import Language
from ..findings import Judgement
from ..model import MOST_ROUNDS
from ..regime import AMBIGUOUS, RESEARCH, TOOLING
from ..text import review_line
from .runs import WINDOW, Outcome, Stats


def verdict_lines(outcome: Outcome, say: Language) -> list[str]:
    """A pass names the checks that ran and those that did not, and claims no more."""
    colon, comma = say(": "), say(", ")
    name = " ".join(filter(None, (outcome.verdict, "gate", outcome.stage, outcome.task)))
    regimes = {RESEARCH: say("research"), TOOLING: say("tooling"), AMBIGUOUS: say("ambiguous, gated as research")}
    lines = [review_line(outcome.cross_review, say)] if outcome.cross_review else []
    head = f"{name} ({regimes[outcome.regime]}){colon}"
    if outcome.problems:
        failed = len({problem.rule for problem in outcome.problems})
        lines.append(head + say("{failed} of {count} checks failed", failed=failed, count=len(outcome.ran)))
        return lines + ([_what_follows(outcome, say)] if outcome.task else [])
    lines += [head + say("{count} checks ran", count=len(outcome.ran)), "  " + ", ".join(outcome.ran)]
    lines += [say("Not run") + colon + ", ".join(outcome.skipped)] if outcome.skipped else []
    return [*lines, say("Judged") + colon + comma.join(_judgement(one, say) for one in outcome.judged)]


def _judgement(judgement: Judgement, say: Language) -> str:
    dimension, by, is_stale = judgement
    if not by:
        return say("{dimension} not reviewed", dimension=dimension)
    if is_stale:
        return say("{dimension} by {by} before it changed", dimension=dimension, by=by)
    return say("{dimension} by {by}", dimension=dimension, by=by)


def _what_follows(outcome: Outcome, say: Language) -> str:
    if outcome.blocked:
        return say("{ref} is blocked. Stop, and tell the user what was tried.", ref=outcome.task)
    left = MOST_ROUNDS - (outcome.failed_rounds or 0)
    return say(
        "Mend these, then run `workflow gate fix --task {ref}`. Rounds left: {left}.", ref=outcome.task, left=left
    )


def stats_lines(stats: Stats, say: Language) -> list[str]:
    lines = [say("gate {stage}: {passed} passed, {failed} failed", **one._asdict()) for one in stats.gates]
    catching = [one for one in stats.validators if one.failed]
    lines += [say("{rule}: failed {failed} of {runs} runs; problems: {problems}", **one._asdict()) for one in catching]
    if quiet := [f"{one.rule} ({one.runs})" for one in stats.validators if one.runs and not one.failed]:
        lines.append(say("Caught nothing (runs)") + say(": ") + ", ".join(quiet))
    for one in stats.dimensions:
        values = {**one._asdict(), "beyond": one.recent_beyond_validators}
        lines.append(
            say("{dimension}: reviews {runs}, findings {findings}, lately beyond the validators {beyond}", **values)
        )
        if one.drop:
            advice = say("Drop it: its last {window} reviews found nothing beyond the validators.", window=WINDOW)
            lines.append(f"  {advice}")
    if stats.skipped_reviews:
        lines.append(say("Cross-model reviews skipped: {count}", count=stats.skipped_reviews))
    return lines
