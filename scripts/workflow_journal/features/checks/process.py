"""A declared command as a process: its arguments and environment, and a bounded run that leaves nothing behind."""

from __future__ import annotations

import errno
import locale
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from ...core.context import Context
from ...core.errors import BadInput, WorkflowError, at, did_you_mean
from ...core.masking import MASK
from ...core.records import Record
from ...core.system import BATCH_FILES, decoded_output, windows_program
from ...core.text import Message, bare_reason, command_line
from ...journal.entry import random_id
from ...workspace.git import REPOSITORY_VARIABLES
from ...workspace.paths import stored_path, within
from .declared import Declared, Input
from .receipts import NOT_STARTED, TIMED_OUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    import psutil


_MINIMAL = frozenset(
    {"PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TEMP", "TMP", "TERM", "NO_COLOR", "CI"}
    | {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONUTF8", "PYTHONIOENCODING"}
    # What Windows gives every program.
    | {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}
    | {"PROGRAMDATA", "PROGRAMFILES", "HOMEDRIVE", "HOMEPATH", "ALLUSERSPROFILE", "PUBLIC", "PSMODULEPATH"}
    | {"PROGRAMFILES(X86)", "PROGRAMW6432", "COMMONPROGRAMFILES", "COMMONPROGRAMFILES(X86)", "COMMONPROGRAMW6432"}
    | {"USERNAME", "USERDOMAIN", "COMPUTERNAME", "OS", "NUMBER_OF_PROCESSORS", "NODEFAULTCURRENTDIRECTORYINEXEPATH"}
    | {f"PROCESSOR_{fact}" for fact in ("ARCHITECTURE", "ARCHITEW6432", "IDENTIFIER", "LEVEL", "REVISION")}
)
# git sets these for a hook. With them, a test that makes a repository of its own would write to the user's.
_OF_A_GIT_HOOK = REPOSITORY_VARIABLES | {"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"}
_BOOLEANS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}

MAX_KEPT_BYTES = 16 << 20
_TAG = "WORKFLOW_RUN"  # Descendants inherit it, so it finds those that left the group or lost their parent.


class Invocation(Record):
    argv: list[str]  # For a shell command, its one line.
    shell: bool
    folder: str
    environment: dict[str, str]
    inputs: dict[str, str]  # As given, with secret ones hidden.
    secrets: list[str]


def invocation(command: Declared, root: str, given: dict[str, str]) -> Invocation:
    specs, folder = command.inputs, os.path.normpath(os.path.join(root, command.cwd))
    if unknown := next((name for name in given if name not in specs), None):
        declare = Message("declare it under [commands.{name}.inputs]", name=command.name)
        advice = did_you_mean(unknown, list(specs)) if specs else declare
        raise BadInput("bad-input", "`{name}` has no input `{unknown}`", advice, name=command.name, unknown=unknown)
    values = {f"{{{name}}}": _value(name, spec, given.get(name), root, folder) for name, spec in specs.items()}
    for slot in values:
        if any(slot in word and slot != word for word in (*command.argv, command.cmd)):
            cause = at(command.place, Message("{slot} is only part of an argument", slot=slot))
            raise BadInput("bad-settings", cause, "make it a whole one in argv")
    argv = [word for part in command.argv if (word := values.get(part, part)) is not None]
    environment, shell = _environment(command, root, folder), bool(command.cmd)
    if sys.platform == "win32" and not shell:
        argv = _for_windows(argv, folder, environment, [value for value in values.values() if value])
    secrets = {name: value for name, value in given.items() if specs[name].secret and value}
    shown = {**given, **dict.fromkeys(secrets, MASK)}
    return Invocation([command.cmd] if shell else argv, shell, folder, environment, shown, list(secrets.values()))


