"""Whether the model at work is the one that the work calls for."""

from __future__ import annotations

import re

from ..core.records import Json
from ..events import model as events
from ..journal import kinds
from ..store.cache import State
from ..store.project import Project
from ..tasks.model import suggestion
from ..workspace.settings import TIERS, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:  # The brief loads this module, and writes nothing.
    from ..store.transaction import Transaction


_NO_FIXED_MODEL = ("", "human", "unknown", "default", "auto", "best", "opusplan")
# Context size, cloud region and vendor, release date, Bedrock version, and Cursor's effort.
_PACKAGING = (
    r"\[\w+\]$|^.*/|^([a-z-]+\.)?anthropic\.|claude[- ]|-v\d+(:\w+)*$|[-@]\d{8}|-\d{4}-\d\d-\d\d|-latest$"
    r"|(-(thinking|xhigh|high|medium|low|fast))+(-max)?$"
)


def record_models(tx: Transaction, in_use: str | None, next_model: str | None) -> None:
    if in_use is not None and in_use != (events.model_in_use(tx.state) or ""):
        tx.mark(kinds.MODEL_USED, in_use)
    pin = "" if next_model == "auto" else next_model
    if pin is not None and pin != tx.state.fact(kinds.MODEL_PINNED):
        tx.mark(kinds.MODEL_PINNED, pin)


def normalise(model: str | None) -> str | None:
    """One spelling for each model, or None where the id names no fixed model."""
    name = (model or "").strip().lower()
    if name in _NO_FIXED_MODEL or "application-inference-profile" in name:
        return None
    while (shorter := re.sub(_PACKAGING, "", name)) != name:
        name = shorter
    name = re.sub(r"[\s._]+", "-", name)
    name = re.sub(r"^([\d-]+)-([a-z]+)$", r"\2-\1", name)  # Older ids and Cursor's put the version first.
    return name.removesuffix("-0") or None


def is_same(model: str, other: str) -> bool:
    """Both normalised. A family alias such as `opus` is any of its versions; no other prefix counts."""
    alias, full = sorted((model, other), key=len)
    return alias == full or (alias.isalpha() and bool(re.fullmatch(rf"{alias}[\d-]+", full)))


def tier_of(settings: Settings, model: str | None) -> str | None:
    """A model listed by its full id outranks its family's place."""
    name = normalise(model)
    listed = [(known, tier) for tier in TIERS for known in map(normalise, settings.value("models", tier)) if known]
    matches = [(known != name, tier) for known, tier in listed if name and is_same(name, known)]
    return min(matches, key=lambda match: match[0])[1] if matches else None


def compare(project: Project, state: State, model: str | None) -> Json:
    """`model` is the one at work, if known. Otherwise the last one recorded stands in."""
    model = model or events.model_in_use(state)
    wanted = suggestion(project.settings, state)
    report: Json = {"drift": False, "direction": None, "model": model, "suggested": None, "task": None, "judged": False}
    if not wanted:
        return report
    report |= {"suggested": wanted.model, "task": wanted.task}
    name, wanted_name = normalise(model), normalise(wanted.model)
    if not name or not wanted_name:
        return report
    tier = tier_of(project.settings, model)
    wanted_tier = wanted.tier or tier_of(project.settings, wanted.model)
    # A model that no tier lists cannot be judged against a tier, only against a pin.
    report["judged"] = bool(tier or not wanted.tier)
    if (tier in (None, wanted.tier)) if wanted.tier else is_same(name, wanted_name):
        return report
    gap = TIERS.index(tier) - TIERS.index(wanted_tier) if tier and wanted_tier else 0
    return report | {"drift": True, "direction": "weaker" if gap > 0 else "dearer" if gap < 0 else "different"}


def describe(project: Project, report: Json) -> str:
    say = project.say
    phrases = {
        "weaker": say("{model} is weaker than the work needs: {suggested}", **report),
        "dearer": say("{model} is dearer than the work needs: {suggested}", **report),
        "different": say("{model} is not the model that was pinned: {suggested}", **report),
    }
    return phrases[report["direction"]] + (f" ({report['task']})" if report["task"] else "")
