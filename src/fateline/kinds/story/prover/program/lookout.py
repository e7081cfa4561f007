"""Watches a variable of a program: a copy of it hands the value to a function that asks the questions."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from fateline.content.compilation import compile_document
from fateline.core.campaign import Campaign
from fateline.core.canonical import MAX_INTEGER, Json, Trail
from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.desk.examination import NoAnswer, Place
from fateline.kinds.story.prover.budget import DEFAULT_MEGABYTES, Budget, Meter
from fateline.kinds.story.prover.lookouts import ANYWHERE, LISTED, Lookout, Question, Scope
from fateline.kinds.story.prover.places import ByLine, Locate
from fateline.kinds.story.prover.program.facts import instructions_of, parts_of
from fateline.kinds.story.prover.program.model import ProgramModel
from fateline.kinds.story.prover.program.survey.estimates import Exact, kind_of
from fateline.kinds.story.prover.results import Subject
from fateline.kinds.story.prover.state_space import GIVING_UP
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.model import SUBJECT, TOP
from fateline.kinds.story.rules.program.run import Run
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.values import Items, Target
from fateline.kinds.story.rules.traversal import bits_of

_FUNCTION, _VALUE = "lookout-", "value"
"""No knot can have a hyphen in its name."""
_SURVEY_STEPS = 400_000


class _Written(NamedTuple):
    procedure: str
    trail: Trail
    instruction: model.Instruction

    @property
    def after(self) -> Trail:
        return (*self.trail[:-1], int(self.trail[-1]) + 1)


class ProgramLookouts:
    def __init__(self, campaign: Campaign, linked: Linked, locate: Locate) -> None:
        self._campaign, self._linked = campaign, linked
        program = linked.program
        tests = {each.test for each in program.achievements} | {each.test for each in program.stats}
        tests.update(each.get("test") for each in campaign.document.get("assertions", ()))
        self._written = [
            _Written(block.procedure, block.trail_of(index), each)
            for block in linked.blocks
            if block.procedure not in tests
            for index, each in enumerate(instructions_of(block))
        ]
        tested = (
            ((*each.trail, SUBJECT), each) for each in self._written if isinstance(each.instruction, model.Unless)
        )
        self._lines = ByLine((*((each.trail, each) for each in self._written), *tested), locate)
        headings = (((*CONTENT, "procedures", name), name) for name in program.procedures if name not in tests)
        self._headings = ByLine(headings, locate)

    def at(self, place: Place, name: str) -> dict[str, Lookout]:
        """By what each is of, such as `before`. Raises `NoAnswer`."""
        linked = self._linked
        own = [each for each in self._lines.on(place) if _mentions(each.instruction, name)]
        for procedure in self._headings.on(place):
            if name in linked.program.procedures[procedure].parameters:
                return {"": self._lookout(["temp", name], [linked.first_block(procedure).trail])}
        if not own:
            if name not in linked.program.variables:
                raise NoAnswer(f"{quoted(name)} is not a variable that this line uses.")
            return {ANYWHERE: self._lookout(["var", name], list(self._changes(name)))}
        sorts = [sort for each in own if (sort := _written_as(each.instruction, name))]
        is_temp = any(part[-2:] == ["temp", name] for part in parts_of(each.instruction for each in own))
        read = ["temp" if is_temp or set(sorts) - {"var"} else "var", name]
        # A call may change the variable between two of its uses.
        first_write = next((n for n, each in enumerate(own) if _written_as(each.instruction, name)), len(own))
        before = self._lookout(read, [each.trail for each in own[: first_write + 1]])
        if not sorts:
            return {"": before}
        later = [each.after if _written_as(each.instruction, name) else each.trail for each in own[first_write:]]
        after = self._lookout(read, later)
        return {"": after} if sorts[0] == "new" else {"before": before, "after": after}

    def _lookout(self, read: list[str], points: list[Trail]) -> Lookout:
        return _Lookout(self._campaign, self._linked, read, points)

    def _changes(self, name: str) -> Iterator[Trail]:
        linked = self._linked
        is_lent = any(part == ["ref", "var", name] for part in parts_of(each.instruction for each in self._written))
        yield linked.first_block(TOP).trail
        for each in self._written:
            sort, holder = getattr(each.instruction, "holder", ("", ""))
            if (sort, holder) == ("var", name) or (is_lent and sort == "temp" and holder in linked.refs):
                yield each.after
        yield from (each.body.trail for each in linked.choices.values() if each.offer.input == name)


def _written_as(instruction: model.Instruction, name: str) -> str | None:
    """The sort of holder of that name that it assigns, or lends to a function."""
    if isinstance(instruction, model.Assign) and instruction.holder[1] == name:
        return instruction.holder[0]
    lent = instruction.args if isinstance(instruction, model.Call) else ()
    return next((each[1] for each in lent if isinstance(each, list) and each[::2] == ["ref", name]), None)


def _mentions(instruction: model.Instruction, name: str) -> bool:
    reads = (part[-2:] in (["var", name], ["temp", name]) for part in parts_of([instruction]))
    return bool(_written_as(instruction, name)) or any(reads)


class _Lookout(Lookout):
    def __init__(self, campaign: Campaign, linked: Linked, read: list[str], points: list[Trail]) -> None:
        super().__init__()
        self._campaign, self._linked, self._read, self._points = campaign, linked, read, points

    def scope(self) -> Scope:
        story = self._story((), meter := Meter())
        try:
            story.survey(Budget(_SURVEY_STEPS, DEFAULT_MEGABYTES, meter))
        except GIVING_UP:
            return Scope(None)
        test = story.outline.linked.first_block(_FUNCTION).exit
        assert test is not None
        if (estimate := story.estimate(test, _VALUE)) is None:
            return Scope(None, ())
        kinds = set(map(kind_of, estimate.cases))
        kind = kinds.pop() if len(kinds) == 1 and type(None) not in kinds else None
        exact = [case.value for case in estimate.cases if isinstance(case, Exact)]
        if len(exact) == len(estimate.cases) and (kind is not Items or len(exact) <= LISTED):
            return Scope(kind, exact, items=self._items(estimate.bag))
        if kind is int and estimate.span is not None:
            return Scope(
                int, None, int(max(estimate.span.low, -MAX_INTEGER)), int(min(estimate.span.high, MAX_INTEGER))
            )
        return Scope(kind, items=self._items(estimate.bag))

    def asking(self, questions: Sequence[Question], meter: Meter) -> tuple[ProgramModel, list[list[Subject]]]:
        story = self._story(questions, meter)
        linked = story.outline.linked
        first = linked.first_block(_FUNCTION)
        story.player.observers[first.steps[0]] = self._look
        story.player.look_past(())
        return story, [[story.outline.at[linked.numbered(first, 2 * n + 2)]] for n in range(len(questions))]

    def _items(self, bag: Any) -> list[Any]:
        items = sorted(self._linked.lists.by_id.values(), key=lambda item: item.number)
        return [items[index] for index in bits_of(bag.possible if bag else 0)]

    def _look(self, run: Run) -> Iterator[Subject]:
        self.see(run.temps[_VALUE])
        return iter(())

    def _story(self, questions: Sequence[Question], meter: Meter) -> ProgramModel:
        document = dict(self._campaign.document)
        procedures = dict(document["campaign"]["content"]["procedures"])
        register = 1 + max(getattr(each, "into", 0) for _, each in self._linked.instructions())
        for *_, name, _, block, index in sorted(set(self._points), reverse=True):
            blocks = list(procedures[name]["blocks"])
            call = ["call", 0, register, _FUNCTION, [self._read]]
            blocks[int(block)] = [*blocks[int(block)][:index], call, *blocks[int(block)][index:]]
            procedures[name] = procedures[name] | {"blocks": blocks}
        mark = ["set", 0, ["$", 0], True]
        blocks = [[mark, ["unless", 0, ["$", 0], 1]]]
        for number, question in enumerate(questions):
            blocks += [["unless", 0, _test(question), 2 * number + 3]], [mark]
        blocks.append([["return", 0]])
        procedures[_FUNCTION] = {"function": True, "parameters": [_VALUE], "blocks": blocks}
        content = document["campaign"]["content"] | {"procedures": procedures}
        report = Report()
        campaign = compile_document(document | {"campaign": document["campaign"] | {"content": content}}, report)
        report.raise_errors()
        assert campaign is not None
        assert isinstance(campaign.rules, ProgramRules)
        return ProgramModel(campaign, campaign.rules, meter)


def _test(question: Question) -> Json:
    value = ["temp", _VALUE]
    match question:
        case Question("any"):
            return True
        case Question("none of", others):
            return reduce(lambda left, right: ["&&", left, right], (["!=", value, _constant(each)] for each in others))
        case Question("?" | "!?" as test, item):
            return [test, value, ["list", item.id]]
    return [question.test, value, _constant(question.operand)]


def _constant(value: object) -> Json:
    if isinstance(value, Items):
        return ["list", *(each.id for each in value.items)]
    if isinstance(value, Target):
        return ["->", value.place]
    return ["float", repr(value)] if isinstance(value, float) else str(value) if isinstance(value, str) else value
