"""The one way in from a command line, and the one way out."""

from __future__ import annotations

import gc
import json
import os
import sys
from contextlib import AbstractContextManager, nullcontext

from .. import __version__
from ..core.errors import BadInput, WorkflowError, missing_library
from . import output
from .commands import COMMANDS, overview

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from .call import Handler, Parser


def run(command: str | None = None) -> NoReturn:
    """A script that stands for one `command` takes the project's path first, as version 0.3's did."""
    gc.set_threshold(100_000)  # Most commands end before a collection would pay for itself.
    arguments, door = sys.argv[1:], _door(sys.argv[0])
    if command:
        has_path = command.split()[0] != "init" and arguments and os.path.isdir(arguments[0])
        arguments = ["-C", arguments[0], *command.split(), *arguments[1:]] if has_path else command.split() + arguments
    status = main(arguments, door)
    output.flush()
    os._exit(status)  # Tearing the interpreter down would add a tenth to a daily command.


def main(arguments: list[str], door: str = "workflow") -> int:
    output.use_utf8()
    voice = output.Voice(door, as_json="--json" in arguments)
    try:
        return _dispatch(arguments, voice)
    except WorkflowError as error:
        failure = error
    except ModuleNotFoundError as error:
        failure = missing_library(error)
    except OSError as error:
        failure = WorkflowError("io", str(error), "check that path, its permissions and the free space")
    except UnicodeEncodeError:  # Python hands us bytes that are not UTF-8 as characters that nothing can store.
        failure = BadInput(
            "bad-text", "an argument or a path holds bytes that are not valid Unicode", "pass it as UTF-8"
        )
    except KeyboardInterrupt:
        return 130
    voice.failure(failure)
    return failure.exit_code


def _dispatch(arguments: list[str], voice: output.Voice) -> int:
    name, rest = _split_command(arguments)
    if name not in COMMANDS:
        text = f"workflow {__version__}" if "--version" in rest else overview(voice.door, name and name + " ")
        output.result(json.dumps({"version": __version__, "text": text}, ensure_ascii=False) if voice.as_json else text)
        return 0
    if name == "hook" and "--help" not in rest:
        from .hook import answer_host

        return answer_host(rest, voice.door)
    from .call import Call

    parser, handler = parser_for(name, voice.door)
    call = parser.parse_args(rest, Call(command=name, door=voice.door))
    try:
        with _meter(name, rest):
            reply = handler(call)
    finally:
        if "project" in vars(call):
            call.project.cache.close()
            voice.say, voice.door = call.project.say, call.door
            voice.tell(call.project.notices)
    output.reply(reply, as_json=call.json)
    return reply.exit_code


def _meter(command: str, arguments: list[str]) -> AbstractContextManager[None]:
    if command in ("watch", "mcp") or "-" in arguments or not sys.stderr.isatty():
        return nullcontext()
    from .meter import meter

    return meter(command)


def parser_for(name: str, door: str) -> tuple[Parser, Handler]:
    from .call import Parser

    module, _, function = COMMANDS[name].function.partition(".")
    parser = Parser(door, name)
    return parser, getattr(__import__(module, globals(), level=1), function)(parser)


def _split_command(arguments: list[str]) -> tuple[str, list[str]]:
    """A command's words, or a group's, and the rest. `-C DIR` and `--json` may stand anywhere."""
    name, rest, pending = "", [], iter(arguments)
    for word in pending:
        longer = f"{name} {word}".strip()
        if word.startswith(("-C", "--json")):
            rest += [word, next(pending, "")] if word == "-C" else [word]
        elif any(f"{known} ".startswith(f"{longer} ") for known in COMMANDS) and word:
            name = longer
        elif name in COMMANDS and (word.startswith("-") or not _is_group(name)):
            return name, [*rest, word, *pending]
        elif word in ("-h", "--help", "help", "--version"):
            rest += ["--version" if word == "--version" else "--help"]
        else:
            raise _unknown(longer)
    return name, rest


def _is_group(name: str) -> bool:
    return any(known.startswith(f"{name} ") for known in COMMANDS)


def _unknown(typed: str) -> BadInput:
    from difflib import get_close_matches

    spellings = {word: name for name in reversed(COMMANDS) for word in (*name.split(), name)}
    close = get_close_matches(typed, spellings, n=1)
    advice = f"did you mean `workflow {spellings[close[0]]}`?" if close else "run `workflow --help`"
    return BadInput("usage", f"there is no command `{typed}`", advice)


def _door(program: str) -> str:
    if not program.endswith(".py"):
        return "workflow.exe" if os.name == "nt" else "workflow"  # The bare word is reserved in PowerShell.
    python = "python3" if os.path.basename(sys.executable).startswith("python3") else "python"
    if program.endswith("__main__.py"):
        return f"{python} -m workflow_journal"
    script = os.path.join(os.path.dirname(program), "workflow.py").replace(os.sep, "/")
    return f'{python} "{script}"' if " " in script else f"{python} {script}"
