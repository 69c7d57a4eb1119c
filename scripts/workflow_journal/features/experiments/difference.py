"""What differs between two events: parameters, values, code and inputs."""

from __future__ import annotations

from difflib import unified_diff

from ...core.masking import mask
from ...core.numbers import rounded
from ...core.records import Json
from ...core.text import Language, Message, command_line
from ...events import model as events
from ...events.numbers import change_text, listed
from ...journal.event import Event
from ...store.cache import State
from ...store.project import Project
from ...workspace.git import ask_git
from ...workspace.versions import LARGEST_TEXT, version_as_logged
from .local import patch_of
from .table import SHORT_COMMIT, commit_text, param_text
from .uncommitted import from_top, is_a_record

_MOST_LINES, _MOST_FILES = 40, 10


def difference(project: Project, state: State, rows: list[int], everything: bool) -> tuple[Json, list[str]]:
    say, (old, new) = project.say, (events.event(state, n) for n in rows)
    params = _differing(old.params, new.params)
    spelling = {name.casefold(): name for name in old.values if name not in new.values}
    renamed = {
        name if name in old.values else spelling.get(name.casefold(), name): new.values[name] for name in new.values
    }
    values = _differing(old.values, renamed)
    rested_on = [_rested_on(state, event) for event in (old, new)]
    inputs = _differing(*rested_on)
    code = _committed_changes(project, old, new)
    sections = {
        say("Parameters"): [f"{name}: {' → '.join(map(_param, pair))}" for name, pair in params.items()],
        say("Numbers"): [f"{name}: {_change(*pair)}" for name, pair in values.items()],
        say("Code"): _code(project, old, new, code),
        say("Inputs"): [line for path in [*inputs][:_MOST_FILES] for line in _input(project, path, *inputs[path])]
        + [say("… and {count} more", count=len(inputs) - _MOST_FILES)] * (len(inputs) > _MOST_FILES),
    }
    lines = [f"#{old.ref} → #{new.ref}"]
    for heading, found in sections.items():
        is_unknown = heading == say("Inputs") and not any(rested_on)
        lines.append(heading + say(": ") + ("" if found else say("not recorded") if is_unknown else say("the same")))
        lines += [f"  {line}" for line in found[: None if everything else _MOST_LINES]]
        if len(found) > _MOST_LINES and not everything:
            lines.append("  " + say("… {count} more left out; add --all", count=len(found) - _MOST_LINES))
    data = {
        "params": params,
        "values": values,
        "commits": [old.commit, new.commit],
        "code": code or [],
        "inputs": [*inputs],
    }
    return data, [line.rstrip() for line in lines]


def _differing(old: Json, new: Json) -> Json:
    return {
        name: [old.get(name), new.get(name)]
        for name in old | new
        if (name in old, old.get(name)) != (name in new, new.get(name))
    }


def _rested_on(state: State, event: Event) -> Json:
    logged = events.fingerprints(state, event)
    return {path: logged[path] for path in event.rests_on if path in logged}


def _param(value: object) -> str:
    return "–" if value is None else str(value) if isinstance(value, float) else param_text(value)


def _change(old: Json | None, new: Json | None) -> str:
    text = change_text(*(one and {key: one[key] for key in one if key != "before"} for one in (old, new)))
    if not (old and new and old["unit"] == new["unit"]):
        return text
    step = new["value"] - old["value"]
    return f"{text} ({'+' * (step >= 0)}{rounded(step, 3)})"


def _committed_changes(project: Project, old: Event, new: Event) -> list[str] | None:
    """None if that is not known."""
    if not (old.commit and new.commit and project.repository):
        return None
    if old.commit == new.commit:
        return []
    with project.doing_without(Message("what changed between the two commits")):
        options = ("-r", "-z", "--name-only", "--end-of-options")
        names = ask_git(project.repository.top, "diff-tree", *options, old.commit, new.commit).decode(errors="replace")
        paths = (from_top(project, name) for name in names.split("\0") if name)
        return [path for path in paths if not is_a_record(project, path)]
    return None


def _code(project: Project, old: Event, new: Event, changed: list[str] | None) -> list[str]:
    say = project.say
    is_told_by_params = old.sweep == new.sweep and old.params != new.params
    commands = [command_line(one.command or ()) or "–" for one in (old, new)]
    lines = [] if old.command == new.command or is_told_by_params else [" → ".join(commands)]
    commits = " → ".join(commit_text(event, say) or say("not recorded") for event in (old, new))
    if changed:
        command = command_line(["git", "diff", *((event.commit or "")[:SHORT_COMMIT] for event in (old, new))])
        lines.append(f"{commits}{say(': ')}{listed(changed, say)} (`{command}`)")
    elif changed is None:
        lines.append(commits)
    elif not (old.execution and new.execution):
        lines.append(say("the same as committed; uncommitted changes were not recorded"))
    return lines + [_uncommitted(project, one, say) for one in (old, new) if one.is_dirty]


def _uncommitted(project: Project, event: Event, say: Language) -> str:
    patch = patch_of(project, event)
    return say("#{ref} had uncommitted changes", ref=event.ref) + (say(": ") + project.shown(patch) if patch else "")


def _input(project: Project, path: str, old: str | None, new: str | None) -> list[str]:
    say = project.say
    if not (old and new):
        return [f"{path}{say(': ')}{say('only in the second') if new else say('only in the first')}"]
    heading = f"{path}{say(': ')}{say('changed')}"
    with project.doing_without(Message("earlier versions of files")):
        versions = [None if path.endswith("/") else version_as_logged(project, path, one) for one in (old, new)]
        texts = [one for one in versions if one is not None and len(one) <= LARGEST_TEXT // 5 and b"\0" not in one]
        if len(texts) == 2:
            before, after = (mask(text.decode(errors="replace"))[0].splitlines() for text in texts)
            return [heading, *(f"  {line[:200]}" for line in [*unified_diff(before, after, n=1, lineterm="")][2:])]
    return [heading]
