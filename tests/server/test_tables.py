"""Playing at a table: order and retries, changes of session, closing, the clock, and AI seats."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from fateline.storage import StorageError
from fateline.storage.tables.play import tables
from fateline.table.protocol.table import WatchNotice
from tests.server.local import code_of, id_of
from tests.server.process import wait_until
from tests.server.test_socket import ready


def click(guest, table, scene_seq, action="work", client_id="click", **more):
    body = {"clientId": client_id, "sceneSeq": scene_seq, "actionId": action, **more}
    return guest.http.post(f"{table}/actions", json=body)


def kinds(guest, table):
    return [entry["event"]["kind"] for entry in guest.get(f"{table}/history")["entries"]]


def test_three_members_see_one_scene_and_nothing_hidden(local, ann):
    table = ann.open("harbour", seed="MARKER-seed")
    guests = [ann, ann.seat(table, local.guest("Bo")), ann.seat(table, local.guest(), "spectator")]
    with ExitStack() as stack:
        sockets = [stack.enter_context(guest.socket(table)) for guest in guests]
        sent = [socket.next("ready") for socket in sockets]
        for guest, action in zip(guests[:2] * 2, ("work", "wander", "work", "sail"), strict=True):
            sent.append(reply := guest.act(table, action))
            assert [socket.next("scene")["snapshot"] for socket in sockets] == [reply["snapshot"]] * 3
            assert guests[2].snapshot(table) == reply["snapshot"]
    sent += [ann.get(f"{table}/{part}") for part in ("bootstrap", "story", "strings", "history")]
    shelf = ann.get("/shelf")

    assert "MARKER" not in json.dumps([sent, shelf, [socket.frames for socket in sockets]])
    assert [(each["author"]["name"], each["event"]["label"]) for each in sockets[2].seen("entry")[-1:]] == [
        ("Bo", "Sail")
    ]
    assert [turn["label"] for turn in ann.get(f"{table}/story", limit=2, beforeActionCount=3)["turns"]] == [
        "Work",
        "Wander",
    ]
    assert (shelf["tables"][0]["ended"], shelf["campaigns"][0]["progress"]["discovered"]) == (True, 1)


def test_a_repeated_action_gets_its_stored_result_even_after_the_scene_moves_on(ann, bo, table):
    first = click(ann, table, 1, "wander").json()
    later = click(bo, table, first["seq"]).json()
    again = click(ann, table, 1, "wander").json()

    assert (first["duplicate"], later["duplicate"], len(first["passages"])) == (False, False, 4)
    assert again == first | {"duplicate": True, "snapshot": later["snapshot"]}
    others = [
        click(ann, table, 1),
        click(ann, table, later["seq"], "wander"),
        click(ann, table, later["seq"], "absent"),
    ]
    others.append(ann.http.post(f"{table}/chat", json={"clientId": "click", "body": "Hello"}))
    assert set(map(code_of, others)) == {(409, "idempotency_conflict")}
    assert ann.snapshot(table) == later["snapshot"]


def test_a_move_that_the_game_refuses_is_not_logged_and_uses_no_client_id(ann, table):
    refused = click(ann, table, 1, "sail").json()
    assert (refused["ok"], refused["error"]["code"], refused["seq"]) == (False, "requirement_unmet", None)
    assert (kinds(ann, table), click(ann, table, 1).json()["ok"]) == (["session"], True)


@pytest.mark.parametrize("how", ["load", "branch", "restart"])
def test_a_click_from_before_a_change_of_session_is_stale_and_chat_makes_none_stale(ann, bo, table, how):
    body = {"load": {"saveId": ann.post(f"{table}/save")["saveId"]}, "branch": {"atActionCount": 0}, "restart": {}}[how]
    bo.post(f"{table}/chat", clientId="hello", body="Hello")
    before = click(ann, table, 1).json()["snapshot"]
    after = ann.post(f"{table}/{how}", sceneSeq=before["sceneSeq"], **body)
    # The new session's revision is that of the first scene, so only `sceneSeq` can tell them apart.
    late = [click(bo, table, seq) for seq in (1, before["sceneSeq"])]
    late.append(ann.http.post(f"{table}/{how}", json={"sceneSeq": before["sceneSeq"], **body}))

    assert [(code_of(each), each.json()["snapshot"]) for each in late] == [((409, "stale_scene"), after)] * 3
    assert (after["actionCount"], after["sessionId"] != before["sessionId"]) == (0, True)
    assert kinds(bo, table) == ["session", "member", "chat", "action", "session"]
    assert click(bo, table, after["sceneSeq"]).json()["ok"]


def test_a_move_made_behind_the_tables_back_is_logged_and_makes_a_click_stale(local, ann, table):
    local.run(local.sessions.submit_action(ann.snapshot(table)["sessionId"], "work"))
    late = click(ann, table, 1)
    assert (code_of(late), late.json()["snapshot"]["actionCount"]) == ((409, "stale_scene"), 1)
    assert ann.get(f"{table}/history")["entries"][-1]["event"]["cause"] == "update"


def test_a_table_names_its_game_even_if_that_is_not_on_offer(local, ann, table, monkeypatch):
    offered = ann.get(f"{table}/bootstrap")["campaign"]
    monkeypatch.setattr(type(local.engine.content), "campaigns", lambda _: ())
    assert (ann.get("/shelf")["campaigns"], ann.get(f"{table}/bootstrap")["campaign"]["title"]) == (
        [],
        offered["title"],
    )


def test_continuing_returns_to_the_same_table(ann, table):
    session_id = ann.get("/shelf")["campaigns"][0]["resumeSessionId"]
    assert ann.post("/tables", sessionId=session_id)["tableId"] == id_of(table)
    assert code_of(ann.http.post("/tables", json={"sessionId": session_id, "campaignId": "harbour"}))[0] == 400


@pytest.mark.parametrize("query", ["limit=ten", "beforeSeq=1.5", "limit=null"])
def test_history_refuses_what_is_no_number(ann, table, query):
    assert code_of(ann.http.get(f"{table}/history?{query}")) == (400, "invalid_request")


def test_previews_are_off_until_the_owner_allows_them_except_for_a_placement(ann, bo, table):
    world = ann.open("sunny-intervals")
    assert code_of(bo.http.post(f"{table}/preview", json={"actionId": "build"})) == (403, "preview_disabled")
    assert code_of(ann.http.post(f"{world}/preview", json={"actionId": "advance_ticks"})) == (403, "preview_disabled")
    assert ann.post(f"{world}/preview", actionId="build")["scene"] is None
    ann.post(f"{table}/settings", allowPreview=True)
    assert (
        bo.post(f"{table}/preview", actionId="wander", scene=True)["scene"]
        == bo.act(table, "wander")["snapshot"]["scene"]
    )


def test_a_closed_table_keeps_what_it_showed_while_its_session_plays_on(ann, bo, table):
    click(bo, table, 1)
    ann.post(f"{table}/close")
    closed = [bo.get(f"{table}/{part}") for part in ("bootstrap", "story", "strings")]
    reopened = ann.post("/tables", sessionId=closed[0]["snapshot"]["sessionId"])["tableId"]
    ann.act(f"/tables/{reopened}", "wander")

    assert [bo.get(f"{table}/{part}") for part in ("bootstrap", "story", "strings")] == closed
    assert (closed[0]["snapshot"]["closed"], bo.get("/tables"), ann.post(f"{table}/close")) == (
        True,
        {"tables": []},
        {"ok": True},
    )
    refused = [click(ann, table, 3), bo.http.post(f"{table}/chat", json={"clientId": "c", "body": "Hello"})]
    assert set(map(code_of, [*refused, ann.http.post(f"{table}/invites")])) == {(409, "table_closed")}
    assert click(bo, table, 1).json()["duplicate"]


def test_a_table_that_was_closed_without_a_count_of_its_moves_gets_one(local, ann, table):
    ann.act(table, "work")
    ann.post(f"{table}/close")
    closed = ann.snapshot(table)
    earlier = json.dumps({name: value for name, value in closed.items() if name != "moveCount"})
    forget = tables.update().where(tables.c.table_id == id_of(table)).values(last_snapshot=earlier)
    local.store.database.write_blocking(lambda connection: connection.execute(forget), "test")
    assert (ann.snapshot(table), closed["moveCount"]) == (closed, 1)


def test_a_member_may_leave_and_the_owner_may_not(ann, bo, table):
    assert code_of(ann.http.delete(f"{table}/members/{ann.id}")) == (409, "fixed_role")
    assert code_of(ann.http.put(f"{table}/members/{ann.id}", json={"role": "player"})) == (409, "fixed_role")
    bo.http.delete(f"{table}/members/{bo.id}")
    assert (bo.get("/tables"), ann.get(f"{table}/history")["entries"][-1]["event"]["change"]) == (
        {"tables": []},
        "left",
    )


def restored(update, before):
    """A scene frame's snapshot, with the parts that were kept."""
    view, earlier = (each["scene"]["view"]["kindView"] for each in (update["snapshot"], before))
    for path in update["kept"]:
        name, _, inner = path.partition(".")
        assert (inner not in view[name]) if inner else (name not in view)
        view[name] = view[name] | {inner: earlier[name][inner]} if inner else earlier[name]
    return update["snapshot"]


