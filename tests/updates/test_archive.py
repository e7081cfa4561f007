import asyncio
import gc
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import fateline
from fateline.content.translations import TranslatedText, Translation
from fateline.storage import SqlArchive, SqlStore
from tests import support
from tests.support import SAMPLES, play
from tests.updates.support import RENAMED, TYPO, Live, harbour

pytestmark = pytest.mark.anyio
load = fateline.load_registry


@pytest.fixture
def host(database_url):
    """Starts another host on the one database, as another process would."""
    with ExitStack() as stack:

        def started(*documents):
            store = stack.enter_context(SqlStore(database_url))
            archive = SqlArchive(store)
            behind = archive.host(load(documents))
            live = Live(archive=archive, persistence=store)
            live.behind = behind
            return live

        yield started


def portable(text, **overrides):
    document = support.harbour(**overrides)
    document["strings"]["harbour.quay.text"] = text
    return document


async def test_a_publication_reaches_every_host_at_the_next_move_and_outlasts_a_restart(host):
    first, second = host(harbour()), host(harbour())
    game = await first.start("work")
    second.publish(harbour(TYPO), harbour({"id: harbour": "id: sequel"}))
    assert "warm" in (await first.play(game, "drink")).scene.body.text
    assert [each.campaign_id for each in (await first.sessions.list_campaigns()).campaigns] == ["harbour", "sequel"]

    restarted = host(harbour())
    assert restarted.behind == ["harbour"]
    assert not (await restarted.sessions.resume_session(game)).updated
    assert await restarted.replays(game)
    second.publish(harbour())
    assert "wram" in (await restarted.sessions.resume_session(game)).scene.body.text


async def test_a_file_edited_without_a_new_version_strands_no_save(host):
    old = host(portable("Old."))
    game = await old.start("work")
    save = await old.sessions.save_game(game)
    new = host(portable("New."))
    loaded = await new.sessions.load_game(save.save_id)
    assert (loaded.scene.body.text, await new.replays(loaded.session_id)) == ("New.", True)
    assert new.archive.latest("harbour").version.startswith("1.0.0+")
    assert host(portable("New.")).archive.latest("harbour").version == new.archive.latest("harbour").version
    assert (await host().sessions.get_scene(game)).body.text == "Old."


async def test_a_pinned_game_plays_on_in_a_host_that_never_saw_its_file(host):
    game = await host(harbour()).start("drink")
    new = host(harbour(RENAMED))
    assert (await new.play(game, "leave", "work", "sail")).scene.status == "ended"


async def test_a_host_on_an_older_file_does_not_pull_a_game_back(host):
    old, new = host(harbour()), host(harbour(TYPO))
    game = await new.start("work")
    assert not (await old.play(game, "drink")).updated


async def test_a_refused_publication_stores_nothing(host):
    for live in (host(portable("Old.")), Live(portable("Old."))):
        registry = load([portable("Fine.", id="other"), portable("New.")])
        registry.translations.update([Translation("harbour", "fr", "n > 1", ())])
        with pytest.raises(fateline.ContentError, match="content_version_conflict"):
            live.archive.publish(registry)
        assert live.archive.epoch("other", "1.0.0") is None
        assert live.archive.locales(live.archive.latest("harbour")) == ()
        assert (await live.sessions.create_session("harbour")).scene.body.text == "Old."
    publications, epochs = host().archive.history()
    assert (publications, list(epochs)) == ([], [("harbour", "1.0.0")])


async def test_of_rivals_for_one_version_exactly_one_is_published(host):
    def attempt(pair):
        try:
            pair[1].publish(portable(f"Text {pair[0]}."))
        except fateline.ContentError:
            return None
        return f"Text {pair[0]}."

    hosts = [host() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(attempt, enumerate(hosts)))
    handles = await asyncio.gather(*(each.sessions.create_session("harbour") for each in hosts))
    assert {each.scene.body.text for each in handles} == {winner}


async def test_translations_are_stored_for_every_epoch_and_change_no_version(host):
    def publish(document, *entries):
        registry = load([document])
        registry.translations.update(
            [Translation("harbour", "fr", "n > 1", tuple(TranslatedText(*each) for each in entries))]
        )
        host().archive.publish(registry)

    async def french(game):
        return (await live.sessions.resume_session(game, locale="fr")).scene.body.text

    key, live = "harbour.scene.quay", host(harbour())
    pinned = await live.start()
    before = await live.text(pinned)
    publish(harbour(), (key, "The ferry waits.", ("Le bac attend.",)))
    assert (await french(pinned), await live.text(pinned)) == ("Le bac attend.", before)

    remake = harbour(RENAMED | {"ferry": "barge"})
    publish(remake, (key, "The barge waits.", ("La péniche attend.",)))
    fresh = await live.start()
    assert (await french(pinned), await french(fresh)) == ("Le bac attend.", "La péniche attend.")
    publish(remake)
    assert (await french(pinned), await french(fresh)) == ("Le bac attend.", "The barge waits.")


async def test_moves_do_not_each_ask_the_database_for_news(host, monkeypatch):
    live = host(harbour())
    game = await live.start()
    monkeypatch.setattr("fateline.storage.archive.LAG", 3600)
    monkeypatch.setattr("fateline.storage.database.Database.read_blocking", lambda *_: pytest.fail("it read"))
    await live.play(game, *["work"] * 20)


async def test_the_sample_of_the_second_schema_opens_and_plays_on(tmp_path):
    with SqlStore(shutil.copy(SAMPLES / "database-0002.sqlite", tmp_path)) as store:
        live = Live(archive=SqlArchive(store), persistence=store, profiles=store)
        game = (await live.sessions.list_campaigns("ann")).campaigns[0].resume_session_id
        assert (await live.sessions.get_scene(game, locale="fr")).actions[0].label == "Travailler"
        await live.play(game, "lighthouse", "help")
        assert await live.replays(game)


@pytest.mark.slow
def test_a_hundred_epochs_take_far_less_than_a_hundred_times_the_memory():
    def edition(number):
        nodes = {
            f"s{n}": support.menu(f"Scene {n}. " * 20, support.choice("on", f"s{(n + 1) % 40}")) for n in range(40)
        }
        return load([support.story(nodes | {"s0": nodes["s0"] | {"text": f"Edition {number}"}}, version=str(number))])

    def used():
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    edition(0)
    tracemalloc.start()
    try:
        engine = fateline.Engine(archive := fateline.Archive(edition(0)))
        one = used()
        for number in range(1, 100):
            archive.publish(edition(number))
        for number in range(100):
            assert engine.scene(engine.create_game("tale", version=str(number)).state).body.text == f"Edition {number}"
        assert used() < 20 * one
    finally:
        tracemalloc.stop()
    assert play(engine, "tale").state.campaign_version == "99"
