"""Reads a story graph."""

import operator
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, islice
from typing import Any

from fateline.core.campaign import Campaign
from fateline.core.conditions import Condition, Expression, Formula
from fateline.core.kind import Rejected
from fateline.core.rng import Rng
from fateline.core.templates import placeholders_in
from fateline.core.text import Texts, placeholders
from fateline.kinds.story.figures.reader import Likeness, Option, Reader, Reading, Rolling
from fateline.kinds.story.figures.relevance import Course, Name, Uses, live_at
from fateline.kinds.story.figures.words import words_shown
from fateline.kinds.story.figures.written import line_template
from fateline.kinds.story.rules import model
from fateline.kinds.story.rules.conditions import COMPARISONS
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.state import StoryState


class GraphReader(Reader):
    def __init__(self, campaign: Campaign, rules: StoryRules) -> None:
        super().__init__(campaign)
        self._rules, story = rules, rules.story
        successors = {name: [way.goto for way, _ in model.exits(node)] for name, node in story.nodes.items()}
        self._course = Course([story.start_node_id, *story.nodes], successors.__getitem__)
        relevance = _Relevance(story, campaign.texts)
        self._live = live_at(list(self._course), successors, relevance.reads, relevance.overwrites)
        self._always = relevance.always
        self._uses = [relevance.uses.of_sort(each) for each in ("var", "visited", "achieved", "turn")]
        self._initial = {name: each.initial for name, each in story.variables.items() if not each.internal}
        self.size = len(story.nodes)
        texts = (self._uses[0].get(name) for name, each in story.variables.items() if each.type == "text")
        self.heeds_typing = any(use is not None and use.steers for use in texts)

    def choices(self, state: StoryState) -> Sequence[Option]:
        actions = [each for each in self._rules.actions(state, self._texts) if each.available]
        self.work += 3 + 2 * len(actions)
        return [Option(each.id, words_shown(each.label, each.spans), state.node_id) for each in actions]

    def read(self, state: Any, choice: Option | None, dice: Rng) -> Reading | None:
        rules, context = self._rules, Rolling(dice)
        step = rules.start(context, None) if choice is None else rules.advance(state, choice.id, None, context)
        if isinstance(step, Rejected):
            self.work += 5 * rules.story.settle_limit
            return None
        after = step.state
        passed = after.turn - (state.turn if state else 0)
        self.work += 10 + passed * (4 + len(after.variables) // 200) + len(after.visited) // 100
        words = sum([len(self._words(line)) for line in (*step.lines, rules.body(after))])
        return Reading(after, words + (len(choice.label) if choice else 0), after.ending_id)

    def likeness(self, state: StoryState) -> Likeness:
        variable_uses, visit_uses, achievement_uses, turn_uses = self._uses
        live, initial, declared = self._live[state.node_id] | self._always, self._initial, self._rules.story.variables
        parts: list[Hashable] = []
        variables, visited = state.variables.copy(), {}
        changed = compress(initial, map(operator.is_not, initial.values(), state.variables.values()))
        for name in (*changed, *islice(state.variables, len(initial), None)):
            if (use := variable_uses.get(name)) is not None and use.bit & live:
                if (value := use.blurred(variables[name])) != use.blurred(declared[name].initial):
                    parts.append((use.bit.bit_length(), value))
            elif name in initial:
                variables[name] = initial[name]
            else:
                del variables[name]
        for name, count in state.visited.items():
            if (use := visit_uses.get(name)) is not None and use.bit & live:
                visited[name] = count
                parts.append((use.bit.bit_length(), use.blurred(count)))
        parts += filter(achievement_uses.__contains__, state.unlocked)
        parts += ((0, use.blurred(state.turn)) for use in turn_uses.values() if use.bit & live)
        self.work += 10 + len(variables) // 20 + len(state.visited) // 4 + len(parts) + len(state.unlocked) // 20
        slim = StoryState(state.node_id, variables, state.turn, visited, state.unlocked, None, state.untested)
        return Likeness((state.node_id, frozenset(parts)), slim, self._course[state.node_id])

    def seen(self, last: StoryState, choices: Iterable[Option]) -> Iterable[str]:
        return {*last.visited, *(f"{CHOICE}{each.own}/{each.id}" for each in set(choices))}


class _Relevance:
    def __init__(self, story: model.Story, texts: Texts) -> None:
        self._texts, self.uses = texts, Uses()
        self.reads: dict[str, int] = {}
        self.overwrites: dict[str, int] = {}
        for name, node in story.nodes.items():
            self._note(node)
            self.reads[name] = self.uses.taken()
            sets = [{e.var for e in way.effects if isinstance(e, model.Set)} for way, _ in model.exits(node)]
            for variable in set.intersection(*sets) if sets else ():
                self.uses.reading(("var", variable))
            self.overwrites[name] = self.uses.taken()
        unread = {each.id: each.condition for each in story.achievements}
        while asked := [name for name in unread if ("achieved", name) in self.uses]:
            for name in asked:
                self._read(unread.pop(name))
        self.always = self.uses.taken()
        """What the achievements that a condition asks about read. They are tested after every move."""

    def _note(self, node: model.Node) -> None:
        for name in placeholders(self._texts.get(node.text_key)) if node.text_key else ():
            self.uses.reading(("var", name))
        self._lines(node.lines)
        for way, _ in model.exits(node):
            if isinstance(way, model.Choice):
                self._lines([way.label] if way.label else ())
                self._read(way.show_when, way.requirements)
            elif isinstance(way, model.Case):
                self._read(way.when)
            for effect in way.effects:
                self._effect(effect)

    def _effect(self, effect: model.Effect) -> None:
        if isinstance(effect, model.Increment | model.Decrement):
            sign = 1 if isinstance(effect, model.Increment) else -1
            self.uses.reading(("var", effect.var)).step(sign * effect.by)
        elif isinstance(effect, model.Copy):
            self.uses.reading(("var", effect.from_)).is_free = True
        elif isinstance(effect, model.Assign):
            self._read(effect.value)
        elif isinstance(effect, model.Roll):
            self._read(effect.min, effect.max)

    def _lines(self, lines: Iterable[model.TextLine]) -> None:
        for line in lines:
            self._read(line.when)
            parts = placeholders_in(line_template(line, self._texts)) if line.args else ()
            selectors = {part.name for part in parts if part.options}
            for name, argument in line.args.items():
                if isinstance(argument, model.Argument) and argument.lines is not None:
                    self._lines(argument.lines)
                elif isinstance(argument, model.Argument) and argument.read and name not in selectors:
                    self.uses.reading(_name_of(argument.read))
                else:
                    self._read(argument)

    def _read(self, *terms: Condition | Expression | None) -> None:
        for term in (each for each in terms if isinstance(each, Condition)):
            if term.field is not None:
                use = self.uses.reading(_name_of(term.field))
                if term.operator in COMPARISONS and type(term.value) is int:
                    use.compare(term.value)
                else:
                    use.is_free = True
            self._read(*(term.all or ()), *(term.any or ()), term.not_, term.left, term.right)
            if isinstance(term, Formula):
                self._read(term.if_, term.then, term.else_)
                if term.read is not None:
                    self.uses.reading(_name_of(term.read)).is_free = True


def _name_of(field: str) -> Name:
    sort, _, name = field.partition(".")
    return sort, name
