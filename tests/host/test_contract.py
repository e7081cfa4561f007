"""The lifecycle, the descriptor and the registry, as a host of one's own would use them."""

import asyncio
import fcntl
from dataclasses import dataclass, replace

import pytest

from fateline.extensions import (
    ChildProcess,
    Connector,
    ExtensionError,
    GameExtension,
    Halt,
    Health,
    Lifecycle,
    Projection,
    Registry,
    Settings,
    Skill,
    Slot,
    StartRequest,
    Tool,
    children,
)
from fateline.extensions.states import TRANSITIONS

pytestmark = pytest.mark.anyio
FIRST, SECOND = StartRequest("one", "ada"), StartRequest("two", "ada")


class Control:
    def __init__(self, guards=100):
        self.guards, self.confirmed = guards, False

    async def guard(self):
        await asyncio.sleep(0)
        self.guards -= 1
        if self.guards < 0:
            raise Halt("revoked")

    def stop_requested(self):
        return False

    def confirm_stopped(self):
        self.confirmed = True


async def nothing(*_):
    return None


async def proven():
    return True


async def unproven():
    return False


def extension(name="chess", execute=nothing, **fields):
    parts = {
        "connector": Connector("native", "Chess"),
        "skill": Skill("play", "play.md"),
        "settings": Settings("k", dict),
    }
    return GameExtension(**{"contract_version": 1, "id": name, "create": lambda _: Lifecycle(execute)} | parts | fields)


def test_only_proof_ends_a_run_and_one_that_is_uncertain_or_ended_never_plays_again():
    ending = {event for moves in TRANSITIONS.values() for event, after in moves.items() if after == "ended"}
    assert ending == {"confirmed", "recovered"}
    assert (set(TRANSITIONS["uncertain"].values()), TRANSITIONS["ended"]) == ({"ended"}, {})


async def test_a_run_goes_through_each_state_and_only_a_confirmed_end_is_idle():
    states = []

    async def execute(request, control, on_running):
        for step in (nothing, on_running, lambda: runtime.stop("another"), lambda: runtime.stop("one")):
            states.append((await step(), (await runtime.status())[0].state, control.stop_requested()))
        with pytest.raises(ExtensionError, match="only once"):
            await on_running()
        control.confirm_stopped()
        states.append((await runtime.status())[0].state)

    runtime = Lifecycle(execute)
    await runtime.start(FIRST, Control(), nothing)

    assert states == [
        (None, "starting", False),
        (None, "running", False),
        ("not_active", "running", False),
        ("requested", "stopping", True),
        "stopping",
    ]
    assert (await runtime.status(), await runtime.health()) == ([], Health("ready"))


async def test_a_stop_asked_while_starting_outlasts_on_running():
    async def execute(request, control, on_running):
        await runtime.stop("one")
        await on_running()
        return await runtime.status()

    runtime = Lifecycle(execute)
    assert await runtime.start(FIRST, Control(), nothing) == [Slot("ada", "stopping", "one")]


async def test_the_slot_is_taken_before_the_first_guard_and_is_idle_if_that_fails():
    entered = []
    runtime, control = Lifecycle(lambda *_: entered.append(1)), Control(guards=0)
    starts = runtime.start(FIRST, control, nothing), runtime.start(SECOND, Control(), nothing)

    first, second = await asyncio.gather(*starts, return_exceptions=True)

    assert (type(first), second.code) == (Halt, "busy")
    assert (entered, control.confirmed, await runtime.status()) == ([], True, [])


async def test_an_uncertain_slot_takes_no_late_confirmation_and_yields_only_to_proof_of_the_same_run():
    kept = []

    async def execute(request, control, on_running):
        kept.append(control)

    runtime, control = Lifecycle(execute), Control()
    await runtime.start(FIRST, control, nothing)
    kept[0].confirm_stopped()

    assert (control.confirmed, await runtime.stop("one")) == (False, "uncertain")
    assert await runtime.health() == Health("degraded", "termination_unconfirmed")
    with pytest.raises(Halt):
        await kept[0].guard()
    assert not await runtime.reconcile_stopped("two", proven)
    assert not await runtime.reconcile_stopped("one", unproven)

    async def overtaken():
        assert await runtime.reconcile_stopped("one", proven)
        await runtime.start(SECOND, Control(), nothing)
        return True

    assert not await runtime.reconcile_stopped("one", overtaken)
    assert await runtime.status() == [Slot("ada", "uncertain", "two")]


@dataclass(frozen=True)
class Dialling(Connector):
    url: str = ""


