import pytest

from fateline.storage import SqlStore
from tests.storage.postgres import database_url, postgres  # noqa: F401


@pytest.fixture
def store(database_url):  # noqa: F811
    with SqlStore(database_url) as opened:
        yield opened
