"""Tickets, findings and traces in words, for the commands and the views that show them."""

from __future__ import annotations

from ...core.language import Language
from ...core.records import Json
from ...core.text import clip
from ...events.text import event_line
from ...store.cache import State
from ...store.project import Project
from .doors import door_to
from .model import Requirement
from .reviews.findings import open_findings
from .trace import ASSUMPTION, FACT, INFERENCE, UNKNOWN, Tracer, doubts_first, tally
from .work import Work

_SLIDE_ROWS = 6
_SIGNS = {FACT: "✓", INFERENCE: "▲", ASSUMPTION: "▲", UNKNOWN: "×"}


def requirement_lines(requirement: Requirement) -> list[str]:
    kind = requirement.priority if requirement.type == "requirement" else requirement.type
    head = f"{requirement.id} ({kind}, {requirement.file}:{requirement.line}) {clip(requirement.text, 1000)}"
    return [head, *(f"  - {clip(criterion.text, 500)}" for criterion in requirement.criteria)]


def ticket_lines(task: Json, say: Language) -> list[str]:
    labels = {
        "covers": say("Covers"),
        "paths": say("Change only"),
        "checks": say("Checks"),
        "after": say("Comes after"),
    }
    return [label + say(": ") + ", ".join(task[term]) for term, label in labels.items() if task[term]]


def ticket_prompt(work: Work, task: Json) -> list[str]:
    """One piece an item, those that the implementer can least do without first."""
    say = work.project.say
    return [
        *ticket_lines({**task, "after": []}, say),
        *("\n".join(requirement_lines(one)) for one in work.covered_by(task)),
        *(say("Open finding") + say(": ") + finding_line(one) for one in open_findings(work.state, task["id"])),
    ]


def finding_line(finding: Json) -> str:
    return "{ref} {severity} {file}:{line} ".format(**finding) + clip(finding["message"], 300)


def tally_line(chains: list[Json]) -> str:
    return " · ".join(f"{count} {label}" for label, count in tally(chains).items() if count)


def chain_line(chain: Json) -> str:
    return f"{chain['label']} {chain['id']} ({chain['priority']}) {clip(chain['text'], 100)}"


def links_of(chain: Json) -> str:
    """Its tasks, then its runs, then its events."""
    steps = [
        [task["ref"] for task in chain["tasks"]],
        [run["ref"] for run in chain["receipts"]],
        [f"#{event['ref']}" for event in chain["events"]],
    ]
    return " → ".join(", ".join(refs) for refs in steps if refs)


def chain_summary(chain: Json) -> str:
    return f"{chain_line(chain)}\n  " + " — ".join(filter(None, (links_of(chain), clip(chain["why"], 200))))


def chain_in_full(chain: Json, say: Language) -> str:
    colon, stale = say(": "), f" ({say('stale')})"
    return "\n".join(
        [
            f"{chain['id']} ({chain['priority']}, {chain['file']}:{chain['line']}) {chain['text']}",
            *(f"  - {criterion}" for criterion in chain["criteria"]),
            *(f"{say('Task')}{colon}[{say(one['status'])}] {one['ref']} {one['title']}" for one in chain["tasks"]),
            *(
                f"{say('Receipt')}{colon}{run['ref']} {run['verdict']} {run['command']}{stale * run['stale']}"
                for run in chain["receipts"]
            ),
            *(say("Event") + colon + event_line(event, 120) for event in chain["events"]),
            chain["label"] + colon + chain["why"],
        ]
    )


def labels_section(project: Project, state: State) -> dict[str, tuple[list[str], int]]:
    """For a handoff: a heading that counts the labels, over the requirements in most doubt."""
    chains = doubts_first(Tracer(Work(project, state)).everything())
    lines = [f"{chain_line(chain)} — {clip(chain['why'], 100)}" for chain in chains]
    return {f"{project.say('Requirements')} ({tally_line(chains)})": (lines, len(lines))}


def ticket_extracts(project: Project, state: State, task: Json) -> list[tuple[str, str, str]]:
    """For a context: each piece of the prompt, whole and cut short."""
    say, door = project.say, door_to(project)
    last = say("When it is built") + say(": ") + f"{door} verify; {door} gate impl --task {task['ref']}"
    pieces = [*ticket_prompt(Work(project, state), task), last]
    return [(task["ref"], piece, clip(piece.partition("\n")[0], 120)) for piece in pieces]


def shown_requirement(project: Project, state: State, id: str) -> tuple[Json, str] | None:
    work = Work(project, state)
    chain = (requirement := work.requirement(id)) and Tracer(work).chain(requirement)
    return ({"requirement": chain}, chain_in_full(chain, project.say)) if chain else None


def coverage_slides(project: Project, state: State) -> list[tuple[str, list[list[str]], str]]:
    """A title, a table and a kicker. Where they do not all fit, the requirements in most doubt are shown."""
    say, chains = project.say, Tracer(Work(project, state)).everything()
    shown = chains if len(chains) <= _SLIDE_ROWS else doubts_first(chains)[: _SLIDE_ROWS - 1]
    rows = [
        [one["id"], clip(one["text"], 200), clip(one["why"], 100), f"{_SIGNS[one['label']]} {one['label']}"]
        for one in shown
    ]
    if rest := doubts_first(chains)[len(shown) :]:
        rows.append(["", say("… and {count} more", count=len(rest)) + say(": ") + tally_line(rest), "", ""])
    title = say("Requirements proved by a run: {facts} of {count}", facts=tally(chains)[FACT], count=len(chains))
    header = [say("ID"), say("Requirement"), say("Evidence"), say("Label")]
    return [(title, [header, *rows], say("Coverage"))] if chains else []
