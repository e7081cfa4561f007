"""The same game through each bundled extension, and what is particular to `native` and `mcp`."""

import asyncio
import json
import platform
import shlex
import sys
from hashlib import sha256

import pytest

from fateline.extensions import Decision, Halt, Move, children
from fateline.host.connectors.mcp import parse_command
from fateline.table.protocol.requests import SettingsChange, TableMove
from fateline.table.store.records import Principal
from tests.connectors.support import FarTable, Puppet, children_of, entries, played
from tests.host.support import eventually, host_of
from tests.support import SAMPLES

pytestmark = pytest.mark.anyio
ANN = Principal("ann", "Ann")


async def table_of(owner, game="harbour"):
    session = await owner.service.deps.sessions.create_session(game, "s")
    return (await owner.service.open_table(ANN, session.session_id)).table_id


async def through_each(home, far, game, content, **run):
    """Each run, and all that its mind saw and chose: alone, in a seat, over MCP and at another server."""
    table = FarTable(home, far, game=game)
    home.approve("child", "mcp", command=shlex.join(["fateline", "mcp", str(content)]))
    places = [{"destination": "native"}, {"destination": "native", "watch": True}]
    places += [{"destination": "child"}, {"destination": "far"}]
    async with host_of(home, content=content) as owner:
        asked = {"game": game, "seed": "s", "paceSeconds": 0} | run
        runs = await asyncio.gather(*(played(owner, player=f"p{n}", **asked, **at) for n, at in enumerate(places)))
        seen = [await entries(owner, each, "observation", "decision", "refused") for each in runs]
        assert [member.role for member in (await owner.service.table(runs[1]["tableId"])).members] == ["owner"]
    assert table.seat(runs[3]["runId"])["endedAt"]
    assert children_of(home) == []
    return runs, seen


@pytest.mark.slow
async def test_one_script_reaches_the_same_ending_through_every_connector(home, far, harbour_file):
    script = ["wander", "work", "Wander", "sail"]
    runs, seen = await through_each(home, far, "harbour", harbour_file, mind="scripted", script=script)

    won = ("finished", {"id": "sailed", "verdict": "win"}, 4)
    assert [(run["outcome"], run["ending"], run["turns"]) for run in runs] == [won] * 4
    assert seen == [seen[0]] * 4
    assert "Dice roll." in seen[0][2]
    assert "MARKER" not in str(seen)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["slack-water", "sunny-intervals"])
async def test_a_simulation_and_a_world_play_alike_through_every_connector(home, far, game):
    runs, seen = await through_each(home, far, game, game, maxTurns=12)

    assert [(run["outcome"], run["turns"]) for run in runs] == [("out_of_turns", 12)] * 4
    assert seen == [seen[0]] * 4
    assert len(set(seen[0])) > 12


@pytest.mark.slow
@pytest.mark.parametrize("seated", [False, True])
async def test_a_move_that_the_game_refuses_is_told_to_the_mind_and_changes_nothing(home, seated):
    moves = [Move("advance_ticks", {"ticks": -1}), Move("advance_ticks", {"ticks": [1]})]

    async def choose(_):
        if not moves:
            raise Halt("Enough.")
        return Decision(moves.pop())

    mind = Puppet(choose)
    async with host_of(home, mind, content="sunny-intervals") as owner:
        run = await played(
            owner, destination="native", game="sunny-intervals", mind="test", watch=seated, paceSeconds=0
        )
    assert (run["outcome"], run["message"]) == ("halted", "Enough.")
    assert [bool(each.refused) for each in mind.seen] == [False, True, True]
    assert len({each.text for each in mind.seen}) == 1


async def test_a_mind_is_told_how_to_play_each_kind(home):
    async with host_of(home) as owner:
        (skill,) = {each.instructions for each in owner.election.host.extensions.all()}
    assert "There are three kinds of game.\n\n- **A story.** Read the text" in skill
    assert "Nothing is earned until time passes.\n  Meet the objectives" in skill


async def test_a_seated_mind_shares_the_table_and_looks_ahead_only_if_its_people_may(home, harbour_file):
    async def choose(observation):
        if len(mind.seen) == 1:
            await owner.service.perform("change_settings", ANN, SettingsChange(allow_preview=True), table=table)
            move = TableMove("work", client_id="1", scene_seq=(await owner.service.table(table)).scene_seq)
            await owner.service.perform("act", ANN, move, table=table)
        return Decision(Move("sail" if "4 coins" in observation.text.splitlines()[0] else "work"))

    mind = Puppet(choose)
    async with host_of(home, mind, content=harbour_file) as owner:
        table = await table_of(owner)
        run = await played(owner, destination="native", tableId=table, mind="test", paceSeconds=0)
    assert run["ending"]["id"] == "sailed"
    assert [each.refused for each in mind.seen] == [None, "Someone else at the table moved first.", None]
    assert [each.look_ahead is not None for each in mind.seen] == [False, True, True]


