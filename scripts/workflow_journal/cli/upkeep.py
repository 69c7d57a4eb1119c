"""init, rebuild and the merge driver."""

from __future__ import annotations

import os
import sys

from ..commands.reply import Reply, listing
from ..core.errors import Problem, through
from ..core.records import Json
from ..store.project import Project
from .call import Call, Handler, Parser

_LAYOUTS = {
    "isolated": "everything in <project>_workflow/ (default)",
    "flat": "everything in the project's own folder",
    "partial": "only experiments/ and _ppt_workspace/ in <project>_workflow/",
}


def init(parser: Parser) -> Handler:
    from ..changes.unlogged import take_baseline
    from ..maintenance import init as create
    from .adopting import Adoption

    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the project's folder")
    parser.add_argument("--type", help="generic (default) or data_analysis")
    parser.add_argument("--lang", help="en or zh-TW (default: from your locale)")
    layouts = parser.add_mutually_exclusive_group()
    for layout, meaning in _LAYOUTS.items():
        layouts.add_argument(f"--{layout}", dest="layout", action="store_const", const=layout, help=meaning)
    parser.flag("--team", "one journal file for each clone and branch, for pull requests")
    parser.flag("--adopt", "offer to take over old notes, to-do lists and CLAUDE.md")
    parser.flag("--yes", "with --adopt: take all of them, apart from those that git ignores")
    parser.add_argument("--only", action="append", default=[], metavar="A,B", help="with --adopt: take these files")
    parser.flag("--dry-run", "only say what would be written")

    def run(call: Call) -> Reply:
        path = os.path.join(call.folder or "", call.path)
        plan = create.plan_workspace(path, call.type, call.lang, call.layout, call.team)
        call.project = project = Project(plan.workspace, call.door)
        if (call.yes or call.only) and not call.adopt:
            parser.error("--yes and --only go with --adopt")
        adoption = Adoption(call) if call.adopt else None
        if not call.dry_run:
            create.create(plan, project)
        adopted = adoption.run() if adoption else Reply({}, "")
        if plan.is_new and not call.dry_run:
            take_baseline(project)
        say, files = project.say, list(map(plan.workspace.shown, plan.paths))
        if not files:
            lines = [say("{folder} is a workspace already.", folder=plan.workspace.folder)]
        else:
            lines = [say("Would write:") if call.dry_run else say("Wrote:"), *(f"  {name}" for name in files)]
        lines += filter(None, [adopted.text])
        if plan.is_new and not call.dry_run:
            lines.append(say("Starter tasks are in TASKS.md. Drop any that you do not need."))
            lines.append(say('Next: {door} goal "What this project is for"', door=call.door))
        return Reply(
            {"workspace": plan.workspace.folder, "files": files, **adopted.data}, "\n".join(lines), adopted.exit_code
        )

    return run


def check(parser: Parser) -> Handler:
    from ..features.checks.declared import declaration_problems
    from ..features.hosts.health import broken_hooks
    from ..maintenance import check
    from ..store.vanished import forget_vanished

    parser.flag("--fix", "mend conflicts, cut writes and encodings, after a backup")
    vanished = parser.add_mutually_exclusive_group()
    vanished.add_argument("--restore", action="store_true", help="bring back entries that git or an editor dropped")
    vanished.add_argument("--forget", action="store_true", help="let those entries go")
    parser.bounded()

    def run(call: Call) -> Reply:
        project, say = call.project, call.project.say
        if call.fix:
            check.fix(project)
        if call.restore:
            project.notify(say("Restored {count} entries.", count=check.restore(project)))
        if call.forget:
            project.read(lambda state: None)
            forget_vanished(project)
        done = [] if call.forget else list(project.notices)
        problems = check.check(project) + declaration_problems(project) + broken_hooks(project)
        project.notices = done
        return problem_list(call, problems)

    return run


def problem_list(call: Call, problems: list[Problem]) -> Reply:
    def line(problem: Json) -> str:
        return through(call.door, call.project.say.retell(str(Problem(**problem))))

    listed = listing(call.project, call.view, "problems", problems, Problem._asdict, line)
    return Reply(listed.data, listed.text if problems else call.project.say("No problems."), 1 if problems else 0)


def redact(parser: Parser) -> Handler:
    from ..maintenance.redact import redact

    parser.add_argument("text", metavar="TEXT", help="the text to remove; - reads it from stdin, out of shell history")

    def run(call: Call) -> Reply:
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if call.text == "-" else call.text
        outcome, say = redact(call.project, text), call.project.say
        if not outcome["files"]:
            return Reply(outcome, say("That text is in none of our files."))
        lines = [
            say("Redacted in: {files}", files=", ".join(outcome["files"])),
            *(say("Delete and build again: {file}", file=file) for file in outcome["rebuild"]),
            say("git history still holds it if it was ever committed, so revoke the secret."),
        ]
        return Reply({**outcome, "warning": lines[-1]}, "\n".join(lines))

    return run


def rebuild(parser: Parser) -> Handler:
    from ..maintenance.rebuild import rebuild

    def run(call: Call) -> Reply:
        count = rebuild(call.project)
        return Reply({"events": count}, call.project.say("Rebuilt from {count} events.", count=count))

    return run


def merge_driver(parser: Parser) -> Handler:
    from ..maintenance.merge_driver import merge_files

    for name in ("base", "ours", "theirs", "path"):
        parser.add_argument(name, metavar=name.upper())

    def run(call: Call) -> Reply:
        merge_files(call.base, call.ours, call.theirs, call.path)
        return Reply({"path": call.path}, "")

    return run
