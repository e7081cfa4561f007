"""Whatever mends a build or changes it is noticed, wherever it lies."""

import shutil

import pytest

from tests.watch.support import HOUSE, TO_THE_ROOF, at_work, write

pytestmark = pytest.mark.anyio

USING = HOUSE.replace("A roof,", "A {weather()} roof,")


def weather(word):
    return f'== function weather\n~ return "{word}"\n'


@pytest.mark.parametrize("part", ["parts/deep/sky.ink", "../beside/sky.ink"])
async def test_a_file_in_a_folder_that_only_a_broken_build_named(tmp_path, part):
    source = write(tmp_path / "story" / "house.ink", HOUSE)
    async with at_work(source) as author:
        await author.play(*TO_THE_ROOF)
        write(source, f"INCLUDE {part}\n{USING}")
        await author.noticed('there is no file "sky.ink"')
        write(source.parent / part, weather("wet") + "== oops\n-> nowhere\n")
        await author.noticed("nowhere")
        write(source.parent / part, weather("wet"))
        assert "replayed 3 moves" in await author.noticed("A wet roof")


async def test_folders_that_are_renamed_or_replaced(tmp_path):
    source = write(tmp_path / "story" / "house.ink", f"INCLUDE parts/sky.ink\n{USING}")
    parts = write(source.parent / "parts" / "sky.ink", weather("wet")).parent
    async with at_work(source) as author:
        await author.play(*TO_THE_ROOF)
        parts.rename(parts.with_name("old"))
        await author.noticed('there is no file "sky.ink"')
        write(parts.with_name("Parts") / "Sky.ink", weather("dry"))
        await author.noticed("A dry roof")
        shutil.copytree(source.parent, tmp_path / "copy")
        write(tmp_path / "copy" / "Parts" / "Sky.ink", weather("cold"))
        source.parent.rename(tmp_path / "gone")
        (tmp_path / "copy").rename(source.parent)
        await author.noticed("A cold roof")
        write(source.parent / "Parts" / "Sky.ink", weather("hot"))
        await author.noticed("A hot roof")


async def test_a_story_that_is_broken_from_the_start_and_then_its_lock_file(tmp_path):
    source = write(tmp_path / "house.ink", HOUSE.replace("-> roof", "-> rof"))
    async with at_work(source) as author:
        assert [each.code for each in author.watch.faults] == ["ink_unknown_name"]
        await author.noticed("Waiting for that to be mended.")
        write(source, HOUSE)
        await author.noticed("Rebuilt.")
        await author.play(*TO_THE_ROOF)
        lock = source.with_name("house.ink.lock")
        kept = lock.read_bytes()
        write(lock, "<<<<<<< HEAD\n")
        await author.noticed("ink_bad_lock")
        write(lock, kept)
        await author.noticed("Rebuilt.")
        assert author.watch.faults == ()


async def test_a_game_that_a_pack_names_before_it_is_there(tmp_path):
    pack = write(tmp_path / "all.yaml", "pack: all\ngames: [later/house.ink]\n")
    async with at_work(pack) as author:
        await author.noticed("there is no file")
        write(tmp_path / "later" / "house.ink", HOUSE)
        await author.noticed("Rebuilt.")
        assert author.backend.games == ["house"]


async def test_a_new_game_in_a_watched_folder(tmp_path):
    source = write(tmp_path / "games" / "house.ink", HOUSE)
    async with at_work(source, source.parent) as author:
        write(source.with_name("shed.ink"), "A shed, with a rake in it.\n-> END\n")
        await author.noticed("Rebuilt.")
        assert author.backend.games == ["house", "shed"]
