"""A run that is a block of Python in this process."""

from __future__ import annotations

import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from ...commands.options import METRICS, PARAMS
from ...core.context import Context
from ...core.errors import BadInput
from ...core.files import slug
from ...core.records import Json, entries, plain
from ...core.text import Message
from ...store.project import Project
from ...workspace.layout import find_workspace
from ...workspace.paths import WholeName
from .files import Opened
from .output import end_of
from .recording import Recording
from .startup.sitecustomize import READ, is_installed, version, watch

_MOST_REMEMBERED = 100_000
_SEARCH_SECONDS = 0.05

# Data and code are mostly loaded before a loop of runs, so each of those rests on them too.
_before: dict[str, str] = {}
_under_way: dict[int, list[Opened]] = {}  # By thread, innermost last.
_ours = threading.local()  # Has `is_busy` while this thread records, when what it opens is no run's.


def _note(kind: str, path: str) -> None:
    if getattr(_ours, "is_busy", False):
        return
    runs = _under_way.get(threading.get_ident())
    if not runs and len(others := [*_under_way.values()]) == 1:  # A worker of the only run.
        runs = others[0]
    seen = version(path) if kind == READ else ""
    if runs:
        runs[-1].note(kind, path, seen)
    if kind != READ:
        _before.pop(path, None)
    elif seen and (not _under_way or path.endswith(".py")) and len(_before) < _MOST_REMEMBERED:
        _before[path] = seen


def _files_of(namespaces: Iterable[Json]) -> set[str]:
    files = (namespace.get("__file__") for namespace in namespaces)
    return {os.path.abspath(file) for file in files if isinstance(file, str) and not is_installed(file)}


def _start_watching() -> None:
    imported = (vars(module) for module in [*sys.modules.values()] if isinstance(module, type(sys)))
    _before.update({path: version(path) for path in _files_of(imported)})
    watch(_note)


_start_watching()


@contextmanager
def _unwatched() -> Iterator[None]:
    before, _ours.is_busy = getattr(_ours, "is_busy", False), True
    try:
        yield
    finally:
        _ours.is_busy = before


@contextmanager
def recorded(context: Context, arguments: Json, reporting: Callable[[], AbstractContextManager[None]]) -> Iterator[Run]:
    """`reporting` is around our own work, and turns its notices and failures into what the caller should see."""
    with reporting(), _unwatched():
        project = Project(find_workspace(context.folder), context)
        model, inputs = project.model_at_work(arguments.pop("model")), arguments.pop("inputs")
        run = Run(project, arguments, model, inputs)
    error = None
    try:
        yield run
    except BaseException as raised:
        error = raised
        raise
    finally:
        with reporting(), _unwatched():
            run._finish(error)


class Run:
    """What `with experiment(…) as run` gives. After the block, `event` is what was logged."""

    event: dict[str, Any]

    def __init__(self, project: Project, fields: Json, model: str | None, inputs: list[str]) -> None:
        self._project, self._numbers = project, dict[str, str]()
        self._opened, self._is_over = Opened({}, set(), {}), False
        fields = fields | {"execution": {"exit_code": 0}, "artifacts": [*(fields["artifacts"] or ())]}
        with ExitStack() as stack:
            self._recording = Recording(project, fields, model, inputs, stack)
            if fields["params"]:
                self._recording.recall_earlier_runs()
            self._stack = stack.pop_all()
        # A worker process got the caller's code without reading its file.
        for path in _files_of(frame.f_globals for frame, _ in traceback.walk_stack(sys._getframe())) - _before.keys():
            self._opened.note(READ, path, version(path))
        _under_way.setdefault(threading.get_ident(), []).append(self._opened)
        self._recording.start()

    def log(self, *results: object, **numbers: object) -> None:
        """Dictionaries, Series, text such as `"f1 0.9 ± 0.01"`, a name and its value, figures and DataFrames."""
        fields = self._fields()
        if len(results) == 2 and isinstance(results[0], str) and hasattr(results[1], "__float__"):
            results = ({results[0]: results[1]},)
        for result in (*results, numbers):
            if (pairs := entries(result)) is not None:  # A name's last value counts.
                self._numbers |= {str(name): _read(METRICS.read, {name: value}) for name, value in pairs}
            elif save_table := getattr(result, "to_csv", None):
                save_table(self._listed(None, ".csv"))
            elif hasattr(result, "savefig") or hasattr(result, "get_figure"):
                self.figure(result)
            else:
                fields["metrics"] = "; ".join(filter(None, (fields["metrics"], _read(METRICS.read, result))))

    def params(self, params: object = None, /, **named: object) -> None:
        fields = self._fields()
        fields["params"] = fields["params"] | _read(PARAMS.read, {} if params is None else params)
        fields["params"] |= _read(PARAMS.read, named)

    def figure(self, figure: Any, path: str | os.PathLike[str] | None = None) -> str:
        """Save and list a matplotlib figure, or that of some axes."""
        target = self._listed(path, ".png")
        (figure if hasattr(figure, "savefig") else figure.figure).savefig(target, bbox_inches="tight")
        return target

    def _listed(self, path: str | os.PathLike[str] | None, ending: str) -> str:
        """Where to save a file of the run's. Without a path it gets one that no other run shares."""
        fields = self._fields()
        name = f"{slug(fields['title'])}-{self._recording.id[:6]}-{len(fields['artifacts']) + 1}{ending}"
        target = os.path.abspath(path or self._project.workspace.path(f"experiments/figures/{name}"))
        os.makedirs(os.path.dirname(target), exist_ok=True)
        fields["artifacts"].append(WholeName(target))
        return target

    def _fields(self) -> Json:
        if self._is_over:
            raise BadInput("usage", "this run has ended and is logged", "call this inside its `with` block")
        return self._recording.fields

    def _finish(self, error: BaseException | None) -> None:
        for thread, runs in [*_under_way.items()]:
            runs[:] = [one for one in runs if one is not self._opened]
            if not runs:
                _under_way.pop(thread, None)
        fields, self._is_over = self._fields(), True
        fields["metrics"] = "; ".join(filter(None, (fields["metrics"], *self._numbers.values())))
        opened = self._opened._replace(read=_before | self._opened.read)
        has_failed = error is not None and not (isinstance(error, SystemExit) and not error.code)
        told = end_of(self._recording.hide(_traceback(error, self._project))) if error and has_failed else ""
        with self._stack, self._project:
            self.event = plain(self._recording.finish(opened, {"exit_code": int(has_failed)}, told, _SEARCH_SECONDS))


def _read(read: Any, value: object) -> Any:
    try:
        return read(value)
    except ValueError as error:
        advice = Message("give a dictionary, a Series, text or a figure")
        raise BadInput("bad-value", "a run cannot record this: {why}", advice, why=error) from None


def _traceback(error: BaseException, project: Project) -> str:
    frames = error.__traceback__ and error.__traceback__.tb_next  # The first is our own.
    return "".join(traceback.format_exception(type(error), error, frames)).replace(
        os.path.join(project.workspace.root, ""), ""
    )
