"""--since: a date, or a time back from today."""

from __future__ import annotations

import re
from datetime import date, timedelta

from ..commands.options import option
from ..core.errors import BadInput
from ..journal.spelling import read_time

SINCE = option("since", "from then on, by the writer's clock: a date, 7d, 2w, yesterday or a weekday", metavar="WHEN")

_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_THIS_WEEK = ("this week", "本週", "本周", "這週", "这周")


def start_of(since: str | None) -> str | None:
    """ISO text. A weekday is the latest such day, which may be today."""
    if not since:
        return None
    today = date.today()
    days = _days_back(since.strip().lower(), today.weekday())
    if start := read_time(since) if days is None else (today - timedelta(days)).isoformat():
        return start
    advice = "write it as 2027-01-02, 7d, 2w, yesterday or monday"
    raise BadInput("bad-value", "`{given}` is not clearly a date", advice, given=since)


def _days_back(text: str, weekday: int) -> int | None:
    if span := re.fullmatch(r"([0-9]{1,4}) ?(d|days?|天|(w|weeks?|[週周]))", text):
        return int(span[1]) * (7 if span[3] else 1)
    if chinese := re.fullmatch(r"(?:[週周]|星期|禮拜)([一二三四五六日天])", text):
        return (weekday - min(6, "一二三四五六日天".index(chinese[1]))) % 7
    named = [number for number, name in enumerate(_WEEKDAYS) if len(text) > 2 and name.startswith(text)]
    return (weekday - named[0]) % 7 if named else weekday if text in _THIS_WEEK else _DAYS_BACK.get(text)
