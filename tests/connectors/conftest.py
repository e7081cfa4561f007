import subprocess
from pathlib import Path

import pytest

from tests.connectors.support import EXAMPLE, Relay, children_of
from tests.host.support import Home
from tests.programs import program
from tests.server.process import Server
from tests.support import harbour, write_json


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    yield home
    for child in children_of(home):
        child.kill()


@pytest.fixture(scope="session")
def harbour_file(tmp_path_factory):
    return write_json(tmp_path_factory.mktemp("harbour") / "harbour.json", harbour())


@pytest.fixture(scope="package")
def far(tmp_path_factory, harbour_file):
    """Another Fateline server."""
    cache = {"XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache")}
    with Server(
        tmp_path_factory.mktemp("far"), harbour_file, "slack-water", "sunny-intervals", environment=cache
    ) as it:
        yield it


@pytest.fixture
def relay(far):
    with Relay(far.url) as relay:
        yield relay


@pytest.fixture(scope="session")
def lamp(tmp_path_factory):
    """The example's story, compiled."""
    library = Path("/usr/share/inform6/library")
    if not (library.is_dir() and Path("/usr/games/dfrotz").exists()):
        pytest.skip("Debian's frotz and inform6-library are not here")
    story = tmp_path_factory.mktemp("the story") / "lamp é.z5"
    command = [program("inform6"), "-v5", f"+include_path={library}", EXAMPLE / "lamp.inf", story]
    subprocess.run(command, check=True, capture_output=True)
    return story
