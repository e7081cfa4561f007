"""Lowers a story's conditions, values and effects, to format 2 wherever it can express them."""

from collections.abc import Iterable, Mapping

from fateline.authoring.conditions import OPERATORS, ConditionLowering, leaf
from fateline.authoring.draft import Draft
from fateline.authoring.expressions import (
    AlreadyReportedError,
    Arithmetic,
    Assignment,
    Comparison,
    Constant,
    Expression,
    ExpressionError,
    FunctionCall,
    ListLiteral,
    Name,
)
from fateline.authoring.tree import Scalar
from fateline.core.canonical import Json, Trail
from fateline.kinds.story.looks import Looks

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}
FUNCTIONS = ("visited", "achieved", "min", "max", "if", "random")
_TRUTH = {"yes": True, "no": False}


class LogicLowering:
    """Lowers the expressions of one story, reporting each fault at its column."""

    def __init__(self, draft: Draft, variables: Mapping[str, Json]) -> None:
        self.draft = draft
        self.variables = variables
        self.looks = Looks(draft)
        self.counted: set[str] = set()
        """The scenes, choices and outcomes whose visits something reads."""

    def condition(self, code: Scalar, trail: Trail) -> Json:
        self.draft.mark(trail, code.position)
        self.draft.quote(trail, code.text)
        return ExpressionLowering(code.text, self).lower(code, self.draft)

    def effects(self, codes: Iterable[Scalar], trail: Trail) -> list[Json]:
        effects: list[Json] = []
        for statement, code in self.draft.statements(codes):
            lowering = ExpressionLowering(code.text, self)
            try:
                effects.append(lowering.effect(statement))
                self.draft.mark((*trail, len(effects) - 1), code.position_at(statement.start))
                self.draft.quote((*trail, len(effects) - 1), _typed(statement, code.text))
            except ExpressionError as error:
                lowering.errors.append(error)
            for each in lowering.errors:
                self.draft.report(each, code)
        return effects


