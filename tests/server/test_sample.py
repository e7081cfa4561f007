import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.server.local import code_of, id_of, running
from tests.server.visitors import DAY, count
from tests.support import SAMPLES, engine_of


def test_the_sample_of_the_first_tables_opens_and_plays_on(tmp_path):
    """The JSON file holds the paths, tokens and codes that its clients were given."""
    given = json.loads((SAMPLES / "database-0003.json").read_text())
    table, database = given["table"], shutil.copy(SAMPLES / "database-0003.sqlite", tmp_path)
    with running(engine_of(SAMPLES / "story-format-2.json"), database) as local:
        ann, bo, ai = (local.guest(token=given[name]) for name in ("ann", "bo", "ai"))
        events = [entry["event"] for entry in bo.get(f"{table}/history")["entries"]]
        again = bo.post(f"{table}/actions", clientId="first", sceneSeq=1, actionId="work")
        handoffs = [{"tableId": id_of(table), "grant": given[name]} for name in ("spentGrant", "grant")]

        assert [each["kind"] for each in events] == ["session", *["member"] * 5, "chat", "action", "settings"]
        assert (again["duplicate"], again["seq"], [each["id"] for each in again["achievements"]]) == (
            True,
            8,
            ["earner"],
        )
        assert bo.post(f"{table}/chat", clientId="hello", body="Héllo")["duplicate"]
        assert [local.browser().post("/handoff", json=body).status_code for body in handoffs] == [401, 200]
        assert local.guest().post("/invites/accept", code=given["invite"])["role"] == "spectator"
        assert code_of(ai.http.put(f"{table}/seats/over")) == (409, "seat_ended")
        assert ai.act(table, "work", run="live")["snapshot"]["actionCount"] == 2
        assert [ann.snapshot(given["closed"])[name] for name in ("closed", "actionCount")] == [True, 1]
        assert [each["tableId"] for each in ann.get("/tables")["tables"]] == [id_of(table)]


def test_an_upgrade_keeps_the_finished_games_that_a_table_went_back_from(tmp_path):
    database = shutil.copy(SAMPLES / "database-0004-guests.sqlite", tmp_path)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE fateline_sessions SET status = 'ended'")
    with running(engine_of(SAMPLES / "story-format-2.json"), database) as local:
        assert (count(local, "sessions"), count(local, "play_superseded")) == (5, 0)


@pytest.mark.parametrize(
    ("database", "handed_out", "days"),
    [
        (SAMPLES / "database-0004-guests.sqlite", SAMPLES / "database-0004-guests.json", 393),
        (SAMPLES / "database-0007.sqlite", SAMPLES / "database-0007.json", 0),
    ],
)
def test_a_samples_guest_is_remembered_for_400_days_with_each_game(tmp_path, database, handed_out, days):
    """Ann restarted once and went back three times. She played one of the sessions that this left to its end."""
    given = json.loads(handed_out.read_text())
    with running(engine_of(SAMPLES / "story-format-2.json"), shutil.copy(database, tmp_path)) as local:
        local.timing.now = given["expiresAt"] + days * DAY - 1
        ann, bo = local.browser(), local.guest(token=given["bo"])
        games = ann.get("/sessions", headers={"Cookie": given["cookie"]}).json()["games"]

        assert [(each["moveCount"], each["ending"]) for each in games] == [(2, None), (3, "Sailed"), (1, None)]
        assert count(local, "sessions") == 5
        assert 0 < bo.get("/me")["usage"]["bytes"] < 1000
        if "key" in given:
            assert local.browser().post("/recover", json={"key": given["key"]}).json()["me"]["name"] == "Ann"
            assert bo.post("/saves", text=given["file"])["name"] == "After a walk"
        assert bo.http.delete("/me").is_success
        assert "Hello" not in ann.get(f"{given['table']}/history").text
        assert ann.delete(f"/sessions/{games[0]['sessionId']}").is_success
        assert count(local, "sessions") == 2
        assert ann.post(f"/saves/{ann.get('/saves').json()[0]['saveId']}/load").json()["moveCount"] == 2
