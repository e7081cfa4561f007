"""A program in a portable document: procedures of blocks of instructions.

An instruction is an array that starts with its name and its line in the source. Expressions are trees of arrays, which
change nothing. In an id or a key, `~` stands for the procedure's own id and a dot.
"""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias, get_args

import msgspec

from fateline.core.canonical import Json
from fateline.core.decoding import StrictModel
from fateline.core.results import Verdict
from fateline.kinds.story.rules.stage import Setting

TOP = ""
"""The procedure that a game starts in."""
TOP_NAME = "top"
"""What reports call it."""
CHOICE = "choice/"
"""Before a choice's id, the place that choosing it leads to."""
SUBJECT = "subject"
"""In a source map, after the trail of a switch's first test, where the value that it switches on is written."""
ECHOED = "["
"""In a source map, after the trail of an offer, the text before its brackets, which its reply repeats."""

MAX_STEPS = 1_000_000
MAX_DEPTH = 5_000
MAX_STRING = 100_000
MAX_CHOICES = 1_000
MAX_NAME = 10_000

Index: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Expression: TypeAlias = Json
Destination: TypeAlias = str | list[Json]
"""A place by name, or an expression that gives one."""
Manner: TypeAlias = Literal["stopping", "cycle", "once", "shuffle", "once shuffle", "shuffle stopping"]


class Wording(StrictModel, frozen=True):
    """A line: the key of a template or, if it has no words, the template itself. A bare string is a key."""

    key: str | None = None
    text: str = ""
    args: dict[str, Expression] = {}
    tags: tuple[str, ...] = ()
    open: bool = False


class _Instruction(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True, eq=False):
    at: Index


class Say(_Instruction, frozen=True, tag="say"):
    words: str | Wording = Wording()


class Compose(_Instruction, frozen=True, tag="compose"):
    """Builds a string."""

    into: Index
    words: str | Wording


class Listen(_Instruction, frozen=True, tag="listen"):
    """What is said from here to its `heard` is held back, to fill a placeholder."""

    into: Index


class Heard(_Instruction, frozen=True, tag="heard"):
    into: Index


class Assign(_Instruction, frozen=True, tag="set"):
    holder: tuple[Literal["var", "temp", "new", "$"], str | int]
    """`new` declares a temp, where `temp` writes to whatever a `ref` parameter stands for."""
    value: Expression


class Next(_Instruction, frozen=True, tag="next"):
    """Moves a set of alternatives on, and gives the position to show. One past the last stands for none."""

    into: Index
    id: str
    manner: Manner
    count: Annotated[int, msgspec.Meta(ge=1, le=100_000)]


class Roll(_Instruction, frozen=True, tag="roll"):
    into: Index
    low: Expression
    high: Expression


class Seed(_Instruction, frozen=True, tag="seed"):
    value: Expression


class External(_Instruction, frozen=True, tag="external"):
    name: str
    args: tuple[Expression, ...] = ()


class Earn(_Instruction, frozen=True, tag="earn"):
    achievement: str


class Mark(_Instruction, frozen=True, tag="mark"):
    """Where an assertion, known by its index, is tested. Play ignores it."""

    assertion: Index


class Note(_Instruction, frozen=True, tag="note"):
    """What an author tells the prover. Play ignores it.

    A host game may start at a procedure that has an `entry`. What stands at an `unreachable` is meant to be out of
    reach. At an `ending`, the ending of that `name` has been reached, though play goes on.
    """

    what: Literal["entry", "unreachable", "ending"]
    name: str = ""


class Offer(_Instruction, frozen=True, tag="offer"):
    """Without a label it is a fallback. With `locked`, a failed test shows it locked for that reason."""

    id: str
    block: Index
    label: str | Wording | None
    once: bool = True
    test: Expression = True
    name: str | None = None
    locked: str | None = None
    input: str | None = None


class Unless(_Instruction, frozen=True, tag="unless"):
    test: Expression
    block: Index


class Pick(_Instruction, frozen=True, tag="pick"):
    """Goes to the block at a position, or on if there is none."""

    position: Expression
    blocks: tuple[Index, ...]


class Jump(_Instruction, frozen=True, tag="jump"):
    to: Index | Destination
    args: tuple[Expression, ...] = ()


class Fork(_Instruction, frozen=True, tag="fork"):
    to: Destination
    args: tuple[Expression, ...] = ()