def test_ticks_are_not_logged_make_no_click_stale_and_leave_the_map_at_home(ann):
    world = ann.open("sunny-intervals")
    with ann.socket(world) as socket:
        shown = socket.next("ready")["snapshot"]
        ann.post(f"{world}/clock", clockId="k", speed=10)
        for _ in range(6):
            stamp = ann.post(f"{world}/ticks", clockId="k", ticks=3)["stamp"]
            while shown["stamp"] < stamp:
                update = socket.next("scene")
                assert "catalog" in update["kept"]
                assert {"map", "map.scenery"} & set(update["kept"])
                shown = restored(update, shown)
            assert shown == ann.snapshot(world)

    assert (shown["scene"]["view"]["kindView"]["tick"], kinds(ann, world)) == (18, ["session"])
    assert click(ann, world, 1, "advance_ticks", params={"ticks": 1}).json()["ok"]


def test_one_page_drives_the_clock_until_it_goes_or_may_not_act(local, ann, table):
    world = ann.open("sunny-intervals")
    bo = ann.seat(world, local.guest())

    def ticks(guest, clock_id):
        return guest.http.post(f"{world}/ticks", json={"clockId": clock_id}).status_code

    def is_paused():
        return ann.snapshot(world)["clock"]["speed"] == 0

    assert code_of(ann.http.post(f"{table}/clock", json={"clockId": "a", "speed": 1})) == (409, "no_clock")
    ann.post(f"{world}/clock", clockId="a", speed=5)
    bo.post(f"{world}/clock", clockId="b", speed=5)
    assert [ticks(ann, "a"), ticks(ann, "b"), ticks(bo, "b")] == [409, 409, 200]
    ann.http.put(f"{world}/members/{bo.id}", json={"role": "spectator"})
    assert is_paused()

    with ann.socket(world, clockId="a") as socket:
        socket.next("ready")
        ann.post(f"{world}/clock", clockId="a", speed=5)
        assert not is_paused()
    wait_until(is_paused)

    with bo.socket(world) as socket:
        socket.next("ready")
        ann.post(f"{world}/clock", clockId="gone", speed=5)
        local.advance(15)
        wait_until(is_paused)


