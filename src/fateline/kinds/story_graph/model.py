"""A story as its portable document spells it."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import msgspec

from fateline.core.canonical import MAX_INTEGER, Json, Trail
from fateline.core.conditions import Condition
from fateline.core.decoding import Model
from fateline.core.results import Verdict

Value: TypeAlias = bool | int | str


class Part(Model, frozen=True, forbid_unknown_fields=True):
    """A misspelt field is refused, because ignoring `showWhen` or `requirements` would change the story."""


class Variable(Part, frozen=True):
    type: Literal["bool", "int", "enum"]
    initial: Json
    values: tuple[str, ...] | None = None
    min: int | None = None
    max: int | None = None
    visible: bool = False
    label_key: str | None = None

    @property
    def bounds(self) -> tuple[int, int]:
        return (-MAX_INTEGER if self.min is None else self.min, MAX_INTEGER if self.max is None else self.max)

    def fits(self, value: object) -> bool:
        """Whether a value is of this variable's type. An integer may lie outside the bounds."""
        if self.type == "enum":
            return isinstance(value, str) and value in (self.values or ())
        return type(value) is (bool if self.type == "bool" else int)

    def holds(self, value: Json) -> bool:
        return self.fits(value) and (self.type != "int" or self.bounds[0] <= value <= self.bounds[1])


class Set(Part, frozen=True, tag_field="op", tag="set"):
    var: str
    value: Json


class Increment(Part, frozen=True, tag_field="op", tag="increment"):
    var: str
    by: Json


class Decrement(Part, frozen=True, tag_field="op", tag="decrement"):
    var: str
    by: Json


class Copy(Part, frozen=True, tag_field="op", tag="copy"):
    var: str
    from_: str = msgspec.field(name="from")


Effect: TypeAlias = Set | Increment | Decrement | Copy


class Choice(Part, frozen=True):
    id: str
    label_key: str
    goto: str
    show_when: Condition | None = None
    requirements: Condition | None = None
    requirement_fail_key: str | None = None
    effects: tuple[Effect, ...] = ()


class Transition(Part, frozen=True):
    weight: Json
    goto: str
    effects: tuple[Effect, ...] = ()


class _Node(Part, frozen=True, tag_field="kind"):
    id: str
    text_key: str


class ChoiceNode(_Node, frozen=True, tag="choice"):
    choices: tuple[Choice, ...]


class AutoNode(_Node, frozen=True, tag="auto"):
    goto: str
    effects: tuple[Effect, ...] = ()


class RandomNode(_Node, frozen=True, tag="random"):
    transitions: tuple[Transition, ...]


class EndingNode(_Node, frozen=True, tag="ending"):
    ending_id: str
    outcome: Verdict = "neutral"


Node: TypeAlias = ChoiceNode | AutoNode | RandomNode | EndingNode
Exit: TypeAlias = Choice | Transition | AutoNode
"""Anything with `effects` and a `goto`."""


class Achievement(Part, frozen=True):
    id: str
    name_key: str
    description_key: str
    condition: Condition
    hidden: bool = False


class Module(Part, frozen=True):
    entry_node_id: str | None = None
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()


class Story(Part, frozen=True):
    description_key: str
    variables: dict[str, Variable]
    nodes: dict[str, Node]
    start_node_id: str
    achievements: tuple[Achievement, ...] = ()
    module: Module | None = None


def exits(node: Node) -> Iterator[tuple[Exit, Trail]]:
    """The ways out of a node, each with its trail from the node."""
    if isinstance(node, ChoiceNode):
        yield from ((choice, ("choices", index)) for index, choice in enumerate(node.choices))
    elif isinstance(node, RandomNode):
        yield from ((transition, ("transitions", index)) for index, transition in enumerate(node.transitions))
    elif isinstance(node, AutoNode):
        yield node, ()


def name_order(name: str) -> bytes:
    """Names sort by UTF-16 code unit, as keys do in canonical JSON."""
    return name.encode("utf-16-be")
