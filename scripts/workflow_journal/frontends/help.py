"""help and completion, from the operations and the manual's pages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from unicodedata import east_asian_width

from ..commands.operation import Operation, callers_language, find_operation, operation
from ..commands.options import FLAG, WORDS, Option, argument, choice, option
from ..commands.reply import Reply, Shape
from ..core import __version__
from ..core.context import Context
from ..core.encoding import read_any_text
from ..core.errors import BadInput, did_you_mean
from ..core.files import bundled, names_in
from ..core.registry import COMMANDS, DAILY, GROUPS, TOPICS
from ..core.text import Language
from .words import COMMON_OPTIONS

_WIDTH, _OPTION_COLUMN = 80, 26
_EVERY_COMMAND = "commands"
_CALLED_BY_PROGRAMS = ("hook", "merge-driver")
_TOP_PAGES = {"quickstart": "QUICKSTART.md", "hosts": "AGENT_COMPAT.md", "changelog": "CHANGELOG.md"}


@operation(
    "help",
    "Print a topic's commands and its page of the manual",
    argument("topic", "a topic, a playbook or a command", WORDS._replace(words="*"), default=""),
    option("options_only", "leave out the manual's page", FLAG, default=False, flags=[]),
    option("version", "give only the version", FLAG, default=False, flags=[]),
    answer={"version": str, "text": str},
    example="decks",
    needs_workspace=False,
)
def help(context: Context, topic: str, options_only: bool, version: bool) -> Reply:
    callers_language(context)
    tell, name = context.tell, " ".join(topic.lower().removesuffix(".md").split())
    if version:
        text = f"workflow {__version__}"
    elif not name:
        text = _overview(tell)
    else:
        page = "" if options_only else _pages(tell).get(name, "")
        parts = [_command_help(find_operation(name), tell)] if name in COMMANDS and not page else []
        parts += (
            [_command_list((one for one in COMMANDS if one.startswith(f"{name} ")), tell)] if name in GROUPS else []
        )
        parts += _topic(name, page, tell) if page else []
        if not parts:
            advice = did_you_mean(name, [*_pages(tell), *COMMANDS])
            raise BadInput("usage", "there is no help on `{topic}`", advice, topic=topic)
        text = "\n\n".join(parts)
    return Reply({"version": __version__, "text": text}, text)


def _overview(tell: Language) -> str:
    playbooks = _pages_in("workflows")
    topics = [name for name in _pages(tell) if name not in playbooks]
    return "\n".join(
        [
            f"{tell('usage')}{tell(': ')}{tell.program} COMMAND [-C DIR] [--json] [--help]",
            "",
            *(f"  {name:<12}{tell(find_operation(name).summary)}" for name in DAILY),
            "",
            tell("`workflow help commands` lists every command."),
            tell("`workflow help TOPIC` prints a page of the manual, or a playbook:"),
            *_wrapped(topics, "  "),
            *_wrapped(playbooks, "  "),
        ]
    )


def _topic(name: str, page: str, tell: Language) -> list[str]:
    lists = [_command_list(_commands_of(name), tell)]
    if name == _EVERY_COMMAND:
        lists = [f"{topic}\n{_command_list(_commands_of(topic), tell, examples=False)}" for topic in TOPICS]
    links = tell("A link to NAME.md leads to `workflow help NAME`.")
    return [*filter(None, lists), read_any_text(page).rstrip(), links]


def _commands_of(topic: str) -> list[str]:
    return [name for names in TOPICS.get(topic, ()) for name in names]


def _pages(tell: Language) -> dict[str, str]:
    """Each topic's file, in the reader's language where there is one."""
    pages = {name: bundled(file) for name, file in _TOP_PAGES.items()}
    pages |= _pages_in("references") | _pages_in("workflows")
    translated = {name: f"{path.removesuffix('.md')}.{tell.code}.md" for name, path in pages.items()}
    return {name: translated[name] if os.path.exists(translated[name]) else pages[name] for name in sorted(pages)}


def _pages_in(folder: str) -> dict[str, str]:
    return {name[:-3]: bundled(folder, name) for name in names_in(bundled(folder)) if name.endswith(".md")}


def _command_list(names: Iterable[str], tell: Language, examples: bool = True) -> str:
    lines = []
    for op in map(find_operation, names):
        lines.append(f"  {op.name:<19}{tell(op.summary)}")
        lines += [f"  {'':<19}  {_example(op, tell)}"] * examples
    return "\n".join(lines)


def _command_help(op: Operation, tell: Language) -> str:
    offered = [one for one in op.options if one.flags or one.is_positional]
    required = [
        _spelled(one._replace(flags=())) if one.is_positional else _spelled(one)
        for one in offered
        if (one.is_positional or one.is_required) and one.kind.words != "--"
    ]
    last = [f"-- {one.metavar} ..." for one in offered if one.kind.words == "--"]
    usage = " ".join([tell.program, op.name, *required, "[OPTIONS]", *last])
    lines = [f"{tell('usage')}{tell(': ')}{usage}", "", tell(op.summary), ""]
    for one in (*offered, *COMMON_OPTIONS):
        if one.help:
            left = f"  {_spelled(one) if one.flags else one.metavar}"
            first, *rest = _wrapped(tell(one.help).split(" "), " " * _OPTION_COLUMN)
            lines += [left + first[len(left) :]] if len(left) < _OPTION_COLUMN - 1 else [left, first]
            lines += rest
    return "\n".join([*lines, "", f"{tell('example')}{tell(': ')}{_example(op, tell)}"])


def _spelled(one: Option) -> str:
    """As in `--tags, --tag A,B` or `[WORDS ...]`."""
    value = one.metavar + " ..." * (one.kind.words in "+*")
    is_optional = one.kind.words in "?*" if one.flags else not one.is_required
    return " ".join(filter(None, (", ".join(one.flags), f"[{value}]" if is_optional else value)))


def _example(op: Operation, tell: Language) -> str:
    return f"{tell.program} {op.name} {op.example}".rstrip()


def _wrapped(words: Iterable[str], margin: str) -> list[str]:
    """`textwrap` takes a Chinese character for one column."""
    lines = [margin]
    for word in words:
        width = sum(1 + (east_asian_width(character) in "WF") for character in lines[-1] + word)
        if lines[-1] != margin and width > _WIDTH:
            lines.append(margin)
        lines[-1] += f"{word} "
    return [line.rstrip() for line in lines]


@operation(
    "completion",
    "Print the completion script for a shell",
    argument("shell", "print its script", choice(*names_in(bundled("templates", "completion")))),
    option("line", "print what could come next on this command line; the scripts call this", metavar="LINE"),
    exclusive=[("shell", "line")],
    answer=Shape(
        {"script?": str, "words?": [str]},
        description="`words` with --line.",
        oneOf=[{"required": ["script"]}, {"required": ["words"]}],
    ),
    example="bash",
    needs_workspace=False,
)
def completion(context: Context, shell: str | None, line: str | None) -> Reply:
    """The shell's part only hands us the line, so it never goes out of date."""
    if shell:
        script = read_any_text(bundled("templates", "completion", shell)).rstrip()
        return Reply({"script": script}, script)
    if line is None:
        raise find_operation("completion").usage_error("the following arguments are required: {names}", names="SHELL")
    *typed, begun = re.split(r"\s+", line.lstrip())[1:] or [""]
    words = sorted(word for word in _following(typed, begun, context.tell) if word.startswith(begun))
    return Reply({"words": words}, "\n".join(words))


def _following(typed: list[str], begun: str, tell: Language) -> set[str]:
    names = [name.split() for name in COMMANDS if name not in _CALLED_BY_PROGRAMS]
    command = max((name for name in names if typed[: len(name)] == name), key=len, default=None)
    options = (*find_operation(" ".join(command)).options, *COMMON_OPTIONS) if command else ()
    if begun.startswith("-"):
        return {"--help", *(flag for one in options for flag in one.flags)}
    if typed == ["help"]:
        return set(_pages(tell))
    expecting = [one for one in options if typed[-1] in one.flags or (one.is_positional and typed == command)]
    choices = {value for one in expecting for value in one.kind.schema.get("enum", ())}
    return choices | {name[len(typed)] for name in names if name[: len(typed)] == typed and len(name) > len(typed)}
