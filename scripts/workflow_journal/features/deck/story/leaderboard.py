"""A sweep as one slide: its settings side by side, by their result."""

from __future__ import annotations

from binascii import crc32

from ....core.numbers import digits_apart
from ....core.records import Json, Record
from ....core.text import clip
from ....journal.event import Event
from ....journal.params import write_params
from ...experiments.ranking import Setting
from ...experiments.table import reading_text, shared_params
from ..layout.pages import lays_out
from ..readings import shortened
from ..slides import Row, Slide, Text, bold, one_line, phrase
from ..source import Source
from ..sweeps import Sweep
from .tables import with_zeros
from .text import citation, filled, is_title, joined, marks, name_of, notes, portable, within_pages

_MOST_BARS, _MOST_ROWS = 12, 10
_MOST_PARAMS, _MOST_VALUES, _LONGEST_CELL = 4, 3, 48


class Leaderboard(Record):
    runs: list[Event]
    stand_in: Event  # Speaks for all the runs wherever events are listed: the leading one, titled as the slide is.
    slide: Slide


class _Contender(Record):
    """One run, or several that differ only in their seed."""

    setting: Setting
    runs: list[Event]
    params: Json  # Those that its runs share.
    place: str  # Such as `highest`.


def leaderboard(sweep: Sweep, source: Source) -> Leaderboard:
    board = _Board(sweep, source)
    everyone = board.ranked + board.unranked
    whole = board.table(len(everyone))._replace(kind="appendix") if _MOST_ROWS < len(everyone) <= _MOST_BARS else None
    slide = board.chart() or next(filter(lays_out, filter(None, [whole])), None)  # In smaller type, all of them fit.
    slide = slide or within_pages(board.table, min(len(everyone), _MOST_ROWS), 1)[0]
    runs, leader = [run for run in sweep.runs.values() if run.ref not in sweep.guests], everyone[0].runs[0]
    unsaid: Json = dict.fromkeys(("phenomenon", "cause", "action", "verify", "metrics", "body", "verdict_note"), "")
    stand_in = leader._replace(
        **unsaid,
        id=runs[-1].id,
        title=board.title,
        verdict="WARN" if leader.verdict == "WARN" else None,
        sweep="" if sweep.is_comparison else runs[-1].sweep,
        slides=[],
        artifacts=[],
        params={},
    )
    return Leaderboard(runs, stand_in, slide)


