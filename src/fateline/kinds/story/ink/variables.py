"""The variables of the story being compiled: the author's, and those invented to stand for ink's own state.

An invented name holds a slash, which no name in ink can:

    seen/PLACE       how often a knot, stitch, label or choice was visited
    since/PLACE      choices made since then, and since/ alone for the whole game
    next/ID          where a set of alternatives stands, and dealt/ID/N for a shuffle
    temp/FLOW/NAME   a temporary variable or a parameter
    return/N         the tunnel calls in progress, innermost first
    offered/CHOICE   whether a choice was passed on the way to its menu, and held/CHOICE/NAME for its wording
    earned/ID        whether the tag of an achievement was passed
    scratch/KIND/N   a value within one statement
"""

from dataclasses import dataclass, field

from fateline.authoring.source import SourcePosition
from fateline.kinds.story.ink.syntax import unsupported
from fateline.kinds.story.ink.terms import Kind, Term, read
from fateline.kinds.story.rules.model import Value

BLANKS: dict[Kind, Value] = {"int": 0, "loose": 0, "bool": False, "string": ""}
TURNS = "since/"


@dataclass
class Variable:
    name: str
    kind: Kind
    initial: Value
    place: SourcePosition
    low: int | None = None
    high: int | None = None
    label: str | None = None
    max_length: int | None = None
    is_guess: bool = False
    """Whether it has only been read so far, so that its kind is not known."""
    referents: dict[str, None] = field(default_factory=dict)
    """For a knot's `ref` parameter, the variables that it may stand for."""

    @property
    def term(self) -> Term:
        return read(self.name, self.kind)

    @property
    def is_invented(self) -> bool:
        return "/" in self.name

    @property
    def is_counter(self) -> bool:
        return self.name.startswith(("seen/", "since/"))

    @property
    def is_bounded(self) -> bool:
        return self.low is not None or self.high is not None


class Variables(dict[str, Variable]):
    """Ink declares no types, so they are learnt from use. Code compiled before `is_stale` was set must be redone."""

    is_stale = False

    def invent(self, name: str, kind: Kind, place: SourcePosition) -> Variable:
        if name not in self:
            self[name] = Variable(name, kind, BLANKS[kind], place)
        return self[name]

    def guess(self, name: str, place: SourcePosition) -> Variable:
        if name not in self:
            self.invent(name, "int", place).is_guess = True
        return self[name]

    def learn(self, name: str, kind: Kind, place: SourcePosition) -> Variable:
        """Note that a variable is given a value of this kind."""
        variable = self.invent(name, kind, place)
        was_guess, variable.is_guess = variable.is_guess, False
        if kind == variable.kind or (variable.kind == "loose" and kind != "string"):
            return variable
        if was_guess:
            variable.kind, variable.initial = kind, BLANKS[kind]
        elif "string" in (kind, variable.kind):
            advice = f'"{name.rpartition("/")[2]}" would hold both strings and numbers. Use two variables.'
            raise unsupported("a variable that changes type", place, advice)
        else:
            variable.kind, variable.initial = "loose", int(variable.initial)
        self.is_stale = True
        return variable

    def refer(self, parameter: Variable, name: str) -> None:
        if name not in parameter.referents:
            parameter.referents[name] = None
            self.is_stale = True


def temporary(flow_id: str, name: str) -> str:
    return f"temp/{flow_id}/{name}"


def owner_of(name: str) -> str | None:
    """The flow that a temporary variable belongs to."""
    return name.split("/")[1] if name.startswith("temp/") else None
