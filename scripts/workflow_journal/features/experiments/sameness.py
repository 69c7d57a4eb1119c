"""Whether two runs gave the same numbers, timings aside."""

from __future__ import annotations

import re
from math import isclose

from ...core.records import Json

_TIME_UNIT = r"[mµun]?s|secs?|seconds?|mins?|minutes?|h|hours?|秒|\w*/s(?:ec)?|m?s/\w+"
_TIME_NAME = (
    r"(?i)(?<![a-z])(?:(?:run|wall|cpu)?time|secs?|seconds?|ms|duration|elapsed|took|eta|latency|throughput|speed|fps|qps)"
    r"(?![a-z])|[_ ]s$|/s$|耗時|耗时|時間|时间|秒"
)


def differences(old: Json, new: Json) -> Json:
    """Each old value that did not come back, with what came instead."""
    wanted = ((name, then) for name, then in old.items() if not is_timing(name, then))
    return {name: [then, new.get(name)] for name, then in wanted if not _is_same(then, new.get(name))}


def is_timing(name: str, value: Json) -> bool:
    return bool(re.fullmatch(_TIME_UNIT, value["unit"]) or re.search(_TIME_NAME, name))


def _is_same(then: Json, now: Json | None) -> bool:
    """Floats that were added up in another order differ in their last digits. Counts may not."""
    if not now or now["unit"] != then["unit"]:
        return False
    pair = then["value"], now["value"]
    return bool(pair[0] == pair[1]) or (all(isinstance(one, float) for one in pair) and isclose(*pair, rel_tol=1e-12))
