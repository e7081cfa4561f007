"""Reads a model's answer, and checks it against what is on offer."""

import re

import msgspec

from fateline.agents.minds.llm.prompting import adjustable
from fateline.agents.minds.llm.replies import without_key
from fateline.agents.minds.simple import params_in
from fateline.agents.observation import Decision, Observation
from fateline.core.errors import FatelineError
from fateline.core.results import Move

_ANSWER = re.compile(r"(?:^[ \t*_`#-]*(?i:(move|say))|\b(MOVE|SAY))[ \t*_`]*:[\s*_`]*(\S.*)", re.MULTILINE)
_NUMBER = re.compile(r"[#(\[]?([0-9]{1,9})(?![0-9A-Za-z]|[.,][0-9])(.*)")
_SETTING = re.compile(r'\b[A-Za-z]\w{0,63}=(?:"[^"]*"|[^\s,\]]+)')
_LONGEST_LINE = 1_000


class IllegalAnswer(FatelineError):
    """The message tells the model what was wrong, and repeats nothing that it said."""


def decision_in(reply: str, observation: Observation, key: str | None) -> Decision:
    """The last `MOVE:` or `SAY:` line counts. So does a reply that is only such JSON, or a move's number or label."""
    reply = without_key(_as_a_line(reply.rpartition("</think>")[2].strip()), key)
    if found := _ANSWER.findall(reply):
        word, answer = (found[-1][0] or found[-1][1]).lower(), found[-1][2].strip(" \t\r*_`")
    elif _labelled(reply, observation) or _is_a_menu_entry(reply, observation):
        word, answer = "move", reply
    else:
        raise IllegalAnswer("The reply did not end with an answer.")
    if word == "move":
        return Decision(_move(answer, observation, key))
    if not observation.free_text:
        raise IllegalAnswer("This game takes no typed text.")
    if not (0 < len(answer) <= _LONGEST_LINE and answer.isprintable()):
        raise IllegalAnswer(f"Say one line of up to {_LONGEST_LINE} printable characters.")
    return Decision(text=answer)


def _as_a_line(reply: str) -> str:
    """`{"move": 2}` as `MOVE: 2`."""
    try:
        data = msgspec.json.decode(reply.strip("`").removeprefix("json"), type=dict[str, int | str])
    except msgspec.DecodeError:
        return reply
    return next((f"{word.upper()}: {data[word]}" for word in ("move", "say") if word in data), reply)


def _move(answer: str, observation: Observation, key: str | None) -> Move:
    moves, numbered = observation.moves, _NUMBER.match(answer)
    if numbered is None and (move := _labelled(answer, observation)):
        return move
    if numbered is None or not 1 <= int(numbered[1]) <= len(moves):
        raise IllegalAnswer(f"That is not one of the moves, which are numbered 1 to {len(moves)}.")
    move = moves[int(numbered[1]) - 1]
    changes = params_in(" ".join(_SETTING.findall(numbered[2].replace(move.label, "")))) or {}
    changes = {name: without_key(value, key) if isinstance(value, str) else value for name, value in changes.items()}
    allowed = adjustable(observation, move)
    if any(name not in allowed or type(value) is not type(allowed[name]) for name, value in changes.items()):
        raise IllegalAnswer("Only the values that a move shows can be changed, and a number stays a whole number.")
    if changes.items() <= allowed.items():
        return move
    changed = " ".join(f"{name}={value}" for name, value in changes.items())
    return Move(move.action_id, (move.params or {}) | changes, f"{move.label} [{changed}]")


def _is_a_menu_entry(reply: str, observation: Observation) -> bool:
    """Such as `2` or `2. Wait`, and not a sentence that happens to start with a figure."""
    numbered = _NUMBER.fullmatch(reply)
    if numbered is None or not 1 <= int(numbered[1]) <= len(observation.moves):
        return False
    return _normalized(numbered[2]) in ("", _normalized(observation.moves[int(numbered[1]) - 1].label))


def _labelled(answer: str, observation: Observation) -> Move | None:
    wanted = _normalized(answer)
    found = [
        move
        for move in observation.moves
        if wanted and wanted in (_normalized(move.label), _normalized(move.action_id))
    ]
    return found[0] if len(found) == 1 else None


def _normalized(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
