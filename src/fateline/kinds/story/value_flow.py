"""Which strings, lists and numbers can come to each variable of a program, whatever the order of play."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.core.templates import Template, filled, parse_template, placeholders_in
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Linked
from fateline.kinds.story.rules.program.model import TOP, Expression, Instruction, Wording
from fateline.kinds.story.rules.program.values import Items, spelt
from fateline.kinds.story.rules.traversal import closure


class Origin(NamedTuple):
    """A `string` that is written out, the items of a `list`, any value of another sort, or what holds a value."""

    sort: str
    name: str | int = ""
    owner: str = ""


WHOLE, TRUTH, FLOAT, OTHER = Origin("whole"), Origin("truth"), Origin("float"), Origin("other")
_RESULT_OF_ANY = Origin("result of any")
_PLAIN = {"float": FLOAT, "heard": OTHER} | dict.fromkeys(("turns", "choices", "visits", "since"), WHOLE)


class ValueFlow:
    def __init__(self, linked: Linked, strings: Mapping[str, str]) -> None:
        self._linked, self._strings = linked, strings
        self._sources: dict[Origin, list[Origin]] = defaultdict(list)
        self._trail: Trail = ()
        self.written_at: dict[Origin, Trail] = {}
        """Where each string first stands."""
        self.printed: dict[Instruction, dict[str, list[Origin]]] = {}
        """What fills each placeholder that a line, a label or a built string prints."""
        self.tagged: dict[Instruction, dict[str, list[Origin]]] = {}
        """What fills each placeholder that a line's tags print."""
        self.constant: set[Instruction] = set()
        """The built strings that always come out the same, and so count as written out."""
        for name, variable in linked.program.variables.items():
            self._trail = (*CONTENT, "variables", name)
            self._sources[Origin("var", name)] += self._origins(variable.initial, TOP)
        for block in linked.blocks:
            for index, each in enumerate([*block.steps, *([block.exit] if block.exit else ())]):
                self._trail = block.trail_of(index)
                self._follow(each, block)
        for place in linked.targets:
            self._pass_by_value(place)

    def behind(self, origins: Iterable[Origin]) -> set[Origin]:
        """These, and all that can flow into them."""
        return closure(origins, lambda each: self._sources.get(each, ()))

    def diverts(self, expression: Expression, procedure: str) -> set[str]:
        """The places that an expression can name."""
        return {str(each.name) for each in self.behind(self._origins(expression, procedure)) if each.sort == "divert"}

    def is_whole(self, origins: list[Origin]) -> bool:
        """Whether they can give a whole number, and nothing but numbers."""
        whole, no_number = self._numbers
        return not whole.isdisjoint(origins) and no_number.isdisjoint(origins)

    @cached_property
    def _numbers(self) -> tuple[set[Origin], set[Origin]]:
        users: dict[Origin, list[Origin]] = defaultdict(list)
        for holder, origins in self._sources.items():
            for each in origins:
                users[each].append(holder)
        others = [TRUTH, OTHER, *self.written_at, *(Origin("list", name) for name in self._linked.lists.families)]
        return closure([WHOLE], users.__getitem__), closure(others, users.__getitem__)

    def _follow(self, each: Instruction, block: Block) -> None:
        procedure, sources = block.procedure, self._sources
        if (wording := model.wording_of(each)) is not None:
            template = parse_template(wording.text if wording.key is None else self._strings[wording.key])
            if isinstance(each, model.Compose) and (words := _composed(template, wording)) is not None:
                self.constant.add(each)
                sources[Origin("$", each.into, procedure)].append(self._string(words))
                return
            names = (part.name for part in placeholders_in(template) if part.options is None)
            self.printed[each] = {name: self._origins(wording.args[name], procedure) for name in names}
            if wording.tags:
                parts_of_tags = (part for tag in wording.tags for part in placeholders_in(parse_template(tag)))
                names = (part.name for part in parts_of_tags if part.options is None)
                self.tagged[each] = {name: self._origins(wording.args[name], procedure) for name in names}
        match each:
            case model.Compose(into=register):
                parts = (origin for origins in self.printed[each].values() for origin in origins)
                sources[Origin("$", register, procedure)] += [OTHER, *parts]
            case model.Assign(holder=(sort, name), value=value):
                sources[self._holder(sort, name, procedure)] += self._origins(value, procedure)
            case model.Roll(into=register) | model.Next(into=register):
                sources[Origin("$", register, procedure)].append(WHOLE)
            case model.Return(value=value):
                sources[Origin("result", procedure)] += self._origins(value, procedure)
            case model.Offer(input=str(name)):
                sources[Origin("var", name)].append(OTHER)
            case model.Call(into=register, to=to):
                result = Origin("result", to) if isinstance(to, str) else _RESULT_OF_ANY
                sources[Origin("$", register, procedure)].append(result)
        if isinstance(each, model.Call | model.Jump | model.Fork | model.Tunnel | model.Leave):
            self._pass(each.to, each.args, procedure)

    def _pass(self, to: object, arguments: tuple[Expression, ...], procedure: str) -> None:
        called = self._linked.program.procedures.get(to) if isinstance(to, str) else None
        for back, argument in enumerate(reversed(arguments)):
            holder = Origin("argument of any", back)
            if called is not None:
                holder = self._holder("temp", called.parameters[~back], str(to))
            origins = self._origins(argument, procedure)
            self._sources[holder] += origins
            if isinstance(argument, list) and argument[0] == "ref":
                self._sources[origins[0]].append(holder)

    def _pass_by_value(self, place: str) -> None:
        if (called := self._linked.program.procedures.get(place)) is not None:
            self._sources[_RESULT_OF_ANY].append(Origin("result", place))
            for back, name in enumerate(reversed(called.parameters)):
                self._sources[self._holder("temp", name, place)].append(Origin("argument of any", back))

    def _holder(self, sort: str, name: str | int, procedure: str) -> Origin:
        """Outside functions, temps outlast a divert."""
        if sort == "var":
            return Origin(sort, name)
        if sort == "$":
            return Origin(sort, name, procedure)
        return Origin("temp", name, procedure if self._linked.program.procedures[procedure].function else TOP)

    def _string(self, words: str) -> Origin:
        self.written_at.setdefault(origin := Origin("string", words), self._trail)
        return origin

    def _origins(self, expression: Expression, procedure: str) -> list[Origin]:
        if isinstance(words := _folded(expression), str):
            return [self._string(words)]
        if not isinstance(expression, list):
            return [] if expression is None else [TRUTH if isinstance(expression, bool) else WHOLE]
        families = self._linked.lists.families
        match expression:
            case ["var" | "temp" | "$" as sort, name] | ["ref", sort, name]:
                return [self._holder(sort, name, procedure)]
            case ["list", *ids]:
                return [Origin("list", each.partition(".")[0]) for each in ids] or [OTHER]
            case ["empty", *names]:
                return [Origin("list", name) for name in names]
            case ["item", name, _]:
                return [Origin("list", each) for each in ([name] if isinstance(name, str) else families)]
            case ["->", place]:
                return [OTHER, Origin("divert", place)]
            case ["+", left, right]:
                return self._origins(left, procedure) + self._origins(right, procedure)
            case [name, *_] if name in _PLAIN:
                return [_PLAIN[name]]
        gives = {each.gives for each in self._linked.operators[expression[0]].values()}
        own = [TRUTH] if bool in gives else [WHOLE] if int in gives or float in gives else []
        return own + (self._origins(expression[1], procedure) if Items in gives else [])


def _folded(expression: Expression) -> Any:
    """The string that a sum of constants gives, or else the expression."""
    match expression:
        case ["+", left, right]:
            sides = _folded(left), _folded(right)
            if all(isinstance(each, str | int) for each in sides) and str in map(type, sides):
                return "".join(map(spelt, sides))
    return expression


def _composed(template: Template, wording: Wording) -> str | None:
    """The words of a built string that prints only constants."""
    args = {name: _folded(value) for name, value in wording.args.items()}
    is_constant = args and all(isinstance(value, str | int) for value in args.values())
    words = filled(template, args, spelt) if is_constant else None
    return words if words is not None and words.isprintable() else None
