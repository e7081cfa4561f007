"""Random ink stories that use the whole language but dice, and that never loop without a choice.

Their arithmetic avoids what the manual lists as different: negative quotients, division by zero and overflow.
"""

import re

from tests.ink.dice import Dice
from tests.ink.generated_small import SmallWriter

_WORDS = ["rain", "the door", "Zoë", "a lamp,", "north", "it's", "salt.", "\\{x\\}", "<b>", "100%", "a-b", "\\|"]
_HEAD = """
VAR a = 1
VAR b = -2
VAR on = false
VAR mood = "calm"
VAR note = ""
VAR part = 0.5
VAR any = 0
VAR next = -> last
VAR fn = -> twice
VAR bag = (red, big)
VAR pot = ()
CONST TWO = 2
CONST HALF = 1.5
LIST hue = red, (green), blue, grey
LIST size = small, big, (vast = 5), grey
LIST step = zero = 0, (one), two, also_two = 2
EXTERNAL outside(x)
"""
_ITEMS = [
    "red",
    "green",
    "blue",
    "hue.grey",
    "small",
    "size.big",
    "vast",
    "size.grey",
    "zero",
    "one",
    "two",
    "also_two",
]
_LISTS = ["hue", "size", "step"]
_COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]
_FUNCTIONS = """
=== function bump(ref x, by)
~ x = (x + by) % 7
~ return x
=== function swap(ref x, ref y)
~ temp kept = x
~ x = y
~ y = kept
=== function sign(x)
{x < 0:
    ~ return "below"
}
{x:
- 0: ~ return "level"
- 1: ~ return "just"
}
~ return "above"
=== function twice(x)
~ return x * 2
=== function loud(x)
Loud {x}. # loud
~ return x + 1
=== function outside(x)
~ return x % 3
=== function apply(-> what, x)
~ return what(x)
=== function sum(n)
{n <= 0:
    ~ return 0
}
~ return n + sum(n - 1)
=== function drain(ref x, n)
{n > 0:
    ~ bump(x, 1)
    drip {x}
    ~ drain(x, n - 1)
}
=== function pop(ref from)
~ temp first = LIST_MIN(from)
~ from -= first
~ return first
=== function listed(items)
{LIST_COUNT(items):
- 0: nothing
- 1: {items}
- else: {pop(items)}, {listed(items)}
}
=== function verse(x)
First {x}. # one
# above
Second.
{x > 1: Third. # three # four {x}}
"""


