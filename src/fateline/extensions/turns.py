"""The turn loop that connectors share."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from fateline.agents.errors import Halt
from fateline.agents.observation import Decision, Ending, Observation, described
from fateline.extensions.ports import Control, Host


async def play_turns(
    host: Host,
    run_id: str,
    control: Control,
    observe: Callable[[], Awaitable[Observation]],
    act: Callable[[Decision], Awaitable[str | None]],
) -> Ending | None:
    """Observe, publish, decide, guard and act, until the game ends. Returns None if the run has to stop first.

    `act` returns the game's reason if it refuses the decision, and the mind is told at its next turn. A `Halt` that
    `observe` or `act` raises is not caught, so that its message reaches the owner.
    """
    mind = host.mind(run_id)
    refused = shown = None
    played = ""
    while True:
        observation = await observe()
        try:
            if refused is None or observation.text != shown:
                await host.publish(run_id, played + (shown := observation.text))
            if observation.ending is not None:
                return observation.ending
            decision = await mind.decide(replace(observation, refused=refused) if refused else observation)
            await control.guard()
        except Halt:
            return None
        if control.stop_requested():
            return None
        refused = await act(decision)
        played = f"> {described(decision)}\n"
