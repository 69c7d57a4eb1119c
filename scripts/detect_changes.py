"""`workflow changes`, with the project's path as an optional first argument."""

from workflow_journal.cli.main import run

run("changes")
