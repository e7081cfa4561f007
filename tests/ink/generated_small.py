"""Random ink stories with few enough states to search them all: dice, endings, dead ends, gates and Fateline's tags."""

from tests.ink.dice import Dice

_ITEMS = ("key", "rope", "map")
_FUNCTIONS = {
    "bump": ["=== function bump(ref x)", "~ x = (x + 1) % 3", "~ return x"],
    "take": ["=== function take(ref from)", "~ temp first = LIST_MIN(from)", "~ from -= first", "~ return first"],
    "spell": ["=== function spell(x)", "{x > 0: tick {spell(x - 1)}}"],
    "odd": ["=== function odd(x)", "{x > 1:", "~ return odd(x - 2)", "}", "~ return x == 1"],
}


class SmallWriter(Dice):
    def __init__(self, seed):
        super().__init__(seed)
        self.knots = [f"k{n}" for n in range(self.random.randint(2, 3))]
        features = ("list", "target", "dice", "tunnel", "thread", "string", "counts", "tags", "functions")
        self.uses = dict.fromkeys(features, 0) | dict.fromkeys(self.random.sample(features, 4), 1)
        self.is_bounded = self.uses["tags"] and self.random.random() < 0.5
        self.labels = []
        self.endings = []
        self.flow = ""
        self.choices = 0

    def story(self):
        body = []
        for index, name in enumerate(self.knots):
            self.flow = name
            body += [f"=== {name}", *self.knot(self.knots[index + 1 :])]
        self.flow = "aside"
        if self.uses["tunnel"]:
            leave = self.one((4, "->->"), f"->-> {self.knots[-1]}")
            body += ["=== aside(p)", *self.effects(), f"+ {{p < 2}} [{self.words()}]", *self.effects()]
            body += [self.choice(), f"- {leave}"]
        self.flow = "extra"
        if self.uses["thread"]:
            body += ["=== extra(-> back)", self.choice(), *self.effects(), self.one((3, "-> back"), self.ending)]
        head = ["VAR n = 0", "VAR on = false", *["LIST bag = (key), rope, map"] * self.uses["list"]]
        head += ["VAR next = -> k0"] * self.uses["target"] + ['VAR name = "Ann"'] * self.uses["string"]
        called = [line for name, lines in _FUNCTIONS.items() if f"{name}(" in "".join(body) for line in lines]
        return "\n".join([*self.header(), *head, "-> k0", *body, *called, ""])

    def header(self):
        if not self.uses["tags"]:
            return []
        self.uses |= {"counts": 0, "functions": 0}
        ending = self.one(*self.endings, "")
        claims = [
            f"# achievement: held; Held; It held.; {self.claim()}",
            f"# assert: {self.one('always', 'never', 'reachable')} {self.claim()}",
            *([f"# assert: reachable ending {ending}", f"# assert: ending {ending}: {self.claim()}"] if ending else []),
        ]
        return ["# bounds: n 0..3"] * self.is_bounded + [claim for claim in claims if self.random.random() < 0.5]

    def knot(self, later):
        lines = [self.text(), *self.effects()]
        if later:
            lines += self.one((3, []), lambda: ["{" + f"{self.test()}: -> {self.one(*later)}" + "}"])
        lines += self.one([], (self.uses["thread"], [f"<- extra(-> {self.flow})"]))
        for _ in range(self.random.randint(1, 3)):
            lines += [self.choice(), *self.effects()]
            lines += self.one((3, []), (self.uses["tunnel"], [f"-> aside({self.one('n', '1')}) ->"]))
            lines += self.one((2, []), (5, lambda: [self.divert()]), (2, lambda: [self.ending()]))
        lines += self.one((3, []), lambda: [f"{self.one('*', '+')} ->", self.one(self.ending, *self.diverts(later))])
        # What follows the gather may be reached by the fallback, so it never leads back.
        return [*lines, "-", self.one((2, self.ending), (0.3, "Nothing more."), *self.diverts(later))]

    def diverts(self, places):
        return [(2, f"-> {place}") for place in places]

    def divert(self):
        return self.one(*self.diverts(self.knots), (2 * self.uses["target"], "-> next"))

    def ending(self):
        if self.random.random() < 0.3:
            return self.one((4, "-> END"), "-> DONE")
        name, outcome = self.one("home win", "lost loss", "away neutral").split()
        self.endings.append(name)
        return f"# ending: {name} {outcome}\n-> END"

    def words(self):
        self.choices += 1
        return f"Go {self.choices}"

    def choice(self):
        gate = self.one((3, ""), (2, lambda: "{" + self.test() + "} "))
        label = ""
        if self.uses["counts"] and self.random.random() < 0.3:
            label = f"(l{len(self.labels)}) "
            self.labels.append(f"{self.flow}.l{len(self.labels)}")
        tags = self.uses["tags"]
        tag = self.one(
            (3, ""), (tags * bool(gate), " # locked: Not yet."), (tags * self.uses["string"], " # input: name")
        )
        return f"{self.one('*', (2, '+'))} {label}{gate}[{self.words()}{tag}]"

    def text(self):
        return self.one(
            (3, "Here, with {n}."),
            "{First|Again}.",
            (self.uses["list"], "You hold {bag}."),
            (self.uses["dice"], "{~Rain|Sun}."),
            (self.uses["functions"], "Count: {spell(n)}"),
        )

    def test(self):
        uses, item = self.uses, self.one(*_ITEMS)
        place = self.one(*self.knots, *self.labels)
        return self.one(
            (3, lambda: f"n {self.one('==', '!=', '<', '>=')} {self.random.randint(0, 3)}"),
            (2, self.one("on", "not on")),
            (0.5, lambda: f"({self.test()} {self.one('and', 'or')} {self.test()})".replace("not on", "on == false")),
            (2 * uses["list"], f"(bag {self.one('?', '!?')} {item})"),
            (uses["list"], self.one("LIST_COUNT(bag) > 1", f"bag == {item}", f"bag < {item}", "(bag ^ (rope, map))")),
            (uses["target"], f"next == -> {self.one(*self.knots)}"),
            (2 * uses["string"], f'name {self.one("==", "!=")} "{self.one("Ann", "Bo")}"'),
            (2 * uses["counts"], f"{place} {self.one('<', '==', '>')} {self.random.randint(1, 2)}"),
            (uses["counts"] / 2, f"TURNS_SINCE(-> {place}) {self.one('<', '==', '>')} {self.random.randint(0, 1)}"),
            (uses["thread"] * (self.flow in self.knots) * (not uses["tags"]), "CHOICE_COUNT() < 2"),
            (uses["functions"], "odd(n)"),
        )

    def claim(self):
        """A test for a tag, which a bare arrow would end."""
        return self.test().replace("->", "\\->")

    def effect(self):
        uses, item = self.uses, self.one(*_ITEMS)
        return self.one(
            (3, self.one("~ n++", "~ n--", "~ n += 2") if self.is_bounded else "~ n = (n + 1) % 4"),
            f"~ n = {self.random.randint(0, 3)}",
            (2, self.one("~ on = not on", "~ on = true", "~ on = n > 1")),
            (3 * uses["list"], self.one(f"~ bag += {item}", f"~ bag -= {item}", "~ bag = LIST_INVERT(bag)", "~ bag++")),
            (uses["list"] * uses["dice"], "~ bag = LIST_RANDOM(LIST_ALL(bag))"),
            (uses["list"] * uses["functions"], "~ take(bag)"),
            (2 * uses["target"], f"~ next = -> {self.one(*self.knots)}"),
            (uses["string"], f'~ name = "{self.one("Ann", "Bo")}"'),
            (2 * uses["dice"], self.one("~ n = RANDOM(0, 2)", "~ n = RANDOM(0, n)", "~ on = RANDOM(1, 3) == 1")),
            (uses["dice"] / 2, "{shuffle:\n- ~ on = true\n- ~ n = 2\n}"),
            (0.3, "{" + self.one("cycle", "stopping", "once") + ":\n- ~ on = true\n- ~ n = 0\n}"),
            (uses["functions"], "~ bump(n)"),
            (uses["tags"] / 2, "# achievement: passed; Passed; You passed."),
            (uses["tags"] / 2, lambda: f"# assert: {self.claim()}"),
            (0.7, lambda: "{" + self.test() + f":\n{self.effect()}\n" + "}"),
        )

    def effects(self):
        return self.some(0, 2, self.effect)
