"""A story as knots of beats. Each part has an id that no edit changes and that Fateline never sees."""

from dataclasses import dataclass, field
from typing import NamedTuple

END, RETURN, LOOP = -1, -2, -3
"""Where a choice or a knot can lead, besides a knot's id. `LOOP` is the choice's own beat."""
CONTINUE = "Continue"
FACES = (1, 2, 3)
LOCAL = ("temp", "parameter")


class Read(NamedTuple):
    """A variable's `value`, a place's `count` or the turns `since` a knot. As a test, it is held against `operand`."""

    what: str
    id: int
    operand: int = 1
    negated: bool = False


@dataclass(eq=False)
class Named:
    id: int
    name: str
    was: str = field(default="", kw_only=True)


@dataclass(eq=False)
class Variable(Named):
    sort: str  # number, fixed (nothing assigns it), flag, word, const, list, temp or parameter
    start: int = 0
    symbols: list[Named] = field(default_factory=list)
    is_stat: bool = False
    as_number: bool = False  # A flag that is written 0 and ++.


@dataclass(eq=False)
class Line:
    id: int
    words: str
    shows: Read | None = None
    alternatives: int = 0
    mark: str = ""  # That of the alternatives, as in ink.
    is_split: bool = False


@dataclass(eq=False)
class Effect:
    id: int
    variable: int
    sign: str  # +, -, = or roll
    operand: int | Read = 1


@dataclass(eq=False)
class Choice(Named):
    label: str  # A fallback has none.
    body: list[Line | Effect] = field(default_factory=list)
    once: bool = False
    to: int | None = None
    test: Read | None = None
    shows: Read | None = None
    call: int | None = None  # A tunnel, after the body.
    form: str = ""  # Written in a conditional `block`, or in a `thread`.
    above: Line | None = None  # A line in that block or thread.
    is_labelled: bool = False
    by_function: bool = False


@dataclass(eq=False)
class Beat(Named):
    body: list[Line | Effect]
    choices: list[Choice]
    form: str = ""  # It starts a `knot` or `stitch`, is a `tunnel`, or is written `under` the choice before it.
    is_labelled: bool = False

    @property
    def is_passage(self):
        """Whether it offers one choice, which only goes on."""
        return len(self.choices) == 1 and self.choices[0].to is None


@dataclass(eq=False)
class Knot(Named):
    beats: list[Beat]
    to: int
    parameters: list[int] = field(default_factory=list)
    fork: tuple[Read, int] | None = None  # Where it leads instead, if the test holds.
    is_included: bool = False


@dataclass(eq=False)
class Story:
    is_ink: bool
    variables: list[Variable] = field(default_factory=list)
    knots: list[Knot] = field(default_factory=list)
    last_id: int = 0

    def beats(self):
        return [beat for knot in self.knots for beat in knot.beats]

    def choices(self):
        return [choice for beat in self.beats() for choice in beat.choices]

    def steps(self, sort=object):
        return [step for owner in self.beats() + self.choices() for step in owner.body if isinstance(step, sort)]

    def index(self):
        """Lists the parts, after the story has been made or changed."""
        choices, symbols = self.choices(), [symbol for each in self.variables for symbol in each.symbols]
        parts = [*self.variables, *symbols, *self.knots, *self.beats(), *choices, *self.steps()]
        self.parts = {part.id: part for part in parts}
        self.homes = {
            part.id: (knot, number)
            for knot in self.knots
            for number, beat in enumerate(knot.beats)
            for part in (beat, *beat.choices)
        }
        self.tests = [each.test for each in choices if each.test] + [each.fork[0] for each in self.knots if each.fork]
        self.reads = self.tests + [read for part in parts for read in reads_of(part)]
        return self


def reads_of(part):
    fields = vars(part)
    return [fields[name] for name in ("shows", "test", "operand") if isinstance(fields.get(name), Read)]


def in_order(choices):
    """As they are offered: ink has blocks and threads above the plain choices."""
    return sorted(choices, key=lambda choice: not choice.form)


def argument(caller, parameter):
    return (caller.id + parameter) % 5 + 1


def alternative(line, number):
    return f"{line.words.split()[1]}{'abcdef'[number]}"


def is_sound(story):
    """Whether it can be written out: all that it names is there, and each temp is declared above its uses."""
    targets = [each.to for each in story.knots + story.choices()] + [each.call for each in story.choices()]
    targets += [read.id for read in story.reads] + [knot.fork[1] for knot in story.knots if knot.fork]
    if any(target not in story.parts for target in targets if target and target > 0):
        return False
    temps = {each.id for each in story.variables if each.sort in LOCAL}
    for knot in story.knots:
        undeclared = temps - set(knot.parameters)
        for beat in knot.beats:
            for part in (*beat.body, *beat.choices, *(step for choice in beat.choices for step in choice.body)):
                if any(read.id in undeclared for read in reads_of(part)):
                    return False
                if isinstance(part, Effect) and part.variable in temps:
                    undeclared.discard(part.variable)
                    if beat.form == "tunnel":
                        return False
            if beat.form == "tunnel" and any(choice.to not in (None, LOOP, END) for choice in beat.choices):
                return False
            if beat.choices and all(choice.form or not choice.label for choice in beat.choices):
                return False
    return True
