"""Reads one reply of a model, and copies it to the trace as it arrives, with the API key removed."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

import httpx2
import msgspec

from fateline.agents.observation import Trace
from fateline.core.errors import FatelineError

_MAX_BYTES = 32 * 1024 * 1024
_MAX_TOOL_CALLS = 8
_ENTRY_CHARACTERS = 2_000
_ENTRY_SECONDS = 0.5


class BadReply(FatelineError):
    """The response is not a whole chat completion."""


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: str | None = None


class _CallPart(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Part(msgspec.Struct):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_CallPart] | None = None


class _Choice(msgspec.Struct):
    delta: _Part | None = None
    message: _Part | None = None
    finish_reason: str | None = None


class Usage(msgspec.Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Chunk(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: Usage | None = None
    error: object = None


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


def without_key(text: str, key: str | None) -> str:
    return text.replace(key, "[key]") if key else text


class Reply:
    """`max_characters` cuts off a reply from a service that ignores the limit on tokens."""

    def __init__(self, trace: Trace, key: str | None, max_characters: int) -> None:
        self._trace, self._key, self._max_characters = trace, key, max_characters
        self._content: list[str] = []
        self._calls: dict[int, ToolCall] = {}
        self._untraced, self._traced_at = "", time.monotonic()
        self.characters = 0
        self.usage: Usage | None = None
        self.finish_reason: str | None = None

    @property
    def text(self) -> str:
        return without_key("".join(self._content), self._key)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [
            ToolCall(
                *(without_key(part, self._key) for part in (call.id or f"call_{index}", call.name, call.arguments))
            )
            for index, call in self._calls.items()
        ]

    async def read(self, response: httpx2.Response) -> None:
        """Raises `BadReply`."""
        try:
            if "event-stream" in response.headers.get("content-type", ""):
                await self._read_events(response)
            else:
                self._add_chunk(b"".join([part async for part in _bounded(response)]))
                if not (self.characters or self.finish_reason):
                    raise BadReply
        finally:
            self._flush_trace(len(self._untraced))

    async def _read_events(self, response: httpx2.Response) -> None:
        async for data in _event_data(response):
            if data == "[DONE]":
                return
            self._add_chunk(data)
            if self.characters > self._max_characters:
                self.finish_reason = "length"
                return
        if self.finish_reason is None:
            raise BadReply

    def _add_chunk(self, data: bytes | str) -> None:
        try:
            chunk = msgspec.json.decode(data, type=_Chunk)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise BadReply from None
        if chunk.error:
            raise BadReply
        self.usage = chunk.usage or self.usage
        for choice in (chunk.choices or [])[:1]:
            self.finish_reason = choice.finish_reason or self.finish_reason
            part = choice.delta or choice.message or _Part()
            content = (part.content or "")[: self._max_characters]
            self._content.append(content)
            self._add_to_trace((part.reasoning_content or part.reasoning or "")[: self._max_characters] + content)
            for position, piece in enumerate(part.tool_calls or ()):
                self._add_to_call(position if piece.index is None else piece.index, piece)

    def _add_to_call(self, index: int, piece: _CallPart) -> None:
        if index in self._calls or len(self._calls) < _MAX_TOOL_CALLS:
            call, function = self._calls.setdefault(index, ToolCall()), piece.function or _Function()
            call.id, call.name = (piece.id or call.id)[:128], (function.name or call.name)[:128]
            call.arguments += function.arguments or ""
            self.characters += len(function.arguments or "")

    def _add_to_trace(self, text: str) -> None:
        self.characters += len(text)
        self._untraced = without_key(self._untraced + text, self._key)
        if len(self._untraced) > _ENTRY_CHARACTERS:
            self._flush_trace(len(self._untraced) - len(self._key or ""))  # The rest could be the key's start.
        elif time.monotonic() > self._traced_at + _ENTRY_SECONDS:
            # An entry ends with a sentence. A key has no spaces, so it cannot be cut there.
            self._flush_trace(1 + max(self._untraced.rfind(end) for end in (". ", "? ", "! ", "\n")))

    def _flush_trace(self, length: int) -> None:
        if length > 0 and (entry := self._untraced[:length]).strip():
            self._trace.add("reasoning", entry)
            self._untraced, self._traced_at = self._untraced[length:], time.monotonic()


async def _bounded(response: httpx2.Response) -> AsyncIterator[bytes]:
    size = 0
    async for part in response.aiter_bytes():
        if (size := size + len(part)) > _MAX_BYTES:
            raise BadReply
        yield part


async def _event_data(response: httpx2.Response) -> AsyncIterator[str]:
    """Each `data:` line of a stream of server-sent events."""

    async def body() -> AsyncIterator[bytes]:
        # Some services put no blank line after an event, or after the last, so each line is made an event of its own.
        async for part in _bounded(response):
            yield part.replace(b"\n", b"\n\n")
        yield b"\n\n"

    # The reader limits only the size of one event, so it reads a copy of the response whose whole body is limited.
    copy = httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=body(), request=response.request)
    async for event in httpx2.EventSource(copy, max_event_size=None):
        if data := event.data.strip():
            yield data