def test_an_ai_acts_only_in_a_live_seat_and_an_ended_run_never_returns(local, ann, table):
    ai, other = (local.guest(token=ann.post(f"{table}/tokens", name=name)["token"]) for name in "AB")
    assert code_of(ai.http.get(f"{table}/bootstrap")) == code_of(click(ai, table, 1, run="r")) == (403, "not_seated")
    seat = ai.http.put(f"{table}/seats/r").json()
    assert ai.http.put(f"{table}/seats/r").json() == seat == ann.get(f"{table}/seats/r")
    assert {code_of(other.http.request(each, f"{table}/seats/r")) for each in ("PUT", "DELETE")} == {
        (409, "seat_taken")
    }
    assert code_of(click(ai, table, 1)) == (403, "not_seated")
    seq = click(ai, table, 1, run="r").json()["seq"]

    with ai.socket(table) as socket:
        socket.next("ready")
        ended = ann.http.delete(f"{table}/seats/r").json()
        assert socket.close_code() == 4404
    never = ann.http.delete(f"{table}/seats/never").json()
    local.advance(1)

    assert (never["joinedAt"], never["endedAt"]) == (None, ended["endedAt"])
    assert ai.http.delete(f"{table}/seats/r").json() == ended
    refused = [ai.http.put(f"{table}/seats/{run}") for run in ("r", "never")] + [
        click(ai, table, seq, "work", "2", run="r")
    ]
    assert set(map(code_of, refused)) == {(409, "seat_ended")}


