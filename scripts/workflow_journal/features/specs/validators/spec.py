"""The mechanical checks of `gate spec`. Each blocks the gate, so each would rather miss a fault than imagine one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from ....core.errors import Problem
from ....core.records import Record
from ....core.text import Message
from ....store.cache import State
from ....store.project import Project
from ...checks.permissions import approver
from ..model import BINDING, Requirement, Skipped
from ..spec import meaning, modals, vocabulary
from ..spec.changes import SUBJECT, Comparison, compare
from ..spec.meaning import OPEN_ENDED, PLACEHOLDER, UNTESTABLE, VAGUE
from ..spec.text import shortened
from ..text import not_as_recorded

_SETTLED = re.compile(
    r"(?i)^(?:none|n/?a|nothing|no open|[無无]|沒有)\W*(?:$|yet|so far|questions)"
    r"|\b(?:resolved|decided)[:：]|已[決决解]"
)
_PATH = re.compile(
    r"(?a)(?<![\w./\\-])(?:(?:\w+://|[A-Za-z]:\\|[~.]*/|etc/)[\w./\\?=&%#~-]+|[\w/\\-]+(?:\.[a-z\d][\w-]*)+)"
)
_CHECKING = re.compile(r"(?i)^(?:verify|check|ensure|confirm|test)\b|^(?:[驗验][證证]|[確确][認认保])")


class Spec(Record):
    """What the files say now, beside what is recorded."""

    requirements: list[Requirement]  # Those that ask for work.
    comparison: Comparison
    is_approved: bool


def spec_for_gate(project: Project, state: State) -> Spec:
    comparison = compare(project, state)
    is_approved = bool(comparison.digest and approver(state, SUBJECT, comparison.digest))
    return Spec([one.now for one in comparison.found if one.now.type in BINDING], comparison, is_approved)


def empty_spec(spec: Spec) -> Iterator[Problem]:
    """Each spec file holds a requirement."""
    filled = {one.now.file for one in spec.comparison.found} if spec.requirements else set()
    for file in spec.comparison.files or ["."]:
        if file not in filled:
            advice = Message(
                "write each as a sentence with must, should or may, or as an item under a Requirements heading"
            )
            yield Problem("empty-spec", file, 1, "no requirement was found here", advice)


def unclosed_fence(spec: Spec) -> Iterator[Problem]:
    """No code fence or comment is left open, hiding the requirements after it."""
    for one in _skipped(spec, "open-fence"):
        yield Problem("unclosed-fence", one.file, one.line, "this never ends, so what follows was not read", "close it")


def broken_table(spec: Spec) -> Iterator[Problem]:
    """Each table is one that Markdown can read, so that its rows are not lost."""
    for one in _skipped(spec, "broken-table"):
        advice = Message("give the header as many cells as the line of dashes below it")
        yield Problem("broken-table", one.file, one.line, "this table was not read", advice)


def vague_wording(spec: Spec) -> Iterator[Problem]:
    """A word such as "quickly" comes with a figure, in the requirement or in its criteria."""
    for one in spec.requirements:
        has_figure = any(re.search(r"\d", vocabulary.ID.sub("", text)) for text, _ in _parts(one))
        if not has_figure:
            yield from _loose_wording(
                "vague-wording", one, VAGUE, '{id}: "{words}" is vague', "give a figure or an observable result"
            )


def untestable_wording(spec: Spec) -> Iterator[Problem]:
    """Nothing is promised that no test could show, such as "bug-free"."""
    for one in spec.requirements:
        yield from _loose_wording(
            "untestable-wording", one, UNTESTABLE, '{id}: "{words}" cannot be tested', "say what a test would observe"
        )


def open_ended_list(spec: Spec) -> Iterator[Problem]:
    """No list trails off in "etc.", which leaves no way to be done."""
    for one in spec.requirements:
        yield from _loose_wording(
            "open-ended-list", one, OPEN_ENDED, '{id}: "{words}" leaves the list open', "name every case"
        )


def placeholder(spec: Spec) -> Iterator[Problem]:
    """No TBD or unfilled part of the template is left."""
    for one in spec.comparison.found:
        if one.now.type != "open-decision":
            yield from _loose_wording(
                "placeholder", one.now, PLACEHOLDER, '{id}: "{words}" is a placeholder', "fill it in"
            )
    for skipped in _skipped(spec, "prose", "background", "non-goal", "assumption", "unknown-priority"):
        match = PLACEHOLDER.search(_prose(skipped.text))
        if match and (skipped.reason != "background" or match[0].startswith("{{")):
            message = Message('"{words}" is a placeholder', words=match[0])
            yield Problem("placeholder", skipped.file, skipped.line, message, "fill it in")


def open_decision(spec: Spec) -> Iterator[Problem]:
    """No question is still open."""
    labelled = [one.now for one in spec.comparison.found if one.now.type == "open-decision"]
    questions: list[Requirement | Skipped] = [*labelled, *_skipped(spec, "open-decision")]
    for one in questions:
        if not _SETTLED.search(one.text):
            advice = Message("decide it, then delete it or add `Resolved: …` to it")
            message = Message("still open: {text}", text=shortened(one.text))
            yield Problem("open-decision", one.file, one.line, message, advice)


def duplicate_id(spec: Spec) -> Iterator[Problem]:
    """No id is written for two requirements, nor for one other than the dropped one that had it."""
    owners, dropped = {one.now.id: one.now for one in spec.comparison.found}, spec.comparison.record.dropped
    for one, _, written in spec.comparison.found:
        if written not in ("", one.id):
            if owner := owners.get(written):
                message = Message("{id} is also the id at {place}", id=written, place=_place(owner))
            else:
                message = Message(
                    "{id} is also the id of a dropped one: {text}", id=written, text=shortened(dropped[written])
                )
            yield Problem("duplicate-id", one.file, one.line, message, "give this one an id of its own")


def duplicate_text(spec: Spec) -> Iterator[Problem]:
    """No requirement repeats another."""
    seen: dict[tuple[str, ...], Requirement] = {}
    for one in spec.requirements:
        first = seen.setdefault(tuple(meaning.words(one.text)), one)
        if first is not one:
            advice = Message("delete one, or say in each what sets it apart")
            message = Message("{id} repeats {other} at {place}", id=one.id, other=first.id, place=_place(first))
            yield Problem("duplicate-text", one.file, one.line, message, advice)


def clashing_requirements(spec: Spec) -> Iterator[Problem]:
    """Nothing is both asked and forbidden, or given two limits that disagree."""
    stances: dict[tuple[str, ...], dict[bool, Requirement]] = defaultdict(dict)
    bounds: dict[object, dict[str, tuple[Requirement, meaning.Limit]]] = defaultdict(dict)
    for one in spec.requirements:
        forbids, same = meaning.forbids(one.text), stances[meaning.gist(one.text)]
        same.setdefault(forbids, one)
        rival = same.get(not forbids)
        for limit in meaning.limits(one.text):
            earlier = bounds[meaning.gist(limit.of), limit.unit]
            rival = rival or next((old for old, its in earlier.values() if _disagree(old, its, one, limit)), None)
            earlier.setdefault(limit.side, (one, limit))
        if rival:
            message = Message("{id} contradicts {other} at {place}", id=one.id, other=rival.id, place=_place(rival))
            yield Problem("clashing-requirements", one.file, one.line, message, "decide which one holds")


def missing_criteria(spec: Spec) -> Iterator[Problem]:
    """Each must has an acceptance criterion."""
    for one in spec.requirements:
        if one.priority == "must" and not one.criteria:
            advice = Message("add a line `Acceptance: …` or a nested item below it, saying what a test would observe")
            message = Message("{id} is a must with no acceptance criterion", id=one.id)
            yield Problem("missing-criteria", one.file, one.line, message, advice)


def restated_criterion(spec: Spec) -> Iterator[Problem]:
    """A criterion says something that its requirement does not."""
    for one in spec.requirements:
        asked = meaning.terms(one.text)
        for text, line in one.criteria:
            checked = meaning.terms(_CHECKING.sub("", text))
            if checked <= asked and meaning.likeness(checked, asked) > 0.8:
                message = Message("this criterion only repeats {id}", id=one.id)
                yield Problem("restated-criterion", one.file, line, message, "give an input and the expected result")


def orphan_criterion(spec: Spec) -> Iterator[Problem]:
    """A criterion that names its requirement names one that exists."""
    for one in _skipped(spec, "stray-criterion"):
        message = Message("this criterion is for {id}, which is not in this file", id=one.text.partition(": ")[0])
        yield Problem("orphan-criterion", one.file, one.line, message, "correct the id, or move it to its requirement")


def dangling_reference(spec: Spec) -> Iterator[Problem]:
    """An id that a requirement mentions is in the spec."""
    known = {one.now.id for one in spec.comparison.found}
    # Only ids of a kind that this spec uses. JIRA-12 and ISO-8601 are someone else's.
    written = [*(one.written_id for one in spec.comparison.found), *spec.comparison.record.dropped]
    series = {_series(id) for id in written}
    for one in spec.requirements:
        for text, line in _parts(one):
            for id in dict.fromkeys(map(str.upper, vocabulary.ID.findall(text))):
                if id not in known and _series(id) in series:
                    message = Message("{id} mentions {other}, which is not in the spec", id=one.id, other=id)
                    yield Problem("dangling-reference", one.file, line, message, "correct the id, or leave it out")


def unrecorded_change(spec: Spec) -> Iterator[Problem]:
    """The files say what was recorded."""
    for kind, one, _, loss in spec.comparison.changes:
        if spec.is_approved or not loss:
            yield Problem(
                "unrecorded-change", one.file, one.line, not_as_recorded(one.id, kind), "run `workflow spec add`"
            )


def unapproved_softening(spec: Spec) -> Iterator[Problem]:
    """No requirement was dropped or softened without a person's approval."""
    for _, one, _, loss in () if spec.is_approved else spec.comparison.losses:
        advice = Message("put it back, or have a person run `workflow approve spec --by NAME`")
        message = Message("{id} asks less than was recorded ({loss})", id=one.id, loss=loss)
        yield Problem("unapproved-softening", one.file, one.line, message, advice)


