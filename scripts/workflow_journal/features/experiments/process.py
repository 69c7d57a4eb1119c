"""A user's command as a process, with its input, its output and its signals passed through."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...core.errors import BadInput
from ...core.system import on_path, windows_program
from ...core.text import Message, bare_reason
from .output import Output
from .startup import sitecustomize

_LINGER_SECONDS = 0.5  # For a pipe that something which it left running still holds.


class Signals:
    """While these are caught, a run ends as it would alone, and we live to record that."""

    def __init__(self) -> None:
        self.received = 0
        self.process: subprocess.Popen[bytes] | None = None
        self.is_at_keyboard = sys.platform == "win32" or _is_in_foreground()

    @contextmanager
    def caught(self) -> Iterator[None]:
        names = (
            ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if threading.current_thread() is threading.main_thread() else ()
        )
        numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
        # One that `nohup` or a shell has us ignore stays ignored, in the child too.
        before = {one: signal.signal(one, self._pass_on) for one in numbers if signal.getsignal(one) != signal.SIG_IGN}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _pass_on(self, number: int, frame: object) -> None:
        """The keyboard reaches the child by itself, and a second Ctrl-C would cut its clean-up short."""
        if self.process and self.process.returncode is None:
            self.received = number
            with suppress(OSError):
                if sys.platform != "win32" and not self.is_at_keyboard:
                    os.killpg(self.process.pid, number)
                elif sys.platform != "win32" and number != signal.SIGINT:
                    self.process.send_signal(number)


def _is_in_foreground() -> bool:
    if sys.platform != "win32":
        with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def program_for(name: str, folder: str) -> str:
    """Refuses what is not there, before anything is recorded."""
    if sys.platform == "win32":
        found = windows_program(name, folder, dict(os.environ))
    else:
        is_there = os.path.exists(os.path.join(folder, name)) if "/" in name else on_path(name)
        found = name if is_there else None
    if not found:
        is_here = os.path.isfile(os.path.join(folder, name))
        advice = "put its interpreter first, as in `python train.py`" if is_here else "check its spelling and your PATH"
        raise BadInput("no-program", "there is no program `{name}`, so nothing was run or logged", advice, name=name)
    return found


def watching_environment(record: str, root: str) -> dict[str, str]:
    """In which every Python process notes in `record` the project's files that it opens."""
    roots = dict.fromkeys(os.path.join(one, "") for one in (root, os.path.realpath(root)))
    folders = [os.path.dirname(sitecustomize.__file__), *filter(None, [os.environ.get("PYTHONPATH")])]
    ours = {
        sitecustomize.RECORD: record,
        sitecustomize.ROOTS: os.pathsep.join(roots),
        "PYTHONPATH": os.pathsep.join(folders),
    }
    # A console takes any character. Through our pipe, Python would use the code page, and fail on others.
    return {**({"PYTHONIOENCODING": "utf-8"} if sys.platform == "win32" else {}), **os.environ, **ours}


def run(
    words: list[str], folder: str, environment: dict[str, str], output: Output, signals: Signals, keeps_stdout: bool
) -> int:
    """Gives the exit code. With `keeps_stdout`, all that it prints goes to our stream of errors."""
    try:
        process = signals.process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # In a group of its own it gets a signal once, from us, whether that was sent to us or to our group.
            process_group=None if signals.is_at_keyboard else 0,
        )
    except (OSError, ValueError) as error:
        cause = Message(
            "`{name}` cannot be started ({why}), so nothing was logged", name=words[0], why=bare_reason(error)
        )
        raise BadInput("no-program", cause, "put its interpreter first, as in `python train.py`") from None
    assert process.stdout and process.stderr
    pumps = [
        _Pump(process.stdout.fileno(), output, is_error=False, to_errors=keeps_stdout),
        _Pump(process.stderr.fileno(), output, is_error=True, to_errors=True),
    ]
    code = process.wait()
    deadline = time.monotonic() + _LINGER_SECONDS
    for pump, pipe in zip(pumps, (process.stdout, process.stderr), strict=True):
        if pump.drain(deadline):
            pipe.close()
    output.close()
    return code


class _Pump(threading.Thread):
    _PIPE_BYTES = 1 << 20  # The most that a pipe can hold.

    def __init__(self, descriptor: int, output: Output, is_error: bool, to_errors: bool) -> None:
        super().__init__(daemon=True)
        self._descriptor, self._output, self._is_error = descriptor, output, is_error
        self._stream = sys.stderr if to_errors else sys.stdout
        self._is_waiting, self._passed = False, 0
        self.start()

    def run(self) -> None:
        while True:
            self._is_waiting = True
            piece = os.read(self._descriptor, 1 << 16)
            self._is_waiting = False
            if not piece:
                return
            self._output.add(piece, self._is_error)
            with suppress(OSError, ValueError):  # Our reader, such as `head`, has gone. The run is still recorded.
                self._show(piece)
            self._passed += len(piece)

    def _show(self, piece: bytes) -> None:
        if hasattr(self._stream, "buffer"):
            self._stream.buffer.write(piece)
        else:  # A notebook's takes only text.
            self._stream.write(piece.decode(errors="replace"))
        self._stream.flush()

    def drain(self, deadline: float) -> bool:
        """Wait for all that the process left in the pipe, however slow our reader is. True if the pipe has ended."""
        enough = self._passed + self._PIPE_BYTES
        while self.is_alive() and (time.monotonic() < deadline or (not self._is_waiting and self._passed < enough)):
            self.join(0.05)
        return not self.is_alive()
