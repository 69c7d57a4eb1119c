"""An event: the fields that are written, and the record that the rest of the program sees.

A row in `FIELDS` and a line in `Event` give a new field to the journal, search, every interface and the schema.
"""

from __future__ import annotations

from ..core.numbers import with_short_numbers
from ..core.records import Json, Record
from ..core.text import LINE_LENGTH, clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

VERDICTS = ("PASS", "WARN", "FAIL")
# Of one figure in several formats, the one that comes first here is shown.
DRAWABLE = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".pdf", ".svg")
PICTURES = (*DRAWABLE, ".eps", ".emf", ".wmf", ".heic", ".avif")
TABLES, NOTEBOOK = (".csv", ".tsv"), ".ipynb"
FIGURES = (*PICTURES, *TABLES)  # Files that show a result, by their endings.


class Field(Record):
    name: str
    label: str
    form: Literal["prose", "short", "list"]  # Prose may run over several lines, and is searched.
    meaning: str


# In the order of writing.
FIELDS = (
    Field("model", "Model", "short", "the model at work (default: WORKFLOW_MODEL)"),
    Field("task", "Task", "short", "the task that this belongs to"),
    Field("supersedes", "Supersedes", "short", "the events that this one corrects, or the failures that it fixes"),
    Field("phenomenon", "Phenomenon", "prose", "what was seen"),
    Field("cause", "Cause", "prose", "why it happened"),
    Field("action", "Action", "prose", "what was done about it"),
    Field("verify", "Verify", "prose", "how that was checked"),
    Field("params", "Parameters", "short", "the settings that gave the result"),
    Field("metrics", "Metrics", "prose", 'the numbers, such as "failures 100% → 0%"'),
    Field("verdict", "Verdict", "short", "PASS, WARN or FAIL"),
    Field("slides", "Slide", "list", "a takeaway for the deck"),
    Field("artifacts", "Files", "list", "files that it is about, by name or by pattern"),
    Field("tags", "Tags", "list", "topics to find it by"),
)
# What we observe ourselves, and so no option of `log`.
_OBSERVED = {"command": "Command", "execution": "Execution", "inputs": "Inputs", "commit": "Commit"}
FIELD_LABELS = {field.name: field.label for field in FIELDS} | _OBSERVED
PROSE_FIELDS = tuple(field.name for field in FIELDS if field.form == "prose")


class Event(Record):
    ref: str
    number: int | None  # None for a passage of adopted notes.
    id: str
    time: str | None
    phase: int
    author: str | None
    title: str
    phenomenon: str
    cause: str
    action: str
    verify: str
    metrics: str
    body: str  # What no label claims, in an event that a person typed.
    verdict: Literal["PASS", "WARN", "FAIL"] | None
    verdict_note: str
    slides: list[str]
    artifacts: list[str]
    tags: list[str]
    model: str
    task: str | None
    supersedes: str | None
    superseded_by: str | None
    retracted: bool
    receipt: str | None  # The run that gave the verdict. Without one, the verdict is a claim.
    params: Json
    values: Json  # The numbers in `metrics`, by name.
    commit: str | None
    command: list[str] | None
    inputs: list[str]  # The files that it rests on, beside its `artifacts`.
    supersedes_all: list[str]  # `supersedes` is the first of them.
    # These depend on the files as they are now, so only `events/stale.py` fills them in.
    stale: list[str]  # Its files that changed since.
    unlogged: list[str]  # Those of them that no later event accounts for.
    sampled: tuple[str, ...] = ()  # Its files that were not compared, and so may have changed.
    project: str = ""  # The sub-project that it was found in.
    execution: Json | None = None  # Of a run that we watched: `seconds`, and `exit_code`, `dirty` and `folder`.
    sweep: str = ""  # For a run, the name that it shares with the others of its sweep and phase.
    dead_end: bool = False  # Closed as tried, with no gain.

    @property
    def in_force(self) -> bool:
        return not (self.retracted or self.superseded_by)

    @property
    def rests_on(self) -> list[str]:
        """The files whose change makes it stale. The next run may overwrite what a run wrote."""
        return self.inputs if self.execution else self.artifacts + self.inputs

    @property
    def doubted(self) -> list[str]:
        """The changed files that put it in doubt. A later event accounts for code, but not for a redrawn figure."""
        if self.execution:
            return self.stale
        return [path for path in self.stale if path in self.unlogged or (is_figure(path) and not self.sweep)]

    @property
    def is_dirty(self) -> bool:
        """Whether we saw it run with uncommitted changes."""
        return bool(self.execution and self.execution.get("dirty"))

    @property
    def lesson(self) -> str:
        """The one thing to recall beside its title."""
        if self.verdict not in ("FAIL", "WARN"):
            return with_short_numbers(self.metrics)
        return self.cause or (self.phenomenon.partition("\n")[0] if self.execution else "")

    def line(self, length: int = LINE_LENGTH) -> str:
        ref = self.ref if self.number is None or self.project else f"#{self.ref}"
        return " ".join(filter(None, (ref, self.verdict, clip(self.title, length))))


def is_figure(path: str) -> bool:
    return path.lower().endswith(FIGURES)


def holds_figures(path: str) -> bool:
    """A notebook does, though it is code as well."""
    return path.lower().endswith((*FIGURES, NOTEBOOK))
