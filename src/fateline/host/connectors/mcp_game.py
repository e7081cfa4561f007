"""An MCP client over a `ChildProcess`. The SDK's `stdio_client` hides its process, whose end we have to prove."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import msgspec
from mcp import Client, MCPError, types
from mcp.shared.message import SessionMessage

from fateline.agents.observing import observation_of
from fateline.core.findings import did_you_mean
from fateline.extensions import ChildProcess, Decision, Observation, RunError
from fateline.table.protocol.values import Wire

_ANSWER_SECONDS = 120
_GAMES_NAMED = 20
_UNREADABLE = "The MCP server's answer is not that of Fateline's tools."


class _Error(Wire, frozen=True):
    code: str
    message: str


class _Listed(Wire, frozen=True):
    campaign_id: str
    hidden: bool = False


class _Answer(Wire, frozen=True):
    """The fields that are read from the tools' answers, apart from the turn itself."""

    session_id: str = ""
    kind_id: str = ""
    revision: int | None = None
    error: _Error | None = None
    campaigns: tuple[_Listed, ...] = ()


class McpGame:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._session_id = self._kind_id = ""
        self._revision: int | None = None
        self._turn: dict[str, Any] = {}

    async def start(self, game: str | None, seed: str | None) -> None:
        """`game` may be None if the server has only one."""
        listed = _accepted((await self._call("list_campaigns"))[0]).campaigns
        names = [each.campaign_id for each in listed if not each.hidden]
        if game is None and len(names) == 1:
            game = names[0]
        if game not in [each.campaign_id for each in listed]:
            hint = did_you_mean(game or "", names) or f" Its games are {', '.join(names[:_GAMES_NAMED]) or 'none'}."
            raise RunError((f"The MCP server has no game named {game}." if game else "Name a game.") + hint)
        answer, self._turn = await self._call("start_game", campaignId=game, seed=seed)
        self._session_id, self._revision = _accepted(answer).session_id, answer.revision
        self._kind_id = answer.kind_id

    async def observe(self) -> Observation:
        return observation_of(self._kind_id, self._turn)

    async def act(self, decision: Decision) -> str | None:
        assert decision.move is not None
        answer, turn = await self._call(
            "choose",
            sessionId=self._session_id,
            actionId=decision.move.action_id,
            params=dict(decision.move.params or {}) or None,
            expectedRevision=self._revision,
        )
        if answer.error is not None and ("scene" in turn or answer.error.code == "invalid_argument"):
            return answer.error.message
        self._turn, self._revision = turn, _accepted(answer).revision
        return None

    async def _call(self, tool: str, **arguments: object) -> tuple[_Answer, dict[str, Any]]:
        given = {name: value for name, value in arguments.items() if value is not None}
        content = (await self._client.call_tool(tool, given)).structured_content
        try:
            return msgspec.convert(content, _Answer), content
        except msgspec.ValidationError:
            raise RunError(_UNREADABLE) from None


@asynccontextmanager
async def connected(child: ChildProcess) -> AsyncIterator[McpGame]:
    """Exceptions from the block are raised as they are, not wrapped in the SDK's exception groups."""
    try:
        async with Client(_pipes(child), read_timeout_seconds=_ANSWER_SECONDS) as client:
            yield McpGame(client)
    except Exception as raised:
        error = raised
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise (_run_error(error) if isinstance(error, MCPError) else error) from None


def _run_error(error: MCPError) -> RunError:
    if error.code == types.CONNECTION_CLOSED:
        return RunError("The MCP server has exited. If it gave a cause, that is in the host's log.")
    if error.code == types.REQUEST_TIMEOUT:
        return RunError(f"The MCP server gave no answer in {_ANSWER_SECONDS} s.")
    return RunError(f"{_UNREADABLE} It said: {error.message}")


def _accepted(answer: _Answer) -> _Answer:
    if answer.error is not None:
        raise RunError(f"The MCP server refused: {answer.error.message}")
    return answer


@asynccontextmanager
async def _pipes(child: ChildProcess) -> AsyncIterator[tuple[Any, Any]]:
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
    closed = (OSError, anyio.BrokenResourceError, anyio.ClosedResourceError)

    async def read() -> None:
        with to_client, suppress(ValueError, *closed):  # ValueError means that a line is too long.
            while line := await child.stdout.readline():
                with suppress(ValueError):  # Servers print banners.
                    message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
                    await to_client.send(SessionMessage(message))

    async def write() -> None:
        with to_client, from_client, suppress(*closed):
            async for each in from_client:
                child.stdin.write(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
                await child.stdin.drain()

    pumps = [asyncio.create_task(read()), asyncio.create_task(write())]
    try:
        with incoming, outgoing:
            yield incoming, outgoing
    finally:
        for pump in pumps:
            pump.cancel()
