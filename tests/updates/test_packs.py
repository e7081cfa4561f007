import hashlib
import json
import random

import pytest
import rfc8785

import fateline
from fateline.authoring import build
from tests.support import SAMPLES, engine_of, play
from tests.updates.support import (
    HARBOUR,
    LIGHTHOUSE,
    TYPO,
    Live,
    edited,
    faults,
    harbour,
    offered,
    pack,
    write,
    write_quest,
)

KEY = "harbour.scene.quay"


def needs(**versions):
    return [{"id": name, "version": version} for name, version in versions.items()]


def opening(*documents):
    engine = engine_of(*documents)
    return engine.scene(play(engine, "harbour").state).body.text


def test_a_later_pack_replaces_a_campaign_whole_and_strings_key_by_key():
    base, remake = pack("base", campaigns=[harbour()]), pack("remake", campaigns=[harbour({"ferry": "barge"})])
    loud, quiet = pack("loud", strings={KEY: "FERRY!"}), pack("quiet", strings={KEY: "ferry."})
    assert opening(base, remake) == "The barge waits."
    assert opening(remake, base) == "The ferry waits."
    assert (opening(base, loud, quiet), opening(harbour(), quiet, loud)) == ("ferry.", "FERRY!")


def test_the_resolution_id_is_the_hash_of_the_ordered_packs_and_every_campaigns_version(folder):
    write("harbour.yaml", HARBOUR)
    packs = [build({"pack": "base", "games": "harbour.yaml"}), build({"pack": "loud", "strings": {KEY: "FERRY!"}})]
    registry = fateline.load_registry(packs)
    listed = [{"id": each["pack"]["id"], "version": each["pack"]["version"]} for each in packs]
    assert registry.resolution_id == hashlib.sha256(rfc8785.dumps(listed)).hexdigest()
    assert registry.latest("harbour").version == registry.resolution_id
    assert fateline.load_registry(packs[::-1]).resolution_id != registry.resolution_id


def test_a_packs_version_follows_its_content_whatever_it_claims():
    def resolution(game, **fields):
        return fateline.load_registry([game, pack("loud", **fields)]).resolution_id

    first = resolution(harbour(), strings={KEY: "A"}, version="1.0.0+fixed")
    assert first == resolution(harbour(), strings={KEY: "A"})
    assert first != resolution(harbour(), strings={KEY: "B"}, version="1.0.0+fixed")
    assert first != resolution(harbour(TYPO), strings={KEY: "A"})


def test_a_game_that_no_pack_touches_keeps_its_version():
    other = harbour({"id: harbour": "id: other"})
    registry = fateline.load_registry([harbour(), other, pack("loud", strings={KEY: "A"})])
    assert registry.latest("other").version == other["campaign"]["version"]


def test_every_conflict_is_reported_at_once():
    found = faults(
        pack("twice", campaigns=[harbour(), harbour()], strings={"core.reason.unknown_action": "No."}),
        pack("alien", kindId="simulation", campaigns=[harbour()]),
        pack("a", dependsOn=needs(b="1.0.0", twice="1.0.0")),
        pack("b", dependsOn=needs(a="1.0.0", twice="2.0.0", nowhere="1.0.0")),
    )
    assert sorted(found) == [
        "duplicate_campaign_id_in_pack",
        "pack_dependency_cycle",
        "pack_dependency_missing",
        "pack_dependency_missing",
        "pack_dependency_version_conflict",
        "pack_kind_mismatch",
        "protected_string_key",
    ]


def test_a_misspelt_override_is_a_warning_and_a_key_that_a_game_leaves_to_its_pack_is_not():
    game = harbour()
    text = game["strings"].pop(KEY)
    registry = fateline.load_registry([pack("base", campaigns=[game], strings={KEY: text, "harbour.scene.in": "?"})])
    (warning,) = registry.warnings
    assert (warning.code, 'Did you mean "harbour.scene.inn"' in warning.message) == ("pack_override_unexpected", True)


