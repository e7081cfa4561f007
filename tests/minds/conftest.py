import pytest

import fateline
from fateline.cli.content import read_content, registry_of
from fateline.host.folder import HostFolder


@pytest.fixture(scope="session")
def bundled():
    games = ["faithful-rendering", "telling-the-bees", "slack-water", "sunny-intervals"]
    return fateline.Engine(registry_of(read_content(games)), ids=fateline.CountingIds())


@pytest.fixture
def folder(tmp_path):
    return HostFolder(tmp_path / "host")
