"""Every command, from a bare clone."""

from workflow_journal.__main__ import run

run()
