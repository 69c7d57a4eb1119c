"""compare: which run was best, with what, and whether it still holds."""

from __future__ import annotations

from ...commands.operation import operation
from ...commands.options import COUNT, NAMES, argument, flag, option
from ...commands.reply import Reply
from ...core.errors import BadInput, did_you_mean
from ...core.records import Json
from ...core.text import Message, clip
from ...events.model import EVENT_SHAPE, event_row
from ...events.since import SINCE, start_of
from ...events.stale import freshness
from ...journal.spelling import read_tags
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from . import model
from .comparison import Comparison, compared, relevant_to, sweeps_or_all
from .conclusion import conclusion, failures
from .model import Run
from .ranking import Setting, known_direction, names_in, remember
from .table import table

_ROWS_TO_READ, _ROWS_AS_JSON = 20, 100


@operation(
    "compare",
    "Put runs side by side, best first; two events give their difference",
    argument("refs", "these events (default: every run)", NAMES._replace(words="*"), default=(), metavar="REF"),
    option("tag", "with all of these tags", NAMES, default=(), flags=["--tag", "--tags"]),
    option("task", "of this task", metavar="REF"),
    SINCE,
    option("max", "rank by this number, where higher is better", metavar="NAME"),
    option("min", "rank by this number, where lower is better", metavar="NAME"),
    option("top", "this many rows (default: 20, or 100 with --json)", COUNT),
    flag("all", "every row"),
    flag("csv", "print every run as CSV, with exact values"),
    exclusive=[("max", "min"), ("top", "all")],
    answer={
        "events": [EVENT_SHAPE],
        "left_out": int,
        "by": (str, None),
        "better": {"max", "min", None},
        "best": [str],
        "within_spread": bool,
        "groups": [{"refs": [str], "mean": (float, None), "sd": (float, None)}],
        "difference?": {"params": dict, "values": dict, "commits": [(str, None)], "code": [str], "inputs": [str]},
        "csv?": str,
    },
    example="--tag sweep --max f1",
)
def compare(
    project: Project,
    refs: list[str],
    tag: list[str],
    task: str | None,
    since: str | None,
    max: str | None,
    min: str | None,
    top: int | None,
    all: bool,
    csv: bool,
) -> Reply:
    told = (max, "max") if max else (min, "min") if min else None
    most = top or (None if all or csv or refs else _ROWS_AS_JSON if project.context.as_json else _ROWS_TO_READ)

    def query(state: State) -> Reply:
        runs = _chosen(project, state, refs, tag, task, since, has_name=bool(told))
        name, better = (
            (_known_name(state, told[0], runs), told[1]) if told else known_direction(project, runs) or ("", "")
        )
        if not (refs or tag or task):
            runs = relevant_to(name, runs)
        reply = _reply(project, state, compared(state, runs, name, better), most, csv)
        if len(refs) == len(runs) == 2 and not csv:
            from .difference import difference

            data, lines = difference(project, state, [event_row(state, ref) for ref in refs], everything=all)
            return Reply({**reply.data, "difference": data}, "\n".join([reply.text, "", *lines]))
        return reply

    reply = project.read(query)
    if told:
        remember(project, *told)
    return reply


def _chosen(
    project: Project,
    state: State,
    refs: list[str],
    tags: list[str],
    task: str | None,
    since: str | None,
    has_name: bool,
) -> list[Run]:
    topics = [("tag", [tag]) for tag in read_tags(",".join(tags))]
    topics += [("task", [tasks.find(state, task).id])] if task else []
    if refs and (topics or since):
        raise BadInput("usage", "events that are named are not filtered", "leave out --tag, --task and --since")
    if outside := next((ref for ref in refs if "#" in ref[1:]), None):
        advice = "run `workflow -C {folder} compare` with its numbers"
        raise BadInput(
            "unknown-ref",
            "{ref} is in another workspace's journal",
            advice,
            ref=outside,
            folder=outside.rpartition("#")[0],
        )
    if refs:
        return model.runs_at(state, [event_row(state, ref) for ref in refs])
    if not (runs := model.runs(state, topics, start_of(since))):
        advice = (
            'record one with `workflow experiment "Title" -- python train.py`, or with `workflow log` and --metrics'
        )
        cause = "no run that stands matches that" if topics or since else "the journal has no runs yet"
        raise BadInput("no-events", cause, advice)
    return runs if topics or has_name else sweeps_or_all(runs)


def _known_name(state: State, name: str, runs: list[Run]) -> str:
    names = names_in(runs)
    if name.casefold() not in names:
        from ...journal.metrics import read_metrics

        recorded = (read_metrics(state.entry(run.n).fields.get("metrics", ""))[0] for run in runs[-_ROWS_AS_JSON:])
        if texts := [one.value for metrics in recorded for one in metrics if one.label.casefold() == name.casefold()]:
            cause = Message(
                "no run has a finite number for `{name}`, only {texts}",
                name=name,
                texts=clip(", ".join(dict.fromkeys(texts)), 80),
            )
            raise BadInput("unknown-name", cause, "rank by another name, or mend those runs")
        advice = did_you_mean(name, [*names.values()][:30]) if names else Message("log some with --metrics")
        raise BadInput(
            "unknown-name",
            "none of these {count} runs has a number called `{name}`",
            advice,
            count=len(runs),
            name=name,
        )
    return name if any(name in run.values for run in runs) else names[name.casefold()]


def _reply(project: Project, state: State, comparison: Comparison, most: int | None, csv: bool) -> Reply:
    say, shown, (settings, ranking, extremes) = project.say, comparison.shown(most), comparison
    name, better = (ranking.name, ranking.better) if ranking else ("", "")
    with freshness(project, state) as fresh:
        rows = [(setting, [fresh.event(run.n) for run in setting.runs]) for setting in shown]
    events = [event for _, members in rows for event in members]
    left_out = sum(len(setting.runs) for setting in settings) - len(events)
    data = {
        "events": events,
        "left_out": left_out,
        "by": name or None,
        "better": better or None,
        "best": [event.ref for event in rows[0][1]] if ranking and ranking.ranked else [],
        "within_spread": bool(ranking and ranking.is_within_spread),
        "groups": [_group(setting, name) for setting in shown if len(setting.runs) > 1],
    }
    if csv:
        from .spreadsheet import as_csv

        return Reply({**data, "csv": (text := as_csv(events))}, text)
    lines = table(comparison, rows, say)
    lines += [say("… {count} more left out; add --all", count=left_out)] if left_out else []
    if ranking:
        lines += ["", *conclusion(ranking, rows, say)]
    elif extremes:
        lines += ["", project.tell("▲ highest, ▼ lowest. To rank them, add --max NAME or --min NAME.")]
    return Reply(data, "\n".join(lines + failures(settings, say)))


def _group(setting: Setting, name: str) -> Json:
    mean, sd, _ = setting.reading(name) or (None, None, "")
    return {"refs": [run.ref for run in setting.runs], "mean": mean, "sd": sd}
