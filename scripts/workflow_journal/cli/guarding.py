"""guard, checkpoint, changes, watch and tokens."""

from __future__ import annotations

import os

from ..commands.reply import LIST_BYTES, Reply, View, listing
from ..core.errors import BadInput, through
from ..core.records import Json
from ..store.project import Project
from ..workspace.caller import model_at_work
from . import output
from .call import Call, Handler, Parser, small_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..changes.unlogged import Changes

DRIFT, BLOAT = 10, 11


def guard(parser: Parser) -> Handler:
    parser.model()

    def run(call: Call) -> Reply:
        report, text = _drift(call)
        if report["drift"] and call.command == "guard":
            advice = call.project.say(
                "Switch models, or pin one with `workflow checkpoint update --next-model MODEL` (`auto` unpins)."
            )
            text = "\n".join(["=" * 60, text, through(call.door, advice), "=" * 60])
        return Reply(report, text, DRIFT if report["drift"] else 0)

    return run


def status(parser: Parser) -> Handler:
    parser.model()
    parser.flag("--strict", "exit 10 on drift")
    return lambda call: _status(call, call.strict)


def update(parser: Parser) -> Handler:
    from ..changes.drift import record_models
    from ..store.commit import write

    parser.model()
    parser.add_argument(
        "--next-model", metavar="MODEL", help="pin the suggestion; `auto` leaves it to the policy again"
    )

    def run(call: Call) -> Reply:
        write(call.project, lambda tx: record_models(tx, call.model, call.next_model))
        return _status(call, strict=False)

    return run


def _status(call: Call, strict: bool) -> Reply:
    from ..commands.reply import clipped, to_json
    from ..projections.pages import checkpoint_header, page

    header = call.project.read(lambda state: checkpoint_header(state, page(call.project, state)))
    header, (report, text) = clipped(header, LIST_BYTES // 2), _drift(call)
    lines = [f"{key}: {value if isinstance(value, str) else to_json(value)}" for key, value in header.items()]
    return Reply({**header, **report}, "\n".join([*lines, text]), DRIFT if strict and report["drift"] else 0)


def _drift(call: Call) -> tuple[Json, str]:
    from ..changes import drift

    project, say = call.project, call.project.say
    model = model_at_work(project, call.model)
    # A person who asks at a terminal is asking about the agent.
    model = None if model == "human" and not call.model else model
    report = project.read(lambda state: drift.compare(project, state, model))
    if report["drift"]:
        return report, say("Model drift") + say(": ") + drift.describe(project, report)
    if not report["judged"] and report["suggested"]:
        return report, say(
            "{suggested} is suggested. The model is unknown or in no tier, so it is not judged.", **report
        )
    if not report["suggested"]:
        return report, say("No drift: any model suits the work in hand.")
    return report, say(
        "No drift: {suggested} is suggested, and the model is {model}.",
        **report,
    )


def changes(parser: Parser) -> Handler:
    from ..changes.unlogged import accept_changes, unlogged_changes
    from ..commands.options import split_commas
    from ..workspace.paths import stored_path

    parser.add_argument(
        "--accept", nargs="*", metavar="PATH", help="stop reporting these changes, or all there are now"
    )
    parser.bounded()

    def run(call: Call) -> Reply:
        project, say = call.project, call.project.say
        if call.accept is not None:
            project.keep_cache()
            paths = [stored_path(project.workspace.root, path) for path in split_commas(call.accept)]
            accepted = project.read(lambda state: accept_changes(project, state, paths))
            return _changes(project, call.view, accepted)._replace(
                text=say("Accepted: {count}", count=len(accepted.by_path()))
            )
        found = project.read(lambda state: unlogged_changes(project, state))
        reply, count = _changes(project, call.view, found), len(found.by_path())
        advice = say("Log them with `workflow log TITLE --artifacts FILE`, or run `workflow changes --accept`.")
        return reply._replace(text=f"{reply.text}\n{through(call.door, advice)}") if count else reply

    return run


def watch(parser: Parser) -> Handler:
    def run(call: Call) -> Reply:
        from ..changes.watch import watch

        call.project.keep_cache()
        shown: dict[str, str] = {}
        for found in watch(call.project):
            now, say = found.by_path(), call.project.say
            lines = [f"{say(kind)}  {path}" for path, kind in now.items() if shown.get(path) != kind]
            lines += [f"{say('cleared')}  {path}" for path in shown if path not in now]
            reply = _changes(call.project, View(call.json), found)
            output.reply(reply._replace(text="\n".join(lines)) if shown else reply, call.json)
            output.flush()
            shown = now
        return Reply({}, "")

    return run


def _changes(project: Project, view: View, found: Changes) -> Reply:
    say, kinds = project.say, found.by_path()
    words = {"added": say("added"), "modified": say("modified"), "deleted": say("deleted"), "renamed": say("renamed")}
    view = view._replace(reserved=LIST_BYTES // 2 if found.renamed and view.as_json else 0)  # Its paths appear twice.
    rows = [{"path": path, "kind": kind} for path, kind in kinds.items()]
    listed = listing(project, view, "rows", rows, dict, lambda row: f"{words[row['kind']]}  {row['path']}")
    kept = set(list(kinds)[: len(listed.data["rows"])])
    renamed = [{"from": old, "to": new} for old, new in found.renamed.items() if f"{old} → {new}" in kept]
    kept |= {path for pair in renamed for path in pair.values()}
    data: Json = {
        kind: [path for path in getattr(found, kind) if path in kept] for kind in ("added", "modified", "deleted")
    }
    return Reply(
        {**data, "renamed": renamed, "left_out": listed.data["left_out"]},
        listed.text if kinds else say("No unlogged changes."),
    )


def tokens(parser: Parser) -> Handler:
    from ..brief.tokens import ERROR_PERCENT, start_up_costs
    from ..core.language import language
    from ..workspace.settings import DEFAULTS

    parser.add_argument("--threshold", type=small_number, metavar="N", help="default: token_threshold, or 3000")

    def run(call: Call) -> Reply:
        try:
            workspace, say = call.project.workspace, call.project.say
            costs, limit = start_up_costs(workspace.root, workspace), call.project.settings.value("token_threshold")
        except BadInput as error:  # The oldest layouts are no workspace, but their cost is still worth knowing.
            costs, limit, say = (
                start_up_costs(os.path.abspath(call.folder or "."), None),
                DEFAULTS["token_threshold"],
                language("en"),
            )
            if error.code != "no-workspace" or not costs:
                raise
        total, limit = sum(cost.tokens for cost in costs), call.threshold or limit
        remedy = through(call.door, f"{costs[0].file}: {say(costs[0].remedy)}") if total > limit else None
        lines = [f"{cost.tokens:>7,}  {cost.file}" for cost in costs]
        lines.append(
            f"{total:>7,}  "
            + say("in all, of {limit} allowed (an estimate, ±{error}%)", limit=f"{limit:,}", error=ERROR_PERCENT)
        )
        lines += [f"TOKEN BLOAT — {remedy}"] if remedy else []
        files = [{"file": cost.file, "tokens": cost.tokens} for cost in costs]
        data = {"files": files, "total": total, "threshold": limit, "error_percent": ERROR_PERCENT, "remedy": remedy}
        return Reply(data, "\n".join(lines), BLOAT if remedy else 0)

    return run
