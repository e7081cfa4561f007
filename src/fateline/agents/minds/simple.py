"""Two simple minds: one follows a script, and one picks at random."""

import random
import re
import shlex
import unicodedata
from collections.abc import Sequence

from fateline.agents.errors import Halt, RunError
from fateline.agents.observation import Decision, Observation
from fateline.core.results import Move, Params

UNPLAYABLE = "unplayable"
"""The kind of trace entry that reports an answer that named nothing on offer."""

_MOVES_NAMED = 8
_TEXT_PARAM = "text"


class ScriptedMind:
    """A line is a move's label, or an action's id with any `name=value` params. A free-text game gets it as it is."""

    def __init__(self, script: Sequence[str]) -> None:
        lines = (line.strip() for line in script)
        self._lines = iter([line for line in lines if line and not line.startswith("#")])
        self._last = ""

    async def decide(self, observation: Observation) -> Decision:
        if observation.refused:
            raise RunError(f'The script\'s "{self._last}" was refused: {observation.refused}')
        if (line := next(self._lines, None)) is None:
            raise Halt("The script has no more moves.")
        self._last = line
        if move := _move_named(line, observation.moves):
            return Decision(move)
        if observation.free_text:
            return Decision(text=line)
        names = list(dict.fromkeys(move.label if move.params else move.action_id for move in observation.moves))
        offered = "; ".join(names[:_MOVES_NAMED]) + "; and more" * (len(names) > _MOVES_NAMED)
        raise RunError(f'The script\'s "{line}" names no one move on offer: {offered or "there is none"}')


class RandomMind:
    """Picks uniformly among the moves on offer, leaving out those that were just refused."""

    def __init__(self, seed: str) -> None:
        self._rng = random.Random(seed)
        self._tried: list[Move] = []

    async def decide(self, observation: Observation) -> Decision:
        if not observation.refused:
            self._tried.clear()
        moves = [move for move in observation.moves if move not in self._tried] if self._tried else observation.moves
        self._tried.append(self._rng.choice(require_moves(moves or observation.moves)))
        return Decision(self._tried[-1])


def require_moves(moves: Sequence[Move]) -> Sequence[Move]:
    if not moves:
        raise RunError("The game offers no move to pick from.")
    return moves


def params_in(text: str) -> Params | None:
    """`x=3 close=true text="Ada Byron"` as params; None if it is anything else."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.quotes, words.commenters = True, '"', ""
    try:
        pairs = [word.partition("=") for word in words]
    except ValueError:
        return None
    if not all(name and equals for name, equals, _ in pairs):
        return None
    return {name: value if name == _TEXT_PARAM else _typed(value) for name, _, value in pairs}


def _typed(value: str) -> str | int | bool:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,15}", value):
        return int(value)
    return {"true": True, "false": False}.get(value, value)


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def _move_named(line: str, moves: Sequence[Move]) -> Move | None:
    by_id = [move for move in moves if move.action_id == line]
    by_label = [move for move in moves if _folded(move.label) == _folded(line)]
    for found in (by_id, by_label):
        if len(found) == 1:
            return found[0]
    action_id, *rest = line.split(maxsplit=1)
    if rest and (params := params_in(rest[0])) and any(move.action_id == action_id for move in moves):
        return Move(action_id, params, line)
    return None
