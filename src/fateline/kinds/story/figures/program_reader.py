"""Reads a program."""

import operator
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

from fateline.core.campaign import Campaign
from fateline.core.rng import Rng
from fateline.core.templates import placeholders_in
from fateline.core.text import Texts
from fateline.kinds.story.figures.reader import Likeness, Option, Reader, Reading, Rolling
from fateline.kinds.story.figures.relevance import Course, Name, Uses, live_at
from fateline.kinds.story.figures.words import repeated, words_shown
from fateline.kinds.story.figures.written import echo_of, template_of
from fateline.kinds.story.prover.causes import Quote
from fateline.kinds.story.prover.program.facts import parts_of
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Linked, lineage
from fateline.kinds.story.rules.program.model import CHOICE, MAX_STEPS, Expression
from fateline.kinds.story.rules.program.player import Failure, Player
from fateline.kinds.story.rules.program.run import Run
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.state import Pending, ProgramState, Temps
from fateline.kinds.story.rules.program.values import Ref

_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_PLAIN_MOVE_STEPS = 400
"""A move of more steps than this is mostly calculation, whose steps take longer than those of text."""
_TURNS, _DICE = ("turns", ""), ("dice", "")


class ProgramReader(Reader):
    """A game is over at its first ending, even one that offers to play again."""

    def __init__(self, campaign: Campaign, rules: ProgramRules, quote: Quote) -> None:
        super().__init__(campaign)
        self._rules, self._linked = rules, rules.linked
        notes = {note: _ending_at(note.name) for _, note, _ in self._linked.notes("ending")}
        self._player = Player(self._linked, campaign.texts.table, notes) if notes else rules.player
        self._echoes = {name: echo_of(choice, quote) for name, choice in self._linked.choices.items()}
        self._relevance = _Relevance(self._linked, campaign.texts)
        self._uses = [self._relevance.uses.of_sort(each) for each in ("var", "visits", "since", "sequence", "temp")]
        self.size = len(self._linked.places)
        typed = (self._uses[0].get(str(each.offer.input)) for each in self._linked.choices.values() if each.offer.input)
        self.heeds_typing = any(use is not None and use.steers for use in typed)

    def choices(self, state: ProgramState) -> Sequence[Option]:
        self.work += 4 + 3 * len(state.choices)
        menu = zip(state.choices, self._rules.actions(state, self._texts), strict=True)
        return [Option(shown.id, words_shown(shown.label, shown.spans), each) for each, shown in menu if each.is_open]

    def read(self, state: ProgramState | None, choice: Option | None, dice: Rng) -> Reading | None:
        before = state or self._rules.blank
        run = Run(before, before.turn + (state is not None), Rolling(dice))
        try:
            if choice is None:
                self._player.play(run, self._linked.start)
            else:
                self._player.choose(run, choice.own)
        except Failure:
            return None
        finally:
            steps = MAX_STEPS - run.fuel
            self.work += (
                15 + steps // 8 + max(0, steps - _PLAIN_MOVE_STEPS) // 5 + (len(run.variables) + len(run.visits)) // 60
            )
        passages = [self._words(line) for line in self._player.page.passages(run.said)]
        words = sum(map(len, passages))
        self.work += 2 * len(run.said) + 150 * sum(not each.is_cached for each in run.said)
        if choice is not None:
            _, label, pending = choice
            echo = self._echoes[pending.id]
            words += len(label) - (repeated(label[: echo.most_words], passages[0]) if passages and echo else 0)
        after = ProgramState(
            run.place, run.turn, run.variables, run.visits, run.sequences, tuple(run.choices), run.seeded
        )
        return Reading(after, words, run.ending_id)

    def likeness(self, state: ProgramState) -> Likeness:
        relevance, linked, initial = self._relevance, self._linked, self._rules.blank.variables
        variable_uses, visit_uses, since_uses, sequence_uses, _ = self._uses
        live = relevance.always
        for each in state.choices:
            live |= relevance.live[linked.choices[each.id].body]
            for frame in each.stack:
                live |= relevance.live[linked.tunnels[frame.call].after or linked.any_target]
        parts: list[Hashable] = []
        variables, visits, sequences = state.variables.copy(), {}, {}
        for name in compress(initial, map(operator.is_not, initial.values(), state.variables.values())):
            if (use := variable_uses.get(name)) is None or not use.bit & live:
                variables[name] = initial[name]
            elif (value := use.blurred(variables[name])) != use.blurred(initial[name]):
                parts.append((use.bit.bit_length(), value))
        for name, visit in state.visits.items():
            for uses, number in ((visit_uses, visit[0]), (since_uses, state.turn - visit[1])):
                if (use := uses.get(name)) is not None and use.bit & live:
                    visits[name] = visit
                    parts.append((use.bit.bit_length(), use.blurred(number)))
        for name, shown in state.sequences.items():
            if (use := sequence_uses[name]).bit & live:
                sequences[name] = shown
                parts.append((use.bit.bit_length(), _position(linked.sequences[name], shown)))
        for whole, value in ((_TURNS, state.turn), (_DICE, state.seeded)):
            if (use := relevance.uses.get(whole)) is not None and use.bit & live:
                parts.append((use.bit.bit_length(), use.blurred(value)))
        menu = tuple([self._offered(each, live) for each in state.choices])
        self.work += 12 + len(variables) // 10 + len(state.visits) // 2 + len(parts) + 2 * len(menu)
        slim = ProgramState(state.place, state.turn, variables, visits, sequences, state.choices, state.seeded)
        return Likeness((menu, frozenset(parts)), slim, self._stage(state))

    def seen(self, last: ProgramState, choices: Iterable[Option]) -> Iterable[str]:
        # A divert that is held as a value counts no visit to the knot around its place.
        places = self._linked.places
        return {model.TOP, *last.visits, *(each for name in last.visits for each in lineage(places[name].procedure))}

    def _stage(self, state: ProgramState) -> tuple[int, int]:
        """A menu in a tunnel is as far along as the outermost call."""
        if not state.choices:
            return 0, 0
        course, last = self._course, state.choices[-1]
        own = course[self._linked.choices[last.id].source]
        return (course[self._linked.tunnels[last.stack[0].call]][0], own[1]) if last.stack else own

    @cached_property
    def _course(self) -> Course:
        return Course([self._linked.start, *self._linked.blocks], self._relevance.successors.__getitem__)

    def _offered(self, choice: Pending, live: int) -> Hashable:
        if choice.label is None and choice.is_open and not choice.temps and not choice.stack:
            return choice.id
        frames = [*(each.temps for each in choice.stack), choice.temps]
        has_refs = any(type(value) is Ref for temps in frames for value in temps.values())
        held = tuple([self._held(temps, None if has_refs else live) for temps in frames])
        label = choice.label and tuple([each.isdigit() or each for each in self._words(choice.label)])
        return choice.id, label, choice.is_open, tuple([each.call for each in choice.stack]), held

    def _held(self, temps: Temps, live: int | None) -> Hashable:
        uses = self._uses[4]
        kept = (name for name in temps if live is None or (name in uses and uses[name].bit & live))
        return frozenset([(name, type(temps[name]), temps[name]) for name in kept])


