"""Events and tasks in words, from one line to in full."""

from __future__ import annotations

from ..journal.entry import FIELD_LABELS
from ..journal.escapes import clip
from ..journal.writer import minute
from ..language import Language
from ..records import Json
from ..views.lines import event_line, staleness, standing, task_detail, task_line

HIT_LENGTH = 200


def task_summary(task: Json, say: Language) -> str:
    statuses = {"todo": say("todo"), "doing": say("doing"), "done": say("done"), "dropped": say("dropped")}
    detail = task_detail(task, say)
    return f"[{statuses[task['status']]}] {task_line(task)}" + (f" ({detail})" if detail else "")


def headline(event: Json, say: Language) -> str:
    remarks = "; ".join(filter(None, (minute(event["time"])[:10], standing(event, say) or staleness(event, say))))
    return event_line(event, HIT_LENGTH) + (f" ({remarks})" if remarks else "")


def hit(event: Json, say: Language) -> str:
    """An event with its cause and its fix, or failing those, what else it says first."""
    told = [name for name in ("cause", "action") if event[name]]
    told = told or [name for name in ("phenomenon", "metrics", "body") if event[name]][:1]
    lines = [_labelled(name, clip(event[name], HIT_LENGTH), say) for name in told]
    return "\n  ".join([headline(event, say), *lines])


def in_full(event: Json, say: Language, retraction_reason: str = "") -> str:
    basis = say("(from run {ref})", ref=event["receipt"]) if event["receipt"] else say("(claimed; no run behind it)")
    values = {
        **event,
        "verdict": " ".join(filter(None, (event["verdict"], event["verdict_note"], event["verdict"] and basis))),
        "supersedes": event["supersedes"] and f"#{event['supersedes']}",
        "slides": "".join(f"\n- {slide}" for slide in event["slides"]),
        "artifacts": ", ".join(_file_in_full(path, event, say) for path in event["artifacts"]),
        "tags": " ".join(f"#{tag}" for tag in event["tags"]),
    }
    about = (minute(event["time"]), say("Phase {number}", number=event["phase"]), event["author"])
    withdrawn = standing(event, say) or staleness(event, say)
    lines = [
        event_line(event, len(event["title"])),
        " · ".join(filter(None, about)),
        withdrawn + (say(": ") + retraction_reason if retraction_reason not in ("", event["title"]) else ""),
        *(_labelled(name, values[name].replace("\n", "\n  "), say) for name in (*FIELD_LABELS, "body") if values[name]),
    ]
    return "\n".join(filter(None, lines))


def _file_in_full(path: str, event: Json, say: Language) -> str:
    remarks = {"stale": say("changed since"), "sampled": say("large, so only sampled")}
    said = [remark for key, remark in remarks.items() if path in event.get(key, ())]
    return f"{path} ({'; '.join(said)})" if said else path


def _labelled(name: str, value: str, say: Language) -> str:
    colon = say(": ").rstrip() if value.startswith("\n") else say(": ")
    return say(FIELD_LABELS[name]) + colon + value if name in FIELD_LABELS else value
