"""Plays a story's structure without Fateline, so that a game can be replayed with the rolls that it had."""

from dataclasses import dataclass, field

from tests.updates.edited.structure import (
    END,
    FACES,
    LOCAL,
    LOOP,
    RETURN,
    Effect,
    Read,
    Story,
    alternative,
    argument,
    in_order,
)


class Unknown(Exception):
    """The story read something that the rules do not settle for this game."""


def total(variable, ledger):
    """What a variable holds after these entries, each an effect's id, a sign and an operand."""
    value = frozenset({variable.start} - {0}) if variable.sort == "list" else variable.start
    for entry in ledger:
        value = _applied(value, *entry[1:])
    return value


def _applied(value, sign, operand):
    if isinstance(value, frozenset):
        return value | {operand} if sign == "+" else value - {operand}
    return value + operand if sign == "+" else value - operand if sign == "-" else operand


@dataclass
class Reading:
    """One game. `after` gives the next, and leaves this one as it is."""

    story: Story
    values: dict
    ledgers: dict = field(default_factory=dict)  # How each variable came by its value.
    counts: dict = field(default_factory=dict)
    visited_at: dict = field(default_factory=dict)
    unknown: frozenset = frozenset()
    at: int = END  # The beat that it waits at.
    callers: tuple = ()  # The choices whose tunnels it is in.
    route: tuple = ()  # Each choice, and whether it was a decision rather than the only way on.
    rolls: tuple = ()
    text: tuple = ()  # That of the last move.

    @classmethod
    def begun(cls, story, face):
        game = cls(story, {each.id: total(each, ()) for each in story.variables if each.sort not in LOCAL})
        game._play(game._enter(story.knots[0].id, story.knots[0]), face)
        return game

    def copy(self, **changes):
        copies = {name: getattr(self, name).copy() for name in ("values", "ledgers", "counts", "visited_at")}
        game = object.__new__(Reading)
        game.__dict__ = vars(self) | copies | changes
        return game

    def after(self, choice, face):
        """`face` is what the story's die shows if this move rolls it."""
        is_decision = not self.story.parts[self.at].is_passage
        game = self.copy(text=(), route=(*self.route, (choice.id, is_decision)))
        game._play(game._take(choice, face), face)
        return game

    def outcomes(self, choice):
        first = self.after(choice, FACES[0])
        return [first] if first.rolls == self.rolls else [first, *(self.after(choice, face) for face in FACES[1:])]

    def menu(self):
        choices = () if self.at == END else in_order(self.story.parts[self.at].choices)
        return [each for each in choices if each.label and self._is_open(each)]

    def label(self, choice):
        return f"{choice.label} for {self.shown(choice.shows)}" if choice.shows else choice.label

    def value(self, read):
        if read.id in self.unknown or read.what in self.unknown:
            raise Unknown
        if read.what == "since":
            return len(self.route) - self.visited_at[read.id] if read.id in self.visited_at else -1
        return self.counts.get(read.id, 0) if read.what == "count" else self.values.get(read.id, 0)

    def operand(self, effect):
        return self.value(effect.operand) if isinstance(effect.operand, Read) else effect.operand

    def shown(self, read):
        value, part = self.value(read), self.story.parts[read.id]
        sort = part.sort if read.what == "value" else "number"
        if sort == "const":
            return f"c{value}" if value else ""
        if sort in ("list", "word"):
            return ", ".join(each.name for each in part.symbols if each.id in (value if sort == "list" else [value]))
        return ("yes" if value else "no") if sort == "flag" else str(value)

    def can_end(self):
        """By brute force over every choice and roll. Numbers far past all that a test asks for count as one."""
        tests, once = self.story.tests, [each.id for each in self.story.choices() if each.once]
        tested = {read.id for read in tests}
        feeding = [each.operand for each in self.story.steps(Effect) if each.variable in tested]
        reads = tests + [read for read in feeding if isinstance(read, Read)]
        seen, unvisited = set(), [self]
        while unvisited:
            game = unvisited.pop()
            if game.at == END:
                return True
            values = (game._capped(read) for read in reads)
            key = (game.at, game.callers, *values, *(each in game.counts for each in once))
            if key not in seen:
                seen.add(key)
                unvisited += [after for choice in game.menu() for after in game.outcomes(choice)]
        return False

    def _capped(self, read):
        value = self.value(read)
        if read.what != "value":
            return min(value, read.operand)
        return value if self.story.parts[read.id].symbols else max(-30, min(value, 30))

    def _holds(self, read):
        value = self.value(read)
        if read.what == "value" and self.story.parts[read.id].symbols:
            return (read.operand in value if isinstance(value, frozenset) else value == read.operand) != read.negated
        return (value >= read.operand) != read.negated

    def _is_open(self, choice):
        if choice.once and self.value(Read("count", choice.id)):
            return False
        return not choice.test or self._holds(choice.test)

    def _count(self, part):
        self.counts[part.id] = self.counts.get(part.id, 0) + 1

    def _set(self, variable, entry):
        self.ledgers[variable] = (*self.ledgers.get(variable, ()), entry)
        self.values[variable] = _applied(self.values.get(variable, 0), *entry[1:])

    def _run(self, body, face):
        for step in body if self.story.is_ink else sorted(body, key=lambda step: not isinstance(step, Effect)):
            if not isinstance(step, Effect):
                self._say(step)
            elif step.sign == "roll":
                self.rolls += (face,)
                self._set(step.variable, (step.id, "=", face))
            else:
                self._set(step.variable, (step.id, step.sign, self.operand(step)))

    def _say(self, line):
        self.text += (f"{line.words}.",)
        if line.mark == "~":
            self.text += ("heads",) * self.story.is_ink
        elif line.alternatives:
            seen, length = self.value(Read("count", line.id)), line.alternatives
            number = {"": min(seen, length - 1), "&": seen % length, "!": seen}[line.mark]
            self.text += (alternative(line, number),) if number < length else ()
            self._count(line)
        if line.shows:
            self.text += (self.shown(line.shows),)

    def _enter(self, to, caller, counts=True):
        """This and the next two return the knot and the number of the beat that play goes on at, or None."""
        if to == END:
            return None
        knot = self.story.parts[to]
        if counts:
            self._count(knot)
            self.visited_at[to] = len(self.route)
        for parameter in knot.parameters:
            self._set(parameter, (parameter, "=", argument(caller, parameter)))
        return knot, 0

    def _take(self, choice, face):
        self._count(choice)
        self._run(choice.body, face)
        if choice.call:
            self.callers += (choice.id,)
            return self._enter(choice.call, choice)
        return self._leave(choice)

    def _leave(self, choice):
        knot, number = self.story.homes[choice.id]
        if choice.to in (None, LOOP):
            return knot, number + (choice.to is None)
        # Ink does not count a divert to a knot from inside it.
        is_outside = choice.form == "thread" or any(beat.form == "knot" for beat in knot.beats[: number + 1])
        return self._enter(choice.to, choice, is_outside or choice.to != knot.id)

    def _play(self, place, face):
        while place:
            knot, number = place
            if number < len(knot.beats):
                beat = knot.beats[number]
                self._count(beat)
                self._run(beat.body, face)
                self.at, place = beat.id, (knot, number + 1)
                for choice in beat.choices:
                    if choice.above and (choice.form == "thread" or self._holds(choice.test)):
                        self._say(choice.above)
                if beat.choices:
                    fallbacks = [each for each in beat.choices if not each.label and self._is_open(each)]
                    if not fallbacks or self.menu():
                        return
                    place = self._take(fallbacks[0], face)
            elif knot.to == RETURN:
                caller, self.callers = self.callers[-1], self.callers[:-1]
                place = self._leave(self.story.parts[caller])
            else:
                place = self._enter(knot.fork[1] if knot.fork and self._holds(knot.fork[0]) else knot.to, knot)
        self.at = END
        self.text += () if self.story.is_ink else ("Fin.",)