def _ending_at(name: str) -> Any:
    def end(run: Run) -> None:
        run.ending_id = run.ending_id or name

    return end


def _position(sequence: model.Next, shown: Any) -> Hashable:
    if isinstance(shown, tuple):
        return shown
    return shown % sequence.count if sequence.manner == "cycle" else min(shown, sequence.count)


class _Relevance:
    """A call is taken to go both into what it calls and past it, so a return needs no successor."""

    def __init__(self, linked: Linked, texts: Texts) -> None:
        self._linked, self._texts = linked, texts
        self.uses = Uses()
        self.always = 0
        """The variables that a temp can stand for while a menu waits."""
        blocks = [*linked.blocks, linked.any_target]
        self.successors = {block: linked.near(block) for block in blocks}
        built = (each for _, each in linked.instructions() if isinstance(each, model.Compose))
        is_overheard = any(part[0] == "heard" for part in parts_of(built))
        reads, overwrites = dict[Block, int](), dict[Block, int]()
        for block in linked.blocks:
            read = overwritten = 0
            for each in (*block.steps, *([block.exit] if block.exit else ())):
                self._note(each, is_overheard and linked.program.procedures[block.procedure].function)
                read |= self.uses.taken() & ~overwritten
                # An emptied list remembers the lists that it came from, so only a plain value overwrites.
                if isinstance(each, model.Assign) and each.holder[0] == "var" and not isinstance(each.value, list):
                    overwritten |= self.uses.reading(("var", str(each.holder[1]))).bit
                    self.uses.taken()
            reads[block], overwrites[block] = read, overwritten
        self.live = live_at(blocks, self.successors, reads, overwrites)

    def _note(self, each: model.Instruction, is_overheard: bool) -> None:
        """What a function says `is_overheard` if a string can be built from it."""
        uses, expressions = self.uses, list(model.expressions_of(each))
        if isinstance(each, model.Say | model.Offer) and (wording := model.wording_of(each)) and wording.args:
            selectors = {part.name for part in placeholders_in(template_of(each, self._texts)) if part.options}
            del expressions[: len(wording.args)]
            for name, value in wording.args.items():
                if name not in selectors and not is_overheard and (printed := _name_of(value)):
                    uses.reading(printed)
                else:
                    expressions.append(value)
        match each:
            case model.Offer(once=True):
                uses.reading(("visits", CHOICE + each.id)).compare(0)
            case model.Next():
                uses.reading(("sequence", each.id))
            case model.Assign(holder=("var", str(name)), value=["+" | "-" as sign, ["var", same], int(amount)]) if (
                same == name
            ):
                uses.reading(("var", name)).step(amount if sign == "+" else -amount)
                return
            case model.Assign(holder=("var" | "temp" as sort, str(name)), value=value):
                if sort == "temp" or isinstance(value, list):
                    uses.reading((sort, name))
        if isinstance(each, model.Next | model.Roll):
            uses.reading(_DICE)
        if isinstance(each, model.Offer | model.Unless):
            expressions[-1] = ["truth", each.test]
        for expression in expressions:
            self._read(expression, is_kept=not isinstance(each, model.Call))

    def _read(self, whole: Expression, *, is_kept: bool) -> None:
        uses, waiting = self.uses, [whole]
        while waiting:
            match expression := waiting.pop():
                case ["truth" | "!", operand] if name := _name_of(operand):
                    uses.reading(name).compare(0)
                case [sign, left, int(number)] if sign in _COMPARISONS and (name := _name_of(left)):
                    uses.reading(name).compare(number)
                case [sign, int(number), right] if sign in _COMPARISONS and (name := _name_of(right)):
                    uses.reading(name).compare(number)
                case ["&&" | "||", left, right]:
                    waiting += (["truth", left], ["truth", right])
                case ["ref", str(sort), str(held)]:
                    (use := uses.reading((sort, held))).is_free = True
                    self.always |= use.bit * is_kept
                case ["visits" | "since" as sort, list(place)]:
                    for target in self._linked.targets:
                        uses.reading((sort, target)).is_free = True
                    waiting.append(place)
                case [_, *operands]:
                    if name := _name_of(expression):
                        uses.reading(name).is_free = True
                    waiting += operands


def _name_of(expression: Expression) -> Name | None:
    match expression:
        case ["var" | "temp" | "visits" | "since" as sort, str(name)]:
            return sort, name
        case ["turns"]:
            return _TURNS
    return None
