"""The owner's commands, with real processes: `fateline serve`, a command that is its own host, and kill -9 of each."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from fateline.cli.commands.games._client import HostClient
from fateline.cli.commands.games._screen import HostScreen
from fateline.host.leases import FencedOut, Lease, LeaseStore
from fateline.storage import SqlStore
from tests.commands import run_fateline
from tests.host.support import ENDLESS, PATIENCE, eventually, host_of, write_module
from tests.server.process import Server, wait_until
from tests.storage.support import sql
from tests.support import SAMPLES, choice, ending, menu, story, write_json

STORY = SAMPLES / "story-format-2.json"


def games(home, *arguments, expect=0, **options):
    run = run_fateline("games", *arguments, "--db", home.database, **options)
    assert run.returncode == expect, run.stdout + run.stderr
    assert "Traceback" not in run.stderr or expect == 0
    return run.stderr if expect == 2 else run.stdout + run.stderr * bool(expect)


@contextmanager
def running(home, *arguments):
    command = [sys.executable, "-m", "fateline", "games", "run", *arguments, "--db", home.database]
    # A shell starts a background job with SIGINT ignored. A child inherits that, and the command respects it.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        process = subprocess.Popen([*command, "--max-turns", str(ENDLESS)], stdout=subprocess.PIPE, text=True)
    finally:
        signal.signal(signal.SIGINT, inherited)
    with process:
        try:
            yield process
        finally:
            process.kill()


def server_of(home):
    """For PostgreSQL the host's folder is in the user's data folder, so the server must have the test's."""
    return Server(home.path, STORY, database=home.database, environment={"XDG_DATA_HOME": os.environ["XDG_DATA_HOME"]})


@contextmanager
def owner_at(server, home):
    headers = {"Authorization": f"Bearer {home.folder.owner_token()}"}
    with httpx2.Client(
        base_url=f"{server.url}/v1/games", headers=headers, trust_env=False, verify=False, timeout=PATIENCE
    ) as http:
        yield http


@pytest.mark.slow
def test_after_kill_9_of_the_server_old_tokens_fail_and_only_proof_frees_the_lease(home, database_url):
    home.install(child="stubborn")
    home.state("unreachable").touch()
    start = {"mind": "random", "destination": "probe", "player": "ada", "paceSeconds": 0.1, "maxTurns": ENDLESS}
    with server_of(home) as server, owner_at(server, home) as owner:
        run_id = owner.post("/runs", json=start | {"requestId": "first"}).json()["runId"]
        wait_until(lambda: home.lines("moves"))
        ((*old, incarnation),) = sql(
            home.database, "SELECT player, run_id, extension_id, owner, token, state, incarnation FROM fateline_leases"
        )
        server.restart()
        moves = home.lines("moves")

        with SqlStore(home.database) as store:
            for number in (incarnation, incarnation + 1):
                with pytest.raises(FencedOut):
                    asyncio.run(LeaseStore(store.database, number, 60).renew(Lease(*old)))
        assert owner.post(f"/runs/{run_id}/recover").json()["state"] == "uncertain"
        assert owner.post("/runs", json=start | {"requestId": "second"}).status_code == 409
        assert owner.post("/runs", json=start | {"requestId": "first"}).json()["runId"] == run_id
        (entry,) = (each for each in owner.get("/extensions").json()["extensions"] if each["id"] == "probe")
        assert entry["players"] == [{"player": "ada", "state": "uncertain", "runId": run_id}]
        (orphan,) = home.children()

        orphan.suspend()  # So that only SIGKILL will do.
        home.state("unreachable").unlink()
        run = wait_until(lambda: (run := owner.post(f"/runs/{run_id}/recover").json())["state"] == "ended" and run)

    assert (run["outcome"], home.children(), home.lines("moves")) == ("interrupted", [], moves)
    assert len(home.lines("joins")) == 1


@pytest.mark.slow
def test_a_command_is_its_own_host_and_after_kill_9_the_next_one_lists_and_recovers_its_run(home):
    home.install()
    home.state("unreachable").touch()
    with running(home, "probe", "--pace", "0.25") as first:
        run_id = first.stdout.readline().split()[-1].rstrip(".")
        assert first.stdout.readline() == "  1. wait\n"
        assert "random is in run" in games(home, "run", "probe", expect=1)
    wait_until(lambda: not home.children())  # Its input closed. That is no proof while the module says it has none.

    assert f"{run_id} still blocks random" in games(home, "recover", expect=3)
    home.state("unreachable").unlink()
    with running(home, "probe", "--pace", "3600") as second:  # Its boot recovers the run.
        assert "random plays probe" in second.stdout.readline()
        second.send_signal(signal.SIGINT)
        assert second.wait(PATIENCE) == 0
        assert "random stopped after" in second.stdout.read()

    listed = json.loads(games(home, "runs", "--json"))["runs"]
    assert [(run["state"], run["outcome"]) for run in listed] == [("ended", "stopped"), ("ended", "interrupted")]


