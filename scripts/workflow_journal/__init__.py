"""The memory of a project that people and AI agents work on over many sittings. See `api` for its Python API."""

__all__ = ["Event", "Journal", "Task", "WorkflowError", "call", "experiment", "log"]

from .core import __version__ as __version__
from .core.errors import WorkflowError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api import Event, Journal, Task, call, experiment, log
else:

    def __getattr__(name):
        """The command line starts in this package too, and must not pay for the API's imports."""
        if name not in __all__:
            raise AttributeError(name)
        from . import api

        if name == "experiment":  # From here on, the files that a script reads are noted for its runs.
            from .features.experiments import in_python  # noqa: F401
        return getattr(api, name)
