"""Which playbook, and which skill, fits a piece of work."""

from __future__ import annotations

import os
import re

from ..core.files import bundled, names_in, read_bytes
from ..store.index import with_bigrams

# The first that fits is chosen. Whoever can ask has a journal already, so bootstrap.md never does.
_CUES = {
    "present": r"\b(slides?|deck|presentation|pptx?|powerpoint)\b|簡報|投影片",
    "handoff": r"\bhand[ -]?(off|over)\b|交接",
    "harvest": r"\b(harvest|retrospective|wrap up|(close|end|summari[sz]e) (the )?phase)\b|總結|回顧",
    "explore": (
        r"\b(why|investigat|explor|diagnos|debug|research|experiment|compar|find out|try\b)"
        r"|為什麼|為何|調查|探索|研究|比較|原因"
    ),
    "build": r"\b(add|build|implement|fix|write|refactor|migrate)\b|實作|新增|修正|重構",
}
_SKILL_FOLDERS = ("skills", ".claude/skills", ".agents/skills")
_SAYS_NOTHING = r".|[a-z]{2}|the|and|for|when|with|that|this|from|into|(use|user|want|ask|skill|file)s?"
_WORDS_IN_COMMON = 2


def fitting_playbook(topic: str, is_task: bool) -> str | None:
    cued = (name for name, cues in _CUES.items() if re.search(cues, topic.lower()))
    name = next(cued, "build" if is_task else None)
    return name and f"workflows/{name}.md"


def fitting_skill(root: str, topic: str) -> str | None:
    """Among the project's and ours, the one whose name and description share most words with the topic."""
    wanted, scores = _words(topic), dict[str, int]()
    places = [(os.path.join(root, folder), folder) for folder in _SKILL_FOLDERS] + [(bundled("skills"), "skills")]
    for place, folder in places if wanted else ():
        for name in names_in(place):
            page = os.path.join(place, name, "SKILL.md")
            if name != "workflow" and name.isprintable() and os.path.isfile(page):
                shared = len(wanted & _words(_description(page))) + len(wanted & _words(name))
                scores.setdefault(f"{folder}/{name}/SKILL.md", shared)
    return max((path for path in scores if scores[path] >= _WORDS_IN_COMMON), key=scores.__getitem__, default=None)


def _description(page: str) -> str:
    found = re.search(r"(?m)^description:(.*(\n[ \t].*)*)", read_bytes(page).decode(errors="replace"))
    return found[1] if found else ""


def _words(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", with_bigrams(text.lower()))
    return {word.removesuffix("s") for word in words if not re.fullmatch(_SAYS_NOTHING, word)}
