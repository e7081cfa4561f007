import pytest

from tests.lsp.editor import Editor


@pytest.fixture(scope="package")
def _shared_editor():
    with Editor() as editor:
        yield editor


@pytest.fixture
def editor(_shared_editor):
    """One server for many tests, with no workspace folder. Anything in its log fails the test."""
    logged = len(_shared_editor.log)
    yield _shared_editor
    for buffer in list(_shared_editor.buffers.values()):
        buffer.close()
    _shared_editor.ask("workspace/symbol", {"query": "?"})
    assert _shared_editor.log[logged:] == ""
    _shared_editor.heard.clear()


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return written
