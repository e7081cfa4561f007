"""Decides whose work goes next, by the CPU that each guest has used lately.

A request is a run of steps on the event loop, and its long jobs are slices in a worker thread. One slice runs at a
time. A light guest's steps run at once. For a heavy guest:

- each step and slice waits while a far lighter guest has a request under way, for as long as its patience lasts;
- steps are some rounds of the loop apart, so that a new request is noticed between any two;
- while other guests are about, requests start one at a time, and only as the guest's debt is paid off.

Only the last of these waits long, and it comes before any lock is taken. Work that may hold a table's lock is
not held back while another guest has a request under way there, since that one may be waiting for the lock.
"""

import asyncio
import math
import types
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, Protocol, TypeVar

from fateline.core.pacing import METER
from fateline.table.usage import LIGHT_SECONDS, Account, Accounts

P = ParamSpec("P")
T = TypeVar("T")
Clock = Callable[[], float]
OVERDUE_SECONDS = 0.05
"""Another guest's slice, or a heavy guest's previous request, is not waited for beyond this."""
URGENT_SECONDS = 0.5
"""An older request holds nobody back. It is waiting for something else, such as its client."""
SHORT_STEP_SECONDS = 0.003
_EXCESS_WEIGHT = 4
"""A request that arrives during a long step waits it out, so the part past a short one runs up debt much faster."""
_OVERHEAD_SECONDS = 0.0002
"""Charged for each request, for what the meter misses, such as parsing it and committing it."""
_ROUNDS_TO_NOTICE = 5
_NO_TIME = 1e-6


Report = Callable[[float, float, bool], None]
"""Takes a slice's CPU seconds, those since it could last have paused, and whether the job is done."""


class Job(Protocol):
    """Long work that runs off the event loop, a slice at a time."""

    def resume(self, report: Report) -> None:
        """Start a slice. When it ends, call `report` on the loop."""

    def interrupt(self) -> None:
        """End the running slice as soon as can be."""


@dataclass(slots=True, eq=False)
class Request:
    account: Account
    table_id: str | None
    is_at_home: bool
    cpu: Clock
    caller: int | None = None
    started_at: float = 0.0
    is_over: bool = False
    is_tick: bool = False
    """A tick's steps are as long as its world is large, and the world's clock must keep time all the same."""
    has_unlocked_jobs: bool = False

    def charge(self, seconds: float) -> None:
        """For work that could not be paused."""
        excess = 0.0 if self.is_tick or seconds < SHORT_STEP_SECONDS else seconds - SHORT_STEP_SECONDS
        self.account.charge(seconds, seconds + _EXCESS_WEIGHT * excess)

    def metered(self, work: Callable[P, T]) -> Callable[P, T]:
        def run(*arguments: P.args, **named: P.kwargs) -> T:
            began = self.cpu()
            try:
                return work(*arguments, **named)
            finally:
                self.charge(self.cpu() - began)

        return run


@dataclass(slots=True, eq=False)
class _Waiter:
    request: Request
    done: asyncio.Future[None]
    job: Job | None = None
    is_start: bool = False
    used: float = 0.0
    """By its job, so that a guest's short job does not queue behind their long ones."""

    def locked_table(self) -> str | None:
        """The table whose lock, or whose session's, it may be holding."""
        return None if self.is_start or (self.job and self.request.has_unlocked_jobs) else self.request.table_id


