"""Each number on a slide is a recorded value, perhaps rounded, or a count that is labelled as one."""

import random
import re

import pytest

from deck_support import Deck, error_bars

NAMES = ("recall", "loss", "depth", "wait", "gaps", "skill", "bias")
WORDS = ("gauge", "pier", "datum", "tide", "mount", "潮位", "校正")
NUMBER = re.compile(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?", re.ASCII)
# References, dates and places in a sequence; then counts, each with the words that say what it counts.
NO_VALUES = re.compile(
    r"#\d+|\d{4}-\d\d-\d\d|Phase \d|\(\d+/\d+\)"
    r"|(?:\d+ of )?\d+ (?:runs|rows|columns|readings|shown|failed|more|tasks|acceptance|not shown)"
)


class Journal:
    """Makes up events, and remembers their numbers. No two are alike at any rounding that a slide uses."""

    def __init__(self, wf, seed):
        self.wf, self.dice, self.standing = wf, random.Random(seed), []
        self.wholes = iter(self.dice.sample(range(1000, 9000, 3), 2000))

    def number(self):
        whole = next(self.wholes)
        value = self.dice.choice([whole, whole / 10, (whole + self.dice.random()) / 10_000, -whole / 100])
        self.standing.append(value)
        return value

    def words(self, most=8):
        words = self.dice.choices(WORDS, k=self.dice.randint(1, most))
        return " ".join(words + [str(self.number())] * (self.dice.random() < 0.3))

    def metric(self, name):
        form = self.dice.choice(["{}", "{}", "{} ms", "{} → {}", "{} ms -> {} ms", "{}%", "~{}", "±"])
        if form == "±":
            self.standing.append(0.25)
            return f"{name} {self.number()} ± 0.25"
        return f"{name} " + form.format(*(self.number() for _ in range(form.count("{}"))))

    def table(self):
        columns, path = self.dice.sample(NAMES, self.dice.randint(1, 7)), f"{self.dice.getrandbits(40):x}x.csv"
        names = [f"s{n}" for n in range(self.dice.choice([2, 5, 14]))]
        rows = [["site", *columns], *([name, *(str(self.number()) for _ in columns)] for name in names)]
        self.wf.write(f"t{path}", "\n".join(map(",".join, rows)))
        return f"t{path}"

    def event(self):
        makers = {
            **dict.fromkeys(("phenomenon", "cause", "action", "verify"), lambda: self.words(30)),
            "metrics": lambda: "; ".join(map(self.metric, self.dice.sample(NAMES, self.dice.randint(1, 6)))),
            "slides": lambda: [self.words()],
            "artifacts": lambda: [self.table()],
            "verdict": lambda: self.dice.choice(["PASS", "WARN", "FAIL"]),
        }
        return {"title": self.words(), **{name: make() for name, make in makers.items() if self.dice.random() < 0.4}}

    def sweep(self):
        names = self.dice.sample(NAMES, self.dice.randint(1, 4))
        return [
            {"title": "Fit", "params": {"rate": self.number()}, "metrics": {name: self.number() for name in names}}
            for _ in range(self.dice.choice([0, 3, 12, 20]))
        ]


def is_among(shown, values):
    digits, _, exponent = shown.replace(",", "").partition("e")
    slack = 0.5001 * 10 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return any(abs(float(shown.replace(",", "")) - value) <= min(slack, abs(value) / 1000) for value in values)


@pytest.mark.parametrize("seed", range(12))
def test_every_number_was_recorded_and_still_stands(wf, seed):
    journal = Journal(wf, seed)
    wf.log_many([journal.event() | {"metrics": journal.metric("recall")}])
    wf("retract", "1")
    journal.standing.clear()
    wf.log_many([*(journal.event() for _ in range(journal.dice.randint(1, 14))), *journal.sweep(), journal.event()])
    most = journal.dice.choice([6, 12, 20])
    deck = Deck(wf, "--max-slides", most)

    texts = (text for slide in deck.slides for text in slide.element.xpath(".//a:p[not(a:fld)]"))
    lines = ("".join(one.text or " " for one in text.xpath(".//a:t | .//a:br")) for text in texts)
    shown = [number for line in lines for number in NUMBER.findall(NO_VALUES.sub("", line))]
    for chart in deck.charts:
        shown += [str(value) for series in chart.series for value in series.values]
        shown += [str(reach) for side in error_bars(chart) for reach in side if reach]
        shown += [number for name in chart.plots[0].categories for number in NUMBER.findall(NO_VALUES.sub("", name))]
    assert shown and [number for number in shown if not is_among(number, journal.standing)] == []
    assert len(deck.slides) <= most
