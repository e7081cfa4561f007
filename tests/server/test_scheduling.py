"""The rules by which guests share a process, on a clock that moves only when work is done or all are waiting."""

import asyncio
import random
import selectors
from types import SimpleNamespace

import pytest

from fateline.core.pacing import metered
from fateline.server.workers import SLICE_SECONDS
from fateline.table.calls import Call
from fateline.table.dispatching import OVERDUE_SECONDS, SHORT_STEP_SECONDS
from fateline.table.protocol.problems import Refusal
from fateline.table.protocol.routes import BY_NAME
from fateline.table.scheduling import MOST_REQUESTS_EACH, MOST_WAITING_EACH, FairScheduler
from fateline.table.store.records import Credential, Principal
from fateline.table.usage import ACTIVE_SECONDS, LOOP_SHARE

STEP, WRITE = SHORT_STEP_SECONDS, 0.002
"""A heavy guest's step on the loop, and a wait for the database."""


class Machine(selectors.DefaultSelector):
    """One event loop with its scheduler. `ask` makes a request as the server does."""

    def __init__(self):
        super().__init__()
        self.now = self.cpu = 0.0
        self.scheduler = FairScheduler(lambda: self.now, lambda: self.cpu)
        self.done = {}
        """The seconds of work that each guest has had."""
        self.slices = self.most_slices = 0
        self.tasks = []

    def select(self, timeout=None):
        assert timeout is not None, "Everything is waiting, and nothing will wake it."
        self.now += timeout
        return super().select(0)

    def play(self, scenario):
        loop = asyncio.SelectorEventLoop(self)
        loop.time = lambda: self.now
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(scenario)

    def burn(self, guest, seconds):
        self.now += seconds
        self.cpu += seconds
        self.done[guest] = self.done.get(guest, 0) + seconds

    async def ask(self, guest, work, *, table=None, is_ai=False, route="act"):
        """Returns the seconds that it took. A table is named for its owner."""
        began, table = self.now, table or f"{guest}'s"
        record = SimpleNamespace(table_id=table, owner=SimpleNamespace(id=table.removesuffix("'s")))
        credential = Credential("", Principal(guest, guest, table if is_ai else None), None)
        call = Call(None, None, BY_NAME[route], {}, credential, record)
        await self.scheduler.serve(hash(guest), "home", self.scheduler.run(call, lambda _: work()))
        return self.now - began

    def move(self, guest, seconds=0.0005, writes=1, **place):
        async def work():
            for _ in range(writes):
                self.burn(guest, seconds)
                await asyncio.sleep(WRITE)
            self.burn(guest, seconds)

        return self.ask(guest, work, **place)

    def job(self, guest, seconds, tick=0.001, **place):
        return self.ask(guest, lambda: self.scheduler.run_job(Job(self, guest, seconds, tick)), **place)

    def repeat(self, ask, at_once=1):
        async def again():
            while True:
                await ask()

        self.tasks += [asyncio.create_task(again()) for _ in range(at_once)]

    async def keep_busy(self):
        """From now on, some light guest always has a request under way."""
        for number in range(10):
            self.repeat(lambda guest=f"guest {number}": self.ask(guest, lambda: asyncio.sleep(0.03)))
            await asyncio.sleep(0.003)

    async def shares(self, seconds=3):
        """Of the time, after a while to settle."""
        await asyncio.sleep(2)
        began, self.done = self.now, {}
        await asyncio.sleep(seconds)
        return {guest: done / (self.now - began) for guest, done in self.done.items()}

    async def arrivals(self, ask, count=100):
        """How long each took from when it arrived, quickest first."""
        chance, took = random.Random(1), []
        for _ in range(count):
            due = self.now + chance.uniform(0.05, 0.15)
            await asyncio.sleep(due - self.now)
            await ask()
            took.append(self.now - due)
        return sorted(took)


