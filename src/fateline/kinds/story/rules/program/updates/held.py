"""What a stored game holds, in the names of the program that it is coming to."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from fateline.core.canonical import Json
from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.core.text import Texts
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.expressions import constant_of
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.program.state import Pending, ProgramState, Temps, decode_value, encode_value
from fateline.kinds.story.rules.program.updates import losses
from fateline.kinds.story.rules.program.updates.board import ProgramBoard
from fateline.kinds.story.rules.program.updates.constants import Constants
from fateline.kinds.story.rules.program.updates.menu_starts import MenuStarts
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.program.updates.survey import Survey
from fateline.kinds.story.rules.program.values import Items
from fateline.kinds.story.rules.updates.board import Reached
from fateline.kinds.story.rules.updates.replaying import Replayed, Route
from fateline.kinds.story.rules.updates.standing import Earlier, Standing

Visits: TypeAlias = dict[str, tuple[int, int]]
Sequences: TypeAlias = dict[str, Any]


class Destination(NamedTuple):
    """The program that a game is coming to."""

    survey: Survey
    menu_starts: MenuStarts
    renames: Renames
    texts: Texts
    constants: Constants
    board: ProgramBoard


class Trial(NamedTuple):
    """A menu, as it was worked out from one start."""

    procedure: str
    state: ProgramState
    passed: set[str]
    is_sure: bool
    """Whether that only read the state, and so gave what the story would have offered."""
    tested: frozenset[str] = frozenset()
    """The choices that it surely either passed or went round."""


class _Unsettled(NamedTuple):
    """A value that may have stood for a constant that has changed."""

    stored: Json
    candidates: list[Json] | None


@dataclass
class Held(Route):
    to: Destination
    variables: dict[str, Any] = field(default_factory=dict)
    """Those whose values the player earned."""
    guessed: dict[str, Any] = field(default_factory=dict)
    """Values that stand only if the game's moves cannot be made again."""
    given: dict[str, Any] = field(default_factory=dict)
    """What the author gives a game for the variables that it lacks."""
    doubt: Pinned | None = None
    """Why the game must stay where it is, unless its moves lead to the same game here."""
    visits: Visits = field(default_factory=dict)
    sequences: Sequences = field(default_factory=dict)
    choices: list[Pending] = field(default_factory=list)
    """Those of its menu that are still in the story."""
    place: str | None = None
    turn: int = 0
    seeded: tuple[int, int] | None = None
    earned: tuple[str, ...] = ()
    unlocked: tuple[str, ...] = ()
    ending_id: str | None = None
    converted_at: int | None = None
    gone: Visits = field(default_factory=dict)
    new_items: Collection[str] = ()
    """The items of lists that its own epoch is known not to have had."""
    may_be_stuck: bool = False
    """Whether it can have been left with no choice to take already."""
    unfit: list[str] = field(default_factory=list)
    """The variables whose values have been respelt or retyped, which only a replay can supply."""
    _standing: Standing | None = None
    _unsettled: dict[str, _Unsettled] = field(default_factory=dict)

    def __post_init__(self) -> None:
        linked, values = self.to.survey.linked, self.to.renames.migration.midgame
        self.given = {name: constant_of(value, linked.lists) for name, value in values.items()}

    @abstractmethod
    def counts(self, replayed: ProgramState, *, is_faithful: bool) -> tuple[Visits, Sequences]:
        """Its visits and sequences, with those that it lacks taken from a replay."""

    @abstractmethod
    def missing_temps(self, procedure: str, temps: Temps, names: Iterable[str]) -> Temps:
        """Values for the temps that a frame lacks, where they are known. Raises `GameError` if one is not."""

    @abstractmethod
    def menu_despite_effects(self, found: list[Pending], procedures: Iterable[str]) -> list[Pending] | None:
        """Its menu, where working that out again changes something or rolls dice, and so may give another."""

    @abstractmethod
    def likeliest(self, trials: list[Trial]) -> list[Trial]:
        """Of the menus that were worked out, those at which the game can be standing."""

    def is_sure_of_temps(self) -> bool:
        """Whether its choices have the temps that they were offered with."""
        return True

    @property
    def is_whole(self) -> bool:
        """Whether it has a value for all that it held."""
        return not (self.doubt or self._unsettled)

    def earlier(self) -> Earlier | None:
        """The game on its own epoch, if that is a program and anything is known of it."""
        return None

    def new_places(self) -> Iterable[str]:
        """The places whose visits are read, and that it cannot have counted."""
        return ()

    def has_arrived(self, at: Reached) -> bool:
        state: ProgramState = at.state
        if state.ending_id != self.ending_id:
            return False
        if self.choices:
            return any(each.id in at.passed for each in self.choices) and self.is_in_its_tunnels(state.choices)
        return not any(each.is_open for each in state.choices)

    def has_its_dice(self) -> bool:
        return bool(self.choices) and self.standing().has_its_dice()

    def lacks_values(self) -> bool:
        survey = self.to.survey
        return bool((survey.linked.program.variables.keys() & survey.assigned).difference(self.variables, self.given))

    def waits_at_the_like_of_a_cut_choice(self) -> bool:
        stems = [re.sub(r"-[0-9]+$", "", name.removeprefix(CHOICE)) for name in self.gone]
        return len(self.choices) == 1 and re.sub(r"-[0-9]+$", "", self.choices[0].id) in stems

    def is_a_beat(self, at: Reached) -> bool:
        """Whether a menu has no other choice, open or not."""
        return sum(self.to.survey.linked.choices[name].offer.label is not None for name in at.passed) == 1

    def is_in_its_tunnels(self, menu: Sequence[Pending]) -> bool:
        """Whether a menu was come to by the calls that the game is in, as far as those are still here."""
        tunnels = self.to.survey.linked.tunnels
        own = [{frame.call for frame in each.stack if frame.call in tunnels} for each in self.choices]
        return not menu or any(calls <= {frame.call for frame in each.stack} for calls in own for each in menu)

    def has_lost_a_call(self) -> bool:
        """Then only all of its moves can show that another call of the tunnel is at the same point."""
        return any(frame.call not in self.to.survey.linked.tunnels for each in self.choices for frame in each.stack)

    def standing(self) -> Standing:
        self._standing = self._standing or self._found_standing()
        return self._standing

    def _found_standing(self) -> Standing:
        flow, waits_at = self.to.board.flow, self.to.board.waits_at(self.choices)
        taken = {place.removeprefix(CHOICE) for place in self.visits if place.startswith(CHOICE)}
        waiting = {each.id for each in self.choices}
        return Standing(flow, waits_at, waiting, taken, self.visits, self.earlier())

    def differing(self, again: ProgramState) -> list[str]:
        """The variables that it earned, and that a replay leaves with other values."""
        return [name for name, value in self.variables.items() if not self._is_kept(value, again.variables[name])]

    def _is_kept(self, value: object, replayed: object) -> bool:
        """A list may gain items that did not exist before."""
        if self.new_items and isinstance(replayed, Items):
            replayed = Items(tuple(each for each in replayed.items if each.id not in self.new_items))
        return is_same(value, replayed)

    def with_new_items(self, others: Mapping[str, Any]) -> dict[str, Any]:
        """Its variables. Each list has the new items that it has among these others, if they agree on the rest."""
        own = self.variables
        return {name: others[name] if self._is_kept(value, others[name]) else value for name, value in own.items()}

    def settle_names(self, replayed: Replayed | None) -> None:
        """Where a value may have stood for a constant that has changed, only a replay can tell."""
        for name, (stored, candidates) in self._unsettled.items():
            now = replayed and encode_value(replayed.at.state.variables[name])
            if replayed is None or candidates is not None:
                is_known = replayed is not None and not replayed.has_skipped and now in (candidates or ())
            else:
                is_known = now == stored or (not replayed.has_skipped and self.to.constants.is_named(name, now))
            if not is_known:
                raise losses.meaning(name)
            self.variables[name] = decode_value(now, self.to.survey.linked)

    def require_no_guess(self, standing: Standing) -> None:
        """A move that cannot be made again may have earned a value that nothing assigns now."""
        linked = self.to.survey.linked
        for name, value in self.guessed.items():
            initial = constant_of(linked.program.variables[name].initial, linked.lists)
            if not is_same(value, initial) and standing.can_read(f"var.{name}"):
                raise Pinned(f"it is not known whether it earned the value of {quoted(name)}")

    def follow_name(self, name: str, data: Json, stood_for: Sequence[str] | None) -> list[Json]:
        """A variable's stored value, as the constant that it stood for now is. Empty if `settle_names` must tell."""
        linked = self.to.survey.linked
        candidates = self.to.constants.candidates(name, data, stood_for)
        initial = encode_value(constant_of(linked.program.variables[name].initial, linked.lists))
        if candidates is not None and data == initial and data not in candidates:
            candidates.append(data)
        if candidates is not None and len(candidates) == 1:
            return candidates
        self._unsettled[name] = _Unsettled(data, candidates)
        self.given.pop(name, None)
        return []

    def take_variable(self, name: str, value: Any, *, is_earned: bool, fits: bool = True) -> None:
        """Unless it `is_earned`, the value is a guess."""
        self.given.pop(name, None)
        if not fits:
            self.doubt = self.doubt or losses.value(name)
            self.unfit.append(name)
        elif not is_earned:
            self.guessed[name] = value
        elif self.variables.setdefault(name, value) != value:
            raise Pinned(f"two variables with different values would both become {quoted(name)}")
        elif type(value) in (int, float) and not _is_within(value, self.to.survey.linked.program.variables[name]):
            raise losses.value(name)

    def given_temps(self, procedure: str, names: Iterable[str]) -> Temps:
        """Those of these temps to which the author gives a value."""
        values, lists = self.to.renames.migration.midgame_temps.get(procedure, {}), self.to.survey.linked.lists
        return {name: constant_of(values[name], lists) for name in names if name in values}

    def name_of(self, variable: str) -> str | None:
        name = self.to.renames.variable(variable)
        if name is not None and name not in self.to.survey.linked.program.variables:
            raise losses.variable(name)
        return name

    def take_progress(self, unlocked: Iterable[str], earned: Iterable[str], ending_id: str | None) -> None:
        renames = self.to.renames
        known = renames.declared["achievement_map"]
        self.unlocked = tuple(dict.fromkeys(filter(None, map(renames.achievement, unlocked))))
        if gone := next((name for name in self.unlocked if name not in known), None):
            raise losses.achievement(gone)
        waiting = dict.fromkeys(filter(None, map(renames.achievement, earned)))
        self.earned = tuple(name for name in waiting if name in known and name not in self.unlocked)
        self.ending_id = ending_id and renames.ending(ending_id)
        if self.ending_id is not None and self.ending_id not in renames.declared["ending_map"]:
            raise Pinned(f"the ending {quoted(self.ending_id)} no longer exists")

    def take_visits(self, visits: Mapping[str, tuple[int, int]], was_counted: Iterable[str] | None) -> None:
        """`was_counted` are the places whose visits its own epoch read, if that is known."""
        renames = self.to.renames
        for old, (count, turn) in visits.items():
            if (place := renames.place(old)) is not None:
                before = self.visits.get(place, (0, 0))
                self.visits[place] = before[0] + count, max(before[1], turn)
            elif old.startswith(CHOICE):
                self.gone[old] = count, turn
        now = {old: renames.place(old) for old in was_counted or ()}
        lost = min((old for old, place in now.items() if place is None and old in visits), default=None)
        if lost is not None and not self.to.survey.counted <= set(now.values()):
            self.doubt = self.doubt or losses.visits(lost.removeprefix(CHOICE))

    def take_sequence(self, old_name: str, position: int | tuple[int, ...]) -> None:
        name = self.to.renames.sequence(old_name)
        step = self.to.survey.linked.sequences.get(name or "")
        if step is None or isinstance(position, tuple) != ("shuffle" in step.manner):
            return
        if isinstance(position, tuple):
            position = tuple(each for each in position if each < step.count)
            position = () if step.manner == "shuffle" and len(position) == step.count else position
        self.sequences[step.id] = position


def is_same(one: object, other: object) -> bool:
    """A list's items are known by their names, and a built string by its words."""
    if isinstance(one, Items) and isinstance(other, Items):
        return set(one.items) == set(other.items)
    return one == other


def _is_within(value: float, variable: model.Variable) -> bool:
    return (variable.min is None or variable.min <= value) and (variable.max is None or value <= variable.max)
