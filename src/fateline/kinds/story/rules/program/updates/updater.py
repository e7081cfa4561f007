"""Carries a game over to a program, or says why it must stay where it is.

The game's moves are made again here. If they lead to the same menu with the same values, that replay is faithful, and
supplies whatever the stored state lacks. Otherwise the state stands, and its menu is worked out again from it.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from fateline.core.canonical import Json
from fateline.core.envelope import decode_stored
from fateline.core.kind import History
from fateline.core.results import to_wire
from fateline.core.text import Texts
from fateline.kinds.story.rules.model import Story
from fateline.kinds.story.rules.program.model import TOP
from fateline.kinds.story.rules.program.state import Pending, ProgramState, StoredProgramState, encode_state
from fateline.kinds.story.rules.program.updates.from_graph import HeldByGraph
from fateline.kinds.story.rules.program.updates.from_program import HeldByProgram
from fateline.kinds.story.rules.program.updates.held import Destination, Held, pinned
from fateline.kinds.story.rules.program.updates.menu_starts import MenuStarts
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.program.updates.replaying import Playable, Replayed, Replayer
from fateline.kinds.story.rules.program.updates.reworking import Reworking
from fateline.kinds.story.rules.program.updates.survey import Survey
from fateline.kinds.story.rules.program.values import Items
from fateline.kinds.story.rules.state import StoredState


class Updater:
    def __init__(self, rules: Playable, strings: Mapping[str, str], renames: Renames) -> None:
        self.renames = renames
        self.survey = Survey(rules.linked)
        self.menu_starts = MenuStarts(rules.linked)
        self._rules = rules
        self._texts = Texts(strings)
        self._replayer = Replayer(rules)

    def renames_from(self, previous: "Updater | Story | None") -> Renames:
        return self.renames.back_from(previous.renames.migration) if isinstance(previous, Updater) else self.renames

    def adopt(self, data: Json, previous: "Updater | Story | None", history: History) -> Json:
        """`previous` is the game's own epoch, if it is available."""
        to = Destination(self.survey, self.menu_starts, self.renames_from(previous), self._texts)
        held: Held
        if isinstance(data, dict) and "currentNodeId" in data:
            story = previous if isinstance(previous, Story) else None
            held = HeldByGraph(decode_stored(data, StoredState), to, story, history)
        else:
            survey = previous.survey if isinstance(previous, Updater) else None
            held = HeldByProgram(decode_stored(data, StoredProgramState), to, survey)
            if survey and not (held.doubt or held.lost_temps) and self.survey.differs_only_in_prose(survey):
                return to_wire(encode_state(self._as_held(held)))
        return to_wire(encode_state(self._carried(held, self._replayer.replay(history, held.converted_at))))

    def _carried(self, held: Held, replayed: Replayed | None) -> ProgramState:
        state = self._as_held(held)
        again = replayed.state if replayed and _is_at_the_same_point(held, replayed) else None
        is_faithful = again is not None and self._has_the_same_values(held, again)
        if held.doubt is not None and not is_faithful:
            raise pinned(held.doubt)
        if again is not None:
            visits, sequences = held.counts(again, is_faithful=is_faithful)
            variables = again.variables if is_faithful else again.variables | held.guessed | held.variables
            state = replace(state, variables=variables, visits=visits, sequences=sequences)
        if again is not None and is_faithful:
            passed = (name for name in (*again.unlocked, *again.earned) if name not in held.unlocked)
            earned = tuple(dict.fromkeys((*held.earned, *passed)))
            state = replace(state, earned=earned, seeded=held.seeded or again.seeded)
            if state.visits == again.visits or held.ending_id is not None:
                return self._playable(replace(state, place=again.place, choices=again.choices), held.may_be_stuck)
            state = replace(state, choices=again.choices)
        elif again is not None and _is_in_other_tunnels(held, again):
            raise pinned("the tunnels that it is in have changed")
        if held.ending_id is not None:
            return state
        if not state.choices:
            return self._playable(state, False)
        return self._playable(Reworking(self._rules.player, held, state).result(), False)

    def _as_held(self, held: Held) -> ProgramState:
        place = held.place if held.place in self._rules.linked.program.procedures else None
        return ProgramState(
            place or TOP, held.turn, self._rules.blank.variables | held.guessed | held.variables, held.visits,
            held.sequences, tuple(held.choices), held.seeded, held.earned, held.unlocked, held.ending_id,
            held.converted_at,
        )  # fmt: skip

    def _playable(self, state: ProgramState, may_be_stuck: bool) -> ProgramState:
        if state.ending_id is None and not may_be_stuck and not any(each.is_open for each in state.choices):
            raise pinned("no choice could be taken where it waits")
        return state

    def _has_the_same_values(self, held: Held, again: ProgramState) -> bool:
        pairs = [(value, again.variables[name]) for name, value in held.variables.items()]
        for own in held.choices if held.is_sure_of_temps() else ():
            others = [each for each in again.choices if each.id == own.id] or list(again.choices[:1])
            if others and not any(all(_is_same(*pair) for pair in self._temps(own, each)) for each in others):
                return False
        return all(_is_same(*pair) for pair in pairs)

    def _temps(self, own: Pending, other: Pending) -> Iterator[tuple[Any, Any]]:
        """The values of each temp that both hold, and that can still be read."""
        linked = self._rules.linked
        frames = []
        if linked.choices[own.id].source.procedure == linked.choices[other.id].source.procedure:
            frames.append((linked.choices[other.id].body, own.temps, other.temps))
        for mine, theirs in zip(reversed(own.stack), reversed(other.stack), strict=False):
            if mine.call == theirs.call and (back := linked.tunnels[theirs.call].after) is not None:
                frames.append((back, mine.temps, theirs.temps))
        for block, before, now in frames:
            for name in self.survey.live(block) & before.keys() & now.keys() if before else ():
                yield before[name], now[name]


def _is_at_the_same_point(held: Held, replayed: Replayed) -> bool:
    state = replayed.state
    if state.ending_id != held.ending_id or state.turn != held.turn:
        return False
    if held.choices:
        return any(each.id in replayed.passed for each in held.choices)
    return not any(each.is_open for each in state.choices)


def _is_in_other_tunnels(held: Held, again: ProgramState) -> bool:
    """Whether a choice that was in no tunnel is in one now."""
    outside = {each.id for each in held.choices if not each.stack}
    return any(each.stack for each in again.choices if each.id in outside)


def _is_same(one: object, other: object) -> bool:
    """A list's items are known by their names, and a built string by its words."""
    if isinstance(one, Items) and isinstance(other, Items):
        return set(one.items) == set(other.items)
    return one == other
