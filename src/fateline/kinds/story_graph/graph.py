"""A story's nodes and edges, compiled for play."""

from collections.abc import Mapping, Sequence

import msgspec

from fateline.core.text import Line, placeholders
from fateline.kinds.story_graph.achievements import Achievements
from fateline.kinds.story_graph.conditions import Test, compile_test
from fateline.kinds.story_graph.effects import Effects
from fateline.kinds.story_graph.model import Choice, ChoiceNode, Effect, EndingNode, Node, RandomNode, Story, exits
from fateline.kinds.story_graph.state import StoryState


class Edge(msgspec.Struct, frozen=True):
    goto: str
    effects: Effects | None
    achievements: int
    """Those that read something which following this edge writes."""


class Option(msgspec.Struct, frozen=True):
    choice: Choice
    shown: Test | None
    allowed: Test | None
    edge: Edge


class Place(msgspec.Struct, frozen=True):
    """A node. Play rests at one without `edges`, and passes through the others."""

    id: str
    kind: str
    line: Line
    printed: tuple[str, ...]
    silent: bool
    options: dict[str, Option]
    gated: bool
    edges: tuple[Edge, ...]
    weights: tuple[int, ...]
    ending_id: str | None

    def line_in(self, state: StoryState) -> Line:
        if not self.printed:
            return self.line
        return Line(self.line.key, {name: state.variables[name] for name in self.printed})


class Graph:
    def __init__(self, story: Story, strings: Mapping[str, str]) -> None:
        self._story = story
        self._strings = strings
        self.achievements = Achievements(story.achievements)
        self.places = {node_id: self._place(node) for node_id, node in story.nodes.items()}
        self.entrance = self._edge(story.start_node_id, ())

    def _place(self, node: Node) -> Place:
        text = self._strings[node.text_key]
        edges = [self._edge(way.goto, way.effects) for way, _ in exits(node)]
        options = {}
        if isinstance(node, ChoiceNode):
            options = {choice.id: _option(choice, edge) for choice, edge in zip(node.choices, edges, strict=True)}
        return Place(
            id=node.id,
            kind=str(node.__struct_config__.tag),
            line=Line(node.text_key),
            printed=tuple(placeholders(text)),
            silent=not text,
            options=options,
            gated=any(option.shown or option.allowed for option in options.values()),
            edges=() if isinstance(node, ChoiceNode) else tuple(edges),
            weights=tuple(way.weight for way in node.transitions) if isinstance(node, RandomNode) else (),
            ending_id=node.ending_id if isinstance(node, EndingNode) else None,
        )

    def _edge(self, goto: str, effects: Sequence[Effect]) -> Edge:
        written = ["turn", f"visited.{goto}", *(f"var.{effect.var}" for effect in effects)]
        if isinstance(self._story.nodes[goto], EndingNode):
            written.append("ending")
        compiled = Effects(effects, self._story.variables) if effects else None
        return Edge(goto, compiled, self.achievements.reading(written))


def _option(choice: Choice, edge: Edge) -> Option:
    shown = None if choice.show_when is None else compile_test(choice.show_when)
    allowed = None if choice.requirements is None else compile_test(choice.requirements)
    return Option(choice, shown, allowed, edge)
