"""What the product offers, and where each part is. A module is imported only when something of it is needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# A page of the manual -> its commands -> the module that defines their operations.
TOPICS: dict[str, dict[tuple[str, ...], str]] = {
    "logging": {
        ("log",): "events.log",
        ("retract", "dead-end"): "events.corrections",
        ("search", "events", "show", "why"): "events.lookup",
    },
    "experiments": {("experiment",): "features.experiments.operations", ("compare",): "features.experiments.compare"},
    "tasks": {
        ("task add", "task start", "task done", "task list"): "tasks.operations",
        ("task edit", "task drop", "task reopen"): "tasks.operations",
        ("task next",): "features.claims.operations",
        ("goal", "rule", "blocker", "question", "note", "criterion"): "phases.operations",
        ("phase", "phase name", "phase close"): "phases.operations",
    },
    "checkpoints": {
        ("brief",): "brief.brief",
        ("handoff",): "brief.handoff",
        ("checkpoint status", "checkpoint compare", "checkpoint update"): "projections.operations",
    },
    "journal": {("init",): "maintenance.init", ("rebuild",): "maintenance.rebuild"},
    "safety": {("check",): "maintenance.check"},
    "secrets": {("redact",): "maintenance.redact"},
    "merging": {("merge-driver",): "maintenance.merge_driver"},
    "changes": {("changes", "watch"): "changes.operations"},
    "model-policy": {("guard",): "changes.operations"},
    "tokens": {("context",): "brief.context", ("map",): "brief.map", ("tokens",): "brief.tokens"},
    "decks": {("harvest", "deck"): "features.deck.operations"},
    "report": {("report",): "features.report.operations"},
    "checks": {("verify", "run", "commands", "approve"): "features.checks.operations"},
    "quality": {("quality",): "features.checks.operations"},
    "specs": {("spec add", "spec diff", "spec plan"): "features.specs.operations"},
    "gates": {
        ("gate spec", "gate plan", "gate impl", "gate fix", "gate stats"): "features.specs.gates.operations",
        ("review",): "features.specs.reviews.operations",
        ("trace",): "features.specs.trace.operations",
    },
    "teams": {
        ("task renew", "task cancel", "mail", "budget"): "features.claims.operations",
        ("projects",): "brief.subprojects",
    },
    "scheduling": {("schedule", "solve"): "features.schedule.operations"},
    "hosts": {("setup",): "features.hosts.operations", ("hook",): "features.hosts.hooks"},
    "api": {("mcp",): "frontends.mcp"},
    "commands": {("help", "completion"): "frontends.help"},
}
COMMANDS = {name: module for topic in TOPICS.values() for names, module in topic.items() for name in names}
GROUPS = {name.partition(" ")[0] for name in COMMANDS if " " in name}
DAILY = ("init", "brief", "log", "task add", "task next", "task start", "task done", "search", "deck")

# The MCP tools. Agents pay for every word of `about` in every session, so the words are few.
# A tool is one `command`, or several `actions`. Only the options in `takes` can be given, and `fixed` are always given.
# `needs` marks an argument as required where its option is not.
EVENT_FIELDS = "*"  # In `takes`: every one of `journal.event.FIELDS`.
MCP_TOOLS: dict[str, dict[str, Any]] = {
    "brief": {
        "about": "Resume work: goal, rules, tasks, latest events. Call first, with your model id.",
        "command": "brief",
        "takes": ["model"],
    },
    "search": {
        "about": "Past causes and fixes for a topic, task or file.",
        "command": "context",
        "takes": ["words", "task", "file", "budget"],
    },
    "show": {"about": "One event (12) or task (T7) in full.", "command": "show", "takes": ["ref"]},
    "log": {
        "about": "Record a decision, failure or result. verdict: PASS, WARN or FAIL.",
        "command": "log",
        "takes": ["title", EVENT_FIELDS, "slides as slide"],
        "needs": ["title"],
    },
    "task": {
        "about": "value: a title to add, else a ref such as T7. Claiming, and finishing a claim, take your agent name.",
        "actions": {
            "list": {"command": "task list"},
            "add": {"command": "task add", "takes": ["title as value"]},
            "start": {"command": "task start", "takes": ["ref as value", "agent"]},
            "done": {"command": "task done", "takes": ["ref as value", "agent"]},
            "drop": {"command": "task drop", "takes": ["ref as value", "agent"]},
            "claim": {"command": "task next", "takes": ["task as value", "agent"], "fixed": {"claim": True}},
            "renew": {"command": "task renew", "takes": ["ref as value", "agent"]},
        },
        "reaches_remote": True,
    },
    "run": {
        "about": "Run a command declared in workflow.toml and keep its receipt.",
        "command": "run",
        "takes": ["name", "inputs"],
        "runs_commands": True,
    },
    "verify": {
        "about": "Run the checks that the changes call for. Do so before claiming that work is done.",
        "command": "verify",
        "takes": ["profile", "plan_only"],
        "runs_commands": True,
    },
}

# What a lower package asks of higher ones. Its caller says what each function takes and gives.
# `if FAMILY` spares the import in a journal that has no marks of that family.
CONTRIBUTIONS = {
    "take_edits": ["projections.hand_edits.take_edits"],
    "preview_edits": ["projections.hand_edits.preview_edits"],
    "after_write": ["projections.pages.refresh"],
    "render_ignored": ["projections.ignored.render_ignored"],
    "before_task_move": ["features.claims.contributions.respect_claim"],
    "after_ticket_start": ["features.specs.contributions.note_starting_files"],
    "ready_tasks": ["features.claims.contributions.ready_tasks"],
    "tasks_in_progress": ["features.claims.contributions.with_expired_leases"],
    "stage": ["features.specs.contributions.stage if spec"],
    "checks_in_doubt": ["features.checks.contributions.checks_in_doubt if run"],
    "run_for_event": ["features.checks.contributions.run_for_event"],
    "show": ["features.specs.contributions.show_requirement if spec", "features.checks.contributions.show_receipt"],
    "local_files": ["features.experiments.local.where_kept"],
    "sweep_summary": ["features.experiments.contributions.sweep_summary"],
    "ticket_extracts": ["features.specs.contributions.ticket_extracts"],
    "handoff_sections": [
        "features.specs.contributions.labels_section if spec",
        "features.checks.contributions.handoff_section if run",
    ],
    "declared_commands": ["features.checks.contributions.command_lines"],
    "approvable": ["features.specs.contributions.approvable"],
    "is_output": ["features.deck.pptx.saving.is_deck", "features.report.saved.is_report"],
    "is_open": ["features.deck.pptx.saving.is_open"],
    "redacted_output": [
        "features.deck.draft.files.redacted_draft",
        "features.deck.pptx.redaction.redacted_deck",
        "features.report.saved.redacted_report",
    ],
    "problems": ["features.checks.declared.declaration_problems", "features.hosts.health.broken_hooks"],
}


def load(module: str) -> ModuleType:
    # `importlib` would bring `warnings` along, for a fiftieth of a daily command.
    return __import__(module, globals(), fromlist=["*"], level=2)


def contributions(point: str, has_marks: Callable[[str], bool] = lambda family: True) -> Iterator[Callable[..., Any]]:
    for entry in CONTRIBUTIONS[point]:
        path, _, family = entry.partition(" if ")
        if not family or has_marks(family):
            module, _, function = path.rpartition(".")
            yield getattr(load(module), function)
