"""The expression language of conditions and effects: text in, a syntax tree out. Each kind gives it meaning."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from fateline.core.canonical import MAX_INTEGER
from fateline.core.errors import FatelineError

if TYPE_CHECKING:
    from lark import Lark, Token
    from lark.exceptions import UnexpectedInput

MAX_LENGTH = 4_000
MAX_DEPTH = 24
KEYWORDS = frozenset({"and", "or", "not", "in", "contains", "true", "false"})

# A hyphen before a letter belongs to the name (`dark-alley`); before a digit it is a minus (`coins-1`),
# except after a dot, where ids are expected (`visited.room-14`).
_GRAMMAR = r"""
?expression: either
effects: (statement | _BREAK)*
?statement: NAME ASSIGN either -> assign
          | NAME "(" arguments CLOSE -> call

?either: both (_OR both)*
?both: negation (_AND negation)*
?negation: NOT negation -> invert
         | comparison
?comparison: sum
           | sum (COMPARE | IN | CONTAINS) sum -> compare
           | sum NOT IN sum -> exclude
?sum: product | sum (PLUS | MINUS) product -> calculate
?product: unary | product TIMES unary -> calculate
?unary: atom | MINUS unary -> negate
?atom: NUMBER -> number
     | STRING -> string
     | (TRUE | FALSE) -> truth
     | NAME -> name
     | NAME "(" arguments CLOSE -> call
     | OPEN_LIST arguments CLOSE_LIST -> listing
     | "(" either CLOSE -> bracket
arguments: (either ("," either)*)?

_OR: "or"
_AND: "and"
NOT: "not"
IN: "in"
CONTAINS: "contains"
TRUE: "true"
FALSE: "false"
NAME: /[^\W\d]\w*(?:-[^\W\d]\w*|::\w+)*(?:\.\w+(?:(?:-|::)\w+)*)*/
NUMBER: /[0-9]+(?:_[0-9]{3})*(?:\.[0-9]+)?/
STRING: /"[^"\n]*"|'[^'\n]*'/
COMPARE.2: /[=!<>]=|[<>]/
ASSIGN.1: /[-+*\/%]?=/
PLUS: "+"
MINUS: "-"
TIMES: /[*\/%]/
CLOSE: ")"
OPEN_LIST: "["
CLOSE_LIST: "]"
_BREAK: ";"
%ignore /\s+/
"""

# What people who know other languages type, by the text at the fault.
_HINTS = {
    "=": 'Write "==" to compare.',
    "==": 'Write "=" to set a variable, and join comparisons with "and".',
    "&": 'Write "and".',
    "|": 'Write "or".',
    "!": 'Write "not".',
    '"': "The quotation is not closed.",
    "'": "The quotation is not closed.",
    ",": 'Separate effects with ";" and conditions with "and".',
    "+": 'To count up, write "name += 1".',
    "-": 'To count down, write "name -= 1".',
    "AND": 'Write "and".',
    "OR": 'Write "or".',
    "is": 'Write "==" to compare.',
    **dict.fromkeys(("<", "<=", ">", ">="), 'Join comparisons with "and", as in "a < b and b < c".'),
}


class ExpressionError(FatelineError):
    """An expression cannot be parsed or lowered. `offset` is the index of the fault in its text."""

    def __init__(self, message: str, offset: int, code: str = "invalid_expression") -> None:
        super().__init__(message)
        self.offset, self.code = offset, code


class AlreadyReportedError(ExpressionError):
    """The expression uses a name whose declaration is at fault, so it needs no fault of its own."""


@dataclass(slots=True)
class Expression:
    """A node of the syntax tree, with its span in the text. Trees are cached and shared, so treat them as read-only."""

    start: int
    end: int


@dataclass(slots=True)
class Constant(Expression):
    value: int | float | str | bool


@dataclass(slots=True)
class Name(Expression):
    """A bare word or a dotted path, such as `coins` or `player.needs.food`."""

    path: str


@dataclass(slots=True)
class FunctionCall(Expression):
    function: str
    arguments: tuple[Expression, ...]


@dataclass(slots=True)
class ListLiteral(Expression):
    items: tuple[Expression, ...]


@dataclass(slots=True)
class Not(Expression):
    operand: Expression


@dataclass(slots=True)
class BooleanOp(Expression):
    """Two or more operands joined by `and`, or by `or`."""

    operator: str
    operands: tuple[Expression, ...]


@dataclass(slots=True)
class Comparison(Expression):
    """`left operator right`, with one of `== != < <= > >=`, `in`, `not in` and `contains`."""

    operator: str
    left: Expression
    right: Expression


@dataclass(slots=True)
class Arithmetic(Expression):
    """`left operator right`, with one of `+ - * / %`. `-x` is read as `0 - x`."""

    operator: str
    left: Expression
    right: Expression


@dataclass(slots=True)
class Assignment(Expression):
    """`target operator value`, with one of `= += -= *= /= %=`."""

    target: Name
    operator: str
    value: Expression


def parse_expression(text: str) -> Expression:
    """Read a condition or a value. Raises `ExpressionError`."""
    return cast("Expression", _parse(text, "expression"))


def parse_effects(text: str) -> tuple[Assignment | FunctionCall, ...]:
    """Read assignments and calls, separated by `;` or line breaks. Raises `ExpressionError`."""
    return cast("tuple[Assignment | FunctionCall, ...]", _parse(text, "effects"))


def parts_of(expression: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside one."""
    match expression:
        case Comparison(left=left, right=right) | Arithmetic(left=left, right=right):
            return left, right
        case BooleanOp(operands=parts) | FunctionCall(arguments=parts) | ListLiteral(items=parts):
            return parts
        case Not(operand=part) | Assignment(value=part):
            return (part,)
    return ()


