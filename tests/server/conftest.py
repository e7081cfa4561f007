import pytest

import fateline
from fateline.authoring import build
from fateline.content.bundled import bundled_games
from tests.server.local import running
from tests.storage.postgres import database_url, postgres  # noqa: F401
from tests.support import harbour


@pytest.fixture(scope="session")
def engine():
    """A story, a simulation and a world."""
    games = bundled_games()
    return fateline.Engine(
        fateline.load_registry([harbour(), build(games["slack-water"]), build(games["sunny-intervals"])])
    )


@pytest.fixture(scope="module")
def local(engine, tmp_path_factory):
    with running(engine, tmp_path_factory.mktemp("play") / "games.db") as started:
        yield started


@pytest.fixture
def ann(local):
    return local.guest("Ann")


@pytest.fixture
def table(ann):
    return ann.open("harbour")


@pytest.fixture
def bo(local, ann, table):
    """A player at Ann's table."""
    return ann.seat(table, local.guest("Bo"))