class Job:
    """Work in another thread, which can stop after each tick."""

    def __init__(self, machine, guest, seconds, tick):
        self.machine, self.guest, self.left, self.tick = machine, guest, round(seconds / tick), tick

    def resume(self, report):
        self.machine.slices += 1
        self.machine.most_slices = max(self.machine.most_slices, self.machine.slices)
        self.report, self.spent, self.is_interrupted = report, 0, False
        asyncio.get_running_loop().call_later(self.tick, self.ticked)

    def interrupt(self):
        self.is_interrupted = True

    def ticked(self):
        self.left, self.spent = self.left - 1, self.spent + self.tick
        self.machine.done[self.guest] = self.machine.done.get(self.guest, 0) + self.tick
        if self.left and not self.is_interrupted and self.spent < SLICE_SECONDS:
            asyncio.get_running_loop().call_later(self.tick, self.ticked)
        else:
            self.machine.slices -= 1
            self.report(self.spent, self.tick, not self.left)


@pytest.fixture
def machine():
    return Machine()


QUIET_MOVE = 0.001 + WRITE


def test_a_guest_who_is_alone_has_the_whole_loop(machine):
    async def scenario():
        machine.repeat(lambda: machine.move("hog", STEP), 20)
        assert (await machine.shares())["hog"] > 0.99

    machine.play(scenario())


@pytest.mark.parametrize(("table", "is_slowed"), [("hog's", False), ("elsewhere", True)])
def test_only_a_guest_at_another_table_slows_a_heavy_one_and_only_while_about(machine, table, is_slowed):
    async def scenario():
        await machine.move("ann", table=table)
        machine.repeat(lambda: machine.move("hog", STEP), 20)
        assert (await machine.shares())["hog"] == pytest.approx(LOOP_SHARE if is_slowed else 1, abs=0.02)
        machine.now += ACTIVE_SECONDS
        assert (await machine.shares())["hog"] > 0.99

    machine.play(scenario())


@pytest.mark.parametrize(("route", "share"), [("bootstrap", LOOP_SHARE), ("tick", 1)])
def test_a_visitor_is_slowed_for_the_sake_of_the_tables_owner_but_its_clock_is_not(machine, route, share):
    async def scenario():
        await machine.move("ann")
        machine.repeat(lambda: machine.move("hog", STEP, table="ann's", route=route), 20)
        assert (await machine.shares())["hog"] == pytest.approx(share, abs=0.02)

    machine.play(scenario())


def test_previews_stop_for_a_move_at_their_own_table(machine):
    async def scenario():
        machine.repeat(lambda: machine.job("hog", 2, route="preview"), 20)
        await asyncio.sleep(2)
        before = machine.done["hog"]
        await machine.move("ann", writes=10, table="hog's")
        assert machine.done["hog"] - before <= 0.001 + 1e-9

    machine.play(scenario())


def test_a_move_waits_for_at_most_one_step_of_a_heavy_guest_and_mostly_for_none(machine):
    async def scenario():
        machine.repeat(lambda: machine.move("hog", STEP, writes=3), 20)
        await machine.move("ann")
        await asyncio.sleep(2)
        took = await machine.arrivals(lambda: machine.move("ann"))
        assert took[60] == pytest.approx(QUIET_MOVE)
        assert took[-1] <= QUIET_MOVE + STEP + 1e-9

    machine.play(scenario())


@pytest.mark.parametrize("step", [0.002, 0.01, 0.03])
def test_nine_moves_in_ten_are_hardly_delayed_however_long_a_heavy_guests_steps_are(machine, step):
    async def scenario():
        await machine.move("ann")
        machine.repeat(lambda: machine.move("hog", step), 20)
        await asyncio.sleep(2)
        assert (await machine.arrivals(lambda: machine.move("ann"), 300))[269] <= 3 * QUIET_MOVE

    machine.play(scenario())


