import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fateline
from tests.support import harbour, write_json


def faults(*sources):
    with pytest.raises(fateline.ContentError) as caught:
        fateline.load_registry(sources)
    return caught.value.findings


def codes(*sources):
    return [finding.code for finding in faults(*sources)]


def test_a_file_with_a_bom_and_windows_line_ends_reads_as_a_clean_one(tmp_path):
    path = tmp_path / "harbour.json"
    path.write_bytes(b"\xef\xbb\xbf" + json.dumps(harbour(), indent="\t").replace("\n", "\r\n").encode())
    assert (
        fateline.load_registry([path]).latest("harbour").digest
        == fateline.load_registry([harbour()]).latest("harbour").digest
    )


def test_the_faults_of_every_file_come_at_once(tmp_path):
    (tmp_path / "a.json").write_text('{\n  "a": oops}')
    (tmp_path / "b.json").write_bytes("{}".encode("utf-16"))
    write_json(tmp_path / "c.json", harbour(id="Not Kebab"))
    found = faults(tmp_path, tmp_path / "missing.json")
    assert {finding.code for finding in found} >= {"invalid_json", "unreadable_file", "invalid_identifier"}
    assert str(found[0]).startswith(f"{tmp_path / 'a.json'}:2:8: ")
    assert len({finding.file for finding in found}) == 4


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(64 * 2**20 + 1)
    assert codes(tmp_path / "big.json") == ["document_too_large"]


def test_a_manifest_loads_exactly_its_files_and_verifies_them(shared, tmp_path):
    folder = shutil.copytree(shared / "campaigns/story-graph", tmp_path / "games", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    (folder / "stray.json").write_text("not even JSON")
    assert len(list(fateline.load_registry([folder]).campaigns())) == 11
    document = json.loads((folder / "getting-started.json").read_text(encoding="utf-8"))
    document["catalog"]["title"] += "!"
    write_json(folder / "getting-started.json", document)
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    manifest["campaigns"][0]["file"] = "../outside.json"
    manifest["campaigns"].reverse()
    write_json(folder / "manifest.json", manifest)
    assert sorted(codes(folder)) == ["digest_mismatch", "digest_mismatch", "unreadable_file"]


def test_ids_keys_kinds_and_formats_are_checked():
    protected = harbour()
    protected["strings"] |= {"core.reason.unknown_action": "Mine now.", "has space": "x"}
    assert codes(protected) == ["protected_string_key", "invalid_loc_key"]
    assert codes(harbour(), harbour()) == ["duplicate_campaign_id"]
    assert codes(harbour(titleKey="nothing")) == ["missing_string_key"]
    assert codes(harbour() | {"formatVersion": 99}) == ["unsupported_format"]
    assert 'Did you mean "story-graph"?' in faults(harbour(kindId="story-grpah"))[0].message


def test_two_campaigns_may_give_one_key_different_text():
    first, second = harbour(), harbour(id="other", titleKey="harbour.title")
    second["strings"]["harbour.title"] = "Another"
    assert [each.texts.get("harbour.title") for each in fateline.load_registry([first, second]).campaigns()] == [
        "A Tale",
        "Another",
    ]


def test_changing_a_document_after_loading_changes_no_game():
    document = harbour()
    game = fateline.Game(document)
    document["strings"]["harbour.quay.text"] = "Changed."
    assert game.text.startswith("The quay.")


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


JUNK = [None, True, 0, -1, 1.5, 2**53 - 1, "", "quay", "coins", "var.plot", "in", [], [[]], {}, {"not": {}}, "{plot}"]


@pytest.mark.slow
@settings(max_examples=600)
@given(st.integers(0, len(list(slots(harbour()))) - 1), st.sampled_from([*JUNK, KeyError]))
def test_a_damaged_document_is_refused_or_else_plays_without_raising(index, junk):
    document = harbour()
    holder, key = list(slots(document))[index]
    if junk is KeyError:
        del holder[key]
    else:
        holder[key] = junk
    try:
        game = fateline.Game(document, seed="s")
    except fateline.ContentError as error:
        found = error.findings
    else:
        found = None
        for action in ("wander", "work", "tunnel", "work", "sail"):
            game.choose(action)
            fateline.to_wire(game.scene)
        assert fateline.Game.load(document, game.save()).text == game.text
    assert found is None or all(finding.message and finding.code for finding in found)


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("tale.yaml", "id: tale", "fateline.authoring.build."),
        ("tale.ink", "Once.", "fateline.authoring.build."),
        ("tale.save.json", fateline.Game(harbour(), "s").save(), "--import FILE"),
        ("cut.json", '{"formatVer', "Unterminated string."),
    ],
    ids=["yaml", "ink", "save", "cut short"],
)
def test_a_file_that_is_no_document_is_named_as_what_it_is(tmp_path, name, text, advice):
    (tmp_path / name).write_text(text)
    [fault] = faults(tmp_path / name)
    assert fault.message.endswith(advice)
