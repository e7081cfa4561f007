import pytest

from fateline.cli.content import read_content
from fateline.host.folder import HostFolder
from tests.agents.support import pond
from tests.support import engine_of


@pytest.fixture(scope="session")
def bundled():
    games = ["faithful-rendering", "telling-the-bees", "slack-water", "sunny-intervals"]
    return engine_of(*(each.document for each in read_content(games)), pond())


@pytest.fixture
def folder(tmp_path):
    return HostFolder(tmp_path / "host")
