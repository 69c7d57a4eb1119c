import os

import pytest
from hypothesis import HealthCheck, settings

from support import Cli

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
