"""A module for tests, whose game is a real child process. `support.write_module` sets `ID` and `FAULT` in a copy.

Files in its state folder show what happened (`entered`, `joins`, `moves`, `misbehaved`) or steer it (`unreachable`).
"""

import asyncio
import logging
import sys
import time

from fateline.extensions import (
    ChildProcess,
    Connector,
    Ending,
    GameExtension,
    Lifecycle,
    Move,
    Observation,
    Projection,
    Settings,
    Skill,
    Tool,
    play_turns,
)

ID = "probe"
FAULT = ""
GAME = """
import json, os, signal, sys, time
json.dump(dict(os.environ), open("environment", "w"))
if "stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(os.getpid(), file=open("joins", "a"), flush=True)
print("A quiet room.", flush=True)
for line in sys.stdin:
    print(line.strip(), file=open("moves", "a"), flush=True)
    try:
        print("You win." if line == "win\\n" else "Time passes.", flush=True)
    except OSError:
        break
time.sleep(120 if "stubborn" in sys.argv else 0)
"""
host = None


def misbehave(place):
    """`FAULT` is a place and a way, such as `status:block`. An awaitable comes back only for `await`."""
    where, _, how = FAULT.partition(":")
    if where != place:
        return None
    if how == "raise":
        raise RuntimeError(f"broken, with {host and host.credential(ID)}")
    if how == "exit":
        sys.exit(3)
    if how == "cancel":
        raise asyncio.CancelledError
    while how == "spin":
        pass
    if how == "block":
        time.sleep(600)
    return asyncio.to_thread(time.sleep, 600) if how == "thread" else asyncio.Event().wait()


async def maybe_misbehave(place):
    if waiting := misbehave(place):
        (host.state_dir / "misbehaved").touch()
        await waiting


class Runtime(Lifecycle):
    async def status(self):
        await maybe_misbehave("status")
        return await super().status()

    async def health(self):
        await maybe_misbehave("health")
        return await super().health()


def parse(pairs):
    if unknown := pairs.keys() - {"child", "leave", "says", "note", "receipt"}:
        raise ValueError(f"{min(unknown)} is not a setting.")
    return pairs


async def execute(request, control, on_running):
    settings, child, seen = request.settings, ChildProcess(host, request.run_id), []

    async def observe():
        if not seen:
            seen.append((await child.stdout.readline()).decode().strip())
        text = f"{seen[-1]} {settings.get('says', '').replace('KEY', host.credential(ID) or '')}".strip()
        ending = Ending("won", "win") if seen[-1] == "You win." else None
        return Observation(text, [Move("wait"), *([Move("win")] if request.game else [])], ending=ending)

    async def act(decision):
        child.stdin.write(f"{decision.move.action_id}\n".encode())
        seen.clear()

    try:
        (host.state_dir / "entered").touch()
        await maybe_misbehave("start")
        if settings.get("receipt") == "secret":
            await host.ledger.save_receipt(request.run_id, {"key": host.credential(ID)})
        await child.start([sys.executable, "-S", "-c", GAME, settings.get("child", "")])
        await on_running()
        if settings.get("leave") == "error":
            logging.getLogger(ID).warning("The key %s was refused.", host.credential(ID))
            raise RuntimeError(f"could not sign in with {host.credential(ID)}")
        if settings.get("leave") == "cancel":
            asyncio.current_task().cancel()
        if settings.get("leave") == "never":
            await asyncio.Event().wait()
        if settings.get("leave") == "return":
            return None
        return await play_turns(host, request.run_id, control, observe, act)
    finally:
        if settings.get("leave") in (None, "never") and await child.end():
            control.confirm_stopped()


def create(given):
    global host
    host = given
    return misbehave("factory") or (Runtime(execute) if FAULT else host.create_runtime(execute))


async def recover(receipt, guard):
    await maybe_misbehave("recover")
    with (host.state_dir / "recoveries").open("a") as file:
        print(time.monotonic(), file=file)
    return not (host.state_dir / "unreachable").exists() and await ChildProcess.recover(receipt, guard)


async def peek(arguments, caller):
    await maybe_misbehave("tool")
    secret = host.credential(arguments["name"])
    return {"found": secret is not None, "secret": secret, "owner": caller.is_owner, "player": caller.player}


async def handle(request):
    await maybe_misbehave("route")
    asked = {"method": request.method, "query": request.query, "body": request.body}
    return 200, asked | {"owner": request.caller.is_owner, "runs": sorted(await host.ledger.receipts())}


async def close():
    (host.state_dir / "closed").touch()


def project_game_extension(runtime):
    schema = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    return misbehave("projection") or Projection(
        tools=[Tool(f"{ID}_peek", "Look for a credential.", schema, peek)],
        paths=[f"/v1/games/ext/{ID}/echo"],
        handle=handle,
        recover=None if FAULT == "no-recovery" else recover,
        close=close,
    )


misbehave("import")
GAME_EXTENSION_APIS = (1, 2)
game_extension = GameExtension(
    contract_version=1,
    id=ID,
    connector=Connector("mcp", "A test game"),
    skill=Skill("waiting", "play.md"),
    settings=Settings("probe", parse),
    create=create,
)
