"""A game that was stored by another epoch of a program."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from fateline.core.canonical import Json
from fateline.core.findings import quoted
from fateline.core.reasons import GameError
from fateline.kinds.story.rules.pieces import PIECES, is_sound, string_of
from fateline.kinds.story.rules.program.expressions import constant_of
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.model import MAX_DEPTH, TOP, wording_of
from fateline.kinds.story.rules.program.state import (
    Frame,
    Pending,
    ProgramState,
    StoredProgramState,
    Temps,
    decode_value,
)
from fateline.kinds.story.rules.program.updates.held import Destination, Held, Sequences, Trial, Visits, pinned
from fateline.kinds.story.rules.program.updates.survey import Survey
from fateline.kinds.story.rules.program.values import Ref, Text

SLIPPED = "the choices at which it waits now stand at another point of the story"
_CANNOT_HOLD = "can no longer hold its value"


class HeldByProgram(Held):
    def __init__(self, stored: StoredProgramState, to: Destination, previous: Survey | None) -> None:
        """Raises `GameError` if no replay could mend what the update takes away."""
        super().__init__(to, turn=stored.turn, seeded=stored.seeded, converted_at=stored.converted_at)
        self._previous, self._linked = previous, to.survey.linked
        self.lost_temps: set[str] = set()
        """Those whose values name something that is gone."""
        self._unset: set[str] = set()
        """The temps that its own epoch could have read, though they had not been set."""
        self.place = to.renames.place(stored.place)
        self.may_be_stuck = all(each.locked for each in stored.choices)
        for name, data in sorted(stored.variables.items()):
            self._take_variable(name, data)
        self.take_progress(stored.unlocked_achievements, stored.earned, stored.ending_id)
        self.take_visits(stored.visits, previous.counted if previous else None)
        for name, position in stored.sequences.items():
            self.take_sequence(name, position)
        self._take_choices(stored)
        if stored.choices and not self.choices:
            raise pinned(f"the choices at which it waits in {quoted(stored.place or 'the opening')} no longer exist")

    def counts(self, replayed: ProgramState, *, is_faithful: bool) -> tuple[Visits, Sequences]:
        if self._previous is None:
            return (replayed.visits | self.visits, replayed.sequences | self.sequences) if is_faithful else self._own
        places, sequences = self._known
        return (
            {name: each for name, each in replayed.visits.items() if name not in places} | self.visits,
            {name: each for name, each in replayed.sequences.items() if name not in sequences} | self.sequences,
        )

    def missing_temps(self, procedure: str, temps: Temps, names: Iterable[str]) -> Temps:
        for name in names:
            is_old = self._previous is None or name in self._previous.temps(procedure)
            is_unset = name in self._unset or (is_old and self.to.survey.may_be_unset(name, procedure))
            if name in self.lost_temps or not is_unset:
                raise pinned(f"it has no value for the temp or parameter {quoted(name)}")
        return {}

    def menu_despite_effects(self, found: list[Pending], procedures: Iterable[str]) -> list[Pending] | None:
        if self._previous is None:
            is_same = [each.id for each in found] == [each.id for each in self.choices]
        else:
            is_same = all(self._previous.logic.get(name) == self.to.survey.logic[name] for name in procedures)
        return self.choices if is_same and all(map(self._has_its_label, self.choices)) else None

    def likeliest(self, trials: list[Trial]) -> list[Trial]:
        trials = [trial for trial in trials if all(each.id in trial.passed for each in self.choices)]
        trials = [each for each in trials if each.state.place == self.place] or trials
        passed = {self._linked.places[place].procedure for place, (_, turn) in self.visits.items() if turn == self.turn}
        passed |= {self._linked.choices[each.id].source.procedure for each in self.choices}
        return [each for each in trials if each.procedure in passed or each.procedure in (self.place, TOP)] or trials

    @property
    def _own(self) -> tuple[Visits, Sequences]:
        return self.visits, self.sequences

    @cached_property
    def _known(self) -> tuple[set[str | None], set[str | None]]:
        """The places and sequences that its own epoch had."""
        assert self._previous is not None
        old, renames = self._previous.linked, self.to.renames
        return set(map(renames.place, old.places)), set(map(renames.sequence, old.sequences))

    def _has_its_label(self, choice: Pending) -> bool:
        offer = self._linked.choices[choice.id].offer
        wording = wording_of(offer)
        if wording is None or (offer.locked is None and not choice.is_open):
            return False
        if choice.label is None:
            return not wording.args
        pieces = (choice.label.args or {}).get(PIECES)
        if not is_sound({PIECES: pieces}):
            return False
        own = [piece for piece in pieces or () if piece.get("line") == wording.key]
        return self._previous is not None or any(piece.get("args", {}).keys() == wording.args.keys() for piece in own)

    def _take_variable(self, old_name: str, data: Json) -> None:
        name, previous = self.name_of(old_name), self._previous
        was_assigned = old_name in previous.assigned if previous else None
        if name is None or was_assigned is False:
            return
        try:
            value = self._value(data)
        except GameError:
            raise pinned(f"the variable {quoted(name)} holds {_described(data)} that no longer exists") from None
        is_retyped = previous and _sort(previous.linked, old_name) is type(value) is not _sort(self._linked, name)
        doubt = _CANNOT_HOLD if is_retyped or self._is_stale(value) else None
        self.take_variable(old_name, value, was_assigned=was_assigned, doubt=doubt)

    def _value(self, data: Json) -> Any:
        """Raises `GameError` if it names something that is gone."""
        renames, linked = self.to.renames, self._linked
        match data:
            case {"list": list(items)}:
                data = {"list": [renames.item(str(each)) for each in items]}
            case {"empty": list(names)}:
                data = {
                    "empty": [now for each in names if (now := renames.variable(str(each))) in linked.lists.families]
                }
            case {"divert": str(place)}:
                data = {"divert": renames.place(place)}
        return decode_value(data, linked)

    def _is_stale(self, value: object) -> bool:
        """Whether it is a string that the story no longer spells that way."""
        if type(value) is Text:
            return string_of(value.parts, self.to.texts) != value or not all(map(self._is_current, value.parts))
        return isinstance(value, str) and not self._is_current(value)

    def _is_current(self, part: Json) -> bool:
        return not isinstance(part, str) or part in self.to.survey.strings

    def _take_choices(self, stored: StoredProgramState) -> None:
        frames: list[tuple[Temps, tuple[Frame, ...]]] = []
        for frame in stored.frames:
            stack: tuple[Frame, ...] = ()
            if frame.on is not None:
                if frame.on >= len(frames) or frame.call is None or len(frames[frame.on][1]) >= MAX_DEPTH:
                    raise GameError("invalid_state", "its tunnels are malformed")
                call = self.to.renames.tunnel(frame.call)
                if call is None:
                    self.doubt = self.doubt or f"the call of the tunnel {quoted(frame.call)} no longer exists"
                stack = (*frames[frame.on][1], Frame(call or frame.call, frames[frame.on][0]))
            frames.append((self._temps(frame.temps, len(stack)), stack))
        slipped = 0
        for each in stored.choices:
            if each.frame >= len(frames):
                raise GameError("invalid_state", "its choices are malformed")
            name = self.to.renames.choice(each.id)
            if name is not None:
                temps, stack = frames[each.frame]
                self.choices.append(Pending(name, each.label, not each.locked, self._own_temps(each.id, temps), stack))
                if self._previous is not None:
                    self._compare(self._previous, each.id, self.choices[-1])
                    slipped += self.to.survey.has_slipped(name, self._previous, each.id)
        if slipped and slipped == len(self.choices):
            raise pinned(SLIPPED)

    def _temps(self, stored: dict[str, Json], depth: int) -> Temps:
        temps = {}
        for name, data in stored.items():
            try:
                value = self._ref(name, data, depth) if isinstance(data, dict) and "ref" in data else self._value(data)
            except GameError:
                self.lost_temps.add(name)
            else:
                if self._is_stale(value) or (type(value) is not Ref and self._has_become_a_ref(name)):
                    self.lost_temps.add(name)
                else:
                    temps[name] = value
        return temps

    def _ref(self, name: str, data: dict[str, Json], depth: int) -> Ref:
        frame = data.get("frame")
        target = str(data["ref"]) if frame is not None else self.name_of(str(data["ref"]))
        is_sound = frame is None or (type(frame) is int and 0 <= frame <= depth)
        if target is None or not is_sound or name not in self._linked.refs:
            raise GameError("invalid_state")
        return Ref(target, frame)

    def _has_become_a_ref(self, name: str) -> bool:
        return self._previous is not None and name in self._linked.refs - self._previous.linked.refs

    def _own_temps(self, old_choice: str, temps: Temps) -> Temps:
        """A divert leaves the temps of the knots before in the frame, and a new temp may have such a name."""
        if self._previous is None or not temps or any(type(value) is Ref for value in temps.values()):
            return temps
        old = self._previous.temps(self._previous.linked.choices[old_choice].source.procedure)
        return {name: value for name, value in temps.items() if name in old or name not in self._new_temps(old_choice)}

    def _new_temps(self, old_choice: str) -> set[str]:
        return self.to.survey.temps(self._linked.choices[str(self.to.renames.choice(old_choice))].source.procedure)

    def _compare(self, previous: Survey, old_choice: str, choice: Pending) -> None:
        old, new = previous.linked, self._linked
        body = old.choices[old_choice].body
        if not choice.stack and new.may_leave(new.choices[choice.id].body) and not old.may_leave(body):
            self.doubt = self.doubt or f"the choice {quoted(choice.id)} is now in a tunnel that it did not call"
        self._unset |= previous.live(body) - choice.temps.keys()
        for call, temps in choice.stack:
            if call in old.tunnels and (back := old.tunnels[call].after) is not None:
                self._unset |= previous.live(back) - temps.keys()


def _sort(linked: Linked, variable: str) -> type:
    return type(constant_of(linked.program.variables[variable].initial, linked.lists))


def _described(data: Json) -> str:
    return "a divert to a place" if isinstance(data, dict) and "divert" in data else "an item of a list"
