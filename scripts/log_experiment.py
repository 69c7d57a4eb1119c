"""`workflow log`, with the project's path as an optional first argument."""

from workflow_journal.__main__ import run

run("log")