class ExpressionLowering(ConditionLowering):
    """Lowers the parts of one expression."""

    def __init__(self, text: str, logic: LogicLowering) -> None:
        super().__init__(text)
        self._logic = logic

    def comparison(self, test: Comparison) -> Json:
        field = self.read(test.left)
        if field is not None:
            if isinstance(test.right, ListLiteral):
                return leaf(field, test.operator, [self._constant(field, item, True) for item in test.right.items])
            if (value := self._constant(field, test.right, False)) is not None:
                return leaf(field, test.operator, value)
        if test.operator in ("in", "not in", "contains"):
            raise ExpressionError('write this as "name in [this, that]".', test.start)
        self._logic.draft.format_version = 3
        return {"left": self.term(test.left), "operator": OPERATORS[test.operator], "right": self.term(test.right)}

    def truth(self, expression: Expression) -> Json:
        field = self.read(expression)
        if field == "ending":
            return {"field": field, "operator": "not_equals"}
        if field is None or self._type(field) == "enum":
            written = self.written(expression)
            raise ExpressionError(f'"{written}" is not true or false. Compare it with something.', expression.start)
        return leaf(field, "!=", 0) if self._type(field) == "int" else leaf(field, "==", True)

    def read(self, expression: Expression) -> str | None:
        """The field that an expression names, or None if it is not a name."""
        if isinstance(expression, FunctionCall) and expression.function in ("visited", "achieved"):
            (argument,) = self.arguments(expression, "id")
            field = f"{expression.function}.{self.word(argument)}"
        elif not isinstance(expression, Name):
            return None
        elif expression.path in ("turn", "ending") or expression.path.startswith(("visited.", "achieved.")):
            field = expression.path
        else:
            return f"var.{self._variable(expression)}"
        if field.startswith("visited."):
            self._logic.counted.add(field.removeprefix("visited."))
        return field

    def term(self, expression: Expression) -> Json:
        """A format-3 expression."""
        if (field := self.read(expression)) is not None:
            return {"read": field}
        match expression:
            case Constant(value=float()):
                raise ExpressionError("a story counts in whole numbers.", expression.start)
            case Constant(value=value):
                return value
            case Arithmetic(operator=operator, left=left, right=right):
                return _computed(_ARITHMETIC[operator], self.term(left), self.term(right))
            case FunctionCall():
                return self._call(expression)
            case ListLiteral():
                raise ExpressionError('a list belongs after "in".', expression.start)
        return self.condition(expression)

    def effect(self, statement: Assignment | FunctionCall) -> Json:
        if isinstance(statement, FunctionCall):
            raise ExpressionError('an effect changes a variable, as in "coins -= 2".', statement.start)
        name, operator, value = self._variable(statement.target), statement.operator, statement.value
        fixed = self._constant(f"var.{name}", value, False)
        if operator == "=" and fixed is not None:
            return {"op": "set", "var": name, "value": fixed}
        if operator in ("+=", "-=") and fixed is not None:
            return {"op": "increment" if operator == "+=" else "decrement", "var": name, "by": fixed}
        if operator == "=" and (field := self.read(value) or "").startswith("var."):
            return {"op": "copy", "var": name, "from": field.removeprefix("var.")}
        self._logic.draft.format_version = 3

        def applied(term: Json) -> Json:
            return term if operator == "=" else _computed(_ARITHMETIC[operator[0]], {"read": f"var.{name}"}, term)

        if isinstance(value, FunctionCall) and value.function == "random" and operator in ("=", "+=", "-="):
            low, high = (applied(self.term(each)) for each in self.arguments(value, "lowest", "highest"))
            low, high = (high, low) if operator == "-=" else (low, high)
            return {"op": "roll", "var": name, "min": low, "max": high}
        return {"op": "assign", "var": name, "value": applied(self.term(value))}

    def _call(self, call: FunctionCall) -> Json:
        if call.function in ("min", "max"):
            return _computed(call.function, *map(self.term, self.arguments(call, "a", "b")))
        if call.function == "if":
            test, then, otherwise = self.arguments(call, "condition", "then", "otherwise")
            return {"if": self.condition(test), "then": self.term(then), "else": self.term(otherwise)}
        if call.function == "random":
            raise ExpressionError('roll into a variable first, as in "die = random(1, 6)".', call.start)
        guess = self._logic.draft.faults.suggest(call.function, FUNCTIONS)
        raise ExpressionError(f'no function "{call.function}".{guess}', call.start)

    def _constant(self, field: str, expression: Expression, required: bool) -> Json:
        """The constant that an expression is, read as `field`'s type, or None if it has to be computed."""
        is_variable = isinstance(expression, Name) and expression.path in self._logic.variables
        if self._type(field) == "enum":
            word = self.word(expression)
            declared = self._logic.variables[field[4:]].get("values", ()) if field != "ending" else (word,)
            if word in declared or required or not (is_variable or isinstance(expression, FunctionCall)):
                return word
        elif isinstance(expression, Constant):
            return self.term(expression)
        elif isinstance(expression, Name) and not is_variable and self._type(field) == "bool":
            return _TRUTH.get(expression.path)
        if required:
            raise ExpressionError(f'expected a fixed value, found "{self.written(expression)}".', expression.start)
        return None

    def _type(self, field: str) -> str:
        scope, _, name = field.partition(".")
        if scope == "var":
            return str(self._logic.variables[name]["type"])
        return {"achieved": "bool", "ending": "enum"}.get(scope, "int")

    def _variable(self, name: Name) -> str:
        variables = self._logic.variables
        if name.path not in variables:
            advice = self._logic.draft.faults.suggest(name.path, variables) or ' Declare it under "variables".'
            if all(part in variables for part in name.path.split("-")):
                advice = " Put spaces around the minus."
            raise ExpressionError(f'no variable "{name.path}".{advice}', name.start, "undeclared_variable")
        if variables[name.path] is None:
            raise AlreadyReportedError("", name.start)
        return name.path


def _typed(statement: Expression, text: str) -> str:
    """An expression's span leaves out the brackets that close it."""
    return text[statement.start : len(text) - len(text[statement.end :].lstrip(") \t\n"))]


def _computed(operation: str, left: Json, right: Json) -> Json:
    return {"op": operation, "left": left, "right": right}
