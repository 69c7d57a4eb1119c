"""Seeded, realistic journals: about 500 bytes an event, in two languages, over 200 tags and 2,000 files."""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

from workflow_journal.events.log import log_events
from workflow_journal.maintenance.init import create, plan_workspace
from workflow_journal.phases import items
from workflow_journal.phases.operations import close_phase
from workflow_journal.store.project import Project
from workflow_journal.store.transaction import Transaction, write
from workflow_journal.tasks import rules

WORDS = {
    "en": (
        "loader|parser|cache|export|join|scheduler|sensor feed|tokenizer|index|dashboard|sampler|upload|schema|model",
        "times out|drops rows|doubles its memory|returns stale values|slows down|rejects valid input|loses the header",
        "on the March data|after the upgrade|under load|for empty files|on Windows|in the nightly run|past 2 GB",
        "retry with backoff|stream in chunks|pin the version|add an index|normalise the dates|batch the requests",
    ),
    "zh": (
        "載入程式|解析器|快取|匯出|合併查詢|排程|感測資料|斷詞|索引|儀表板|抽樣|上傳|資料表|模型",
        "逾時|漏掉資料列|記憶體加倍|回傳舊值|變慢|拒絕正常輸入|遺失標題列",
        "在三月資料上|升級之後|高負載時|遇到空檔案時|在筆電上|夜間批次時|超過兩百萬筆時",
        "退避後重試|分塊串流|鎖定版本|加上索引|統一日期格式|合併請求",
    ),
}
TAGS = [f"{area}-{number}" for area in ("data", "infra", "model", "ui", "清理") for number in range(40)]
FILES = [f"src/part{folder:02d}/step_{number:02d}.py" for folder in range(40) for number in range(50)]


class Shape(NamedTuple):
    chinese: float = 0.4  # The share of events in Chinese.
    events_per_phase: int = 2_000
    open_tasks: int = 12
    repeats: int = 1  # Of each field's text.


def events(count: int, rng: random.Random, shape: Shape) -> Iterator[dict[str, Any]]:
    for _ in range(count):
        chinese = rng.random() < shape.chinese
        part, fault, when, fix = (words.split("|") for words in WORDS["zh" if chinese else "en"])
        space = "" if chinese else " "

        def text(*choices: list[str], space: str = space) -> str:
            return space.join(rng.choice(words) for words in choices * shape.repeats)

        yield {
            "title": space.join(map(rng.choice, (part, fault, when))),
            "phenomenon": text(part, fault, when),
            "cause": text(part, fault),
            "action": text(fix, when, fix),
            "verify": text(when) + f" run{rng.randrange(10**6)}",
            "metrics": f"latency {rng.randrange(200, 900)} ms → {rng.randrange(20, 200)} ms",
            "verdict": rng.choices(["PASS", "WARN", "FAIL", None], [5, 1, 1, 3])[0],
            "slides": [text(fix, when)] if rng.random() < 0.3 else [],
            "tags": rng.sample(TAGS, 2),
            "artifacts": rng.sample(FILES, rng.randrange(3)),
        }


def generate(root: Path, count: int, shape: Shape = Shape(), seed: int = 1) -> None:  # noqa: B008
    rng = random.Random(seed)
    plan = plan_workspace(str(root), "data_analysis", "en", None, team=False)
    project = Project(plan.workspace)
    create(plan, project)
    Path(plan.workspace.path("workflow.toml")).write_text('require_model = false\n\n[models]\nlight = ["haiku"]\n')

    def plan_work(tx: Transaction, done: int, left_open: int) -> None:
        items.put(tx, "goal", "Forecast each station's rainfall one hour ahead")
        items.put(tx, "rule", "Never edit the raw data")
        for number, event in enumerate(events(done + left_open, rng, shape._replace(repeats=1))):
            id = rules.add(tx, event["title"], criticality=rng.choice(["high", "medium", "low", None]))
            rules.set_status(tx, id, "done" if number < done else "todo")

    for start in range(0, count, shape.events_per_phase):
        size = min(shape.events_per_phase, count - start)
        if start:
            close_phase(project)
        left_open = 0 if start else shape.open_tasks
        write(project, lambda tx: plan_work(tx, size // 20, left_open))  # noqa: B023
        log_events(project, list(events(size, rng, shape)), "claude-sonnet-4-6")
    project.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("events", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    generate(options.folder, options.events, seed=options.seed)
