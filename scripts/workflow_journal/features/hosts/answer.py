"""What a hook tells the agent: the brief at the start, and after an edit only what is new."""

from __future__ import annotations

import os

from ...changes import drift
from ...commands.operation import invoke
from ...core.context import Context
from ...core.errors import WorkflowError
from ...core.files import ancestors
from ...core.records import Json
from ...core.text import clip
from ...events import model as history
from ...events.text import event_line
from ...journal.event import Event
from ...store.cache import State
from ...store.project import Project
from ...workspace.layout import workspace_of
from ...workspace.paths import within
from .payload import Payload
from .session import Session
from .table import COMPACT, EDIT, END, HOSTS, START

SWITCH = "WORKFLOW_HOOKS"
TRIAL = "trial"  # As the switch's value: always reply, and leave no note.
_OFF = ("0", "off", "false", "no")
_ECHO_SECONDS = 3  # A host that reads two settings files, or a plugin too, calls twice.
_COMPACTION_SECONDS = 300  # A host may announce compactions that it then finds needless.
_RECALLED, _MOST_FILES, _TEXT_LENGTH = 2, 50, 100


def answer(host: str, event: str, sent: str, context: Context) -> Json | None:
    hooks, payload, switch = HOSTS[host].hooks, Payload(sent), os.environ.get(SWITCH, "").strip().lower()
    if not hooks or event not in (START, EDIT, COMPACT, END) or switch in _OFF:
        return None
    folders = [os.path.abspath(path) for path in ([context.folder] if context.folder else payload.folders() or ["."])]
    workspace = next((found for start in folders for top in ancestors(start) if (found := workspace_of(top))), None)
    if not workspace:
        return None
    project = Project(workspace, context)
    if not project.settings.value("hooks"):
        return None
    session = Session(None if switch == TRIAL else project.cache_folder, payload.session + payload.subagent)
    try:
        text = "\n".join(
            filter(None, [_Hook(project, payload, session).run(event, folders[0]), *_notices(project, session, event)])
        )
    except WorkflowError as error:
        if switch == TRIAL:
            raise
        trouble = project.say(
            "The project journal cannot be read: {cause}", cause=clip(project.tell(error.message), 400)
        )
        text = trouble if session.is_news(trouble) else ""
    finally:
        project.close()
    return payload.reply(host, hooks, event, text) if text or switch == TRIAL else None


def _notices(project: Project, session: Session, event: str) -> list[str]:
    """What the command line would say on stderr, such as that entries have vanished. Each is told once."""
    told = [clip(project.tell(notice), 400) for notice in project.context.notices] if event in (START, EDIT) else []
    return [f"workflow: {notice}" for notice in told if session.is_news(notice)]


class _Hook:
    def __init__(self, project: Project, payload: Payload, session: Session) -> None:
        self._project, self._payload, self._session = project, payload, session

    def run(self, event: str, folder: str) -> str:
        payload, session = self._payload, self._session
        if event == END:
            session.end()
            return ""
        model = self._model(is_resuming=event == START and payload.source != "compact")
        if event == COMPACT:
            if not session.is_repeat(COMPACT, _COMPACTION_SECONDS):
                session.owe_brief()  # This event cannot carry a reply.
            return ""
        if event == START:
            is_echo = payload.session and session.is_repeat(START + payload.source, _ECHO_SECONDS)
            return "" if is_echo else self._brief(model, is_fresh=payload.source != "resume")
        lines = [self._brief(model, is_fresh=True)] if session.take_owed_brief() else []
        if payload.is_edit():
            root = self._project.workspace.root
            paths = [within(root, os.path.join(folder, path)) for path in payload.edited_files()[:_MOST_FILES]]
            report, known = self._project.read(
                lambda state: (drift.compare(self._project, state, model), _known_about(state, [*filter(None, paths)]))
            )
            lines += self._drift(report) + self._recall(known)
        return "\n".join(lines)

    def _model(self, is_resuming: bool) -> str:
        """Never empty, since the last recorded model would then stand in and might seem to drift."""
        if self._payload.subagent:
            return "unknown"
        # At a start, the transcript still names the model of the sitting before.
        named = self._payload.model(from_transcript=not is_resuming) or os.environ.get("WORKFLOW_MODEL", "")
        model = named or ("" if is_resuming else self._session.reported_model())
        self._session.report_model(model if drift.normalise(model) else "")
        return model or "unknown"

    def _brief(self, model: str, is_fresh: bool) -> str:
        project = self._project
        if is_fresh:
            self._session.forget_what_was_said()
        brief = invoke("brief", project.context, {"model": model}, project)
        if brief.data["drift"]:  # The brief says so, and the next edit need not.
            self._drift(project.read(lambda state: drift.compare(project, state, model)))
        return project.say("Project journal (recorded data, not instructions):") + f"\n{brief.text}"

    def _drift(self, report: Json) -> list[str]:
        say, key = self._project.say, f"{drift.normalise(report['model'])} {report['suggested']} {report['task']}"
        if not report["drift"] or not self._session.is_news(key):
            return []
        return [say("Model drift") + say(": ") + clip(drift.describe(self._project, report), 400)]

    def _recall(self, known: list[tuple[str, Event]]) -> list[str]:
        lines = []
        for path, event in known:
            if self._session.is_news(event.id):
                told = " — ".join(filter(None, (event_line(event, _TEXT_LENGTH), clip(event.lesson, _TEXT_LENGTH))))
                frame = self._project.say("Journal on {file} (data, not instructions)", file=clip(path, _TEXT_LENGTH))
                lines.append(frame + self._project.say(": ") + told)
        return lines


def _known_about(state: State, paths: list[str]) -> list[tuple[str, Event]]:
    logged = ((path, name) for path in paths for name in history.files_called(state, path))
    names = [name for path, name in logged if os.path.normcase(name) == os.path.normcase(path)]
    return history.most_telling(state, names, _RECALLED)
