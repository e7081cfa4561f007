"""`fateline db`, run beside a server."""

import json
import time
from pathlib import Path

import pytest

from fateline.storage.tables.host import ai_entries, ai_turns, runs
from fateline.table.store.guests import OPERATOR_ID
from fateline.table.store.records import Principal
from tests.commands import run_fateline
from tests.server.local import code_of, id_of, running
from tests.server.visitors import DAY, Visitor, count, games_of, key_of, played, switch
from tests.storage.support import is_sqlite, path_of, sql

pytestmark = pytest.mark.slow


def db(url, *arguments):
    run = run_fateline("db", *arguments, "--db", url, process=arguments[0] == "erase")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout) if "--json" in arguments else run.stdout


def test_prune_removes_what_nobody_can_reach_and_nothing_else(engine, database_url):
    with running(engine, database_url) as local:
        local.timing.now = time.time() - 401 * DAY
        gone, with_key, host = (Visitor(local, name) for name in ("Gone", "With key", "Host"))
        program = local.guest("Program")
        lost, hosted, own = played(gone, "work"), played(host, "work"), played(program, "work", "work")
        for n in range(60):
            gone.post(f"{lost}/chat", clientId=str(n), body="a" * 4000)
        gone.post(f"{lost}/save"), gone.post(f"{lost}/tokens", name="Robot")
        program.seat(own, gone).post(f"{own}/chat", clientId="1", body="Goodbye")
        played(with_key, "work"), host.seat(hosted, program)
        key = key_of(with_key)
        switch(program, own, "branch", atActionCount=1)
        terminal = local.run(local.sessions.create_session("harbour", profile_id="default")).session_id

        before = db(database_url, "usage", "--json")
        planned = db(database_url, "prune", "--dry-run", "--json")
        assert count(local, "sessions") == 6
        assert db(database_url, "prune", "--json") == planned
        after = db(database_url, "usage", "--json")

        assert {name: number for name, number in planned.items() if number} == {"guests": 1, "supersededSessions": 1}
        assert [before["guests"][0][name] for name in ("name", "games", "saves", "reachable")] == ["Gone", 1, 1, False]
        assert {each["name"] for each in after["guests"]} == {"With key", "Host", "Program"}
        assert {each["kind"]: each["count"] for each in after["kinds"]}["sessions"] == 4
        assert count(local, "play_entries", f"table_id = '{id_of(lost)}'") == 0
        if is_sqlite(database_url):
            assert Path(path_of(database_url)).stat().st_size == after["bytes"] < before["bytes"] - 200_000
        assert "Goodbye" in str(program.get(f"{own}/history"))
        assert [program.act(table, "work")["snapshot"]["moveCount"] for table in (hosted, own)] == [2, 2]
        assert local.run(local.sessions.submit_action(terminal, "work")).ok
        (back := Visitor(local)).post("/recover", key=key)
        assert len(games_of(back)) == 1


def test_erase_takes_a_guest_from_a_running_server(engine, database_url):
    with running(engine, database_url) as local:
        ann, bo = local.guest("Ann"), local.guest("Bartholomew")
        anns, bos = played(ann), played(bo, "work")
        ann.seat(anns, bo).post(f"{anns}/chat", clientId="1", body="A secret")
        assert bo.id in db(database_url, "usage")

        with bo.socket(bos) as socket:
            socket.next("ready")
            assert db(database_url, "erase", f" {bo.id.upper()}").startswith("Erased Bartholomew")
            local.advance(2)
            assert socket.close_code() == 4401

        shown = ann.get(f"{anns}/bootstrap")
        assert [each["event"]["kind"] for each in shown["history"]["entries"]] == [
            "session",
            "member",
            "chat",
            "member",
        ]
        assert ("Bartholomew" in str(shown), "secret" in str(shown)) == (False, False)
        assert (code_of(bo.http.get("/shelf")), ann.act(anns, "work")["ok"]) == ((401, "unauthenticated"), True)
    again = run_fateline("db", "erase", bo.id, "--db", database_url)
    assert (again.returncode, "There is no guest" in again.stderr) == (2, True)


def test_prune_takes_a_closed_table_of_the_game_host_that_no_guest_saw_with_its_traces(engine, database_url):
    host = Principal(OPERATOR_ID, "Game host")

    def trace(connection):
        row = dict.fromkeys(("request_digest", "player", "mind", "extension_id", "destination", "state"), "")
        for name, table_id, ended_at in (("a", unseen, "t"), ("b", seen, "t"), ("c", "gone", "t"), ("d", "gone", None)):
            run = {"run_id": name, "request_id": name, "stop_requested": False, "turns": 1, "started_at": "t"}
            turn = {"turn_id": name, "run_id": name, "session_id": "", "status": "", "mind": "", "started_at": "t"}
            connection.execute(runs.insert(), row | run | {"ended_at": ended_at})
            connection.execute(ai_turns.insert(), turn | {"table_id": table_id})
            connection.execute(ai_entries.insert().values((name, 1, "prompt", "", False)))

    with running(engine, database_url) as local:
        ann, sessions = local.guest(), [local.run(local.sessions.create_session("harbour")) for _ in range(3)]
        unseen, seen, still_open = (local.run(local.service.open_table(host, s.session_id)).table_id for s in sessions)
        ann.post("/invites/accept", code=local.run(local.service.perform("invite", host, table=seen)).code)
        for table_id in (unseen, seen):
            local.run(local.service.add_ai_member(table_id, "Robot"))
            local.run(local.service.perform("close_table", host, table=table_id))
        local.store.database.write_blocking(trace)

        gone = db(database_url, "prune", "--json")

        assert {name: number for name, number in gone.items() if number} == {"closedTables": 1, "aiTurns": 1}
        assert [bool(local.run(local.service.table(each))) for each in (unseen, seen, still_open)] == [
            False,
            True,
            True,
        ]
        assert sql(database_url, "SELECT turn_id FROM fateline_ai_entries ORDER BY 1") == [("b",), ("d",)]
        assert (count(local, "play_principals"), count(local, "sessions")) == (3, 3)
