"""Conditions and effects as an editor meets them: often half typed."""

import contextlib
import re
from collections.abc import Iterator

from fateline.authoring.expressions import (
    KEYWORDS,
    MAX_LENGTH,
    Constant,
    Expression,
    ExpressionError,
    Name,
    parse_effects,
    parse_expression,
)
from fateline.desk.language import Colour
from fateline.desk.yaml.reading import Mention, Names, Reading, Role, Slot, Unread

_NAME = r"[^\W\d]\w*(?:(?:[-.]|::)\w+)*"
_TOKEN = re.compile(
    rf"""(?P<string>"[^"\n]*"|'[^'\n]*')|(?P<function>{_NAME})(?=\s*\()|(?P<name>{_NAME})"""
    r"|(?P<number>[0-9][0-9_.]*)|(?P<operator>[-+*/%=!<>;]+)"
)
_CLAUSE = re.compile(r"(?:^|[;\n]|\b(?:and|or)\b)[\s(]*+((?:(?!\b(?:and|or)\b)[^;\n])*)")


class Code:
    """A stretch of a slot's text."""

    def __init__(self, reading: Reading, slot: Slot, start: int = 0, end: int | None = None) -> None:
        self.reading, self.slot, self.start = reading, slot, start
        self.text = slot.leaf.text[start:end]

    def parts(self, *, are_effects: bool = False) -> Iterator[tuple["Code", Expression]]:
        """All of it that can be parsed, each with the code that its offsets count in."""
        self._colour()
        if (whole := _parsed(self.text, are_effects)) is not None:
            yield from ((self, each) for each in whole)
            return
        self.reading.unread.append(Unread(self.slot.leaf.body, self.text))
        for clause in _CLAUSE.finditer(self.text[:MAX_LENGTH]):
            code = Code(self.reading, self.slot, self.start + clause.start(1), self.start + clause.end(1))
            text = code.text.rstrip(") \t") if code.text.count(")") > code.text.count("(") else code.text
            text += "]" * (text.count("[") - text.count("]")) + ")" * (text.count("(") - text.count(")"))
            names = (each for each in _TOKEN.finditer(code.text) if each["name"] and each[0] not in KEYWORDS)
            found = _parsed(text, are_effects) or _parsed(text, False) or (Name(*n.span(), n[0]) for n in names)
            yield from ((code, each) for each in found)

    def stretch_of(self, expression: Expression) -> tuple[int, int]:
        """In the slot's text, of an id or a value, without any quotes."""
        quote = isinstance(expression, Constant) and isinstance(expression.value, str)
        return self.start + expression.start + quote, self.start + min(len(self.text), expression.end - quote)

    def word(self, expression: Expression) -> str:
        return self.slot.leaf.text[slice(*self.stretch_of(expression))]

    def mention(self, expression: Expression, names: Names, role: Role = "use") -> Mention:
        is_bare = not (isinstance(expression, Constant) and isinstance(expression.value, str))
        return self.reading.mention(self.slot, names, role, self.stretch_of(expression), is_bare=is_bare)

    def _colour(self) -> None:
        for token in _TOKEN.finditer(self.text):
            colour: Colour = "keyword" if token[0] in KEYWORDS else token.lastgroup  # type: ignore[assignment]
            if token[0] in KEYWORDS or not token["name"]:
                self.reading.colour(self.slot.leaf, self.start + token.start(), self.start + token.end(), colour)


def _parsed(text: str, are_effects: bool) -> tuple[Expression, ...] | None:
    with contextlib.suppress(ExpressionError):
        return parse_effects(text) if are_effects else (parse_expression(text),)
    return None
