"""Which runs are one setting, which way is better, and so which is best."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ...core.records import Json, Record
from ...journal.entry import Entry
from ...store.cache import State
from ...store.project import Project
from ...workspace.checkout import Memo
from .model import Run
from .sameness import differences

_ROWS_TRIED = 20
_COUNT_OF_RUNS = r"(?i)(?:\b(?:run|trial|rep|repeat) ?|#|第)\d+"
_SEED = r"(?i)(?:.*[_./-])?(?:seed|random[_-]state)"


class Reading(Record):
    """One name's value in a setting."""

    mean: float
    sd: float | None  # Across seeds, or as it was logged.
    unit: str


class Setting(Record):
    """Runs that differ only in their seed, or a single run."""

    runs: list[Run]
    counted: list[Run]  # One of each seed. Running one again adds no evidence.
    lost: Sequence[Run]  # Its other seeds, which failed or gave no value to rank by.

    def reading(self, name: str) -> Reading | None:
        if len(self.counted) == 1:
            value = self.counted[0].value(name)
            return Reading(value["value"], value.get("sd"), value["unit"]) if value else None
        values = [value for run in self.counted if (value := run.value(name))]
        if len(values) < len(self.counted) or any(one["unit"] != values[0]["unit"] for one in values):
            return None
        from statistics import mean, stdev

        numbers = [one["value"] for one in values]
        return Reading(mean(numbers), stdev(numbers), values[0]["unit"])

    @property
    def is_failure(self) -> bool:
        return self.runs[0].verdict == "FAIL"


class Ranking(Record):
    name: str
    better: str  # "max" or "min"
    ranked: list[tuple[Setting, Reading]]  # Best first.
    others: list[Setting]  # They failed, lack the name, or have it in another unit.

    @property
    def lead(self) -> float | None:
        return abs(self.ranked[0][1].mean - self.ranked[1][1].mean) if len(self.ranked) > 1 else None

    @property
    def spread(self) -> float:
        return max((reading.sd or 0 for _, reading in self.ranked[:2]), default=0)

    @property
    def is_within_spread(self) -> bool:
        """A tie is too."""
        return self.lead is not None and self.lead <= self.spread


def is_seed(name: str) -> bool:
    return bool(re.fullmatch(_SEED, name))


def settings_of(state: State, runs: list[Run], name: str = "") -> list[Setting]:
    """In the order of their first runs. A seed that failed, or lacks `name`, stands apart from the others."""
    settings, kin = list[Setting](), dict[object, list[tuple[str, Run, str]]]()
    for run in runs:
        may_be_seeded = "seed" in (text := run.params.lower()) or "random" in text
        if may_be_seeded and (found := _apart_from_seed(entry := state.entry(run.n), run)):
            shared, seed = found
            kin.setdefault(shared, []).append((seed, run, entry.fields["title"]))
        else:
            settings.append(Setting([run], [run], ()))
    if not kin:
        return settings
    settings += [one for seeded in kin.values() for alike in _by_title(seeded) for one in _settings_among(alike, name)]
    place = {run.n: index for index, run in enumerate(runs)}
    return sorted(settings, key=lambda setting: place[setting.runs[0].n])


def _by_title(seeded: list[tuple[str, Run, str]]) -> Iterable[list[tuple[str, Run]]]:
    """`ResNet18` and `ResNet50` are two things. A title may still hold its seed, or a count of runs."""
    seeds, groups = {one for seed, *_ in seeded for one in seed.split()}, dict[str, list[tuple[str, Run]]]()
    for seed, run, title in seeded:
        title = re.sub(_COUNT_OF_RUNS, "", title)
        title = re.sub(r"\d+(?:\.\d+)?", lambda number: "" if number[0] in seeds else number[0], title)
        groups.setdefault(title, []).append((seed, run))
    return groups.values()


def _settings_among(seeded: list[tuple[str, Run]], name: str) -> list[Setting]:
    """A seed that gives other numbers when run again differed in something unseen, so it starts a new row."""
    rows: list[dict[str, list[Run]]] = []
    broken: list[tuple[str, Run]] = []
    for seed, run in seeded:
        if run.verdict == "FAIL" or (name and not run.value(name)):
            broken.append((seed, run))
            continue
        fitting = (row for row in rows[-_ROWS_TRIED:] if _fits(row, seed, run, name))
        if not (row := next(fitting, None)):
            rows.append(row := {})
        row.setdefault(seed, []).append(run)
    settings = []
    for row in rows:
        members, lost = (
            [run for same in row.values() for run in same],
            [run for seed, run in broken[-_ROWS_TRIED:] if seed not in row],
        )
        if len(row) > 1:
            settings.append(Setting(members, [same[-1] for same in row.values()], lost))
        else:
            settings += [Setting([run], [run], lost) for run in members]
    return settings + [Setting([run], [run], ()) for _, run in broken]


