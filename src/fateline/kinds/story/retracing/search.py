"""Finds the play of an edited story that departs least from a trail, and comes to where that ended.

It is a shortest-path search over pairs of a menu and a position in the trail. Of the states that share a pair, only
those that bring something new go on.
"""

import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count, takewhile
from typing import Any, Literal, NamedTuple

from fateline.core.campaign import Campaign
from fateline.core.kind import Step
from fateline.core.loaded_dice import Roll
from fateline.core.results import Params
from fateline.kinds.story.retracing.dice import KeptDice
from fateline.kinds.story.retracing.trails import Option, Taken, Trail, keys_read, options_at
from fateline.kinds.story.rules.runtime import board_of

# What each departure costs. To leave out a move, or to take a choice that the author passed by, costs 100.
_FULL, _OUT_OF_ORDER, _THROW, _CUT, _NEW_MENU, _REPLACED = 100, 50, 40, 25, 10, 20
_WORTH_ARRIVING = 300
_PROGRESS = 5
"""What a move of the trail is worth, so that a long game is mended near each edit before all its past is doubted."""
_STATES_AT_A_PAIR, _THROWS = 32, 8
_MOST_MOVES, _MOST_SECONDS = 20_000, 3


class Stride(NamedTuple):
    """`own` is the move of the trail that it makes or leaves out."""

    sort: Literal["opening", "same", "replaced", "added", "left out"]
    option: Option | None = None
    own: Taken | None = None
    rolls: Sequence[Roll] = ()
    throw: int = 0
    """Unless it is 0, the dice are thrown anew."""


class Way(NamedTuple):
    before: "Way | None"
    stride: Stride
    """With the rolls that were made."""
    params: Params | None
    step: Step[Any]
    spare_rolls: Sequence[Roll]
    """Those of the trail that are still to come, since a new menu has cut their move in two."""
    cost: int
    done: int
    kept: int
    added: frozenset[str]

    def strides(self) -> list["Way"]:
        ways, way = [], self
        while way.before is not None:
            ways.append(way)
            way = way.before
        return [way, *reversed(ways)]