class Writer(Dice):
    def __init__(self, seed):
        super().__init__(seed)
        self.knots = [f"k{n}" for n in range(self.random.randint(2, 4))]
        self.places = []
        self.labels = 0
        self.temps = []
        self.functions = []
        self.tunnels = []
        self.threads = []
        self.exits = []
        self.flow = ""
        self.later = []
        self.is_tunnel = False
        self.may_tag = True

    def untagged(self, make):
        """For a string or a choice's text, where a tag that a function prints upsets inkjs's stack of values."""
        before, self.may_tag = self.may_tag, False
        text = make()
        self.may_tag = before
        return text

    def callees(self):
        return [*self.functions[: 2 if self.may_tag else 1], "outside", "twice", *["fn", "loud"] * self.may_tag]

    def story(self):
        parts = []
        for name in ("f0", "f1"):
            self.temps, self.flow = ["p"], name
            self.may_tag = name == "f1"
            parts += [f"=== function {name}(p)", *self.function_body(2), f"~ return {self.number(1)}"]
            self.functions.append(name)
        for number in "01":
            name = self.flow = f"t{number}"
            self.temps, self.later, self.is_tunnel = ["p", "r"], [], True
            leave = self.one((8, "->->"), "->-> last", "->-> next", "->-> stop(p)")
            parts += [f"=== {name}(p, ref r)", *self.one(lambda: self.weave(1), lambda: self.statements(1)), leave]
            self.tunnels.append(name)
            name = self.flow = f"side{number}"
            self.temps, self.is_tunnel, self.exits = ["p"], False, ["back"]
            parts += [f"=== {name}(p, -> back)", "~ b = b % 5", *self.statements(1)]
            for _ in range(self.random.randint(0, 2)):
                parts += [self.choice(1), *self.statements(0), self.one((4, "-> back"), "-> DONE", self.divert)]
            parts += self.one((2, ["- -> DONE"]), [])
            self.threads.append(name)
            self.exits = []
        self.exits = ["next", "stop(a)"]
        for index, name in enumerate(self.knots):
            self.later = [*self.knots[index + 1 :], *(f"{each}.s" for each in self.knots[index:]), "last"]
            self.temps, self.flow = [], name
            parts += [f"=== {name}", *self.weave(1), f"-> {self.one(*self.later)}", "= s"]
            self.later = [each for each in self.later if each != f"{name}.s"]
            self.temps, self.flow = [], f"{name}.s"
            parts.append(f"~ temp t = {self.number(1)}")
            self.temps = ["t"]
            parts += [*self.weave(1), f"-> {self.one(*self.later)}"]
        self.temps = []
        again = self.one("k0", *(each for each in self.places if each[0] == "k" and ".s." not in each))
        tail = [
            "=== last",
            self.text(1),
            f"+ [Again] -> {again}",
            "+ Anew -> k0",
            f"* Stop -> {self.one('END', 'DONE')}",
        ]
        tail += ["=== stop(x)", "Stopped at {x}. -> last", "=== rest", "Resting.", "+ [Rise] -> last"]
        return "\n".join(["-> k0", *parts, *tail, _FUNCTIONS])

    def variable(self):
        return self.one("a", "b", *self.temps)

    def number(self, depth):
        if depth <= 0:
            return self.one((3, self.variable), (2, lambda: str(self.random.randint(0, 4))), "TWO", self.count)
        inner = lambda: self.number(depth - 1)  # noqa: E731
        return self.one(
            (4, inner),
            (3, lambda: f"{inner()} {self.one('+', '-', '*')} {self.number(0)}"),
            lambda: f"({inner()}) {self.one('%', 'mod')} {self.one('2', '3', '(0 - 2)')}",
            # inkjs alone rounds a negative quotient down, so the only negative ones here are exact.
            (0.3, lambda: f"(MAX({inner()}, 0) / {self.one('2', '3')})"),
            (0.2, lambda: f"((({inner()}) * 6) / {self.one('3', '(0 - 2)')})"),
            lambda: f"{self.one('MIN', 'MAX')}({inner()}, {inner()})",
            lambda: f"bump({self.variable()}, {inner()})",
            (0.5, lambda: f"(({self.number(depth - 1)} > 1) + 1)"),
            (2, lambda: f"{self.one(*self.callees())}({inner()})"),
            (0.3, lambda: f"sum(({inner()}) % 5)"),
            (0.3 * self.may_tag, lambda: f"apply({self.one('fn', '-> loud')}, {inner()})"),
            lambda: f"{self.one('LIST_COUNT', 'LIST_VALUE')}({self.items(depth)})",
            (0.5, lambda: f"INT({self.one('', 'FLOOR', 'CEILING')}({self.fraction(depth)}))"),
            (0.3, lambda: f"POW({self.number(0)} % 4, {self.one('0', '2', '3')})"),
            (0.3, lambda: f"(-{self.variable()})"),
        )

    def fraction(self, depth):
        if depth <= 0:
            return self.one((3, "part"), "HALF", "0.1", "2.0", "-0.25", "3.75")
        inner = lambda: self.fraction(depth - 1)  # noqa: E731
        return self.one(
            (2, inner),
            (3, lambda: f"({inner()} {self.one('+', '-', '*')} {self.one(inner, lambda: self.number(0))})"),
            lambda: f"({inner()} {self.one('/', '%')} {self.one('0.3', '1.5', '-2.5')})",
            lambda: f"(FLOAT(MAX({self.number(0)}, 0)) / 3)",
            lambda: f"{self.one('MIN', 'MAX')}({inner()}, {self.number(0)})",
            lambda: f"{self.one('FLOOR', 'CEILING')}({inner()})",
            (0.5, lambda: f"POW({inner()}, 2)"),
        )

    def holder(self):
        return self.one((2, "bag"), (2, "pot"), *_LISTS)

    def items(self, depth):
        if depth <= 0:
            several = lambda: f"({', '.join(self.random.sample(_ITEMS, self.random.randint(2, 4)))})"  # noqa: E731
            made = lambda: f"{self.one(*_LISTS)}({self.one('', '1', '2', 'a')})"  # noqa: E731
            return self.one((5, self.holder), (2, lambda: self.one(*_ITEMS)), (2, several), made, (0.5, "()"))
        inner = lambda: self.items(depth - 1)  # noqa: E731
        bound = lambda: self.one(lambda: self.number(0), lambda: self.items(0))  # noqa: E731
        return self.one(
            (3, inner),
            (4, lambda: f"({inner()} {self.one('+', '-', '^')} {inner()})"),
            lambda: f"({inner()} {self.one('+', '-')} {self.one('1', '2', 'a')})",
            (3, lambda: f"LIST_{self.one('MIN', 'MAX', 'ALL', 'INVERT')}({inner()})"),
            lambda: f"LIST_RANGE({inner()}, {bound()}, {bound()})",
            (0.5, lambda: f"pop({self.holder()})"),
        )

    def string(self, depth):
        if depth <= 0:
            return self.one((2, "mood"), (2, "note"), '"calm"', '""', '"1"', '" a  b "', "sign(a)")
        inner = lambda: self.string(depth - 1)  # noqa: E731
        inside = lambda: self.untagged(lambda: self.value(depth - 1))  # noqa: E731
        other = lambda: self.one(inner, self.variable, "on", "part", "any")  # noqa: E731
        return self.one(
            (2, inner),
            (2, lambda: self.one(f"({inner()} + {other()})", f"({other()} + {inner()})")),
            (2, lambda: '"' + self.one("", "at ") + "{" + inside() + "}" + self.one("", "!", " ") + '"'),
            lambda: self.one('"{&x|y}"', '"{on:up|down}"', '"{listed(bag)}"', '"a<>b"'),
        )

    def value(self, depth):
        kinds = [(2, self.number), (2, self.items), (2, self.string), (1, self.fraction)]
        return self.one(*((weight, lambda kind=kind: kind(depth)) for weight, kind in kinds), "on", "any")

    def count(self):
        place = self.one(*self.knots, "k0.s", "last", *self.places)
        return self.one((6, place), f"TURNS_SINCE(-> {place})", "TURNS()", "CHOICE_COUNT()", self.counted)

    def counted(self):
        return f"{self.one('READ_COUNT', 'TURNS_SINCE')}({self.one('next', '-> rest', *self.exits[:1])})"

    def test(self, depth):
        return self.one(
            (3, lambda: f"{self.number(depth)} {self.one(*_COMPARISONS)} {self.number(0)}"),
            (2, lambda: f"{self.count()} {self.one('<', '<=', '==', '>', '>=')} {self.random.randint(0, 3)}"),
            "on",
            lambda: self.one("", "not ") + self.count(),
            lambda: "mood " + self.one('== "calm"', '!= "cross"', '? "al"', '== "other"'),
            (3, lambda: f"{self.items(depth)} {self.one(*_COMPARISONS, '?', '!?', 'has', 'hasnt')} {self.items(0)}"),
            lambda: self.one("", "not ") + self.one(lambda: self.items(depth), lambda: self.fraction(0)),
            lambda: f"{self.string(depth)} {self.one('==', '!=', '?', '!?')} {self.string(0)}",
            (0.5, lambda: f"{self.fraction(depth)} {self.one(*_COMPARISONS)} {self.number(0)}"),
            (0.3 * (depth > 0), "any"),
            (0.5, lambda: f"any {self.one('==', '!=')} {self.one('1', 'true', '0.5', 'mood')}"),
            (0.5, lambda: f"next {self.one('==', '!=')} {self.one('-> last', '-> rest')}"),
            (depth, lambda: f"({self.test(depth - 1)}) {self.one('and', 'or', '&&')} ({self.test(depth - 1)})"),
        )

    def text(self, depth):
        inner = lambda: self.one((5, lambda: self.text(depth - 1)), "")  # noqa: E731

        def piece():
            return self.one(
                (6, lambda: self.one(*_WORDS)),
                (depth, lambda: "{" + self.value(1) + "}"),
                (
                    depth,
                    lambda: "{" + f"{self.test(1)}:{'|'.join([self.text(depth - 1), *self.some(0, 1, inner)])}" + "}",
                ),
                (depth, lambda: "{" + self.one("", "&", "!") + "x;" + "|".join(self.some(2, 3, inner)) + "}"),
                (depth / 4, lambda: "{" + self.one("listed(pot)", "drain(b, 2)") + "}"),
                (depth / 6 * self.may_tag, "{verse(a)}"),
            )

        return self.one(" ", " ", "").join(self.some(1, 3, piece))

    def line(self):
        if not self.may_tag:
            return self.one((8, ""), "<>", "<> ") + self.text(2) + self.one((8, ""), "<>", " <>")
        start = self.one((16, ""), (2, "<>"), (2, "<> "), "# over\n")
        end = self.one(
            (16, ""), (2, "<>"), (2, " <>"), (2, " so # tag {a}"), " # x # y", (0.3, " <> # t"), (0.3, " so # t <>")
        )
        return start + self.text(2) + end

    def logic(self):
        return self.one(
            (3, lambda: f"~ {self.variable()} = ({self.number(2)}) % 9"),
            lambda: f"~ {self.variable()}{self.one('++', '--', ' += 2')}",
            lambda: f"~ on = {self.number(1)} > 1",
            lambda: "~ mood = " + self.one('"calm"', '"cross"', "sign(a)"),
            # A copy, because inkjs gives an empty list the origins of each variable that it is assigned to.
            (3, lambda: f"~ {self.holder()} {self.one('=', '+=', '-=')} {self.items(1)} + ()"),
            (0.5, lambda: f"~ {self.holder()}{self.one('++', '--')}"),
            # A string that is built from itself would grow without end.
            lambda: "~ note = " + re.sub(r"\b(note|any)\b", "mood", self.string(2)),
            lambda: f"~ part = {self.fraction(2)} % 7.5",
            lambda: "~ any = " + self.one("a", "on", "part", "mood", "note", "true", '""'),
            (0.5, lambda: self.one("~ next = -> rest", "~ next = -> last", "~ fn = -> loud", "~ fn = -> twice")),
            (
                0.5,
                lambda: self.one((self.may_tag, "~ verse(b)"), f"~ drain({self.variable()}, 2)", "~ outside(a)"),
            ),
            lambda: f"~ swap({self.variable()}, {self.variable()})",
            (len(self.functions) / 2, lambda: f"~ {self.one(*self.functions)}({self.number(1)})"),
        )

    def block(self, lines):
        body = lambda: lines() or ["nothing"]  # noqa: E731
        return self.one(
            lambda: ["{" + self.test(1) + ":", *body(), *self.one([], lambda: ["- else:", *body()]), "}"],
            lambda: ["{", f"- {self.test(1)}:", *body(), f"- {self.test(1)}:", *body(), "- else:", *body(), "}"],
            lambda: ["{" + self.number(1) + ":", "- 0:", *body(), "- 1:", *body(), "}"],
            lambda: ["{" + self.one("stopping", "cycle", "once") + ":", "- one", *body(), "- two", *body(), "}"],
        )

    def function_body(self, depth):
        def statement():
            inner = lambda: self.function_body(depth - 1) + self.one([], [f"~ return {self.number(0)}"])  # noqa: E731
            return self.one(lambda: [self.line()], lambda: [self.logic()], (depth / 2, lambda: self.block(inner)))

        return [line for lines in self.some(1, 2, statement) for line in lines]

    def divert(self):
        places = [*((2, each) for each in self.later), *((1, each) for each in self.exits), (0.3, "END"), (0.1, "DONE")]
        return self.one((4 * self.is_tunnel, "->->"), *((weight, f"-> {place}") for weight, place in places))

    def statements(self, depth):
        def call():
            return [f"-> {self.one(*self.tunnels)}({self.number(0)}, {self.variable()}) ->"]

        def thread():
            back = self.one("-> rest", "next", *(f"-> {each}" for each in self.later))
            return [f"<- {self.one(*self.threads)}({self.number(0)}, {back})"] * self.one((4, 1), 2)

        def choices():
            return self.some(1, 2, lambda: f"{self.choice(1)} {self.divert()}")

        def statement():
            return self.one(
                (5, lambda: [self.line()]),
                (3, lambda: [self.logic()]),
                (depth, lambda: self.block(lambda: self.statements(depth - 1))),
                (depth / 4, lambda: self.block(lambda: self.one([], self.statements(0)) + choices())),
                (0.4, lambda: [self.one("", "so ") + "{" + f"{self.test(1)}: and {self.divert()}" + "}"]),
                (len(self.tunnels) / 3, call),
                (len(self.threads) / 3, thread),
            )

        return [line for lines in self.some(0, 3, statement) for line in lines]

    def label(self):
        if self.random.random() < 0.7:
            return ""
        self.labels += 1
        self.places.append(f"{self.flow}.l{self.labels}")
        return f"(l{self.labels}) "

    def choice(self, level):
        bullets = " ".join(self.one("*", "+") * level)
        tests = "".join(self.one((3, ""), lambda: "{" + self.test(1) + "} ") for _ in range(2))
        shown = self.untagged(lambda: self.text(1))
        words = self.one(
            f"go {shown}",
            f"[go {shown}]",
            lambda: f"go [{shown}] {self.text(1)}",
            "go # both [only # menu] then # after",
        )
        return f"{bullets} {self.label()}{tests}{words}"

    def weave(self, level):
        lines = self.statements(1) if level == 1 else []
        for _ in range(self.random.randint(1, 2)):
            for _ in range(self.random.randint(1, 3)):
                lines += [self.choice(level), *self.statements(1)]
                lines += self.one((5, []), lambda: [self.divert()], (3 - level, lambda: self.weave(level + 1)))
            lines += self.one([], (2, [f"{'+ ' * level}->", "fallen"]), [f"{'+ ' * level}on we go"])
            if level > 1 and self.random.random() < 0.5:
                break
            for _ in range(self.one((4, 1), 2)):
                lines += [f"{'- ' * level}{self.label()}", *self.statements(1)]
        return lines


def generated_story(seed, *, small=False):
    """A small story has real dice and Fateline's tags, and few enough states to search them all."""
    if small:
        return SmallWriter(seed).story()
    # Ink reads a lone name in parentheses as a list, unless it is a label or an argument.
    return _HEAD + re.sub(r"(?<!\w)\((?!l\d)([\w.]+)\)", r"\1", Writer(seed).story())
