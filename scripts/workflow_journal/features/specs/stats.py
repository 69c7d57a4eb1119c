"""What each check has caught, so that one which earns nothing can be dropped."""

from __future__ import annotations

from collections import Counter

from ...core.records import Json
from ...store import marks
from ...store.cache import State
from .examining import VALIDATORS, rule_of
from .reviews.findings import DIMENSIONS, findings_of, reviews

# A dimension that finds something in one review of seven has a 5% chance of finding nothing in this many.
WINDOW = 20


def gate_stats(state: State) -> Json:
    runs = marks.of_family(state, "gate")
    verdicts = Counter((run.links["stage"], run.kind) for run in runs)
    ran = Counter(rule for run in runs for rule in run.links["ran"])
    failed = Counter(rule for run in runs for rule in run.links["caught"])
    problems = sum((Counter(run.links["caught"]) for run in runs), Counter[str]())
    rules = dict.fromkeys(rule_of(validator) for validators in VALIDATORS.values() for validator in validators)
    found = [(review.links["dimensions"], findings_of(state, review)) for review in reviews(state)]
    return {
        "gates": [
            {"stage": stage, "passed": verdicts[stage, "gate.passed"], "failed": verdicts[stage, "gate.failed"]}
            for stage in VALIDATORS
        ],
        "validators": [
            {"rule": rule, "runs": ran[rule], "failed": failed[rule], "problems": problems[rule]}
            for rule in sorted(rules, key=lambda rule: -failed[rule])
        ],
        "dimensions": [
            _dimension(name, [findings for names, findings in found if name in names])
            for names in DIMENSIONS.values()
            for name in names
        ],
        "skipped_reviews": sum(mark.kind == "review.skipped" for mark in marks.of_family(state, "review")),
    }


def _dimension(name: str, runs: list[list[Json]]) -> Json:
    """A finding earns nothing if a validator named the same line, or if it was dismissed."""
    recent = [finding for findings in runs[-WINDOW:] for finding in findings if finding["dimension"] == name]
    beyond = sum(not finding["known"] and finding["status"] != "dismissed" for finding in recent)
    return {
        "dimension": name,
        "runs": len(runs),
        "findings": sum(finding["dimension"] == name for findings in runs for finding in findings),
        "recent_beyond_validators": beyond,
        "drop": len(runs) >= WINDOW and not beyond,
    }
