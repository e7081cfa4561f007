"""A seat on a real server, through a relay that loses, forges and redirects its answers."""

import json

import pytest

from fateline.host.connectors.remote import parse_destination
from tests.connectors.support import DROP, FarTable, Relay, played
from tests.host.support import eventually, host_of, refusal
from tests.storage.support import sql

pytestmark = pytest.mark.anyio
WIN = {"destination": "far", "mind": "scripted", "script": ["work", "work", "sail"]}


async def test_after_a_lost_join_and_changed_settings_recovery_ends_the_first_seat_and_never_rejoins(home, far, relay):
    first, later = FarTable(home, far, through=relay), []

    def lose_the_join(method, path, forward):
        if method == "GET":
            return forward()
        if method == "PUT":
            forward()
            later.append(FarTable(home, far))  # Another origin, table and token, under the same names.
        return DROP

    relay.meddle = lose_the_join
    async with host_of(home) as owner:
        run_id = await owner.start(**WIN)
        await owner.reaches(run_id, "uncertain")
        assert (bool(first.seat(run_id)["joinedAt"]), first.seat(run_id)["endedAt"]) == (True, None)
        assert first.token not in json.dumps(sql(home.database, "SELECT receipt FROM fateline_runs"), default=list)

    relay.meddle = relay.honest
    async with host_of(home) as owner:
        assert (await owner.reaches(run_id, "ended"))["turns"] == 0

    assert first.seat(run_id)["endedAt"]
    assert [method for method, _, _ in relay.seen if method != "DELETE"] == ["GET", "PUT"]
    assert {token for _, _, token in relay.seen} == {f"Bearer {first.token}"}
    assert later[0].ann.http.get(f"{later[0].path}/seats/{run_id}").status_code == 404
    assert list(home.folder.state_dir("remote").iterdir()) == []


@pytest.mark.slow
async def test_only_that_seats_end_from_that_origin_frees_the_lease(home, far, relay):
    table = FarTable(home, far, through=relay)
    async with host_of(home) as owner:
        run_id = await owner.start(destination="far", paceSeconds=3600)
        await owner.reaches(run_id, "running")
        relay.shut()
        await owner.ok("POST", f"/runs/{run_id}/stop")
        await owner.reaches(run_id, "uncertain")

        async def is_still_held():
            assert (await owner.ok("POST", f"/runs/{run_id}/recover"))["state"] == "uncertain"
            assert refusal(await owner.offer(destination="far")) == (409, "lease_held")

        await is_still_held()
        ended = table.seat(run_id) | {"endedAt": "2030-01-01T00:00:00Z"}
        with Relay(far.url) as elsewhere:
            forgeries = [
                DROP,
                (404, {"error": {"code": "not_found", "message": "", "retryable": False}}, {}),
                (200, table.seat(run_id), {}),
                (200, ended | {"run": "a-replacement"}, {}),
                (200, ended | {"tableId": "another"}, {}),
                (200, [], {}),
                (502, ended, {}),
                (307, ended, {"Location": f"{elsewhere.url}/v1{table.path}/seats/{run_id}"}),
            ]
            relay.meddle = lambda *_: DROP
            relay.open()
            for forgery in forgeries:
                relay.meddle, asked = lambda *_, answer=forgery: answer, len(relay.seen)
                await eventually(lambda asked=asked: len(relay.seen) > asked)
                await is_still_held()
            assert elsewhere.seen == []

        relay.meddle = relay.honest
        assert (await owner.reaches(run_id, "ended"))["outcome"] == "stopped"
    assert table.seat(run_id)["endedAt"]


async def test_lost_replies_and_a_rate_limit_make_no_move_twice(home, far, relay):
    table = FarTable(home, far, through=relay)
    limited = (429, {"error": {"code": "rate_limited", "message": "", "retryable": True}}, {})
    faults = {"PUT": [DROP], "POST": [DROP, limited], "DELETE": [limited]}

    def flaky(method, path, forward):
        fault = faults[method].pop() if faults.get(method) else None
        return limited if fault is limited else [forward(), DROP][fault is DROP]

    relay.meddle = flaky
    async with host_of(home) as owner:
        run = await played(owner, **WIN)
        late = await played(owner, **WIN)
    assert (late["ending"], late["message"]) == (None, "The game at that table is already over.")
    assert (run["ending"]["id"], table.moves(), any(faults.values())) == ("sailed", 3, False)


async def test_a_move_is_not_sent_again_once_its_destination_is_withdrawn(home, far, relay):
    table = FarTable(home, far, through=relay)

    def withdraw(method, path, forward):
        if method != "POST":
            return forward()
        home.approve("far", "native")
        return DROP

    relay.meddle = withdraw
    async with host_of(home) as owner:
        run = await played(owner, **WIN)
    assert (run["outcome"], table.moves()) == ("revoked", 0)
    assert [method for method, _, _ in relay.seen].count("POST") == 1


async def test_a_wrong_address_or_token_joins_nothing_and_holds_no_lease(home, far, relay):
    table = FarTable(home, far, through=relay)
    async with host_of(home) as owner:

        async def fault(**body):
            run = await played(owner, **WIN, **body)
            assert run["outcome"] == "failed"
            return run["message"]

        assert await fault(game="slack-water") == "That table plays harbour, not slack-water."
        relay.seen.clear()
        for token in ("not-a-token", table.ann.token, FarTable(home, far, "other").token):
            home.store("remote-far", token)
            assert "remote-far is not the token of an AI player at that table" in await fault()
        home.store("remote-far", "clé de la table")
        assert "is no token" in await fault()
        home.store("remote-far", table.token)
        relay.meddle = lambda method, path, forward: (308, {}, {"Location": far.url + path})
        assert "redirects" in await fault()
        relay.shut()
        assert await fault() == f"{relay.url} can't be reached."
        home.approve("far", "remote", table=far.url + table.path, credential="remote-none")
        assert "fateline games credentials add remote-none" in await fault()
    assert ({method for method, _, _ in relay.seen}, table.moves()) == ({"GET"}, 0)


@pytest.mark.parametrize(
    "pairs",
    [
        {"table": "games.example/tables/t"},
        {"table": "https://games.example"},
        {"table": "https://games.example/tables/.."},
        {"table": "https://games.example:port/tables/t"},
        {"table": "https://ann:secret@games.example/tables/t"},
        {"table": "https://games.example/tables/t#grant=secret"},
        {"credential": "mind-key"},
        {"token": "secret"},
    ],
)
def test_faulty_settings_are_refused_without_being_repeated(pairs):
    good = {"table": "https://games.example/tables/t", "credential": "remote-x"}
    assert parse_destination(good).address.origin == "https://games.example"
    with pytest.raises(ValueError, match=r"^(?!.*secret)"):
        parse_destination(good | pairs)
