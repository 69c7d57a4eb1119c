"""Replace the projections that a write has changed."""

from __future__ import annotations

import os
from zlib import crc32

from ..files import keep_copy, replace, signature
from ..state.cache import State
from ..views.projections import Page, render
from ..views.seal import read_seal
from .hand_edits import PROJECTION_NAMES, Touched
from .policy import suggestion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .project import Project


def page(project: Project, state: State) -> Page:
    suggested = suggestion(project.settings, state)
    return Page(project.workspace.header.project, project.say, suggested and suggested.model)


def refresh_projections(project: Project, state: State, absorbed: list[Touched]) -> None:
    rendered = {name: (version, crc) for name, version, crc in state.rows("SELECT * FROM rendered")}
    touched, shared = {projection.name: projection for projection in absorbed}, page(project, state)
    for name in PROJECTION_NAMES:
        path, content = project.workspace.path(name), render(name, state, shared)
        now, seen = signature(path), touched.get(name)
        if os.path.islink(path):  # Someone else's repository must not make us overwrite a file outside it.
            os.remove(path)
        elif now and now != (seen.signature if seen else rendered.get(name, ("",))[0]):
            continue  # Someone saved it during this write. The next one takes their edit in.
        elif (now, crc32(content)) == rendered.get(name):
            continue
        try:
            if seen and (seen.unreadable or _is_foreign(seen.content)):
                _keep_original(project, seen)
            if not seen or seen.content.replace(b"\r\n", b"\n") != content:
                replace(path, content, durable=False)
        except OSError as error:
            project.notify(f"saved, but {name} has to wait for the next write: {error}")
            continue
        state.do("REPLACE INTO rendered VALUES (?, ?, ?)", name, signature(path), crc32(content))


def _is_foreign(content: bytes) -> bool:
    return bool(content.strip()) and not read_seal(content.replace(b"\0", b"").decode(errors="replace"))


def _keep_original(project: Project, projection: Touched) -> None:
    from .secrets import mask

    content = projection.content
    if project.settings.value("mask_secrets"):
        content = mask(content.decode(errors="surrogateescape"))[0].encode(errors="surrogateescape")
    copy = keep_copy(project.workspace.path(f"experiments/originals/{projection.name}"), content)
    project.notify(
        project.say("kept the earlier {name} as {copy}", name=projection.name, copy=project.workspace.shown(copy))
    )
