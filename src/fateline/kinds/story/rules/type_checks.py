"""Type checks for conditions and expressions: each must read fields that exist, and have one type."""

from collections.abc import Mapping

from fateline.core.canonical import Trail
from fateline.core.conditions import ABSENT, ORDERINGS, Condition, Expression, Formula, is_number, leaves
from fateline.core.findings import Report, quoted
from fateline.kinds.story.rules.model import EndingNode, Story, Variable

NUMBER = Variable("int", 0)
FLAG = Variable("bool", False)

_FORMS = ({"read"}, {"op", "left", "right"}, {"if_", "then", "else_"})
_FORM_FIELDS = {"read", "op", "if_", "then", "else_"}


def described(variable: Variable) -> str:
    if variable.type == "enum":
        return f"one of {', '.join(map(quoted, variable.values or ()))}"
    return {"bool": "true or false", "int": "a whole number", "text": "typed-in text"}[variable.type]


def accepts(variable: Variable, source: Variable) -> bool:
    """Whether every value of `source` is of the type of `variable`."""
    return source.type == variable.type and all(map(variable.fits, source.values or ()))


def fields_set(formula: Formula) -> set[str]:
    """The fields that were written."""
    defaults = zip(formula.__struct_fields__, formula.__struct_defaults__, strict=True)
    return {name for name, default in defaults if getattr(formula, name) is not default}


class TypeChecker:
    """A type is represented by a `Variable`, or by None once a fault has been reported."""

    def __init__(self, story: Story, report: Report, format_version: int = 3) -> None:
        self.story = story
        self.report = report
        self._allows_format_3 = format_version >= 3
        endings = dict.fromkeys(node.ending_id for node in story.nodes.values() if isinstance(node, EndingNode))
        self.fields: dict[str, tuple[str, Mapping[str, Variable]]] = {
            "var": ("variable", story.variables),
            "visited": ("scene", dict.fromkeys(story.nodes, NUMBER)),
            "achieved": ("achievement", {achievement.id: FLAG for achievement in story.achievements}),
        }
        self.bare_fields = {"turn": NUMBER, "ending": Variable("enum", None, tuple(endings))}

    def needs_format_3(self, what: str, trail: Trail) -> None:
        if not self._allows_format_3:
            self.report.error("unsupported_format", trail, f'{what} needs "formatVersion": 3.')

    def check_condition(self, condition: Condition, trail: Trail) -> None:
        for leaf, at in leaves(condition, trail, self.report, expressions=True):
            if leaf.left is not None:
                self.check_sides(leaf, at)
            elif leaf.field is None:
                self.report.error("unknown_condition_field", at, "a story has no collections to search or count.")
            elif variable := self.field_type(leaf.field, (*at, "field")):
                self.check_comparison(leaf, variable, at)

    def field_type(self, field: str, trail: Trail) -> Variable | None:
        scope, _, name = field.partition(".")
        if scope in self.fields:
            what, known = self.fields[scope]
            self.report.require("unknown_condition_field", trail, what, name, known)
            if name in known and known[name].type == "text":
                message = f"{quoted(name)} is typed-in text, which can be printed but never tested or computed with."
                self.report.error("unknown_condition_field", trail, message)
                return None
            return known.get(name)
        if field not in self.bare_fields:
            message = f"a condition reads var.NAME, visited.SCENE, achieved.ID, turn or ending, not {quoted(field)}."
            self.report.error("unknown_condition_field", trail, message)
        return self.bare_fields.get(field)

    def check_comparison(self, leaf: Condition, variable: Variable, trail: Trail) -> None:
        value, fits = leaf.value, is_number if variable.type == "int" else variable.fits
        if leaf.operator in ORDERINGS:
            sound = variable.type == "int" and is_number(value)
        elif leaf.operator in ("in", "not_in"):
            sound = isinstance(value, list) and all(map(fits, value))
        elif leaf.operator in ("equals", "not_equals"):
            sound = fits(value) or (value is ABSENT and leaf.field == "ending")
        else:
            sound = leaf.operator == "contains" and variable.type == "enum" and isinstance(value, str)
        if not sound:
            test = f"{leaf.operator} {'nothing' if value is ABSENT else quoted(value)}"
            message = f"{leaf.field} is {described(variable)}, so it can't be tested with {test}."
            self.report.error("invalid_condition_value", trail, message + self.nearest(value, variable))

    def check_sides(self, leaf: Condition, trail: Trail) -> None:
        self.needs_format_3("comparing two expressions", trail)
        left, right = self.type_of(leaf.left, (*trail, "left")), self.type_of(leaf.right, (*trail, "right"))
        if left is None or right is None:
            return
        fits = leaf.operator in ("equals", "not_equals") or (leaf.operator in ORDERINGS and left.type == "int")
        if left.type != right.type or not fits or leaf.value is not ABSENT:
            message = f"{described(left)} and {described(right)} can't be compared with {leaf.operator}."
            self.report.error("invalid_condition_value", trail, message)

    def type_of(self, expression: Expression | None, trail: Trail) -> Variable | None:
        if isinstance(expression, Formula):
            return self._type_of_formula(expression, trail)
        if isinstance(expression, str):
            return Variable("enum", expression, (expression,))
        if expression is None:
            self.report.error("invalid_expression", trail, "an expression is missing here.")
            return None
        return FLAG if isinstance(expression, bool) else NUMBER

    def check_number(self, expression: Expression | None, trail: Trail) -> None:
        if (found := self.type_of(expression, trail)) and found.type != "int":
            self.report.error("invalid_expression", trail, f"this must be a whole number, but is {described(found)}.")

    def _type_of_formula(self, formula: Formula, trail: Trail) -> Variable | None:
        fields = fields_set(formula)
        if not fields & _FORM_FIELDS:
            self.check_condition(formula, trail)
            return FLAG
        if fields not in _FORMS or formula.read == "ending":
            message = "an expression is a condition, a read of any field but ending, op/left/right or if/then/else."
            self.report.error("invalid_expression", trail, message)
            return None
        if formula.read is not None:
            return self.field_type(formula.read, (*trail, "read"))
        if formula.if_ is None:
            self.check_number(formula.left, (*trail, "left"))
            self.check_number(formula.right, (*trail, "right"))
            return NUMBER
        self.check_condition(formula.if_, (*trail, "if"))
        then, otherwise = self.type_of(formula.then, (*trail, "then")), self.type_of(formula.else_, (*trail, "else"))
        if then is None or otherwise is None:
            return None
        if then.type != otherwise.type:
            message = f"then is {described(then)}, but else is {described(otherwise)}."
            self.report.error("invalid_expression", trail, message)
            return None
        return Variable(then.type, None, tuple(dict.fromkeys((*(then.values or ()), *(otherwise.values or ())))))

    def nearest(self, value: object, variable: Variable) -> str:
        return self.report.suggest(value, variable.values or ()) if isinstance(value, str) else ""