def test_long_jobs_run_one_at_a_time_and_stop_for_a_lighter_guest(machine):
    async def scenario():
        machine.repeat(lambda: machine.job("hog", 2), 20)
        assert (await machine.shares())["hog"] > 0.99
        assert machine.most_slices == 1
        before = machine.done["hog"]
        assert await machine.move("ann", writes=10) == pytest.approx(11 * 0.0005 + 10 * WRITE)
        assert machine.done["hog"] - before <= 0.001 + 1e-9
        assert await machine.job("ann", 0.005) == pytest.approx(0.005)

    machine.play(scenario())


def test_heavy_guests_get_equal_shares_however_many_jobs_each_asks_for(machine):
    async def scenario():
        machine.repeat(lambda: machine.job("hog", 2), 20)
        machine.repeat(lambda: machine.job("bo", 2))
        assert await machine.shares() == pytest.approx({"hog": 0.5, "bo": 0.5}, abs=0.05)

    machine.play(scenario())


def test_a_short_job_does_not_queue_behind_its_own_guests_long_ones(machine):
    async def scenario():
        machine.repeat(lambda: machine.job("hog", 2), 20)
        await asyncio.sleep(1)
        assert await machine.job("hog", 0.005) < 0.005 + 2 * SLICE_SECONDS

    machine.play(scenario())


def test_a_job_that_never_gives_way_does_not_stop_another_guests(machine):
    async def scenario():
        machine.repeat(lambda: machine.job("hog", 5, tick=5), 3)
        await asyncio.sleep(0.01)
        assert await machine.job("ann", 0.005) < 0.005 + OVERDUE_SECONDS
        await asyncio.sleep(1)
        assert machine.slices == 1

    machine.play(scenario())


@pytest.mark.parametrize(("tick", "least", "most"), [(0.001, 0.99, 1.01), (0.03, 0.03, 0.1)])
def test_jobs_run_up_debt_only_if_they_seldom_give_way(machine, tick, least, most):
    async def scenario():
        await machine.move("ann")
        machine.repeat(lambda: machine.job("hog", 0.03, tick))
        assert least < (await machine.shares())["hog"] < most

    machine.play(scenario())


def test_heavy_work_goes_on_under_constant_traffic(machine):
    async def scenario():
        await machine.keep_busy()
        machine.repeat(lambda: machine.job("hog", 2), 20)
        assert 0.25 < (await machine.shares())["hog"] < 0.4

    machine.play(scenario())


def test_a_resort_keeps_its_clock_beside_constant_traffic_and_a_heavier_guest(machine):
    async def scenario():
        await machine.keep_busy()
        machine.repeat(lambda: machine.job("hog", 2), 20)
        began = machine.now
        for tick in range(100):
            await asyncio.sleep(began + tick / 10 - machine.now)
            await machine.move("resort", 0.01, route="tick")
        assert machine.now - began <= 10

    machine.play(scenario())


def test_work_is_not_held_back_while_a_lighter_guest_may_be_waiting_for_its_table(machine):
    lock = asyncio.Lock()

    async def locked(work):
        async with lock:
            await work

    async def scenario():
        await machine.job("hog", 1)
        job = Job(machine, "hog", 0.2, 0.001)
        holding = asyncio.create_task(machine.ask("hog", lambda: locked(machine.scheduler.run_job(job))))
        await asyncio.sleep(0.01)
        assert await machine.ask("ann", lambda: locked(asyncio.sleep(0)), table="hog's") < 0.2
        await holding

    machine.play(scenario())


def test_a_request_that_waits_for_its_client_soon_holds_nobody_back(machine):
    async def scenario():
        machine.repeat(lambda: machine.ask("slow", lambda: asyncio.sleep(20)))
        machine.repeat(lambda: machine.job("hog", 2))
        assert (await machine.shares())["hog"] > 0.99

    machine.play(scenario())


def test_ai_players_share_their_owners_allowance(machine):
    async def scenario():
        await machine.move("ann")
        for number in range(5):
            machine.repeat(lambda ai=f"ai {number}": machine.move(ai, STEP, table="hog's", is_ai=True))
        assert sum((await machine.shares()).values()) == pytest.approx(LOOP_SHARE, abs=0.02)

    machine.play(scenario())


