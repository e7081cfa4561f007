"""What a stored game holds, in the names of the program that it is coming to."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from fateline.core.findings import quoted
from fateline.core.reasons import GameError
from fateline.core.text import Texts
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.state import Pending, ProgramState, Temps
from fateline.kinds.story.rules.program.updates.menu_starts import MenuStarts
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.program.updates.survey import Survey

Visits: TypeAlias = dict[str, tuple[int, int]]
Sequences: TypeAlias = dict[str, Any]


class Destination(NamedTuple):
    """The program that a game is coming to."""

    survey: Survey
    menu_starts: MenuStarts
    renames: Renames
    texts: Texts


class Trial(NamedTuple):
    """A menu, as it was worked out from one start."""

    procedure: str
    state: ProgramState
    passed: set[str]
    is_sure: bool
    """Whether that only read the state, and so gave what the story would have offered."""


def pinned(why: str) -> GameError:
    return GameError("content_incompatible", why)


@dataclass
class Held(ABC):
    to: Destination
    variables: dict[str, Any] = field(default_factory=dict)
    """Those whose values the player earned."""
    guessed: dict[str, Any] = field(default_factory=dict)
    """Values that stand only if the game's moves cannot be made again."""
    doubt: str | None = None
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
    may_be_stuck: bool = False
    """Whether it can have been left with no choice to take already."""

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

    def take_variable(self, old_name: str, value: Any, *, was_assigned: bool | None, doubt: str | None = None) -> None:
        """`was_assigned` says whether its own epoch could change it, if that is known."""
        name = self.name_of(old_name)
        if name is None or was_assigned is False:
            return
        if doubt is not None:
            self.doubt = self.doubt or f"the variable {quoted(name)} {doubt}"
        elif was_assigned is None and name not in self.to.survey.assigned:
            self.guessed[name] = value
        elif self.variables.setdefault(name, value) != value:
            raise pinned(f"two variables with different values would both become {quoted(name)}")
        elif type(value) in (int, float) and not _is_within(value, self.to.survey.linked.program.variables[name]):
            raise pinned(f"the variable {quoted(name)} can no longer hold its value")

    def name_of(self, variable: str) -> str | None:
        name = self.to.renames.variable(variable)
        if name is not None and name not in self.to.survey.linked.program.variables:
            raise pinned(f"the variable {quoted(name)} no longer exists")
        return name

    def take_progress(self, unlocked: Iterable[str], earned: Iterable[str], ending_id: str | None) -> None:
        renames = self.to.renames
        known = renames.declared["achievement_map"]
        self.unlocked = tuple(dict.fromkeys(filter(None, map(renames.achievement, unlocked))))
        if gone := next((name for name in self.unlocked if name not in known), None):
            raise pinned(f"the achievement {quoted(gone)} no longer exists")
        waiting = dict.fromkeys(filter(None, map(renames.achievement, earned)))
        self.earned = tuple(name for name in waiting if name in known and name not in self.unlocked)
        self.ending_id = ending_id and renames.ending(ending_id)
        if self.ending_id is not None and self.ending_id not in renames.declared["ending_map"]:
            raise pinned(f"the ending {quoted(self.ending_id)} no longer exists")

    def take_visits(self, visits: Mapping[str, tuple[int, int]], was_counted: Iterable[str] | None) -> None:
        """`was_counted` are the places whose visits its own epoch read, if that is known."""
        renames = self.to.renames
        for old, (count, turn) in visits.items():
            if (place := renames.place(old)) is not None:
                before = self.visits.get(place, (0, 0))
                self.visits[place] = before[0] + count, max(before[1], turn)
        now = {old: renames.place(old) for old in was_counted or ()}
        lost = min((old for old, place in now.items() if place is None and old in visits), default=None)
        if lost is not None and not self.to.survey.counted <= set(now.values()):
            self.doubt = self.doubt or f"the visits to {quoted(lost)} would be forgotten"

    def take_sequence(self, old_name: str, position: int | tuple[int, ...]) -> None:
        name = self.to.renames.sequence(old_name)
        step = self.to.survey.linked.sequences.get(name or "")
        if step is None or isinstance(position, tuple) != ("shuffle" in step.manner):
            return
        if isinstance(position, tuple):
            position = tuple(each for each in position if each < step.count)
            position = () if step.manner == "shuffle" and len(position) == step.count else position
        self.sequences[step.id] = position


def _is_within(value: float, variable: model.Variable) -> bool:
    return (variable.min is None or variable.min <= value) and (variable.max is None or value <= variable.max)
