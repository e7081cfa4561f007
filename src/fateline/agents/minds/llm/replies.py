"""One reply of a model, put together as it arrives and passed on to the trace with the key taken out."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

import msgspec

from fateline.agents.observation import Trace
from fateline.core.errors import FatelineError

_MOST_BYTES = 32 * 1024 * 1024
_MOST_TOOL_CALLS = 8
_ENTRY_CHARACTERS = 2_000
_ENTRY_SECONDS = 0.5


class BadReply(FatelineError):
    """What came is not a whole chat completion."""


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


def scrubbed(text: str, key: str | None) -> str:
    return text.replace(key, "[key]") if key else text


class Reply:
    """`most_characters` ends a reply from a service that ignores the limit on tokens."""

    def __init__(self, trace: Trace, key: str | None, most_characters: int) -> None:
        self._trace, self._key, self._most = trace, key, most_characters
        self._content: list[str] = []
        self._calls: dict[int, ToolCall] = {}
        self._unsent, self._sent_at = "", time.monotonic()
        self.characters = 0
        self.usage: Usage | None = None
        self.finish_reason: str | None = None

    @property
    def text(self) -> str:
        return scrubbed("".join(self._content), self._key)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [
            ToolCall(*(scrubbed(part, self._key) for part in (call.id or f"call_{index}", call.name, call.arguments)))
            for index, call in self._calls.items()
        ]

    async def read(self, body: AsyncIterator[bytes], is_stream: bool) -> None:
        """Raises `BadReply`."""
        try:
            if is_stream:
                await self._read_events(body)
            else:
                self._take(b"".join([part async for part in _bounded(body)]))
                if not (self.characters or self.finish_reason):
                    raise BadReply
        finally:
            self._send(len(self._unsent))

    async def _read_events(self, body: AsyncIterator[bytes]) -> None:
        async for line in _lines(body):
            if line.startswith(b"data:") and (data := line[5:].strip()):
                if data == b"[DONE]":
                    return
                self._take(data)
                if self.characters > self._most:
                    self.finish_reason = "length"
                    return
        if self.finish_reason is None:
            raise BadReply

    def _take(self, data: bytes | bytearray) -> None:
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
            content = (part.content or "")[: self._most]
            self._content.append(content)
            self._say((part.reasoning_content or part.reasoning or "")[: self._most] + content)
            for position, piece in enumerate(part.tool_calls or ()):
                self._add_to_call(position if piece.index is None else piece.index, piece)

    def _add_to_call(self, index: int, piece: _CallPart) -> None:
        if index in self._calls or len(self._calls) < _MOST_TOOL_CALLS:
            call, function = self._calls.setdefault(index, ToolCall()), piece.function or _Function()
            call.id, call.name = (piece.id or call.id)[:128], (function.name or call.name)[:128]
            call.arguments += function.arguments or ""
            self.characters += len(function.arguments or "")

    def _say(self, text: str) -> None:
        self.characters += len(text)
        self._unsent = scrubbed(self._unsent + text, self._key)
        if len(self._unsent) > _ENTRY_CHARACTERS:
            self._send(len(self._unsent) - len(self._key or ""))  # What is kept could be the start of the key.
        elif time.monotonic() > self._sent_at + _ENTRY_SECONDS:
            # An entry ends with a sentence. A key has no spaces, so it cannot be cut there.
            self._send(1 + max(self._unsent.rfind(end) for end in (". ", "? ", "! ", "\n")))

    def _send(self, length: int) -> None:
        if length > 0 and (entry := self._unsent[:length]).strip():
            self._trace.add("reasoning", entry)
            self._unsent, self._sent_at = self._unsent[length:], time.monotonic()


async def _bounded(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for part in body:
        if (size := size + len(part)) > _MOST_BYTES:
            raise BadReply
        yield part


async def _lines(body: AsyncIterator[bytes]) -> AsyncIterator[bytearray]:
    line = bytearray()
    async for part in _bounded(body):
        *ends, rest = part.split(b"\n")
        for end in ends:
            yield line + end
            line.clear()
        line += rest
    yield line
