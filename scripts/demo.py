"""Two weeks of a small data project, told through the real command line from `init` to a deck.

The campus and its meter readings are synthetic. Every figure in the journal is computed from those readings.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import random
import shutil
import subprocess
import sys
from collections.abc import Container, Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean

from PIL import Image, ImageDraw, ImageFont

from workflow_journal.frontends.cli import use_utf8

SCRIPTS = Path(__file__).resolve().parent
PROJECT, MARKER = "campus-energy", ".made-by-the-demo"

Meter = dict[tuple[int, int], float]  # Energy used, by day and hour.
Event = dict[str, object]

# What the story discovers: kW by night and by day, a meter in other units, and fans left running from some day on.
LOADS = {"Library": (24, 118), "Labs": (41, 104), "Offices": (15, 72), "Gym": (21, 58)}
MJ_PER_KWH, FANS_KW, FANS_LEFT_ON = 3.6, 38, 35
WEEKS, EXPORT_LIMIT = 13, 2000
TERM, TRIAL = range(WEEKS * 7), range(97, 104)
NIGHT = (22, 23, 0, 1, 2, 3, 4, 5)
DOLLARS_PER_KWH = 0.15

INK, GREY, GRID, TEAL = "#1B2430", "#65727D", "#E3E8E8", "#0B6E75"


def synthetic_meters() -> dict[str, Meter]:
    chance = random.Random(7)
    meters: dict[str, Meter] = {name: {} for name in LOADS}
    for name, (night, noon) in LOADS.items():
        for day in (*TERM, *TRIAL):
            mood = chance.gauss(1, 0.04)
            for hour in range(24):
                busy = 0 if hour in NIGHT else math.sin(math.pi * (hour - 5) / 17) ** 0.4
                load = night + (noon - night) * busy
                if name == "Library" and hour in NIGHT and FANS_LEFT_ON <= day < TRIAL.start:
                    load += FANS_KW
                if chance.random() > 0.002:  # Meters drop a reading now and then.
                    unit = MJ_PER_KWH if name == "Gym" else 1
                    meters[name][day, hour] = round(load * mood * chance.gauss(1, 0.03) * unit, 1)
    return meters


def mean_load(meter: Meter, days: Container[int], hours: Container[int] = NIGHT) -> float:
    return fmean(energy for (day, hour), energy in meter.items() if day in days and hour in hours)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


class Chart:
    """A 1400 by 900 chart of kW. Pillow does not smooth lines, so it is drawn twice that size and scaled down."""

    LEFT, RIGHT, TOP, BOTTOM = 220, 2720, 330, 1530

    def __init__(self, title: str, across: str, ticks: Sequence[str], highest: float) -> None:
        self.image = Image.new("RGB", (2800, 1800), "white")
        self.pen = ImageDraw.Draw(self.image)
        self.slots, self.ceiling = len(ticks), math.ceil(highest * 1.1 / 20) * 20
        self.text(60, 90, title, INK, 84, "lm")
        self.text(60, 220, "Mean load (kW)", GREY, anchor="lm")
        self.text((self.LEFT + self.RIGHT) / 2, 1720, across, GREY)
        self.text(self.RIGHT, 1720, "Synthetic data", GREY, 48, "rm")
        for level in range(0, self.ceiling + 1, 20):
            self.pen.line([self.LEFT, self.y(level), self.RIGHT, self.y(level)], GRID if level else GREY, 4)
            self.text(self.LEFT - 30, self.y(level), str(level), GREY, anchor="rm")
        for slot, tick in enumerate(ticks):
            self.text(self.x(slot), self.BOTTOM + 70, tick, INK)

    def x(self, slot: float) -> float:
        return self.LEFT + (self.RIGHT - self.LEFT) * (slot + 0.5) / self.slots

    def y(self, load: float) -> float:
        return self.BOTTOM - (self.BOTTOM - self.TOP) * load / self.ceiling

    def text(self, x: float, y: float, words: str, colour: str, size: int = 64, anchor: str = "mm") -> None:
        self.pen.text((x, y), words, colour, ImageFont.load_default(size), anchor)

    def bars(self, loads: Sequence[float], colours: Sequence[str]) -> None:
        for slot, (load, colour) in enumerate(zip(loads, colours, strict=True)):
            self.pen.rectangle([self.x(slot - 0.34), self.y(load), self.x(slot + 0.34), self.BOTTOM], colour)
            self.text(self.x(slot), self.y(load) + 60, f"{load:.0f}", "white")

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.image.resize((1400, 900), Image.Resampling.LANCZOS).save(path)


class Journal:
    """The project's journal, reached only as a user would reach it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.now = folder, datetime.now()

    def run(self, *arguments: str, stdin: str = "") -> str:
        command = [sys.executable, str(SCRIPTS / "workflow.py"), *arguments]
        done = subprocess.run(command, cwd=self.folder, input=stdin, stdout=subprocess.PIPE, encoding="utf-8")
        if done.returncode:
            sys.exit(f"The demo stopped, because `workflow {arguments[0]}` failed.")
        return done.stdout

    def show(self, *arguments: str) -> str:
        print("$ workflow", subprocess.list2cmdline(arguments), flush=True)
        return self.run(*arguments)

    def log(self, days_ago: int, title: str, **fields: object) -> str:
        """Only `log --from` can date an event in the past. What is printed is the everyday form, in short."""
        time = self.now - timedelta(days=days_ago)
        event = {"title": title, "time": time.isoformat(timespec="seconds"), "model": "demo-script", **fields}
        flags = "".join(f" --{name} {fields[name]}" for name in ("verdict", "supersedes") if name in fields)
        print(f'$ workflow log "{title}"{flags} ...', flush=True)
        reply = json.loads(self.run("log", "--from", "-", "--json", stdin=json.dumps(event)))
        return str(reply["events"][0]["ref"])


