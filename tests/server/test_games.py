"""A guest's games: listing them, deleting them, and saves as files."""

import json
import textwrap

import pytest

from fateline.table import save_files
from tests.server.local import code_of, id_of, running
from tests.server.visitors import count, games_of, on_each_database, played, switch  # noqa: F401
from tests.support import play


def moves_of(guest):
    return [each["moveCount"] for each in games_of(guest)]


def test_every_game_is_listed_with_where_it_stands_and_found_endings_are_named(local, ann):
    def endings():
        return [each.get("endings") for each in ann.get("/shelf")["campaigns"] if each["campaignId"] == "harbour"]

    first = played(ann, "work")
    assert endings() == [None]
    ann.post(f"{played(ann, 'work', 'work', 'sail')}/close")

    shown = ("title", "tableId", "status", "moveCount", "excerpt", "ending")
    title = ann.get(f"{first}/bootstrap")["campaign"]["title"]
    assert [[game[name] for name in shown] for game in games_of(ann)] == [
        [title, None, "ended", 3, "You sail.", "Sailed"],
        [title, id_of(first), "active", 1, "The quay. You have 2 coins.", None],
    ]
    assert endings() == [[{"id": "sailed", "name": "Sailed"}]]
    ann.act(first, "work")
    assert games_of(ann)[0]["excerpt"] == "The quay. You have 4 coins."
    ann.open("sunny-intervals")
    assert games_of(ann)[0]["excerpt"] == "Tick 0 • cash 700.00 • guests 0 • buildings 1"


def test_no_game_or_table_is_lost_beyond_the_first_hundred(local, ann):
    tables = [id_of(ann.open("harbour")) for _ in range(103)]
    first = ann.get("/sessions")
    rest = ann.get("/sessions", before=first["next"])

    assert [each["tableId"] for each in first["games"] + rest["games"]] == tables[::-1]
    assert (len(rest["games"]), rest["next"], len(ann.get("/shelf")["tables"])) == (3, None, 103)


def test_a_restart_or_a_load_leaves_a_game_unless_nothing_would_be_lost(ann, table):
    switch(ann, table, "restart")
    ann.act(table, "work")
    save_id = ann.post(f"{table}/save")["saveId"]
    for _ in range(2):
        switch(ann, table, "load", saveId=save_id)
    assert moves_of(ann) == [1]
    ann.act(table, "work")
    switch(ann, table, "load", saveId=save_id)
    assert moves_of(ann) == [1, 2]
    switch(ann, table, "restart")
    assert moves_of(ann) == [0, 1, 2]


def test_going_back_is_one_game_however_often_and_a_session_played_on_is_another(local, ann, table):
    kept = ann.act(table, "work")["snapshot"]["sessionId"]
    save = ann.post(f"{table}/save")
    switch(ann, table, "branch", atActionCount=0)
    assert moves_of(ann) == [0]
    ann.post(f"/sessions/{kept}/actions", actionId="work")
    for _ in range(12):
        ann.act(table, "work"), ann.act(table, "wander")
        switch(ann, table, "branch", atActionCount=1)

    assert (moves_of(ann), ann.get("/me")["usage"]["games"]) == ([1, 2], 2)
    assert count(local, "sessions", f"profile_id = '{ann.id}'") == 2 + 5
    assert len(ann.get(f"{table}/story")["turns"]) == 2
    assert ann.post(f"/saves/{save['saveId']}/load")["moveCount"] == 1


def test_going_back_from_an_ending_leaves_the_finished_game_listed(ann):
    table = played(ann, "work", "work", "sail")
    for at in (2, 1):
        switch(ann, table, "branch", atActionCount=at)
    assert [(each["moveCount"], each["ending"]) for each in games_of(ann)] == [(1, None), (3, "Sailed")]


def test_deleting_a_game_ends_its_table_and_keeps_its_saves(local, ann, bo, table):
    ann.act(table, "work"), ann.act(table, "work")
    save = ann.post(f"{table}/save")
    game = f"/sessions/{switch(ann, table, 'branch', atActionCount=1)['sessionId']}"
    assert code_of(bo.http.delete(game)) == (404, "unknown_session")

    with bo.socket(table) as socket:
        socket.next("ready")
        assert ann.http.delete(game).status_code == 200
        assert socket.close_code() == 4404

    assert code_of(ann.http.get(f"{table}/bootstrap")) == (404, "not_found")
    assert code_of(ann.http.get(f"{game}/scene")) == (404, "unknown_session")
    assert (games_of(ann), bo.get("/me")["usage"]) == ([], {"games": 0, "tables": 0, "saves": 0, "bytes": 0})
    assert not any(each.get("resumeSessionId") for each in ann.get("/shelf")["campaigns"])
    loaded = ann.post(f"/saves/{save['saveId']}/load")
    assert ann.post(f"/sessions/{loaded['sessionId']}/actions", actionId="sail")["ok"]
    ann.http.delete(f"/sessions/{loaded['sessionId']}")
    ann.http.delete(f"/saves/{save['saveId']}", params={"savedAt": save["savedAt"]})
    assert ann.get("/me")["usage"]["bytes"] == 0


