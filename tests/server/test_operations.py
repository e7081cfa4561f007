"""The thirteen operations over HTTP, beside the same calls made directly."""

import asyncio

import pytest

import fateline
from fateline import to_wire
from tests.server.local import code_of, running
from tests.sessions.support import serialized
from tests.support import engine_of, harbour


def test_the_thirteen_routes_give_the_same_game_as_direct_calls(tmp_path):
    direct = fateline.Sessions(engine_of(harbour()))

    def same(reply, call):
        result = to_wire(asyncio.run(call))
        own = ("sessionId", "saveId", "savedAt", "resumeSessionId")
        assert {k: v for k, v in reply.items() if k not in own} == {k: v for k, v in result.items() if k not in own}
        return [each.get("sessionId") or each.get("saveId") for each in (reply, result)]

    with running(engine_of(harbour()), tmp_path / "games.db") as local:
        ann = local.guest()
        same(ann.get("/campaigns"), direct.list_campaigns(ann.id))
        made = ann.post("/sessions", campaignId="harbour", seed="s")
        served, own = same(made, direct.create_session("harbour", "s", profile_id=ann.id))
        at = f"/sessions/{served}"
        for action in ("wander", "sail", "work", "wander", "absent"):
            same(ann.post(f"{at}/preview", actionId=action), direct.preview_action(own, action))
            if action != "sail":
                same(ann.post(f"{at}/actions", actionId=action), direct.submit_action(own, action))
        same(ann.get(f"{at}/scene"), direct.get_scene(own))
        same(ann.get(f"{at}/view"), direct.get_view(own))
        same(ann.get(f"{at}/strings"), direct.get_strings(own))
        same(ann.post(f"{at}/resume", transcript=True), direct.resume_session(own, transcript=True))
        save, own_save = same(ann.post(f"{at}/saves", name="Here"), direct.save_game(own, "Here"))
        loads = same(ann.post(f"/saves/{save}/load"), direct.load_game(own_save))
        branches = same(ann.post(f"{at}/branches", atActionCount=1), direct.branch_session(own, 1))
        for there, here in ((served, own), loads, branches):
            same(ann.post(f"/sessions/{there}/actions", actionId="wander"), direct.submit_action(here, "wander"))
            assert local.run(serialized(local.sessions, there)) == asyncio.run(serialized(direct, here))
        (listed,) = ann.get("/saves")
        late = ann.http.post(f"{at}/actions", json={"actionId": "work", "expectedRevision": 0})
        assert (
            code_of(late) == code_of(ann.http.delete(f"/saves/{save}?savedAt=then")) == (409, "concurrent_modification")
        )
        ann.http.delete(f"/saves/{save}", params={"savedAt": listed["savedAt"]})
        assert (listed["saveId"], ann.get("/saves")) == (save, [])


@pytest.mark.parametrize(("path", "body"), [("actions", {"actionId": "work"}), ("resume", {})])
def test_a_tables_session_is_played_only_there_until_it_closes(ann, table, path, body):
    session = f"/sessions/{ann.snapshot(table)['sessionId']}"
    assert code_of(ann.http.post(f"{session}/{path}", json=body)) == (409, "session_at_table")
    ann.post(f"{table}/close")
    assert ann.http.post(f"{session}/{path}", json=body).status_code == 200


def test_a_sealed_server_chooses_the_seed_and_shows_no_future(engine, tmp_path):
    with running(engine, tmp_path / "games.db", sealed=True) as local:
        ann = local.guest()
        table = ann.open("harbour", allowPreview=True)
        refused = [
            ann.http.post(path, json={"campaignId": "harbour", "seed": "s"}) for path in ("/tables", "/sessions")
        ]
        refused.append(ann.http.post(f"{table}/branch", json={"sceneSeq": 1, "atActionCount": 0}))
        preview = ann.post(f"{table}/preview", actionId="wander", scene=True)

        assert set(map(code_of, refused)) == {(403, "session_sealed")}
        assert (preview["ok"], preview["passages"], preview["scene"]) == (True, [], ann.snapshot(table)["scene"])
