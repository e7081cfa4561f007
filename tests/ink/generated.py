"""Random ink stories that use every construct but dice, and that never loop without a choice."""

import random
import re

_WORDS = ["rain", "the door", "Zoë", "a lamp,", "north", "it's", "salt.", "\\{x\\}", "<b>", "100%", "a-b", "\\|"]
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
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.knots = [f"k{n}" for n in range(self.random.randint(2, 4))]
        self.places = []
        self.labels = 0
        self.temps = []
        self.functions = []
        self.tunnels = []
        self.flow = ""
        self.later = []
        self.is_tunnel = False

    def one(self, *options):
        """One of the options, called if it can be. An option may come as (weight, option)."""
        pairs = [each if isinstance(each, tuple) else (1, each) for each in options]
        [option] = self.random.choices([pair[1] for pair in pairs], [pair[0] for pair in pairs])
        return option() if callable(option) else option

    def some(self, low, high, make):
        return [make() for _ in range(self.random.randint(low, high))]

    def story(self):
        parts = []
        for name in ("f0", "f1"):
            self.temps, self.flow = ["p"], name
            parts += [f"=== function {name}(p)", *self.function_body(2), f"~ return {self.number(1)}"]
            self.functions.append(name)
        for name in ("t0", "t1"):
            self.temps, self.flow, self.later, self.is_tunnel = ["p", "r"], name, [], True
            parts += [f"=== {name}(p, ref r)", *self.weave(1), self.one((5, "->->"), "->-> last")]
            self.tunnels.append(name)
        self.is_tunnel = False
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
        head = ["VAR a = 1", "VAR b = -2", "VAR on = false", 'VAR mood = "calm"', "CONST TWO = 2", "-> k0"]
        again = self.one("k0", *(each for each in self.places if each[0] == "k" and ".s." not in each))
        tail = ["=== last", self.text(1), f"+ [Again] -> {again}", f"* Stop -> {self.one('END', 'DONE')}"]
        return "\n".join([*head, *parts, *tail, _FUNCTIONS])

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
            (0.5, lambda: f"(({self.test(depth - 1)}) + 1)"),
            (len(self.functions) / 2, lambda: f"{self.one(*self.functions)}({inner()})"),
        )

    def count(self):
        place = self.one(*self.knots, "k0.s", "last", *self.places)
        return self.one((6, place), f"TURNS_SINCE(-> {place})", "TURNS()")

    def test(self, depth):
        return self.one(
            (3, lambda: f"{self.number(depth)} {self.one('<', '<=', '==', '!=', '>', '>=')} {self.number(0)}"),
            (2, lambda: f"{self.count()} {self.one('<', '<=', '==', '>', '>=')} {self.random.randint(0, 3)}"),
            "on",
            lambda: self.one("", "not ") + self.count(),
            lambda: "mood " + self.one('== "calm"', '!= "cross"', '? "al"', '== "other"'),
            (depth, lambda: f"({self.test(depth - 1)}) {self.one('and', 'or', '&&')} ({self.test(depth - 1)})"),
        )

    def text(self, depth):
        inner = lambda: self.one((5, lambda: self.text(depth - 1)), "")  # noqa: E731

        def piece():
            return self.one(
                (6, lambda: self.one(*_WORDS)),
                (depth, lambda: "{" + self.one((3, lambda: self.number(1)), "mood", "on", "sign(b)") + "}"),
                (
                    depth,
                    lambda: "{" + f"{self.test(1)}:{'|'.join([self.text(depth - 1), *self.some(0, 1, inner)])}" + "}",
                ),
                (depth, lambda: "{" + self.one("", "&", "!") + "x;" + "|".join(self.some(2, 3, inner)) + "}"),
                (depth / 5, '{"at {a}" + mood}'),
            )

        return self.one(" ", " ", "").join(self.some(1, 3, piece))

    def line(self):
        # A word before the tag keeps glue from meeting it, which ink's runtimes get wrong.
        return self.one((8, ""), "<>", "<> ") + self.text(2) + self.one((8, ""), "<>", " <>", " so # tag {a}")

    def logic(self):
        return self.one(
            (3, lambda: f"~ {self.variable()} = ({self.number(2)}) % 9"),
            lambda: f"~ {self.variable()}{self.one('++', '--', ' += 2')}",
            lambda: f"~ on = {self.number(1)} > 1",
            lambda: "~ mood = " + self.one('"calm"', '"cross"', "sign(a)"),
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
        return self.one("-> END", (4 * self.is_tunnel, "->->"), *((2, f"-> {each}") for each in self.later))

    def statements(self, depth):
        def call():
            return [f"-> {self.one(*self.tunnels)}({self.number(0)}, {self.one('a', 'b')}) ->"]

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
        words = self.one(
            lambda: f"go {self.text(1)}",
            lambda: f"[go {self.text(1)}]",
            lambda: f"go [{self.text(1)}] {self.text(1)}",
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


def generated_story(seed):
    # Ink reads a lone name in parentheses as a list, unless it is a label or an argument.
    return re.sub(r"(?<!\w)\((?!l\d)([\w.]+)\)", r"\1", Writer(seed).story())
