"""A story's nodes and edges, compiled for play."""

from collections.abc import Mapping, Sequence

import msgspec

from fateline.core.text import Line, placeholders
from fateline.kinds.story.rules.achievements import Achievements
from fateline.kinds.story.rules.conditions import Test, compile_test
from fateline.kinds.story.rules.effects import Effects
from fateline.kinds.story.rules.lines import CompiledLines, LineRenderer
from fateline.kinds.story.rules.model import (
    BranchNode,
    Choice,
    ChoiceNode,
    Effect,
    EndingNode,
    Node,
    RandomNode,
    Story,
    exits,
)
from fateline.kinds.story.rules.state import StoryState


class Edge(msgspec.Struct, frozen=True):
    goto: str
    effects: Effects | None
    achievements: int
    """A bit for each achievement whose condition reads something that this edge writes."""


class CompiledChoice(msgspec.Struct, frozen=True):
    choice: Choice
    shown: Test | None
    allowed: Test | None
    edge: Edge
    label: CompiledLines | None


class CompiledNode(msgspec.Struct, frozen=True):
    """A node ready for play. Play stops at one without `edges`, and passes through the others."""

    id: str
    kind: str
    line: Line
    printed: tuple[str, ...]
    silent: bool
    options: dict[str, CompiledChoice]
    gated: bool
    edges: tuple[Edge, ...]
    weights: tuple[int, ...]
    ending_id: str | None
    pieces_in: CompiledLines | None
    cases: tuple[tuple[Test, Edge], ...]
    """A branch's cases, without the last, which has no condition."""
    varies: bool
    """Whether the wording of a choice, or the text that it asks for, depends on the state."""

    def open_choices(self, state: StoryState) -> list[str]:
        """The ids of the choices that are shown and whose requirements are met."""
        options = self.options.items()
        return [n for n, o in options if (not o.shown or o.shown(state)) and (not o.allowed or o.allowed(state))]

    def line_in(self, state: StoryState) -> Line:
        if not self.printed:
            return self.line
        return Line(self.line.key, {name: state.variables[name] for name in self.printed})


class Graph:
    def __init__(self, story: Story, strings: Mapping[str, str]) -> None:
        self._story = story
        self._strings = strings
        self.achievements = Achievements(story.achievements, story.variables)
        self.renderer = LineRenderer(story.variables, strings)
        self.nodes = {node_id: self._compile_node(source) for node_id, source in story.nodes.items()}
        self.start_edge = self._edge(story.start_node_id, ())

    def _compile_node(self, source: Node) -> CompiledNode:
        text = "" if source.text_key is None else self._strings[source.text_key]
        cases = source.cases if isinstance(source, BranchNode) else ()
        tests = [compile_test(case.when, self._story.variables) for case in cases if case.when is not None]
        edges = [self._edge(way.goto, way.effects) for way, _ in exits(source)]
        options = {}
        if isinstance(source, ChoiceNode):
            options = {way.id: self._option(way, edge) for way, edge in zip(source.choices, edges, strict=True)}
        return CompiledNode(
            id=source.id,
            kind=str(source.__struct_config__.tag),
            line=Line(source.text_key or ""),
            printed=tuple(placeholders(text)),
            silent=not text,
            options=options,
            gated=any(option.shown or option.allowed for option in options.values()),
            edges=() if isinstance(source, ChoiceNode) else tuple(edges),
            weights=tuple(way.weight for way in source.transitions) if isinstance(source, RandomNode) else (),
            ending_id=source.ending_id if isinstance(source, EndingNode) else None,
            pieces_in=self.renderer.compile_lines(source.lines) if source.lines else None,
            cases=tuple(zip(tests, edges, strict=False)),
            varies=any(_varies(option.choice) for option in options.values()),
        )

    def _edge(self, goto: str, effects: Sequence[Effect]) -> Edge:
        written = ["turn", f"visited.{goto}", *(f"var.{effect.var}" for effect in effects)]
        if isinstance(self._story.nodes[goto], EndingNode):
            written.append("ending")
        compiled = Effects(effects, self._story.variables) if effects else None
        return Edge(goto, compiled, self.achievements.reading(written))

    def _option(self, choice: Choice, edge: Edge) -> CompiledChoice:
        variables = self._story.variables
        shown = None if choice.show_when is None else compile_test(choice.show_when, variables)
        allowed = None if choice.requirements is None else compile_test(choice.requirements, variables)
        label = None if choice.label is None else self.renderer.compile_lines([choice.label])
        return CompiledChoice(choice, shown, allowed, edge, label)


def _varies(choice: Choice) -> bool:
    return choice.input is not None or (choice.label is not None and bool(choice.label.args))
