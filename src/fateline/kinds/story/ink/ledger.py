"""What one statement does, worked out symbolically: every term is over the state from before the statement."""

from collections import Counter

from fateline.authoring.source import SourcePosition
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink import terms
from fateline.kinds.story.ink.blocks import Step, Write
from fateline.kinds.story.ink.terms import ONE, TRUE, ZERO, Kind, Term, calculated, chosen, compared, constant
from fateline.kinds.story.ink.variables import BLANKS, Variable, Variables

_SPILL_SIZE = 120
_SPILL_HEIGHT = 16
_MAX_SIZE = 50_000
_MAX_HEIGHT = 50

_BUILT = "strings built during play"
_BUILT_ADVICE = "Such text, and typed-in text, can be printed, but not stored, compared or tested."


class Ledger:
    """Rolls, and terms that grow too large, are put in scratch variables first."""

    def __init__(self, variables: Variables, place: SourcePosition) -> None:
        self.variables = variables
        self.place = place
        self.may_spill = True
        self.first: list[Write] = []
        self.stored: dict[str, Term] = {}
        self._scratch: Counter[Kind] = Counter()

    def get(self, variable: Variable) -> Term:
        if (value := self.stored.get(variable.name)) is None:
            return variable.term
        if variable.low is not None:
            value = calculated("max", value, constant(variable.low))
        return value if variable.high is None else calculated("min", value, constant(variable.high))

    def put(self, name: str, value: Term, when: Term = TRUE) -> None:
        value = self.solid(value)
        if value.kind == "text":
            raise ast.unsupported(_BUILT, self.place, _BUILT_ADVICE)
        if name in self.variables and self.variables[name].kind == "text":
            raise ast.invalid(self.place, f'"{name}" is typed in by the player, so the story cannot set it.')
        variable = self.variables.learn(name, value.kind, self.place)
        if variable.kind == "loose":
            value = self._loose(value)
        self.stored[name] = self.small(chosen(when, value, self.get(variable)))

    def roll(self, low: Term, high: Term, when: Term) -> Term:
        scratch = self._new_scratch("int")
        self.first.append(Write(scratch.name, low, self.place, chosen(when, high, low)))
        return scratch.term

    def small(self, term: Term) -> Term:
        if term.size <= _SPILL_SIZE and term.height <= _SPILL_HEIGHT:
            return term
        if term.kind in BLANKS and self.may_spill:
            return self.spill(term)
        if term.size > _MAX_SIZE or term.height > _MAX_HEIGHT:
            raise ast.too_large(self.place, "this line calls for too much, or too deeply nested, text or logic.")
        return term

    def spill(self, term: Term) -> Term:
        scratch = self._new_scratch(term.kind)
        self.first.append(Write(scratch.name, term, self.place))
        return scratch.term

    def settle(self) -> list[Step]:
        """The writes in an order in which none spoils what a later one reads."""
        waiting, ordered = dict(self.stored), []
        readers = Counter(other for name, value in waiting.items() for other in value.reads - {name})
        while waiting:
            ready = [name for name in waiting if not readers[name]]
            for name in ready:
                ordered.append(Write(name, waiting[name], self.place))
                readers.subtract(waiting.pop(name).reads - {name})
            if not ready:
                waiting = {name: self.spill(value) for name, value in waiting.items()}
                readers.clear()
        return list(ordered)

    def tidy(self) -> list[Step]:
        """Scratch goes back to its initial value, which keeps it out of saves."""
        return [Write(each.name, constant(self.variables[each.name].initial), self.place) for each in self.first]

    def solid(self, term: Term) -> Term:
        """A value of one kind. Where a function gives no value ink would stop with an error, so that case is moot."""
        if term.kind == "void":
            raise ast.invalid(self.place, "this uses the result of a function that returns nothing.")
        if term.kind != "cases":
            return term
        options = [(when, self.solid(value)) for when, value in terms.options_of(term) if value.kind != "void"]
        kinds = {value.kind for _, value in options}
        if "text" in kinds or not kinds:
            return terms.text(()) if kinds else self.solid(terms.VOID)
        if len(kinds) > 1 and "string" in kinds:
            advice = "This may be a string or a number. Make it always one of them."
            raise ast.unsupported("a value that changes type", self.place, advice)
        if len(kinds) > 1:
            options = [(when, self._loose(value)) for when, value in options]
        result = options.pop()[1]
        for when, value in reversed(options):
            result = self.small(chosen(when, value, result))
        return result

    def plain(self, term: Term) -> Term:
        """An integer, a boolean or a string."""
        term = self.solid(term)
        if term.kind == "text":
            raise ast.unsupported(_BUILT, self.place, _BUILT_ADVICE)
        return self.number(term) if term.kind == "loose" else term

    def number(self, term: Term) -> Term:
        term = self.solid(term)
        if term.kind in ("string", "text"):
            raise ast.invalid(self.place, "this needs a number, but is given a string.")
        if term.kind == "bool":
            return chosen(term, ONE, ZERO)
        return term if term.kind == "int" else Term(term.op, "int", term.parts, term.value)

    def truth(self, term: Term) -> Term:
        term = self.plain(term)
        if term.op == "read" and term.value.startswith("seen/"):
            return compared("greater_than", term, ZERO)
        return term if term.kind == "bool" else compared("not_equals", term, constant(BLANKS[term.kind]))

    def _loose(self, term: Term) -> Term:
        term = self.number(term)
        return Term(term.op, "loose", term.parts, term.value)

    def _new_scratch(self, kind: Kind) -> Variable:
        self._scratch[kind] += 1
        return self.variables.invent(f"scratch/{kind}/{self._scratch[kind]}", kind, self.place)
