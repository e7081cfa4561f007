"""Who may move, come back and go by which name at a shared table."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from fateline.storage.tables.play import invites, tables
from tests.server.local import code_of, id_of
from tests.server.process import wait_until
from tests.server.test_tables import click

STALE, INVALID, TAKEN = (409, "stale_scene"), (404, "invalid_invite"), (409, "name_taken")


def link(owner, table, role="player", **terms):
    return owner.post(f"{table}/invites", role=role, **terms)["code"]


def opening(guest, code):
    """The role that a link gives, or the refusal. Checking it first says the same."""
    checked, accepted = (guest.http.post(f"/invites/{step}", json={"code": code}) for step in ("check", "accept"))
    answers = [each.json()["role"] if each.status_code == 200 else code_of(each) for each in (checked, accepted)]
    assert answers[0] == answers[1] or answers[1] == TAKEN
    return answers[1]


def set_role(owner, table, guest, role):
    assert owner.http.put(f"{table}/members/{guest.id}", json={"role": role}).status_code == 200


def remove(by, table, guest):
    assert by.http.delete(f"{table}/members/{guest.id}").status_code == 200


def names(guest, table):
    return [member["name"] for member in guest.snapshot(table)["members"]]


def placements(guest, table):
    """Builds that would be accepted, far enough apart not to meet."""
    view = guest.snapshot(table)["scene"]["view"]["kindView"]
    cheapest = min(
        (each for each in view["buildOptions"] if each["canBuild"]), key=lambda each: each["constructionCostCents"]
    )
    for y in range(0, view["map"]["height"], 4):
        for x in range(0, view["map"]["width"], 4):
            params = {"definitionId": cheapest["definitionId"], "x": x, "y": y, "rotation": 0}
            if guest.post(f"{table}/preview", actionId="build", params=params)["ok"]:
                yield params


def test_two_builds_on_one_scene_both_count_unless_they_share_a_cell_or_the_session_has_changed(local, ann):
    world = ann.open("sunny-intervals")
    bo, free = ann.seat(world, local.guest()), placements(ann, world)
    here, there = next(free), next(free)
    first = click(ann, world, 1, "build", params=here).json()
    second = click(bo, world, 1, "build", params=there).json()
    clash = click(bo, world, 1, "build", "clash", params=here).json()

    assert [(each["ok"], each["playedOn"]) for each in (first, second)] == [(True, 1), (True, first["seq"])]
    assert (clash["ok"], bool(clash["error"]["message"])) == (False, True)
    assert click(bo, world, 1, "build", params=there).json() == second | {"duplicate": True}
    assert code_of(click(bo, world, second["seq"] + 1, "build", "ahead", params=here)) == STALE
    ann.post(f"{world}/restart", sceneSeq=second["seq"])
    assert code_of(click(bo, world, second["seq"], "build", "late", params=here)) == STALE


def test_two_adds_to_a_plan_both_count_but_removing_and_ending_the_week_need_the_plan_that_was_seen(local, ann):
    life = ann.open("slack-water")
    bo = ann.seat(life, local.guest())
    options = ann.snapshot(life)["scene"]["view"]["kindView"]["options"]
    rest = next(each["params"] for each in options if each["actionType"] == "rest")
    adds = [click(each, life, 1, "plan.add", params=rest).json() for each in (ann, bo)]
    tied = {"plan.remove": {"index": 0}, "plan.clear": None, "end_week": None}

    assert len(adds[1]["snapshot"]["scene"]["view"]["kindView"]["plan"]["actions"]) == 2
    assert {code_of(click(ann, life, adds[0]["seq"], each, each, params=tied[each])) for each in tied} == {STALE}
    assert click(ann, life, adds[1]["seq"], "end_week", "end").json()["ok"]
    assert code_of(click(bo, life, adds[1]["seq"], "plan.add", "late", params=rest)) == STALE


@pytest.mark.parametrize("ending", ["the person moves", "time passes", "the seat ends"])
def test_an_ai_waits_for_a_person_who_asks(local, ann, table, ending, monkeypatch):
    ai, waits, sleep = local.guest(token=ann.post(f"{table}/tokens", name="Robot")["token"]), [], local.timing.sleep
    ai.http.put(f"{table}/seats/r")
    monkeypatch.setattr(local.timing, "sleep", lambda seconds: waits.append(seconds) or sleep(seconds))
    ann.post(f"{table}/hold")
    with ThreadPoolExecutor(1) as pool:
        moving = pool.submit(click, ai, table, 1, run="r")
        wait_until(lambda: waits)
        assert ann.snapshot(table)["moveCount"] == 0
        if ending == "the person moves":
            assert click(ann, table, 1).json()["ok"]
        elif ending == "the seat ends":
            ann.http.delete(f"{table}/seats/r")
        local.advance(8 if ending == "time passes" else 1)
        reply = moving.result().json()
    expected = {"the person moves": "stale_scene", "time passes": None, "the seat ends": "seat_ended"}[ending]
    assert (reply["error"] and reply["error"]["code"]) == expected


def test_no_link_from_before_a_demotion_or_removal_undoes_it_and_a_new_one_does(local, ann, table):
    bo, own, other = local.guest("Bo"), link(ann, table), link(ann, table)
    assert opening(bo, own) == "player"
    set_role(ann, table, bo, "spectator")
    assert [opening(bo, own), opening(bo, other)] == ["spectator", "spectator"]
    remove(bo, table, bo)
    assert [opening(bo, own), opening(local.guest(), own), opening(bo, other)] == [INVALID, INVALID, "spectator"]
    assert opening(bo, fresh := link(ann, table)) == "player"

    remove(ann, table, bo)
    assert [opening(bo, other), opening(bo, fresh), opening(local.guest(), fresh)] == [INVALID] * 3
    assert [opening(local.guest(), other), opening(bo, link(ann, table))] == ["player", "player"]


def test_nobody_gains_by_an_old_link_whatever_the_order(local, ann, table):
    rng, guests = random.Random(7), [local.guest() for _ in range(3)]
    codes, caps, roles = [], {}, {}
    for step in range(150):
        guest, deed = rng.choice(guests), rng.choice(["invite", "open", "open", "demote", "leave", "remove"])
        if deed == "invite" or not codes:
            codes.append((step, link(ann, table, uses=1000)))
        elif deed == "open":
            made, code = rng.choice(codes)
            before, got = roles.get(guest), opening(guest, code)
            if made < caps.get((guest, "remove"), 0):
                assert got == (before or INVALID)
            elif made < caps.get((guest, "demote"), 0):
                assert got != "player" or before == "player"
            roles[guest] = None if got == INVALID else got
        elif roles.get(guest) == "player" and deed == "demote":
            set_role(ann, table, guest, "spectator")
            roles[guest], caps[guest, deed] = "spectator", step
        elif roles.get(guest) and deed != "demote":
            remove(guest if deed == "leave" else ann, table, guest)
            roles[guest], caps[guest, deed] = None, step
    assert {deed for _, deed in caps} == {"demote", "leave", "remove"}


def joined_in_an_earlier_release(local, ann, table, role):
    """A guest who now has this role, and the link to play that they came by."""
    bo, code, at = local.guest(), link(ann, table), id_of(table)
    opening(bo, code)

    def as_stored_then(connection):
        record = json.loads(
            connection.scalar(tables.select().with_only_columns(tables.c.record).filter_by(table_id=at))
        )
        del record["admissions"], record["independentSince"], record["aiHeldUntil"]
        record["members"][1]["role"] = role
        record["stamp"] += 1
        connection.execute(
            tables.update().filter_by(table_id=at).values(record=json.dumps(record), stamp=record["stamp"])
        )
        connection.execute(invites.update().filter_by(table_id=at).values(id="0123456789abcdef01234567"))

    local.store.database.write_blocking(as_stored_then, "test")
    return bo, code


@pytest.mark.parametrize("deed", ["demote", "remove"])
def test_the_link_of_someone_who_joined_in_an_earlier_release_is_withdrawn_too(local, ann, table, deed):
    bo, code = joined_in_an_earlier_release(local, ann, table, "player")
    later = link(ann, table)
    assert ann.http.delete(f"{table}/members/{ann.post(f'{table}/tokens', name='Robot')['me']['id']}").is_success
    assert opening(local.guest(), code) == "player"
    set_role(ann, table, bo, "spectator") if deed == "demote" else remove(ann, table, bo)
    assert [opening(local.guest(), each) for each in (code, later)] == [(404, "invalid_invite"), "player"]


def test_a_player_whom_an_earlier_release_demoted_stays_a_spectator(local, ann, table):
    bo, code = joined_in_an_earlier_release(local, ann, table, "spectator")
    assert opening(bo, code) == "spectator"
    remove(bo, table, bo)
    assert [opening(bo, code), opening(local.guest(), code)] == ["spectator", "player"]


def test_an_invitation_says_what_it_is_to_and_uses_nothing_until_it_is_accepted(local, ann, table):
    stranger, once, brief = local.browser(), link(ann, table, uses=1), link(ann, table, expiresInSeconds=5)

    def checked(code):
        return stranger.post("/invites/check", json={"code": code})

    title = ann.get(f"{table}/bootstrap")["campaign"]["title"]
    assert (
        checked(once).json() == checked(brief).json() == {"campaignTitle": title, "hostName": "Ann", "role": "player"}
    )
    assert opening(local.guest(), once) == "player"
    local.advance(5)
    last = link(ann, table)
    assert {code_of(checked(code)) for code in (once, brief, "unknown")} == {INVALID}
    ann.post(f"{table}/close")
    assert code_of(checked(last)) == INVALID


@pytest.mark.parametrize("name", [" ", "\u200b", "\u3000\u2060", "\u3164", "\u2800 \ufe0f", "\u0301", "\U000e0041"])
def test_a_name_that_shows_nothing_is_refused(local, ann, table, name):
    asked = [("POST", "/guests", {"bearer": True}), ("PUT", "/me", {}), ("POST", f"{table}/tokens", {})]
    replies = [ann.http.request(method, path, json={"name": name, **more}) for method, path, more in asked]
    assert {(each.status_code, "blank" in each.text) for each in replies} == {(400, True)}


@pytest.mark.parametrize("name", ["Zoë Lee", " ZOË  lee ", "Zoe\u0308Lee", "\uff3aoë\u3000Lee", "Zo\u200bë Lee\u3164"])
def test_a_name_that_reads_like_another_at_the_table_is_refused(local, ann, bo, table, name):
    zoe, twin, code = ann.seat(table, local.guest("Zoë Lee")), local.guest(name), link(ann, table, uses=1)
    assert opening(twin, code) == TAKEN
    assert code_of(bo.http.put("/me", json={"name": name})) == TAKEN
    assert code_of(ann.http.post(f"{table}/tokens", json={"name": name})) == TAKEN
    assert (bo.get("/shelf")["me"]["name"], zoe.http.put("/me", json={"name": name}).status_code) == ("Bo", 200)
    twin.http.put("/me", json={"name": "Zoe Lee"})
    assert (opening(twin, code), names(ann, table)) == ("player", ["Ann", "Bo", name.strip(), "Zoe Lee"])


def test_a_generated_name_and_the_hosts_ai_get_a_number_where_they_are_taken(local, ann, table):
    guests = [ann.seat(table, local.guest("Amber Otter")) for _ in range(2)]
    for name in ("ann", "x" * 40, "X" * 40):
        local.run(local.service.add_ai_member(id_of(table), name))
    assert names(guests[1], table)[1:] == ["Amber Otter", "Amber Otter 2", "ann 2", "x" * 40, "X" * 38 + " 2"]


def test_of_several_who_take_one_name_at_once_one_has_it(local, ann, table):
    guests = [ann.seat(table, local.guest()) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        replies = list(pool.map(lambda guest: guest.http.put("/me", json={"name": "Kit"}), guests))
    assert sorted(each.status_code for each in replies) == [200, 409, 409, 409, 409]
    assert [each.get("/shelf")["me"]["name"] for each in guests].count("Kit") == names(ann, table).count("Kit") == 1
