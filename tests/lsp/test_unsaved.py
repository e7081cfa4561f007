"""Building from an editor's text."""

import pytest

from fateline.authoring import build
from fateline.authoring.unsaved import unsaved
from fateline.cli.content import read_content
from tests.lsp.stories import CELLAR, FERRY, MAIN


def test_an_editors_text_is_built_in_place_of_a_cached_file_and_leaves_no_trace(write):
    main, cellar = write("main.ink", MAIN), write("parts/cellar.ink", CELLAR)
    (saved,) = read_content([str(main)])
    lock = main.with_name("main.ink.lock").read_bytes()

    with unsaved({cellar: CELLAR.replace("It is", "Quite")}):
        (edited,) = read_content([str(main)])

    assert "Quite" in str(edited.document["strings"])
    assert main.with_name("main.ink.lock").read_bytes() == lock
    assert read_content([str(main)])[0].document == saved.document


@pytest.mark.parametrize(("name", "text"), [("a.ink", "Hello."), ("a.yaml", FERRY)], ids=["ink", "yaml"])
def test_no_lock_file_is_written_or_moved_even_with_nothing_unsaved(write, tmp_path, name, text):
    path = write(name, text)
    with unsaved({}):
        build(path)
    assert list(tmp_path.iterdir()) == [path]

    build(path)
    renamed = path.rename(path.with_stem("b"))
    with unsaved({}):
        build(renamed)

    assert sorted(each.name for each in tmp_path.iterdir()) == [f"{name}.lock", renamed.name]
