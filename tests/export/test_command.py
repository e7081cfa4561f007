"""`fateline export`, as an author meets it."""

import html
import json
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from fateline.authoring import build
from fateline.cli.support import CommandError
from fateline.export.downloads import CDN, RUNTIME, WHEELS
from tests.commands import run_fateline
from tests.export.support import HARBOUR, RENAMED, cache, export, plan_of, written
from tests.programs import npm_install, program
from tests.support import ROOT
from tests.web.conftest import PACKAGES

pytestmark = pytest.mark.slow
LICENCES = {
    "python": "PYTHON SOFTWARE FOUNDATION LICENSE VERSION 2",
    "python-incorporated": "Makoto Matsumoto",
    "pyodide": "Mozilla Public License Version 2.0",
    "emscripten": "Emscripten authors",
    "musl": "Rich Felker",
    "fonts": "SIL OPEN FONT LICENSE",
    "msgspec": "Jim Crist-Harif",
    "rfc8785": "Apache License",
}


def refusal(*arguments, **options):
    with pytest.raises(CommandError) as raised:
        export(*arguments, **options)
    return str(raised.value)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def names_in(folder, part):
    with (
        zipfile.ZipFile(next(folder.glob(f"parts/{part}-*.zip"))) as outer,
        zipfile.ZipFile(outer.open("files")) as archive,
    ):
        return archive.namelist()