@pytest.mark.slow
def test_an_owner_installs_approves_plays_stops_and_removes_through_a_running_server(home):
    secret = "PLANTED-secret"
    module = write_module(home.path)
    assert "Installed probe" in games(home, "extensions", "add", module, "says=KEY")
    games(home, "credentials", "add", "probe", input=f"\ufeff{secret}\r\n")
    games(home, "destinations", "add", "attic", "probe", "leave=error")
    assert json.loads(games(home, "credentials", "--json")) == {"credentials": ["probe"]}
    attic = {"name": "attic", "extension": "probe", "settings": {"leave": "error"}}
    assert json.loads(games(home, "destinations", "--json")) == {"destinations": [attic]}
    home.install("broken", "import:exit")
    home.install("stuck", "tool:thread")
    script = home.path / "moves.txt"
    script.write_bytes("wait\r\n\r\n\twin \r\n".encode("utf-8-sig"))

    with server_of(home) as server, owner_at(server, home) as owner:
        played = games(home, "run", "winnable", "--at", "probe", "--script", script)
        assert played.splitlines()[1:] == ["  1. wait", "  2. win", "scripted won after 2 turns."]
        shown = games(home, "runs", played.split()[5].rstrip("."))
        assert "observation: A quiet room. [secret]" in shown
        assert "The extension failed" in games(home, "run", "attic", expect=1)

        script.write_text("go\n")
        draft = write_json(
            home.path / "draft.json", story({"a": menu("A.", choice("go", "b")), "b": ending("B.", "gone")})
        )
        assert (
            json.loads(games(home, "run", draft, "--script", script, "--watch", "--pace", 0, "--json"))["ending"]["id"]
            == "gone"
        )
        assert [each["campaignId"] for each in server.guest().get("/campaigns")["campaigns"]] == ["harbour"]

        assert f"Watch at {server.url}/#invite=" in games(home, "run", "probe", "--watch", "--detach")
        wait_until(lambda: owner.get("/runs").json()["runs"][0]["state"] == "running")
        catalog = json.loads(games(home, "extensions", "--json"))
        assert catalog == owner.get("/extensions").json()
        assert catalog["unloaded"] == [{"id": "broken", "state": "failed"}]
        assert "not known to have ended" in games(home, "extensions", "remove", "probe", expect=1)
        assert "random stopped" in games(home, "stop", "random")
        assert home.children() == []

        assert asyncio.run(tools_at(server, home)) == ["probe_peek", "stuck_peek"]
        games(home, "extensions", "remove", "probe")
        assert server.stop() == 0  # With a module's thread still stuck.

    assert "[secret]" in server.output
    assert secret not in server.output + shown + json.dumps(catalog)
    assert (sorted(home.folder.read("modules")), home.folder.read("destinations")) == (["broken", "stuck"], {})


async def tools_at(server, home):
    headers = {"Authorization": f"Bearer {home.folder.owner_token()}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=PATIENCE) as http,
        Client(streamable_http_client(f"{server.url}/v1/games/mcp", http_client=http)) as client,
    ):
        assert (await client.call_tool("probe_peek", {"name": "probe"})).structured_content["owner"]
        stuck = asyncio.create_task(client.call_tool("stuck_peek", {"name": "x"}))
        await eventually(home.state("misbehaved", "stuck").exists)
        assert stuck.cancel()  # It has not returned.
        await asyncio.wait([stuck])
        return [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("probe", "import:raise", "probe.py:LINE: RuntimeError: broken"),
        ("probe-pro", "", "overlaps probe"),
        ("native", "", "overlaps native"),
    ],
)
def test_a_module_that_would_not_load_is_not_installed(home, name, fault, message):
    home.install()
    before, module = home.folder.read("modules"), write_module(home.path, name, fault)
    line = next(n for n, text in enumerate(module.read_text().splitlines(), 1) if "broken" in text)
    assert message.replace("LINE", str(line)) in games(home, "extensions", "add", module, expect=2)
    assert home.folder.read("modules") == before


@pytest.mark.anyio
async def test_the_screen_shows_the_catalog_as_plain_text_and_stops_the_chosen_run(home):
    home.install()
    async with host_of(home) as owner:
        first = await owner.start(player="[red]ada", paceSeconds=600)
        await owner.reaches(first, "running")
        screen = HostScreen(HostClient(owner.http, home.folder, None))

        def cells(name):
            table = screen.query_one(name)
            return [cell.plain for row in range(table.row_count) for cell in table.get_row_at(row)]

        async with screen.run_test() as pilot:
            await eventually(lambda: f"[red]ada running ({first})" in cells("#extensions") and first in cells("#runs"))
            second = await owner.start(player="bob", paceSeconds=600)
            await eventually(lambda: second in cells("#runs"))
            await pilot.press("s")
            await owner.reaches(first, "ended")
        await owner.reaches(second, "running")


def test_options_that_are_no_settings_and_an_extension_given_as_a_game_are_explained(home):
    said = games(home, "extensions", "add", write_module(home.path), "colour=red")
    assert "not enough to play with: colour is not a setting." in said
    assert "fateline games run GAME --at mcp" in games(home, "run", "mcp", expect=2)
