"""Times, for a reader who may be in another zone than the writer."""

from __future__ import annotations

import re

from ...core.text import minute


def with_zone(time: str | None) -> str:
    """By the writer's clock: `2027-01-02 09:45 UTC+08:00`. A typed time has no zone, and is given none."""
    zone = re.search(r"T.*?(?:Z|\+00:00|([-+]\d\d:\d\d))", time or "")
    return minute(time) + (f" UTC{zone[1] or ''}" if zone else "")