class Search:
    def __init__(self, trail: Trail, old_choices: Collection[str], edited: Campaign, seed: str) -> None:
        self._trail, self._old, self._campaign, self._seed = trail, old_choices, edited, seed
        self._board = board_of(edited.rules)
        self._new = self._board.flow.choices.keys()
        self._made = {each.option.id: each for each in trail.moves}
        self._waiting: list[tuple[int, int, int, Way | None, Stride]] = []
        self._order = count()
        self._facts: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._states = Counter[Hashable]()

    def best(self) -> Way | None:
        """None if the story cannot start. It gives up none of the author's moves for the sake of arriving."""
        moves, deadline = self._trail.moves, time.thread_time() + _MOST_SECONDS
        furthest: Way | None = None
        self._offer(None, Stride("opening", rolls=[*self._trail.opening_rolls, *self._rolls_cut_from(0)]), 0)
        for played in count(-len(moves)):
            if not self._waiting:
                break
            _, _, cost, before, stride = heapq.heappop(self._waiting)
            whole = furthest if furthest and furthest.done == len(moves) else None
            if stride.sort != "same" and furthest and (played > _MOST_MOVES or time.thread_time() > deadline):
                break
            if whole and not _may_beat(whole, before, stride, cost):
                continue
            if (way := self._taken(before, stride, cost)) is None:
                continue
            if way.done == len(moves) and self.has_arrived(way):
                return way
            if furthest is None or (whole is None and self._outlook(way) <= self._outlook(furthest)):
                furthest = way
            self._go_on(way)
        return furthest

    def has_arrived(self, way: Way) -> bool:
        """A menu that is put in after the words that the author was reading is not passed."""
        end, state = self._trail.end, way.step.state
        if end.last_line in keys_read(self._campaign, state, way.step.lines):
            return True
        if end.ending is not None:
            return state.ending_id == end.ending or (self._trail.is_sound and end.last_line is None)
        menu = options_at(self._campaign, state)
        found = [any(self._is_same(old, each) for each in menu) for old in end.menu]
        left = sum(is_found or old.id in self._new for old, is_found in zip(end.menu, found, strict=True))
        return any(found) and 2 * sum(found) >= left

    def is_still_there(self) -> bool:
        """Whether the story has any of the choices at which the trail ends."""
        return any(each.id in self._new for each in self._trail.end.menu)

    def _outlook(self, way: Way) -> int:
        return way.cost + _FULL * (len(self._trail.moves) - way.done)

    def _taken(self, before: Way | None, stride: Stride, cost: int) -> Way | None:
        if before is not None and stride.sort == "left out":
            spare = [*before.spare_rolls, *stride.rolls]
            return before._replace(before=before, stride=stride, spare_rolls=spare, cost=cost, done=before.done + 1)
        done, kept, added = (before.done, before.kept, before.added) if before else (0, 0, frozenset[str]())
        seed = f"{self._seed} {stride.throw}" if stride.throw else self._seed
        dice, params = KeptDice(seed, done + (before is not None), () if stride.throw else stride.rolls), None
        if before is None or stride.option is None:
            step = self._campaign.rules.start(dice, None)
        else:
            params = stride.own.params if stride.own and stride.option.takes_text else None
            step = self._campaign.rules.advance(before.step.state, stride.option.action_id, params, dice)
        if dice.made and stride.throw < _THROWS:
            self._offer(before, stride._replace(throw=stride.throw + 1), cost + (2 if stride.throw else _THROW))
        if not isinstance(step, Step):
            if params and stride.own:
                self._offer(before, stride._replace(own=stride.own._replace(params=None)), cost + _CUT)
            return None
        is_own = stride.sort in ("same", "replaced")
        added |= {stride.option.id} if stride.option and stride.sort != "same" else set()
        stride = stride._replace(rolls=dice.made)
        return Way(before, stride, params, step, dice.unused, cost, done + is_own, kept + is_own, added)

    def _go_on(self, way: Way) -> None:
        if not self._is_news(way):
            return
        menu, moves = options_at(self._campaign, way.step.state), self._trail.moves
        if way.done < len(moves):
            own = moves[way.done]
            rolls = [*own.rolls, *self._rolls_cut_from(way.done + 1)]
            for option, sort, cost in self._counterparts(own.option, menu):
                self._offer(way, Stride(sort, option, own, rolls), way.cost + cost)
            cost = _CUT if own.option.id and own.option.id not in self._new else _FULL
            self._offer(way, Stride("left out", None, own, own.rolls), way.cost + cost)
        is_new = len(menu) == 1 or not any(each.id in self._old for each in menu)
        for option in menu:
            made = self._made.get(option.id)
            cost = _OUT_OF_ORDER if made else _NEW_MENU if is_new else _FULL - (option.id not in self._old)
            rolls = [*way.spare_rolls, *(made.rolls if made else ())]
            self._offer(way, Stride("added", option, made, rolls), way.cost + cost)

    def _counterparts(
        self, old: Option, menu: Sequence[Option]
    ) -> Iterator[tuple[Option, Literal["same", "replaced"], int]]:
        for each in menu:
            if self._is_same(old, each):
                yield each, "same", (each.label != old.label) + (each.action_id != old.action_id)
            elif old.id and old.id not in self._new and each.id not in self._old:
                likeness = (
                    1 if each.action_id == old.action_id else SequenceMatcher(None, old.label, each.label).ratio()
                )
                yield each, "replaced", _REPLACED + round(_CUT * (1 - likeness))

    def _is_same(self, old: Option, new: Option) -> bool:
        if not old.id:
            return old.action_id == new.action_id
        return old.id == new.id or (old.id not in self._new and new.id not in self._old and old.label == new.label)

    def _rolls_cut_from(self, start: int) -> list[Roll]:
        """Those of the next moves whose choices are gone, which the move before may now make."""
        following = (self._trail.moves[index] for index in range(start, min(start + 8, len(self._trail.moves))))
        return [
            roll for each in takewhile(lambda move: move.option.id not in self._new, following) for roll in each.rolls
        ]

    def _is_news(self, way: Way) -> bool:
        state, board = way.step.state, self._board
        pair = way.done, *(board.occasion_of(state, each) for each in board.open_choices(state))
        facts, known = {None, *state.variables.items(), *way.added}, self._facts[pair]
        if self._states[pair] >= _STATES_AT_A_PAIR or facts <= known:
            return False
        self._states[pair] += 1
        known |= facts
        return True

    def _offer(self, before: Way | None, stride: Stride, cost: int) -> None:
        done = before.done + (stride.sort != "added") if before else 0
        heapq.heappush(self._waiting, (cost - _PROGRESS * done, next(self._order), cost, before, stride))


def _may_beat(whole: Way, before: Way | None, stride: Stride, cost: int) -> bool:
    lost = (before.done - before.kept if before else 0) + (stride.sort == "left out")
    return cost <= whole.cost + _WORTH_ARRIVING and lost <= whole.done - whole.kept
