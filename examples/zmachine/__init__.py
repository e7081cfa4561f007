"""Z-machine games, played through dfrotz. docs/writing-extensions.md explains each part.

Install it with: fateline games extensions add examples/zmachine
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from fateline.extensions import (
    Caller,
    ChildProcess,
    Connector,
    Control,
    Decision,
    Ending,
    GameExtension,
    Host,
    Move,
    Observation,
    OnRunning,
    Projection,
    RouteRequest,
    RunError,
    Runtime,
    Settings,
    Skill,
    StartRequest,
    Tool,
    play_turns,
)

from .frotz import Frotz, fault_in, find_dfrotz
from .stories import Story, parse

GAME_EXTENSION_APIS = (1,)

# A story lists no moves. These give the minds that only pick something to pick from.
_COMMANDS = ("north", "south", "east", "west", "up", "down", "look", "inventory", "take all")
_USUAL_MOVES = [Move(command, label=command) for command in _COMMANDS]
_TURNS_KEPT = 200


@dataclass
class Playthrough:
    """One run's game, and its latest turns."""

    player: str
    story: Story
    frotz: Frotz
    turns: deque[dict[str, str | None]]

    async def observe(self) -> Observation:
        text = self.frotz.screen
        return Observation(text, _USUAL_MOVES, free_text=True, ending=self.story.ending_in(text, self.frotz.has_exited))

    async def act(self, decision: Decision) -> str | None:
        line = decision.move.action_id if decision.move else decision.text or ""
        if fault := fault_in(line):
            return fault
        await self.frotz.type(line)
        self.turns.append({"command": line, "text": self.frotz.screen})
        return None


_games: dict[str, Playthrough] = {}
"""By run id. Each host imports a copy of the module for itself, and calls it from one thread."""


async def execute(host: Host, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
    child = ChildProcess(host, request.run_id)
    frotz = Frotz(child)
    try:
        with TemporaryDirectory(dir=host.state_dir, prefix="saves-", ignore_cleanup_errors=True) as saves:
            dfrotz = find_dfrotz(request.settings.dfrotz or host.options.get("dfrotz"))
            await frotz.start(dfrotz, request.settings.path, request.seed, saves)
            turns = deque([{"command": None, "text": frotz.screen}], maxlen=_TURNS_KEPT)
            game = _games[request.run_id] = Playthrough(request.player, request.settings, frotz, turns)
            await on_running()
            return await play_turns(host, request.run_id, control, game.observe, game.act)
    finally:
        _games.pop(request.run_id, None)
        if await child.end():
            control.confirm_stopped()


async def transcript(arguments: Mapping[str, Any], caller: Caller) -> Any:
    """A mind reads its own run, whatever it asks for. The owner names one."""
    game = _games.get(arguments.get("runId", "") if caller.is_owner else caller.run_id or "")
    if game is None:
        raise RunError("Give the runId of a run that is playing a Z-machine story.")
    return {"turns": list(game.turns)[-int(arguments.get("turns", 10)) :]}


async def screens(request: RouteRequest) -> tuple[int, Any]:
    if request.method != "GET":
        return 405, {"error": {"code": "method_not_allowed", "message": "Use GET.", "retryable": False}}
    return 200, {run_id: {"player": each.player, "text": each.frotz.screen} for run_id, each in _games.items()}


game_extension = GameExtension(
    contract_version=1,
    id="zmachine",
    connector=Connector("native", "Z-machine stories through dfrotz"),
    skill=Skill("Playing parser fiction", "play.md"),
    settings=Settings("zmachine", parse),
    activity="Text at a table",
    create=lambda host: host.create_runtime(partial(execute, host)),
)


def project_game_extension(runtime: Runtime) -> Projection:
    arguments = {
        "turns": {"type": "integer", "minimum": 1, "maximum": _TURNS_KEPT, "description": "How many. Default: 10."},
        "runId": {"type": "string", "description": "For the owner. A player leaves it out."},
    }
    schema = {"type": "object", "properties": arguments, "additionalProperties": False}
    return Projection(
        tools=[Tool("zmachine_transcript", "Read the latest turns again. It takes no game time.", schema, transcript)],
        paths=["/v1/games/ext/zmachine/screens"],
        handle=screens,
        recover=ChildProcess.recover,
    )
