"""What lies behind a game and ahead of it in a new epoch, and what that allows where no replay can vouch for it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.rules.updates.flow import (
    CUT_OFF,
    DICE,
    LATER,
    PASSAGE,
    THE_OPENING,
    Flow,
    Gain,
    Vertex,
    Writers,
)
from fateline.kinds.story.rules.updates.outline import Layout

_Move: TypeAlias = tuple[str | None, int]
"""A choice, and how many tunnels with choices of their own have returned since."""
_Sites: TypeAlias = Counter[tuple[_Move, Gain]]
"""The writes to one variable, by their move and their gain."""
_Renamer: TypeAlias = Callable[[str], str | None]


class Earlier(NamedTuple):
    """The game on its own epoch, under today's names. A choice that is gone is None."""

    ahead: set[str | None]
    beyond: set[str | None]
    way: set[str | None]
    writers: dict[str | None, _Sites]
    known: set[str | None]
    """The choices that it is known to have had."""

    @classmethod
    def of(
        cls, layout: Layout, choice: _Renamer, variable: _Renamer, place: _Renamer, heir: _Renamer | None = None
    ) -> "Earlier":
        """`heir` gives, for a choice that is gone, another that stands for its menu."""
        ahead, writers = set(map(choice, layout.ahead)), dict[str | None, _Sites]()
        for name, sites in layout.writers.items():
            now = name if name.startswith(DICE) else variable(name)
            now = f"{PASSAGE}{place(name.removeprefix(PASSAGE))}" if name.startswith(PASSAGE) else now
            writers.setdefault(now, Counter()).update(_sites(sites, choice))
        beyond, way = (set(map(heir or choice, each)) for each in (layout.ahead[: layout.beyond], layout.way))
        return cls(ahead, beyond, way, writers, ahead.union(map(choice, layout.others)) - {None})


def _sites(writers: Writers, choice: _Renamer = str) -> _Sites:
    found: _Sites = Counter()
    for key, gains in writers.items():
        name = key.rstrip(LATER)
        move = None if name == CUT_OFF else name and choice(name), len(key) - len(name)
        found.update((move, gain) for gain in gains)
    return found


def _moves(sites: _Sites, gains: Collection[Gain] | None = None) -> Counter[_Move]:
    return Counter(move for move, gain in sites.elements() if gains is None or gain in gains)