@pytest.mark.parametrize(
    ("route", "message"),
    [("end_seat", "ended the player's seat"), ("remove_member", "was removed"), ("close_table", "was closed")],
)
async def test_a_table_may_send_its_player_away(home, harbour_file, route, message):
    async def choose(_):
        ai = (await owner.service.table(table)).members[1]
        await owner.service.perform(route, ANN, table=table, run=ai.runs[0], member=ai.id)
        return Decision(Move("work"))

    async with host_of(home, Puppet(choose), content=harbour_file) as owner:
        table = await table_of(owner)
        run = await played(owner, destination="native", tableId=table, mind="test", paceSeconds=0)
        session_id = (await owner.service.table(table)).session_id
        assert (await owner.service.deps.sessions.resume_session(session_id)).action_count == 0
    assert run["outcome"] == "halted"
    assert message in run["message"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-program", "no-such-program can't be started"),
        ("sh -c 'echo A banner; exit 3'", "The MCP server has exited"),
    ],
)
async def test_an_mcp_server_that_does_not_start_fails_its_run_and_frees_the_player(home, command, message):
    home.approve("child", "mcp", command=command)
    async with host_of(home) as owner:
        run = await played(owner, destination="child")
    assert run["outcome"] == "failed"
    assert message in run["message"]


@pytest.mark.parametrize("noise", [0, 100_000])
async def test_the_end_of_a_failed_childs_errors_is_logged_without_secrets_or_escapes(home, caplog, noise):
    home.store("remote", "planted-secret")
    fails = rf"import sys; sys.exit('planted-secret\n' * {noise} + '\x1b[2JNo such game, planted-secret')"
    home.approve("child", "mcp", command=shlex.join([sys.executable, "-S", "-c", fails]))
    async with host_of(home) as owner:
        await played(owner, destination="child")
    (said,) = [each.getMessage() for each in caplog.records if "exit status 1" in each.getMessage()]
    assert said.endswith("No such game, [secret]")
    assert set(said.splitlines()[1:-1]) <= {"[secret]"}
    assert len(said) < 5000
    assert "\x1b" not in said


async def test_an_mcp_server_that_hangs_is_ended_with_its_own_children(home, monkeypatch):
    monkeypatch.setattr(children, "_EXIT_SECONDS", 0.2)  # If that is too short, a recovery finds the proof.
    forks = "import os, time; os.fork(); time.sleep(600)"
    home.approve("child", "mcp", command=shlex.join([sys.executable, "-S", "-c", forks]))
    async with host_of(home, grace=0.1) as owner:
        run_id = await owner.start(destination="child")
        await eventually(lambda: len(children_of(home)) == 2)
        await owner.ok("POST", f"/runs/{run_id}/stop")
        assert (await owner.reaches(run_id, "ended"))["outcome"] == "stopped"
        assert children_of(home) == []


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({"comand": "x"}, "Did you mean"),
        ({"command": " "}, "must name a program"),
        ({"command": "fateline 'mcp"}, "not closed"),
        ({"command": "bin/server"}, "absolute path"),
        ({"command": "fateline mcp ./story.ink"}, "absolute path"),
    ],
)
def test_faulty_mcp_settings_are_refused(pairs, message):
    with pytest.raises(ValueError, match=message):
        parse_command(pairs)


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["native", "mcp", "remote"])
async def test_a_receipt_of_the_first_release_is_recovered(home, far, harbour_file, extension):
    async def guard():
        """It holds."""

    there = FarTable(home, far)
    async with host_of(home, content=harbour_file) as owner:
        table = await table_of(owner) if extension == "native" else there.path.removeprefix("/tables/")
        text = (SAMPLES / "receipts-1.json").read_text().replace("TABLE", table).replace("ORIGIN", far.url)
        text = text.replace("FOLDER", str(home.folder.path)).replace("DIGEST", sha256(there.token.encode()).hexdigest())
        text = text.replace("MACHINE", platform.node())
        recover = owner.election.host.extensions.get(extension).entry.projection.recover
        assert await recover(json.loads(text)[extension], guard) is True
