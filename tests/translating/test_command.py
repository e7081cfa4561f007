import pytest

from tests.commands import run_fateline
from tests.support import harbour, write_json
from tests.translating.support import engine_beside, entries, fill_in, translate


@pytest.fixture
def source(tmp_path):
    return write_json(tmp_path / "harbour.json", harbour())


def french(source):
    return source.parent / "locales" / "harbour.fr.po"


def test_every_text_is_extracted_with_its_place_in_the_story(source):
    translate(source, "fr")
    found = entries(french(source))
    assert harbour()["strings"].keys() <= found.keys()
    assert found["harbour.quay.choices.sail.why"].auto_comments == [
        'Why it is locked: choice "sail", in scene "quay".',
        "It follows: The quay. You have {coins} coins.",
    ]
    assert (found["harbour.quay.text"].pluralizable, found["harbour.steps.text"].pluralizable) == (True, False)
    assert "core.reason.unknown_action" in entries(french(source).with_name("_engine.fr.po"))


def test_a_changed_line_is_flagged_once_and_its_translation_is_never_altered(source):
    translate(source, "fr")
    fill_in(french(source), {"harbour.steps.text": "Des marches.", "harbour.sea.text": "Vous partez."})
    document = harbour()
    document["strings"]["harbour.steps.text"] = "Wet steps."
    write_json(source, document)

    written = set()
    for _ in range(3):
        [report, _] = translate(source)
        assert (report["translated"], report["toReview"]) == (1, 1)
        written.add(french(source).read_bytes())
    [text] = written
    assert (text.count(b"fuzzy"), text.count(b"Translated when the source read: Steps.")) == (1, 1)
    assert entries(french(source))["harbour.steps.text"].string == "Des marches."

    fill_in(french(source), {"harbour.steps.text": "Des marches mouillées."})
    assert translate(source)[0]["toReview"] == 0
    assert b"Translated when" not in french(source).read_bytes()


def test_the_translation_of_a_removed_line_is_kept_and_comes_back_with_it(source):
    translate(source, "fr")
    fill_in(french(source), {"harbour.quay.choices.work.label": "Travailler"})
    shorter = harbour()
    del shorter["campaign"]["content"]["nodes"]["quay"]["choices"][0]
    del shorter["strings"]["harbour.quay.choices.work.label"]
    for document, translated in ((shorter, 0), (shorter, 0), (harbour(), 1)):
        assert translate(write_json(source, document))[0]["translated"] == translated
        assert "Travailler" in french(source).read_text()


def test_check_writes_nothing_and_passes_only_a_whole_translation(source):
    translate(source, "--pseudo")
    translate(source, "--check")
    translate(source, "fr", "--check", code=1)
    assert not french(source).exists()


@pytest.mark.parametrize(
    ("translation", "said"),
    [("Vous avez {coin}.", 'no placeholder {coin}. Did you mean "coins"?'), ("Le quai.", "leaves out {coins}")],
)
def test_a_wrong_placeholder_is_reported_at_its_line(source, translation, said):
    translate(source, "fr")
    fill_in(french(source), {"harbour.quay.text": (translation, translation)})
    run = run_fateline("translate", source)
    line = entries(french(source))["harbour.quay.text"].lineno
    assert (run.returncode, said in run.stderr, f"harbour.fr.po:{line}:" in run.stderr) == (1, True, True), run.stderr
    assert translation in french(source).read_text()


def test_a_file_that_is_not_po_is_named_and_left_alone(source):
    translate(source, "fr")
    french(source).write_text('msgid "Steps."\nmsgstr "Des marches."\nnonsense\n')
    run = run_fateline("translate", source)
    assert (run.returncode, "harbour.fr.po:3:" in run.stderr) == (1, True), run.stderr
    assert french(source).read_text().endswith("nonsense\n")


def test_a_file_saved_on_windows_reads_the_same(source):
    translate(source, "fr")
    fill_in(french(source), {"harbour.title": "Le café"})
    french(source).write_bytes(b"\xef\xbb\xbf" + french(source).read_bytes().replace(b"\n", b"\r\n"))
    assert translate(source)[0]["translated"] == 1
    engine = engine_beside(source)
    assert engine.content.texts(engine.content.latest("harbour"), "fr").get("harbour.title") == "Le café"


@pytest.mark.parametrize("locale", ["../fr", "french please", "f"])
def test_what_is_no_locale_makes_no_file(source, locale):
    assert run_fateline("translate", source, locale).returncode == 2
    assert not french(source).parent.exists()


def test_several_files_are_translated_at_once_and_entries_point_at_their_own_lines(tmp_path):
    (tmp_path / "fr").mkdir()
    (tmp_path / "tale.yaml").write_text("id: tale\ntitle: Tale\nscenes:\n  a:\n    ending: win\n    text: Done.\n")
    (tmp_path / "winter.yaml").write_text("pack: winter\nstrings: {tale.scene.a: Frozen.}\n")
    assert run_fateline("translate", "tale.yaml", "winter.yaml", "fr", cwd=tmp_path).returncode == 0
    found = entries(tmp_path / "locales" / "tale.fr.po")
    assert [found[key].locations for key in ("tale.title", "tale.scene.a")] == [[("tale.yaml", 2)], [("tale.yaml", 6)]]
    assert [each.id for each in entries(tmp_path / "locales" / "winter.fr.po").values()] == ["Frozen."]
