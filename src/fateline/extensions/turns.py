"""The turn loop that connectors share."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from fateline.extensions.errors import Halt
from fateline.extensions.minds import Decision, Ending, Observation, described
from fateline.extensions.ports import Control, Host


async def play_turns(
    host: Host,
    run_id: str,
    control: Control,
    observe: Callable[[], Awaitable[Observation]],
    act: Callable[[Decision], Awaitable[str | None]],
) -> Ending | None:
    """Observe, publish, decide, guard and act, until the game ends or the run must. None means the second.

    `act` returns the game's reason if it refuses the decision, and the mind is told at its next turn.
    """
    mind = host.mind(run_id)
    refused, played = None, ""
    with suppress(Halt):
        while True:
            observation = await observe()
            if refused is None:
                await host.publish(run_id, played + observation.text)
            if observation.ending is not None:
                return observation.ending
            decision = await mind.decide(replace(observation, refused=refused) if refused else observation)
            await control.guard()
            if control.stop_requested():
                break
            refused = await act(decision)
            played = f"> {described(decision)}\n"
    return None