def plan(journal: Journal) -> None:
    journal.show("init", "--type", "data_analysis", "--lang", "en")
    journal.run("changes", "--accept")  # Our marker is no part of the story.
    journal.show("phase", "name", "Find the waste")
    journal.show("goal", "Find what the campus wastes at night (synthetic data)")
    journal.show("rule", "Never edit data/raw")
    journal.show("criterion", "Under 1% of hours are missing")
    journal.show("criterion", "The largest night load is traced to its cause")
    journal.show("criterion", "The saving is checked against a bill")
    journal.show("task", "done", "T1")
    journal.show("task", "add", "Trace the largest night load and try a fix", "--after", "T3")


def collect(journal: Journal, meters: dict[str, Meter]) -> None:
    for name, meter in meters.items():
        rows = [(day, hour, energy) for (day, hour), energy in meter.items()]
        write_csv(journal.folder / f"data/raw/{name.lower()}.csv", ("day", "hour", "reading"), rows)
    counts = [sum(day in TERM for day, _ in meter) for meter in meters.values()]
    expected, found = len(meters) * len(TERM) * 24, sum(counts)
    cut, whole = (1 - rows / expected for rows in (sum(min(count, EXPORT_LIMIT) for count in counts), found))
    failure = journal.log(
        13,
        "The meter export stops early",
        phenomenon=f"Every building's file ends before week {WEEKS}, with no error.",
        cause=f"The meter portal cuts each export at {EXPORT_LIMIT:,} rows.",
        metrics=f"missing hours {cut:.1%}",
        verdict="FAIL",
        tags="data-source,data-quality",
        task="T2",
    )
    journal.log(
        12,
        "Exporting by month fills the gap",
        phenomenon=f"Every building's file ended before week {WEEKS}, with no error.",
        cause=f"The meter portal cuts each export at {EXPORT_LIMIT:,} rows.",
        action="Export one month at a time, and join the files.",
        verify=f"{found:,} of {expected:,} hourly readings are present.",
        metrics=f"missing hours {cut:.1%} → {whole:.1%}",
        verdict="PASS",
        slides=[f"Exporting by month cut missing hours from {cut:.1%} to {whole:.1%}"],
        artifacts=[f"data/raw/{name.lower()}.csv" for name in meters],
        tags="data-source,data-quality",
        task="T2",
        supersedes=failure,
    )
    journal.show("task", "done", "T2")
    journal.show("criterion", "--met", "1")


