"""One turn's conversation with a model: any tool calls, then an answer that is on offer."""

import re
from collections import deque
from collections.abc import Mapping
from typing import Any, TypeAlias

import msgspec

from fateline.agents.errors import RunError, ToolError
from fateline.agents.minds.llm.answers import IllegalAnswer, decision_in
from fateline.agents.minds.llm.client import Client
from fateline.agents.minds.llm.endpoint import Endpoint
from fateline.agents.minds.llm.prompting import correction, history_entry, prompt
from fateline.agents.minds.llm.replies import Reply, ToolCall, without_key
from fateline.agents.minds.simple import UNPLAYABLE, require_moves
from fateline.agents.observation import Decision, Observation, OfferedTool, Trace
from fateline.core.results import wire_bytes

Message: TypeAlias = dict[str, Any]

_ATTEMPTS = 3
_TOOL_ROUNDS = 4
_TURNS_RECALLED = 12


class LlmMind:
    def __init__(self, endpoint: Endpoint, key: str | None) -> None:
        self._client, self._key, self._uses_tools = Client(endpoint, key), key, endpoint.tools
        self._history: deque[str] = deque(maxlen=_TURNS_RECALLED)
        # A quarter of the prompt is kept for what follows it in a turn: tools' results, and corrections.
        self._followup_size = endpoint.prompt_characters // 4
        self._prompt_size = endpoint.prompt_characters - self._followup_size

    async def decide(self, observation: Observation) -> Decision:
        if not observation.free_text:
            require_moves(observation.moves)
        trace = observation.trace
        system, user = prompt(observation, list(self._history), self._prompt_size)
        opening: list[Message] = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        tools = {_function_name(tool.name): tool for tool in observation.tools} if self._uses_tools else {}
        exchanges: list[list[Message]] = []
        response_format = None
        rounds = attempts = 0
        while attempts < _ATTEMPTS:
            while sum(_size(message) for each in exchanges for message in each) > self._followup_size:
                del exchanges[0]
            request: dict[str, Any] = {"messages": opening + [message for each in exchanges for message in each]}
            if response_format:
                request["response_format"] = response_format
            elif tools:
                request["tools"] = [_tool_schema(name, tool) for name, tool in tools.items()]
                request |= {"tool_choice": "none"} if rounds >= _TOOL_ROUNDS else {}
            reply = await self._client.complete(request, trace)
            if tools and reply.tool_calls and rounds < _TOOL_ROUNDS:
                rounds += 1
                exchanges.append(await self._use_tools(reply, tools, trace))
                continue
            try:
                decision = decision_in(reply.text, observation, self._key)
            except IllegalAnswer as fault:
                attempts += 1
                problem = str(fault) + " It ran out of tokens." * (reply.finish_reason == "length")
                trace.add(UNPLAYABLE, problem)
                again, response_format = correction(observation, problem)
                answer = reply.text[-self._followup_size // 4 :] or "..."
                exchanges.append([{"role": "assistant", "content": answer}, {"role": "user", "content": again}])
            else:
                move = decision.move
                self._history.append(
                    history_entry(observation, (move.label or move.action_id) if move else decision.text or "")
                )
                return decision
        raise RunError(f"The model named nothing that is on offer, {_ATTEMPTS} times running.")

    async def close(self) -> None:
        await self._client.close()

    async def _use_tools(self, reply: Reply, tools: Mapping[str, OfferedTool], trace: Trace) -> list[Message]:
        calls = reply.tool_calls
        share = self._followup_size // len(calls)
        declared, results = [], []
        for call in calls:
            trace.add("tool_call", f"{call.name} {call.arguments}")
            result = await self._result_of(call, tools)
            trace.add("tool_result", result)
            arguments = call.arguments if len(call.arguments) <= share // 4 else "{}"
            declared.append(
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}
            )
            results.append({"role": "tool", "tool_call_id": call.id, "content": result[: share - len(arguments)]})
        return [{"role": "assistant", "content": None, "tool_calls": declared}, *results]

    async def _result_of(self, call: ToolCall, tools: Mapping[str, OfferedTool]) -> str:
        if call.name not in tools:
            return "Error: there is no such tool."
        try:
            # JSON's escapes could hide the key, so the arguments are encoded again before it is removed.
            plain = msgspec.json.encode(msgspec.json.decode(call.arguments.strip() or "{}", type=dict)).decode()
            arguments = msgspec.json.decode(without_key(plain, self._key))
        except (msgspec.DecodeError, RecursionError):
            return "Error: the arguments must be a JSON object."
        try:
            return without_key(wire_bytes(await tools[call.name].call(arguments)).decode(), self._key)
        except ToolError as error:
            return f"Error: {error}"


def _size(message: Message) -> int:
    calls = message.get("tool_calls", ())
    return len(message["content"] or "") + sum(len(call["function"]["arguments"]) for call in calls)


def _function_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def _tool_schema(name: str, tool: OfferedTool) -> dict[str, Any]:
    function = {"name": name, "description": tool.description, "parameters": dict(tool.schema)}
    return {"type": "function", "function": function}
