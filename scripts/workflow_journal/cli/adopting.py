"""The conversation of `init --adopt`."""

from __future__ import annotations

import os

from ..commands.options import split_commas
from ..commands.reply import Reply
from ..core.errors import BadInput, WorkflowError
from ..maintenance.adopt import MARKER, Proposal, adopt, propose
from ..workspace.paths import stored_path
from .call import Call
from .output import ask


class Adoption:
    def __init__(self, call: Call) -> None:
        """Refuses a name that is no file, before anything is written."""
        self._call, self._say, root = call, call.project.say, call.project.workspace.root
        self._proposals = propose(call.project)
        self._named = {stored_path(root, name) for name in split_commas(call.only)}
        if missing := [name for name in self._named if not os.path.isfile(os.path.join(root, name))]:
            raise BadInput("no-file", f"there is no {missing[0]} to adopt", "run `workflow init --adopt --dry-run`")
        for name in self._named - {proposal.source for proposal in self._proposals}:
            call.project.notify(f"{name} is adopted already, or is not named like notes or a to-do list")

    def run(self) -> Reply:
        rows, lines, status = [], [], 0
        for proposal in self._proposals:
            outcome = None
            try:
                outcome = adopt(self._call.project, proposal) if self._is_wanted(proposal) else None
            except WorkflowError as error:  # One unreadable file does not stop the others.
                self._call.project.notify(str(error))
                status = 1
            rows.append({**proposal._asdict(), "done": outcome is not None})
            lines.append(
                f"  [x] {self._describe(proposal)} → {outcome}" if outcome else f"  [ ] {self._describe(proposal)}"
            )
        if not all(row["done"] for row in rows):
            lines.append(self._say("To take those that are not ticked, add --yes, or --only FILE for a private one."))
        title = self._say("Adoption:") if rows else self._say("Nothing to adopt.")
        return Reply({"adoption": rows}, "\n".join([title, *lines]), status)

    def _is_wanted(self, proposal: Proposal) -> bool:
        call = self._call
        if call.dry_run:
            return False
        if call.yes or self._named:
            return proposal.source in self._named or (call.yes and not proposal.private)
        return ask(f"{self._describe(proposal)}? [y/N]") in ("y", "yes", "是", "好")

    def _describe(self, proposal: Proposal) -> str:
        say = self._say
        actions = {
            "archive": say("copy {file} into the searchable archive"),
            "tasks": say("turn {file} into tasks"),
            "marker": say("put `{marker}` at the top of {file}"),
        }
        text = actions[proposal.action].format(file=proposal.source, marker=MARKER)
        return f"{text} ({say('private: git ignores it')})" if proposal.private else text
