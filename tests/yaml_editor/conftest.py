import pytest


@pytest.fixture
def folder(tmp_path):
    """With no other test's stories beside it, where a rename would look for uses."""
    (made := tmp_path / "story").mkdir()
    return made.resolve()
