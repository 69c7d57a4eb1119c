"""The short texts in a problem file: domains such as `0..9`, sums such as `2*x + 1`, and comparisons."""

from __future__ import annotations

import json
import re
from unicodedata import normalize

from ....core.text import Message, clip
from .problem import Comparison, Domain, Sum

# CP-SAT counts in 64 bits, and compares objectives as floats, which hold whole numbers exactly up to 2**53.
MAX_VALUE, MAX_SUM = 10**12, 10**15

NAME = r"[^\W\d]\w*"
_NUMBER = r"[0-9]{1,30}"
_RANGE = re.compile(rf"(-?{_NUMBER})(?: ?\.\. ?(-?{_NUMBER}))?")
_TERM = re.compile(rf"([-+ ]*)(?:(?:({_NUMBER}) ?\* ?)?({NAME})(?: ?\* ?({_NUMBER}))?|({_NUMBER})) ?(?=[-+]|$)")
_SIGN = re.compile(r"(<=|>=|!=|==|<|>|=)")
_ALSO_TYPED = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*"})


class Mistake(Exception):
    """Whoever catches it knows the place."""


def quoted(value: object) -> str:
    return f"`{clip(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str), 80)}`"


def whole_number(value: object) -> int:
    if type(value) is not int:
        raise Mistake(f"{quoted(value)} is not a whole number")
    if abs(value) > MAX_VALUE:
        raise Mistake(f"a value may be at most {MAX_VALUE:,} either side of 0")
    return value


def read_domain(value: object) -> Domain:
    if isinstance(value, list):
        raise Mistake('a list could mean a range or a choice; write "0..9" for the one, or "0, 9" for the other')
    text, domain = _plain(value), []
    for part in ("0..1" if text.lower() == "bool" else text).split(","):
        if not (match := _RANGE.fullmatch(part.strip())):
            raise Mistake(f'{quoted(value)} is no domain such as "0..9", "1, 3, 5..7" or "bool"')
        low, high = whole_number(int(match[1])), whole_number(int(match[2] or match[1]))
        if low > high:
            raise Mistake(f"{quoted(part)} is empty; put the smaller number first")
        domain.append((low, high))
    return domain


class Notation:
    def __init__(self, variables: dict[str, Domain]) -> None:
        self._ends = {name: (min(domain)[0], max(high for _, high in domain)) for name, domain in variables.items()}
        self._spellings = {_plain(name): name for name in variables}

    def variable(self, value: object) -> str:
        if (name := _plain(value)) not in self._spellings:
            raise Mistake(Message("{value} is not among the variables", value=quoted(value)))
        return self._spellings[name]

    def sum(self, value: object) -> Sum:
        return self._difference(_plain(value), "0")

    def single(self, value: object) -> Sum:
        """What CP-SAT calls affine."""
        if len((found := self.sum(value)).terms) > 1:
            raise Mistake(f"{quoted(value)} may name only one variable; give the sum a variable of its own")
        return found

    def comparison(self, value: object) -> Comparison:
        """Or `x` and `not x`, for a variable that is 0 or 1."""
        text = _plain(value)
        if literal := re.fullmatch(rf"(not )?({NAME})", text):
            low, high = self._ends[name := self.variable(literal[2])]
            if low < 0 or high > 1:
                raise Mistake(f"`{name}` is no bool; compare it, as in `{name} >= 1`")
            return Comparison(Sum({name: 1}, 0 if literal[1] else -1), "==")
        if len(parts := _SIGN.split(text)) != 3:
            raise Mistake(f"{quoted(value)} needs exactly one of ==, !=, <=, >=, < and >")
        return Comparison(self._difference(parts[0], parts[2]), "==" if parts[1] == "=" else parts[1])

    def span(self, total: Sum) -> tuple[int, int]:
        """The least and the most that it can come to."""
        ends = [[factor * end for end in self._ends[name]] for name, factor in total.terms.items()]
        return total.constant + sum(map(min, ends)), total.constant + sum(map(max, ends))

    def _difference(self, left: str, right: str) -> Sum:
        terms: dict[str, int] = {}
        constant = reach = 0
        for side, text in ((1, left.strip()), (-1, right.strip())):
            at = 0
            while at < len(text) or not at:
                if not (term := _TERM.match(text, at)):
                    rest = quoted(text[at:]) if text else "an empty sum"
                    raise Mistake(f"cannot read {rest}; write whole numbers and variables, as in `2*x - y + 3`")
                signs, before, name, after, number = term.groups()
                factor, at = side * (-1) ** signs.count("-") * int(before or number or 1) * int(after or 1), term.end()
                if name:
                    name = self.variable(name)
                    terms[name] = terms.get(name, 0) + factor
                else:
                    constant += factor
                reach += abs(factor) * (max(1, *map(abs, self._ends[name])) if name else 1)
        if reach > MAX_SUM:
            raise Mistake(f"its terms could add up to more than {MAX_SUM:,}; narrow the domains, or use a larger unit")
        return Sum({name: factor for name, factor in terms.items() if factor}, constant)


def _plain(value: object) -> str:
    """As a Chinese keyboard or a word processor may have typed it, too."""
    if type(value) not in (str, int):
        raise Mistake(f"{quoted(value)} is neither text nor a whole number")
    wide = re.sub("[！-～]", lambda match: normalize("NFKC", match[0]), normalize("NFC", str(value)))
    return " ".join(wide.translate(_ALSO_TYPED).split())
