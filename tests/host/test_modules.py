"""What a module can reach, who can reach it, and what happens to the others when it breaks."""

import asyncio
import json
import stat
import sys
import threading

import pytest

from fateline.extensions import Decision, Move
from fateline.host.folder import HOST_KEYS
from tests.host.support import eventually, host_of, refusal

pytestmark = pytest.mark.anyio
WAYS = ("raise", "exit", "cancel", "block", "await")
UNAVAILABLE = {"state": "degraded", "reason": "extension_unavailable"}


def install_broken(home, places, ways=WAYS):
    faults = {f"{place}{way}": f"{place}:{way}" for place in places for way in ways}
    for name, fault in faults.items():
        home.install(name, fault)
    return sorted(faults)


async def test_modules_that_fail_or_hang_while_loading_are_skipped_and_hold_up_no_game(home, caplog):
    broken = install_broken(home, ["import"], WAYS[:-1]) + install_broken(home, ["factory", "projection"])
    home.install("gone")
    (home.path / "gone.py").unlink()
    home.install()
    async with host_of(home, load=600) as owner:
        await owner.wins()
        unloaded = {each["id"]: each["state"] for each in (await owner.ok("GET", "/extensions"))["unloaded"]}
        hanging = {name for name in broken if name.endswith(("block", "await"))}
        await eventually(lambda: all(f"{name} is skipped" in caplog.text for name in {*broken, "gone"} - hanging))

        assert unloaded.keys() == {*broken, "gone"}
        assert {unloaded[name] for name in hanging} == {"loading"}
        assert refusal(await owner.offer(destination="importexit")) == (503, "extension_unavailable")
        await owner.ok("DELETE", "/extensions/gone")
    assert [name for name in sys.modules if name.startswith("fateline_module_")] == []


async def test_a_module_that_spins_while_loading_is_given_up_on_and_interrupted(home, caplog):
    home.install("spinning", "factory:spin")
    async with host_of(home, load=0.1) as owner:
        assert refusal(await owner.offer(destination="spinning")) == (503, "extension_unavailable")
        await eventually(lambda: not any(thread.name.endswith("spinning") for thread in threading.enumerate()))
    assert "spinning is skipped. It did not load within 0.1 s." in caplog.text


async def test_a_status_or_health_that_fails_or_hangs_degrades_that_entry_alone(home):
    broken = install_broken(home, ["status", "health"])
    home.install()
    async with host_of(home) as owner:
        await owner.election.host.extensions.await_loads(60)
        catalog, _ = await asyncio.gather(owner.ok("GET", "/extensions"), owner.wins())
        health = {each["id"]: each["health"] for each in catalog["extensions"]}

        assert [name for name in health if health[name] == UNAVAILABLE] == broken
        assert "broken" not in json.dumps(catalog)
        await owner.ok("DELETE", "/extensions/statusraise")


@pytest.mark.slow
async def test_a_tool_route_or_start_that_fails_or_hangs_fails_alone(home):
    tools, routes, starts = (install_broken(home, [place]) for place in ("tool", "route", "start"))
    home.install()
    async with host_of(home, call=0.3, grace=0.1) as owner:
        await owner.lift_call_limit("probe", *starts)
        await owner.election.host.extensions.await_loads(60)
        await owner.mcp("tools/list")
        runs = {name: await owner.start(destination=name, player=name) for name in starts}
        await eventually(lambda: all(home.state("entered", name).exists() for name in starts))
        await asyncio.gather(*(owner.ok("POST", f"/runs/{run_id}/stop") for run_id in runs.values()))
        calls = [owner.mcp("tools/call", name=f"{name}_peek", arguments={"name": "x"}) for name in tools]
        called, routed, _ = await asyncio.gather(
            asyncio.gather(*calls),
            asyncio.gather(*(owner.ask("GET", f"/ext/{name}/echo") for name in routes)),
            owner.wins(),
        )

        assert {each["result"]["structuredContent"]["error"]["code"] for each in called} == {"extension_unavailable"}
        assert {refusal(reply) for reply in routed} == {(503, "extension_unavailable")}
        for name, run_id in runs.items():
            await owner.reaches(run_id, "uncertain" if name == "startblock" else "ended")
        await owner.wins()


@pytest.mark.slow
async def test_a_recovery_that_fails_or_hangs_frees_nothing_and_delays_no_other(home):
    broken = install_broken(home, ["recover"])
    home.install()
    async with host_of(home, call=0.5) as owner:
        await owner.lift_call_limit("probe", *broken)  # For their settings. A recovery keeps the host's limit.
        for name in [*broken, "probe"]:
            home.approve(f"at-{name}", name, leave="return")
        runs = [await owner.start(destination=f"at-{name}", player=name) for name in [*broken, "probe"]]
        for run_id in runs[:-1]:
            await owner.reaches(run_id, "uncertain")
        await owner.reaches(runs[-1], "ended")
        after = await asyncio.gather(*(owner.ok("POST", f"/runs/{run_id}/recover") for run_id in runs[:-1]))
        assert {run["state"] for run in after} == {"uncertain"}


