"""Lowers expressions to the condition tree of `fateline.core.conditions`. A kind supplies what names mean."""

from collections.abc import Sequence

from fateline.authoring.draft import Draft
from fateline.authoring.expressions import (
    BooleanOp,
    Comparison,
    Constant,
    Expression,
    ExpressionError,
    FunctionCall,
    ListLiteral,
    Name,
    Not,
    parse_expression,
)
from fateline.authoring.tree import Scalar
from fateline.core.canonical import Json

OPERATORS = {
    "==": "equals",
    "!=": "not_equals",
    "<": "less_than",
    "<=": "less_or_equal",
    ">": "greater_than",
    ">=": "greater_or_equal",
    "in": "in",
    "not in": "not_in",
    "contains": "contains",
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=", "in": "contains", "contains": "in"}


class ConditionLowering:
    """Handles `and`, `or`, `not`, `true` and `false`, and hands each test to the methods that a kind overrides.

    By default, a name is a field path, a bare word on the right is text, and a name alone means `== true`.
    A faulty test is added to `errors` and treated as true, so that one pass finds them all.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.errors: list[ExpressionError] = []

    def lower(self, code: Scalar, draft: Draft) -> Json:
        """The condition in `code`, with its faults reported to `draft`. One that can't be parsed stands as true."""
        expression: Expression = Constant(0, 0, True)
        with draft.reading(code):
            expression = parse_expression(code.text)
        condition = self.condition(expression)
        for error in self.errors:
            draft.report(error, code)
        return condition

    def condition(self, expression: Expression) -> Json:
        match expression:
            case BooleanOp(operator=operator, operands=operands):
                return {"all" if operator == "and" else "any": [self.condition(operand) for operand in operands]}
            case Not(operand=operand):
                return {"not": self.condition(operand)}
            case Constant(value=bool(value)):
                return {"all" if value else "any": []}
        try:
            if isinstance(expression, Comparison):
                return self.comparison(_with_constant_on_the_right(expression))
            return self.truth(expression)
        except ExpressionError as error:
            self.errors.append(error)
            return {"all": []}

    def comparison(self, test: Comparison) -> Json:
        """`field operator value`."""
        return leaf(self.field(test.left), test.operator, self.value(test.right))

    def truth(self, expression: Expression) -> Json:
        """A name or a call that stands alone."""
        return leaf(self.field(expression), "==", True)

    def field(self, expression: Expression) -> str:
        """The path that the left of a comparison reads."""
        if isinstance(expression, Name):
            return expression.path
        raise ExpressionError(f'"{self.written(expression)}" is not the name of anything to test.', expression.start)

    def value(self, expression: Expression) -> Json:
        """The constant on the right of a comparison."""
        match expression:
            case Constant(value=value) | Name(path=value):
                return value
            case ListLiteral(items=items):
                return [self.value(item) for item in items]
        raise ExpressionError(f'expected a fixed value, found "{self.written(expression)}".', expression.start)

    def written(self, expression: Expression) -> str:
        return self.text[expression.start : expression.end]

    def word(self, expression: Expression) -> str:
        """An id or an enum's value, quoted or not. `room-14` parses as a subtraction, so this goes by the text."""
        if isinstance(expression, Constant) and isinstance(expression.value, str):
            return expression.value
        return self.written(expression)

    def arguments(self, call: FunctionCall, *names: str) -> Sequence[Expression]:
        """The arguments of a call, which must be as many as `names`."""
        if len(call.arguments) != len(names):
            raise ExpressionError(f'write this as "{call.function}({", ".join(names)})".', call.start)
        return call.arguments


def leaf(field: str, operator: str, value: Json) -> Json:
    """One comparison, with its operator as an author writes it."""
    return {"field": field, "operator": OPERATORS[operator], "value": value}


def _with_constant_on_the_right(test: Comparison) -> Comparison:
    is_backwards = isinstance(test.left, Constant | ListLiteral) and not isinstance(test.right, Constant | ListLiteral)
    if is_backwards and test.operator in _MIRRORED:
        return Comparison(test.start, test.end, _MIRRORED[test.operator], test.right, test.left)
    return test
