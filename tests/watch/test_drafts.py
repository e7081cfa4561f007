"""What is saved under `--watch` stays in the database only while a game needs it."""

import os
import shutil

import pytest
from sqlalchemy import func, select

from fateline.cli.backend import open_backend
from fateline.cli.content import read_content
from fateline.server.storage.games import KEPT_SUPERSEDED
from fateline.storage import SqlArchive, SqlStore
from fateline.storage.tables.archive import epochs
from fateline.storage.tables.files import file_pieces
from tests.commands import run_fateline
from tests.storage.postgres import database_url, postgres  # noqa: F401
from tests.support import SAMPLES
from tests.watch.support import HOUSE, at_work, write

pytestmark = pytest.mark.anyio


def draft(source, number):
    write(source.with_name("roof.png"), f"picture {number}")
    return HOUSE.replace("A hall,", f"# image: roof.png\nHall {number},")


def held(store):
    """The number of epochs, and the numbers of the pictures."""

    def read(connection):
        pictures = {int(bytes(each).split()[1]) for each in connection.scalars(select(file_pieces.c.data))}
        return connection.scalar(select(func.count()).select_from(epochs)), pictures

    return store.database.read_blocking(read)


async def test_a_long_sitting_leaves_only_the_last_few_drafts(tmp_path, database_url):  # noqa: F811
    source = tmp_path / "house.ink"
    async with at_work(write(source, draft(source, 0)), database=database_url) as author:
        await author.play("Go up")
        for number in range(1, 11):
            assert await author.save(draft(source, number)) == "Rebuilt, and replayed 1 move."
        most = KEPT_SUPERSEDED + 2
        assert held(author.backend.store) == (most, set(range(11 - most, 11)))


async def test_a_draft_stays_if_it_was_saved_on_played_through_published_or_served(tmp_path):
    source = tmp_path / "house.ink"
    async with at_work(write(source, draft(source, 0))) as author:
        sessions = author.backend.sessions
        player = await sessions.create_session("house", profile_id="player")
        await author.save(draft(source, 1))
        assert (await sessions.resume_session(player.session_id)).updated
        await author.save(draft(source, 2))
        await author.play()
        await sessions.save_game(author.session_id)
        await author.save(draft(source, 3))
        assert run_fateline("publish", source).returncode == 0
        await author.save(draft(source, 4))
        async with open_backend(read_content([str(source)]), database=os.environ["FATELINE_DB"]):
            pass
        for number in range(5, 14):
            await author.save(draft(source, number))
        assert held(author.backend.store)[1] == {0, 1, 2, 3, 4, *range(7, 14)}


def test_the_sample_has_a_draft_that_can_go_and_one_that_is_in_play(tmp_path):
    with SqlStore(shutil.copy(SAMPLES / "database-0010.sqlite", tmp_path)) as store:
        assert held(store) == (2, {0, 1})
        SqlArchive(store).drop_drafts(())
        assert held(store) == (1, {1})
