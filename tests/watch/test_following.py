"""A game follows its source, whenever that was edited and whatever it is called now."""

import pytest

from fateline.cli.opening import session_at
from tests.commands import run_fateline
from tests.terminal.support import Seated, played
from tests.watch.support import HOUSE, TO_THE_ROOF, at_work, write

pytestmark = pytest.mark.anyio

EDITED = HOUSE.replace("A hall,", "Who are you?\n* [A thief]\n* [A cook]\n- A hall,").replace("A roof", "A wet roof")
WET = "A wet roof, high over the town. You have 5."
LUCKY = HOUSE.replace("+= 5", "= RANDOM(1, 1000000)").replace("== roof", "== roof\n{coins == 77: -> gold}")
LUCKY += "== gold\nGold!\n* [Spend it] -> END\n"


def with_new_identity(source):
    return "# identity: brand-new\n"


def without_its_lock(source):
    source.with_name("house.ink.lock").unlink()
    return ""


@pytest.mark.parametrize("estranged", [with_new_identity, without_its_lock])
@pytest.mark.parametrize("is_running", [True, False])
async def test_a_game_follows_its_source_to_another_id(tmp_path, estranged, is_running):
    source = write(tmp_path / "house.ink", HOUSE)
    async with at_work(source) as author:
        await author.play(*TO_THE_ROOF)
        if is_running:
            told = await author.save(f"# id: manor\n{estranged(source)}{EDITED}")
            offered = await author.backend.sessions.list_campaigns()
            assert ([each.campaign_id for each in offered.campaigns], await author.text()) == (["manor"], WET)
    if not is_running:
        write(source, f"# id: manor\n{estranged(source)}{EDITED}")
        async with at_work(source) as author:
            told = await author.resume()
            assert await author.text() == WET
    assert "replayed 3 moves" in told
    assert "earlier saves stay with the old one" in told


async def test_an_edit_that_is_undone_loses_nothing(tmp_path):
    async with at_work(write(tmp_path / "house.ink", HOUSE)) as author:
        await author.play(*TO_THE_ROOF)
        assert "replayed 0 of 3 moves" in await author.save(HOUSE.replace("* [Go up] -> attic", ""))
        assert "starts afresh" in await author.save(
            "# id: ball\n# identity: ball-room\nSnow falls on the floor tonight.\n-> END"
        )
        assert "replayed 3 moves" in await author.save(HOUSE.replace("A roof", "A wet roof"))
        assert await author.text() == WET


async def test_a_game_with_forced_dice_can_be_undone_and_survives_edits_and_a_restart(tmp_path):
    source = write(tmp_path / "house.ink", LUCKY)
    assert run_fateline("check", source, "--witnesses", tmp_path / "routes").returncode == 0
    [save] = (tmp_path / "routes").rglob("*gold.save.json")
    async with at_work(source) as author:
        game = author.backend.engine.load(save.read_text(encoding="utf-8"))
        author.session_id = (await session_at(author.backend, game.state, "author")).session_id
        author.session_id = (await author.backend.sessions.branch_session(author.session_id, 3)).session_id
        assert await author.text() == "Gold!"
        told = await author.save(LUCKY.replace("Gold!", "Gold, {coins}!").replace("A hall,", "* [Knock]\n- A hall,"))
        assert (told, await author.text()) == ('Rebuilt, and replayed 3 moves. Chose "Knock" for you.', "Gold, 77!")
    write(source, LUCKY.replace("Gold!", "Gold at last, {coins}!"))
    async with at_work(source) as author:
        await author.resume()
        assert await author.text() == "Gold at last, 77!"


def test_play_shows_an_edit_that_was_made_while_it_was_stopped_in_a_game_and_in_a_save(tmp_path):
    source = write(tmp_path / "house.ink", HOUSE)
    played(source, typing=["1", "1", "1", "save"])
    write(source, EDITED)
    output = played(source, "--watch", typing=["undo", "load 1"])
    assert (output.count(WET), output.count('Chose "A thief" for you.'), "updated" in output) == (2, 2, False)


@pytest.mark.parametrize("broken", [HOUSE.replace("-> roof", "-> rof"), "- (again) {again: -> again}\n" + HOUSE])
@pytest.mark.slow
def test_play_waits_for_a_story_that_does_not_build_or_start(tmp_path, broken):
    source = write(tmp_path / "house.ink", broken)
    with Seated(source, "--watch") as seat:
        seat.read_to("›")
        write(source, HOUSE)
        assert "Rebuilt." in seat.read_to("Go up")


def test_play_ends_as_a_failed_build_does_if_input_ends_before_the_mend(tmp_path):
    run = run_fateline("play", write(tmp_path / "house.ink", "-> nowhere"), "--watch", input="")
    assert (run.returncode, "ink_unknown_name" in run.stdout) == (1, True)
    assert run_fateline("play", tmp_path / "typo.ink", "--watch", input="").returncode == 2
