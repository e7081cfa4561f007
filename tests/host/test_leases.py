"""The lease store and the host's lock, on SQLite and PostgreSQL."""

import asyncio
import shutil
from contextlib import suppress
from typing import get_args

import pytest

from fateline.extensions.states import TRANSITIONS, RunEvent, next_state
from fateline.host.leases import FencedOut, Lease, LeaseHeld, LeaseStore, Result
from fateline.host.lock import lock_for
from fateline.host.records import Run
from fateline.storage import SqlStore
from tests.host.support import ENDLESS, Home, eventually, host_of, refusal
from tests.storage.support import sql
from tests.support import SAMPLES

pytestmark = pytest.mark.anyio


@pytest.fixture
def database(database_url):
    with SqlStore(database_url) as store:
        yield store.database


def acquire(leases, run_id, player="ada"):
    run = Run(run_id, player, "random", "probe", "probe", None, None, "starting", None, None, None, 0, "now", None)
    return leases.acquire(run, f"request-{run_id}", "digest", "owner")


async def refuses_everything(leases, lease):
    for step in (
        lambda: leases.check(lease),
        lambda: leases.check(lease, recovering=True),
        lambda: leases.renew(lease),
        lambda: leases.save_receipt(lease, "{}"),
        lambda: leases.mark_running(lease),
        lambda: leases.settle(lease, Result("finished"), confirmed=True),
        lambda: leases.open_recovery(lease, "late"),
        lambda: leases.close_recovery(lease, "late", proven=True),
    ):
        with pytest.raises(FencedOut):
            await step()


async def test_of_starts_that_race_over_two_connections_one_gets_the_lease(database, database_url):
    first = await LeaseStore.boot(database, 60)
    with SqlStore(database_url) as other:
        stores = [first, LeaseStore(other.database, first.incarnation, 60)]
        got = await asyncio.gather(*(acquire(stores[n % 2], f"run{n}") for n in range(20)), return_exceptions=True)

    assert sorted(type(each).__name__ for each in got) == ["Lease"] + ["LeaseHeld"] * 19
    assert len(await first.runs(None, 100)) == 1


async def test_a_boot_fences_the_old_host_and_its_tokens_and_frees_nothing(database):
    old = await LeaseStore.boot(database, 60)
    lease = await acquire(old, "one")
    await old.save_receipt(lease, '{"seat": 1}')
    new = await LeaseStore.boot(database, 60)
    (replaced,) = await new.held()

    assert (new.incarnation, replaced.state) == (old.incarnation + 1, "recovery_required")
    await refuses_everything(old, lease)
    await refuses_everything(new, lease)
    with pytest.raises(FencedOut):
        await acquire(old, "two", "bob")
    with pytest.raises(FencedOut):
        await new.check(replaced)
    with pytest.raises(LeaseHeld):
        await acquire(new, "two")
    assert await new.receipts("probe") == {"one": {"seat": 1}}
    assert await new.receipts("another") == {}

    assert [await new.open_recovery(replaced, name) for name in ("first", "second")] == [True, False]
    await new.close_recovery(replaced, "second", proven=True)
    await new.close_recovery(replaced, "first", proven=False)
    assert await new.held() == [replaced]
    assert await new.open_recovery(replaced, "third")
    await new.close_recovery(replaced, "third", proven=True)

    replacement = await acquire(new, "two")
    await refuses_everything(new, replaced)
    assert await new.held() == [replacement]


async def test_an_expired_lease_cannot_act_or_be_renewed_and_is_not_freed_under_its_execution(database):
    leases = await LeaseStore.boot(database, 0)
    lease = await acquire(leases, "one")
    for step in (leases.check, leases.renew):
        with pytest.raises(FencedOut):
            await step(lease)
    await leases.expire(executing={"one"})
    assert await leases.open_recovery(lease, "early")
    await leases.close_recovery(lease, "early", proven=True)

    assert [each.state for each in await leases.held()] == ["recovery_required"]
    await leases.settle(lease, Result("revoked"), confirmed=True)
    assert isinstance(await acquire(leases, "two"), Lease)


