"""Works out expressions. A function's call is written out in place, its branches becoming guards on what it does."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from fateline.authoring.source import SourcePosition
from fateline.core.findings import quoted
from fateline.kinds.story.ink import operators, terms
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.expression_parser import LIST_ADVICE
from fateline.kinds.story.ink.ledger import Ledger
from fateline.kinds.story.ink.program import Spot
from fateline.kinds.story.ink.scope import MAX_CALL_DEPTH, Scope
from fateline.kinds.story.ink.terms import ONE, TRUE, VOID, ZERO, Term, calculated, compared, constant, every
from fateline.kinds.story.ink.variables import BLANKS, TURNS, temporary

_ARGUMENTS = {
    "MIN": 2, "MAX": 2, "RANDOM": 2, "POW": 2, "INT": 1, "FLOOR": 1, "CEILING": 1, "READ_COUNT": 1, "TURNS_SINCE": 1,
    "TURNS": 0,
}  # fmt: skip
_REFUSED = {
    "FLOAT": ("floats (FLOAT)", "Count in smaller whole units, such as tenths."),
    "SEED_RANDOM": ("SEED_RANDOM", "Every game has a seed of its own. Start one with --seed to repeat it."),
    "CHOICE_COUNT": ("CHOICE_COUNT", "Use a fallback choice, or test what the other choices test."),
}
_MAX_POWER = 53
_MAX_DEPTH = 120
DIVERT_ADVICE = "Keep a number in the variable, and switch on it."


@dataclass(eq=False)
class Local:
    """A variable of a function's call. It never reaches the story's state."""

    frame: Frame
    value: Term | None = None


Location: TypeAlias = list[tuple[Term, str | Local]]
"""Where a name's value is kept: whichever of these has its guard true."""


@dataclass(eq=False)
class Frame:
    """`outer` is when the call is made, and `guard` when, within it, the code in hand runs."""

    flow: ast.Flow
    caller: Frame | None = None
    outer: Term = TRUE
    guard: Term = TRUE
    names: dict[str, Location] = field(default_factory=dict)
    results: list[tuple[Term, Term]] = field(default_factory=list)
    closed: int = 0
    """How many of the first lines that it said are known to end in a line break."""


