"""The story as blocks of steps joined by exits: what lies between ink's syntax and the story graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from fateline.authoring.source import SourcePosition
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.program import Spot
from fateline.kinds.story.ink.terms import TRUE, Term


class Write(NamedTuple):
    """With `highest`, a roll from `value` up to that."""

    name: str
    value: Term
    place: SourcePosition
    highest: Term | None = None

    @property
    def reads(self) -> frozenset[str]:
        return self.value.reads if self.highest is None else self.value.reads | self.highest.reads


Step: TypeAlias = Write | Term
"""A term here is a line to say."""


class Way(NamedTuple):
    target: Block
    when: Term = TRUE
    place: SourcePosition | None = None


@dataclass(eq=False)
class Branch:
    """Takes the first way that holds. The last always does."""

    ways: list[Way]


@dataclass(eq=False)
class Offer:
    """Passes a choice, which waits for the story to stop."""

    choice: ast.Choice
    flow: ast.Flow
    body: Block
    after: Block
    shown: Term
    allowed: Term = TRUE
    label: Term | None = None
    reason: ast.Directive | None = None
    asks: str | None = None
    heading: str | None = None
    """The knot, stitch or label that its menu directly follows."""
    leaves: dict[str, Term] = field(default_factory=dict)
    """What working out its text and conditions writes, over the state from before that."""


class Ending(NamedTuple):
    id: str
    place: SourcePosition


@dataclass(eq=False)
class Stop:
    """Shows the choices passed. With none it is the `ending`, or, lacking one, a dead end."""

    place: SourcePosition
    ending: Ending | None = None
    drops_choices: bool = False


@dataclass(eq=False)
class Call:
    divert: ast.Divert
    tunnel: Block
    after: Block


@dataclass(eq=False)
class Return:
    place: SourcePosition
    onward: tuple[Spot, Block] | None = None


@dataclass(eq=False)
class Menu:
    """Each offer's `body` is where choosing it leads."""

    id: str
    place: SourcePosition
    offers: list[Offer]


Exit: TypeAlias = Branch | Offer | Stop | Call | Return | Menu


@dataclass(eq=False)
class Block:
    flow: ast.Flow
    place: SourcePosition
    anchor: str
    """The id of the nearest thing before it that has one, to name its node by."""
    exit: Exit
    steps: list[Step] = field(default_factory=list)
    is_pinned: bool = False
    """Whether an assertion is made of it, so that it must start a node of its own."""

    def go(self, target: Block) -> None:
        self.exit = Branch([Way(target)])

    def spawn(self, steps: Iterable[Step], target: Block) -> Block:
        """A block in the same place that takes some steps and goes on."""
        return Block(self.flow, self.place, self.anchor, Branch([Way(target)]), list(steps))

    @property
    def writes(self) -> Iterator[Write]:
        return (step for step in self.steps if isinstance(step, Write))

    @property
    def successors(self) -> list[Block]:
        match self.exit:
            case Branch(ways=ways):
                return [way.target for way in ways]
            case Offer(body=first, after=second) | Call(tunnel=first, after=second):
                return [first, second]
            case Menu(offers=offers):
                return [offer.body for offer in offers]
            case Return(onward=(_, target)):
                return [target]
        return []

    @property
    def terms(self) -> Iterator[Term]:
        """Every term that it evaluates, apart from the values of its writes."""
        yield from (step for step in self.steps if isinstance(step, Term))
        if isinstance(self.exit, Branch):
            yield from (way.when for way in self.exit.ways)
        offers = self.exit.offers if isinstance(self.exit, Menu) else [self.exit]
        for offer in offers:
            if isinstance(offer, Offer):
                yield from filter(None, (offer.shown, offer.allowed, offer.label))


def reachable(roots: Iterable[Block], onward: Callable[[Block], list[Block]] = lambda b: b.successors) -> list[Block]:
    """Blocks in an order in which only the ways that close a loop lead backwards, earlier roots first."""
    seen: set[Block] = set()
    order: list[Block] = []
    for root in roots:
        finished: list[Block] = []
        stack = [] if root in seen else [(root, list(onward(root)))]
        seen.add(root)
        while stack:
            waiting = stack[-1][1]
            if not waiting:
                finished.append(stack.pop()[0])
            elif (successor := waiting.pop()) not in seen:
                seen.add(successor)
                stack.append((successor, list(onward(successor))))
        order += reversed(finished)
    return order


def roots_in_use(roots: list[Block]) -> list[Block]:
    """The start, and the knots that nothing earlier leads to. Those are kept, so that a check can report them."""
    seen: set[Block] = set()
    needed = []
    for root in roots:
        if root not in seen:
            needed.append(root)
            seen.update(reachable([root], lambda block: [each for each in block.successors if each not in seen]))
    return needed
