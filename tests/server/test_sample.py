import json
import shutil

from tests.server.local import code_of, id_of, running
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
