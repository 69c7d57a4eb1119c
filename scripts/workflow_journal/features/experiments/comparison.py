"""Which runs are compared, and in what order. `compare` and the report both show this."""

from __future__ import annotations

from ...core.records import Record
from ...store.cache import State
from .model import Run
from .ranking import Ranking, Setting, names_in, rank, settings_of

MOST_COLUMNS = 6  # Of values, and again of parameters.


class Comparison(Record):
    settings: list[Setting]
    ranking: Ranking | None  # None until someone has said which way is better.
    extremes: dict[str, tuple[float, float]]  # Without a ranking, each name's lowest and highest.

    def shown(self, most: int | None = None) -> list[Setting]:
        """Best first, or else in the order of the journal."""
        if self.ranking:
            return [*(setting for setting, _ in self.ranking.ranked), *self.ranking.others][:most]
        return _latest_and_extreme(self.settings, self.extremes, most or len(self.settings))


def compared(state: State, runs: list[Run], name: str, better: str, columns: int = MOST_COLUMNS) -> Comparison:
    settings = settings_of(state, runs, name)
    if name:
        return Comparison(settings, rank(settings, name, better), {})
    return Comparison(settings, None, _extremes(settings, columns))


def sweeps_or_all(runs: list[Run]) -> list[Run]:
    """Where nothing else chooses, events that merely have numbers count only in a journal without sweeps."""
    return [run for run in runs if run.sweep] or runs


def relevant_to(name: str, runs: list[Run]) -> list[Run]:
    """A sweep's run stays though it lacks the name, so that its failure shows."""
    return [run for run in runs if not name or run.sweep or run.value(name)]


def _extremes(settings: list[Setting], columns: int) -> dict[str, tuple[float, float]]:
    """Each name's lowest and highest, where they differ and share a unit."""
    sound = [setting for setting in settings if not setting.is_failure]
    extremes = {}
    for name in [*names_in([run for setting in sound for run in setting.runs]).values()][: 2 * columns]:
        readings = [reading for setting in sound if (reading := setting.reading(name))]
        if len({one.unit for one in readings}) == 1 and len(means := {one.mean for one in readings}) > 1:
            extremes[name] = min(means), max(means)
    return extremes


def _latest_and_extreme(settings: list[Setting], extremes: dict[str, tuple[float, float]], most: int) -> list[Setting]:
    if len(settings) <= most:
        return settings
    places = []
    for name, ends in extremes.items():
        readings = (None if setting.is_failure else setting.reading(name) for setting in settings)
        place_of = {reading.mean: place for place, reading in enumerate(readings) if reading}
        places += [place_of[end] for end in reversed(ends)]
    kept = [*dict.fromkeys([*places, *reversed(range(len(settings)))])][:most]
    return [settings[place] for place in sorted(kept)]