@pytest.mark.parametrize("caller", [hash("hog"), None], ids=["a guest", "an address"])
def test_requests_that_are_refused_before_any_handler_are_charged_too(machine, caller):
    async def refused():
        machine.burn("hog", 0.002)
        await asyncio.sleep(0)

    async def scenario():
        await machine.move("ann")
        await machine.move("hog")
        machine.repeat(lambda: machine.scheduler.serve(caller, "home", refused()), 200)
        assert (await machine.shares())["hog"] <= LOOP_SHARE
        assert (await machine.arrivals(lambda: machine.move("ann"), 20))[-1] <= QUIET_MOVE + 0.002 + 1e-9

    machine.play(scenario())


def test_a_callback_that_a_request_leaves_behind_is_charged_to_its_guest(machine):
    async def broadcast():
        asyncio.get_running_loop().call_soon(metered(machine.burn), "hog", STEP)
        await asyncio.sleep(WRITE)

    async def scenario():
        await machine.move("ann")
        machine.repeat(lambda: machine.ask("hog", broadcast))
        assert (await machine.shares())["hog"] == pytest.approx(LOOP_SHARE, abs=0.02)

    machine.play(scenario())


def test_requests_beyond_a_guests_limit_are_refused_until_others_end(machine):
    async def scenario():
        asks = [machine.ask("hog", lambda: asyncio.sleep(1)) for _ in range(MOST_REQUESTS_EACH + 3)]
        *ended, other = await asyncio.gather(*asks, machine.move("ann"), return_exceptions=True)
        assert [each.status for each in ended if isinstance(each, Refusal)] == [429] * 3
        assert [other, await machine.move("hog")] == pytest.approx([QUIET_MOVE] * 2)

    machine.play(scenario())


def test_a_flood_is_queued_only_so_far(machine):
    async def scenario():
        machine.repeat(lambda: machine.scheduler.serve(None, "far", asyncio.sleep(10)), MOST_WAITING_EACH)
        await asyncio.sleep(0)
        with pytest.raises(Refusal):
            await machine.scheduler.serve(None, "far", asyncio.sleep(0))
        await machine.scheduler.serve(None, "near", asyncio.sleep(0))

    machine.play(scenario())


@pytest.mark.parametrize("seed", range(10))
def test_every_request_ends_and_releases_its_lock_whenever_it_is_cancelled_or_fails(machine, seed):
    chance, locks = random.Random(seed), {table: asyncio.Lock() for table in "xy"}

    async def work(guest, table):
        async with asyncio.timeout(chance.choice([0.02, 100])), locks[table]:
            for _ in range(3):
                machine.burn(guest, chance.choice([0, STEP]))
                job = Job(machine, guest, 0.03, 0.001)
                await (machine.scheduler.run_job(job) if chance.random() < 0.3 else asyncio.sleep(WRITE))
                if chance.random() < 0.05:
                    raise LookupError

    def ask(guest, table):
        return asyncio.create_task(machine.ask(guest, lambda: work(guest, table), table=table))

    async def scenario():
        tasks = []
        for _ in range(60):
            tasks.append(ask(chance.choice("aaabc"), chance.choice("xy")))
            await asyncio.sleep(chance.uniform(0, 0.02))
            if chance.random() < 0.3:
                chance.choice(tasks).cancel()
        ended = await asyncio.gather(*tasks, return_exceptions=True)
        assert {type(each) for each in ended} <= {float, LookupError, TimeoutError, asyncio.CancelledError}
        assert not any(lock.locked() for lock in locks.values())
        await asyncio.sleep(10)
        assert await machine.job("a", 0.005) == pytest.approx(0.005)
        await asyncio.gather(*(machine.move("a", 0) for _ in range(MOST_REQUESTS_EACH)))

    machine.play(scenario())
