"""Small random stories, and the parts that edits add to them."""

from tests.ink.dice import Dice
from tests.updates.edited.structure import (
    CONTINUE,
    END,
    LOCAL,
    LOOP,
    RETURN,
    Beat,
    Choice,
    Effect,
    Knot,
    Line,
    Named,
    Read,
    Story,
    Variable,
)

_SYLLABLES = [start + end for start in "bdfgklmprstvz" for end in ("a", "el", "in", "o", "ur", "ys", "em")]


class Inventor(Dice):
    def __init__(self, seed, story):
        super().__init__(seed)
        self.story = story

    def maybe(self, chance):
        return self.random.random() < chance

    def pick(self, options):
        """Raises `IndexError` if there are none."""
        return self.random.choice(list(options))

    def new_id(self):
        self.story.last_id += 1
        return self.story.last_id

    def word(self):
        """One that is nowhere else in the story."""
        first, second = divmod(self.new_id() * 2731 % len(_SYLLABLES) ** 2, len(_SYLLABLES))
        return _SYLLABLES[first] + _SYLLABLES[second] + self.pick("kmprz")

    def named(self):
        return self.new_id(), self.word()

    def variables(self, *sorts):
        return [each for each in self.story.variables if each.sort in sorts]

    def variable(self, sort, **fields):
        variable = Variable(*self.named(), sort, **fields)
        if sort in ("word", "const", "list"):
            variable.symbols = [Named(*self.named()) for _ in range(3)]
            variable.start = variable.symbols[0].id if sort == "word" or self.maybe(0.5) else 0
        self.story.variables.append(variable)
        return variable

    def read(self, variable=None):
        variable = variable or self.pick(each for each in self.story.variables if each.sort not in LOCAL)
        if variable.symbols:
            return Read("value", variable.id, self.pick(variable.symbols).id, self.maybe(0.3))
        return Read("value", variable.id, 1 if variable.sort == "flag" else self.random.randint(1, 4), self.maybe(0.2))

    def count(self):
        story = self.story
        if story.is_ink and self.maybe(0.2):
            return Read("since", self.pick(story.knots).id, self.random.randint(0, 3))
        places = story.knots * 2 * story.is_ink + story.beats() + [each for each in story.choices() if each.label]
        place = self.pick(places)
        if not isinstance(place, Knot):
            place.is_labelled = True
        return Read("count", place.id, self.one((3, 1), 2, 3), self.maybe(0.2))

    def line(self, shows=None):
        line = Line(self.new_id(), f"The {self.word()} {self.word()} {self.word()}", shows)
        if self.story.is_ink and not shows and self.maybe(0.15):
            line.alternatives, line.mark = self.random.randint(2, 3), self.pick(["", "&", "!"])
        return line

    def reward(self):
        variable = self.pick(self.variables("number")[:1] + self.variables("number", "flag", "word", "const", "list"))
        if variable.symbols:
            sign = self.one((3, "+"), "-") if variable.sort == "list" else "="
            return Effect(self.new_id(), variable.id, sign, self.pick(variable.symbols).id)
        if variable.sort == "flag":
            return Effect(self.new_id(), variable.id, "=")
        amounts = [1, 2, 3, 5, *(Read("value", each.id) for each in self.variables("fixed"))]
        return Effect(self.new_id(), variable.id, self.one((4, "+"), "-"), self.pick(amounts))

    def body(self, rewarded):
        lines = [self.line(self.read() if self.maybe(0.2) else None), *[self.line()] * self.maybe(0.1)]
        return [self.reward()] * self.maybe(rewarded) + lines

    def choice(self, to=None):
        label = f"{self.pick(['Ask about', 'Take', 'Look at'])} the {self.word()}"
        return Choice(*self.named(), label, self.body(0.5), self.maybe(0.5), to)

    def passage(self, once=False):
        onward = Choice(*self.named(), CONTINUE, self.body(0.5) if self.maybe(0.15) else [], once)
        return Beat(*self.named(), self.body(0.4), [onward], "under" if self.story.is_ink and self.maybe(0.2) else "")

    def crossroads(self):
        choices = [self.choice(), self.choice()]
        choices[0].once = False
        choices[1].test = self.read() if self.maybe(0.3) else None
        return Beat(*self.named(), self.body(0.2), choices)

    def fallback(self):
        return Choice(*self.named(), "", [self.line()], self.maybe(0.5))

    def add_local(self, knot, sort):
        """A temp or a parameter, and a use of it after a choice."""
        first = self.random.randrange(len(knot.beats))
        user = self.pick(choice for beat in knot.beats[first:] for choice in beat.choices)
        local, gold = self.variable(sort), self.variables("number")[0]
        if sort == "temp":
            value = self.pick([1, 2, 3, *(Read("value", each.id) for each in self.variables("number"))])
            knot.beats[first].body.append(Effect(self.new_id(), local.id, "=", value))
        else:
            knot.parameters.append(local.id)
        user.body.append(self.line(Read("value", local.id)))
        if self.maybe(0.3):
            user.body.insert(0, Effect(self.new_id(), gold.id, "-", Read("value", local.id)))

    def run(self, to, length, once=False):
        beats = [self.crossroads() if self.maybe(0.2) else self.passage(once) for _ in range(length)]
        return Knot(*self.named(), beats, to)

    def _hub(self, to):
        """A knot to come back to, and perhaps a scene off it."""
        beat = Beat(*self.named(), self.body(0.1), [])
        knots = [hub := Knot(*self.named(), [beat], to)]
        beat.choices = [self.choice(self.one(LOOP, hub.id)) for _ in range(2)]
        if self.maybe(0.4):
            knots.append(self.run(hub.id, self.random.randint(0, 1)))
            knots[1].beats.insert(0, Beat(*self.named(), self.body(0.4), []))
            beat.choices[0].to = knots[1].id
        if self.story.is_ink:
            beat.choices[1].form = self.one((2, ""), "thread", "block")
        if beat.choices[1].form == "block" or self.maybe(0.2):
            beat.choices[1].test = self.read()
        if self.story.is_ink and self.maybe(0.25):
            beat.choices[0].once = beat.choices[1].once = True
            beat.choices.append(self.fallback())
        else:
            beat.choices.append(leave := self.choice())
            leave.test = self.read() if self.maybe(0.15) else None
        return knots

    def invent(self):
        story, is_ink = self.story, self.story.is_ink
        has_stats = not is_ink or self.maybe(0.7)
        sorts = ["flag", "word", "fixed", "number", *["const", "list", "list"] * is_ink]
        for sort in ["number", *dict.fromkeys(self.random.sample(sorts, 2))]:
            self.variable(sort, start=2 * (sort in ("number", "fixed")), is_stat=has_stats and sort != "const")
        last = Beat(*self.named(), [self.line(Read("value", each.id)) for each in story.variables], [])
        story.knots = [Knot(*self.named(), [last], END)]
        for shape in self.one("r", "h", (2, "rh"), (2, "hr"), "rr")[::-1]:
            to, length = story.knots[0].id, self.random.randint(2, 3) if story.knots[1:] else self.random.randint(2, 4)
            story.knots[:0] = self._hub(to) if shape == "h" else [self.run(to, length, self.maybe(0.4))]
        if len(story.knots) > 2 and self.maybe(0.15):
            story.knots[0].fork = self.read(), story.knots[-1].id
        if self.maybe(0.3):
            die = self.variable("number", is_stat=has_stats)
            owner = self.pick(each for each in story.beats()[:2] + story.choices() if each.body)
            owner.body += [Effect(self.new_id(), die.id, "roll"), self.line(Read("value", die.id))]
        if self.maybe(0.4):
            self.pick(story.beats()).body.append(self.line(self.count()))
        if self.maybe(0.2):
            self.pick(each for each in story.choices() if each.label).test = self.count()
        if is_ink:
            self._add_calls()
        return story.index()

    def _add_calls(self):
        story = self.story
        if self.maybe(0.3):
            tunnel = self.run(RETURN, self.random.randint(1, 2))
            for _ in range(2):
                self.pick(story.choices()).call = tunnel.id
            story.knots.append(tunnel)
        for sort in LOCAL:
            knot = self.pick(story.knots)
            if knot.beats[-1].choices and self.maybe(0.5):
                self.add_local(knot, sort)


def invented(seed):
    """Two stories in three are ink."""
    return Inventor(seed, Story(is_ink=seed % 3 > 0)).invent()
