"""Tries an update, by the judgement that play uses, on games that are played to every menu of the old story."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from fateline.core.campaign import Campaign
from fateline.core.epochs import FOREVER, Pinned, adopted
from fateline.core.reasons import GameError
from fateline.core.state import ActionEntry, GameState, Log
from fateline.kinds.story.rules.dice import OPENING, Dice
from fateline.kinds.story.rules.runtime import board_of
from fateline.kinds.story.rules.updates.searching import Frontier
from fateline.kinds.story.rules.view import INPUT_PARAM

_ALL_POSITIONS = 300
"""A story with no more than these is tried at every one."""
_TRIES_AT_A_MENU = 2
_MOVES, _MOVES_FOR_A_CHOICE = 3_000, 4
_EFFORT = 200_000
"""In moves, for all the adoptions."""
_SEEDS = 6


class _Game(NamedTuple):
    kind_state: Any
    log: Log
    made: frozenset[str]
    cause: str
    """Why it was pinned when it was last tried. Games are followed to every menu for each cause."""


class Trials:
    def __init__(self, source: Campaign, target: Campaign, menus_of: Callable[[Any], Iterable[Hashable]]) -> None:
        """`menus_of` names the menus at which a state of `source` waits."""
        self._source, self._target, self._menus_of = source, target, menus_of
        self._board = board_of(source.rules)
        self.adopting: set[Hashable] = set()
        self.refusals: dict[Hashable, dict[str, GameError]] = defaultdict(dict)
        self.is_complete = True
        """Whether every position that a game can be in was tried."""
        self._tries = Counter[tuple[str, Hashable]]()
        self._positions = self._effort = 0
        self._had_luck = False
        for seed in range(_SEEDS):
            if seed == 0 or self._had_luck:
                self._explore(f"trial-{seed}")
        self.is_complete &= not self._had_luck

    def _explore(self, seed: str) -> None:
        board, frontier, seen = self._board, Frontier[tuple[_Game, Any, str | None]](), set[Hashable]()

        def arrive(game: _Game) -> None:
            state = game.kind_state
            if state is None or state.ending_id is not None:
                return
            is_every_one_tried = self._positions <= _ALL_POSITIONS
            key = board.key(state), is_every_one_tried and (game.made, frozenset(state.variables.items()))
            if key in seen:
                return
            seen.add(key)
            game = self._tried(game, seed)
            for choice in reversed(board.open_choices(state)):
                for text in board.answers(choice):
                    frontier.add(f"{game.cause} {board.choice_id(state, choice)}", (game, choice, text))

        dice = Dice(seed, OPENING)
        arrive(_Game(board.opening(dice).state, Log(), frozenset(), ""))
        self._had_luck |= dice.matter
        left = _MOVES + _MOVES_FOR_A_CHOICE * board.size
        for _, (game, choice, text) in frontier:
            if left <= 0 or self._effort >= _EFFORT:
                self.is_complete = False
                return
            state, log = game.kind_state, game.log
            dice = board.dice(state, seed, log.length)
            after, _, cost = board.move(state, choice, text, dice)
            left, self._had_luck = left - cost * (1 + self._had_luck), self._had_luck or dice.matter
            entry = ActionEntry(log.length, board.action_id(state, choice), {INPUT_PARAM: text} if text else None)
            made = game.made | {board.choice_id(state, choice)} if self._positions < _ALL_POSITIONS else game.made
            arrive(_Game(after, Log(log.length + 1, entry, log), made, game.cause))

    def _tried(self, game: _Game, seed: str) -> _Game:
        source, menus = self._source, list(self._menus_of(game.kind_state))
        self._positions += 1
        if self._positions > _ALL_POSITIONS:
            self.is_complete = False
            if all(self._tries[game.cause, menu] >= _TRIES_AT_A_MENU for menu in menus):
                return game
        self._tries.update((game.cause, menu) for menu in menus)
        self._effort += (100 + game.log.length) * (1 + game.log.length // 200)
        state = GameState("", source.kind.id, source.id, source.version, seed, "active", game.kind_state, game.log)
        try:
            adopted(state, source, self._target)
        except GameError as error:
            self._effort += error.wait if isinstance(error, Pinned) and error.wait != FOREVER else 0
            for menu in menus:
                self.refusals[menu].setdefault(error.detail, error)
            return game._replace(cause=error.detail)
        self.adopting.update(menus)
        return game._replace(cause="")