class Expressions(ABC):
    def __init__(self, scope: Scope, flow: ast.Flow, place: SourcePosition) -> None:
        self.scope = scope
        self.ledger = Ledger(scope.variables, place)
        self.frame = Frame(flow)
        self.output: list[Term] = []
        """The lines said so far."""
        self._depth = 0

    @abstractmethod
    def run(self, statements: list[ast.Statement]) -> None: ...

    @abstractmethod
    def string(self, node: ast.Quoted) -> Term: ...

    @property
    def when(self) -> Term:
        return every(self.frame.outer, self.frame.guard)

    @contextmanager
    def deeper(self, place: SourcePosition) -> Iterator[None]:
        if self.frame.caller is not None:
            self.scope.spend(self.ledger.place)
        if self._depth >= _MAX_DEPTH:
            raise ast.too_large(place, f"calls, braces and operators are nested more than {_MAX_DEPTH} deep here.")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def test(self, expression: ast.Expression) -> Term:
        return self.ledger.truth(self.value(expression))

    def value(self, expression: ast.Expression) -> Term:
        with self.deeper(expression.place):
            match expression:
                case ast.Literal(value=value):
                    return constant(value)
                case ast.Quoted():
                    return self.string(expression)
                case ast.Name():
                    return self._named(expression)
                case ast.Call():
                    return self.ledger.small(self._call(expression))
                case ast.Operation(operator=operator, operands=operands):
                    values = [self.value(operand) for operand in operands]
                    return self.ledger.small(operators.applied(operator, values, self.ledger))
        raise ast.unsupported("divert variables", expression.place, DIVERT_ADVICE)

    def assign(self, name: str, value: Term, place: SourcePosition) -> None:
        if (location := self.locate(name, place)) is None:
            if name in self.scope.constants:
                raise ast.invalid(place, f"{quoted(name)} is a CONST, so it cannot change.")
            raise self._unknown("variable", name, place)
        for guard, holder in location:
            if isinstance(holder, str):
                self.ledger.put(holder, value, every(self.when, guard))
                continue
            when = every(self.frame.guard if holder.frame is self.frame else self.when, guard)
            before = holder.value or constant(BLANKS.get(value.kind, ""))
            holder.value = self.ledger.small(terms.chosen(when, value, before))

    def locate(self, name: str, place: SourcePosition) -> Location | None:
        flow, program, variables = self.frame.flow, self.scope.program, self.scope.variables
        if flow.is_function and name in program.temporaries[flow]:
            return self.frame.names.setdefault(name, [(TRUE, Local(self.frame))])
        if flow.parameters.get(name):
            pointer = variables.invent(temporary(flow.id, name), "string", place)
            if len(pointer.referents) < 2:
                return [(TRUE, next(iter(pointer.referents), temporary(flow.id, f"{name}/unbound")))]
            return [(compared("equals", self.ledger.get(pointer), constant(each)), each) for each in pointer.referents]
        if name in program.temporaries[flow]:
            return [(TRUE, temporary(flow.id, name))]
        if name in variables:
            return [(TRUE, name)]
        is_from_top = name in program.temporaries[program.root] and not flow.is_function
        return [(TRUE, temporary("", name))] if is_from_top else None

    def reference(self, argument: ast.Expression) -> Location:
        is_name = isinstance(argument, ast.Name) and len(argument.path) == 1
        location = self.locate(argument.path[0], argument.place) if isinstance(argument, ast.Name) and is_name else None
        if location is None:
            raise ast.invalid(argument.place, "a ref parameter must be given a variable.")
        return location

    def visit(self, spot: Spot) -> None:
        seen = self.scope.variables.invent(f"seen/{spot.id}", "int", (spot.point or spot.flow).place)
        self.ledger.put(seen.name, calculated("add", self.ledger.get(seen), ONE), self.when)
        if spot.id in self.scope.timed:
            self.ledger.put(TURNS + spot.id, ZERO, self.when)

    def count(self, spot: Spot) -> Term:
        return self.ledger.get(self.scope.variables.invent(f"seen/{spot.id}", "int", (spot.point or spot.flow).place))

    def check_arguments(self, name: str, parameters: Collection[str], given: int, place: SourcePosition) -> None:
        if given != len(parameters):
            takes = f"({', '.join(parameters)})" if parameters else "no arguments"
            raise ast.invalid(place, f"{quoted(name)} takes {takes}, but is given {given}.")

    def _named(self, node: ast.Name) -> Term:
        name, program = ".".join(node.path), self.scope.program
        if name not in program.temporaries[self.frame.flow]:
            if name in self.scope.constants:
                return self.scope.constants[name]
            if spot := program.find(node.path, self.frame.flow):
                return self.count(spot)
        if (location := self.locate(name, node.place)) is None:
            raise self._unknown("variable, knot, stitch or label", name, node.place)
        return terms.cases((guard, self._held(holder, node.place)) for guard, holder in location)

    def _held(self, holder: str | Local, place: SourcePosition) -> Term:
        if isinstance(holder, Local):
            return holder.value or ZERO
        return self.ledger.get(self.scope.variables.guess(holder, place))

    def _unknown(self, what: str, name: str, place: SourcePosition) -> ast.InkError:
        program, flow = self.scope.program, self.frame.flow
        known = (*program.declarations, *sorted(program.temporaries[flow]), *program.names_near(flow))
        message = f"no {what} is called {quoted(name)}.{program.faults.suggest(name, known)}"
        return ast.InkError("ink_unknown_name", place, message)

    def _call(self, call: ast.Call) -> Term:
        if call.name in _ARGUMENTS:
            return self._built_in(call)
        if call.name in _REFUSED:
            raise ast.unsupported(_REFUSED[call.name][0], call.place, _REFUSED[call.name][1])
        spot = self.scope.program.find((call.name,), self.frame.flow)
        if spot is None and call.name.startswith("LIST_"):
            raise ast.unsupported(f"lists ({call.name})", call.place, LIST_ADVICE)
        if spot is None and self.locate(call.name, call.place):
            raise ast.unsupported("divert variables", call.place, DIVERT_ADVICE)
        if spot is None:
            raise self._unknown("function", call.name, call.place)
        if spot.point is not None or not spot.flow.is_function:
            raise ast.invalid(call.place, f"{quoted(call.name)} is not a function. Divert to it with ->.")
        return self._expanded(call, spot.flow)

    def _expanded(self, call: ast.Call, function: ast.Flow) -> Term:
        self.check_arguments(function.name, function.parameters, len(call.arguments), call.place)
        self._check_depth(call, function)
        caller = self.frame
        frame = Frame(function, caller, self.ledger.small(self.when))
        for (name, is_ref), argument in zip(function.parameters.items(), call.arguments, strict=True):
            frame.names[name] = self.reference(argument) if is_ref else [(TRUE, Local(frame, self.value(argument)))]
        if function.name in self.scope.read_places:
            self.visit(Spot(function))
        outside, self.output, self.frame = self.output, [], frame
        try:
            self.run(function.body)
        finally:
            said, self.output, self.frame = self.output, outside, caller
        if not all(each.value.is_blank for each in said):
            wording = terms.Wording(call.place, "{said}", None, ("said",), is_open=True)
            self.output.append(self.ledger.small(terms.line(wording, caller.guard, [terms.text(said, trim=True)])))
        return terms.cases([*frame.results, (frame.guard, VOID)])

    def _check_depth(self, call: ast.Call, function: ast.Flow) -> None:
        depth, frame = 0, self.frame
        while frame.caller is not None:
            if frame.flow is function:
                advice = f"{quoted(function.name)} ends up calling itself. Write it as a loop in a tunnel."
                raise ast.unsupported("recursion", call.place, advice)
            depth, frame = depth + 1, frame.caller
        if depth >= MAX_CALL_DEPTH:
            raise ast.too_large(call.place, f"functions call one another more than {MAX_CALL_DEPTH} deep.")

    def _built_in(self, call: ast.Call) -> Term:
        if len(call.arguments) != _ARGUMENTS[call.name]:
            raise ast.invalid(
                call.place, f"{call.name} takes {_ARGUMENTS[call.name]}, not {len(call.arguments)}, values."
            )
        if call.name in ("TURNS", "TURNS_SINCE", "READ_COUNT"):
            return self._counted(call)
        numbers = [self.ledger.number(self.value(argument)) for argument in call.arguments]
        if call.name == "RANDOM":
            if numbers[0].is_constant and numbers[1].is_constant and numbers[0].value > numbers[1].value:
                raise ast.invalid(call.place, "RANDOM takes the lowest value first, then the highest.")
            return self.ledger.roll(numbers[0], numbers[1], self.when)
        if call.name == "POW":
            return self._power(numbers[0], numbers[1], call.place)
        return calculated(call.name.lower(), *numbers) if len(numbers) == 2 else numbers[0]

    def _power(self, base: Term, exponent: Term, place: SourcePosition) -> Term:
        if not (exponent.is_constant and 0 <= exponent.value <= _MAX_POWER):
            raise ast.unsupported("POW with this exponent", place, f"It must be a constant from 0 to {_MAX_POWER}.")
        result = base if exponent.value else ONE
        for _ in range(exponent.value - 1):
            result = self.ledger.small(calculated("multiply", result, base))
        return result

    def _counted(self, call: ast.Call) -> Term:
        variables = self.scope.variables
        if not call.arguments:
            variables.is_stale |= TURNS not in variables
            return variables.invent(TURNS, "int", call.place).term
        if not isinstance(target := call.arguments[0], ast.Target):
            raise ast.unsupported("divert variables", call.place, f"Name the place: {call.name}(-> knot).")
        spot = self.scope.program.require(target.path, self.frame.flow, target.place)
        if call.name == "READ_COUNT":
            return self.count(spot)
        variables.is_stale |= spot.id not in self.scope.timed
        self.scope.timed.add(spot.id)
        since = variables.invent(TURNS + spot.id, "int", call.place)
        since.initial = -1
        return self.ledger.get(since)
