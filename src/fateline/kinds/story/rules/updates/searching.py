"""Whether a game that adopts can still reach an ending. The budget is in moves, so every machine answers alike."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from fateline.core.epochs import Pinned
from fateline.kinds.story.rules.dice import Dice
from fateline.kinds.story.rules.updates.board import Board
from fateline.kinds.story.rules.updates.outline import Prospect

T = TypeVar("T")

_GLANCE, _BUDGET, _BUDGET_FOR_A_CHOICE = 120, 2_000, 3
_THROWS = 40
"""How often a move that rolls dice is tried from one state."""
_LONG_ENOUGH = 30
"""The moves that show that a story without endings goes on."""


class Frontier(Generic[T]):
    """The moves that wait to be tried: first those of the choice that was tried least, and of these the newest."""

    def __init__(self) -> None:
        self.uses = Counter[str]()
        self._waiting: dict[str, deque[tuple[int, T]]] = defaultdict(deque)
        self._heap: list[tuple[int, int, str]] = []
        self._clock = count()

    def add(self, choice: str, move: T, *, last: bool = False) -> None:
        stamp = 0 if last else -next(self._clock)
        (self._waiting[choice].appendleft if last else self._waiting[choice].append)((stamp, move))
        heapq.heappush(self._heap, (self.uses[choice], stamp, choice))

    def __iter__(self) -> Iterator[tuple[str, T]]:
        while self._heap:
            uses, _, choice = heapq.heappop(self._heap)
            if uses == self.uses[choice] and (waiting := self._waiting[choice]):
                _, move = waiting.pop()
                self.uses[choice] += 1
                if waiting:
                    heapq.heappush(self._heap, (uses + 1, waiting[-1][0], choice))
                yield choice, move


class Position(NamedTuple):
    board: Board[Any, Any]
    state: Any


def prospect_of(position: Position) -> Prospect:
    """At a glance."""
    answer = _Search().run(position, _GLANCE, to_an_ending=bool(position.board.endings))
    return answer if position.board.endings else "run out" if answer == "none" else "endless"


def require_a_way_on(now: Position, before: Position | Prospect | None, *, is_replayed: bool) -> None:
    """Raises `Pinned` if the update takes away the game's last way to an ending, or may do.

    A state that `is_replayed` is one of the new epoch's own, which its proof covers. So it is doubted only if it is
    stuck, or if an ending was in plain sight and is not now.
    """
    was_endless = not before.board.endings if isinstance(before, Position) else before in ("endless", "run out")
    search, to_an_ending = _Search(), bool(now.board.endings) and not was_endless
    budget = max(_BUDGET, _BUDGET_FOR_A_CHOICE * now.board.size)

    def earlier(moves: int) -> Prospect:
        return search.run(before, moves, to_an_ending) if isinstance(before, Position) else before or "unknown"

    answer = search.run(now, _GLANCE if is_replayed else budget, to_an_ending)
    if is_replayed and answer != "found":
        if before is None or (answer == "unknown" and earlier(_GLANCE) != "found"):
            return
        answer = answer if answer == "none" else search.run(now, budget, to_an_ending)
    if answer == "found" or earlier(_GLANCE if is_replayed else budget) in ("none", "run out"):
        return
    goal = "reach an ending" if to_an_ending else "go on"
    why = f"it could no longer {goal}" if answer == "none" else f"no way for it to {goal} was found"
    advice = "leave a way on that does not depend on anything that is new behind the player"
    raise Pinned(why, advice=advice, wait=search.effort)


class _Move(NamedTuple):
    state: Any
    choice: Any
    text: str | None
    depth: int
    throws: int = 1


class _Search:
    effort = 0

    def run(self, start: Position, budget: int, to_an_ending: bool) -> Prospect:
        board, frontier, stop = start.board, Frontier[_Move](), self.effort + budget
        seen = {(board.key(start.state), to_an_ending or 0)}

        def moves_from(state: Any, depth: int) -> list[tuple[str, _Move]]:
            choices = reversed(board.open_choices(state))
            return [(board.occasion_of(state, c), _Move(state, c, t, depth)) for c in choices for t in board.answers(c)]

        for each in moves_from(start.state, 1):
            frontier.add(*each)
        for name, first in frontier:
            move: _Move | None = first
            # A choice that keeps changing something is made more often in a row each time, as a player saves up.
            for repeats in range(frontier.uses[name] - 1, -1, -1):
                if move is None:
                    break
                dice = Dice("search", self.effort)
                state, _, cost = board.move(move.state, move.choice, move.text, dice, stop - self.effort)
                self.effort += cost
                if state is not None and self._is_enough(board, state, move.depth, to_an_ending):
                    return "found"
                if self.effort >= stop:
                    return "none" if to_an_ending and board.is_cut_off(start.state) else "unknown"
                if dice.matter and move.throws < _THROWS:
                    frontier.add(name, move._replace(throws=move.throws + 1), last=True)
                if state is None or (key := (board.key(state), to_an_ending or move.depth)) in seen:
                    break
                seen.add(key)
                following, move = moves_from(state, move.depth + 1), None
                for other, each_move in following:
                    if repeats and move is None and other == name:
                        move = each_move
                    else:
                        frontier.add(other, each_move)
        return "none"

    @staticmethod
    def _is_enough(board: Board[Any, Any], state: Any, depth: int, to_an_ending: bool) -> bool:
        if to_an_ending:
            return state.ending_id in board.endings
        return state.ending_id in board.endings or depth >= _LONG_ENOUGH
