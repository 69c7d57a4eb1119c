"""Every command, from a bare clone."""

from workflow_journal.cli.main import run

run()
