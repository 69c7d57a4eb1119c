"""Runs a command, and breaks its Nth step of I/O: `fault_injector.py FAULT N ARGUMENTS…`."""

import errno
import os
import shutil
import sqlite3
import sys

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "scripts"))

from workflow_journal.frontends.cli import main

NOT_REACHED = 99
STEPS = {"open", "write", "fsync", "replace", "truncate", "remove", "connect", "commit"}
fault, countdown = sys.argv[1], int(sys.argv[2])


def before_each_call(frame, event, function):
    global countdown
    source = frame.f_code.co_filename
    if event != "c_call" or function.__name__ not in STEPS or "workflow_journal" not in source or "frontends" in source:
        return
    if function.__name__ == "open" and frame.f_code.co_name not in ("replace", "_unread_part"):
        return  # Small reads, which change nothing.
    if isinstance(getattr(function, "__self__", None), str | bytes):
        return
    countdown -= 1
    if countdown:
        return
    if fault == "kill":
        if "payload" in frame.f_locals and function.__name__ == "write":  # Die half way through the append.
            function(frame.f_locals["payload"][: len(frame.f_locals["payload"]) * 3 // 4])
        os._exit(137)
    if fault == "full" and function.__name__ in ("connect", "commit"):
        raise sqlite3.OperationalError("database or disk is full")
    if fault == "full":
        raise OSError(errno.ENOSPC, "No space left on device")
    if fault == "clean":  # What `git clean -fdX` does.
        shutil.rmtree(".workflow_cache", ignore_errors=True)
        os.remove(".workflow_lock")
    if fault == "damage":
        with open(".workflow_cache/state.sqlite", "r+b") as cache:
            cache.write(b"\xff" * 20_000)


sys.setprofile(before_each_call)
status = main(sys.argv[3:])
sys.exit(NOT_REACHED if countdown > 0 else status)
