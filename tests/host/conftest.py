import pytest

from tests.host.support import Home
from tests.storage.postgres import database_url, postgres  # noqa: F401


@pytest.fixture
def home(tmp_path, request):
    """On SQLite, or on both databases for a test that also asks for `database_url`."""
    home = Home(tmp_path, request.getfixturevalue("database_url") if "database_url" in request.fixturenames else None)
    yield home
    for child in home.children():
        child.kill()