class Call(_Instruction, frozen=True, tag="call"):
    into: Index
    to: Destination
    args: tuple[Expression, ...] = ()


class Return(_Instruction, frozen=True, tag="return"):
    value: Expression = None


class Tunnel(_Instruction, frozen=True, tag="tunnel"):
    id: str
    to: Destination
    args: tuple[Expression, ...] = ()


class Leave(_Instruction, frozen=True, tag="leave"):
    """Returns from a tunnel, to its caller or else `to` another place."""

    to: Destination | None = None
    args: tuple[Expression, ...] = ()


class Wait(_Instruction, frozen=True, tag="wait"):
    """Ends a thread, or shows the choices. With none open it takes a fallback, or else is the `ending`, if any."""

    ending: str | None = None


class End(_Instruction, frozen=True, tag="end"):
    ending: str


Step: TypeAlias = Say | Compose | Listen | Heard | Assign | Next | Roll | Seed | External | Earn | Mark | Note | Offer
Exit: TypeAlias = Unless | Pick | Jump | Fork | Call | Return | Tunnel | Leave | Wait | End
Instruction: TypeAlias = Step | Exit
_EXPRESSION_FIELDS = {
    sort: [each for each in sort.__struct_fields__ if each in ("value", "low", "high", "test", "position", "to")]
    for sort in get_args(Instruction)
}


class Procedure(StrictModel, frozen=True):
    """A knot, a stitch, a function or the top. A block that does not leave runs on into the next."""

    blocks: Annotated[tuple[tuple[Instruction, ...], ...], msgspec.Meta(min_length=1)]
    labels: dict[str, Index] = {}
    parameters: tuple[str, ...] = ()
    refs: tuple[str, ...] = ()
    function: bool = False


class Variable(StrictModel, frozen=True):
    initial: Expression
    min: int | None = None
    max: int | None = None
    label_key: str | None = None
    max_length: int | None = None


class Constant(StrictModel, frozen=True):
    """Play has its value written in. This tells an update which variables and temps can hold it by name."""

    value: Json
    """As a state stores it."""
    holders: tuple[str, ...] = ()


class Achievement(StrictModel, frozen=True):
    """`test` is a function that says whether it is earned. Without one, an `earn` instruction gives it."""

    id: str
    name_key: str
    description_key: str
    test: str | None = None
    hidden: bool = False


class StatEntry(StrictModel, frozen=True):
    """A variable that has a label. With a `test`, it is shown only while that function says so."""

    var: str
    test: str | None = None


class Program(StrictModel, frozen=True):
    description_key: str
    key_prefix: str
    procedures: dict[str, Procedure]
    files: tuple[tuple[str, Index], ...] = ()
    """Each source file with its number of lines. Lines are counted through all of them."""
    lists: dict[str, tuple[tuple[str, int], ...]] = {}
    variables: dict[str, Variable] = {}
    outcomes: dict[str, Verdict] = {}
    achievements: tuple[Achievement, ...] = ()
    constants: dict[str, Constant] = {}
    computed: tuple[str, ...] = ()
    """The holders of constants that are given other values too."""
    stats: tuple[StatEntry, ...] = ()
    """In the order that they are shown in. Labelled variables that it leaves out follow, by name."""
    stage: Setting = Setting()

    def where(self, at: int) -> str:
        """A line as `file:line`."""
        for name, lines in self.files:
            if at <= lines:
                return f"{name}:{at}"
            at -= lines
        return f"line {at}"


def wording_of(instruction: Instruction) -> Wording | None:
    words = getattr(instruction, "words", None) or getattr(instruction, "label", None)
    return Wording(words) if isinstance(words, str) else words


def expressions_of(instruction: Instruction) -> Iterator[Expression]:
    """Every expression that an instruction works out, in order."""
    if (wording := wording_of(instruction)) is not None:
        yield from wording.args.values()
    yield from getattr(instruction, "args", ())
    for field in _EXPRESSION_FIELDS[type(instruction)]:
        if isinstance(expression := getattr(instruction, field), list) or (field != "to" and expression is not None):
            yield expression


def subexpressions(expression: Expression) -> Iterator[list[Json]]:
    """Every array in an expression."""
    waiting = [expression]
    while waiting:
        if isinstance(each := waiting.pop(), list):
            yield each
            waiting += each[1:]
