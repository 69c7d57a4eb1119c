"""init, rebuild and the merge driver."""

from __future__ import annotations

import os

from ..agents.reply import Reply
from ..project.project import Project
from .call import Call, Handler, Parser

_LAYOUTS = {
    "isolated": "everything in <project>_workflow/ (default)",
    "flat": "everything in the project's own folder",
    "partial": "only experiments/ and _ppt_workspace/ in <project>_workflow/",
}


def init(parser: Parser) -> Handler:
    from ..project import create

    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the project's folder")
    parser.add_argument("--type", help="generic (default) or data_analysis")
    parser.add_argument("--lang", help="en or zh-TW (default: from your locale)")
    layouts = parser.add_mutually_exclusive_group()
    for layout, meaning in _LAYOUTS.items():
        layouts.add_argument(f"--{layout}", dest="layout", action="store_const", const=layout, help=meaning)
    parser.flag("--team", "one journal file for each clone and branch, for pull requests")
    parser.flag("--dry-run", "only say what would be written")

    def run(call: Call) -> Reply:
        path = os.path.join(call.folder or "", call.path)
        plan = create.plan_workspace(path, call.type, call.lang, call.layout, call.team)
        call.project = project = Project(plan.workspace, call.door)
        if not call.dry_run:
            create.create(plan, project)
        say, files = project.say, list(map(plan.workspace.shown, plan.paths))
        if not files:
            lines = [say("{folder} is a workspace already.", folder=plan.workspace.folder)]
        else:
            lines = [say("Would write:") if call.dry_run else say("Wrote:"), *(f"  {name}" for name in files)]
        if plan.is_new and not call.dry_run:
            lines.append(say("Starter tasks are in TASKS.md. Drop any that you do not need."))
            lines.append(say('Next: {door} goal "What this project is for"', door=call.door))
        return Reply({"workspace": plan.workspace.folder, "files": files}, "\n".join(lines))

    return run


def rebuild(parser: Parser) -> Handler:
    from ..project.rebuild import rebuild

    def run(call: Call) -> Reply:
        count = rebuild(call.project)
        return Reply({"events": count}, call.project.say("Rebuilt from {count} events.", count=count))

    return run


def merge_driver(parser: Parser) -> Handler:
    from ..project.driver import merge_files

    for name in ("base", "ours", "theirs", "path"):
        parser.add_argument(name, metavar=name.upper())

    def run(call: Call) -> Reply:
        merge_files(call.base, call.ours, call.theirs, call.path)
        return Reply({"path": call.path}, "")

    return run
