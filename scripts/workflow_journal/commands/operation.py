"""The one definition of a command, and the one way to call it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress

from ..core import registry
from ..core.context import Context
from ..core.errors import BadInput, WorkflowError, did_you_mean, missing_library
from ..core.records import Json, Record, plain
from ..core.text import Message, language, reason, users_code
from ..store.project import Project
from ..workspace.layout import find_workspace
from .options import ALL, REF, Option, Repeated
from .reply import Reply, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    F = TypeVar("F", bound=Callable[..., Reply])


class Operation(Record):
    name: str
    summary: str
    options: tuple[Option, ...]
    function: Callable[..., Reply]  # Takes the project, then each option by name.
    answer: object  # The shape of its data. None for one that speaks another protocol.
    example: str
    writes: bool
    exclusive: Sequence[Sequence[str]]  # Of each group of options, at most one may be given.
    needs_workspace: bool  # If not, `function` takes the context instead of the project.
    fixed: Json  # Further arguments, for a function that serves several commands.

    def usage_error(self, cause: str, /, **values: object) -> BadInput:
        advice = Message("run `workflow {command} --help`", command=self.name.split())
        return BadInput("usage", cause, advice, **values)

    def parse(self, given: Mapping[str, object], context: Context) -> Json:
        """Every option's value. None stands for one that is left out."""

        def label(option: Option) -> str:
            return option.label if context.is_command_line else option.name

        options, values = {option.name: option for option in self.options}, {}
        for name, value in self._by_name(given).items():
            try:
                values[name] = options[name].read(value)
            except ValueError as error:
                raise self.usage_error("argument {name}: {why}", name=label(options[name]), why=error) from None
        for group in self.exclusive:
            chosen = [label(options[name]) for name in values if name in group and values[name] is not False]
            if len(chosen) > 1:
                raise self.usage_error(
                    "argument {name}: not allowed with argument {other}", name=chosen[1], other=chosen[0]
                )
        if missing := [label(option) for option in self.options if option.is_required and option.name not in values]:
            raise self.usage_error("the following arguments are required: {names}", names=", ".join(missing))
        return {
            name: getattr(context, name) if one.from_caller else one.default for name, one in options.items()
        } | values

    def _by_name(self, given: Mapping[str, object]) -> dict[str, object]:
        """An option may also go by any of its flags, as `slide` does for `slides`."""
        names = {
            flag.lstrip("-").replace("-", "_"): one.name
            for one in self.options
            for flag in one.flags
            if not flag.startswith("--no-")
        }
        names |= {option.name: option.name for option in self.options}
        values: dict[str, object] = {}
        for key, value in given.items():
            if key not in names:
                raise unknown_argument(self.name, key, [option.name for option in self.options])
            if value is not None:
                values[names[key]] = Repeated([values[names[key]], value]) if names[key] in values else value
        return values


_DEFINED: dict[str, Operation] = {}


def operation(
    name: str,
    summary: str,
    *options: Option,
    answer: object,
    example: str = "",
    writes: bool = False,
    exclusive: Sequence[Sequence[str]] = (),
    needs_workspace: bool = True,
    fixed: Json | None = None,
) -> Callable[[F], F]:
    def define(function: F) -> F:
        details = (answer, example, writes, exclusive, needs_workspace, fixed or {})
        _DEFINED[name] = Operation(name, summary, options, function, *details)
        return function

    return define


def find_operation(name: str) -> Operation:
    if name not in registry.COMMANDS:
        raise unknown_command(name)
    registry.load(registry.COMMANDS[name])
    return _DEFINED[name]


def unknown_command(typed: str) -> BadInput:
    from difflib import get_close_matches

    spellings = {word: name for name in reversed(registry.COMMANDS) for word in (*name.split(), name)}
    close = [spellings[word].split() for word in get_close_matches(typed, spellings, n=1)]
    advice = Message("did you mean `workflow {command}`?", command=close[0]) if close else "run `workflow --help`"
    return BadInput("usage", "there is no command `{typed}`", advice, typed=typed)


def unknown_argument(command: str, key: str, known: Collection[str]) -> BadInput:
    advice = did_you_mean(key, known) if known else Message("leave it out")
    return BadInput("unknown-key", "`{command}` has no argument `{key}`", advice, command=command, key=key)


def invoke(name: str, context: Context, given: Mapping[str, object], project: Project | None = None) -> Reply:
    """Notices are left in `context`. Any failure that a user can act on is a `WorkflowError`, in their language.

    `project` is for a caller that has one open already.
    """
    try:
        reply = _run(find_operation(name), context, given, project)
    except (WorkflowError, ModuleNotFoundError, OSError, UnicodeEncodeError) as error:
        raise explained(error, context) from None
    return reply._replace(data=plain(reply.data)) if context.as_json else reply


def _run(op: Operation, context: Context, given: Mapping[str, object], project: Project | None) -> Reply:
    arguments = op.parse(given, context) | op.fixed
    if not op.needs_workspace:
        return op.function(context, **_with_view(op, context, arguments))
    owner = project or Project(find_workspace(context.folder), context)
    try:
        for option in op.options:
            if option.kind is REF and arguments[option.name]:
                holder, arguments[option.name] = owner.route(arguments[option.name])
                if holder is not owner:  # Its answer says `T3`, which here would be another task.
                    (owner := holder).lead_hints_here()
        return op.function(owner, **_with_view(op, context, arguments))
    finally:
        if owner is not project:
            owner.close()


def _with_view(op: Operation, context: Context, arguments: Json) -> Json:
    if any(option is ALL for option in op.options):
        arguments["view"] = View(language(callers_language(context)), context.as_json, arguments.pop("all"))
    return arguments


def explained(error: Exception, context: Context) -> WorkflowError:
    """As the caller should see it."""
    if isinstance(error, ModuleNotFoundError):
        error = missing_library(error)
    elif isinstance(error, UnicodeEncodeError):  # Python hands us stray bytes as characters that nothing can store.
        cause = "an argument or a path holds bytes that are not valid Unicode"
        error = BadInput("bad-text", cause, "pass it as UTF-8")
    elif not isinstance(error, WorkflowError):
        error = WorkflowError("io", reason(error), "check that path, its permissions and the free space")
    callers_language(context)
    error.told = context.tell(error.message)
    return error


def callers_language(context: Context) -> str:
    """The workspace's, or where there is none, the user's."""
    for folder in (context.folder, None):  # The folder that was named may be the very mistake.
        with suppress(WorkflowError, OSError):
            context.language = context.language or language(find_workspace(folder).header.lang).code
    context.language = context.language or users_code()
    return context.language