def _fits(row: dict[str, list[Run]], seed: str, run: Run, name: str) -> bool:
    if seed in row:
        return not differences(row[seed][0].values, run.values)
    units = [(one.value(name) or {}).get("unit") for one in (run, next(iter(row.values()))[0])]
    return units[0] == units[1]


def _apart_from_seed(entry: Entry, run: Run) -> tuple[object, str] | None:
    """What a run shares with its other seeds, and its own. A parameter that names its output may follow the seed."""
    from ...journal.params import read_params

    params = read_params(run.params)
    seeds = [str(params[name]) for name in params if is_seed(name)]
    if not seeds:
        return None
    outputs = entry.fields.get("artifacts", ())
    rest = [
        (name, repr(value))
        for name, value in sorted(params.items())
        if not is_seed(name) and not (isinstance(value, str) and any(_names(value, path) for path in outputs))
    ]
    code = sorted(entry.links.get("inputs", {}).items()) or [entry.fields.get("commit")]
    return (run.sweep, *rest, *code), " ".join(seeds)


def _names(value: str, path: str) -> bool:
    """Whether it is that file, or its folder. `svm` is not, though the run wrote `svm/scores.csv`."""
    value = value.replace("\\", "/").removeprefix("./").rstrip("/")
    return any(map(str.isdigit, value)) and ("/" in value or "." in value) and f"/{value}/" in f"/{path}/"


def comparable(settings: list[Setting], name: str) -> list[Reading | None]:
    """Each one's reading, unless it failed. Units are never converted, so only the commonest one counts."""
    readings = [None if setting.is_failure else setting.reading(name) for setting in settings]
    [(unit, _)] = Counter(reading.unit for reading in readings if reading).most_common(1) or [("", 0)]
    return [reading if reading and reading.unit == unit else None for reading in readings]


def rank(settings: list[Setting], name: str, better: str) -> Ranking:
    """Of two that tie, the earlier leads."""
    read = list(zip(settings, comparable(settings, name), strict=True))
    ranked = [(setting, reading) for setting, reading in read if reading]
    ranked.sort(key=lambda pair: pair[1].mean, reverse=better == "max")
    for setting, _ in ranked:
        if len(setting.runs) > 1:
            setting.runs.sort(key=lambda run: (run.value(name) or {})["value"], reverse=better == "max")
    others = [setting for setting, reading in read if not reading]
    return Ranking(name, better, ranked, sorted(others, key=lambda setting: setting.is_failure))


def names_in(runs: list[Run]) -> dict[str, str]:
    """Each name in lower case, with its commonest spelling. The commonest come first."""
    names: dict[str, str] = {}
    for name, _ in Counter(name for run in runs for name in run.values).most_common():
        names.setdefault(name.casefold(), name)
    return names


def leading_name(runs: list[Run]) -> str:
    """To sort by when nobody has said: the commonest that varies, apart from parameters that a script printed."""
    from ...journal.params import read_params

    params = {name.casefold() for run in runs[-5:] for name in read_params(run.params)}
    names = [name for folded, name in names_in(runs).items() if folded not in params]
    return next(
        (name for name in names if len({str(run.value(name)) for run in runs} - {"None"}) > 1),
        names[0] if names else "",
    )


def known_direction(project: Project, runs: list[Run]) -> tuple[str, str] | None:
    """The name to rank these by, and which way. None until someone has said."""
    told = directions(project)
    names = names_in(runs) if told else {}
    return next(((names[name], better) for name, better in told.items() if name in names), None)


def directions(project: Project) -> dict[str, str]:
    """`max` or `min` for each name in lower case: what was last said here first, then the settings."""
    told: Json = _memo(project).kept("better", "") or {}
    for better in ("max", "min"):
        for name in project.settings.value("compare", better):
            told.setdefault(name.casefold(), better)
    return told


def remember(project: Project, name: str, better: str) -> None:
    before: Json = _memo(project).kept("better", "") or {}
    if next(iter(before.items()), None) != (name.casefold(), better):
        before.pop(name.casefold(), None)
        _memo(project).put("better", "", {name.casefold(): better, **before})


def _memo(project: Project) -> Memo:
    """In a sandbox that keeps .git read-only, the cache has to do."""
    repository = project.repository
    return project.memo if repository and not os.access(repository.common_dir, os.W_OK) else Memo(project.kept_folder)
