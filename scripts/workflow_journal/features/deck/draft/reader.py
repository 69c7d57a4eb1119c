"""A draft, as anyone may have edited it, read back into slides."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from ....core.errors import BadInput, at
from ....core.text import Message
from ....version03 import without_prompts
from ..layout.pages import KINDS
from ..slides import (
    DEEPEST_LEVEL,
    FORMULA,
    Paragraph,
    Picture,
    Slide,
    Span,
    Table,
    Text,
    characters,
    clean,
    cut,
    merged,
    one_line,
    trimmed,
)

_DEEPEST_NESTING = 50  # A list in a list counts twice.
_NUMBERING = re.compile(r"Slide\s+(?:\d+\w?|N)\s*[—–:：-]+\s*(?=\S)", re.IGNORECASE)
_KIND = re.compile(r"<!--\s*kind:\s*(.*?)\s*-->", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_LONGEST_LABEL = 24
_FIGURE = re.compile(r"(?!\d+[.)] )((?:NT|US)?[\W約]{0,3}\d[^—\n]{0,40}?)(?: — |$)")
_WIDE_SPACE = re.compile("^(#+)[\xa0\u3000]", re.MULTILINE)  # As pasted, or typed with a Chinese keyboard.
_SLIDE_HEADING = re.compile(r"^## Slide ", re.MULTILINE)


def read_draft(markdown: str, path: str, notify: Callable[[str], None]) -> list[Slide]:
    tokens = _parser().parse(_WIDE_SPACE.sub(r"\1 ", without_prompts(markdown)))
    for token in tokens:
        if token.map and _depth(token) > _DEEPEST_NESTING:
            cause = at(_place(path, token), Message("lists, quotes or emphasis are nested too deeply here"))
            raise BadInput("deep-nesting", cause, "take some levels out, or put the text between `backticks`")
    sections: list[list[Node]] = []
    for block in Node(tokens).children:
        if block.type in ("fence", "html_block") and _SLIDE_HEADING.search(_COMMENT.sub("", block.content)):
            notify(at(_place(path, block), Message("this block takes in the slides after it; was it left open?")))
        if block.type != "blockquote" and block.tag != "h1":  # The notes keep formulas as typed in any case.
            for formula in (node.content for node in block.walk() if node.type == "formula"):
                if not _pieces(formula):
                    notice = Message("{formula} is shown as typed; check it, or show a picture of it", formula=formula)
                    notify(at(_place(path, block), notice))
        if block.tag == "h2":
            sections.append([block])
        elif sections:
            sections[-1].append(block)
    if not sections:
        raise BadInput(
            "empty-draft",
            at(path, Message("there is no slide in it")),
            "start each slide with `## Slide 1 — its title`, or delete the file to harvest afresh",
        )
    return [_slide(heading, blocks, path) for heading, *blocks in sections]


def _parser() -> MarkdownIt:
    """Past its own limit of nesting it drops text in silence, so that limit lies beyond ours."""
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST_NESTING + 10}).enable("table")
    parser.inline.ruler.before("escape", "formula", _formula_rule)
    return parser.disable("lheading")  # So a `---` typed just below a line cannot start a slide.


def _formula_rule(state: StateInline, silent: bool) -> bool:
    found = FORMULA.match(state.src, state.pos, state.posMax) if state.src[state.pos] == "$" else None
    if found:
        if not silent:
            state.push("formula", "", 0).content = one_line(found[0])
        state.pos = found.end()
    return bool(found)


def _pieces(formula: str) -> Text:
    from ..formulas import typeset_formula

    return typeset_formula(formula)


def _depth(token: Token) -> int:
    return token.level + max((1 + _depth(child) for child in token.children or ()), default=0)


def _slide(heading: Node, blocks: list[Node], path: str) -> Slide:
    title = _text(heading)
    if not title:
        raise BadInput("untitled-slide", at(_place(path, heading), Message("no title")), "write one after the `##`")
    if numbering := _NUMBERING.match(characters(title)):
        _, title = cut(title, numbering.end())

    body: list[Paragraph] = []
    tables: list[Table] = []
    margins: dict[str, list[Span]] = {"h5": [], "h6": []}
    notes: list[Text] = []
    for block in blocks:
        if block.type == "blockquote":
            notes += (paragraph.text for paragraph in _paragraphs(block))
        elif block.tag in margins:
            margins[block.tag] += (Span(" "), *_text(block))
        elif block.type == "table":
            tables.append(tuple(tuple(map(_text, row.children)) for part in block.children for row in part.children))
        elif block.tag == "h3" and (figure := _FIGURE.match(characters(_text(block)))):
            caption = tuple(span._replace(bold=False) for span in cut(_text(block), figure.end())[1])
            body.append(Paragraph(caption, figure=figure[1]))
        else:
            body += map(_labelled, _paragraphs(block))
    pictures = tuple(
        Picture(unquote(str(node.attrs["src"])), one_line(characters(_joined(node.children) or title)))
        for block in (heading, *blocks)
        for node in block.walk()
        if node.type == "image"
    )
    kicker, footer = (trimmed(tuple(spans)) for spans in margins.values())
    return Slide(_stated_kind(blocks, path), title, tuple(body), pictures, tuple(tables), kicker, footer, tuple(notes))


def _stated_kind(blocks: list[Node], path: str) -> str:
    for block in blocks:
        if block.type == "html_block" and (stated := _KIND.search(block.content)):
            if stated[1].lower() in KINDS:
                return stated[1].lower()
            cause = at(_place(path, block), Message("`{kind}` is not a kind of slide", kind=stated[1]))
            raise BadInput("unknown-kind", cause, "write one of: {kinds}", kinds=", ".join(KINDS))
    return ""


def _paragraphs(block: Node, level: int = 0) -> Iterator[Paragraph]:
    if block.type in ("bullet_list", "ordered_list"):
        level = min(level + 1, DEEPEST_LEVEL)
        for number, item in enumerate(block.children, int(block.attrs.get("start", 1))):
            for place, paragraph in enumerate(_paragraphs(item, level)):
                numbered = block.type == "ordered_list" and place == 0
                yield paragraph._replace(number=number) if numbered else paragraph
    elif block.type in ("list_item", "blockquote", "table", "thead", "tbody"):
        for child in block.children:
            yield from _paragraphs(child, level)
    elif text := _text(block):
        yield Paragraph(text, level=level)


def _labelled(paragraph: Paragraph) -> Paragraph:
    """`**Cause**: words` is a label and its text."""
    first, *rest = paragraph.text
    is_label = first.bold and len(first.text) <= _LONGEST_LABEL and not paragraph.level
    if not (is_label and characters(tuple(rest)).startswith((":", "："))):
        return paragraph
    return Paragraph(cut(tuple(rest), 1)[1], label=one_line(first.text))


def _text(block: Node) -> Text:
    return _joined([block])


def _joined(nodes: list[Node]) -> Text:
    return trimmed(merged(span for node in nodes for span in _spans(node, Span(""))))


def _spans(node: Node, style: Span) -> Iterator[Span]:
    match node.type:
        case "text" | "text_special":
            yield style._replace(text=clean(node.content))
        case "formula":
            pieces = _pieces(node.content)
            yield style._replace(text=node.content, math=bool(pieces), pieces=pieces)
        case "code_inline" | "code_block" | "fence":
            yield style._replace(text=clean(node.content), code=True)
        case "html_inline" | "html_block":  # Most likely a user's words, such as List<int>.
            yield style._replace(text=clean(_COMMENT.sub("", node.content)))
        case "softbreak" | "hardbreak":
            yield style._replace(text="\n")
        case "image":
            pass
        case _:
            bold = style.bold or node.tag in ("strong", "h1", "h3", "h4")
            inner = style._replace(bold=bold, italic=style.italic or node.tag == "em")
            for child in node.children:
                if child.tag in ("th", "td") and child.previous_sibling:  # A table inside a list or the notes.
                    yield style._replace(text=" | ")
                yield from _spans(child, inner)
            if node.type == "link" and node.markup != "autolink":
                yield style._replace(text=f" ({node.attrs['href']})")


def _place(path: str, block: Node | Token) -> str:
    return f"{path}:{block.map[0] + 1}" if block.map else path
