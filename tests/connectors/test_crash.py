"""kill -9 of a real host, while it plays through every connector and dfrotz at once."""

import fcntl
import json
import shlex
from pathlib import Path

import psutil
import pytest

from fateline.host.approvals import MODULES
from fateline.host.folder import HOST_KEYS
from tests.connectors.support import EXAMPLE, FarTable, children_of
from tests.host.test_commands import owner_at
from tests.server.process import Server, wait_until
from tests.storage.support import sql

pytestmark = pytest.mark.slow

PLANTED = {"SERVICE_API_KEY": "planted-in-the-environment", "FATELINE_MCP_TOKEN": "planted-for-mcp-over-http"}


def test_after_kill_9_only_proof_frees_each_lease_and_nothing_is_left_running(home, far, relay, harbour_file, lamp):
    table = FarTable(home, far, through=relay)
    home.approve("child", "mcp", command=shlex.join(["fateline", "mcp", str(harbour_file)]))
    with home.folder.editing(MODULES) as modules:
        modules["zmachine"] = {"path": str(EXAMPLE), "options": {"story": str(lamp)}}
    for name in ("mcp", "zmachine"):
        home.store(name, f"planted-for-{name}")
    home.store("mind-bot", "planted-for-a-model", HOST_KEYS)

    with (
        Server(home.path, harbour_file, database=home.database, environment=PLANTED) as host,
        owner_at(host, home) as owner,
    ):
        ann = host.guest()
        near = ann.open("harbour")
        places = {
            "alone": {"game": "harbour"},
            "seated": {"tableId": near.removeprefix("/tables/")},
            "remote": {"destination": "far"},
            "mcp": {"destination": "child"},
            "mcp suspended": {"destination": "child"},
            "frotz": {"destination": "zmachine"},
            "frotz suspended": {"destination": "zmachine"},
        }

        def start(player, request_id):
            script = ["look" if "frotz" in player else "work"] * 1000
            body = {
                "requestId": request_id,
                "player": player,
                "mind": "scripted",
                "script": script,
                "paceSeconds": 0.25,
            }
            return owner.post("/runs", json=body | places[player])

        def runs():
            return {run["player"]: run for run in owner.get("/runs").json()["runs"]}

        def in_doubt():
            return {player for player, run in runs().items() if run["state"] != "ended"}

        ids = {player: start(player, player).json()["runId"] for player in places}
        wait_until(lambda: all(run["turns"] > 1 or run["outcome"] for run in runs().values()))
        assert {run["state"] for run in runs().values()} == {"running"}
        stored = {
            run_id: json.loads(text) for run_id, text in sql(home.database, "SELECT run_id, receipt FROM fateline_runs")
        }
        receipts = {player: stored[run_id] for player, run_id in ids.items()}
        children = {player: psutil.Process(receipt["pid"]) for player, receipt in receipts.items() if "pid" in receipt}
        assert (len(children), set(children.values())) == (4, set(children_of(home)))
        for child in children.values():
            given = str([child.environ(), child.cmdline()])
            assert [secret for secret in [*PLANTED.values(), *home.folder.secrets()] if secret in given] == []
            assert child.net_connections("inet") == []
            assert [file for file in child.open_files() if Path(file.path).name.startswith("games.db")] == []

        sleepers = {children["mcp suspended"], children["frotz suspended"]}
        for child in sleepers:
            child.suspend()
        host.kill()
        relay.shut()
        wait_until(lambda: set(children_of(home)) == sleepers)  # The others end with their input.
        moves = table.moves()

        with Path(receipts["frotz"]["lock"]).open() as lock:  # As a grandchild that had left its group would.
            fcntl.flock(lock, fcntl.LOCK_EX)
            host.start()
            wait_until(lambda: in_doubt() <= {"remote", "frotz"})
            assert children_of(home) == []
            for player in ("remote", "frotz"):
                assert owner.post(f"/runs/{ids[player]}/recover").json()["state"] == "uncertain"
                assert start(player, f"{player} again").status_code == 409
            assert table.seat(ids["remote"])["endedAt"] is None
        relay.open()
        for player in ("remote", "frotz"):
            assert owner.post(f"/runs/{ids[player]}/recover").json()["state"] == "ended"

        assert {run["outcome"] for run in runs().values()} == {"interrupted"}
        assert (bool(table.seat(ids["remote"])["endedAt"]), table.moves()) == (True, moves)
        assert ann.get(f"{near}/seats/{ids['seated']}")["endedAt"]
        assert [member["role"] for member in ann.snapshot(near)["members"]] == ["owner"]
        assert "planted" not in host.output