def _value(name: str, spec: Input, given: str | None, root: str, folder: str) -> str | None:
    """None for an optional input that was not given, whose argument is then left out."""

    def bad_value(cause: str, **values: object) -> BadInput:
        advice = Message("pass --input {name}=VALUE", name=command_line([name]))
        return BadInput("bad-input", cause, advice, name=name, **values)

    if given is None:
        if spec.must_be_given:
            raise bad_value("the input `{name}` must be given")
        return spec.value
    match spec.type:
        case _ if "\0" in given:
            raise bad_value("the input `{name}` must be text")
        case "enum" if given not in spec.allowed_values:
            raise bad_value("the input `{name}` must be one of: {choices}", choices=", ".join(spec.allowed_values))
        case "boolean" if given.lower() not in _BOOLEANS:
            raise bad_value("the input `{name}` must be true or false")
        case "boolean":
            return _BOOLEANS[given.lower()]
        case "integer" if not _is_in_range(given, spec):
            least, most = "−∞" if spec.min is None else spec.min, "∞" if spec.max is None else spec.max
            raise bad_value("the input `{name}` must be a whole number from {least} to {most}", least=least, most=most)
        case "literal" if spec.value not in (None, given):
            raise bad_value("the input `{name}` must be `{literal}`", literal=spec.value)
        case "path":
            path = os.path.realpath(os.path.join(root, stored_path(root, given)))
            roots, ends = spec.allowed_roots or ["."], tuple(spec.allowed_extensions or [""])
            tops = [os.path.realpath(os.path.join(root, top)) for top in roots]
            inside = all(any(within(top, path + "/x") for top in group) for group in (tops, [os.path.realpath(root)]))
            if not inside or not path.endswith(ends):
                raise bad_value(
                    "the input `{name}` must be a path under {roots} that ends in {ends}"
                    if any(ends)
                    else "the input `{name}` must be a path under {roots}",
                    roots=" or ".join(roots),
                    ends=" or ".join(ends),
                )
            relative = os.path.relpath(path, os.path.realpath(folder))
            return os.path.join(".", relative) if relative.startswith("-") else relative
        case "string" | "literal" if given.startswith("-") and spec.value is None:
            raise bad_value("the input `{name}` must be something that cannot pass for an option")
        case "enum" | "integer" | "string" | "literal":
            return given
        case _:
            cause = Message("there is no input type `{type}`", type=spec.type)
            raise BadInput("bad-settings", cause, "use path, enum, boolean, integer or string")


def _is_in_range(text: str, spec: Input) -> bool:
    if not (text.isascii() and text.removeprefix("-").isdecimal() and len(text) < 100):
        return False
    return (spec.min is None or spec.min <= int(text)) and (spec.max is None or int(text) <= spec.max)


def _environment(command: Declared, root: str, folder: str) -> dict[str, str]:
    """Whatever the policy, the project's virtualenv comes first on the PATH."""
    policy = command.env_policy
    wanted = _MINIMAL | {name.upper() for name in command.env_allowlist if policy != "minimal"}
    environment = {
        name: value
        for name, value in os.environ.items()
        if name.upper() in wanted or name.startswith("LC_") or (policy == "inherit" and name not in _OF_A_GIT_HOOK)
    }
    places = (os.path.join(place, name) for place in (folder, root) for name in (".venv", "venv"))
    if venv := next((place for place in places if os.path.isfile(os.path.join(place, "pyvenv.cfg"))), None):
        programs = os.path.join(venv, "Scripts" if sys.platform == "win32" else "bin")
        environment |= {"VIRTUAL_ENV": venv, "PATH": programs + os.pathsep + environment.get("PATH", os.defpath)}
    if sys.platform == "win32":  # A console takes any character. Our pipe must not fail on one outside the code page.
        environment.setdefault("PYTHONIOENCODING", ":backslashreplace")
    # Python trusts bytecode whose source has the same size and second, which a quick edit can have.
    return {"PYTHONDONTWRITEBYTECODE": "1", **environment}


def _for_windows(argv: list[str], folder: str, environment: dict[str, str], values: list[str]) -> list[str]:
    """Windows searches our folder and PATH, not the child's, and hands a batch file's arguments to cmd.exe."""
    program = windows_program(argv[0], folder, environment)
    if program and program.lower().endswith(BATCH_FILES) and set("".join(values)) & set('&|<>^%!"()\n\r'):
        cause = Message("{program} would let cmd.exe interpret that input", program=program)
        raise BadInput("bad-input", cause, "leave out & | < > ^ % ! ( ) and quotes")
    return [program or argv[0], *argv[1:]]


def _of_windows(program: str) -> str:
    return os.path.join(os.environ["SYSTEMROOT"], "System32", program)


class Ended(Record):
    exit_code: int | None  # None if it never started, or was stopped.
    seconds: float
    output: str
    trouble: str = ""


