"""Taking a secret out of a saved deck. Someone may have worked on it since, so all the rest stays as it is."""

from __future__ import annotations

import re
import zlib
from itertools import accumulate
from xml.dom import minidom
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from ....core.text import Message
from ....journal.entry import REDACTED
from ....maintenance.redaction.files import Redacted
from ....maintenance.redaction.secret import Secret
from ..direction import LEFT_TO_RIGHT_MARK
from ..slides import FORMULA, characters
from .saving import is_as_built, packed, unpacked, with_digest

# Elements by their local names, in slides, notes, comments, charts, their workbooks and the properties.
_WORDS = {"t", "text", "v", "formatCode", "lpstr", "lpwstr", "title", "subject", "description", "keywords", "category"}
_WORDS |= {"creator", "lastModifiedBy", "Company", "Manager"}
_NOT_THE_USERS = {"identifier", "created", "modified", "tableStyleId", "f", "attrName", "Application", "AppVersion"}
_WORDY_ATTRIBUTES = {"cNvPr": ("name", "descr", "title"), "hlinkClick": ("tooltip",), "section": ("name",)}
_WORDY_ATTRIBUTES |= {"numFmt": ("formatCode",), "cmAuthor": ("name",), "author": ("name",)}


def redacted_deck(path: str, content: bytes, secret: Secret) -> Redacted | None:
    if not path.lower().endswith(".pptx"):
        return None
    try:
        outcome = _redacted_package(content, _also_typeset(secret))
    except (BadZipFile, EOFError, RuntimeError, zlib.error, ExpatError):
        raise ValueError(Message("it is damaged, or has a password")) from None
    # A deck that nobody had changed still counts as such, so the next build may replace it.
    needs_digest = outcome.content != content and is_as_built(content)
    return outcome._replace(content=with_digest(outcome.content)) if needs_digest else outcome


def _also_typeset(secret: Secret) -> Secret:
    """On a slide, what stands between dollars has become other letters."""
    if not any(map(FORMULA.search, secret.texts)):
        return secret
    from ..formulas import typeset_formula

    shown = (FORMULA.sub(lambda found: characters(typeset_formula(found[0])) or found[0], one) for one in secret.texts)
    return Secret(*secret.texts, *(text for text in shown if len(text) > 3), is_certain=secret.is_certain)


def _redacted_package(content: bytes, secret: Secret) -> Redacted:
    parts = unpacked(content)
    outcomes = {name: _redacted_part(name, part, secret) for name, part in parts.items()}
    new = {name: outcome.content for name, outcome in outcomes.items()}
    return Redacted(
        content if new == parts else packed(new),
        any(outcome.still_holds for outcome in outcomes.values()),
        any(outcome.has_pictures for outcome in outcomes.values()),
    )


def _redacted_part(name: str, part: bytes, secret: Secret) -> Redacted:
    if name.endswith((".xml", ".rels")):
        return _redacted_xml(part, secret)
    if part.startswith(b"PK\x03\x04"):  # The workbook behind a chart.
        return _redacted_package(part, secret)
    if "/media/" in name or "/thumbnail." in name:
        return Redacted(part, has_pictures=True)
    return Redacted(part, secret.is_in_bytes(part))


def _redacted_xml(part: bytes, secret: Secret) -> Redacted:
    document = minidom.parseString(part)
    words: list[minidom.Text] = []
    is_changed = still_holds = False
    for element in document.getElementsByTagName("*"):
        tag = element.localName or ""
        is_link = element.getAttribute("TargetMode") == "External"
        for name in ("Target",) if is_link else _WORDY_ATTRIBUTES.get(tag, ()):
            if (new := secret.removed_from_output(old := element.getAttribute(name))) != old:
                # Brackets mean something in a link and in a number's format.
                element.setAttribute(name, new.replace(REDACTED, "REDACTED") if is_link or tag == "numFmt" else new)
                is_changed = True
        if tag != "t" and (tag in _WORDS or tag in ("p", "br", "si")):
            words.append(document.createTextNode("\n"))  # Parts the texts on its two sides, and is in no element.
        for text in (node for node in element.childNodes if isinstance(node, minidom.Text)):
            if text.data == LEFT_TO_RIGHT_MARK:  # We may have put it in the middle of the secret.
                continue
            if tag in _WORDS and not (tag == "v" and re.fullmatch(r"[\d.Ee+-]+", text.data)):
                words.append(text)
            elif tag not in _NOT_THE_USERS:
                still_holds = still_holds or secret.is_in(text.data)
    is_changed = _redact_runs(words, secret) or is_changed
    return Redacted(document.toxml("UTF-8", standalone=True) if is_changed else part, still_holds)


def _redact_runs(runs: list[minidom.Text], secret: Secret) -> bool:
    """PowerPoint parts a word in several runs wherever it was edited or spell-checked."""
    texts = [run.data for run in runs]
    places = secret.places_in_output("".join(texts))
    for run, offset, text in zip(runs, accumulate(map(len, texts), initial=0), texts, strict=False):
        for start, end in reversed(places):
            if start < offset + len(text) and end > offset:
                head = run.data[: start - offset] + REDACTED if start >= offset else ""
                run.data = head + run.data[end - offset :]
    return bool(places)