class Dispatcher:
    def __init__(self, guests: Accounts, clock: Clock) -> None:
        self._guests = guests
        self._clock = clock
        self._under_way: set[Request] = set()
        self._starting: dict[Account, deque[_Waiter]] = {}
        self._waiting: list[_Waiter] = []
        self._slices: dict[_Waiter, float] = {}
        """Those that are running, and when each began."""
        self._held: set[Account] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._is_due = False

    @types.coroutine
    def run(self, request: Request, work: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
        """Await `work`, and charge each of its steps to the request's account."""
        cpu, token = request.cpu, METER.set(request)
        request.account.requests += 1
        error: BaseException | None = None
        is_collected = False
        try:
            yield from self._start(request)
            request.charge(_OVERHEAD_SECONDS)
            while True:
                began = cpu()
                try:
                    awaited = work.send(None) if error is None else work.throw(error)
                except StopIteration as stop:
                    result: T = stop.value
                    return result
                finally:
                    error = None
                    request.charge(cpu() - began)
                try:
                    yield awaited
                    if request.account.used > LIGHT_SECONDS:
                        yield from self._wait(_Waiter(request, _new_future()))
                except GeneratorExit:
                    raise
                except BaseException as thrown:
                    error = thrown
        except GeneratorExit:
            is_collected = True  # The loop has closed, and this is some other context.
            raise
        finally:
            work.close()
            request.is_over = True
            request.account.requests -= 1
            self._under_way.discard(request)
            if not is_collected:
                METER.reset(token)
                self._changed()

    async def reassign(self, request: Request, account: Account) -> None:
        """The request has turned out to be this account's latest, so it may have to wait again."""
        request.account.requests -= 1
        account.requests += 1
        request.account, request.table_id, request.is_at_home = account, account.table_id, account.is_at_home
        self._under_way.discard(request)
        await self._start(request)

    async def run_job(self, request: Request, job: Job) -> None:
        """If this is cancelled, the job is not resumed again."""
        waiter = _Waiter(request, _new_future(), job)
        if self._slices or self._waiting or request.account.used > LIGHT_SECONDS:
            self._waiting.append(waiter)
            self._changed()
        else:
            self._release(waiter, self._clock())
        await waiter.done

    @types.coroutine
    def _start(self, request: Request) -> Generator[Any, None, None]:
        account = request.account
        if account.used > LIGHT_SECONDS or account in self._starting:
            waiter = _Waiter(request, _new_future(), is_start=True)
            self._starting.setdefault(account, deque()).append(waiter)
            self._changed()
            yield from waiter.done
        else:
            self._begin(request, self._clock())
            self._changed()

    def _begin(self, request: Request, now: float) -> None:
        request.started_at = now
        self._under_way.add(request)
        for running in self._slices:
            if running.job and running.request.account.is_far_above(request.account):
                running.job.interrupt()

    def _wait(self, waiter: _Waiter) -> asyncio.Future[None]:
        self._waiting.append(waiter)
        self._changed()
        return waiter.done

    def _changed(self) -> None:
        if (self._waiting or self._starting or self._held) and not self._is_due:
            self._is_due = True
            self._dispatch_after(_ROUNDS_TO_NOTICE)

    def _dispatch_after(self, rounds: int) -> None:
        if rounds:
            asyncio.get_running_loop().call_soon(self._dispatch_after, rounds - 1)
        else:
            self._is_due = False
            self._dispatch()

    def _dispatch(self) -> None:
        """Let one waiter go, or set a timer for when one may."""
        now, waiters = self._clock(), self._candidates()
        urgent = [each for each in self._under_way if now - each.started_at < URGENT_SECONDS]
        for account in {*self._held, *(each.account for each in urgent), *(each.request.account for each in waiters)}:
            account.settle(now)
            account.is_held = False
        waits = {each: self._delay(each, urgent, now) for each in waiters}
        due = [(each, (each.request.account, each.locked_table())) for each in waiters if waits[each] < _NO_TIME]
        holds = {place: _hold(*place, urgent, now) for place in {place for _, place in due}}
        waits |= {each: holds[place] for each, place in due}
        self._held = {account for (account, _), seconds in holds.items() if seconds}
        for account in self._held:
            account.is_held = True
        if self._timer:
            self._timer.cancel()
        if ready := [each for each in waiters if waits[each] < _NO_TIME]:
            first = min(ready, key=lambda each: (each.request.account.used, each.used))
            (self._starting[first.request.account] if first.is_start else self._waiting).remove(first)
            self._release(first, now)
            self._changed()
        elif waiters:
            self._timer = asyncio.get_running_loop().call_later(max(min(waits.values()), 0.001), self._changed)

    def _candidates(self) -> list[_Waiter]:
        """Every step and slice that is waiting, and each account's first request. Cancelled ones are dropped."""
        self._waiting = [each for each in self._waiting if not each.done.done()]
        for account, queue in list(self._starting.items()):
            while queue and queue[0].done.done():
                queue.popleft()
            if not queue:
                del self._starting[account]
        return [*self._waiting, *(queue[0] for queue in self._starting.values())]

    def _delay(self, waiter: _Waiter, urgent: list[Request], now: float) -> float:
        """How long a slice must wait for the one that is running, or a request for its account's debt."""
        account, table_id = waiter.request.account, waiter.request.table_id
        if waiter.job:
            if any(each.request.account is account for each in self._slices):
                return OVERDUE_SECONDS  # However overdue that is: a guest's work is in one thread at a time.
            ahead = (at for each, at in self._slices.items() if not each.request.account.is_far_above(account))
            return max(ahead, default=-math.inf) + OVERDUE_SECONDS - now
        if not waiter.is_start or account.used <= LIGHT_SECONDS:
            return 0.0
        others = (each for each in self._guests.active(now) if each is not account)
        if waiter.request.is_at_home:
            others = (each for each in others if each.table_id != table_id)
        if next(others, None) is None:
            return 0.0
        previous = max((each.started_at for each in urgent if each.account is account), default=-math.inf)
        return max(account.rest(), previous + OVERDUE_SECONDS - now)

    def _release(self, waiter: _Waiter, now: float) -> None:
        if waiter.job:
            self._slices[waiter] = now
            waiter.job.resume(partial(self._slice_ended, waiter))
            return
        if waiter.is_start:
            self._begin(waiter.request, now)
        waiter.done.set_result(None)

    def _slice_ended(self, waiter: _Waiter, seconds: float, unpaused: float, is_done: bool) -> None:
        del self._slices[waiter]
        waiter.used += seconds
        if unpaused > SHORT_STEP_SECONDS:  # It may have been one call that kept the interpreter from the loop.
            waiter.request.charge(unpaused)
            seconds -= unpaused
        waiter.request.account.charge(seconds, 0.0)
        if not is_done:
            self._waiting.append(waiter)
        elif not waiter.done.done():
            waiter.done.set_result(None)
        self._changed()


def _hold(account: Account, table_id: str | None, urgent: list[Request], now: float) -> float:
    """How long the account's work at a table must wait for lighter guests, unless they finish sooner."""
    lighter = [each.started_at for each in urgent if account.is_far_above(each.account)]
    if not lighter or (table_id and any(each.table_id == table_id and each.account is not account for each in urgent)):
        return 0.0
    return min(account.patience, max(lighter) + URGENT_SECONDS - now)


def _new_future() -> asyncio.Future[None]:
    return asyncio.get_running_loop().create_future()