class _Output(threading.Thread):
    """Keeps the start and the end of a stream, in flat memory."""

    def __init__(self, descriptor: int, limit: int) -> None:
        super().__init__(daemon=True)
        self._descriptor, self._half = descriptor, max(1, min(limit, MAX_KEPT_BYTES) // 2)
        self._kept, self._dropped = bytearray(), 0

    def run(self) -> None:
        with suppress(OSError):
            while chunk := os.read(self._descriptor, 1 << 16):
                self._kept += chunk
                if len(self._kept) > 4 * self._half:
                    self._trim()

    def _trim(self) -> None:
        self._dropped += max(0, len(self._kept) - 2 * self._half)
        del self._kept[self._half : -self._half]

    def text(self, encoding: str) -> str:
        self._trim()
        kept = bytes(self._kept)
        if self._dropped:  # Whole words only: half of a secret would not be recognised.
            head, tail = kept[: self._half].rsplit(None, 1)[:-1], kept[self._half :].split(None, 1)[1:]
            kept = b"".join([*head, b"\n[... about %d bytes left out ...]\n" % self._dropped, *tail])
        return decoded_output(kept, encoding)


def _system_encoding(call: Invocation) -> str:
    """cmd.exe has a code page of its own, which in Europe and America is not that of other programs."""
    is_cmd = call.shell or call.argv[0].lower().endswith((*BATCH_FILES, "\\cmd.exe"))
    return "oem" if sys.platform == "win32" and is_cmd else locale.getencoding()


def stop_if_cancelled(context: Context) -> None:
    if context.is_cancelled:
        raise WorkflowError("cancelled", "this was cancelled before it finished", "run it again")


def execute(command: Declared, call: Invocation, context: Context) -> Ended:
    stop_if_cancelled(context)
    timeout = command.timeout_seconds
    tag, start = random_id(), time.monotonic()
    try:
        process = _start(call, tag)
    except (OSError, ValueError) as error:
        return Ended(None, 0.0, "", Message(NOT_STARTED, program=call.argv[0], why=bare_reason(error)))
    assert process.stdout
    output = _Output(process.stdout.fileno(), command.max_output_bytes)
    waiter = threading.Thread(target=process.wait, daemon=True)
    output.start()
    waiter.start()
    try:
        while waiter.is_alive() and time.monotonic() - start < timeout and not context.is_cancelled:
            waiter.join(0.1)
    finally:
        seconds, stopped = time.monotonic() - start, waiter.is_alive()
        output.join(0 if stopped else 0.2)
        if stopped or output.is_alive():  # Something that it started still holds the pipe.
            _end_descendants(process, tag, command.kill_after_seconds)
        _kill_group(process.pid)
        output.join(2)
    if not output.is_alive():
        process.stdout.close()
    stop_if_cancelled(context)
    trouble = Message(TIMED_OUT, seconds=f"{timeout:g}") if stopped else ""
    return Ended(None if stopped else process.returncode, seconds, output.text(_system_encoding(call)), trouble)


def _start(call: Invocation, tag: str) -> subprocess.Popen[bytes]:
    is_windows = sys.platform == "win32"
    if is_windows and not call.shell and not (os.path.isabs(call.argv[0]) and os.path.isfile(call.argv[0])):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))  # Or Windows would try the working folder.
    return subprocess.Popen(
        call.argv[0] if call.shell else call.argv,
        shell=call.shell,
        executable=_of_windows("cmd.exe") if is_windows and call.shell else None,
        cwd=call.folder,
        env={**call.environment, _TAG: tag},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def _end_descendants(process: subprocess.Popen[bytes], tag: str, grace: float) -> None:
    """Ask, wait, then insist, until none is left: one may fork while we look."""
    if sys.platform == "win32" and process.returncode is None:  # It has no way to ask, and no process groups.
        with suppress(OSError):
            subprocess.run([_of_windows("taskkill.exe"), "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.kill()
    try:
        import psutil
    except ImportError:  # A bare clone. The process group, or Windows's own tree, is what we can reach.
        return
    for attempt in range(5):
        family = {one for one in psutil.process_iter(["environ"]) if (one.info["environ"] or {}).get(_TAG) == tag}
        for member in [*family]:
            with suppress(psutil.Error):
                family.update(member.children(recursive=True))
        if not family:
            return
        for member in family:
            with suppress(psutil.Error):
                member.kill() if attempt else member.terminate()
        deadline = time.monotonic() + (0.2 if attempt else grace)
        while time.monotonic() < deadline and any(map(_is_alive, family)):
            time.sleep(0.02)


def _is_alive(member: psutil.Process) -> bool:
    import psutil

    with suppress(psutil.Error):
        return bool(member.status() != psutil.STATUS_ZOMBIE)
    return False


def _kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
