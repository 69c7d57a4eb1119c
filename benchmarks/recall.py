"""Twenty questions, half in Chinese, whose answers hide among 10,000 events on much the same subjects.

The questions and their answers are model-written, and no question repeats its event's title.
"""

import random
import tempfile
from pathlib import Path

from generate import Shape, events, generate
from workflow_journal import Journal

# Question, then the event's title, cause and file.
CASES = [
    ("why did clean.py change?", "Negative rainfall now counts as missing", "Gauges send -999", "src/clean.py"),
    (
        "why do we download locally?",
        "Cloud addresses are blocked",
        "The site bans Lambda, so downloads run on a local PC",
        "",
    ),
    ("what was wrong with the timezone?", "Timestamps were eight hours off", "The parser assumed a UTC timezone", ""),
    ("how did we fix the duplicated stations?", "Station list had duplicates", "The join matched on name, not id", ""),
    ("why is pandas pinned?", "Pin pandas below 3", "The upgrade changed how dates are inferred", "requirements.txt"),
    ("which learning rate worked?", "Training converges at 3e-4", "Higher learning rates diverged", "train.py"),
    ("why does the export skip Sundays?", "Weekly export leaves out one day", "The source is closed on Sunday", ""),
    ("what happened to config.yaml?", "Move thresholds out of the code", "Analysts tune them", "conf/config.yaml"),
    (
        "why did we give up on the cache for the dashboard?",
        "Gave up caching the dashboard",
        "Invalidation cost more",
        "",
    ),
    ("who decided to drop the outliers?", "Outliers are winsorised, not dropped", "Dropping biased the mean", ""),
    ("為什麼要改 merge.py？", "合併時保留測站代碼", "名稱會重複", "src/merge.py"),
    ("颱風那幾天的資料怎麼處理？", "排除極端降雨日", "颱風期間雨量筒溢出", ""),
    ("亂碼問題是怎麼解決的？", "舊檔改用大五碼讀取", "當成萬國碼會出現亂碼", ""),
    ("為何不用線性內插？", "缺值改用鄰站補", "線性內插會抹平尖峰", ""),
    ("憑證過期怎麼辦？", "每三小時更新登入", "實驗環境的憑證會過期", ""),
    ("plot.py為什麼變了", "圖表改成對數座標", "小雨看不出差異", "viz/plot.py"),
    ("模型過擬合的原因是什麼？", "驗證誤差上升", "特徵太多造成過擬合", ""),
    ("硬碟滿了那次做了什麼？", "清除中間檔", "暫存檔把硬碟塞滿", ""),
    ("上傳為什麼要先壓縮？", "傳輸前先打包", "未壓縮時上傳要兩小時", ""),
    ("教授對報告有什麼意見？", "第二章重寫", "教授認為報告缺少基準比較", ""),
]


def measure(folder: Path, size: int = 10_000) -> tuple[list[str], list[str]]:
    """The questions that search misses in its top three, and those that a 500-token context misses."""
    generate(folder, size // 2)
    journal, rng = Journal(folder, model="benchmark"), random.Random(2)
    refs = {}
    for question, title, cause, file in CASES:
        for name in filter(None, [file]):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).touch()
        refs[question] = journal.log(title, cause=cause, artifacts=file)["ref"]
        others = events(size // 2 // len(CASES) - 1, rng, Shape())
        journal.log_many({**event, "artifacts": []} for event in others)
    return (
        [q for q, ref in refs.items() if ref not in [hit["ref"] for hit in journal.search(q)[:3]]],
        [q for q, ref in refs.items() if f"#{ref} " not in journal.context(q, budget=500)],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, missed in zip(("search, top three", "context"), measure(Path(scratch, "p")), strict=True):
            print(f"{name}: {len(CASES) - len(missed)} of {len(CASES)}", *missed, sep="\n  missed: ")
