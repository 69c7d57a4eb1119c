"""Events in words, from one line to in full."""

from __future__ import annotations

from collections.abc import Mapping

from ..core.numbers import with_short_numbers
from ..core.text import Language, clip, command_line, minute
from ..journal.event import FIELD_LABELS, Event

HIT_LENGTH = 200


def withdrawal(event: Event, say: Language) -> str:
    """Why this event no longer holds, if it does not."""
    if event.retracted:
        return say("retracted")
    return say("superseded by #{ref}", ref=event.superseded_by) if event.superseded_by else ""


def staleness(event: Event, say: Language) -> str:
    if files := clip(", ".join(event.doubted), 120):
        return say("stale: {files} changed since, so this may no longer hold", files=files)
    files = clip(", ".join(event.sampled), 120)
    return say("not checked: {files} may have changed since", files=files) if files else ""


def standing(event: Event, say: Language) -> str:
    """What has become of it."""
    closed = say("tried, no gain") if event.dead_end else ""
    return withdrawal(event, say) or "; ".join(filter(None, (closed, staleness(event, say))))


def headline(event: Event, say: Language) -> str:
    remarks = "; ".join(filter(None, (minute(event.time)[:10], standing(event, say))))
    return event.line(HIT_LENGTH) + (f" ({remarks})" if remarks else "")


def hit(event: Event, say: Language) -> str:
    """An event with its cause and its fix, or failing those, what else it says first."""
    told = [name for name in ("cause", "action") if getattr(event, name)]
    told = told or [name for name in ("phenomenon", "metrics", "body") if getattr(event, name)][:1]
    texts = {name: getattr(event, name) for name in told}
    texts |= {"metrics": with_short_numbers(event.metrics)} if "metrics" in texts else {}
    if event.params:
        texts = {"params": _params(event), **texts}
    lines = [_labelled(name, clip(text, HIT_LENGTH), say) for name, text in texts.items()]
    return "\n  ".join([headline(event, say), *lines])


def in_full(event: Event, say: Language, reason: str = "", remarks: Mapping[str, str] | None = None) -> str:
    """`reason` is why it was retracted or closed, and `remarks` are about its files."""

    def files(paths: list[str]) -> str:
        return ", ".join(_file_in_full(path, event, (remarks or {}).get(path, ""), say) for path in paths)

    basis = say("(from run {ref})", ref=event.receipt) if event.receipt else say("(claimed; no run behind it)")
    basis = "" if event.verdict == "FAIL" and has_failed(event) else basis
    values = {
        **event._asdict(),
        "verdict": " ".join(filter(None, (event.verdict, event.verdict_note, event.verdict and basis))),
        "supersedes": ", ".join(f"#{ref}" for ref in event.supersedes_all),
        "params": event.params and _params(event),
        "slides": "".join(f"\n- {slide}" for slide in event.slides),
        "artifacts": files(event.artifacts),
        "tags": " ".join(f"#{tag}" for tag in event.tags),
        "command": command_line(event.command or ()),
        "execution": ending(event, say),
        "inputs": files(event.inputs),
        "commit": commit_of(event, say),
    }
    about = (minute(event.time), say("Phase {number}", number=event.phase), event.author)
    lines = [
        event.line(len(event.title)),
        " · ".join(filter(None, about)),
        standing(event, say) + (say(": ") + reason if reason not in ("", event.title) else ""),
        *(_labelled(name, values[name].replace("\n", "\n  "), say) for name in (*FIELD_LABELS, "body") if values[name]),
    ]
    return "\n".join(filter(None, lines))


def commit_of(event: Event, say: Language) -> str:
    is_dirty = event.commit and event.is_dirty
    return f"{event.commit} {say('(dirty: with uncommitted changes)')}" if is_dirty else event.commit or ""


def has_failed(event: Event) -> bool:
    """Whether we saw its run end badly."""
    return bool(event.execution and (event.execution.get("exit_code") or "signal" in event.execution))


def ending(event: Event, say: Language) -> str:
    if not (facts := event.execution):
        return ""
    text = say(
        "exit code {code} after {seconds} s", code=facts.get("exit_code", "?"), seconds=facts.get("seconds", "?")
    )
    text += f" ({facts['signal']})" if "signal" in facts else ""
    return say("{ending}, in {folder}", ending=text, folder=facts["folder"]) if "folder" in facts else text


def _params(event: Event) -> str:
    from ..journal.params import write_params

    return write_params(event.params)


def _file_in_full(path: str, event: Event, remark: str, say: Language) -> str:
    remarks = {"stale": say("changed since"), "sampled": say("cannot be compared; log the result again")}
    said = [text for key, text in remarks.items() if path in getattr(event, key)] + [remark] * bool(remark)
    return f"{path} ({'; '.join(said)})" if said else path


def _labelled(name: str, value: str, say: Language) -> str:
    colon = say(": ").rstrip() if value.startswith("\n") else say(": ")
    return say(FIELD_LABELS[name]) + colon + value if name in FIELD_LABELS else value
