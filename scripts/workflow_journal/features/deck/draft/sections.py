"""A draft cut into slides, and each slide into parts, with every character kept. The reader needs a library."""

from __future__ import annotations

import hashlib
import re
from urllib.parse import unquote

from ....core.records import Record

PARTS = ("title", "kind", "kicker", "body", "footer", "notes")  # Each can follow the journal without the others.
_ORDER = ("title", "kind", "key", "unsettled", "kicker", "body", "footer", "notes")
_BLOCK = re.compile(
    r"""
    (?: (?P<title>     [ ]{0,3} \#{2} (?=\s) .* )
      | (?P<kind>      <!--[ ]*kind:[ \w]*--> )
      | (?P<key>       <!--[ ]slide:[ ]\S+[ ]--> )
      | (?P<unsettled> <!--[ ]unsettled:[ ]\S+[ ]--> )
      | (?P<kicker>    \#{5} (?=\s) .* )
      | (?P<footer>    \#{6} (?=\s) .* )
      | (?P<notes>     > .* (?: \n (?: > | [^\W\d] ) .* )* )  # A quote runs on into a line of plain words.
      | (?P<body>      [ ]{0,3} (?P<fence> ```++(?!.*`) | ~~~++ ) (?s:.*?) \n [ ]{0,3} (?P=fence) [`~]*
                     | [ ]{0,3} <!-- (?s:.*?) --> .*
                     | .* )
    ) (?: [ \t]* \n )+
    """,
    re.VERBOSE,
)
_HEADING = re.compile(r"\s*##\s+(?:Slide\s+(\d+\w?|N)\s*[—–:：-]+)?", re.IGNORECASE)
# What a Markdown formatter may change, each with one spelling for it.
_LAYOUT = (
    (r"\\", ""),
    (r"(?m)^>", ""),
    (r"(?m)^ +(?=[*+-] )", "-"),
    (r"(?m)^(-?)[*+] ", r"\1-"),
    (r"(?m)^ *\d+[.)] ", "1."),
    (r"\s+", ""),
    (r"(?<=\|)(:?)-+(:?)(?=\|)", r"\1-\2"),  # The rule under a table's header.
)


class Section(Record):
    """A slide as it is written."""

    blocks: tuple[tuple[str, str], ...]  # The part that each belongs to, and its text with the blank lines after it.

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.blocks)

    @property
    def title(self) -> str:
        return _HEADING.sub("", self.part("title"), 1).strip()

    @property
    def digests(self) -> list[str]:
        """One for each of PARTS. A new number or a new layout leaves them the same."""
        return [_digest(self.title if name == "title" else self.part(name)) for name in PARTS]

    def part(self, name: str) -> str:
        return "".join(text for part, text in self.blocks if part == name)

    def comment(self, name: str) -> str:
        """What its `key` or `unsettled` comment holds."""
        return text.split()[2] if (text := self.part(name)) else ""

    def with_part(self, name: str, text: str) -> Section:
        """Where that part stands now, or else where a harvest would put it."""
        names = [part for part, _ in self.blocks]
        later = (place for place, part in enumerate(names) if _ORDER.index(part) > _ORDER.index(name))
        place = names.index(name) if name in names else next(later, len(names))
        others = [block for block in self.blocks if block[0] != name]
        return Section((*others[:place], *([(name, text)] if text else []), *others[place:]))

    def numbered(self, number: int) -> Section:
        heading = _HEADING.match(line := self.part("title"))
        if not (heading and heading[1]):
            return self
        return self.with_part("title", f"{line[: heading.start(1)]}{number}{line[heading.end(1) :]}")


def read_sections(markdown: str) -> tuple[str, list[Section]]:
    """What comes before the first slide, and the slides."""
    groups: list[list[tuple[str, str]]] = [[]]
    for block in _BLOCK.finditer(markdown.rstrip("\n") + "\n\n"):
        if block.lastgroup == "title":
            groups.append([])
        groups[-1].append((str(block.lastgroup), block[0]))
    head, *slides = (Section(tuple(group)) for group in groups)
    return head.text, slides


def _digest(markdown: str) -> str:
    for pattern, spelling in _LAYOUT:
        markdown = re.sub(pattern, spelling, markdown)
    return hashlib.sha256(unquote(markdown).encode()).hexdigest()[:6] if markdown else ""
