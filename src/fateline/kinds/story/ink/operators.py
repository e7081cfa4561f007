"""Ink's operators, and how any value is printed."""

from hashlib import sha256

from fateline.core.templates import escaped
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink import terms
from fateline.kinds.story.ink.ledger import Ledger
from fateline.kinds.story.ink.terms import ZERO, Term, Wording, calculated, compared, constant

MAX_STRING = 10_000

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}
_COMPARISONS = {
    "==": "equals", "!=": "not_equals", "<": "less_than", "<=": "less_or_equal", ">": "greater_than",
    ">=": "greater_or_equal",
}  # fmt: skip


def applied(operator: str, operands: list[Term], ledger: Ledger) -> Term:
    if len(operands) == 1:
        if operator == "!":
            return terms.negated(ledger.truth(operands[0]))
        return calculated("subtract", ZERO, ledger.number(operands[0]))
    if operator in ("&&", "||"):
        return (terms.every if operator == "&&" else terms.some)(*map(ledger.truth, operands))
    left, right = map(ledger.solid, operands)
    if {left.kind, right.kind} & {"string", "text"}:
        return joined(operands, ledger) if operator == "+" else _of_strings(operator, left, right, ledger)
    if operator in ("?", "!?"):
        raise ast.invalid(ledger.place, f'"{operator}" looks for one string in another.')
    if operator in _COMPARISONS:
        return compared(_COMPARISONS[operator], ledger.number(left), ledger.number(right))
    return calculated(_ARITHMETIC[operator], ledger.number(left), ledger.number(right))


def joined(values: list[Term], ledger: Ledger) -> Term:
    if not all(value.is_constant and value.kind != "loose" for value in values):
        return terms.text(line for value in values for line in lines_of(value, ledger))
    whole = "".join(map(_spelt, values))
    if len(whole) > MAX_STRING:
        raise ast.too_large(ledger.place, f"a string has at most {MAX_STRING:,} characters.")
    return constant(whole)


def printed(value: Term, ledger: Ledger) -> Term:
    """A value as the argument of a line. Words become lines of their own, so that they can be translated."""
    if value.kind == "loose":
        advice = "It is given both numbers and true or false. Keep to one of them."
        raise ast.unsupported("printing a value that changes type", ledger.place, advice)
    if value.kind in ("int", "bool") or value.op in ("read", "lines"):
        return value
    return terms.text(lines_of(value, ledger))


def lines_of(value: Term, ledger: Ledger) -> list[Term]:
    """Open lines that print a value."""
    if value.kind == "void":
        return []
    if value.op == "lines" and not value.value:
        return list(value.parts)
    if value.kind == "string" and value.is_constant:
        template = escaped(value.value)
        return [terms.line(Wording(ledger.place, template, key_of_string(template), is_open=True))]
    if value.kind == "string" and value.op == "if":
        test, then, otherwise = value.parts
        value = terms.cases([(test, then), (terms.negated(test), otherwise)])
    if value.kind == "cases":
        return [terms.only_if(when, each) for when, one in terms.options_of(value) for each in lines_of(one, ledger)]
    wording = Wording(ledger.place, "{value}", None, ("value",), is_open=True)
    return [terms.line(wording, terms.TRUE, [printed(value, ledger)])]


def key_of_string(template: str) -> str | None:
    """A string has no place of its own, so it is known by its words."""
    return f"string.{sha256(template.encode()).hexdigest()[:12]}" if template.strip() else None


def _of_strings(operator: str, left: Term, right: Term, ledger: Ledger) -> Term:
    if operator not in ("==", "!=", "?", "!?"):
        raise ast.invalid(ledger.place, f'strings cannot be used with "{operator}".')
    left, right = (constant(_spelt(side)) if side.is_constant else ledger.plain(side) for side in (left, right))
    if left.kind != right.kind:
        raise ast.unsupported("comparing a string with a number", ledger.place, "Compare values of one type.")
    if operator in _COMPARISONS:
        return compared(_COMPARISONS[operator], left, right)
    if not right.is_constant:
        raise ast.unsupported(f'"{operator}" on computed strings', ledger.place, 'Write it as: variable ? "text".')
    return _contains(left, right) if operator == "?" else terms.negated(_contains(left, right))


def _contains(whole: Term, part: Term) -> Term:
    if whole.op == "if":
        return terms.chosen(whole.parts[0], _contains(whole.parts[1], part), _contains(whole.parts[2], part))
    return constant(part.value in whole.value) if whole.is_constant else Term("contains", "bool", (whole, part))


def _spelt(value: Term) -> str:
    return str(value.value).lower() if value.kind == "bool" else str(value.value)
