import pytest

from tests.support import harbour, write_json


@pytest.fixture
def harbour_file(tmp_path):
    return write_json(tmp_path / "harbour.json", harbour())
