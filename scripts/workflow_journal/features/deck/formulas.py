"""LaTeX as runs of ordinary text, which any program shows and anyone can edit.

PowerPoint's own equations will not do: LibreOffice drops them from a paragraph without a trace. So what TeX stacks is
set on one line, with the brackets that keep its meaning, and a formula with no such form is not set at all.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from ...core.records import Record
from .slides import Span, Text, characters, clean, merged

_DEEPEST_SCRIPT = 2
_THIN = "\u202f"  # A narrow space at which no line breaks.
# What latex2mathml misreads, or does not know. Nobody starts a comment inside a sentence, so % is per cent.
_RESPELLED = {
    r"(?<!\\)%": r"\\%",
    r"\\not\s*=": r"\\neq ",
    r"\\arg\s*\\?(min|max)(?![a-z])": r"\\operatorname{arg\1}",
    r"\\bm(?![a-z])": r"\\boldsymbol",
    r"(?<=\d),(?=\d{3}(?!\d))|\{,\}": r"\\text{,}",
    r"(?<!\\):=": "≔",
}
_COMMAND = re.compile(r"\\begin\{array\}\{[lcr]+\}|\\(?:begin|end)\{[\w*]+\}|\\[A-Za-z]+|\\.")
_PRIMES = ("′", "″", "‴")
_ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "―": "\u0304", "˙": "\u0307", "¨": "\u0308", "→": "\u20d7"}
_ALPHABETS = {"double-struck": "DOUBLE-STRUCK", "script": "SCRIPT", "fraktur": "FRAKTUR"}
_SYMBOLS = {
    "relation": "=≠<>≤≥⩽⩾≪≫≈≃≅≡~∼∝≔≜∈∉∋⊂⊃⊆⊇→←↔⇒⇐⇔⟶⟵⟹⟺↦∣:",
    "sign": "+−±∓",
    "slash": "/",
    "product": "×·⋅÷∘⊙⊗⊕∪∩∧∨⧵",
    "comma": ",;",
    "opening": "([{⟨⌊⌈",
    "closing": ")]}⟩⌋⌉",
    "function": "∑∏∫∬∭∮⋃⋂",
}
_ROLES = {symbol: role for role, symbols in _SYMBOLS.items() for symbol in symbols}
_APART = ("", "relation", "sign", "comma", "break")  # Beside these, a/b can only be read one way.


class _NoLinearForm(Exception):
    pass


class _Term(Record):
    text: Text
    role: str = "operand"  # One of `_SYMBOLS`, or fraction, root, table, space or break.


@cache
def typeset_formula(typed: str) -> Text:
    """Nothing, if it cannot be shown for what it is."""
    latex = typed.strip("$")
    for pattern, replacement in _RESPELLED.items():
        latex = re.sub(pattern, replacement, latex)
    bare = _COMMAND.sub("", latex)
    if bare.count("{") != bare.count("}") or "\\&" in _COMMAND.findall(latex):  # The library would guess.
        return ()
    try:
        tree = convert_to_element(latex)
    except Exception:  # Its errors share no class, and some are Python's own.
        return ()
    try:
        text = merged(_row(_terms(tree)))
    except (_NoLinearForm, RecursionError, IndexError, TypeError, ValueError):  # A part is missing, as in \frac{a}.
        return ()
    shown = characters(text)
    is_whole = shown.strip() and not _letters(bare) - _letters(shown)  # The library skips some arguments in silence.
    return tuple(span._replace(math=True) for span in text) if is_whole else ()


def _letters(words: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", words)))


def _terms(nodes: Iterable[Element]) -> list[_Term]:
    return [term for node in nodes for term in _read(node)]


def _read(node: Element) -> list[_Term]:
    match node.tag:
        case "mrow" | "mstyle" | "mtd":
            return _terms(node)
        case "mo" if len(node):  # \mathop
            return [_Term(_row(_terms(node)), "function")]
        case "mi" | "mn" | "mo" | "mtext":
            return _token(node)
        case "mspace" if node.get("linebreak"):
            return [_Term((Span("\n"),), "break")]
        case "mspace":
            width = node.get("width", "")
            return [_Term((Span(_THIN if width[:1] == "0" else "  "),), "space")] if width[:1].isdigit() else []
        case "mover" if _symbol(node[-1]) in _ACCENTS:
            return [_accented(*node)]
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            return _scripted(node)
        case "mfrac" if node.get("linethickness") is None:
            return [_fraction(*node)]
        case "msqrt":
            return [_Term(_root(_terms(node)), "root")]
        case "mroot":
            inside, degree = map(_read, node)
            return [_Term((*_script(degree, "^"), *_root(inside)), "fraction")]  # x³√y would mislead.
        case "mtable" if all(cell.get("columnalign") != "right" for row in node for cell in row):
            rows = (_joined([_row(_read(cell)) for cell in row], ", ") for row in node)
            return [_Term(_joined(list(rows), "; "), "table")]
        case "mtable":  # Equations, aligned.
            return [term for row in node for term in (_Term((Span("\n"),), "break"), *_terms(row))][1:]
    raise _NoLinearForm


def _symbol(node: Element) -> str:
    return clean(unescape(node.text or ""))


def _token(node: Element) -> list[_Term]:
    symbol, variant = _symbol(node), node.get("mathvariant", "")
    if symbol in ("", "&"):  # It only aligns.
        return []
    if "\\" in symbol:  # A command that the library does not know.
        raise _NoLinearForm
    # Few fonts have Unicode's bold and italic letters, and a run can be either.
    name = unicodedata.name(symbol[0], "").lower()
    if re.match("mathematical (bold |italic |sans-serif )+(capital|small|digit)", name):
        symbol, variant = unicodedata.normalize("NFKC", symbol), name
    if alphabet := _ALPHABETS.get(variant.removeprefix("bold-")):
        return [_Term((Span("".join(_in_alphabet(letter, alphabet) for letter in symbol)),))]
    is_variable = node.tag == "mi" and bool(re.fullmatch("[A-Za-zα-ωϑϕϵ]", symbol))
    span = Span(symbol, bold="bold" in variant, italic="italic" in variant if variant else is_variable)
    if node.tag == "mtext":
        return [_Term((span._replace(text=symbol.replace("\xa0", " ")),))]
    return [_Term((span,), "function" if symbol[1:] and symbol[0].isalpha() else _ROLES.get(symbol, "operand"))]


def _in_alphabet(letter: str, alphabet: str) -> str:
    """The commonest, such as ℝ, came into Unicode early and have shorter names."""
    name = unicodedata.name(letter, "").replace("LATIN ", "").replace("LETTER ", "")
    for full in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(full)
        except KeyError:
            continue
    raise _NoLinearForm


def _accented(base: Element, accent: Element) -> _Term:
    """A mark can stand over one letter only."""
    [(text, _)] = _read(base)
    if len(text[0].text) > 1 or not all(span.script for span in text[1:]):
        raise _NoLinearForm
    return _Term((text[0]._replace(text=text[0].text + _ACCENTS[_symbol(accent)]), *text[1:]))


def _scripted(node: Element) -> list[_Term]:
    base, *scripts = map(_read, node)
    *before, last = base or [_Term(())]
    is_stacked = node.tag.startswith(("munder", "mover"))
    if is_stacked and last.role not in ("function", "relation"):  # Such as a brace with a label.
        raise _NoLinearForm
    if last.role in ("fraction", "root") or (last.text and last.text[-1].script):
        last = _Term(_bracketed(last.text))
    for script, side in zip(scripts, "^" if node.tag in ("msup", "mover") else "_^", strict=False):
        added = _script(script, side)
        hides = characters(last.text) == "f" and characters(added).startswith(_PRIMES)  # Behind the hook of the f.
        last = last._replace(text=(*last.text, *[Span(_THIN)] * hides, *added))
    return [*before, last]


def _script(terms: list[_Term], side: str) -> Text:
    text = _row(terms, is_spaced=False)
    if side == "^" and characters(text) in (*_PRIMES, "∘"):  # These stand high by themselves.
        return (Span(characters(text).replace("∘", "°")),)
    if any(len(span.script) == _DEEPEST_SCRIPT for span in text):
        raise _NoLinearForm
    return tuple(span._replace(script=side + span.script) for span in text)


def _fraction(numerator: Element, denominator: Element) -> _Term:
    above, below = _read(numerator), _read(denominator)
    is_product = all(term.role in ("operand", "root") for term in _outside_brackets(above))
    is_differential = len(below) == 2 and characters(below[0].text) in ("∂", "d") and below[1].role == "operand"
    top = _row(above) if is_product else _grouped(above)
    bottom = _row(below) if is_differential or [term.role for term in below] == ["root"] else _grouped(below)
    if above and above[-1].role == "root":  # √a/b might be all under the root.
        top = _bracketed(top)
    return _Term((*top, Span("/"), *bottom), "fraction")


def _root(inside: list[_Term]) -> Text:
    text = _grouped(inside)
    is_power = bool(text) and text[-1].script.startswith("^")  # √x² might be the square of the root.
    return (Span("√"), *(_bracketed(text) if is_power else text))


def _outside_brackets(terms: list[_Term]) -> Iterator[_Term]:
    """Each bracketed part counts as one operand."""
    depth = 0
    for term in terms:
        depth += (term.role == "opening") - (term.role == "closing")
        if depth <= 0:
            yield term._replace(role="operand") if term.role == "closing" and not depth else term


def _grouped(terms: list[_Term]) -> Text:
    """In brackets, unless it is one thing already."""
    is_one = [term.role for term in _outside_brackets(terms)] == ["operand"]
    return _row(terms) if is_one else _bracketed(_row(terms))


def _bracketed(text: Text) -> Text:
    return (Span("("), *text, Span(")"))


def _joined(parts: list[Text], separator: str) -> Text:
    return tuple(span for part in parts for span in (Span(separator), *part))[1:]


def _row(terms: list[_Term], is_spaced: bool = True) -> Text:
    solid = [_Term((), ""), *(term for term in terms if term.role != "space"), _Term((), "")]
    neighbours = zip(solid, solid[2:], strict=False)
    text: list[Span] = []
    for term in terms:
        text += term.text if term.role == "space" else _in_place(term, *next(neighbours), is_spaced)
    return tuple(text)


def _in_place(term: _Term, before: _Term, after: _Term, is_spaced: bool) -> Text:
    """With the brackets and spaces that its neighbours call for."""
    is_first, is_last = before.role in (*_APART, "opening"), after.role in (*_APART, "closing")
    is_last = is_last or (characters(after.text) == "." and after.role == "operand")
    if term.role == "fraction" and characters(before.text).isdigit() and term.text[0].text.isdigit():
        raise _NoLinearForm  # Two and a half, or twice a half?
    if term.role == "fraction" and not (is_first and is_last):
        return _bracketed(term.text)
    if (term.role == "root" and not is_last) or (term.role == "table" and before.role != "opening"):
        return _bracketed(term.text)
    if term.role == "function":
        gaps = (_THIN * (not is_first and before.role != "function"), _THIN * (after.role not in ("opening", "")))
    elif term.role == "relation" or (term.role in ("sign", "product") and not is_first and not is_last):
        gaps = ("\xa0" * (is_spaced and not is_first), " " * (is_spaced and bool(after.role)))
    else:
        gaps = ("", _THIN * (is_spaced and term.role == "comma" and not is_last))
    return (*(Span(gap) for gap in gaps[:1] if gap), *term.text, *(Span(gap) for gap in gaps[1:] if gap))