@pytest.mark.parametrize(
    "fields",
    [
        *({"contract_version": each} for each in (2, True, 1.0, "1")),
        *({"id": each} for each in ("", "Chess", "1a", "a_b", "a\n", "a" * 65, None)),
        *({"connector": each} for each in (Connector("ftp", "x"), Connector("mcp", ""), Dialling("mcp", "x"), None)),
        *({"skill": Skill("x", each)} for each in ("/etc/x", "../x", "a/../../x", "C:x", "\\x", "")),
        *({"activity": each} for each in ("", "x" * 257, "\x1b[2J", 1)),
        {"settings": Settings("k", "a.module:parse")},
    ],
    ids=str,
)
async def test_a_faulty_descriptor_is_refused_before_its_factory_runs(fields):
    with pytest.raises(ExtensionError) as caught:
        await Registry().register(extension(create=pytest.fail, **fields), None)
    assert caught.value.code == "invalid_descriptor"


@pytest.mark.parametrize(
    "projection",
    [
        None,
        Projection(tools=[Tool("choose", "", {"type": "object"}, nothing)]),
        Projection(tools=[Tool("chess_a", "", {"type": "object"}, nothing)] * 2),
        Projection(tools=[Tool("chess_a", "", {"type": "object", "required": 1}, nothing)]),
        Projection(paths=["/v1/games/ext/chess/a"]),
        *(
            Projection(paths=[path], handle=nothing)
            for path in (
                "/v1/tables",
                "/v1/games/ext/chessy/a",
                "/v1/games/ext/chess/../go/a",
                "/v1/games/ext/chess/{a}",
            )
        ),
    ],
)
async def test_a_faulty_projection_rolls_the_registration_back(projection):
    registry, given = Registry(), []
    with pytest.raises(ExtensionError) as caught:
        await registry.register(extension(), None, lambda runtime: given.append(runtime) or projection)

    assert (caught.value.code, await registry.catalog()) == ("invalid_projection", [])
    with pytest.raises(ExtensionError, match="not installed"):
        await given[0].start(FIRST, Control(), nothing)
    await registry.register(extension(), None)


async def test_duplicates_overlaps_and_a_65th_entry_are_refused_before_the_factory_runs():
    registry = Registry()
    for name in ("chess", "go-pro", *(f"game{number}" for number in range(62))):
        await registry.register(extension(name), None)

    for name, message in [("chess", "already"), ("chess-pro", "credentials"), ("go", "credentials"), ("more", "64")]:
        with pytest.raises(ExtensionError, match=message):
            await registry.register(extension(name, create=pytest.fail), None)


async def test_the_descriptor_is_copied():
    registry, original = Registry(), extension()
    await registry.register(original, None)
    object.__setattr__(original.connector, "label", "changed")
    assert (await registry.catalog())[0]["connector"] == {"kind": "native", "label": "Chess"}


async def test_removal_fences_starts_while_it_checks_and_old_references_fail_after_it():
    registry, closed = Registry(), []
    runtime = await registry.register(extension(), None, lambda _: Projection(close=lambda: closed.append(1)))

    async def is_held():
        with pytest.raises(ExtensionError, match="not installed"):
            await runtime.start(FIRST, Control(), nothing)
        return False

    with pytest.raises(ExtensionError, match="not known to have ended"):
        await registry.unregister("chess", is_held=proven)
    with pytest.raises(Halt):  # So it was admitted again.
        await runtime.start(FIRST, Control(guards=0), nothing)
    await registry.unregister("chess", is_held=is_held)

    assert (closed, await registry.catalog()) == ([1], [])
    for call in (runtime.status, runtime.health, lambda: runtime.stop("one")):
        with pytest.raises(ExtensionError, match="not installed"):
            await call()


@pytest.mark.parametrize("answer", [replace(Health(), reason="the key is hunter2"), {"state": "fine"}, None])
async def test_an_answer_outside_the_contract_never_reaches_the_catalog(answer):
    class Talkative(Lifecycle):
        def health(self):
            return answer

    registry = Registry()
    await registry.register(extension(create=lambda _: Talkative(nothing)), None)
    assert (await registry.catalog())[0]["health"] == {"state": "degraded", "reason": "extension_unavailable"}


async def test_a_child_on_another_machine_is_proven_gone_only_by_its_own_free_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(children, "_EXIT_SECONDS", 0)  # No process is going to exit.
    lock = tmp_path / "run.lock"
    receipt = {"lock": str(lock), "machine": "elsewhere.invalid", "boot": "its-boot", "pid": 4194305, "started": "1"}

    async def recovered():
        return await ChildProcess.recover(receipt, Control().guard)

    assert not await recovered()
    with lock.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert not await recovered()
    assert await recovered()
