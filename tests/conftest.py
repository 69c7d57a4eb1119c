import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from support import Cli

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")

settings.register_profile("quick", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.register_profile("long", settings.get_profile("quick"), max_examples=20_000, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session", autouse=True)
def plain_environment(tmp_path_factory):
    """No test sees the git settings, the locale or the model of whoever runs it."""
    config = tmp_path_factory.mktemp("home") / "gitconfig"
    config.write_text("[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("WORKFLOW_MODEL", "LC_ALL", "LC_MESSAGES", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        patch.setenv("LANG", "C.UTF-8")
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_EDITOR", "true")
        yield


@pytest.fixture
def folder(tmp_path):
    """An empty project."""
    (tmp_path / "rain").mkdir()
    return Cli(tmp_path / "rain")


@pytest.fixture
def wf(folder):
    """A project with a flat workspace, whose starter tasks are T1 and T2."""
    folder("init", "--flat")
    return folder


@pytest.fixture
def repo(folder):
    """The same, committed to git."""
    folder.git("init", "-q")
    folder("init", "--flat")
    folder.commit()
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        (pytest.fail if "CI" in os.environ else pytest.skip)("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, folder):
    """Opens the report offline. A script error, a policy violation or a request for anything else fails the test."""
    trouble = []

    def open_report(place="", build=True, **options):
        if build:
            folder("report")
        url, page = (folder.root / "_ppt_workspace/report.html").as_uri(), browser.new_page(offline=True, **options)
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith((url, "data:")) or trouble.append(request.url))
        page.goto(f"{url}#{place}")
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert trouble == []