async def test_discovery_starts_nothing_and_shows_only_the_descriptor(home):
    home.install(note="an-option")
    home.approve("attic", note="a-setting")
    async with host_of(home) as owner:
        entry = await owner.entry()
        shown = json.dumps([await owner.ok("GET", "/extensions"), await owner.mcp("tools/list")])
        assert (await owner.ok("GET", "/runs"))["runs"] == []

    assert entry == {
        "id": "probe",
        "contractVersion": 1,
        "connector": {"kind": "mcp", "label": "A test game"},
        "skill": {"name": "waiting", "path": "play.md"},
        "settings": {"key": "probe"},
        "activity": None,
        "players": [],
        "health": {"state": "ready", "reason": None},
    }
    assert [each for each in ("an-option", "a-setting", str(home.path)) if each in shown] == []
    assert home.lines("joins") == []


async def test_only_the_owner_reaches_any_route_of_the_host(home):
    home.install()
    async with host_of(home) as owner:
        guest = (await owner.http.post("/v1/guests", json={"bearer": True})).json()["token"]
        replaced, _ = home.folder.owner_token(), home.folder.owner_token(renew=True)
        paths = (await owner.http.get("/v1/openapi.json")).json()["paths"]
        routes = [(method, path) for path in paths if path.startswith("/v1/games/") for method in paths[path]]
        assert len(routes) == 8
        for method, path in [*routes, ("POST", "/v1/games/mcp"), ("GET", "/v1/games/ext/probe/echo")]:
            for headers in ({}, *({"Authorization": f"Bearer {token}"} for token in (guest, replaced))):
                reply = await owner.http.request(method, path.format(run="x", extension="probe"), headers=headers)
                assert refusal(reply) == (401, "unauthenticated")

        echo = await owner.ok("POST", "/ext/probe/echo", {"a": 1}, params={"q": "é"})
        assert echo == {"method": "POST", "query": {"q": "é"}, "body": {"a": 1}, "owner": True, "runs": []}
        assert refusal(await owner.ask("GET", "/ext/probe/echo/more")) == (404, "not_found")
        assert refusal(await owner.ask("POST", "/ext/probe/echo", "x" * 70_000)) == (413, "too_large")


async def test_a_module_reads_only_its_own_credentials(home):
    home.install()
    for name in ("probe", "probe-api", "probes", "other", "other-probe"):
        home.store(name, f"secret of {name}")
    home.store("probe-mind", "a key of the host", HOST_KEYS)
    async with host_of(home) as owner:

        async def peek(**arguments):
            return (await owner.mcp("tools/call", name="probe_peek", arguments=arguments))["result"][
                "structuredContent"
            ]

        names = ("probe", "probe-api", "probes", "other", "other-probe", "probe-mind", "", "probe-../other")
        assert [name for name in names if (await peek(name=name))["found"]] == ["probe", "probe-api"]
        assert (await peek(name=7))["error"]["code"] == "invalid_argument"

    private = [home.folder.path, home.state(""), *home.folder.path.glob("*.json"), home.folder.path / "owner-token"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o700, 0o600}


@pytest.mark.slow
async def test_planted_secrets_reach_no_catalog_trace_run_log_mind_or_child(home, caplog, monkeypatch):
    planted = {"credential": 'PLANTED"credential', "key": "PLANTED-key", "token": home.folder.owner_token()}
    monkeypatch.setenv("OPENAI_API_KEY", "PLANTED-in-the-environment")
    home.install(says="The key is KEY.")
    home.approve("failing", leave="error")
    home.approve("careless", receipt="secret")
    home.store("probe", planted["credential"])
    home.store("mind-test", planted["key"], HOST_KEYS)
    shown = []

    class Careless:
        async def decide(self, observation):
            shown.append([observation.text, await observation.tools[0].call({"name": "probe"})])
            observation.trace.add("request", json.dumps(planted))
            observation.trace.usage(planted["key"], 1, 2)
            if len(shown) > 1:
                raise RuntimeError(planted)
            return Decision(Move("wait"))

    async with host_of(home, Careless()) as owner:
        for destination in ("probe", "failing", "careless"):
            run = await owner.reaches(await owner.start(mind="test", destination=destination), "ended")
            assert run["outcome"] == "failed"
            shown += [run, await owner.ok("GET", f"/runs/{run['runId']}/turns"), await owner.ok("GET", "/extensions")]

    environment = home.state("environment").read_text()
    stored = b"".join(path.read_bytes() for path in home.path.glob("games.db*") if path.is_file()).decode("latin-1")
    for text in (json.dumps(shown), caplog.text, stored):
        assert "[secret]" in text
    for text in (json.dumps(shown), caplog.text, stored, environment):
        assert "PLANTED" not in text
        assert planted["token"] not in text
    assert json.loads(environment).keys() <= {"PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ"}


async def test_a_damaged_list_of_modules_is_named_and_the_host_boots_once_it_is_mended(home):
    home.install()
    path = home.folder.path / "modules.json"
    whole = path.read_text()
    path.write_text(whole[:-10])
    async with host_of(home) as owner:
        reply = await owner.offer()
        assert (refusal(reply), "modules.json is damaged" in reply.text) == ((500, "host_configuration"), True)
        path.write_bytes(whole.replace("\n", "\r\n").encode("utf-8-sig"))
        await eventually(lambda: owner.election.is_host)
        await owner.wins()
