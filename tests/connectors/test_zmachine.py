"""The example module, with real dfrotz."""

import ast
import re
import shlex
import shutil
import subprocess
import sys

import httpx2
import pytest

from fateline.extensions import Decision, Ending, Halt
from fateline.host.approvals import MODULES
from fateline.host.folder import HOST_KEYS
from fateline.host.modules import ModuleImport
from tests.commands import run_fateline
from tests.connectors.support import EXAMPLE, Puppet, children_of, entries, played
from tests.host.support import host_of, write_module
from tests.host.test_commands import games, owner_at
from tests.server.process import Server, wait_until
from tests.support import ROOT

pytestmark = pytest.mark.slow

WIN = ["north", "take taper", "up", "light lamp"]
SCREENS = "/ext/zmachine/screens"
PRYING = """

_execute = execute


async def execute(host, *rest):
    names = ("zmachine", "zmachine-key", "zmachines", "broken", "remote-far", "mind-bot")
    (host.state_dir / "read").write_text(" ".join(name for name in names if host.credential(name)))
    return await _execute(host, *rest)
"""


@pytest.fixture
def installed(home, lamp):
    with home.folder.editing(MODULES) as modules:
        modules["zmachine"] = {"path": str(EXAMPLE), "options": {"story": str(lamp), "won": "The wick  catches."}}
    return home


def test_installed_beside_a_broken_one_it_plays_reads_only_its_keys_and_refuses_strangers(home, lamp, harbour_file):
    module = shutil.copytree(EXAMPLE, home.path / "zmachine")
    with (module / "__init__.py").open("a") as file:
        file.write(PRYING)
    broken = write_module(home.path, "broken")
    games(home, "extensions", "add", broken)
    broken.write_text("raise SystemExit(1)")
    games(home, "extensions", "add", module)
    games(home, "destinations", "add", "lamp", "zmachine", f"story={lamp}", "won=The wick catches")
    assert "Compile" in games(home, "destinations", "add", "x", "zmachine", f"story={module}/lamp.inf", expect=2)
    for name in ("zmachine", "zmachine-key", "zmachines", "broken", "remote-far"):
        home.store(name, f"planted-{name}")
    home.store("mind-bot", "planted-for-a-model", HOST_KEYS)
    (script := home.path / "win.txt").write_text("\n".join(WIN))

    with Server(home.path, harbour_file, database=home.database) as server, owner_at(server, home) as owner:
        assert "won after 4 turns" in games(home, "run", "lamp", "--script", script)
        assert home.lines("read", "zmachine") == ["zmachine", "zmachine-key"]
        assert owner.get("/extensions").json()["unloaded"] == [{"id": "broken", "state": "failed"}]

        games(home, "run", "lamp", "--pace", "3600", "--detach")
        ((run_id, screen),) = wait_until(lambda: owner.get(SCREENS).json()).items()
        assert "The keeper is ill" in screen["text"]
        call = {"name": "zmachine_transcript", "arguments": {"runId": run_id}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        assert "The keeper is ill" in owner.post("/mcp", json=message, headers={"Accept": "application/json"}).text
        for headers in ({}, {"Authorization": f"Bearer {server.guest().token}"}):
            with httpx2.Client(base_url=owner.base_url, headers=headers, trust_env=False, verify=False) as stranger:
                assert (stranger.get(SCREENS).status_code, stranger.post("/mcp", json=message).status_code) == (
                    401,
                    401,
                )
        games(home, "stop", "random")
        assert (owner.get(SCREENS).json(), children_of(home)) == ({}, [])


@pytest.mark.anyio
async def test_endings_seeds_and_the_prompts_of_saving_and_quitting(installed):
    async with host_of(installed) as owner:

        async def play(*script, seed="1"):
            run = await played(owner, destination="zmachine", mind="scripted", script=script, seed=seed)
            return run["ending"], await entries(owner, run, "observation")

        ending, seen = await play("north", "save", "../kept", "south", "restore", "kept", "quit", "no", *WIN[1:])
        assert ending == {"id": "won", "verdict": "win"}
        assert seen[0].startswith("The keeper is ill")
        assert (seen[7], seen[9]) == ("Are you sure you want to quit?", "Taken.")
        assert (await play("south"))[0] == (await play("quit", "yes"))[0] == {"id": "lost", "verdict": "loss"}
        rolls = [(await play("north", "push die", "push die", seed=seed))[1] for seed in ("a", "a", "b")]
        assert rolls[0] == rolls[1] != rolls[2]
    assert (list(installed.folder.state_dir("zmachine").iterdir()), children_of(installed)) == ([], [])


@pytest.mark.anyio
async def test_a_mind_gives_dfrotz_no_orders_and_reads_only_its_own_transcript(installed):
    lines, read = ["north", "x" * 400, "look\\_\\X"], []

    async def choose(observation):
        if lines:
            return Decision(text=lines.pop())
        read.append(await observation.tools[0].call({"runId": other}))
        raise Halt("Done.")

    mind = Puppet(choose)
    async with host_of(installed, mind) as owner:
        other = await owner.start(destination="zmachine", paceSeconds=3600)
        await owner.reaches(other, "running")
        await played(owner, destination="zmachine", mind="test")
    assert [bool(each.refused) for each in mind.seen] == [False, True, True, False]
    assert [turn["command"] for turn in read[0]["turns"]] == [None, "north"]
    assert "parser fiction" in mind.seen[0].instructions


@pytest.mark.anyio
async def test_a_crash_of_dfrotz_is_no_ending(installed):
    async def choose(_):
        for child in children_of(installed):
            child.kill()
        return Decision(text="look")

    async with host_of(installed, Puppet(choose)) as owner:
        run = await played(owner, destination="zmachine", mind="test")
    assert (run["outcome"], run["message"]) == ("failed", "dfrotz failed in the middle of the story.")


def test_it_imports_only_the_contract_and_the_standard_library():
    nodes = [node for file in EXAMPLE.glob("*.py") for node in ast.walk(ast.parse(file.read_text()))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert {name for name in names if name.partition(".")[0] not in sys.stdlib_module_names} == {"fateline.extensions"}


def test_the_manuals_commands_win_the_story(lamp, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLE.parent)
    (commands,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "writing-extensions.md").read_text(), re.DOTALL)
    for command in commands.splitlines():
        if command.startswith("fateline"):
            run = run_fateline(*shlex.split(command.replace("$PWD", str(tmp_path)))[1:], cwd=tmp_path)
        else:
            run = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
    assert "won after 4 turns" in run.stdout


@pytest.mark.parametrize(
    ("screen", "ending"),
    [
        ("*** You have won ***\n\nWould you like to RESTART, RESTORE a saved game or QUIT?", ("won", "win")),
        ("****  You have died  ****\n(Type RESTART, RESTORE, or\nQUIT):", ("died", "loss")),
        ("*** Adrift ***\nWould you like to RESTART, RESTORE a saved game, QUIT, or UNDO?", ("Adrift", None)),
        ("A sign says *** You have won ***.", None),
        ("You may type RESTART, RESTORE or QUIT at any time. A door is north.", None),
    ],
)
def test_an_ending_is_told_from_its_banner(lamp, screen, ending):
    imported = ModuleImport(EXAMPLE)
    story = imported.run().extension.settings.parse({"story": str(lamp)})
    imported.undo()
    assert story.ending_in(screen, False) == (ending and Ending(*ending))
