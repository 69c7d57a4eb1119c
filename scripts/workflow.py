"""Every command, from a bare clone."""

from workflow_journal.frontends.cli import run

run()