def test_a_downloaded_save_shows_nothing_and_any_guest_can_import_it(local, ann, table):
    session_id = ann.act(table, "work")["snapshot"]["sessionId"]
    save_id = ann.post(f"{table}/save", name="At the quay")["saveId"]
    file, other = ann.get(f"/saves/{save_id}/file"), local.guest()
    text = file["text"]
    resaved = [f"\ufeff{text}", text.replace("\n", "\r\n"), "\n".join(textwrap.wrap(text, 76, break_on_hyphens=False))]

    assert file["fileName"] == "harbour-At-the-quay.fateline-save"
    assert text != ann.get(f"/saves/{save_id}/file")["text"]
    assert "MARKER" not in text
    for path in (f"/saves/{save_id}/file", f"/sessions/{session_id}/file"):
        assert other.http.get(path).status_code == 404
    for each in (text, *resaved, ann.get(f"/sessions/{session_id}/file")["text"]):
        imported = other.post("/saves", text=each)
        assert other.post(f"/saves/{imported['saveId']}/load")["scene"] == ann.snapshot(table)["scene"]
    assert sorted(each["name"] for each in other.get("/saves")) == ["At the quay"] * 4 + ["Imported game"]


def test_a_plain_save_is_imported_only_if_its_moves_lead_to_it(local, ann, table):
    engine = local.engine
    state = play(engine, "harbour", "work").state
    edited = json.loads(engine.serialize(state).replace('"coins":2', '"coins":95'))
    opaque = ann.get(f"/saves/{ann.post(f'{table}/save')['saveId']}/file")["text"]
    damaged = opaque[:40] + ("A" if opaque[40] != "A" else "B") + opaque[41:]
    bad = [engine.save(engine.deserialize(json.dumps(edited))), damaged, opaque[:-9], opaque[:16], "", "[]", "\0"]
    bad += [engine.save(state).replace("MARKER-late", "MARKER-early")]

    assert ann.post("/saves", text=f"\ufeff{engine.save(state)}\r\n", name="Mine")["moveCount"] == 1
    for text in bad:
        reply = ann.http.post("/saves", json={"text": text})
        assert (code_of(reply), "MARKER" in reply.text) == ((400, "invalid_save_file"), False)
    assert len(ann.get("/saves")) == 2


def test_a_file_is_bounded_before_and_after_it_is_inflated(ann, table, monkeypatch):
    text = ann.get(f"/saves/{ann.post(f'{table}/save')['saveId']}/file")["text"]
    assert ann.post("/saves", text=text + " " * 100_000)["moveCount"] == 0
    assert code_of(ann.http.post("/saves", json={"text": text + " " * 2**24})) == (413, "too_large")
    monkeypatch.setattr(save_files, "MOST_SAVE_BYTES", 100)
    assert code_of(ann.http.post("/saves", json={"text": text})) == (413, "too_large")


def test_a_sealed_game_is_downloaded_once_it_is_over_and_only_its_server_reads_the_file(engine, tmp_path, ann):
    with running(engine, tmp_path / "sealed.db", sealed=True) as sealed:
        bo = sealed.guest()
        table = played(bo, "work", "work")
        paths = [f"/saves/{bo.post(f'{table}/save')['saveId']}/file", f"/sessions/{games_of(bo)[0]['sessionId']}/file"]
        assert {code_of(bo.http.get(path)) for path in paths} == {(403, "session_sealed")}
        bo.act(table, "sail")
        files = [bo.get(path)["text"] for path in paths]
    assert {code_of(ann.http.post("/saves", json={"text": text})) for text in files} == {(400, "invalid_save_file")}


@pytest.mark.parametrize(("length", "status"), [(4096, 200), (4097, 400)])
def test_a_seed_may_be_as_long_as_the_engine_takes(ann, length, status):
    for path in ("/sessions", "/tables"):
        assert ann.http.post(path, json={"campaignId": "harbour", "seed": "é" * length}).status_code == status
