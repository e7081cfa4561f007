"""What an author does to a story between two versions."""

import pickle

from tests.updates.edited.as_ink import InkWriter
from tests.updates.edited.inventing import Inventor
from tests.updates.edited.structure import (
    CONTINUE,
    END,
    LOCAL,
    LOOP,
    RETURN,
    Beat,
    Effect,
    Line,
    Named,
    Read,
    is_sound,
)

EDITS = {}
ALWAYS_ADOPT = set()


def edit(weight=1, *, ink_only=False, always_adopts=False):
    """An edit raises `IndexError` if the story has nothing for it to change."""

    def register(method):
        EDITS[method.__name__] = weight, ink_only
        if always_adopts:
            ALWAYS_ADOPT.add(method.__name__)
        return method

    return register


class Editor(Inventor):
    def __init__(self, seed, published):
        super().__init__(seed, published)
        self.published = published

    def update(self):
        """The story after one to three edits, and their names."""
        names, wanted = [], self.random.randint(1, 3)
        weights = [weight * (self.story.is_ink or not ink_only) for weight, ink_only in EDITS.values()]
        kept = pickle.dumps(self.story)
        while len(names) < wanted:
            [name] = self.random.choices(list(EDITS), weights)
            self.story = pickle.loads(kept)
            try:
                getattr(self, name)()
            except IndexError:
                continue
            if is_sound(self.story.index()) and not self._has_rewritten_a_choice():
                names.append(name)
                kept = pickle.dumps(self.story)
        return self.story, names

    def _has_rewritten_a_choice(self):
        """With another label and another body it is a new choice, which is `replace_choice`'s to make."""
        pairs = [(each, self.published.parts.get(each.id)) for each in self.story.choices()]
        return any(
            (new.label, new.shows) != (old.label, old.shows) and list(map(vars, new.body)) != list(map(vars, old.body))
            for new, old in pairs
            if old
        )

    def _menu(self):
        return self.pick(beat for beat in self.story.beats() if beat.choices)

    def _choice(self):
        return self.pick(choice for choice in self.story.choices() if choice.label)

    def _owner(self):
        return self.pick(self.story.beats() + self.story.choices())

    def _run_of_beats(self):
        """The beats of a knot that play goes straight through."""
        runs = [knot.beats for knot in self.story.knots if len(knot.beats) > 1]
        return self.pick(run for run in runs if all(each.to in (None, END) for beat in run for each in beat.choices))

    def _put(self, parts, part):
        parts.insert(self.random.randint(0, len(parts)), part)

    def _use_late(self, read, beats):
        beat = self.pick(beats)
        if self.maybe(0.5):
            beat.body.append(self.line(read))
        else:
            self.pick(each for each in beat.choices if each.label and each.to is None).test = read

    @edit(2, always_adopts=True)
    def reword_line(self):
        self.pick(self.story.steps(Line)).words += f" {self.word()}"

    @edit(2, always_adopts=True)
    def add_line(self):
        self._put(self._owner().body, self.line())

    @edit(always_adopts=True)
    def remove_line(self):
        body, line = self.pick(
            (owner.body, line)
            for owner in self.story.beats() + self.story.choices()
            for line in [step for step in owner.body if isinstance(step, Line)][1:]
            if not line.shows and (self.story.is_ink or line.mark != "~")  # In YAML that has a variable.
        )
        body.remove(line)

    @edit(2, ink_only=True, always_adopts=True)
    def add_line_above_choice(self):
        choice = self.pick(each for each in self.story.choices() if each.form)
        choice.above = Line(self.new_id(), f"A {self.word()} nods")

    @edit(ink_only=True, always_adopts=True)
    def split_line(self):
        self.pick(each for each in self.story.steps(Line) if each.alternatives).is_split ^= True

    @edit(ink_only=True)
    def change_alternatives(self):
        line = self.pick(each for each in self.story.steps(Line) if each.alternatives and each.mark != "~")
        line.alternatives = self.pick({2, 3, 5} - {line.alternatives})

    @edit(ink_only=True)
    def split_file(self):
        self.pick(self.story.knots).is_included ^= True

    @edit(5)
    def insert_beat(self):
        self._put(self.pick(self.story.knots).beats, self.passage(self.maybe(0.2)))

    @edit()
    def insert_crossroads(self):
        self._put(self.pick(self.story.knots).beats, self.crossroads())

    @edit(4)
    def delete_beat(self):
        beats = self.pick(knot.beats for knot in self.story.knots if len(knot.beats) > 1)
        beats.remove(self.pick(beat for beat in beats if beat.is_passage))

    @edit(2)
    def move_beat(self):
        beats = self._run_of_beats()
        start, end = self.random.sample(range(len(beats)), 2)
        beats.insert(end, beats.pop(start))

    @edit(2)
    def swap_beats(self):
        beats = self._run_of_beats()
        one, other = self.random.sample(range(len(beats)), 2)
        beats[one], beats[other] = beats[other], beats[one]

    @edit(4)
    def delete_scene(self):
        story = self.story
        beat, choice = self.pick(
            (beat, each)
            for beat in story.beats()
            for each in beat.choices
            if each.to in story.parts and story.parts[each.to] is not story.homes[beat.id][0]
        )
        beat.choices.remove(choice)
        story.knots.remove(story.parts[choice.to])

    @edit(3, always_adopts=True)
    def add_choice(self):
        choices = self._menu().choices
        choice = self.choice(self.pick([END, None, *(each.to for each in choices)]))
        if self.maybe(0.3):
            choice.test = self.read(self.pick(each for each in self.story.variables if each.is_stat))
        self._put(choices, choice)

    @edit(2)
    def remove_choice(self):
        choices = self.pick(beat.choices for beat in self.story.beats() if len(beat.choices) > 1)
        choices.remove(self.pick(choices))

    @edit(2)
    def replace_choice(self):
        choices = self._menu().choices
        old = self.pick(each for each in choices if each.label not in ("", CONTINUE))
        choices[choices.index(old)] = new = self.choice(old.to)
        new.once = old.once

    @edit(2, always_adopts=True)
    def reword_choice(self):
        choice = self._choice()
        choice.label = "Go on" if choice.label == CONTINUE else f"Enquire after that {choice.label.split()[-1]}"

    @edit(2)
    def reorder_choices(self):
        choices = self.pick(beat.choices for beat in self.story.beats() if len(beat.choices) > 1)
        choices.append(choices.pop(self.random.randrange(len(choices) - 1)))

    @edit(3)
    def once_or_sticky(self):
        self._choice().once ^= True

    @edit(ink_only=True)
    def add_fallback(self):
        menus = [beat.choices for beat in self.story.beats() if len(beat.choices) > 1]
        self.pick(menu for menu in menus if all(each.label for each in menu)).append(self.fallback())

    @edit()
    def add_condition(self):
        choice = self._choice()
        choice.test, choice.by_function = self.read(), self.maybe(0.5)

    @edit()
    def raise_threshold(self):
        parts = self.story.parts
        tested = [each for each in self.story.choices() if each.test]
        choice = self.pick(each for each in tested if getattr(parts[each.test.id], "sort", "number") == "number")
        choice.test = choice.test._replace(operand=choice.test.operand + self.random.randint(1, 2))

    @edit()
    def show_value_in_label(self):
        choice = self._choice()
        choice.shows, choice.by_function = self.read(self.pick(self.variables("number", "fixed"))), self.maybe(0.5)

    @edit(4)
    def move_reward(self):
        beats = self._run_of_beats()
        bodies = [owner.body for beat in beats for owner in [beat, *beat.choices * beat.is_passage]]
        earned = {each.id for each in self.story.variables if each.sort not in LOCAL}
        body, reward = self.pick(
            (body, step)
            for body in bodies
            for step in body
            if isinstance(step, Effect) and step.variable in earned and step.sign != "roll"
            if not isinstance(step.operand, Read)
        )
        body.remove(reward)
        self.pick(each for each in bodies if each is not body).insert(0, reward)

    @edit(3)
    def resize_reward(self):
        numbers = {each.id for each in self.variables("number", "temp")}
        effects = [each for each in self.story.steps(Effect) if each.variable in numbers and each.sign != "roll"]
        self.pick(each for each in effects if isinstance(each.operand, int)).operand += self.pick([1, 2, 10])

    @edit()
    def add_reward(self):
        self._owner().body.insert(0, self.reward())

    @edit()
    def remove_reward(self):
        body = self._owner().body
        body.remove(self.pick(each for each in body if isinstance(each, Effect) and each.sign in "+-"))

    @edit(5)
    def add_variable(self):
        beats = self.story.beats()
        early = self.random.randrange(len(beats))
        copied = Read("value", self.variables("number")[-1].id)
        sort, sign, operand = self.pick([("flag", "=", 1), ("number", "+", 2), ("number", "=", copied)])
        variable = self.variable(sort)
        self.pick([beats[early], *beats[early].choices]).body.append(Effect(self.new_id(), variable.id, sign, operand))
        self._use_late(Read("value", variable.id), beats[early + 1 :])

    @edit(4)
    def read_count(self):
        self._use_late(self.count(), self.story.beats())

    @edit(2, ink_only=True)
    def add_temp(self):
        self.add_local(self.pick(self.story.knots), "temp")

    @edit(2, ink_only=True)
    def add_parameter(self):
        self.add_local(self.pick(self.story.knots), "parameter")

    @edit(4)
    def renumber(self):
        symbols = self.pick(self.variables("const", "list", "word")).symbols
        if self.maybe(0.5):
            symbols.insert(0, Named(*self.named()))
        else:
            symbols.append(symbols.pop(0))

    @edit(2)
    def change_fixed_value(self):
        self.pick(self.variables("fixed")).start += 1

    @edit(ink_only=True)
    def flag_to_number(self):
        self.pick(self.variables("flag")).as_number ^= True

    @edit(5, always_adopts=True)
    def declared_rename(self):
        part = self._renamed(("list",) if self.story.is_ink else ("word",))
        old = self.published.parts[part.id]
        part.was = InkWriter(self.published).path(old) if self.story.is_ink else old.name

    @edit(4)
    def undeclared_rename(self):
        self._renamed(("list", "word", "const"))

    def _renamed(self, sorts):
        """Something that has had one name so far, and now has another."""
        old, parts = self.published, self.story.parts
        places = [each for each in old.beats() + old.choices() if each.is_labelled or not old.is_ink]
        symbols = [symbol for each in old.variables if each.sort in sorts for symbol in each.symbols]
        local = [each for each in old.variables if each.sort in LOCAL]
        group = self.pick(filter(None, [old.knots * old.is_ink, places, old.variables, symbols, local, local]))
        part = self.pick(
            parts[each.id] for each in group if each.id in parts and parts[each.id].name == each.name and not each.was
        )
        part.name = self.word()
        return part

    @edit(2, ink_only=True)
    def extract_knot(self):
        self.pick(self.story.beats()).form = self.one((2, "knot"), "stitch")

    @edit(2, ink_only=True)
    def extract_tunnel(self):
        self._menu().form = "tunnel"

    @edit(2, ink_only=True)
    def extract_thread(self):
        self.pick(each for each in self.story.choices() if each.to and not each.form).form = "thread"

    @edit(ink_only=True)
    def inline(self):
        part = self.pick(each for each in self.story.beats() + self.story.choices() if each.form)
        part.form = ""
        if not isinstance(part, Beat):
            part.above = None

    @edit(5, ink_only=True)
    def add_or_remove_call(self):
        tunnel = self.pick(knot for knot in self.story.knots if knot.to == RETURN)
        choice = self.pick(each for each in self.story.choices() if self.story.homes[each.id][0] is not tunnel)
        choice.call = None if choice.call else tunnel.id

    @edit()
    def redirect_choice(self):
        choice = self.pick(each for each in self.story.choices() if each.to == LOOP)
        choice.to = END if choice.form else None

    @edit(6)
    def shuffle_before_roll(self):
        body, number = self.pick(
            (owner.body, number)
            for owner in self.story.beats() + self.story.choices()
            for number, step in enumerate(owner.body)
            if isinstance(step, Effect) and step.sign == "roll"
        )
        body.insert(number, Line(self.new_id(), f"A {self.word()} spins", alternatives=2, mark="~"))
