"""All that a reviewer is given: the rubrics, the work, and the form of the answer."""

from __future__ import annotations

import json
from difflib import unified_diff

from ....core.encoding import read_any_text
from ....core.files import bundled
from ....core.masking import mask
from ....core.records import Json
from ....phases import model as phases
from ..findings import SEVERITIES, dimensions_of
from ..text import requirement_lines, ticket_lines, ticket_prompt
from ..work import Change, Work

MOST_FINDINGS = 100
_WORK_CHARACTERS = 60_000


def schema(work: Work) -> Json:
    dimension = {"enum": list(dimensions_of(work))}
    finding = {
        "dimension": dimension,
        "severity": {"enum": list(SEVERITIES)},
        "file": {"type": "string", "minLength": 1, "maxLength": 500},
        "line": {"type": "integer", "minimum": 1, "maximum": 10**8},
        "message": {"type": "string", "pattern": r"\S", "maxLength": 1000},
    }
    answer = {
        "digest": {"type": "string", "description": f"{work.digest}, which names the work that you were shown"},
        "dimensions": {"type": "array", "items": dimension, "minItems": 1, "description": "if you judged only some"},
        "findings": {"type": "array", "items": _closed(finding, list(finding)), "maxItems": MOST_FINDINGS},
    }
    return _closed(answer, ["findings"])


def request(work: Work) -> str:
    rubrics = [_template(name) for name in ("reviewing", *dimensions_of(work))]
    shown = mask("\n".join(_material(work)))[0]
    if len(shown) > _WORK_CHARACTERS:
        shown = f"{shown[:_WORK_CHARACTERS]}\n… {len(shown) - _WORK_CHARACTERS:,} characters left out; read the files"
    quoted = "\n".join(f"    {line}" for line in shown.split("\n"))
    return "\n\n".join([*rubrics, "## The work", quoted, "## The schema of your answer", json.dumps(schema(work))])


def _material(work: Work) -> list[str]:
    say = work.project.say
    if isinstance(work, Change):
        return [f"{work.ref} {work.task.title}", *ticket_prompt(work, work.task), "", *_diff(work)]
    lines = [say("Goal") + say(": ") + (phases.goal(work.state) or say("not set"))]
    lines += [line for one in work.requirements for line in requirement_lines(one)]
    for task in work.tickets if work.stage == "plan" else ():
        file, line = work.place_of_terms(task)
        lines += [f"{task.ref} ({task.status}, {file}:{line}) {task.title}", *ticket_lines(task, say)]
    return lines


def _diff(change: Change) -> list[str]:
    lines = []
    for path, edit in change.edits.items():
        if edit.before is None or edit.after is None:
            lines.append(f"+++ {path} changed, but the difference cannot be shown; read the file")
        else:
            lines += unified_diff(edit.before, edit.after, path, path, lineterm="")
    return lines


def _closed(properties: Json, required: list[str]) -> Json:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _template(name: str) -> str:
    return read_any_text(bundled("templates", "rubrics", f"{name}.md")).strip()
