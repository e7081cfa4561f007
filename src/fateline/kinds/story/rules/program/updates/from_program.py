"""A game that was stored by another epoch of a program."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cached_property
from operator import eq
from typing import Any, NamedTuple

from fateline.core.canonical import Json
from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.core.reasons import GameError
from fateline.kinds.story.rules.pieces import PIECES, is_sound, string_of
from fateline.kinds.story.rules.program.expressions import constant_of
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.model import CHOICE, MAX_DEPTH, TOP, wording_of
from fateline.kinds.story.rules.program.state import (
    Frame,
    Pending,
    ProgramState,
    StoredFrame,
    StoredProgramState,
    Temps,
    decode_value,
)
from fateline.kinds.story.rules.program.updates import losses
from fateline.kinds.story.rules.program.updates.constants import TEMP
from fateline.kinds.story.rules.program.updates.held import Destination, Held, Sequences, Trial, Visits
from fateline.kinds.story.rules.program.updates.survey import Survey
from fateline.kinds.story.rules.program.values import Ref, Text
from fateline.kinds.story.rules.updates.board import Reached
from fateline.kinds.story.rules.updates.outline import Layout
from fateline.kinds.story.rules.updates.standing import Earlier

_REPEAT = re.compile(r"/[0-9]+$")


class Origin(NamedTuple):
    """What is known of a game's own epoch, from that epoch or from the outline in a save."""

    fixed: Collection[str]
    counted: Collection[str]
    items: Collection[str]
    threads: str
    layout: Callable[[], Layout]


