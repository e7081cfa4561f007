"""Stories made of beats whose true identity is known, and random edits of them. Nothing here matches anything."""

import itertools
import random
from dataclasses import dataclass, field

SYLLABLES = [one + other for one in "bdfghklmnprstvz" for other in "aeiou"]
SMALL_WORDS = "the a of and you it was in".split()  # noqa: SIM905


@dataclass
class Option:
    serial: int
    label: str
    body: str


@dataclass
class Beat:
    """Its prose, and then a menu. Where the prose is `under`, it is written under the choice before it."""

    prose: list[str]
    options: list[Option]
    is_under: bool = False
    has_aside: bool = False
    """Whether it calls a tunnel and shows a set of alternatives, each the same as in other beats."""


@dataclass
class Knot:
    name: str
    beats: list[Beat] = field(default_factory=list)


class Tale:
    def __init__(self, seed):
        self.chance, self._serials = random.Random(seed), itertools.count(1)
        self.knots = [self._knot([self._beat() for _ in range(self.chance.randint(3, 8))]) for _ in range(3)]

    def _knot(self, beats):
        return Knot(f"knot{next(self._serials)}", beats)

    def _sentence(self, length=7):
        chance = self.chance
        words = (
            "".join(chance.sample(SYLLABLES, 3)) if n % 3 < 2 else chance.choice(SMALL_WORDS) for n in range(length)
        )
        return " ".join(words).capitalize() + "."

    def _option(self):
        return Option(next(self._serials), self._sentence(4), self._sentence())

    def _beat(self):
        chance = self.chance
        prose = [self._sentence() for _ in range(chance.randint(1, 3))] + ["What now?"] * (chance.random() < 0.3)
        options = [Option(next(self._serials), "Continue", "")]
        if chance.random() < 0.3:
            options += [self._option() for _ in range(chance.randint(1, 3))]
        return Beat(prose, options, chance.random() < 0.3, chance.random() < 0.3)

    @property
    def beats(self):
        return [beat for knot in self.knots for beat in knot.beats]

    @property
    def source(self):
        lines = [f"-> {self.knots[0].name}"]
        for knot, onward in itertools.zip_longest(self.knots, self.knots[1:]):
            lines.append(f"== {knot.name}")
            for previous, beat in zip([None, *knot.beats], knot.beats, strict=False):
                prose = beat.prose + ["{&Rain.|Wind.}", "-> aside ->"] * beat.has_aside
                is_under = beat.is_under and previous and len(previous.options) == 1
                lines += [*prose, "-"] if is_under else ["-", *prose]
                lines += [f"* [{each.label}] {each.body}" for each in beat.options]
            lines += ["-", f"-> {onward.name if onward else 'END'}"]
        return "\n".join([*lines, "== aside", "->->", ""])

    def identities(self):
        """What each choice, set of alternatives and call truly is, in the order of the source."""
        asides = [beat.options[0].serial for beat in self.beats if beat.has_aside]
        return {
            "offer": [each.serial for beat in self.beats for each in beat.options],
            "next": asides,
            "tunnel": asides,
        }

    def _touched(self, text):
        words, chance = text.split(), self.chance
        at = chance.randrange(len(words))
        match chance.randrange(3):
            case 0 if len(words[at]) > 4:
                words[at] = words[at][:2] + words[at][3:]
            case 1 if len(words) > 6:
                words[at] = self._sentence(1).strip(".")
            case _:
                words.insert(at, chance.choice(SMALL_WORDS))
        return " ".join(words)

    def insert_beat(self):
        beats = self.chance.choice(self.knots).beats
        beats.insert(self.chance.randint(0, len(beats)), self._beat())

    def delete_beat(self):
        if len(beats := self.chance.choice(self.knots).beats) > 1:
            beats.pop(self.chance.randrange(len(beats)))

    def move_beat(self):
        if len(beats := self.chance.choice(self.knots).beats) > 1:
            beat, others = beats.pop(self.chance.randrange(len(beats))), self.chance.choice(self.knots).beats
            others.insert(self.chance.randint(0, len(others)), beat)

    def add_line(self):
        prose = self.chance.choice(self.beats).prose
        prose.insert(self.chance.randint(0, len(prose)), self._sentence())

    def touch_up_everything(self):
        for beat in self.beats:
            beat.prose = [self._touched(line) for line in beat.prose]
            for option in beat.options[1:]:
                option.label, option.body = self._touched(option.label), self._touched(option.body)

    def relabel_choice(self):
        for option in self.chance.choice(self.beats).options[1:2]:
            option.label = self._sentence(4)

    def replace_choice(self):
        if len(options := self.chance.choice(self.beats).options) > 1:
            options[-1] = self._option()

    def move_knot(self):
        self.chance.shuffle(self.knots)

    def rename_knot(self):
        self.chance.choice(self.knots).name = self._knot([]).name

    def split_knot(self):
        at = self.chance.randrange(len(self.knots))
        if len(beats := self.knots[at].beats) > 1:
            cut = self.chance.randrange(1, len(beats))
            self.knots[at].beats = beats[:cut]
            self.knots.insert(at + 1, self._knot(beats[cut:]))

    def merge_knots(self):
        if len(self.knots) > 1:
            at = self.chance.randrange(1, len(self.knots))
            self.knots[at - 1].beats += self.knots.pop(at).beats

    def edit(self, most=3):
        """Makes a few different edits, and gives their names. A beat is never both added and taken away."""
        names = self.chance.sample(EDITS, self.chance.randint(1, most))
        if "insert_beat" in names and "delete_beat" in names:
            names.remove("delete_beat")
        if "relabel_choice" in names and "touch_up_everything" in names:
            names.remove("relabel_choice")
        for name in names:
            getattr(self, name)()
        return names


EDITS = [
    "insert_beat", "delete_beat", "move_beat", "add_line", "touch_up_everything", "relabel_choice", "replace_choice",
    "move_knot", "rename_knot", "split_knot", "merge_knots",
]  # fmt: skip


def ids_of(document, tale):
    """The id that a build gave to each of a tale's parts."""
    found = {name: [] for name in tale.identities()}
    for name, procedure in document["campaign"]["content"]["procedures"].items():
        for each in (each for block in procedure["blocks"] for each in block if each[0] in found):
            found[each[0]].append((each[1], each[3 if each[0] == "next" else 2].replace("~", f"{name}.")))
    return {
        (sort, serial): name
        for sort, serials in tale.identities().items()
        for serial, (_, name) in zip(serials, sorted(found[sort]), strict=True)
    }
