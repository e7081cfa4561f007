"""Recovery keys, the handoff, and what becomes of the guest that a browser was."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import InvalidStatus

from tests.server.local import code_of, id_of
from tests.server.visitors import DAY, Visitor, count, games_of, key_of, link_to, on_each_database, played  # noqa: F401


def test_a_key_signs_any_browser_in_for_ever_until_it_is_replaced(local):
    ann = Visitor(local, "Ann")
    assert not ann.get("/me")["hasRecoveryKey"]
    key = key_of(ann)
    assert re.fullmatch(r"([0-9A-Z]{4}-){5}[0-9A-Z]{4}", key)
    assert (key_of(ann), ann.get("/me")["hasRecoveryKey"]) == (key, True)

    local.advance(1000 * DAY)
    later = Visitor(local)
    assert later.post("/recover", key=key)["me"] == later.me == {"id": ann.id, "name": "Ann"}
    new = key_of(later, replace=True)

    assert code_of(local.browser().post("/recover", json={"key": key})) == (401, "invalid_key")
    assert local.browser().post("/recover", json={"key": new}).json()["me"]["id"] == ann.id


def test_replacing_a_key_undoes_a_leak_or_a_mistaken_merge_by_ending_every_other_way_in(local):
    ann, bo, phone, thief, program = Visitor(local), Visitor(local), Visitor(local), Visitor(local), local.guest()
    table, bos_key = played(ann), key_of(bo)
    phone.post("/recover", key=bos_key)
    bo.post("/recover", key=key_of(program), existing="merge")
    bo.post("/handoff", **link_to(ann, table), existing="merge")
    spent, unspent = link_to(ann, table) | {"attempt": "first"}, link_to(phone, table)
    thief.post("/handoff", **spent)
    key_of(ann)
    assert {each.get("/me")["me"]["id"] for each in (bo, phone, thief, program)} == {ann.id}

    with phone.socket(table) as theirs, ann.socket(table) as own:
        theirs.next("ready"), own.next("ready")
        key_of(ann, replace=True)
        assert theirs.close_code() == 4401
        ann.act(table, "work")
        own.next("scene")

    assert {code_of(each.http.get("/me")) for each in (bo, phone, thief, program)} == {(401, "unauthenticated")}
    assert code_of(local.browser().post("/recover", json={"key": bos_key})) == (401, "invalid_key")
    assert {code_of(local.browser().post("/handoff", json=each)) for each in (spent, unspent)} == {
        (401, "invalid_grant")
    }
    assert Visitor(local).post("/handoff", **link_to(ann, table))["me"]["id"] == ann.id


def test_a_key_is_read_as_people_type_it(local):
    ann = Visitor(local)
    key = key_of(ann)
    typed = [key.lower(), key.replace("-", ""), key.replace("-", " "), f"\ufeff{key}\r\n", key.replace("-", "\u2013")]
    typed += [key.replace("0", "o").replace("1", "l"), f"Your recovery key for {local.url}\n\n{key}\n\nKeep it safe.\n"]
    typed += ["".join(chr(ord(each) + 0xFEE0) for each in key)]
    wrong = ["", key[:-1], key + "0", key[:-1] + ("A" if key[-1] != "A" else "B"), "\0" * 24]

    assert {Visitor(local).post("/sign-in/check", key=each)["guest"]["id"] for each in typed} == {ann.id}
    assert {code_of(ann.http.post("/recover", json={"key": each})) for each in wrong} == {(401, "invalid_key")}


def test_a_browser_with_games_is_told_whose_link_it_is_and_is_not_replaced_unasked(local):
    ann, bo = Visitor(local, "Ann"), Visitor(local, "Bo")
    link = link_to(ann, played(ann))
    bo.post(f"{played(bo, 'work')}/save")

    assert bo.post("/sign-in/check", **link) == {
        "guest": {"id": ann.id, "name": "Ann", "games": 1, "tables": 1, "saves": 0, "hasProgress": False},
        "current": {"id": bo.id, "name": "Bo", "games": 1, "tables": 1, "saves": 1, "hasProgress": True},
        "needsChoice": True,
    }
    assert code_of(bo.http.post("/handoff", json=link)) == (409, "choice_needed")
    assert code_of(bo.http.post("/recover", json={"key": key_of(ann)})) == (409, "choice_needed")
    assert bo.me["id"] == bo.id

    key = key_of(bo)
    assert bo.post("/handoff", **link, existing="keep")["me"] == bo.me == ann.me
    assert len(games_of(bo)) == 1
    bo.post("/recover", key=key, existing="keep")
    assert (bo.me["id"], len(bo.get("/saves"))) == (bo.id, 1)


def test_a_merge_brings_everything_and_every_way_in(local):
    ann, bo, cy = Visitor(local, "Ann"), Visitor(local, "Bo"), Visitor(local, "Cy")
    anns, bos, cys, closed = played(ann), played(bo, "work"), played(cy), played(bo, "work", "work", "sail")
    ann.seat(anns, bo), bo.seat(bos, ann, "spectator"), cy.seat(cys, bo)
    save = bo.post(f"{bos}/save")
    bo.post(f"{cys}/chat", clientId="1", body="Hello")
    ann.post(f"{bos}/chat", clientId="1", body="Mine"), bo.post(f"{bos}/chat", clientId="1", body="Also mine")
    bo.post(f"{closed}/close")
    phone, keys = Visitor(local), [key_of(ann), key_of(bo)]
    phone.post("/recover", key=keys[1])
    used = sum(each.get("/me")["usage"]["bytes"] for each in (ann, bo))

    with bo.socket(bos) as socket:
        socket.next("ready")
        bo.post("/handoff", **link_to(ann, anns), existing="merge")
        assert socket.close_code() == 4401

    def seated(table):
        return [(each["name"], each["role"]) for each in phone.snapshot(table)["members"]]

    (harbour,) = (each for each in ann.get("/shelf")["campaigns"] if each["campaignId"] == "harbour")
    assert bo.me == phone.me == {"id": ann.id, "name": "Ann"}
    assert [seated(each) for each in (anns, bos, closed)] == [[("Ann", "owner")]] * 3
    assert seated(cys) == [("Cy", "owner"), ("Ann", "player")]
    assert (len(games_of(ann)), len(ann.get("/tables")["tables"]), ann.get("/saves")) == (3, 3, [save])
    assert ([each["id"] for each in harbour["achievements"]], harbour["endings"][0]["id"]) == (["earner"], "sailed")
    assert used <= ann.get("/me")["usage"]["bytes"] < used + 4000
    assert {Visitor(local).post("/recover", key=key)["me"]["id"] for key in keys} == {ann.id}
    assert key_of(bo) == keys[0]
    assert ann.post(f"{cys}/chat", clientId="1", body="Hello")["duplicate"]
    assert ann.act(bos, "work")["snapshot"]["moveCount"] == 2
    assert ann.post(f"/saves/{save['saveId']}/load")["moveCount"] == 1
    assert len(games_of(ann)) == 4
    assert count(local, "sessions", f"profile_id = '{bo.id}'") == 0


@pytest.mark.parametrize("existing", ["merge", "keep"])
@pytest.mark.parametrize("has_arrived", [False, True])
def test_only_the_attempt_that_spent_a_link_may_use_it_again(local, existing, has_arrived):
    ann, bo = Visitor(local), Visitor(local)
    played(bo)
    link, before = link_to(ann, played(ann)), dict(bo.http.cookies)
    bo.http.headers["Fateline-Guest"] = bo.id
    bo.post("/handoff", **link, attempt="first", existing=existing)
    if not has_arrived:
        bo.http.cookies.clear()
        for name, token in before.items():
            bo.http.cookies.set(name, token, domain="127.0.0.1")
    local.advance(300)

    assert bo.post("/sign-in/check", **link, attempt="first")["guest"]["id"] == ann.id
    assert bo.post("/handoff", **link, attempt="first", existing=existing)["me"]["id"] == ann.id
    del bo.http.headers["Fateline-Guest"]
    assert (bo.me["id"], len(games_of(bo))) == (ann.id, 2 if existing == "merge" else 1)
    for path in ("/handoff", "/sign-in/check"):
        for other in ({}, {"attempt": "second"}):
            assert code_of(local.browser().post(path, json=link | other)) == (401, "invalid_grant")


def test_a_tab_that_believes_it_is_someone_else_is_refused(local):
    ann, bo = Visitor(local), Visitor(local)
    table = played(ann)
    ann.seat(table, bo)
    address = bo.get(f"{table}/bootstrap")["socketUrl"]
    bo.post("/handoff", **link_to(ann, table), existing="keep")
    stale = {"Fateline-Guest": bo.id}

    said = bo.http.post(f"{table}/chat", json={"clientId": "1", "body": "Hello"}, headers=stale)
    merged = bo.http.post("/recover", json={"key": key_of(Visitor(local)), "existing": "merge"}, headers=stale)
    assert {code_of(each) for each in (said, merged, bo.http.get("/shelf", headers=stale))} == {(409, "guest_changed")}
    assert bo.http.post("/guests", headers=stale).json()["me"]["id"] == ann.id
    with pytest.raises(InvalidStatus, match="409"):
        bo.socket(table, query=address.partition("realtime")[2])


def test_guests_who_merge_into_each_other_at_once_lose_no_game(local):
    guests = [Visitor(local) for _ in range(6)]
    tables = [played(each, "work") for each in guests]
    for guest, table in zip(guests, tables, strict=True):
        guest.seat(table, random.Random(guests.index(guest)).choice(guests))
    keys = [key_of(each) for each in guests]

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda guest, key: guest.post("/recover", key=key, existing="merge"), guests, keys[1:] + keys))

    assert len({each.me["id"] for each in guests}) == 1
    assert {each["tableId"] for each in games_of(guests[0])} == set(map(id_of, tables))
    assert [guests[0].act(table, "work")["snapshot"]["moveCount"] for table in tables] == [2] * 6


def test_erasing_leaves_nothing_of_a_guest_and_no_gap_in_anothers_log(local):
    ann, old, bo = Visitor(local, "Ann"), Visitor(local, "Wilhelmina"), Visitor(local, "Bartholomew")
    anns, closed, bos = played(ann), played(ann), played(bo, "work")
    for table in (anns, closed):
        ann.seat(table, old).post(f"{table}/chat", clientId="1", body="A secret of mine")
    old.act(anns, "work")
    ann.post(f"{closed}/close"), ann.post(f"{anns}/chat", clientId="1", body=f'"id":"{bo.id}"')
    bo.seat(bos, ann), bo.post(f"{bos}/save"), bo.post(f"{bos}/tokens", name="Robot")
    old.post("/recover", key=(key := key_of(bo)), existing="merge")

    with ann.socket(bos) as socket:
        socket.next("ready")
        assert bo.http.delete("/me").status_code == 200
        assert socket.close_code() == 4404

    shown = [ann.get(f"{table}/bootstrap") for table in (anns, closed)]
    entries = shown[0]["history"]["entries"]
    assert [each["seq"] for each in entries] == list(range(1, shown[0]["seq"] + 1))
    assert [each["event"]["body"] for each in entries if "body" in each["event"]] == ["[erased]", f'"id":"{bo.id}"']
    assert not re.search(f"Wilhelmina|Bartholomew|secret|{old.id}", str(shown))
    assert (dict(bo.http.cookies), code_of(old.http.get("/me"))) == ({}, (401, "unauthenticated"))
    assert code_of(local.browser().post("/recover", json={"key": key})) == (401, "invalid_key")
    assert code_of(ann.http.get(f"{bos}/bootstrap")) == (404, "not_found")
    assert [count(local, name, f"profile_id = '{bo.id}'") for name in ("sessions", "saves", "logs")] == [0] * 3
    assert [count(local, f"play_{name}", f"table_id = '{id_of(bos)}'") for name in ("entries", "principals")] == [0] * 2
    assert ann.act(anns, "work")["ok"]