@dataclass
class Standing:
    flow: Flow
    waits_at: Collection[Vertex]
    """Its menu, and where its tunnels return to."""
    waiting: Collection[str]
    taken: Collection[str]
    visited: Collection[str]
    earlier: Earlier | None

    def can_read(self, field: str) -> bool:
        return not self._ahead.isdisjoint(self.flow.reads.get(field, ()))

    def require_values(self, variables: Iterable[str], advice: Callable[[str], str]) -> None:
        """The starting value will do for a variable that the game lacks, unless it may have been set on the way."""
        for name in variables:
            if any(each.at in self._passed for each in self.flow.writes.get(name, ())) and self.can_read(f"var.{name}"):
                why = f"its choices cannot all be made again, so the value of the new {quoted(name)} is unknown"
                raise Pinned(why, advice=advice(name), at=(*CONTENT, "variables", name))

    def require_counts(self, places: Iterable[str], advice: Callable[[str], str]) -> None:
        """Likewise for the visits to places that are new."""
        for name in places:
            if self.can_read(f"visited.{name}") and self.flow.places.get(name) in self._passed:
                why = f"its choices cannot all be made again, so its visits to {quoted(name)} are unknown"
                raise Pinned(why, advice=advice(name))

    def require_the_same_order(self) -> None:
        """No part of the story has changed sides with the player."""
        was_ahead = self.earlier.ahead if self.earlier else ()
        for name, each in self.flow.choices.items():
            is_ahead = each.body in self._ahead
            is_forced_on_it = each.body in self._unavoidable if self.earlier else each.body not in self._behind
            if is_ahead and name in self.taken and name not in was_ahead and is_forced_on_it:
                raise self._reordered(name, is_ahead=True)
            if not is_ahead and name in was_ahead and name not in self.taken and each.body in self._behind:
                raise self._reordered(name, is_ahead=False)
        self.require_no_swap()

    def require_no_swap(self) -> None:
        """The same within a loop or a tunnel, where all is both ahead and behind."""
        if self.earlier is not None:
            for name in filter(self.earlier.beyond.__contains__, self.flow.way_to(self.waiting)):
                raise self._reordered(name, is_ahead=False)
            for name in sorted(self.flow.only_through(self.waiting) & self.earlier.way):
                raise self._reordered(name, is_ahead=True)

    def require_unmoved_writes(self, variables: Iterable[str], *, only_across: bool = False) -> None:
        """No change to one of these variables has gone from one move to another, to be made twice or never.

        With `only_across`, that is between a choice that the player has made and one that lies ahead.
        """
        for name in variables if self.earlier else ():
            before, now = self._sites_of(name)
            # A write is followed by its gain, and also whatever that is, in case it was changed as it was moved.
            pairs = [(_moves(before), _moves(now))]
            pairs += [(_moves(before, [gain]), _moves(now, [gain])) for _, gain in before - now]
            has_moved = any(self._has_crossed(*pair, only_across) for pair in pairs)
            if has_moved and (name.startswith(PASSAGE) or self.can_read(f"var.{name}")):
                raise self._moved(name)

    def is_newly_set(self, variable: str) -> bool:
        """Whether nothing on the game's way changed a variable, so that it earned no value, and something does now."""
        before = (choice for choice, _ in _moves(self._sites_of(variable)[0]))
        is_untouched = self.earlier is not None and all(choice and choice not in self.taken for choice in before)
        return is_untouched and any(each.at in self._passed for each in self.flow.writes.get(variable, ()))

    def has_its_dice(self) -> bool:
        """Whether the moves that it made roll what they rolled, so that its seed gives the same again."""
        names = [*self.flow.writes, *self.earlier.writers] if self.earlier else []
        for name in {each for each in names if each and each.startswith(DICE)}:
            before, now = map(_moves, self._sites_of(name))
            moves = (before - now) | (now - before)
            if any(not choice or choice in self.taken or self._is_a_new_beat(choice) for choice, _ in moves):
                return False
        return self.earlier is not None

    def _is_a_new_beat(self, choice: str) -> bool:
        return (
            choice not in self._old and choice in self.flow.choices and self.flow.choices[choice].body in self._passed
        )

    def has_lost_a_write(self, variable: str) -> bool:
        """Whether a move that it made changes a variable less often than it did."""
        before, now = map(_moves, self._sites_of(variable))
        return any(not choice or choice in self.taken for choice, _ in before - now)

    def _sites_of(self, variable: str) -> tuple[_Sites, _Sites]:
        before = self.earlier.writers.get(variable) if self.earlier else None
        return before or Counter(), _sites(self.flow.writers(variable))

    def _has_crossed(self, before: Counter[_Move], now: Counter[_Move], only_across: bool) -> bool:
        left, came = ({choice for choice, _ in moves} for moves in (before - now, now - before))
        made = {each for each in left | came if each == THE_OPENING or each in self.taken}
        unmade = ((left | came) - made) & self._old
        if only_across:
            ahead = {
                each for each in unmade if each in self.flow.choices and self.flow.choices[each].body in self._ahead
            }
            return bool((left & made and came & ahead) or (left & ahead and came & made))
        return bool(left and came and (made or (unmade and unmade != left | came)))

    def _reordered(self, choice: str, *, is_ahead: bool) -> Pinned:
        why = f"the choice {quoted(choice)} now lies {'ahead of it again' if is_ahead else 'behind it, unmade'}"
        return Pinned(why, advice="keep the two parts in their old order", is_local=True)

    def require_unmoved_passages(self, places: Iterable[str]) -> None:
        """Likewise, for text that would be read twice or never."""
        self.require_unmoved_writes([PASSAGE + place for place in places if PASSAGE + place in self.flow.writes])

    def require_no_sign_of_a_move(self, name: str, held: object, replayed: object, initial: object) -> None:
        """If nothing is known of its epoch, a value that is one write away from the replay's may be a moved reward."""
        gap = held - replayed if type(held) is int and type(replayed) is int else None
        for at, gain in self.flow.writes.get(name, ()) if self.can_read(f"var.{name}") else ():
            is_lost = at in self._passed and (held == initial or (isinstance(gain, int) and -gain == gap))
            is_repeated = gain is not None and gain == gap and at in self._ahead and at not in self._behind
            if is_lost or is_repeated:
                raise self._moved(name)

    def _moved(self, name: str) -> Pinned:
        if name.startswith(PASSAGE):
            why = f"{quoted(name.removeprefix(PASSAGE))} has moved across a choice, so it would be read twice or never"
            return Pinned(why, advice="keep the two parts in their old order", is_local=True)
        why = f"a change to {quoted(name)} has moved across a choice, so it would be made twice or never"
        advice = "leave the change where it was"
        return Pinned(why, advice=advice, at=(*CONTENT, "variables", name))

    @cached_property
    def _old(self) -> set[str | None]:
        return self.earlier.known if self.earlier else set()

    @cached_property
    def _ahead(self) -> set[Vertex]:
        return self.flow.after([*self.waits_at, *self.flow.always])

    @cached_property
    def _unavoidable(self) -> set[Vertex]:
        """What lies ahead without a choice that has been added to a menu."""
        choices = self.flow.choices
        old_menus = {each.menu for name, each in choices.items() if name in self._old}
        added = {each.body for name, each in choices.items() if name not in self._old and each.menu in old_menus}
        return self.flow.after(self.waits_at, barred=added)

    @cached_property
    def _behind(self) -> set[Vertex]:
        return self.flow.before(self.flow.choices[name].body for name in self.waiting if name in self.flow.choices)

    @cached_property
    def _passed(self) -> set[Vertex]:
        """All that the player can have come through: not a choice that they passed over, or had no need of."""
        flow, choices = self.flow, self.flow.choices
        settled = {choices[name].menu for name in (*self.taken, *self.waiting) if name in choices}
        barred = {
            each.body
            for name, each in choices.items()
            if name not in self.taken and (name in self._old or each.menu in settled)
        }
        been = [flow.places[name] for name in self.visited if name in flow.places]
        return flow.after(
            [flow.start, *been, *(choices[name].body for name in self.taken if name in choices)], barred=barred
        )
