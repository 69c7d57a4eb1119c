"""experiment: run a command, and record it."""

from __future__ import annotations

import os

from ...commands.operation import operation
from ...commands.options import COMMAND, REF, argument, flag, option
from ...commands.reply import Reply
from ...core.errors import BadInput
from ...events.log import RUN_OPTIONS
from ...events.model import EVENT_SHAPE
from ...store.project import Project
from ...workspace.paths import within
from .command import record_command


@operation(
    "experiment",
    "Run a command, and record its parameters, numbers, files and commit",
    *RUN_OPTIONS,
    option("again", "run this event's command again, and say whether its numbers come back", REF),
    flag("yes", "with --again: run it although this clone never has"),
    argument("command", "after --, the program and its arguments", COMMAND, default=()),
    exclusive=[("again", "command")],
    answer={
        "event": EVENT_SHAPE,
        "reproduced?": (bool, None),
        "changed?": [str],
        "differences?": dict,
        "kept?": [str],
    },
    example='"Baseline" --tags sweep -- python train.py --lr 0.1',
    writes=True,
)
def experiment(
    project: Project, command: list[str], inputs: list[str], again: str | None, yes: bool, **fields: object
) -> Reply:
    if again:
        from .again import run_again

        return run_again(project, again, yes, fields, inputs)
    if not command or not command[0]:
        advice = 'put it after --, as in `workflow experiment "Title" -- python train.py`'
        raise BadInput("usage", "there is no command to run", advice)
    if yes:
        raise BadInput("usage", "--yes goes with --again", "leave it out")
    here = within(project.workspace.root, os.path.join(os.getcwd(), "_")) or ""
    return record_command(project, command, os.path.dirname(here), fields, inputs)