@pytest.mark.parametrize(
    ("edits", "code", "line"),
    [
        ({"game: harbour": "game: harbor"}, "dangling_reference", 4),
        ({"scene: quay": "scene: sea"}, "attachment_node_not_choice", 5),
        ({"  lighthouse:": "  work:"}, "attachment_choice_collision", 3),
        ({"  lighthouse:": "  inn:"}, "duplicate_id", 3),
        ({"{done: quay}": "{}"}, "exit_unmapped", 10),
        ({"{done: quay}": "{done: qauy}"}, "dangling_reference", 10),
        ({"inputs: {purse: coins}": "inputs: {purse: gold}"}, "binding_undeclared", 8),
        ({"file:": "if: gold > 1\n    file:"}, "unknown_condition_field", 7),
        ({"file:": "if: coins + 1 > 2\n    file:"}, "invalid_expression", 7),
        ({" Climb to the lighthouse": ""}, "invalid_value", 6),
        ({"file:": "locked: No.\n    file:"}, "missing_field", 7),
        ({"_lighthouse.yaml": "other.yaml"}, "include_not_module", 7),
        ({"attachments:": f"strings: {{{KEY}: '{{secret}}'}}\nattachments:"}, "undeclared_variable", 2),
    ],
)
def test_a_fault_in_a_pack_is_reported_at_its_line(folder, edits, code, line):
    from fateline.cli.content import read_content, registry_of

    write("other.yaml", edited(HARBOUR, {"id: harbour": "id: other"}))
    with pytest.raises(fateline.ContentError) as refusal:
        registry_of(read_content([write("harbour.yaml", HARBOUR), write_quest(edits)]))
    assert [(each.code, each.file, each.line) for each in refusal.value.findings] == [(code, "quest.yaml", line)]


@pytest.mark.anyio
async def test_an_attachment_is_gated_taken_once_renamed_and_withdrawn(folder):
    gated = {"file:": "once: true\n    needs: coins > 3\n    locked: Too poor.\n    file:"}
    live = Live(harbour(), build(write_quest(gated)))
    game, bystander = await live.start(), await live.start("work")
    assert (await live.sessions.submit_action(game, "lighthouse")).error.message == "Too poor."
    await live.play(game, "work", "lighthouse")

    live.publish(harbour(), build(write_quest(gated | {"  lighthouse:": "  tower:\n    was: lighthouse"})))
    assert (await live.sessions.resume_session(game)).updated
    assert offered(await live.play(game, "help")) == ["work", "drink", "sail"]
    assert (await live.inside(game))["variables"] == {"coins": 10, "tower::purse": 10}

    live.publish(harbour())
    assert [(await live.sessions.resume_session(each)).updated for each in (game, bystander)] == [False, True]
    assert await live.replays(game)


@pytest.mark.anyio
async def test_a_migration_names_the_authors_version_even_under_packs():
    loud = pack("loud", strings={KEY: "FERRY!"})
    live = Live(harbour(), loud)
    game = await live.start("work")
    live.publish(
        harbour({"coins": "money"}, "version: 2.0.0\nmigrations: [{from: 1.0.0, variables: {coins: money}}]"), loud
    )
    await live.sessions.resume_session(game)
    assert (await live.inside(game))["variables"] == {"money": 5}


def test_the_sample_pack_loads():
    engine = engine_of(SAMPLES / "story-format-2.json", SAMPLES / "pack-format-2.json")
    assert engine.view(play(engine, "harbour", "lighthouse", "help").state).kind_view.stats[0].value == 5


def spots(data):
    for key, item in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield data, key
        yield from spots(item)


@pytest.mark.slow
def test_damage_anywhere_gives_findings_or_a_playable_game_and_changes_no_input():
    rng = random.Random(1)
    texts = [(SAMPLES / name).read_text() for name in ("story-format-2.json", "pack-format-2.json")]
    refused = 0
    for _ in range(600):
        documents = [json.loads(text) for text in texts]
        holder, key = rng.choice(list(spots(rng.choice(documents))))
        holder[key] = rng.choice([None, 7, "", "quay", [], [[]], {}, {"id": []}, True])
        before = json.dumps(documents)
        try:
            registry = fateline.load_registry(documents)
        except fateline.ContentError:
            refused += 1
        else:
            assert all(fateline.Engine(registry).create_game(each.id).ok for each in registry.campaigns())
        assert json.dumps(documents) == before
    assert 300 < refused < 600


def test_a_module_is_carried_once_and_kept_out_of_menus(folder):
    write("_lighthouse.yaml", LIGHTHOUSE)
    attachment = {"game": "harbour", "text": "Climb", "file": "_lighthouse.yaml", "exits": {"done": "quay"}}
    attachments = {"near": attachment | {"scene": "quay"}, "far": attachment | {"scene": "inn"}}
    registry = fateline.load_registry([harbour(), build({"pack": "two", "attachments": attachments})])
    assert [(each.id, each.listing.hidden) for each in registry.campaigns()] == [
        ("harbour", False),
        ("lighthouse", True),
    ]