SPEC_VALIDATORS: list[Callable[[Spec], Iterator[Problem]]] = [
    empty_spec,
    unclosed_fence,
    broken_table,
    unapproved_softening,
    unrecorded_change,
    duplicate_id,
    duplicate_text,
    clashing_requirements,
    dangling_reference,
    open_decision,
    placeholder,
    vague_wording,
    untestable_wording,
    open_ended_list,
    missing_criteria,
    restated_criterion,
    orphan_criterion,
]


def _place(one: Requirement) -> str:
    return f"{one.file}:{one.line}"


def _parts(one: Requirement) -> list[tuple[str, int]]:
    return [(one.text, one.line), *one.criteria]


def _skipped(spec: Spec, *reasons: str) -> list[Skipped]:
    return [one for one in spec.comparison.skipped if one.reason in reasons]


def _loose_wording(
    rule: str, one: Requirement, pattern: re.Pattern[str], template: str, advice: str
) -> Iterator[Problem]:
    for text, line in _parts(one):
        if match := pattern.search(_prose(text)):
            yield Problem(rule, one.file, line, Message(template, id=one.id, words=match[0]), advice)


def _prose(text: str) -> str:
    """A word in a path, an address or a file's name is no more the author's than one in quotation marks."""
    return _PATH.sub("□", modals.unquoted(text))


def _series(id: str) -> str:
    return re.sub(r"\d.*", "", id)


def _disagree(first: Requirement, its: meaning.Limit, second: Requirement, limit: meaning.Limit) -> bool:
    if its.side == limit.side:  # A must of 2 s beside a should of 1 s is a floor and an aim.
        return its.amount != limit.amount and first.priority == second.priority
    lower, upper = sorted((its, limit), key=lambda one: ("least", "exactly", "most").index(one.side))
    return lower.amount > upper.amount