async def test_a_stored_run_follows_the_state_machine_and_holds_its_lease_until_it_has_ended(database):
    leases = await LeaseStore.boot(database, 60)

    async def recover(lease):
        await leases.open_recovery(lease, "attempt")
        await leases.close_recovery(lease, "attempt", proven=True)

    steps = {
        "joined": leases.mark_running,
        "stop_requested": lambda lease: leases.request_stop(lease.run_id),
        "confirmed": lambda lease: leases.settle(lease, Result("stopped"), confirmed=True),
        "unconfirmed": lambda lease: leases.settle(lease, Result("failed"), confirmed=False),
        "recovered": recover,
    }
    for state in TRANSITIONS:
        way_there = [event for event, after in TRANSITIONS["starting"].items() if after == state]
        for event in get_args(RunEvent):
            lease = await acquire(leases, f"{state}-{event}", f"{state}-{event}")
            for each in (*way_there, event):
                with suppress(FencedOut):
                    await steps[each](lease)

            run, expected = await leases.run(lease.run_id), next_state(state, event)
            held = [each.state for each in await leases.held() if each.run_id == run.run_id]
            assert (run.state, run.ended_at is not None) == (expected, expected == "ended"), run
            assert held == {"ended": [], "uncertain": ["recovery_required"]}.get(expected, ["active"]), run


def test_the_lock_has_one_holder_for_each_database(home, database_url, tmp_path_factory):
    elsewhere = Home(tmp_path_factory.mktemp("other"))
    first, second, other = (lock_for(each.database, each.folder) for each in (home, home, elsewhere))
    assert [lock.hold() for lock in (first, first, second, other)] == [True, True, False, True]
    first.release()
    assert [second.hold(), first.hold()] == [True, False]
    for lock in (first, second, other):
        lock.release()


async def test_a_second_host_says_that_it_is_not_one_until_the_first_has_gone(home, database_url):
    home.install()
    first = host_of(home)
    await first.__aenter__()
    async with host_of(home) as second:
        for method, path in [("GET", "/runs"), ("GET", "/extensions"), ("POST", "/mcp"), ("GET", "/ext/probe/echo")]:
            assert refusal(await second.ask(method, path)) == (503, "not_the_host")
        assert "Another process is the game host" in (await second.offer()).text
        await first.__aexit__(None, None, None)
        await eventually(lambda: second.election.is_host)
        await second.wins()


async def test_a_host_whose_lock_is_cut_stops_its_runs_and_only_proof_frees_them(tmp_path, postgres):
    home = Home(tmp_path, postgres.new_database())
    home.install()
    async with host_of(home) as owner:
        run_id = await owner.start(paceSeconds=0.05, maxTurns=ENDLESS)
        await eventually(lambda: home.lines("moves"))
        holder = "SELECT pid FROM pg_locks l JOIN pg_stat_activity a USING (pid) WHERE locktype = 'advisory'"
        sql(home.database, f"SELECT pg_terminate_backend(pid) FROM ({holder} AND a.datname = current_database()) h")
        await eventually(lambda: not home.children())
        await eventually(lambda: owner.election.is_host and owner.election.host.leases.incarnation > 1)
        await owner.reaches(run_id, "ended")


async def test_the_sample_of_the_fourth_schema_opens_with_its_runs_traces_and_configuration(tmp_path):
    shutil.copy(SAMPLES / "database-0004.sqlite", tmp_path / "games.db")
    shutil.copytree(SAMPLES / "host-folder-format-1", tmp_path / "games.db-host")
    async with host_of(Home(tmp_path)) as owner:
        held, won = (await owner.ok("GET", "/runs"))["runs"]
        turns = (await owner.ok("GET", f"/runs/{won['runId']}/turns"))["turns"]
        catalog = await owner.ok("GET", "/extensions")
        (receipt,) = (await owner.election.host.leases.receipts("probe")).values()
        secret = owner.election.redactor.text("sample-secret")

    assert (won["state"], won["ending"], held["state"]) == ("ended", {"id": "won", "verdict": "win"}, "uncertain")
    assert [turn["entries"][-1]["text"] for turn in turns] == ["wait", "win"]
    assert (catalog["destinations"], catalog["unloaded"]) == (["attic"], [{"id": "probe", "state": "failed"}])
    assert (sorted(receipt), secret) == (["boot", "lock", "machine", "pid", "started"], "[secret]")
