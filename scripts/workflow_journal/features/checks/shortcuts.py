"""The quality rules, applied to what has changed since a baseline."""

from __future__ import annotations

from ...core.errors import Problem
from ...store.project import Project
from .baseline import Baseline, baseline, earlier_contents, source_bytes
from .declared import declared_commands
from .trees import Files, current_tree, differing


def shortcuts_since(project: Project, base: Baseline, files: Files, changed: list[str]) -> list[Problem]:
    """With no earlier tree at all, nothing is a change."""
    if not changed or not (base.files or base.commands is not None):
        return []
    from .quality import FileChange, find_shortcuts, is_inspected

    paths = list(filter(is_inspected, changed))
    before = earlier_contents(project, {path: base.files[path] for path in paths if path in base.files})
    after = {path: source_bytes(project, path) for path in paths if path in files}
    readable = [p for p in paths if (p in before or p not in base.files) and (p not in files or after[p] is not None)]
    return find_shortcuts([FileChange(path, before.get(path), after.get(path)) for path in readable])


def unverified_shortcuts(project: Project, base: Baseline | None = None) -> list[Problem]:
    """Since `base`, or else since the last verified tree."""
    base = base or project.read(lambda state: baseline(project, state, "edit"))
    files = current_tree(project).without_outputs(list(declared_commands(project).values()))
    return shortcuts_since(project, base, files, differing(base.files, files))
