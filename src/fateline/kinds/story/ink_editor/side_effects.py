"""Two ways in which a rename can change play, though every name still means what it did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from fateline.authoring.building import build_source
from fateline.authoring.unsaved import unsaved
from fateline.content.compilation import compile_document
from fateline.core.canonical import Json
from fateline.core.findings import ContentError, Report, quoted
from fateline.desk.language import Refused, Symbol
from fateline.kinds.story.ink.scopes import Variable
from fateline.kinds.story.ink_editor.story import Story
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.updates.survey import Survey
from fateline.kinds.story.rules.program.values import Item, rank
from fateline.kinds.story.rules.traversal import closure

_OF_ONE_ITEM = ("LIST_MIN", "LIST_MAX", "nth")
_OF_THE_FIRST = (*_OF_ONE_ITEM, "-", "^", "LIST_ALL", "LIST_INVERT", "LIST_RANGE")

_Part = tuple[str, ...]
"""A variable, a temp, a register, what a function returns, a list, or an operation on some of those."""


def check_temps(story: Story, symbol: Symbol, name: str, before: dict[str, str], after: dict[str, str]) -> None:
    """A divert keeps the temps, so one that is read before it is declared has the value of a namesake elsewhere."""
    temps = {each: key for key, each in story.symbols.items() if isinstance(key, Variable) and key.flow}
    lasting = [each for each, key in temps.items() if key.flow and not key.flow.is_function]
    if symbol not in lasting:
        return
    own = {each.flow.id for each in story.mentions if symbol in each.symbols}
    for shared, texts in ((symbol.name, before), (name, after)):
        if any(each is not symbol and each.name == shared for each in lasting):
            linked = _program(story.main, texts, f"Another temp is called {quoted(shared)}, and may share its value")
            for pair in (each for each in _carrying(linked, shared) if not own.isdisjoint(each)):
                source, target = (quoted(each) if each else "the top of the story" for each in pair)
                why = f"Going from {source} to {target}, play can read {quoted(shared)} before it is declared again"
                advice = "Pass it as a parameter first" if shared == symbol.name else "Choose another name"
                raise Refused(f"{why}, so two temps of that name share a value. {advice}.")


def check_order(story: Story, symbol: Symbol, name: str, texts: dict[str, str]) -> None:
    """Items of equal number are printed in the order of their lists' names."""

    def is_before(one: str, other: str) -> bool:
        return rank(Item(0, one, "")) < rank(Item(0, other, ""))

    others = (each for each in story.scopes.lists if each != symbol.name and symbol.sort == "list")
    if not (passed := {each for each in others if is_before(symbol.name, each) != is_before(name, each)}):
        return
    linked = _program(story.main, texts, "This name may change the order in which items of two lists are printed")
    numbers = {family: {each.number for each in items} for family, items in linked.lists.families.items()}
    mixed = (each for together in _Flows(linked).printed_mixtures() if symbol.name in together for each in together)
    for other in (each for each in mixed if each in passed and numbers[each] & numbers[symbol.name]):
        side = "before" if is_before(symbol.name, other) else "after"
        why = f"Its items can be printed among those of {quoted(other)}, in the order of the two lists' names"
        raise Refused(f"{why}. Choose a name that comes {side} that one in the alphabet.")


def _program(main: Path, texts: dict[str, str], doubt: str) -> Linked:
    try:
        with unsaved(texts):
            campaign = compile_document(build_source(main).document, Report())
    except ContentError:
        raise Refused(f"{doubt}. That can be told once the story builds.") from None
    assert campaign is not None
    assert isinstance(campaign.rules, ProgramRules)
    return campaign.rules.linked


def _carrying(linked: Linked, temp: str) -> Iterator[tuple[str, str]]:
    """The procedures between which a temp's value can pass to be read."""
    survey = Survey(linked)
    for block in (each for each in linked.blocks if not isinstance(each.exit, model.Call | model.Tunnel)):
        for other in (each for each in linked.destinations(block) if each.procedure != block.procedure):
            is_entered = other is linked.first_block(other.procedure)
            is_given = is_entered and temp in linked.program.procedures[other.procedure].parameters
            if temp in survey.live(other) and not is_given:
                yield block.procedure, other.procedure


class _Flows:
    """Where list items can pass, whatever the order and the conditions are."""

    def __init__(self, linked: Linked) -> None:
        self._linked, self._sources = linked, defaultdict[_Part, list[_Part]](list)
        self._printed: list[_Part] = [
            ("var", name) for name, each in linked.program.variables.items() if each.label_key
        ]
        for name, variable in linked.program.variables.items():
            self._sources["var", name].append(self._part(variable.initial, model.TOP))
        for block, each in linked.instructions():
            here = block.procedure
            if wording := model.wording_of(each):
                self._printed += (self._part(value, here) for value in wording.args.values())
            if isinstance(each, model.Assign):
                self._sources[self._part(list(each.holder), here)].append(self._part(each.value, here))
            elif isinstance(each, model.Return):
                self._sources["return", here].append(self._part(each.value, here))
            elif each is block.exit:
                self._pass(each, here, (other.procedure for other in linked.destinations(block)))

    def printed_mixtures(self) -> Iterator[list[str]]:
        """The lists whose items may be joined in one value that is printed."""
        wholes = closure(self._printed, lambda part: () if part[0] in _OF_ONE_ITEM else self._sources[part])
        for joined in sorted(each for each in wholes if each[0] == "+"):
            yield sorted(each[1] for each in closure([joined], self._sources.__getitem__) if each[0] == "family")

    def _pass(self, way: model.Instruction, here: str, callees: Iterable[str]) -> None:
        for callee in callees:
            if isinstance(way, model.Call):
                self._sources[self._part(["$", way.into], here)].append(("return", callee))
            parameters = self._linked.program.procedures[callee].parameters
            for name, argument in zip(parameters, getattr(way, "args", ()), strict=False):
                given, parameter = self._part(argument, here), ("temp", name, callee)
                self._sources[parameter].append(given)
                if isinstance(argument, list) and argument[0] == "ref":
                    self._sources[given].append(parameter)

    def _part(self, expression: Json, here: str) -> _Part:
        sources: list[_Part]
        match expression:
            case ["ref", *holder]:
                return self._part(holder, here)
            case ["var", name]:
                return "var", name
            case ["temp" | "new", name]:
                return "temp", name, here if name in self._linked.temps(here) else model.TOP
            case ["$", register]:
                return "$", str(register), here
            case ["item", family, _]:
                return "family", family
            case ["list" | "empty", *names]:
                sort, sources = "+", [("family", each.partition(".")[0]) for each in names]
            case [sort, *operands] if sort == "+" or sort in _OF_THE_FIRST:
                sources = [self._part(each, here) for each in (operands if sort == "+" else operands[:1])]
            case _:
                return ("other",)
        self._sources[part := (sort, str(len(self._sources)))] = sources
        return part
