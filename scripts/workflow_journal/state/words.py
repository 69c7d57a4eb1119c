"""Text as FTS5 should index it. Its tokenizers take a whole Chinese sentence for one word."""

from __future__ import annotations

import re
from itertools import groupby

from ..journal.entry import PROSE_FIELDS, Entry

# Letters past Latin-1, among which are the unspaced ones. Their own ranges would take ten times as long to compile.
_BEYOND_LATIN = r"[^\x00-\xff\W]+"


def searchable(entry: Entry) -> tuple[str, str, str]:
    # Other marks only repeat the words of what they change.
    is_news = "." not in entry.kind or entry.kind.endswith((".set", ".added", ".edited"))
    fields = entry.fields if is_news else {}
    rest = [fields[name] for name in (*PROSE_FIELDS, "verdict_note", "body", "text") if name in fields]
    topics = [*fields.get("tags", ()), *fields.get("artifacts", ())]
    title, rest_text = fields.get("title", ""), "\n".join([*rest, *fields.get("slides", ())])
    return with_bigrams(title), with_bigrams(" ".join(topics)), with_bigrams(rest_text)


def with_bigrams(text: str) -> str:
    """Each character of an unspaced run starts one token, so a prefix query finds a single one too."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return re.sub(_BEYOND_LATIN, _bigrams, normalize("NFKC", text))


def _bigrams(match: re.Match[str]) -> str:
    if not is_unspaced(min(match[0])):
        runs = (("".join(letters), unspaced) for unspaced, letters in groupby(match[0], is_unspaced))
        return "".join(with_bigrams(run) if unspaced else run for run, unspaced in runs)
    run = match[0]
    return f" {' '.join(map(str.__add__, run, run[1:]))} {run[-1]} "


def is_unspaced(token: str) -> bool:
    return token[0] > "\u2e7f"