class _Board:
    def __init__(self, sweep: Sweep, source: Source) -> None:
        self._sweep, self._source, self._say = sweep, source, source.say
        once: dict[str, _Contender] = {}  # A run that was repeated with the same result takes one row.
        for setting, reading in sweep.ranking.ranked:
            one = self._contender(setting, self._place(reading.mean))
            once.setdefault(repr((one.runs[0].title, one.params, reading)), one)
        self.ranked = list(once.values())
        self.unranked = [self._contender(setting, "") for setting in sweep.ranking.others]
        everyone = self.ranked + self.unranked
        names = dict.fromkeys(name for one in everyone for name in one.params)
        self._varied = [name for name in names if len({_param(one, name) for one in everyone}) > 1]
        distinct = {tuple(_param(one, name) for name in self._varied) for one in everyone}
        titled = {(one.runs[0].title, *(_param(one, name) for name in self._varied)) for one in everyone}
        self._needs_titles, self._has_twins = len(distinct) < len(titled), len(titled) < len(everyone)
        self.title = self._headline()

    def chart(self) -> Slide | None:
        """Only where bars leave nothing unsaid: one value, and no run with a verdict to heed."""
        ranked, names, runs = self.ranked, self._sweep.names, self._sweep.runs.values()
        is_plain = not any(run.verdict == "WARN" or run.dead_end or run.doubted or run.sampled for run in runs)
        if not is_plain or self.unranked or len(names) > 1 or not 1 < len(ranked) <= _MOST_BARS:
            return None
        labels = shortened(list(map(self._label, ranked)))
        rows = [
            (_cell(label, one), phrase(value))
            for one, label, value in zip(ranked, labels, _values(ranked, names[0]), strict=True)
        ]
        slide = self._slide("chart", ranked)._replace(tables=((((), phrase(names[0])), *rows),))
        return slide if len({row[0] for row in rows}) == len(rows) and lays_out(slide) else None

    def table(self, most: int) -> Slide:
        say, shown = self._say, self._chosen(most)
        varied, names = self._varied[:_MOST_PARAMS], self._sweep.names[:_MOST_VALUES]
        columns = (
            []
            if varied and not (self._needs_titles or self._has_twins)
            else [(say("Run"), [self._name(one) for one in shown])]
        )
        columns += [(name, shortened([_param(one, name) for one in shown])) for name in varied]
        columns += [(name, _values(shown, name)) for name in names]
        rows: list[Row] = [
            (*(_cell(cells[place], one) for _, cells in columns), self._result(one)) for place, one in enumerate(shown)
        ]
        gaps = (place for place, (one, due) in enumerate(zip(shown, self.ranked, strict=False)) if one is not due)
        if gap := next(gaps, 0):
            rows.insert(gap, (phrase("…"), *[()] * len(columns)))
        hidden = len(self._varied) - len(varied) + len(self._sweep.names) - len(names)
        table = filled([*(name for name, _ in columns), say("Result")], rows)
        return self._slide("table", shown, hidden)._replace(tables=(table,))

    def _contender(self, setting: Setting, place: str) -> _Contender:
        runs = [self._sweep.runs[run.ref] for run in setting.runs]
        return _Contender(setting, runs, shared_params(runs), place)

    def _place(self, mean: float) -> str:
        say, ranked = self._say, self._sweep.ranking.ranked
        first, last = ranked[0][1].mean, ranked[-1][1].mean
        if first == last:
            return ""
        if self._sweep.has_direction:
            return say("best") if mean == first else ""
        return say("highest") if mean == first else say("lowest") if mean == last else ""

    def _slide(self, kind: str, shown: list[_Contender], hidden_columns: int = 0) -> Slide:
        say, every, runs = self._say, self._sweep.runs.values(), [run for one in shown for run in one.runs]
        failed = sum(run.verdict == "FAIL" for run in every)
        partial = say("{shown} of {count} runs shown", shown=len(runs), count=f"{len(every):,}")
        remarks = (
            partial if len(runs) < len(every) else "",
            say("Means over seeds, ± sd") if any(one.setting.counted[1:] for one in shown) else "",
            say("{count} failed", count=f"{failed:,}") if failed else "",
            say("Columns: +{count} more in the notes", count=hidden_columns) if hidden_columns else "",
        )
        first, *_ = every
        name = first.title if len({run.title for run in every}) == 1 else first.sweep.replace("#sweep", "")
        kicker = joined(
            phrase(say("Comparison") if self._sweep.is_comparison else say("Sweep")), phrase(portable(name))
        )
        key = f"{first.phase} {first.sweep}"
        footer = joined(*map(phrase, remarks), citation(runs, say))
        return Slide(
            kind, phrase(self.title), (), (), (), kicker, footer, notes(runs, say), f"sweep-{crc32(key.encode()):x}"
        )

    def _chosen(self, most: int) -> list[_Contender]:
        """With no direction, either end may be the good one, so both are shown. So are a few that have no rank."""
        ranked = self.ranked
        others = self.unranked[: max(most // 4, most - len(ranked))]
        room = min(most - len(others), len(ranked))
        bottom = 0 if self._sweep.has_direction else room // 2
        return [*ranked[: room - bottom], *ranked[len(ranked) - bottom :], *others]

    def _result(self, one: _Contender) -> Text:
        say, seeds = self._say, len(one.setting.counted)
        flags = dict.fromkeys(marks(run, self._source) for run in one.runs)
        return joined(phrase(one.place), phrase(say("{count} seeds", count=seeds) if seeds > 1 else ""), *flags)

    def _name(self, one: _Contender) -> str:
        return name_of(one.runs[0], self._say) if self._needs_titles else f"#{one.runs[0].ref}"

    def _label(self, one: _Contender) -> str:
        params = write_params({name: one.params[name] for name in self._varied if name in one.params})
        parts = (name_of(one.runs[0], self._say) if self._needs_titles else "", params)
        return portable(one_line(", ".join(filter(None, parts)))) or f"#{one.runs[0].ref}"

    def _headline(self) -> str:
        say, ranked, ranking = self._say, self.ranked, self._sweep.ranking
        total = f"{len(self._sweep.runs):,}"
        if all(run.verdict == "FAIL" for run in self._sweep.runs.values()):
            return say("All {count} runs failed", count=total)
        if not ranked:
            return say("{count} runs, with no number to compare", count=total)
        told = {
            "metric": clip(ranking.name, _LONGEST_CELL),
            "count": f"{sum(len(one.runs) for one, _ in ranking.ranked):,}",
        }
        if not ranked[0].place:
            [value] = _values(ranked[:1], ranking.name)
            return say("{metric} was {value} in {count} of {total} runs", value=value, total=total, **told)
        first, last = ([one for one in ranked if one.place == end.place] for end in (ranked[0], ranked[-1]))
        top, _, bottom = _values([first[0], ranked[len(first)], last[0]], ranking.name)

        def naming(labels: list[str]) -> str:
            one, other = (
                say("{run} and {count} more", run=label, count=len(ties) - 1) if ties[1:] else label
                for label, ties in zip(labels, (first, last), strict=True)
            )
            if not self._sweep.has_direction:
                ends = {"high": top, "first": one, "low": bottom, "last": other}
                return say("{metric} in {count} runs: highest {high} ({first}), lowest {low} ({last})", **ends, **told)
            claim = say("Best {metric} of {count} runs: {value} ({run})", value=top, run=one, **told)
            if ranking.ranked[0][0].lost:
                return say("{claim}, but its other seeds failed", claim=claim)
            is_narrow = ranking.lead and ranking.is_within_spread
            return say("{claim}, but its lead is within the spread", claim=claim) if is_narrow else claim

        # Runs are named by their settings where those fit a title.
        full = naming(shortened([self._label(first[0]), self._label(last[0])]))
        return full if is_title(full) else naming([f"#{ties[0].runs[0].ref}" for ties in (first, last)])


def _cell(words: str, one: _Contender) -> Text:
    words = clip(one_line(portable(words)), _LONGEST_CELL)
    return bold(phrase(words)) if one.place else phrase(words)


def _param(one: _Contender, name: str) -> str:
    """As the journal writes it."""
    return write_params({"name": one.params[name]}).removeprefix("name=") if name in one.params else ""


def _values(contenders: list[_Contender], name: str) -> list[str]:
    readings = [one.setting.reading(name) for one in contenders]
    digits = digits_apart(reading.mean for reading in readings if reading)
    texts = [reading_text(reading, digits) if reading else "" for reading in readings]
    is_exact = (not reading or text == str(reading.mean) for reading, text in zip(readings, texts, strict=True))
    return [text if exact else with_zeros(text, digits) for text, exact in zip(texts, is_exact, strict=True)]