def walk(expression: Expression) -> Iterator[Expression]:
    """An expression and everything inside it, outermost first."""
    yield expression
    for part in parts_of(expression):
        yield from walk(part)


@functools.lru_cache(maxsize=8192)
def _parse(text: str, start: str) -> Expression | tuple[Expression, ...]:
    from lark.exceptions import UnexpectedInput

    if len(text) > MAX_LENGTH:
        raise ExpressionError(f"an expression may be {MAX_LENGTH:,} characters long at most. Split it up.", 0)
    try:
        tree = cast("Expression | tuple[Expression, ...]", _parser().parse(text, start))
    except UnexpectedInput as error:
        raise _explain(error, text, start) from None
    _check_depth(tree if isinstance(tree, tuple) else (tree,))
    return tree


def _check_depth(level: tuple[Expression, ...]) -> None:
    for _ in range(MAX_DEPTH):
        level = tuple(part for expression in level for part in parts_of(expression))
        if not level:
            return
    raise ExpressionError(f"an expression may nest {MAX_DEPTH} deep at most. Split it up.", level[0].start)


def _explain(error: UnexpectedInput, text: str, start: str) -> ExpressionError:
    example = '"coins -= 2"' if start == "effects" else '"coins >= 4"'
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        if not text.strip():
            return ExpressionError(f"nothing is written here. Write something like {example}.", 0)
        unclosed = text.count("(") > text.count(")") or text.count("[") > text.count("]")
        advice = "A bracket is not closed." if unclosed else f"Write something like {example}."
        return ExpressionError(f'"{" ".join(text.split())}" stops too soon. {advice}', token.start_pos or 0)
    offset = error.pos_in_stream or 0
    found = text[offset] if token is None else str(token)
    advice = _HINTS.get(found, f"Write something like {example}.")
    return ExpressionError(f'"{found}" does not belong here. {advice}', offset)


def _span(token: Token) -> tuple[int, int]:
    start = token.start_pos or 0
    return start, start + len(token)


class _TreeBuilder:
    """lark's callbacks, one for each rule of the grammar, each given that rule's parts."""

    def number(self, parts: list[Token]) -> Constant:
        (token,) = parts
        value = float(token) if "." in token else int(token)
        if value > MAX_INTEGER:
            raise ExpressionError(f"numbers go up to {MAX_INTEGER:,}.", _span(token)[0])
        return Constant(*_span(token), value)

    def string(self, parts: list[Token]) -> Constant:
        return Constant(*_span(parts[0]), parts[0][1:-1])

    def truth(self, parts: list[Token]) -> Constant:
        return Constant(*_span(parts[0]), parts[0] == "true")

    def name(self, parts: list[Token]) -> Name:
        return Name(*_span(parts[0]), str(parts[0]))

    def arguments(self, parts: list[Expression]) -> tuple[Expression, ...]:
        return tuple(parts)

    effects = arguments

    def call(self, parts: list[Any]) -> FunctionCall:
        function, arguments, close = parts
        return FunctionCall(function.start_pos, close.end_pos, str(function), arguments)

    def listing(self, parts: list[Any]) -> ListLiteral:
        opening, items, close = parts
        return ListLiteral(opening.start_pos, close.end_pos, items)

    def bracket(self, parts: list[Expression]) -> Expression:
        return parts[0]

    def negate(self, parts: list[Any]) -> Expression:
        sign, operand = parts
        if isinstance(operand, Constant) and not isinstance(operand.value, bool | str):
            return Constant(sign.start_pos, operand.end, -operand.value)
        return Arithmetic(sign.start_pos, operand.end, "-", Constant(*_span(sign), 0), operand)

    def calculate(self, parts: list[Any]) -> Arithmetic:
        left, operator, right = parts
        return Arithmetic(left.start, right.end, str(operator), left, right)

    def compare(self, parts: list[Any]) -> Comparison:
        left, operator, right = parts
        return Comparison(left.start, right.end, str(operator), left, right)

    def exclude(self, parts: list[Any]) -> Comparison:
        return self.compare([parts[0], "not in", parts[-1]])

    def invert(self, parts: list[Any]) -> Not:
        return Not(parts[0].start_pos, parts[1].end, parts[1])

    def both(self, parts: list[Expression]) -> BooleanOp:
        return BooleanOp(parts[0].start, parts[-1].end, "and", tuple(parts))

    def either(self, parts: list[Expression]) -> BooleanOp:
        return BooleanOp(parts[0].start, parts[-1].end, "or", tuple(parts))

    def assign(self, parts: list[Any]) -> Assignment:
        target, operator, value = parts
        return Assignment(target.start_pos, value.end, self.name([target]), str(operator), value)


@functools.cache
def _parser() -> Lark:
    from lark import Lark

    # The basic lexer reserves the keywords; the contextual one reads `and` as a name wherever a name may stand.
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start=["expression", "effects"], transformer=_TreeBuilder())