def test_the_zip_is_the_folder_and_holds_only_what_the_game_needs(tmp_path):
    title = '</script><b>Zoë & "$app"</b>'
    source = written(tmp_path, HARBOUR.replace("The Harbour", f"'{title}'"))
    report, folder = json.loads(run_fateline("export", source, "--json", cwd=tmp_path).stdout), tmp_path / "harbour-web"
    assert (report["folder"], report["zip"], report["bundled"]) == ("harbour-web", "harbour-web.zip", False)
    with zipfile.ZipFile(tmp_path / "harbour-web.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files_in(folder)
    assert {name.split("/")[2] for name in names_in(folder, "fateline") if "kinds/" in name} == {
        "__init__.py",
        "story",
    }
    assert {path.name for path in folder.glob("client-*/kinds/*/")} == {"story"}
    assert not list(folder.glob("parts/numpy*"))
    data = plan_of(folder)
    assert sum(part["url"].startswith(CDN) for part in data["plan"]["parts"]) == len(RUNTIME)
    assert html.escape(title) in (folder / "index.html").read_text(encoding="utf-8")
    assert 0 < report["firstScenesBytes"] < sum(map(len, files_in(folder).values()))
    assert report["downloadBytes"] - report["firstScenesBytes"] == sum(part["size"] for part in data["plan"]["parts"])

    listed = re.findall(r"^licences/\S+", (folder / "NOTICE.txt").read_text(encoding="utf-8"), re.MULTILINE)
    texts = {Path(name).stem: " ".join((folder / name).read_text(encoding="utf-8").split()) for name in listed}
    assert len(texts) == len(list(folder.glob("licences/*")))
    assert texts["fateline"] == " ".join((ROOT / "LICENSE").read_text(encoding="utf-8").split())
    for name, words in LICENCES.items():
        assert words in texts[name], name
    assert "<b>" not in (folder / "index.html").read_text(encoding="utf-8")


def test_naming_the_zip_as_the_output_names_the_folder_beside_it(tmp_path):
    said = run_fateline("export", written(tmp_path), "-o", "my game.zip", cwd=tmp_path).stdout
    assert (tmp_path / "my game" / "index.html").is_file()
    assert zipfile.is_zipfile(tmp_path / "my game.zip")
    assert "fateline preview 'my game'" in said
    assert re.search(r"starts after at most \d\.\d MB, and up to \d+\.\d MB follow", said)


def test_a_source_named_without_its_suffix_is_suggested(tmp_path):
    source = written(tmp_path)
    assert f'Did you mean "{source}"?' in refusal(source.with_suffix(""))


def test_the_contents_warnings_are_shown_once(tmp_path, capsys):
    (tmp_path / "empty.ink").touch()
    export(tmp_path / "empty.ink", tmp_path / "web")
    said = capsys.readouterr().err
    assert said.count("[ink_empty]") == 1


def test_exporting_again_replaces_the_export_and_keeps_what_the_author_added(tmp_path, monkeypatch):
    folder, outside = tmp_path / "web", tmp_path / "outside.txt"
    export(written(tmp_path), folder)
    before = files_in(folder)
    (folder / "CNAME").write_text("mine")
    outside.write_text("mine")
    receipt = json.loads(before["fateline-export.json"])
    receipt["files"] += ["../outside.txt", str(outside)]
    (folder / "fateline-export.json").write_text(json.dumps(receipt))

    monkeypatch.setenv("PIP_NO_INDEX", "1")  # The wheels are cached by now.
    export(written(tmp_path, RENAMED), folder)
    after = files_in(folder)
    assert (after.pop("CNAME"), outside.read_text()) == (b"mine", "mine")
    for changed in (before.keys() - after.keys(), after.keys() - before.keys()):
        assert sorted(name.partition("-")[0] for name in changed) == ["parts/game", "parts/opening"]


@pytest.mark.parametrize("mine", ["web/index.html", "web/fateline-export.json", "web", "web.zip"])
def test_what_is_not_an_earlier_export_is_left_alone(tmp_path, mine):
    source = written(tmp_path)
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    build(source)  # This writes its lock file.
    before = files_in(tmp_path)
    assert "is not an earlier export" in refusal(source, tmp_path / "web")
    assert files_in(tmp_path) == before


def test_a_folder_of_several_games_is_refused_by_name(tmp_path):
    written(tmp_path)
    (tmp_path / "other.yaml").write_text(HARBOUR.replace("id: harbour", "id: other"))
    assert "holds 2: harbour, other. Name the file of one." in refusal(tmp_path, tmp_path / "web")


def use_only(links, monkeypatch):
    """From now on nothing is cached, and pip knows of that folder alone."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(links / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(links))


def test_wheels_come_through_pips_own_settings_and_must_be_the_pinned_ones(tmp_path, monkeypatch):
    source, held = written(tmp_path), cache()
    export(source, tmp_path / "first")
    use_only(tmp_path, monkeypatch)
    assert "pip could not fetch" in refusal(source, tmp_path / "web")
    for name in ("msgspec", "rfc8785"):
        shutil.copy(held / WHEELS[name].file, tmp_path)
    with zipfile.ZipFile(tmp_path / WHEELS["msgspec"].file, "a") as wheel:
        wheel.writestr("msgspec/more.py", "")
    assert f"lacks {WHEELS['msgspec'].file}, or holds other bytes" in refusal(source, tmp_path / "web")
    assert not (tmp_path / "web").exists()


def test_without_npm_bundling_takes_a_local_copy_of_the_pinned_runtime(tmp_path, monkeypatch):
    program("npm")
    source, held, folder = written(tmp_path), cache(), tmp_path / "web"
    export(source, tmp_path / "fetched", bundle=True)
    with tarfile.open(tmp_path / "pyodide.tgz", "w:gz", compresslevel=0) as archive:
        for pin in RUNTIME.values():
            archive.add(held / pin.file, f"package/{pin.file}")
    use_only(tmp_path, monkeypatch)
    shutil.copytree(held, cache(), ignore=shutil.ignore_patterns(*(pin.file for pin in RUNTIME.values())))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "npm is not here" in refusal(source, folder, bundle=True)
    assert "lacks pyodide.mjs" in refusal(source, folder, runtime=tmp_path)
    assert "is not a whole .tgz" in refusal(source, folder, runtime=source)
    assert export(source, folder, runtime=tmp_path / "pyodide.tgz")["bundled"]
    assert files_in(folder) == files_in(tmp_path / "fetched")


def test_the_scripts_type_check_strictly(tmp_path):
    modules = npm_install(tmp_path, *(each for each in PACKAGES if each.startswith("typescript")))
    run = subprocess.run([modules / ".bin" / "tsc", "-p", Path(__file__).parent], capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stdout) == (0, "")
