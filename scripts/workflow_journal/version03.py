"""What is particular to the files of version 0.3 of the original tool, which open as they are."""

from __future__ import annotations

import os
import re

from .core.files import read_bytes
from .core.text import codes, language, spellings

OLDEST_FOLDERS = ("_workflow", "_internal_experiments")  # Earlier versions kept their files there.
SETUP_TAG, SETUP_PHASE = "workflow-bootstrap", "初始化"  # Of the event that it logs about itself, and its first phase.

# What it leaves in a new workspace: hints in italics, and two blockers that ask to fill them in.
_TEMPLATE_TEXT = r"\*[（(].*[）)]\*|\*…\*|尚無。?|使用者\w\w `(PROJECT_STATE|TASKS)\.md` 的 (Goal|Phase 1 待辦)"

# The outline of a deck that it leaves as the draft. Daily commands load this module, so these are not compiled.
_PROMPT = r"(?m)^(?:\*\*[^*\n]+\*\*：)?\*（.*）\*[ \t]*$"
_PREFILLED = r"(?m)^\*\*(?:標題|類型|日期)\*\*：.*|^!\[method flow\]\(.*"
_SLIDE = r"(?m)^## .*\n((?:(?!## ).*\n)*)"


def is_template_text(text: str) -> bool:
    return bool(re.fullmatch(_TEMPLATE_TEXT, re.sub(r"^_(.*)_$", r"*\1*", text)))  # Prettier restyles italics.


def is_example(path: str) -> bool:
    """It puts a file of made-up events among the archives."""
    return "範例".encode() in read_bytes(path).lstrip().partition(b"\n")[0]


def has_checkpoint(folder: str) -> bool:
    """Its journal has no header to know it by."""
    checkpoint = _start_of(folder, "CHECKPOINT.md")
    has_rule = "---" in checkpoint or "___" in checkpoint  # mdformat writes the second.
    return has_rule and "last_event:" in checkpoint and "current_phase:" in checkpoint


def project_name(folder: str) -> str:
    titles = (("CHECKPOINT.md", r"# CHECKPOINT — (.*)"), ("JOURNAL.md", r"(?m)^\ufeff?# (.+) — .*實驗[記紀]錄"))
    return next(
        (found[1].strip() for name, title in titles if (found := re.search(title, _start_of(folder, name)))), ""
    )


def language_code(folder: str) -> str:
    """The language whose word for an event it uses most."""
    text = (_start_of(folder, "JOURNAL.md") or _start_of(folder, "CHECKPOINT.md")).casefold()
    return max(codes(), key=lambda code: (text.count(language(code)("Event").casefold()), code == "en"))


def phase_in_heading(text: str) -> int | None:
    """It names the open phase in a heading of the journal."""
    found = re.match(rf"(?i)## (?:{'|'.join(spellings('Phase'))}) ?(\d{{1,4}})\b", text)
    return int(found[1]) if found else None


def phase_name(archive: str, number: int) -> str:
    """It keeps a closed phase's name only in the name of its file."""
    return archive.partition(f"/phase{number}_")[2].removesuffix(".md").replace("_", " ")


def is_unfilled_draft(markdown: str) -> bool:
    bodies = "".join(re.findall(_SLIDE, markdown + "\n"))
    return _has_only_prompts(re.sub(_PREFILLED, "", bodies))


def without_prompts(draft: str) -> str:
    """Without the slides that hold nothing else, too. Lines keep their numbers."""

    def unless_unfilled(slide: re.Match[str]) -> str:
        return "\n" * slide[0].count("\n") if _has_only_prompts(slide[1]) else slide[0]

    return re.sub(_PROMPT, "", re.sub(_SLIDE, unless_unfilled, draft + "\n"))


def _has_only_prompts(markdown: str) -> bool:
    rest, prompts = re.subn(_PROMPT, "", markdown)
    return prompts > 0 and not re.sub(r"(?ms)<!--.*?-->|^---$", "", rest).strip()


def _start_of(folder: str, name: str) -> str:
    if not os.path.isfile(path := os.path.join(folder, name)):
        return ""
    with open(path, "rb") as file:
        return file.read(1 << 16).replace(b"\0", b"").decode(errors="replace")