@pytest.mark.parametrize("how", ["removed", "closed"])
def test_an_ai_can_prove_that_its_run_is_over(local, ann, table, how):
    identity = ann.post(f"{table}/tokens", name="Robot")
    ai = local.guest(token=identity["token"])
    ai.http.put(f"{table}/seats/r")
    ann.http.delete(f"{table}/members/{identity['me']['id']}") if how == "removed" else ann.post(f"{table}/close")

    assert ai.get(f"{table}/seats/r")["endedAt"]
    assert ai.http.put(f"{table}/seats/next").status_code == {"removed": 404, "closed": 409}[how]
    assert ai.http.delete(f"{table}/seats/next").json()["endedAt"]


def test_debug_brings_only_what_is_new_cut_to_size_and_never_for_a_replaced_session(local, ann, table):
    at, session_id, long = id_of(table), ann.snapshot(table)["sessionId"], "é" * 9000
    with ann.socket(table) as socket:
        socket.next("ready")
        for turn, session, texts in (("t01", session_id, ["a"]), ("t01", session_id, ["a", long])):
            local.notebook.write(at, turn, session, *texts)
            local.announce(at, turn)
            socket.next("ai_debug")
        for turn, session in (("t02", "replaced"), ("t03", session_id)):
            local.notebook.write(at, turn, session, "b")
            local.announce(at, turn)
        assert socket.next("ai_debug")["turn"]["id"] == "t03"
    for number in range(4, 61):
        local.notebook.write(at, f"t{number:02}", session_id)

    assert socket.seen("ai_debug")[1]["entries"] == [
        {"number": 2, "kind": "prompt", "text": "é" * 8192, "truncated": True}
    ]
    assert ann.get(f"{table}/ai/turns/t01")["entries"][1]["text"] == long
    pages = [ann.get(f"{table}/ai/turns", **query) for query in ({}, {"limit": 99}, {"before": "t04"})]
    assert [(len(page["turns"]), page["hasMore"]) for page in pages] == [(20, True), (50, True), (3, False)]


def test_one_guests_long_replays_keep_nobody_else_from_saving(local, ann, table, monkeypatch):
    other, release, real = local.guest("Cy"), asyncio.Event(), local.sessions.branch_session
    session, replaying, arrived, answer = ann.snapshot(table)["sessionId"], [], [], local.service.answer

    async def slowly(*arguments, **options):
        replaying.append(arguments)
        await release.wait()
        return await real(*arguments, **options)

    monkeypatch.setattr(local.sessions, "branch_session", slowly)
    monkeypatch.setattr(local.service, "answer", lambda *asked: arrived.append(asked) or answer(*asked))
    with ThreadPoolExecutor(5) as pool:
        branches = [pool.submit(ann.post, f"/sessions/{session}/branches", atActionCount=0) for _ in range(5)]
        try:
            wait_until(lambda: len(arrived) == 5)
            assert other.post(f"{other.open('harbour')}/save", name="Mine")["name"] == "Mine"
            assert len(replaying) == 1
        finally:
            local.loop.call_soon_threadsafe(release.set)
    assert len({each.result()["sessionId"] for each in branches}) == 5


def test_a_game_that_cannot_follow_a_build_says_so_without_the_cause(local, ann, table, monkeypatch, caplog):
    async def replay(*_):
        raise StorageError("The database /home/ann/games.db can't be used.")

    monkeypatch.setattr(local.service.deps, "watch", None)
    with ready(ann, table) as socket:
        monkeypatch.setattr(local.service.deps, "follow", replay)
        local.run(local.service.rebuilt(WatchNotice("Rebuilt.", faulty=False)))
        told = socket.next("watch")
    assert (told["faulty"], "games.db" in told["message"], "games.db" in caplog.text) == (True, False, True)
