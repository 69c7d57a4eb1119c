"""From each requirement to its tasks, runs and events, and how much they show."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from ....core.errors import BadInput, did_you_mean
from ....core.records import Json
from ....events import model as history
from ....journal.entry import Entry
from ....store import marks
from ....store.transaction import Transaction
from ..doubts import Doubts
from ..model import BINDING, PRIORITIES, Requirement
from ..work import Work

FACT, INFERENCE, ASSUMPTION, UNKNOWN = LABELS = ("FACT", "INFERENCE", "ASSUMPTION", "UNKNOWN")
_EVENTS = 5


class Tracer:
    def __init__(self, work: Work) -> None:
        self._work, self._say, self._doubts = work, work.project.say, Doubts(work)
        self._tags = defaultdict(list)
        for tag in work.state.column("SELECT name FROM topics WHERE kind = 'tag'"):
            self._tags[tag.casefold()].append(tag)

    def everything(self) -> list[Json]:
        """Non-goals and open decisions have nothing to prove."""
        return [self.chain(one) for one in self._work.requirements if one.type in (*BINDING, "assumption")]

    def chain(self, requirement: Requirement) -> Json:
        tasks = self._work.covering(requirement)
        events = self._events(requirement, tasks)
        runs = {run["command"]: run for task in tasks for run in self._runs(task)}
        label, why = self._label(requirement, tasks, list(runs.values()), events)
        if requirement.id in self._doubts.unrecorded:
            edited = self._say("{file} no longer says this; run `spec add`", file=requirement.file)
            label, why = (INFERENCE, edited) if label == FACT else (label, edited + self._say("; ") + why)
        return {
            **{name: getattr(requirement, name) for name in ("id", "text", "priority", "type", "file", "line")},
            "label": label,
            "why": why,
            "criteria": [criterion.text for criterion in requirement.criteria],
            "tasks": [{name: task[name] for name in ("ref", "title", "status")} for task in tasks],
            "receipts": [{name: run[name] for name in ("ref", "command", "verdict", "stale")} for run in runs.values()],
            "events": [{name: event[name] for name in ("ref", "number", "title", "verdict")} for event in events],
        }

    def _label(
        self, requirement: Requirement, tasks: list[Json], runs: list[Json], events: list[Json]
    ) -> tuple[str, str]:
        say = self._say
        if failed := [run["command"] for run in runs if run["verdict"] == "FAIL"]:
            return UNKNOWN, say("{checks} failed", checks=", ".join(failed))
        gap = next((gap for task in tasks for gap in self._gaps(requirement, task)), "")
        if runs and not gap:
            return FACT, say("{checks} passed on the current files", checks=", ".join(run["command"] for run in runs))
        told = next((event for event in events if event["verdict"] in ("PASS", "FAIL")), None)
        if told and told["verdict"] == "FAIL" and all(run["key"] < told["key"] for run in runs):
            return UNKNOWN, say("#{ref} tells of a failure", ref=told["ref"])
        if declared := self._assumption(requirement):
            return ASSUMPTION, declared.fields["text"]
        if requirement.type == "assumption":
            return ASSUMPTION, say("the spec assumes it")
        if runs:
            return INFERENCE, gap
        if told:
            return INFERENCE, say("#{ref} claims a pass", ref=told["ref"])
        return UNKNOWN, gap or say("no task covers it")

    def _runs(self, task: Json) -> list[Json]:
        if task["status"] == "todo":
            return []
        beginning = self._doubts.beginning(task)
        return [run for run in map(self._work.last_run, task["checks"]) if run and run["key"] > beginning]

    def _gaps(self, requirement: Requirement, task: Json) -> Iterator[str]:
        """What keeps this task from proving it."""
        say, runs = self._say, {run["command"]: run for run in self._runs(task)}
        if task["status"] == "todo":
            yield say("{ref} is still to do", ref=task["ref"])
        if not task["checks"]:
            yield say("{ref} has no check", ref=task["ref"])
        for check in task["checks"]:
            if check not in runs:
                yield say("{check} has not run for {ref}", check=check, ref=task["ref"])
            elif runs[check]["key"] < requirement.since:
                yield say("{check} passed before it was worded so", check=check)
            elif runs[check]["stale"]:
                yield say("{check} passed, but on other files or another declaration", check=check)
            elif self._doubts.evaded_failure(task, check):
                yield say("{check} failed, and passed only once its declaration was changed", check=check)
        if missed := self._doubts.unwatched(task, is_built=True):
            yield say("no check of {ref} watches {path}", ref=task["ref"], path=missed[0])

    def _events(self, requirement: Requirement, tasks: list[Json]) -> list[Json]:
        """Those in force that name one of its tasks, or have its id as a tag. Newest first."""
        state = self._work.state
        topics = [("task", task["id"]) for task in tasks] + [("tag", t) for t in self._tags[requirement.id.casefold()]]
        rows = {n for topic in topics for n in history.mentioning(state, *topic, 4 * _EVENTS)}
        events = [{**history.event(state, n), "key": state.entry(n).key} for n in rows]
        in_force = [event for event in events if not (event["retracted"] or event["superseded_by"])]
        return sorted(in_force, key=lambda event: event["key"], reverse=True)[:_EVENTS]

    def _assumption(self, requirement: Requirement) -> Entry | None:
        last = marks.about(self._work.state, "assumption", requirement.id, limit=1)
        return last[0] if last and last[0].key > requirement.since and not last[0].links.get("withdrawn") else None


def named(work: Work, id: str) -> Requirement:
    if requirement := work.requirement(id.strip()):
        return requirement
    close = did_you_mean(id, [one.id.lower() for one in work.requirements]) if work.requirements else ""
    advice = close if close.startswith("did") else "run `workflow trace` to see them"
    raise BadInput("unknown-ref", "there is no requirement {id}", advice, id=id)


def assume(tx: Transaction, id: str, reason: str) -> None:
    """`none` withdraws an assumption."""
    requirement, withdrawn = named(Work(tx.project, tx.state), id), reason.strip().lower() == "none"
    if not reason.strip():
        raise BadInput("bad-value", "an assumption needs its reason", 'try --assume "The vendor guarantees it"')
    links = {"about": requirement.id, **({"withdrawn": True} if withdrawn else {})}
    tx.mark("assumption.set", tx.project.say("withdrawn") if withdrawn else reason, "", requirement.id, links)


def tally(chains: list[Json]) -> dict[str, int]:
    counts = Counter(chain["label"] for chain in chains)
    return {label: counts[label] for label in LABELS}


def doubts_first(chains: list[Json]) -> list[Json]:
    return sorted(chains, key=lambda chain: (-LABELS.index(chain["label"]), PRIORITIES.index(chain["priority"])))
