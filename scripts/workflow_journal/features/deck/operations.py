"""The commands `harvest` and `deck`. Their work is imported when they run, since `--help` loads this module."""

from __future__ import annotations

from ...commands.operation import operation
from ...commands.options import COUNT, NAMES, flag, option
from ...commands.reply import ONE_PATH, Reply
from ...events.since import SINCE
from ...store.project import Project

_SELECTION = (
    option("phase", "default: the latest that has events", COUNT),
    flag("all", "every phase"),
    option("tag", "only events with all of these tags", NAMES, default=()),
    SINCE,
    option("title", "the cover's title, which the draft then keeps", metavar="TEXT"),
    option("max_slides", "the talk's length (default: 20)", COUNT, default=0),
)


@operation(
    "harvest",
    "Draft a phase's slides as Markdown",
    *_SELECTION,
    exclusive=[("phase", "all")],
    answer=ONE_PATH,
    writes=True,
)
def draft_slides(
    project: Project,
    phase: int | None,
    all: bool,
    tag: list[str],
    since: str | None,
    title: str | None,
    max_slides: int,
) -> Reply:
    from .harvest import harvest
    from .selection import selected

    path = harvest(project, selected(phase, all, tag, since, max_slides), title).path
    return Reply({"path": path}, project.wrote(path))


@operation(
    "deck",
    "Build a phase's slides as .pptx",
    *_SELECTION,
    option("output", "where to save it (default: in _ppt_workspace)", flags=["-o", "--output"], metavar="FILE"),
    option("theme", "light or dark", metavar="NAME"),
    option("template", "your own .pptx or .potx", metavar="FILE"),
    flag("pdf", "also save a PDF beside it (needs LibreOffice)"),
    exclusive=[("phase", "all"), ("theme", "template")],
    answer={"path": str, "slides": int, "pdf": (str, None)},
    example="-o talk.pptx",
    writes=True,
)
def build_slides(
    project: Project,
    phase: int | None,
    all: bool,
    tag: list[str],
    since: str | None,
    title: str | None,
    max_slides: int,
    output: str | None,
    theme: str | None,
    template: str | None,
    pdf: bool,
) -> Reply:
    from ...workspace.outputs import remember_output
    from .build import Request, build_deck
    from .harvest import continued
    from .pptx.saving import export_pdf
    from .selection import selected

    selection = selected(phase, all, tag, since, max_slides)
    if selection.phase is None and not selection.tags:
        selection = continued(project)._replace(max_slides=max_slides)
    path, slides = build_deck(project, Request(selection, title, output, theme, template))
    exported = export_pdf(path) if pdf else None
    if exported:
        remember_output(project, exported)
    text = "\n".join(project.wrote(one) for one in (path, exported) if one)
    return Reply({"path": path, "slides": slides, "pdf": exported}, text)