def rank(journal: Journal, meters: dict[str, Meter]) -> None:
    def listed(loads: dict[str, float]) -> str:
        return "; ".join(f"{name} {loads[name]:.0f} kW" for name in sorted(loads, key=lambda name: -loads[name]))

    as_read = {name: mean_load(meter, TERM) for name, meter in meters.items()}
    wrong = journal.log(
        11,
        "The gym uses the most at night",
        action="Average each meter from 22:00 to 06:00.",
        metrics=listed(as_read),
        verdict="PASS",
        slides=[f"The gym draws {as_read['Gym']:.0f} kW while it is shut"],
        tags="result",
    )
    loads = as_read | {"Gym": as_read["Gym"] / MJ_PER_KWH}
    names = sorted(loads, key=lambda name: -loads[name])
    write_csv(journal.folder / "results/night_load.csv", ("building", "kw"), [(n, round(loads[n], 1)) for n in names])
    chart = Chart("Load from 22:00 to 06:00", "Building", names, max(loads.values()))
    chart.bars([loads[name] for name in names], [TEAL if name == "Library" else GREY for name in names])
    chart.save(journal.folder / "figures/night_load.png")
    journal.log(
        10,
        "The library leads, not the gym",
        phenomenon="The gym seemed to outdraw the labs and their freezers.",
        cause="The gym's meter counts megajoules, not kWh.",
        action=f"Divide its readings by {MJ_PER_KWH}, and rank the buildings again.",
        verify=f"The gym falls from {as_read['Gym']:.0f} kW to {loads['Gym']:.0f} kW, below the library and the labs.",
        metrics=listed(loads),
        verdict="PASS",
        slides=["The empty library draws more at night than the labs"],
        artifacts="figures/night_load.png,results/night_load.csv",
        tags="cleaning,result,figure",
        task="T3",
        supersedes=wrong,
    )
    journal.show("task", "done", "T3")


def trace(journal: Journal, library: Meter) -> range:
    """Log the week in which the night load stepped up, and return the days since."""
    journal.show("task", "start", "T4")
    weekly = [mean_load(library, TERM[week * 7 : week * 7 + 7]) for week in range(WEEKS)]
    step = max(range(1, WEEKS), key=lambda week: weekly[week] - weekly[week - 1])
    before, after = fmean(weekly[:step]), fmean(weekly[step:])
    chart = Chart("The library at night", "Week of term", [str(week + 1) for week in range(WEEKS)], max(weekly))
    chart.bars(weekly, [GREY] * step + [TEAL] * (WEEKS - step))
    chart.save(journal.folder / "figures/library_weeks.png")
    journal.log(
        8,
        "The fans never left exam mode",
        phenomenon=f"The night load steps up in week {step + 1} and stays there.",
        cause="The fans were set to run all night for exams, and never set back.",
        action=f"Restore the fan timer for a trial of {len(TRIAL)} nights.",
        metrics=f"night load {before:.0f} kW → {after:.0f} kW",
        verdict="PASS",
        slides=[f"Exams ended, but the fans have run all night since week {step + 1}"],
        artifacts="figures/library_weeks.png",
        tags="result,figure",
        task="T4",
    )
    return TERM[step * 7 :]


