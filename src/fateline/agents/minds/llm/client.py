"""Calls a model's endpoint within the run's budgets and the service's rate limits, and retries temporary failures.

No error from here quotes the HTTP library, whose messages may hold the URL or a header.
"""

import asyncio
import random
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import httpx2
import msgspec

from fateline.agents.errors import Halt, RunError
from fateline.agents.minds.llm.endpoint import Endpoint
from fateline.agents.minds.llm.rate_limits import limiter_for, requested_delay
from fateline.agents.minds.llm.replies import BadReply, Reply, Usage, without_key
from fateline.agents.observation import Trace
from fateline.core.errors import FatelineError

_CHARACTERS_PER_TOKEN = 3
"""Fewer than is usual, so that an estimate errs on the side of the budget."""
_LONGEST_TOKEN = 32
_FIRST_BACKOFF, _LONGEST_BACKOFF, _LONGEST_WAIT = 0.5, 30.0, 300.0
_ERROR_BYTES, _ERROR_CHARACTERS = 64 * 1024, 300
_TEMPORARY_STATUSES = frozenset({408, 409, 425, 429, 500, 502, 503, 504, 529})


class _TemporaryError(FatelineError):
    """A failure that is worth a retry. `wait` is the delay in seconds that the service asked for, if any."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Client:
    """One run's use of an endpoint."""

    def __init__(self, endpoint: Endpoint, key: str | None) -> None:
        self._endpoint, self._key = endpoint, key
        self._limiter = limiter_for(endpoint.url, endpoint.model)
        self._http: httpx2.AsyncClient | None = None
        self._calls = self._tokens = 0
        self._refused_fields: set[str] = set()
        self._options: dict[str, Any] = {
            "model": endpoint.model,
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": endpoint.reply_tokens,
        }
        if endpoint.temperature is not None:
            self._options["temperature"] = endpoint.temperature

    async def complete(self, request: dict[str, Any], trace: Trace) -> Reply:
        """Raises `Halt` when a budget is spent, and `RunError` when the service can't be used."""
        failures = 0
        while True:
            wanted = self._options | request
            fields = {name: value for name, value in wanted.items() if name not in self._refused_fields}
            body = msgspec.json.encode(fields)
            await self._reserve_call(len(body) // _CHARACTERS_PER_TOKEN)
            try:
                if reply := await self._attempt(body, fields.keys(), trace):
                    return reply
            except _TemporaryError as error:
                if (failures := failures + 1) > self._endpoint.retries:
                    raise RunError(f"The model's service {error}. Attempts: {failures}.") from None
                backoff = min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2 ** (failures - 1)) * random.uniform(0.5, 1)
                wait = backoff if error.wait is None else error.wait
                self._limiter.delay(wait)
                trace.add("retry", f"The service {error}. Waiting {wait:.1f} s.")

    async def close(self) -> None:
        if self._http is not None:
            await self._http.aclose()

    async def _reserve_call(self, prompt_tokens: int) -> None:
        endpoint = self._endpoint
        if self._calls >= endpoint.max_calls:
            raise Halt(f"The mind has used its budget of {endpoint.max_calls:,} calls.")
        if self._tokens + prompt_tokens + endpoint.reply_tokens > endpoint.max_tokens:
            raise Halt(f"Another call could pass the mind's budget of {endpoint.max_tokens:,} tokens.")
        if (wait := self._limiter.seconds_left) > _LONGEST_WAIT:
            raise RunError(f"The model's service asks not to be called for {wait / 60:,.0f} minutes.")
        await self._limiter.acquire(60 / endpoint.calls_per_minute if endpoint.calls_per_minute else 0)
        self._calls += 1

    async def _attempt(self, body: bytes, fields: Collection[str], trace: Trace) -> Reply | None:
        """Returns None if the service refused a field, which the next attempt leaves out or renames."""
        endpoint, estimate = self._endpoint, len(body) // _CHARACTERS_PER_TOKEN
        reply = Reply(trace, self._key, endpoint.reply_tokens * _LONGEST_TOKEN)
        may_be_billed = True
        try:
            async with (
                asyncio.timeout(endpoint.timeout),
                self._connection().stream("POST", f"{endpoint.url}/chat/completions", content=body) as response,
            ):
                wait = requested_delay(response.headers, estimate + endpoint.reply_tokens)
                self._limiter.delay(wait or 0)
                if response.status_code != 200:
                    may_be_billed = False
                    self._handle_error(response.status_code, await _error_body(response), wait, fields)
                    return None
                await reply.read(response)
                return reply
        except TimeoutError:
            cause = f"took more than {endpoint.timeout:g} s"
        except httpx2.ConnectError:
            cause, may_be_billed = "could not be reached", False
        except (httpx2.HTTPError, httpx2.InvalidURL):
            cause = "broke off"
        except BadReply:
            cause = "sent something that is not a whole chat completion"
        finally:
            if may_be_billed:
                self._count_tokens(reply.usage or Usage(), estimate, reply.characters, trace)
        raise _TemporaryError(cause)

    def _handle_error(self, status: int, body: str, wait: float | None, fields: Collection[str]) -> None:
        """Raises, unless changing the request's fields may help."""
        if status in (401, 403):  # Such a reply may quote part of the key, which can't be removed.
            raise RunError(f"The model's service refused the key, or wants one (HTTP {status}).")
        if status in _TEMPORARY_STATUSES and "insufficient_quota" not in body:
            raise _TemporaryError(f"answered HTTP {status}", wait)
        if status in (400, 422) and "max_completion_tokens" in body and "max_tokens" in self._options:
            self._options["max_completion_tokens"] = self._options.pop("max_tokens")
        elif status in (400, 422) and "stream_options" in body and "stream_options" in fields:
            self._refused_fields.add("stream_options")
        elif status in (400, 422) and "response_format" in fields:
            self._refused_fields.add("response_format")
        elif 300 <= status < 400:
            raise RunError(f"The model's service answered with a redirect (HTTP {status}), which is never followed.")
        else:
            message = " ".join(without_key(_message_in(body), self._key).split())[:_ERROR_CHARACTERS]
            raise RunError(f"The model's service answered HTTP {status}" + (f": {message}" if message else "."))

    def _count_tokens(self, usage: Usage, estimate: int, characters: int, trace: Trace) -> None:
        sent = usage.prompt_tokens if usage.prompt_tokens > 0 else estimate
        got = usage.completion_tokens if usage.completion_tokens > 0 else -(-characters // _CHARACTERS_PER_TOKEN)
        self._tokens += sent + got
        trace.usage(self._endpoint.model, sent, got)

    def _connection(self) -> httpx2.AsyncClient:
        if self._http is None:
            headers = {"content-type": "application/json", "accept-encoding": "identity"}
            headers |= {"authorization": f"Bearer {self._key}"} if self._key else {}
            # A proxy that the environment names is for other machines.
            self._http = httpx2.AsyncClient(headers=headers, timeout=None, trust_env=not self._endpoint.is_local)
        return self._http


async def _error_body(response: httpx2.Response) -> str:
    body = b""
    async for part in response.aiter_bytes():
        if len(body := body + part) > _ERROR_BYTES:
            break
    return body.decode(errors="replace")


def _message_in(body: str) -> str:
    """Only an error in the protocol's own form is shown. Any other page may echo the request in any encoding."""
    with suppress(ValueError, LookupError, TypeError, RecursionError, msgspec.DecodeError):
        error = msgspec.json.decode(body)["error"]
        message = error if isinstance(error, str) else error["message"]
        return message if isinstance(message, str) else ""
    return ""
