"""A story's playtest also counts its scenes and choices."""

from collections.abc import Iterable

from fateline.agents.playtest.tester import Item, Tester
from fateline.core.campaign import Campaign
from fateline.core.findings import quoted
from fateline.core.results import Move
from fateline.core.scene import ActionResult
from fateline.core.state import GameState
from fateline.kinds.story.rules.model import ChoiceNode
from fateline.kinds.story.rules.program.linking import Linked, lineage
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.runtime import StoryRules


def story_tester(campaign: Campaign) -> Tester:
    rules = campaign.rules
    return ProgramTester(campaign, rules.linked) if isinstance(rules, ProgramRules) else GraphTester(campaign)


class GraphTester(Tester):
    fault_codes = frozenset({"settle_guard_tripped"})

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        assert isinstance(campaign.rules, StoryRules)
        self._nodes = campaign.rules.story.nodes
        self.max_moves = max(Tester.max_moves, 2 * len(self._nodes))

    def content(self) -> Iterable[Item]:
        yield from super().content()
        for node in self._nodes.values():
            yield "nodes", node.id
            if isinstance(node, ChoiceNode):
                yield from (("choices", f"{node.id}/{choice.id}") for choice in node.choices)

    def seen_in_move(self, before: GameState, move: Move, result: ActionResult) -> Iterable[Item]:
        return [("choices", f"{before.kind_state.node_id}/{move.action_id}")]

    def seen_in_game(self, last: GameState) -> Iterable[Item]:
        yield from super().seen_in_game(last)
        yield from (("nodes", node) for node in last.kind_state.visited)

    def location(self, state: GameState) -> str:
        return f" at {quoted(state.kind_state.node_id)}"


class ProgramTester(Tester):
    """Its scenes are knots, stitches and labels."""

    fault_codes = frozenset({"settle_guard_tripped", "story_fault"})

    def __init__(self, campaign: Campaign, linked: Linked) -> None:
        super().__init__(campaign)
        self._linked = linked
        self._items: dict[str, Item] = {
            place: ("nodes", place)
            for place, block in linked.places.items()
            if not place.startswith(CHOICE) and not linked.program.procedures[block.procedure].function
        }
        self._items |= {CHOICE + name: ("choices", title) for name, title in linked.titles.items()}
        self.max_moves = max(Tester.max_moves, 2 * len(self._items))

    def content(self) -> Iterable[Item]:
        yield from super().content()
        yield from self._items.values()

    def seen_in_game(self, last: GameState) -> Iterable[Item]:
        yield from super().seen_in_game(last)
        # A divert that is held as a value counts no visit to the knot around its place.
        for place in last.kind_state.visits:
            around = lineage(self._linked.places[place].procedure)
            yield from (self._items[each] for each in (place, *around) if each in self._items)

    def location(self, state: GameState) -> str:
        return f" at {quoted(state.kind_state.place or 'top')}"
