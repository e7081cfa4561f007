"""The live map, driven by keys, and the typed screen behind it."""

import asyncio
import io

import pytest

import fateline
from fateline.authoring import build
from fateline.kinds.world.terminal.live import LiveMap
from fateline.terminal.context import Context, Next, Player
from fateline.terminal.terminal import Terminal
from tests.support import engine_of
from tests.terminal.support import Seated, played
from tests.world.support import FAIRGROUND, Park, world

NAME = "[b]Kiosk\x1b[2J"
PARK = world(
    "E====\n.....\n....~",
    cash=100,
    products={"pop": {"price": 2}},
    buildings={"kiosk": {"name": NAME, "cost": 30, "sells": "pop", "time": 1, "staff": {"clerk": 1}}},
    staff={"clerk": {"cost": 5}},
    incidents={"storm": {"text": "Hold on to your hats.", "severity": "critical"}},
    schedule={"do": "start(storm)"},
    objectives={"trade": {"when": "served >= 3"}},
)


def at_the_map(script):
    async def run():
        sessions = fateline.Sessions(engine_of(PARK))
        player = Player(sessions, Terminal(io.BytesIO(), io.StringIO()), None, ["park"], "player")
        live = LiveMap(Context(player, await player.new_game("park")))

        async with live.run_test(size=(80, 24)) as pilot:

            async def shown(words, *keys):
                """Press the keys, and wait until the screen has the words."""
                for key in keys:
                    await pilot.press(key)
                    await pilot.pause()
                for _ in range(600):
                    text = "\n".join(strip.text for strip in live.screen._compositor.render_strips())
                    if words in text:
                        return text
                    await pilot.pause(0.05)
                raise AssertionError(f"{words!r} is not in:\n{text}")

            await script(live, shown)
        return live

    return asyncio.run(run())


@pytest.mark.slow
def test_the_map_says_once_that_the_game_was_updated_by_a_tick_or_on_resuming():
    def park(cash):
        return fateline.load_registry([world("E====", cash=cash, objectives={"trade": {"when": "served >= 3"}})])

    async def told(context, ticks):
        async with (live := LiveMap(context)).run_test(size=(120, 24), notifications=True) as pilot:
            for _ in range(ticks):
                assert await live.submit("advance_ticks", ticks=1)
            await pilot.pause(0.2)
            return [str(each.render()) for each in live.screen.query("Toast")]

    async def run():
        archive = fateline.Archive(park(1))
        sessions = fateline.Sessions(fateline.Engine(archive), channel=archive)
        player = Player(sessions, Terminal(io.BytesIO(), io.StringIO()), None, ["park"], "player")
        context = Context(player, await player.new_game("park"))
        archive.publish(park(2))
        by_tick, later = await told(context, 3), await told(context, 1)
        archive.publish(park(3))
        await context.refresh()
        return by_tick, later, await told(context, 0)

    notice = "This game has been updated. You go on from the same place in the new version."
    assert asyncio.run(run()) == ([notice], [], [notice])


async def clock_has_run(live, times):
    """Waits until the map's own timer has fired that many more times."""
    advance, fired = live.advance_if_playing, asyncio.Semaphore(0)

    async def counting():
        await advance()
        fired.release()

    live.advance_if_playing = counting
    for _ in range(times):
        await asyncio.wait_for(fired.acquire(), 60)


@pytest.mark.slow
def test_a_game_is_built_staffed_priced_and_won_by_keys():
    async def script(live, shown):
        menu = await shown("30.00 + 0.00 a day", "b")
        assert "[b]Kiosk\ufffd[2J" in menu
        await shown("can't stand on this ground", "enter", "up")
        assert live.placement.is_allowed is False
        await shown("It needs staff", "down", "r", "r", "enter")
        await shown("posted to", "s", "enter")
        await shown("outside what may be charged", "p", "enter", "9", "enter")
        await shown("Pop 2.50", "p", "enter", *"2.5", "enter")
        await shown("Storm: Hold on to your hats.", "full_stop")
        await shown("Cash 65.00", "a", "enter", "enter")
        await shown("You have won", "plus", "space")
        turns = (await live.context.sessions.resume_session(live.context.handle.session_id, transcript=True)).transcript
        verbs = ["build", "hire_staff", "assign_staff", "set_price", "advance_ticks", "dismiss_alert"]
        assert [turn.action_id for turn in turns[1:7]] == verbs
        assert {turn.action_id for turn in turns[7:]} == {"advance_ticks"}
        assert (live.world.view.buildings[0].rotation, live.world.view.finances.cash_cents) == (180, 7250)

    at_the_map(script)


def test_time_stands_still_while_paused_and_a_building_can_be_closed_and_demolished():
    async def script(live, shown):
        await shown("Built", "b", "enter", "enter")
        await shown("closed", "o")
        await shown("Demolished", "x", "down", "enter")
        await clock_has_run(live, times=2)
        assert (live.world.view.tick, live.world.view.buildings) == (0, ())
        await live.action_leave("ASK")

    assert at_the_map(script).return_value is Next.ASK


def test_a_pipe_gets_typed_commands():
    # Seeded, since a leak may hide the stall's initials.
    output = played(
        FAIRGROUND, "--seed", "s", typing=["advance_ticks ticks=5", "map", "list", "inspect 5 0", "inspect 99"]
    )
    for words in ("Tick 5", "StSt", "building:0  Stall", "Clerk 0/1", "Give a column and a row"):
        assert words in output


def test_a_pipe_tells_how_to_write_a_verb_and_gives_the_ids_that_it_takes():
    typing = ["build", "demolish buildingId=stall", "advance_ticks ticks=99999", "advance_ticks ticks=40", "list"]
    output = played(FAIRGROUND, "--seed", "s", typing=[*typing, "verbs"])
    park = Park(build(FAIRGROUND))
    assert "Write it as: build definitionId=ID x=N y=N rotation=0|90|180|270" in output
    assert "assign_staff staffId=ID [buildingId=ID] [zoneId=ID]" in output
    assert "Type list for the ids." in output
    assert f"The most is {park.view.scenario.max_ticks_per_action}." in output
    listed = output.rpartition("list\n")[2]
    for name in (*park.view.buildings[0].prices_cents, park.view.map.zone_areas[0].id, "alert:"):
        assert name in listed


def test_a_pipe_numbers_the_maps_rows_and_columns():
    lines = played(FAIRGROUND, "--seed", "s", typing=["map"]).splitlines()
    ruler = next(index for index, line in enumerate(lines) if line.startswith("    0   2   4"))
    stall = Park(build(FAIRGROUND)).view.buildings[0]
    row = lines[ruler + 1 + stall.y]
    assert (int(row[:4]), row.index("StSt")) == (stall.y, 4 + 2 * stall.x)


@pytest.mark.slow
def test_a_real_terminal_gets_the_map_and_commands_behind_it():
    with Seated(FAIRGROUND) as seat:
        seat.read_to("PAUSED")
        seat.type(":")
        seat.read_to("Type map to go back")
        seat.type("map")
        seat.read_to("PAUSED")
