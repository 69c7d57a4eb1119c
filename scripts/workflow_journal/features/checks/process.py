"""One process, with bounded time and output, that leaves no other behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from ...core.records import Record
from ...core.text import Message
from ...journal.entry import random_id
from .invocation import Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    import psutil

MAX_KEPT_BYTES = 16 << 20
_TAG = "WORKFLOW_RUN"  # Descendants inherit it, so it finds those that left the group or lost their parent.
interrupted = threading.Event()  # Only the main thread hears Ctrl-C, and it tells the others through this.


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

    def text(self) -> str:
        self._trim()
        kept = bytes(self._kept)
        if self._dropped:  # Whole words only: half of a secret would not be recognised.
            head, tail = kept[: self._half].rsplit(None, 1)[:-1], kept[self._half :].split(None, 1)[1:]
            kept = b"".join([*head, b"\n[... about %d bytes left out ...]\n" % self._dropped, *tail])
        return kept.decode(errors="replace").replace("\r\n", "\n")


def execute(call: Invocation, timeout: float, grace: float, max_output: int) -> Ended:
    tag, start = random_id(), time.monotonic()
    try:
        process = subprocess.Popen(
            call.argv[0] if call.shell else call.argv,
            shell=call.shell,
            cwd=call.folder,
            env={**call.environment, _TAG: tag},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Ended(
            None,
            0.0,
            "",
            Message("`{argv}` could not start: {error}", argv=call.argv[0], error=getattr(error, "strerror", error)),
        )
    assert process.stdout
    output, waiter = _Output(process.stdout.fileno(), max_output), threading.Thread(target=process.wait, daemon=True)
    output.start()
    waiter.start()
    try:
        while waiter.is_alive() and time.monotonic() - start < timeout and not interrupted.is_set():
            waiter.join(0.1)
    finally:
        seconds, stopped = time.monotonic() - start, waiter.is_alive()
        output.join(0 if stopped else 0.2)
        if stopped or output.is_alive():  # Something that it started still holds the pipe.
            _end_descendants(process.pid, tag, grace)
        _kill_group(process.pid)
        output.join(2)
    if not output.is_alive():
        process.stdout.close()
    if interrupted.is_set():
        raise KeyboardInterrupt
    trouble = Message("timed out after {timeout:g} s", timeout=timeout) if stopped else ""
    return Ended(None if stopped else process.returncode, seconds, output.text(), trouble)


def _end_descendants(pid: int, tag: str, grace: float) -> None:
    """Ask, wait, then insist, until none is left: one may fork while we look."""
    try:
        import psutil
    except ImportError:  # A bare clone. The process group, or Windows's own tree, is what we can reach.
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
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
