"""Pig, the dice game, as a kind with none of the optional parts. It works only as the folder `fateline/kinds/pig`."""

from fateline.core.kind import Kind
from fateline.core.results import Move


class PigKind(Kind):
    id = "pig"
    name = "pig"
    label = "Dice"
    version = "1.0.0"
    reasons = {"nothing_to_bank": "Roll first."}
    strings = {
        "pig.scene": "You have banked {banked} and hold {held}.",
        "pig.rolled": "You roll a {die}.",
        "pig.roll": "Roll",
        "pig.bank": "Bank",
    }
    view = f"{__name__}.rules:State"

    def compile(self, source, report):
        from .rules import compile_pig

        return compile_pig(source, report)

    def moves(self, scene):
        can_bank = scene.view.kind_view.held > 0
        return [Move(action.id, None, action.label) for action in scene.actions if action.id == "roll" or can_bank]


KIND = PigKind()
