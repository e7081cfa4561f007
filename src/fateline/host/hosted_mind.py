"""Wraps a mind for an extension: enforces its budgets, traces its turns, and checks its answers."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from fateline.agents.errors import ToolError
from fateline.agents.observation import LookAhead, OfferedTool, described
from fateline.extensions import Caller, Decision, ExtensionError, Halt, Mind, Move, Observation, RunError, Tool
from fateline.host.active_run import ActiveRun
from fateline.host.loops import LoopHandle
from fateline.host.records import NATIVE, NewRun
from fateline.host.traces import TraceWriter, TurnTrace

LONGEST_LINE = 1000
PACE_AT_A_TABLE = 1.0
_SEAT_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


class HostedMind:
    """`why_unseated` is for a run at a table. It is asked before and during each turn: thinking may cost money."""

    def __init__(
        self,
        mind: Mind,
        run: ActiveRun,
        new: NewRun,
        traces: TraceWriter,
        why_unseated: Callable[[], Awaitable[str | None]] | None,
    ) -> None:
        self._why_unseated = why_unseated
        self._mind = mind
        self._run = run
        self._max_turns = new.max_turns
        default_pace = PACE_AT_A_TABLE if new.watch or new.table_id else 0.0
        self._pace_seconds = default_pace if new.pace_seconds is None else new.pace_seconds
        self._traces = traces
        self._redact = traces.redactor.data
        self._host_loop = LoopHandle()
        self._loaded = run.loaded
        self._is_bundled = self._loaded.loop.event_loop is self._host_loop.event_loop
        self._turns = 0

    async def decide(self, observation: Observation) -> Decision:
        decision: Decision = await self._host_loop.call(self._decide, observation)
        return decision

    async def close(self) -> None:
        if close := getattr(self._mind, "close", None):
            try:
                await asyncio.wait_for(close(), self._loaded.timeouts.grace)
            except Exception:
                _log.warning("A mind did not close.", exc_info=True)

    async def _decide(self, observation: Observation) -> Decision:
        due = time.monotonic() + self._pace_seconds
        while True:
            await self._check_seat()
            self._halt_if_stopping()
            if self._turns >= self._max_turns:
                raise self._run.end("out_of_turns")
            self._turns += 1
            decision, fault = await self._turn(observation, due)
            if fault is None:
                return decision
            observation = replace(observation, refused=fault)

    async def _turn(self, observation: Observation, due: float) -> tuple[Decision, str | None]:
        self._traces.redactor.refresh()
        publisher = self._run.publisher
        trace = self._traces.begin(await publisher.session_id() if publisher else observation.session_id)
        if observation.refused:
            trace.add("refused", observation.refused)
        trace.add("observation", observation.text)
        thinking = self._host_loop.begin(self._think, self._for_mind(observation, trace), due)
        stopping = asyncio.ensure_future(self._run.stopping.wait())
        watching = asyncio.ensure_future(self._watch_seat())
        try:
            await asyncio.wait([thinking.done, stopping], return_when=asyncio.FIRST_COMPLETED)
            self._halt_if_stopping()
            decision: Decision = thinking.done.result()
            fault = _fault_in(decision, observation)
        except asyncio.CancelledError:
            trace.end("halted", "The run was cancelled.")
            raise
        except Exception as error:
            halt = self._halt_for(error)
            trace.end("halted", str(halt))
            raise halt from None
        finally:
            thinking.cancel()
            stopping.cancel()
            watching.cancel()
        trace.end("illegal" if fault else "decision", described(decision))
        return decision, fault

    async def _think(self, observation: Observation, due: float) -> Decision:
        decision = await self._mind.decide(observation)
        if (pause := due - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        return decision

    async def _check_seat(self) -> None:
        if self._why_unseated and (reason := await self._why_unseated()):
            self._run.end("halted", reason)

    async def _watch_seat(self) -> None:
        while self._why_unseated:
            await asyncio.sleep(_SEAT_POLL_SECONDS)
            await self._check_seat()

    def _halt_if_stopping(self) -> None:
        if self._run.stop_requested():
            raise self._run.end("stopped")

    def _halt_for(self, error: Exception) -> Halt:
        if isinstance(error, Halt | RunError):
            return self._run.end("halted" if isinstance(error, Halt) else "failed", str(error))
        _log.warning("The mind of run %s failed.", self._run.lease.run_id, exc_info=error)
        return self._run.end("failed", "The mind failed. The host's log has the cause.")

    def _for_mind(self, observation: Observation, trace: TurnTrace) -> Observation:
        tools = self._loaded.entry.projection.tools
        return replace(
            observation,
            text=self._redact(observation.text),
            moves=observation.moves if self._loaded.id == NATIVE else list(map(self._redacted_move, observation.moves)),
            refused=self._redact(observation.refused),
            data=observation.data if self._is_bundled else self._redact(observation.data),
            look_ahead=self._on_extension_loop(observation.look_ahead),
            instructions=self._redact(self._loaded.instructions),
            tools=[OfferedTool(t.name, t.description, t.schema, partial(self._call_tool, t)) for t in tools],
            trace=trace,
        )

    def _redacted_move(self, move: Move) -> Move:
        return Move(self._redact(move.action_id), self._redact(move.params), self._redact(move.label))

    def _on_extension_loop(self, look_ahead: LookAhead | None) -> LookAhead | None:
        if look_ahead is None or self._is_bundled:
            return look_ahead

        async def look(move: Move) -> Observation | None:
            seen: Observation | None = await self._loaded.loop.call(look_ahead, move)
            return seen and replace(seen, look_ahead=self._on_extension_loop(seen.look_ahead))

        return look

    async def _call_tool(self, tool: Tool, arguments: Mapping[str, Any]) -> Any:
        await self._run.check()  # A tool may act on the game.
        self._halt_if_stopping()
        caller = Caller(False, self._run.lease.player, self._run.lease.run_id)
        try:
            return self._redact(await self._loaded.call_tool(tool, arguments, caller))
        except ExtensionError as error:
            raise ToolError(self._redact(str(error))) from None


def _fault_in(decision: Decision, observation: Observation) -> str | None:
    if decision.move is not None and decision.text is None:
        offered = any(move.action_id == decision.move.action_id for move in observation.moves)
        return None if offered else "That action is not on offer."
    if decision.move is not None or not isinstance(decision.text, str) or not observation.free_text:
        return "Answer with one of the moves on offer." if observation.moves else "Answer with a line of text."
    # A line break would let one decision give a game several commands.
    if len(decision.text) > LONGEST_LINE or not decision.text.isprintable():
        return f"Answer with one line of at most {LONGEST_LINE:,} characters."
    return None
