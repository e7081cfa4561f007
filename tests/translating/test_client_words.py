"""The catalogs of the clients' own words, and the terminal that reads them."""

import ast
import json
import re
import subprocess

import pytest
from rich.cells import cell_len

from fateline.content.kinds import known_kinds
from fateline.content.po import read_catalog
from fateline.export.client import client_files
from fateline.words.catalogs import SHIPPED, Catalogs
from fateline.words.choosing import best_locale, wanted_languages
from fateline.words.extraction import PACKAGE, all_texts
from tests.commands import run_fateline
from tests.programs import program
from tests.terminal.support import played

LOCALES = ["ar", "de", "es", "fr", "ja"]
STORY = "A door.\n* [Knock] Nobody.\n- Still a door.\n* [Wait] Nobody.\n- Dusk.\n* [Leave] -> END\n"
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'


@pytest.fixture
def door(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FATELINE_DB", str(tmp_path / "games.db"))
    (tmp_path / "door.ink").write_text(STORY, encoding="utf-8")
    return tmp_path


def own_catalog(folder, locale, text):
    (folder / "locales" / "client").mkdir(parents=True, exist_ok=True)
    (folder / "locales" / "client" / f"{locale}.po").write_text(text, encoding="utf-8")


def test_every_shipped_catalog_has_every_text_with_its_placeholders_and_nothing_else():
    catalogs, texts = Catalogs(), all_texts()
    assert (catalogs.locales, catalogs.faults(with_shipped=True)) == (LOCALES, [])
    for locale in LOCALES:
        differing = {each.key for each in texts} ^ catalogs.words(locale).entries.keys()
        assert not differing, f"Run: fateline words --folder {SHIPPED}"
        assert read_catalog(SHIPPED / f"{locale}.po").field("Last-Translator") == "Model-translated"
    plurals = {(each.key, each.plural) for each in texts}
    assert len(plurals) == len({key for key, _ in plurals}), "One text has two plurals. Give one of them other words."


def test_no_screen_has_a_sentence_outside_the_word_functions():
    known, stray = {text for each in all_texts() for text in (each.english, each.plural)}, []
    for path in [
        *PACKAGE.glob("terminal/*.py"),
        *PACKAGE.glob("kinds/*/terminal/*.py"),
        *PACKAGE.glob("kinds/*/terminal.py"),
    ]:
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        stray += [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    for path in PACKAGE.glob("**/web/**/*.js"):
        if not {"catalog", "desk", "examples.js", "traces.js", "worker.js"} & set(path.relative_to(PACKAGE).parts):
            code = re.sub(r"(?s:/\*.*?\*/)|(?m:^\s*//.*)|new \w*Error\(.*", "", path.read_text(encoding="utf-8"))
            stray += [
                double.replace('\\"', '"') or single or back
                for double, single, back in re.findall(r'"((?:[^"\\\n]|\\.)*)"|\'([^\'\n]*)\'|`([^`]*)`', code)
            ]
    sentences = {each for each in stray if isinstance(each, str) and re.match(r"\s*[A-Z][a-z']* [a-z]", each)}
    assert {each for each in sentences - known if not each.startswith("Fateline key of")} == set()


@pytest.mark.slow
def test_gettext_accepts_the_catalogs_and_what_it_writes_is_read_alike(door):
    for locale in LOCALES:
        subprocess.run([program("msgfmt"), "--check", "-o", door / "out.mo", SHIPPED / f"{locale}.po"], check=True)
    assert run_fateline("words", "it", "--folder", "blank").returncode == 0
    (door / "merged").mkdir()
    subprocess.run([program("msgmerge"), "-q", "-o", "merged/ckb.po", SHIPPED / "ar.po", "blank/it.po"], check=True)
    merged = Catalogs([door / "merged"])
    assert (merged.faults(), merged.words("ckb")[1:]) == ([], Catalogs().words("ar")[1:])


@pytest.mark.parametrize(
    ("environment", "chosen"),
    [
        ({"LANG": "pt_BR.UTF-8"}, "pt"),
        ({"LANG": "de_DE@euro", "LC_ALL": "fr_FR"}, "fr-CA"),
        ({"LANGUAGE": "ca:de", "LC_ALL": "fr_FR"}, "de"),
        ({"LANGUAGE": "en_GB:de"}, None),
        ({"LANGUAGE": "", "LC_MESSAGES": "C.UTF-8", "LANG": "de_DE"}, None),
        ({"LANG": "POSIX"}, None),
        ({}, None),
    ],
)
def test_the_environment_chooses_as_gettext_does(environment, chosen):
    assert best_locale(wanted_languages(environment), ["de", "fr-CA", "pt", "pt-PT"]) == chosen


def test_the_terminal_follows_the_system_and_takes_english_commands_and_either_yes(door, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "de_AT")
    shown = played("door.ink", typing=["1", "1", "undo 2", "1", "restart", "j", "1", "restart", "y", "sve"])
    assert "2 Züge zurückgenommen." in shown
    assert shown.count("A door.") == 4
    assert 'Meintest du "save"?' in shown
    assert "Übersetzung" not in shown  # Nobody asked for the game in German.


def test_a_game_is_played_in_the_system_language_if_it_has_it_unless_its_source_is_asked_for(door, monkeypatch):
    run_fateline("translate", "door.ink", "pt")
    catalog = door / "locales" / "door.pt.po"
    text = catalog.read_text(encoding="utf-8").replace('"A door."\nmsgstr ""', '"A door."\nmsgstr "Uma porta."')
    catalog.write_text(text, encoding="utf-8")
    monkeypatch.setenv("LANGUAGE", "pt_BR")
    assert "Uma porta." in played("door.ink")
    assert "Uma porta." not in played("door.ink", "--locale", "source")


def test_the_locale_command_switches_the_menus_and_arabic_has_its_dual(door):
    shown = played("door.ink", typing=["1", "1", "locale ar", "undo 2", "locale en", "1", "undo"])
    assert "تم التراجع عن نقلتين." in shown
    assert "Took back 1 move." in shown


def test_wide_letters_line_up_and_a_refusal_is_translated(door):
    run_fateline("new", "life", "--kind", "simulation")
    shown = played("life.yaml", "--locale", "ja", typing=["1"])
    leads = re.findall(r"(?m)^(?:予定|残り|その後) +", shown)
    assert (len(set(leads)), {cell_len(each) for each in leads}) == (3, {10})
    run_fateline("new", "park", "--kind", "world-graph")
    assert "そのようなものはありません。" in played("park.yaml", "--locale", "ja", typing=["demolish buildingId=none"])


def test_an_author_corrects_one_entry_and_a_faulty_one_falls_back_with_its_line(door):
    entries = 'msgid "Saved."\nmsgstr "C’est noté."\n\nmsgid "Saved as {name}."\nmsgstr "Noté sous {nom}."\n'
    own_catalog(door, "fr", "\ufeff" + (HEADER + entries).replace("\n", "\r\n"))
    run = run_fateline("play", "door.ink", "--locale", "fr_CA", input="save\nsave un\n")
    assert "C’est noté." in run.stdout
    assert 'Sauvegardé sous "un".' in run.stdout
    assert re.search(r"fr\.po:7:.*no placeholder \{nom\}", run.stderr)
    assert Catalogs([door / "locales" / "client"]).is_model_translated("fr")


def test_a_correction_may_number_its_plural_forms_another_way(door):
    header = 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n == 1;\\n"\n\n'
    entry = 'msgid "Took back {n} move."\nmsgid_plural "x"\nmsgstr[0] "{n} weg."\nmsgstr[1] "Einer weg."\n'
    own_catalog(door, "de", header + entry)
    shown = played("door.ink", "--locale", "de", typing=["1", "1", "undo 2", "1", "save", "saves", "undo"])
    assert all(each in shown for each in ("2 weg.", "nach 1 Zug ", "Einer weg."))


def test_the_command_adds_a_language_and_keeps_the_work_in_it(door, monkeypatch):
    assert "0 of" in run_fateline("words", "it", "--folder", "host").stdout
    path = door / "host" / "it.po"
    text = path.read_text(encoding="utf-8").replace('"Saved."\nmsgstr ""', '"Saved."\nmsgstr "Salvato."')
    path.write_text(text + '\nmsgid "A text that is gone"\nmsgstr "Sparito"\n', encoding="utf-8")
    assert run_fateline("words", "--folder", "host").stdout.startswith("host/it.po: 1 of")
    assert '#~ msgstr "Sparito"' in path.read_text(encoding="utf-8")
    assert run_fateline("words", "--folder", "host", "--check").returncode == 1
    monkeypatch.setenv("FATELINE_WORDS", "host")
    shown = played("door.ink", "--locale", "it", typing=["save", "locale"])
    assert "Salvato." in shown
    assert re.search(r"it,\s+ja\s+\(model-translated\)", shown)

    path.write_text(broken := text + 'msgid "unclosed\n', encoding="utf-8")
    assert run_fateline("words", "--folder", "host").returncode != 0
    assert path.read_text(encoding="utf-8") == broken


def test_a_terminal_that_cannot_print_a_language_stays_in_english(door, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Type the number of a choice." in played("door.ink", "--locale", "ja", process=True)


def test_an_export_carries_only_the_words_that_it_can_show():
    story = next(kind for kind in known_kinds().values() if kind.label == "Story")
    module = client_files(story, Catalogs())["web/words/ar.js"].decode()
    words = json.loads(module.partition("=")[2].rstrip(";\n"))
    assert words["direction"] == "rtl"
    assert {"Timeline", "This game is over.", "Save to a file"} <= words["entries"].keys()
    assert not {"Demolish", "Type help for the commands."} & words["entries"].keys()
