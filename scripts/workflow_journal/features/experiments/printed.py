"""The numbers that a program prints: `name: 0.9`, `name=0.9`, and lines of JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from ...core.masking import is_secret
from ...journal.metrics import is_named_like_text, read_metrics

MOST_NAMES = 500

# It takes all of a date, a version or `2m 35s`, so that the reader of metrics refuses that whole.
_TOKEN = r"[-+]?\$?\.?\d(?:[A-Za-z0-9_.%/+:µ-]|,(?=\d{3}\b)|(?:(?<=\d[hm])|(?<=\dmin)) (?=\d))*"
_UNIT = r" ?(?:%|(?:[mµun]?s|secs?|seconds|mins?|minutes|h|hours|[KMGT]i?B|\w{1,8}/s(?:ec)?)\b(?! ?[=:])|[萬万億亿秒])"
_FIGURE = rf"{_TOKEN}(?:{_UNIT})?(?: ?\(?(?:±|\+/-) ?{_TOKEN}\)?)?(?:{_UNIT})?|-?(?i:nan|inf(?:inity)?)\b"
_WRAPPER = r"(?:np\.\w+|tensor|array)\(\[?(?=[^,\n]{0,80}(?:\)|, \w+=))|'(?=-?\d+\.\d[\de-]*')|\d+/\d+ \((?=[\d.]+%\))"
_PAIR = rf"([:=：](?<![=<>!:][:=])[ \t]*)(?:{_WRAPPER})?({_FIGURE})"

_WORD = r"(?:[^\W\d](?:[\w/@.^²-]|'s)*+|\[\w+\]|\([\w .%@-]{1,20}\))"
_NAME = rf"""(?:"([^"\n]{{1,80}})"|'([^'\n]{{1,80}})'|(?<![\w=./\\@'^-])({_WORD}(?: ?{_WORD}| \d++){{0,11}}))[ \t]*\Z"""
_DATA = r"(?i:train(?:ing)?|val(?:id|idation)?|dev|test|eval)"  # Which data a number is of.
_ASSIGNED = rf"(?<![\w/@.^-])(?:\[?(?:{_DATA}|best|mean)\]? )?[\w/@.^²-]+\Z"
_LEVEL = r"\[?(?:DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)\]?"
_COUNTER = r"(?i:epoch|ep|step|it|iter|iteration|batch|fold|round|trial|run|gen|generation|episode|update|seed) ?\d+"
_LEAD_IN = rf"^(?:.*\b)?(?:{_COUNTER}|{_LEVEL}|第\d+\w) ?(?=\D|$)"
_NO_NAME = r".*[a-z](?:Error|Exception|Warning)|(?:.* )?localhost|.*\.(?:py|[cm]?js|com|org|net|io)"

# Errors and warnings quote source code, and argparse gives the script's own options.
_NO_RESULT = (
    r'\bNamespace\(.*|  File ".*", line \d.*(?:\n+    .*)*|\n[\w.]+(?:Error|Exception): .*|Warning: .*(?:\n+  .*)?'
)
_LINE_OF_DATA = rf"\n[ \t]*\[?({_DATA})[\]:][ :]+(?=[^\W\d])(.*)"
_SCORES = ("loss", "acc", "accuracy", "auc", "f1", "precision", "recall")  # Logs give these with no sign between.


class Printed:
    """Keeps the last figure of each name, in flat memory."""

    def __init__(self) -> None:
        self.figures: dict[str, str] = {}
        self.has_dropped = False

    def read(self, text: str) -> None:
        """Whole lines."""
        pieces = re.split(_PAIR, _as_pairs(text))
        # A log repeats its lines, so most of the work is spared by reading each distinct lead-in once.
        leads = [*zip(pieces[:-1:3], pieces[1::3], strict=True)]
        last, found = dict(zip(leads, pieces[2::3], strict=True)), dict[str, str]()
        for lead in dict.fromkeys(reversed(leads)):
            name = _name(lead[0].rpartition("\n")[2][-100:], lead[1])
            if name and name not in found and (figure := _figure(last[lead])):
                found[name] = figure
            if len(found) > MOST_NAMES:
                break
        for name in reversed(found):
            self.figures.pop(name, None)
            self.figures[name] = found[name]
        for name in [*self.figures][:-MOST_NAMES]:
            del self.figures[name]
            self.has_dropped = True


def _as_pairs(text: str) -> str:
    """With each result as a name, a sign and a number."""
    text = "\n" + text
    if any(sign in text for sign in ("Namespace(", '  File "', "Error: ", "Exception: ", "Warning: ")):
        text = re.sub(_NO_RESULT, "", text)
    if '{"' in text:
        text = re.sub(r'(?m)^[ \t]*\{".*\}', _json_pairs, text)
    for score in _SCORES:
        if f"{score} " in text:
            text = re.sub(rf"{score} (?=\d+\.\d+%?(?:[,;|\n]| \|| \S+ [\d.]))", f"{score}: ", text)
    return re.sub(_LINE_OF_DATA, _with_data_named, text)


def _with_data_named(line: re.Match[str]) -> str:
    """`Val: loss=1 acc=2` must not overwrite what `Train:` gave."""
    return "\n" + re.sub(r"(?<![\w/@.^-])(?=[^\W\d][\w/@.^-]*[=:])", f"{line[1]} ", line[2])


def _json_pairs(line: re.Match[str]) -> str:
    try:
        return "\n".join(_numbers_in(json.loads(line[0]), ""))
    except (ValueError, RecursionError):
        return line[0]


def _numbers_in(data: dict[str, object], within: str) -> Iterator[str]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _numbers_in(value, f"{within}{name}.")
        elif type(value) in (int, float):
            yield f'"{within}{name}": {value}'


@lru_cache(1000)
def _name(lead: str, sign: str) -> str:
    """`Test accuracy: 0.9` has all of its words. `done val loss=0.1` has the last, and one that says of which data."""
    if not (found := re.search(_NAME, lead)):
        return ""
    name = found[1] or found[2] or re.sub(_LEAD_IN, "", found[3])
    if sign[0] == "=" and found[3] and (end := re.search(_ASSIGNED, lead)):
        name = end[0]
    is_place = sign == ":" and ":" in lead.rpartition(" ")[2] and "/" in name  # As in `node:internal/fs:873`.
    is_other = is_place or re.fullmatch(_NO_NAME, name) or is_named_like_text(name) or is_secret(name, "w0rd" * 3)
    return "" if is_other else name


def _figure(text: str) -> str:
    text = text.rstrip(".") if text.count("(") == text.count(")") else text.replace("(", "").replace(")", "")
    if text.lstrip("-").isalpha():
        return text.lower().replace("infinity", "inf")
    metrics, _ = read_metrics(f"x={text}")
    return text if metrics and metrics[0].steps and metrics[0].label == "x" else ""
