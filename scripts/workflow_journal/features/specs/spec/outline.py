"""Markdown as a tree of plain sentences, each of which knows its line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ....core.records import Record
from . import modals, vocabulary

_BLOCKS = MarkdownIt("js-default", {"html": True}).disable("inline")
_INLINE = MarkdownIt("js-default", {"html": True})
# Stands for a line end while inline markup is read. markdown-it takes it for a space, and keeps it even in code.
_LINE_END = "\u205f"

_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_TABLE_RULE = re.compile(r"(?m)^[ |:]*--[ :-]*\|[ |:-]*$")  # Seen in a paragraph only if the table did not parse.
_MARKUP = re.compile(r"[*_~\[<&\\]")
_LAYOUT_TAG = re.compile(r"<!--|</?(?:a|b|i|u|p|em|strong|span|code|kbd|sub|sup|mark|ul|ol|li|img|font)\b", re.I)
_BULLET = re.compile(
    r"\s*(?:\[[ xX]\]\s|[•●‧・◦▪]|[-–]\s|[(（](?:\d{1,3}|[a-z一二三四五六七八九十])[)）]|\d{1,3}(?:[、．]|[.)]\s))\s*"
)
_STOP = re.compile(r"`[^`]*`|(?P<stop>[。！？][」』）]*|[.!?][\"'”’)]*(?=\s+[^\sa-z]))|(?P<line>[\n\v])")
_NO_SENTENCE = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|no|fig|approx|incl|max|min|mrs?|dr|sec)|\b[a-z]\.[a-z])\.$", re.I)
_WRAPPED_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")


class Sentence(Record):
    text: str
    line: int
    has_bullet: bool = False  # One that Markdown does not know, such as • or （一）.


class Node(Record):
    """A heading holds its section, an item its sublist, a table its rows and a row its cells."""

    kind: str  # heading, paragraph, item, table, row, cell, code, html, open-fence or broken-table
    line: int
    sentences: list[Sentence]
    children: list[Node]

    @property
    def text(self) -> str:
        return vocabulary.joined([sentence.text for sentence in self.sentences])


def outline(markdown: str) -> list[Node]:
    if front := _FRONT_MATTER.match(markdown):
        markdown = "\n" * front[0].count("\n") + markdown[front.end() :]
    references: dict[str, object] = {}
    root = Node("heading", 0, [], [])
    sections, inside = [(0, root)], list[Node]()
    for token in _BLOCKS.parse(markdown.replace(_LINE_END, " "), references):
        line = token.map[0] + 1 if token.map else 0
        name = token.type.removesuffix("_open").removesuffix("_close")
        kind = _KINDS.get(name) or ""
        if token.type == "inline" and _TABLE_RULE.search(token.content):
            inside[-1].children.append(Node("broken-table", line, [Sentence(token.content.split("\n")[0], line)], []))
        elif token.type == "inline":
            inside[-1].sentences.extend(_sentences(_plain(token.content, references), line))
        elif kind and token.nesting < 0:
            _close(inside.pop())
        elif kind:
            node = Node("open-fence" if _is_left_open(token) else kind, line, [], [])
            if kind == "heading" and not inside:
                while sections[-1][0] >= int(token.tag[1]):
                    sections.pop()
            (inside[-1] if inside else sections[-1][1]).children.append(node)
            if kind == "heading" and not inside:
                sections.append((int(token.tag[1]), node))
            if token.nesting:
                inside.append(node)
            else:
                node.sentences.append(Sentence(" ".join(token.content.split()), line))
    return root.children


_KINDS = {
    **{name: name for name in ("heading", "paragraph", "table")},
    "list_item": "item",
    "tr": "row",
    "th": "cell",
    "td": "cell",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
}


def _close(node: Node) -> None:
    """An item's first paragraph is the item itself."""
    if node.kind == "item" and node.children and node.children[0].kind in ("paragraph", "heading"):
        node.sentences.extend(node.children[0].sentences)
        node.children[:1] = node.children[0].children


def _is_left_open(token: Token) -> bool:
    if token.type == "html_block":
        return token.content.lstrip().startswith("<!--") and "-->" not in token.content
    if token.type != "fence" or not token.map:
        return False
    return token.map[1] - token.map[0] - 1 == len(token.content.removesuffix("\n").split("\n")) and bool(token.content)


def _plain(source: str, references: dict[str, object]) -> str:
    """Without markup, but for the backticks of code. Line ends stay, and `<br>` is a vertical tab."""
    if not _MARKUP.search(source):
        return source
    pieces, struck = [], 0
    source = source.replace("\\\n", "\n").replace("\n", _LINE_END)
    for token in _INLINE.parseInline(source, references)[0].children or ():
        struck += token.nesting if token.tag == "s" else 0
        if token.type == "html_inline" and token.content[:3].lower() == "<br":
            pieces.append("\v")
        elif struck or token.type == "image" or (token.type == "html_inline" and _LAYOUT_TAG.match(token.content)):
            pieces.append(_LINE_END * token.content.count(_LINE_END))
        else:
            pieces.append(f"`{token.content}`" if token.type == "code_inline" else token.content)
    return "".join(pieces).replace(_LINE_END, "\n")


def _sentences(text: str, line: int) -> Iterator[Sentence]:
    for start, end in pairwise([0, *_ends(text), len(text)]):
        piece = text[start:end]
        bullet = _BULLET.match(piece)
        words = piece[bullet.end() if bullet else 0 :].lstrip()
        if words:
            unwrapped = _WRAPPED_CHINESE.sub("", re.sub(r"[ \t]*\n[ \t]*", "\n", words))
            yield Sentence(" ".join(unwrapped.split()), line + piece.count("\n") - words.count("\n"), bool(bullet))
        line += piece.count("\n")


def _ends(text: str) -> Iterator[int]:
    start = 0
    for stop in _STOP.finditer(text):
        before = text[max(start, stop.end() - 300) : stop.end()].strip()
        if stop["stop"]:
            is_number = re.fullmatch(r"[\d.]+", before) or not vocabulary.split_id(before + " X")[1][:-1]
            is_end = not is_number and not _NO_SENTENCE.search(before)
        else:
            after = text[stop.end() : stop.end() + 300].partition("\n")[0].strip()
            is_end = stop["line"] == "\v" or bool(stop["line"] and _starts_afresh(before, after))
        if is_end:
            start = stop.end()
            yield start


def _starts_afresh(before: str, line: str) -> bool:
    """People put one statement on each line, with no full stops, as often as they wrap a long one."""
    if _BULLET.match(line) or vocabulary.split_field(line)[0] or vocabulary.step(line):
        return True
    if before.endswith((",", "，", "、")) or re.search(r"\b(?:see|in|of|by|to|and|or|with|the|a|that)$", before):
        return False
    is_own = not line[:1].islower() and all(modals.priority(one) or modals.states_a_rule(one) for one in (line, before))
    return bool(is_own or vocabulary.split_id(line)[0] or vocabulary.split_field(before)[0] in ("priority", "aside"))
