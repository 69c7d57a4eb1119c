"""Every command, in the order that `--help` shows them. A module is imported only when its command runs."""

from __future__ import annotations

from ..core.records import Record


class Command(Record):
    """`function` names `module.function`, which declares the options and returns what runs them."""

    function: str
    summary: str
    example: str


GROUPS = {
    "Every day": {
        "brief": Command("reading.brief", "Resume: the goal, the tasks and the latest events, in 1,000 bytes", ""),
        "log": Command(
            "recording.log",
            "Record a decision, a failure or a result",
            '"Cloud IPs are blocked" --cause "The site bans them" --verdict FAIL',
        ),
        "task add": Command("tasks.add", "Add a task", '"Clean the March data" --after T1 --criticality high'),
        "task next": Command("claiming.next_ready", "Show the first task that is ready, or claim it", ""),
        "task start": Command("tasks.move", "Start a task", "T1"),
        "task done": Command("tasks.move", "Finish a task", "T1"),
        "search": Command("reading.search", "Find what was learned before, best first", "blocked download"),
    },
    "Look things up": {
        "events": Command("reading.events", "List events, oldest first", "--tag aws --since 2027-01-01"),
        "show": Command("reading.show", "Show one event or task in full", "1"),
        "why": Command("reading.why", "Show the events that list a file, newest first", "src/clean.py"),
        "task list": Command("tasks.list_all", "List tasks, open ones first", ""),
        "phase": Command("planning.phase", "Show the open phase and its acceptance criteria", ""),
    },
    "Plan": {
        "goal": Command("planning.goal", "Set, show or clear the goal", '"Find the wettest hour of the day"'),
        "rule": Command("planning.item", "Add, list or lift standing rules", '"Never edit data/raw"'),
        "blocker": Command("planning.item", "Add, list or clear blockers", '"Waiting for an API key"'),
        "question": Command("planning.item", "Add, list or close open questions", '"Does snow count?"'),
        "note": Command("planning.item", "Add, list or clear notes", '"The lab closes at six"'),
        "criterion": Command("planning.item", "Add, list or meet this phase's acceptance criteria", '"No gaps"'),
        "task edit": Command("tasks.edit", "Change a task's title, criticality or what it waits for", "T2 --after T1"),
        "task drop": Command("tasks.move", "Give a task up", "T2"),
        "task reopen": Command("tasks.move", "Put a task back among those to do", "T2"),
        "retract": Command("recording.retract", "Withdraw a wrong event; history keeps it", '1 "Wrong input file"'),
    },
    "End a phase": {
        "phase name": Command("planning.phase_name", "Name the open phase", '"Collect the data"'),
        "harvest": Command("presenting.harvest", "Draft a phase's slides as Markdown", ""),
        "deck": Command("presenting.deck", "Build a phase's slides as .pptx", "-o talk.pptx"),
        "report": Command("reporting.report", "Write the whole journal as one HTML page to browse", "-o report.html"),
        "phase close": Command("planning.phase_close", "Archive the journal and open the next phase", "--next Analyse"),
    },
    "Check the work": {
        "verify": Command("checking.verify", "Run the checks that your changes call for", "--profile commit"),
        "run": Command("checking.run", "Run one declared command, and keep its receipt", "test"),
        "commands": Command("checking.commands", "List the declared commands, and propose more", ""),
        "quality": Command("checking.quality", "Find shortcuts in the lines that changed", "--since HEAD"),
        "approve": Command(
            "approving.approve", "Record a person's yes to a risky command or a softer spec", "deploy --by Lin"
        ),
    },
    "Trace requirements (optional)": {
        "spec add": Command("specs.add", "Read the requirements in a Markdown file", "SPEC.md"),
        "spec diff": Command("specs.diff", "Show how the specs changed, and what that affects", ""),
        "spec plan": Command("specs.plan", "Propose tasks for the requirements that have none", ""),
        "gate spec": Command("gating.gate", "Check the requirements", ""),
        "gate plan": Command("gating.gate", "Check the tasks against the requirements", ""),
        "gate impl": Command("gating.gate", "Check a change against its task", "--task T3"),
        "gate fix": Command("gating.gate", "Check a round of fixes; the third to fail blocks the task", "--task T3"),
        "gate stats": Command("gating.stats", "Show what each check has caught", ""),
        "review": Command("gating.review", "Record an independent reviewer's findings", "--task T3 --as Lin --from -"),
        "trace": Command("tracing.trace", "Show each requirement's task, run and event, and what is a fact", ""),
    },
    "Work with agents": {
        "map": Command("mapping.map_repository", "Sketch the repository within a budget of tokens", "--budget 500"),
        "setup": Command("hosting.setup", "Give an agent host the hooks, the skill and the instructions", "claude"),
        "context": Command("briefing.context", "Gather what bears on a topic, task or file", "timeouts --budget 500"),
        "handoff": Command("briefing.handoff", "Print one page for another agent or a plain chat", ""),
        "changes": Command("guarding.changes", "List changed files that no event accounts for", ""),
        "watch": Command("guarding.watch", "Report such changes as they happen", ""),
        "guard": Command("guarding.guard", "Exit 10 if the model does not suit the work", "--model claude-haiku-4-5"),
        "checkpoint status": Command("guarding.status", "Show the checkpoint; --strict exits 10 on drift", "--strict"),
        "checkpoint compare": Command("guarding.guard", "The same as guard", "--model claude-opus-4-6"),
        "checkpoint update": Command(
            "guarding.update", "Record the model in use, or pin the next", "--next-model opus"
        ),
        "tokens": Command("guarding.tokens", "Estimate what an agent reads at start; exit 11 if too much", ""),
        "mcp": Command("briefing.mcp", "Serve the journal to an MCP client over stdio", ""),
    },
    "Share the work (optional)": {
        "task renew": Command("claiming.renew", "Keep a task that `task next --claim` gave you", "T3 --as builder"),
        "task cancel": Command("claiming.cancel", "End a claim without finishing the task", "T3"),
        "mail": Command(
            "claiming.mail", "Send a note to an agent's brief, or read and acknowledge", '"Use v2" --to builder'
        ),
        "budget": Command(
            "claiming.budget", "Limit a task's or the phase's tokens, time and attempts", "--tokens 500000"
        ),
        "projects": Command("reading.projects", "Show where each sub-project stands", ""),
        "schedule": Command("solving.schedule", "Plan the open tasks for the shortest finish", "--agents 3"),
        "solve": Command("solving.solve", "Solve a finite-domain problem, and check the answer", "problem.json"),
    },
    "Set up and maintain": {
        "init": Command("upkeep.init", "Create the workspace", "--type data_analysis"),
        "check": Command("upkeep.check", "List every problem in the workspace, with its next step", "--fix"),
        "redact": Command("upkeep.redact", "Remove a secret that was logged, from all that we wrote", '"hunter2-prod"'),
        "completion": Command("completing.completion", "Print the completion script for a shell", "bash"),
        "rebuild": Command("upkeep.rebuild", "Rebuild the cache and the projections from the journal", ""),
    },
}

COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}
COMMANDS["hook"] = Command("hosting.hook", "Answer an agent host; `setup` installs these", "claude session-start")
COMMANDS["merge-driver"] = Command(
    "upkeep.merge_driver", "Merge a workspace file; git calls this", "BASE OURS THEIRS PATH"
)


def overview(door: str, prefix: str = "") -> str:
    lines = [f"usage: {door} {prefix}COMMAND [-C DIR] [--json] [--help]"]
    for title, group in GROUPS.items():
        listed = {name: command for name, command in group.items() if name.startswith(prefix)}
        lines += ["", f"{title}:"] if listed else []
        for name, command in listed.items():
            lines += [
                f"  {name:<19}{command.summary}",
                f"  {'':<19}  {door} {name} {command.example}".rstrip(),
            ]
    return "\n".join(lines)