class HeldByProgram(Held):
    def __init__(
        self, stored: StoredProgramState, to: Destination, previous: Survey | None, origin: Origin | None
    ) -> None:
        """`previous` is its own epoch's. Raises `Pinned` if no replay could mend what it would lose."""
        super().__init__(to, turn=stored.turn, seeded=stored.seeded, converted_at=stored.converted_at)
        self._stored, self._previous, self._origin, self._linked = stored, previous, origin, to.survey.linked
        self._lost_temps: set[str] = set()
        """Those whose values name something that is gone."""
        self._unset: set[str] = set()
        """The temps that its own epoch could have read, though they had not been set."""
        self.place = to.renames.place(stored.place)
        self.may_be_stuck = all(each.locked for each in stored.choices)
        for name, data in sorted(stored.variables.items()):
            self._take_variable(name, data)
        self.take_progress(stored.unlocked_achievements, stored.earned, stored.ending_id)
        self._take_choices(stored)
        if stored.choices and not self.choices:
            raise losses.menu(stored.place, stored.choices[0].id)
        self._visits = {
            name: each for name, each in (stored.gone or {}).items() if each[1] <= stored.turn
        } | stored.visits
        self.has_its_threads = to.survey.threads == (origin.threads if origin else "")
        self.new_items = self._linked.lists.by_id.keys() - set(map(to.renames.item, origin.items)) if origin else ()
        self.take_visits(self._visits, origin.counted if origin else None)
        for name, position in stored.sequences.items():
            self.take_sequence(name, position)

    @property
    def is_whole(self) -> bool:
        return super().is_whole and not self._lost_temps

    def meant(self, at: Reached, action_id: str, mark: Hashable) -> Pending | None:
        state: ProgramState = at.state
        choice, ids = self.to.board.find(state, action_id), self._ids_by_name.get(_REPEAT.sub("", action_id))
        if isinstance(mark, tuple) and ids:
            twins = (each for each in state.choices if each.id in ids and each.is_open and self._owes(state, each.id))
            return next((each for each in twins if _fits(mark, self.to.board.mark_of(state, each))), None)
        if ids and (choice is None or choice.id not in ids):
            choice = next((c for c in state.choices if c.id in ids and c.is_open and self._owes(state, c.id)), choice)
        return choice if choice is not None and self._owes(state, choice.id) else None

    def may_pass(self, at: Reached, choice: Pending) -> bool:
        if self._owes(at.state, choice.id):
            return True
        is_waiting = any(each.id == choice.id for each in self.choices) and self.is_in_its_tunnels([choice])
        is_passed_over = CHOICE + choice.id not in self.visits and CHOICE + choice.id in self._known[0]
        return self.is_a_beat(at) and not (is_waiting or is_passed_over)

    def may_skip(self, at: Reached, action_id: str) -> bool:
        return True  # Its counts tell afterwards whether a choice was left out.

    def was_followed(self, at: Reached) -> bool:
        made = (place.removeprefix(CHOICE) for place in self.visits if place.startswith(CHOICE))
        owed = [self._linked.choices[name] for name in made if self._owes(at.state, name)]
        return not any(each.offer.label and each.body in self.to.survey.reached for each in owed)

    def is_all_of(self, at: Reached) -> bool:
        again: ProgramState = at.state
        menus = ([(each.id, each.temps, each.stack) for each in menu] for menu in (self.choices, again.choices))
        has_its_values = not (self.lacks_values() or self.new_items or self.differing(again))
        return has_its_values and eq(*menus) and (self.visits, self.sequences) == (again.visits, again.sequences)

    def _owes(self, again: ProgramState, choice: str) -> bool:
        """Whether the player made a choice more often than a replay has so far."""
        place = CHOICE + choice
        return place in self.visits and (place not in again.visits or again.visits[place][0] < self.visits[place][0])

    @cached_property
    def _ids_by_name(self) -> dict[str, set[str]]:
        """The choices that it has made, by each name that its log can have for them."""
        found, renames = defaultdict(set), self.to.renames
        old = self._previous.linked.choices if self._previous else {}
        for name in (place.removeprefix(CHOICE) for place in self._visits if place.startswith(CHOICE)):
            if (now := renames.choice(name)) is not None:
                label = old[name].name if name in old else None
                for each in (name.rpartition(".")[2], CHOICE + name, label, self._linked.choices[now].name):
                    found[str(each)].add(now)
        for was in renames.migration.place_map:
            if (now := renames.choice(was)) is not None:
                found[was.rpartition(".")[2]].add(now)
        return found

    def earlier(self) -> Earlier | None:
        origin, renames = self._origin, self.to.renames
        if origin is None:
            return None
        return Earlier.of(origin.layout(), renames.choice, renames.variable, renames.place)

    def new_places(self) -> Iterable[str]:
        return sorted(self.to.survey.counted - self._known[0]) if self._origin else ()

    def counts(self, replayed: ProgramState, *, is_faithful: bool) -> tuple[Visits, Sequences]:
        places, sequences = (set(), set()) if is_faithful else self._known
        visits = {name: each for name, each in replayed.visits.items() if name not in places}
        positions = {name: each for name, each in replayed.sequences.items() if name not in sequences}
        for name, own in self.visits.items():
            again = replayed.visits.get(name, (0, 0))
            visits[name] = again if again[0] == own[0] or (is_faithful and again[0] > own[0]) else own
        for name, position in self.sequences.items():
            is_behind = is_faithful and isinstance(position, int) and position < positions.get(name, 0)
            positions[name] = positions[name] if is_behind else position
        return visits, positions

    def missing_temps(self, procedure: str, temps: Temps, names: Iterable[str]) -> Temps:
        for name in names:
            is_old = self._previous is None or name in self._previous.temps(procedure)
            is_unset = name in self._unset or (is_old and self.to.survey.may_be_unset(name, procedure))
            if name in self._lost_temps or not is_unset:
                raise losses.temp(name, procedure)
        return {}

    def menu_despite_effects(self, found: list[Pending], procedures: Iterable[str]) -> list[Pending] | None:
        is_same = [each.id for each in found] == [each.id for each in self.choices]
        if (previous := self._previous) is not None:
            is_same = is_same or self._reads_the_same(previous)
            is_same = is_same and all(previous.logic.get(name) == self.to.survey.logic[name] for name in procedures)
        return self.choices if is_same and all(map(self._has_its_label, self.choices)) else None

    def likeliest(self, trials: list[Trial]) -> list[Trial]:
        menu = {each.id for each in self.choices}
        trials = [each for each in trials if menu <= each.passed | each.tested]
        trials = [each for each in trials if each.state.place == self.place] or trials
        passed = {self._linked.places[place].procedure for place, (_, turn) in self.visits.items() if turn == self.turn}
        passed |= {self._linked.choices[each.id].source.procedure for each in self.choices}
        return [each for each in trials if each.procedure in passed or each.procedure in (self.place, TOP)] or trials

    @cached_property
    def _known(self) -> tuple[set[str | None], set[str | None]]:
        """The places and sequences that its own epoch is known to have had."""
        if self._previous is None:
            origin = self._origin
            places = [*origin.counted, *(CHOICE + name for name in origin.layout().choices)] if origin else []
            return set(map(self.to.renames.place, places)), set()
        old, renames = self._previous.linked, self.to.renames
        return set(map(renames.place, old.places)), set(map(renames.sequence, old.sequences))

    def _reads_the_same(self, previous: Survey) -> bool:
        """Whether every function is as it was, and every variable that follows the source."""
        old, new, logic = previous.linked.program, self._linked.program, self.to.survey.logic
        functions = (name for name, each in old.procedures.items() if each.function and name in logic)
        fixed = (name for name in (self._origin.fixed if self._origin else ()) if name in new.variables)
        return all(previous.logic[name] == logic[name] for name in functions) and all(
            old.variables[name].initial == new.variables[name].initial for name in fixed
        )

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
        if name is None or (self._origin is not None and old_name in self._origin.fixed):
            return
        for value in map(
            self._value, self.follow_name(name, self._renamed(data), self._stored.names.get(old_name, ()))
        ):
            is_retyped = previous and _sort(previous.linked, old_name) is type(value) is not _sort(self._linked, name)
            is_earned = self._origin is not None or name in self.to.survey.assigned
            self.take_variable(name, value, is_earned=is_earned, fits=not (is_retyped or self._is_stale(value)))

    def _renamed(self, data: Json) -> Json:
        renames, lists = self.to.renames, self._linked.lists
        match data:
            case {"list": list(items)}:
                if kept := [now for each in items if (now := renames.item(str(each)))]:
                    return {"list": kept}
                return self._renamed({"empty": list(dict.fromkeys(str(each).partition(".")[0] for each in items))})
            case {"empty": list(names)}:
                return {"empty": [now for each in names if (now := renames.variable(str(each))) in lists.families]}
            case {"divert": str(place)}:
                return {"divert": renames.place(place) or place}
        return data

    def _value(self, data: Json) -> Any:
        """Raises `Pinned` if it names something that is gone."""
        match data:
            case {"list": list(items)} if gone := [each for each in items if each not in self._linked.lists.by_id]:
                raise losses.item(gone[0])
            case {"divert": str(place)} if place not in self._linked.places:
                raise losses.target(place)
        return decode_value(data, self._linked)

    def _is_stale(self, value: object) -> bool:
        """Whether it is a string that the story no longer spells that way."""
        if type(value) is Text:
            return string_of(value.parts, self.to.texts) != value or not all(map(self._is_current, value.parts))
        return isinstance(value, str) and not self._is_current(value)

    def _is_current(self, part: Json) -> bool:
        return not isinstance(part, str) or part in self.to.survey.strings

    def _take_choices(self, stored: StoredProgramState) -> None:
        frames: list[tuple[Temps, tuple[Frame, ...]]] = []
        first_calls: list[str | None] = []
        for frame in stored.frames:
            stack: tuple[Frame, ...] = ()
            if frame.on is not None:
                if frame.on >= len(frames) or frame.call is None or len(frames[frame.on][1]) >= MAX_DEPTH:
                    raise GameError("invalid_state", "its tunnels are malformed")
                call, (temps, under) = self.to.renames.tunnel(frame.call), frames[frame.on]
                if call is None:
                    self.doubt = self.doubt or losses.call(frame.call)
                else:
                    temps = self.to.renames.temps(self._linked.tunnels[call].procedure, temps)
                stack = (*under, Frame(call or frame.call, temps))
            frames.append((self._temps(frame, stack), stack))
            first_calls.append(None if frame.on is None else first_calls[frame.on] or frame.call)
        for each in stored.choices:
            if each.frame >= len(frames):
                raise GameError("invalid_state", "its choices are malformed")
            if (name := self.to.renames.choice(each.id)) is not None:
                temps, stack = frames[each.frame]
                temps = self.to.renames.temps(
                    self._linked.choices[name].source.procedure, self._own_temps(each.id, temps)
                )
                self.choices.append(Pending(name, each.label, not each.locked, temps, stack))
                self._check_tunnels(each.id, first_calls[each.frame], self.choices[-1])
                if self._previous is not None:
                    self._note_unset(self._previous, each.id, self.choices[-1])

    def _temps(self, frame: StoredFrame, stack: tuple[Frame, ...]) -> Temps:
        temps = {}
        for name, data in frame.temps.items():
            try:
                if isinstance(data, dict) and "ref" in data:
                    value = self._ref(name, data, stack)
                else:
                    found = self.to.constants.candidates(TEMP + name, self._renamed(data), frame.names.get(name, ()))
                    [value] = map(self._value, found or ())
            except (GameError, ValueError):
                self._lost_temps.add(name)
            else:
                if self._is_stale(value) or (type(value) is not Ref and self._has_become_a_ref(name)):
                    self._lost_temps.add(name)
                else:
                    temps[name] = value
        return temps

    def _ref(self, name: str, data: dict[str, Json], stack: tuple[Frame, ...]) -> Ref:
        frame, target = data.get("frame"), str(data["ref"])
        if frame is not None and not (type(frame) is int and 0 <= frame <= len(stack)):
            raise GameError("invalid_state")
        is_there = frame is None or frame == len(stack) or target in stack[frame].temps
        now = self.name_of(target) if frame is None else target
        if now is None or name not in self._linked.refs or not is_there:
            raise GameError("invalid_state")
        return Ref(now, frame)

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

    def _check_tunnels(self, old_choice: str, old_call: str | None, choice: Pending) -> None:
        new = self._linked
        if _may_return(new, choice.id, choice.stack[0].call if choice.stack else None) and not (
            self._previous and _may_return(self._previous.linked, old_choice, old_call)
        ):
            why = f"the choice {quoted(choice.id)} is now in a tunnel that it did not call"
            self.doubt = self.doubt or Pinned(why, is_local=True)
        calls = [frame.call for frame in choice.stack]
        stops = [*map(new.tunnels.get, calls[1:]), new.choices[choice.id].source]
        for call, stop in zip(calls, stops, strict=False):
            if call in new.tunnels and stop not in self.to.survey.in_frame_of(new.tunnels[call]):
                self.doubt = self.doubt or losses.call(call)

    def _note_unset(self, previous: Survey, old_choice: str, choice: Pending) -> None:
        old = previous.linked
        self._unset |= previous.live(old.choices[old_choice].body) - choice.temps.keys()
        for call, temps in choice.stack:
            if call in old.tunnels and (back := old.tunnels[call].after) is not None:
                self._unset |= previous.live(back) - temps.keys()


def _fits(mark: tuple[tuple[str, str], ...], other: Hashable) -> bool:
    """Whether two marks agree on the parameters that both have. Renamed ones are compared in order."""
    others = other if isinstance(other, tuple) else ()
    if len(mark) == len(others):
        return [value for _, value in mark] == [value for _, value in others]
    return all(dict(others).get(name, value) == value for name, value in mark)


def _may_return(linked: Linked, choice: str, first_call: str | None) -> bool:
    """Whether the frame at the bottom of a choice's tunnels can come to a `->->`, and so needs one more under it."""
    call = linked.tunnels.get(first_call or "")
    block = linked.choices[choice].body if first_call is None else call and call.after
    return block is not None and linked.may_leave(block)


def _sort(linked: Linked, variable: str) -> type:
    return type(constant_of(linked.program.variables[variable].initial, linked.lists))
