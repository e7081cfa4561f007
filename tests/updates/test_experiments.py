from collections import Counter

import pytest

import fateline
from tests.support import Recorder
from tests.updates.support import TYPO, Live, faults, harbour, pack

PLAYERS = [f"player-{n}" for n in range(40)]


def gated(variant, percent=None, experiment="wording", **fields):
    gate = {"experimentId": experiment, "variant": variant} | ({} if percent is None else {"percent": percent})
    return pack(
        f"{experiment}-{variant}", experimentGate=gate, **fields or {"strings": {"harbour.scene.quay": variant}}
    )


def test_buckets_are_stable_proportional_independent_and_keep_their_players_as_they_grow():
    keys = [str(n) for n in range(10_000)]
    buckets = fateline.HashBuckets({"x": {"a": 10, "b": 30}, "y": {"a": 50}})
    counts = Counter(buckets.resolve("x", key) for key in keys)
    assert counts == pytest.approx({"a": 1000, "b": 3000, None: 6000}, abs=150)
    chosen = [key for key in keys if buckets.resolve("x", key) == "a"]
    assert chosen[:4] == ["25", "86", "115", "133"]  # Another hash would move players between variants.
    assert sum(buckets.resolve("y", key) == "a" for key in chosen) == pytest.approx(500, abs=70)
    assert {fateline.HashBuckets({"x": {"a": 40}}).resolve("x", key) for key in chosen} == {"a"}
    assert buckets.resolve("unknown", "1") is None
    with pytest.raises(ValueError, match="100"):
        fateline.HashBuckets({"x": {"a": 60, "b": 41}})


@pytest.mark.anyio
@pytest.mark.parametrize("by", ["profile_id", "seed"])
async def test_a_player_is_routed_to_a_variant_stays_in_it_across_an_update_and_is_stamped(by):
    records, packs = Recorder(), [gated("loud", 30), gated("control", 30, strings={})]
    live = Live(harbour(), *packs, record_sink=records)
    games = {player: await live.start(**{by: player}) for player in PLAYERS}
    live.publish(harbour(TYPO), *packs)
    buckets, seen = fateline.HashBuckets({"wording": {"loud": 30, "control": 30}}), set()
    for player, game in games.items():
        variant, result = buckets.resolve("wording", player), await live.play(game, "work")
        assert (result.updated, result.scene.body.text == "loud") == (True, variant == "loud")
        stamps = [record.experiments for record in records if record.session_id == game]
        assert stamps
        assert all(stamp == (variant and {"wording": variant}) for stamp in stamps)
        assert "wording" not in await live.text(game)
        seen.add(variant)
    assert seen == {"loud", "control", None}


@pytest.mark.anyio
async def test_a_generated_seed_is_the_one_that_was_bucketed_and_a_hosts_source_decides():
    class Odd:
        def resolve(self, experiment_id, bucket_key):
            return "loud" if int(bucket_key[-1]) % 2 else "ungated"

    live = Live(archive=fateline.Archive(fateline.load_registry([harbour(), gated("loud")]), experiments=Odd()))
    for _ in range(4):
        handle = await live.sessions.create_session("harbour")
        seed = (await live.state(handle.session_id)).seed
        assert (handle.scene.body.text == "loud") == bool(int(seed[-1]) % 2)


@pytest.mark.anyio
async def test_a_game_in_a_gated_pack_exists_only_for_its_players():
    live = Live(harbour(), gated("extra", 50, campaigns=[harbour({"id: harbour": "id: extra"})]))
    inside = {player for player in PLAYERS if len((await live.sessions.list_campaigns(player)).campaigns) == 2}
    await live.start(game="extra", profile_id=min(inside))
    with pytest.raises(fateline.SessionError, match="no game"):
        await live.start(game="extra", profile_id=min(set(PLAYERS) - inside))


@pytest.mark.anyio
async def test_a_pinned_game_is_not_counted_for_a_variant_that_it_never_got():
    records = Recorder()
    live = Live(harbour(), record_sink=records)
    game = await live.start()
    live.publish(harbour(), gated("all", 100, campaigns=[harbour({"coins": "money"})]))
    assert not (await live.play(game, "work", "work")).updated
    assert {record.experiments for record in records} == {None}


def test_every_combination_is_validated_and_has_its_own_resolution():
    packs = [gated("a"), gated("b", experiment="price", strings={"harbour.scene.inn": "b"})]
    registry = fateline.load_registry([harbour(), *packs])
    combinations = [{}, {"wording": "a"}, {"price": "b"}, {"wording": "a", "price": "b"}]
    assert len({registry.variant(each).latest("harbour").version for each in combinations}) == 4
    assert registry.variant({"wording": "other"}).latest("harbour") is registry.latest("harbour")
    assert faults(harbour(), gated("a", dependsOn=[{"id": "gone", "version": "1"}])) == ["pack_dependency_missing"]
    assert faults(harbour(), gated("a", 60), gated("b", 50)) == ["invalid_content"]
    assert faults(harbour(), *(gated("a", experiment=f"e{n}") for n in range(30))) == ["document_too_large"]
