"""The outline that version 0.3 of the original tool left in every workspace. Its prompts are not slides."""

from __future__ import annotations

import re

_PLACEHOLDER = re.compile(r"^(?:\*\*[^*\n]+\*\*：)?\*（.*）\*[ \t]*$", re.MULTILINE)
_COMMENT_OR_RULE = re.compile(r"<!--.*?-->|^---$", re.MULTILINE | re.DOTALL)
_PREFILLED = re.compile(r"^\*\*(?:標題|類型|日期)\*\*：.*|^!\[method flow\]\(.*", re.MULTILINE)
_SECTION = re.compile(r"^## .*\n((?:(?!## ).*\n)*)", re.MULTILINE)


def is_unfilled(markdown: str) -> bool:
    bodies = "".join(_SECTION.findall(markdown + "\n"))
    return _only_prompts(_PREFILLED.sub("", bodies))


def without_placeholders(markdown: str) -> str:
    """Less the prompts, and the slides that hold nothing else. Lines keep their numbers."""

    def unless_unfilled(section: re.Match[str]) -> str:
        return "\n" * section[0].count("\n") if _only_prompts(section[1]) else section[0]

    return _PLACEHOLDER.sub("", _SECTION.sub(unless_unfilled, markdown + "\n"))


def _only_prompts(markdown: str) -> bool:
    rest, prompts = _PLACEHOLDER.subn("", markdown)
    return prompts > 0 and not _COMMENT_OR_RULE.sub("", rest).strip()