def try_the_fix(journal: Journal, meters: dict[str, Meter], wasteful: range) -> None:
    library, labs = meters["Library"], meters["Labs"]
    before, after = mean_load(library, wasteful), mean_load(library, TRIAL)
    hours = [(12 + hour) % 24 for hour in range(24)]  # Noon to noon puts the night in the middle.
    old, new = ([mean_load(library, days, [hour]) for hour in hours] for days in (wasteful, TRIAL))
    rows = [(f"{hour:02}:00", round(was), round(now)) for hour, was, now in zip(hours, old, new, strict=True)]
    write_csv(journal.folder / "results/trial.csv", ("Time of day", "Before (kW)", "After (kW)"), rows)
    journal.log(
        1,
        "Restoring the fan timer works",
        action="Stop the fans from 22:00 to 06:00.",
        verify=f"The labs, left alone, moved by {abs(mean_load(labs, TRIAL) / mean_load(labs, wasteful) - 1):.1%}.",
        metrics=f"night load {before:.0f} kW → {after:.0f} kW",
        verdict="PASS",
        slides=[f"One timer setting cut the library's night load by {1 - after / before:.0%}"],
        artifacts="results/trial.csv",
        tags="result",
        task="T4",
    )
    journal.show("task", "done", "T4")
    journal.show("criterion", "--met", "2")

    nightly = [(before - mean_load(library, [day])) * len(NIGHT) for day in TRIAL]
    kwh = fmean(nightly) * 365
    write_csv(
        journal.folder / "results/saving.csv",
        ("Night of the trial", "Energy saved (kWh)"),
        enumerate(map(round, nightly), 1),
    )
    dollars = round(kwh * DOLLARS_PER_KWH, -2)
    journal.log(
        1,
        "What the fix is worth",
        action=f"Scale the trial to a year, at an assumed ${DOLLARS_PER_KWH} a kWh.",
        metrics=f"energy saved {kwh / 1000:.0f} MWh a year; money saved ${dollars:,.0f} a year",
        verdict="PASS",
        slides=[f"The fix saves about ${dollars:,.0f} a year, with nothing to buy"],
        artifacts="results/saving.csv",
        tags="result",
    )
    journal.log(
        0,
        f"The yearly saving rests on {len(TRIAL)} nights",
        phenomenon="The trial covers one week of one season.",
        cause="In humid months the books may need some air at night.",
        action="Keep measuring, and compare with the next bill.",
        metrics=f"worst night {min(nightly):.0f} kWh saved; best night {max(nightly):.0f} kWh saved",
        verdict="WARN",
        slides=["Treat the yearly saving as an estimate until a bill confirms it"],
        artifacts="results/saving.csv",
        tags="result,data-quality",
    )
    journal.show("task", "add", "Check the fan timers in the other buildings", "--criticality", "high")
    journal.show("task", "add", "Measure again in the humid months")
    journal.show("task", "add", "Add an alert for a jump in night load")
    journal.show("blocker", "The library's next bill has not arrived")


def fresh_project(parent: Path) -> Path:
    """Only a folder that holds our marker is ever replaced."""
    folder = parent.resolve() / PROJECT
    try:
        if (folder / MARKER).is_file():
            shutil.rmtree(folder)
        elif folder.exists():
            sys.exit(f"{folder} exists, and the demo did not make it. Name another folder.")
        folder.mkdir(parents=True)
        (folder / MARKER).write_text("The next run of the demo replaces this folder.\n", encoding="utf-8")
    except OSError as error:
        sys.exit(f"Cannot make {folder}: {error}\nClose any file that is open in it, or name another folder.")
    if shutil.which("git"):  # In a repository of its own, `init` leaves the git settings of the clone around it alone.
        subprocess.run(["git", "init", "--quiet"], cwd=folder, capture_output=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SCRIPTS.parent / "demo", help=f"where {PROJECT}/ goes")
    use_utf8()
    journal, meters = Journal(fresh_project(parser.parse_args().folder)), synthetic_meters()
    print(f"A two-week study of synthetic meter readings, in {journal.folder}\n")
    plan(journal)
    collect(journal, meters)
    rank(journal, meters)
    try_the_fix(journal, meters, trace(journal, meters["Library"]))
    print()
    print(journal.show("brief"))
    print("$ workflow deck", flush=True)
    print("Open the deck:", json.loads(journal.run("deck", "--json"))["path"])


if __name__ == "__main__":
    main()
