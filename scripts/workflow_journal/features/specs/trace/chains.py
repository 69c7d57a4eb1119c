"""From each requirement to its tasks, runs and events, and how much they show."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from ....core.errors import BadInput, did_you_mean
from ....core.records import Record
from ....core.text import Message
from ....events import model as events
from ....journal import kinds
from ....journal.entry import Entry
from ....journal.event import Event
from ....store import marks
from ....store.cache import State
from ....store.project import Project
from ....store.transaction import Transaction
from ....tasks.model import Task
from ..doubts import Doubts
from ..model import BINDING, PRIORITIES, Requirement, criteria_of
from ..work import Run, Work

FACT, INFERENCE, ASSUMPTION, UNKNOWN = LABELS = ("FACT", "INFERENCE", "ASSUMPTION", "UNKNOWN")
_EVENTS = 5


class LinkedTask(Record):
    ref: str
    title: str
    status: Literal["todo", "doing", "done", "dropped"]


class LinkedReceipt(Record):
    ref: str
    command: str
    verdict: str
    stale: bool


class LinkedEvent(Record):
    ref: str
    number: int | None
    title: str
    verdict: Literal["PASS", "WARN", "FAIL"] | None


class Chain(Record):
    """A requirement, the evidence for it, and what that amounts to."""

    id: str
    text: str
    priority: str
    type: str
    file: str
    line: int
    label: str
    why: str
    criteria: list[str]
    tasks: list[LinkedTask]
    receipts: list[LinkedReceipt]
    events: list[LinkedEvent]


class Tracer:
    def __init__(self, work: Work) -> None:
        self._work, self._say, self._doubts = work, work.project.say, Doubts(work)
        self._tags = defaultdict(list)
        for tag in events.tags(work.state):
            self._tags[tag.casefold()].append(tag)

    def everything(self) -> list[Chain]:
        """Non-goals and open decisions have nothing to prove."""
        return [self.chain(one) for one in self._work.requirements if one.type in (*BINDING, "assumption")]

    def chain(self, requirement: Requirement) -> Chain:
        tasks = self._work.covering(requirement)
        events = self._events(requirement, tasks)
        runs = {run.command: run for task in tasks for run in self._runs(task)}
        label, why = self._label(requirement, tasks, list(runs.values()), events)
        if requirement.id in self._doubts.unrecorded:
            edited = self._say("{file} no longer says this; run `spec add`", file=requirement.file)
            label, why = (INFERENCE, edited) if label == FACT else (label, edited + self._say("; ") + why)
        return Chain(
            id=requirement.id,
            text=requirement.text,
            priority=requirement.priority,
            type=requirement.type,
            file=requirement.file,
            line=requirement.line,
            label=label,
            why=why,
            criteria=criteria_of(requirement),
            tasks=[LinkedTask(task.ref, task.title, task.status) for task in tasks],
            receipts=[LinkedReceipt(run.ref, run.command, run.verdict, run.stale) for run in runs.values()],
            events=[LinkedEvent(event.ref, event.number, event.title, event.verdict) for event in events.values()],
        )

    def _label(
        self, requirement: Requirement, tasks: list[Task], runs: list[Run], events: dict[str, Event]
    ) -> tuple[str, str]:
        say = self._say
        if failed := [run.command for run in runs if run.verdict == "FAIL"]:
            return UNKNOWN, say("{checks} failed", checks=", ".join(failed))
        gap = next((gap for task in tasks for gap in self._gaps(requirement, task)), "")
        if runs and not gap:
            return FACT, say("{checks} passed on the current files", checks=", ".join(run.command for run in runs))
        told = next((key for key, event in events.items() if event.verdict in ("PASS", "FAIL")), "")
        if told and events[told].verdict == "FAIL" and all(run.key < told for run in runs):
            return UNKNOWN, say("#{ref} tells of a failure", ref=events[told].ref)
        if declared := self._assumption(requirement):
            return ASSUMPTION, declared.fields["text"]
        if requirement.type == "assumption":
            return ASSUMPTION, say("the spec assumes it")
        if runs:
            return INFERENCE, gap
        if told:
            return INFERENCE, say("#{ref} claims a pass", ref=events[told].ref)
        return UNKNOWN, gap or say("no task covers it")

    def _runs(self, task: Task) -> list[Run]:
        if task.status == "todo":
            return []
        beginning = self._doubts.beginning(task)
        return [run for run in map(self._work.last_run, task.checks) if run and run.key > beginning]

    def _gaps(self, requirement: Requirement, task: Task) -> Iterator[str]:
        """What keeps this task from proving it."""
        say, runs = self._say, {run.command: run for run in self._runs(task)}
        if task.status == "todo":
            yield say("{ref} is still to do", ref=task.ref)
        if not task.checks:
            yield say("{ref} has no check", ref=task.ref)
        for check in task.checks:
            if check not in runs:
                yield say("{check} has not run for {ref}", check=check, ref=task.ref)
            elif runs[check].key < requirement.since:
                yield say("{check} passed before it was worded so", check=check)
            elif runs[check].stale:
                yield say("{check} passed, but on other files or another declaration", check=check)
            elif self._doubts.evaded_failure(task, check):
                yield say("{check} failed, and passed only once its declaration was changed", check=check)
        if missed := self._doubts.unwatched(task, is_built=True):
            yield say("no check of {ref} watches {path}", ref=task.ref, path=missed[0])

    def _events(self, requirement: Requirement, tasks: list[Task]) -> dict[str, Event]:
        """Those in force that name one of its tasks, or have its id as a tag. By key, newest first."""
        state = self._work.state
        topics = [("task", task.id) for task in tasks] + [("tag", t) for t in self._tags[requirement.id.casefold()]]
        rows = {n for topic in topics for n in events.mentioning(state, *topic, 4 * _EVENTS)}
        by_key = {state.entry(n).key: events.event(state, n) for n in rows}
        in_force = [key for key, event in by_key.items() if event.in_force]
        return {key: by_key[key] for key in sorted(in_force, reverse=True)[:_EVENTS]}

    def _assumption(self, requirement: Requirement) -> Entry | None:
        last = marks.about(self._work.state, "assumption", requirement.id, limit=1)
        return last[0] if last and last[0].key > requirement.since and not last[0].links.get("withdrawn") else None


def named(work: Work, id: str) -> Requirement:
    if requirement := work.requirement(id.strip()):
        return requirement
    close = did_you_mean(id, [one.id.lower() for one in work.requirements]) if work.requirements else ""
    advice = close if close.startswith("did") else Message("run `workflow trace` to see them")
    raise BadInput("unknown-ref", "there is no requirement {id}", advice, id=id)


def assume(tx: Transaction, id: str, reason: str) -> None:
    """`none` withdraws an assumption."""
    requirement, withdrawn = named(Work(tx.project, tx.state), id), reason.strip().lower() == "none"
    if not reason.strip():
        raise BadInput("bad-value", "an assumption needs its reason", 'try --assume "The vendor guarantees it"')
    links = {"about": requirement.id, **({"withdrawn": True} if withdrawn else {})}
    tx.mark(kinds.ASSUMPTION_SET, tx.project.say("withdrawn") if withdrawn else reason, "", requirement.id, links)


def tally(chains: list[Chain]) -> dict[str, int]:
    counts = Counter(chain.label for chain in chains)
    return {label: counts[label] for label in LABELS}


def chains_if_known(project: Project, state: State) -> list[Chain]:
    """For a page that has more to tell than these."""
    with project.doing_without(Message("the evidence for requirements")):
        return Tracer(Work(project, state)).everything()
    return []


def doubts_first(chains: list[Chain]) -> list[Chain]:
    return sorted(chains, key=lambda chain: (-LABELS.index(chain.label), PRIORITIES.index(chain.priority)))
