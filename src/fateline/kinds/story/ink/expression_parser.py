"""Parses ink's expressions.

What stands in braces may be an expression or prose, so a rule that does not fit returns None and its caller rewinds.
"""

import re
from abc import ABC, abstractmethod

from fateline.authoring.source import SourcePosition
from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.scanner import LETTER, NAME, Role, Scanner

MAX_HEIGHT = 1_000
"""How many operators may be applied one upon another."""

# Each arithmetic operator binds more tightly than the one before it, so ink reads 2 * 7 / 2 as 2 * (7 / 2).
_PRECEDENCE = {
    **dict.fromkeys(("&&", "||"), 1),
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 2),
    **dict.fromkeys(("?", "!?", "^"), 3),
    **{"+": 4, "-": 5, "*": 6, "/": 7, "%": 8},
}
_SPELLINGS = {"and": "&&", "or": "||", "has": "?", "hasnt": "!?", "mod": "%", "not": "!"}
RESERVED = {"not", "return", "else", "VAR", "CONST", "temp", "LIST", "function"}

_INFIX = re.compile(r"[ \t]*+(&&|\|\||[=!<>]=|!\?|[<>?^+*/%]|-(?!>)|(?:and|or|hasnt|has|mod)(?=[ \t]))")
_PREFIX = re.compile(rf"-(?!>)|!|not(?!{LETTER})")
_NUMBER = re.compile(rf"[0-9]++(?:(\.[0-9]*+)|(?!{LETTER}))")
_ITEM = re.compile(rf"(?!(?:true|false)(?!{LETTER})){NAME}(?:\.{NAME})?+")
_ITEMS = re.compile(rf"\([ \t]*+(?:{_ITEM.pattern}(?:[ \t]*+,[ \t]*+{_ITEM.pattern})*+[ \t]*+)?+\)")
_PATH = re.compile(rf"({NAME}(?:[ \t]*+\.[ \t]*+{NAME})*+)(?:[ \t]*+\.)?+")
_NO_ARGUMENTS = re.compile(r"[ \t]*+\([ \t]*+\)")


class ExpressionParser(Scanner, ABC):
    @abstractmethod
    def quoted_parts(self) -> list[ast.Part] | None:
        """The text and logic of a string, up to its closing quote."""

    def required_expression(self, purpose: str) -> ast.Expression:
        self.spaces()
        start = self.at
        if (value := self.expression()) is None:
            self.at = start
            raise self.expected(purpose)
        return value

    def expression(self, above: int = 0) -> ast.Expression | None:
        begin = self.at
        left = self._spanning(begin, self._operand())
        while left is not None:
            start = self.at
            found = self.match(_INFIX)
            operator = _SPELLINGS.get(found[1], found[1]) if found else ""
            if found is None or _PRECEDENCE[operator] <= above:
                self.at = start
                break
            self.mark("operator", *found.span(1))
            right = self.expression(_PRECEDENCE[operator])
            left = None if right is None else self._spanning(begin, _operation(operator, [left, right]))
        self.spaces()
        return left

    def path(self, role: Role) -> tuple[str, ...] | None:
        found = self.match(_PATH, role)
        return tuple(step.strip(" \t") for step in found[1].split(".")) if found else None

    def arguments(self) -> list[ast.Expression] | None:
        """What follows an opening parenthesis, up to and including the closing one."""
        arguments: list[ast.Expression] = []
        self.spaces()
        with self.nested():
            while not self.take(")"):
                if (argument := self.expression()) is None or not (self.take(",") or self.sees(")")):
                    return None
                arguments.append(argument)
                self.spaces()
        return arguments

    def _spanning(self, start: int, expression: ast.Expression | None) -> ast.Expression | None:
        if expression is not None:
            expression.span = ast.Span(self.text, start, self.at)
        return expression

    def _operand(self) -> ast.Expression | None:
        self.spaces()
        start, place = self.at, self.place
        if prefix := self.match(_PREFIX, "operator"):
            with self.nested():
                operand = self._spanning(self.at, self._operand())
            return None if operand is None else _operation(_SPELLINGS.get(prefix[0], prefix[0]), [operand])
        if self.take("->", "operator"):
            self.spaces()
            name_place, path = self.place, self.path("target")
            self.match(_NO_ARGUMENTS)
            return None if path is None else ast.Target(place, path, name_place)
        if self.match(_ITEMS):
            return ast.Items(place, [self._member(each) for each in _ITEM.finditer(self.text, start, self.at)])
        if self.take("("):
            with self.nested():
                inner = self.expression()
            if inner is None or not self.take(")"):
                return None
            inner.is_bracketed = True
            return inner
        if self.take('"'):
            parts = self.quoted_parts()
            is_closed = parts is not None and self.take('"')
            self.mark("string", start, self.at)
            return ast.Quoted(place, parts) if parts is not None and is_closed else None
        if number := self.match(_NUMBER):
            self.mark("number", start, self.at)
            return self._number(number, place)
        return self._named(place)

    def _member(self, written: re.Match[str]) -> ast.Name:
        name = ast.Name(self.place_of(written.start()), tuple(written[0].split(".")))
        self.mark("member", *written.span(), name)
        return name

    def _number(self, number: re.Match[str], place: SourcePosition) -> ast.Literal:
        value = float(number[0])
        if value > MAX_INTEGER:
            self.slips[place] = f"this is read as {MAX_INTEGER:,}, the largest number that a story can hold."
            return ast.Literal(place, MAX_INTEGER)
        return ast.Literal(place, int(value) if number[1] is None else value)

    def _named(self, place: SourcePosition) -> ast.Expression | None:
        if (path := self.path("value")) is None:
            return None
        _, start, end, _ = self.marks.pop()
        if path[0] in RESERVED or path in (("true",), ("false",)):
            self.mark("keyword", start, end)
            return None if path[0] in RESERVED else ast.Literal(place, path == ("true",))
        self.spaces()
        if len(path) > 1 or not self.take("("):
            name = ast.Name(place, path)
            self.mark("value", start, end, name)
            return name
        call = ast.Call(place, path[0], [])
        self.mark("call", start, end, call)
        if (arguments := self.arguments()) is None:
            return None
        call.arguments = arguments
        return call


def _operation(operator: str, operands: list[ast.Expression]) -> ast.Expression:
    place = operands[0].place
    if operator == "!" and isinstance(operands[0], ast.Literal) and isinstance(operands[0].value, float):
        return ast.Literal(place, not operands[0].value)
    height = 1 + max(operand.height if isinstance(operand, ast.Operation) else 0 for operand in operands)
    if height > MAX_HEIGHT:
        raise ast.too_large(place, f"this expression chains more than {MAX_HEIGHT:,} operators. Split it over lines.")
    return ast.Operation(place, operator, operands, height)
