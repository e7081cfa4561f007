"""Roll to add to what you hold, and bank it to end the round. A 1 loses what you hold, and ends the round too."""

from msgspec.structs import replace

from fateline.core.decoding import Model, decode
from fateline.core.envelope import decode_stored
from fateline.core.kind import CONTENT, Rejected, Rules, Step
from fateline.core.results import Action, Move, Outcome
from fateline.core.text import Line


class Content(Model, frozen=True):
    target: int
    rounds: int


class State(Model, frozen=True):
    banked: int
    rounds_left: int
    held: int = 0  # The wire leaves a default out, and `moves` must still be able to read it.


class PigRules(Rules):
    possible_moves = (Move("roll"), Move("bank"))

    def __init__(self, content):
        self.content = content

    def start(self, ctx, profile_data):
        return Step(State(0, self.content.rounds))

    def advance(self, state, action_id, params, ctx):
        if action_id == "roll":
            die = ctx.rng.between(1, 6)
            after = State(state.banked, state.rounds_left - 1) if die == 1 else replace(state, held=state.held + die)
            return Step(after, self.verdict(after) is not None, lines=[Line("pig.rolled", {"die": die})])
        if action_id != "bank":
            return Rejected("unknown_action")
        if not state.held:
            return Rejected("nothing_to_bank")
        after = State(state.banked + state.held, state.rounds_left - 1)
        return Step(after, self.verdict(after) is not None)

    def body(self, state):
        return Line("pig.scene", {"banked": state.banked, "held": state.held})

    def actions(self, state, texts):
        if self.verdict(state):
            return ()
        why = () if state.held else ("pig.reason.nothing_to_bank", texts.get("pig.reason.nothing_to_bank"))
        roll = Action("roll", "pig.roll", texts.get("pig.roll"), True)
        return roll, Action("bank", "pig.bank", texts.get("pig.bank"), not why, *why)

    def project(self, state, texts):
        return state

    def outcome(self, state):
        verdict = self.verdict(state)
        return Outcome(verdict is not None, {"win": "rich", "loss": "broke"}.get(verdict))

    def verdict(self, state):
        return "win" if state.banked >= self.content.target else None if state.rounds_left else "loss"

    def unlocked(self, state):
        return ()

    def encode(self, state):
        return state

    def decode(self, data):
        return decode_stored(data, State)


def compile_pig(source, report):
    content = decode(source.content, Content, CONTENT, report)
    return content and PigRules(content)
