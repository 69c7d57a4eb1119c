"""Tickets, reviews and findings in words."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress

from ...core.errors import WorkflowError
from ...core.language import Language
from ...core.records import Json
from ...core.text import clip
from ...store.project import Project
from ...workspace.layout import find_workspace
from ...workspace.paths import within
from .findings import open_findings
from .model import Requirement
from .work import Work


def review_line(review: Json, say: Language) -> str:
    if "skipped" in review:
        return say("Review skipped") + say(": ") + str(review["skipped"])
    dimensions, count = ", ".join(review["dimensions"]), len(review["findings"])
    return say("{by} judged {dimensions}. Findings: {count}.", by=review["by"], dimensions=dimensions, count=count)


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


def program_for(project: Project) -> str:
    """With `-C`, unless it is the project that the working folder leads to."""
    with suppress(WorkflowError):
        if find_workspace().folder == project.workspace.folder:
            return project.context.program
    root = project.workspace.root
    return f"{project.context.program} -C {shlex.quote(within(os.curdir, root) or root.replace(os.sep, '/'))}"
