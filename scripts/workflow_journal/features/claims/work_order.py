"""A claim as all that an outside host needs to do the task and report back."""

from __future__ import annotations

import hashlib
import os
from datetime import datetime

from ...brief.context import context
from ...commands.reply import Reply
from ...core.files import bundled, read_bytes, relative
from ...core.records import Json
from ...phases import model as phases
from ...store.project import Project
from ...tasks.model import Task, task_summary
from .leases import Lease
from .model import budget

_SKILL_FOLDERS = (".agents/skills", ".claude/skills", "skills")


def lease_reply(project: Project, task: Task, lease: Lease) -> Reply:
    expires = datetime.fromtimestamp(lease.until).astimezone().isoformat(timespec="seconds")
    mine = [task.ref, "--as", lease.holder, "--lease-id", lease.token]
    claim = {"holder": lease.holder, "lease_id": lease.token, "expires": expires, "attempt": lease.attempt}
    claim |= {verb: [*project.context.folder_words, "task", verb, *mine] for verb in ("renew", "done", "cancel")}
    advice = project.tell(
        "Yours until {time}. Keep it with `workflow task renew {ref} --as {holder}`.",
        time=expires[11:19],
        ref=task.ref,
        holder=lease.holder,
    )
    return Reply({"task": task, "claim": claim}, f"{task_summary(task, project.say)}\n{advice}")


def work_order(project: Project, task: Task, lease: Lease) -> Reply:
    order: Json = project.read(
        lambda state: {
            "goal": phases.goal(state),
            "rules": phases.texts(state, "rule"),
            "mail": phases.texts(state, f"mail:{lease.holder}"),
            "budget": budget(state, task.id, 0),
        }
    )
    order["context"] = context(project, task=task.ref).text
    order["skills"] = [_skill(project.workspace.root, name) for name in task.skills]
    return Reply({**lease_reply(project, task, lease).data, **order}, "")


def _skill(root: str, name: str) -> Json:
    """With a digest of its files, so that a host can tell whether its copy is the one that was meant."""
    places = {f"{folder}/{name}": os.path.join(root, folder, name) for folder in _SKILL_FOLDERS}
    places[f"workflow:{name}"] = bundled("skills", name)
    for shown, folder in places.items() if os.path.basename(name) == name.strip(".") else ():
        if os.path.isfile(os.path.join(folder, "SKILL.md")):
            paths = (os.path.join(at, file) for at, _, files in os.walk(folder) for file in files)
            digest = hashlib.sha256()
            for inside, path in sorted((relative(path, folder), path) for path in paths):
                digest.update(b"%b\0%b\0" % (os.fsencode(inside), read_bytes(path).replace(b"\r\n", b"\n")))
            return {"name": name, "path": shown, "sha256": digest.hexdigest()}
    return {"name": name, "path": None, "sha256": None}
