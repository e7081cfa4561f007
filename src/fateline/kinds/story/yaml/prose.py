"""An author's text, with `{value}` and `{condition: this|that}` in it, as a plain string or a format-3 line."""

import re
from collections.abc import Sequence

from fateline.authoring.expressions import ExpressionError, Name, parse_expression, walk
from fateline.authoring.source import SourcePosition
from fateline.authoring.tree import Scalar
from fateline.core.canonical import Json, Trail
from fateline.core.templates import MAX_NESTING, escaped
from fateline.core.text import placeholders
from fateline.kinds.story.yaml.logic import ExpressionLowering, LogicLowering

# A single colon ends the expression; a double one is part of an included module's id.
TOKEN = re.compile(r"\\([{}|\\])|\{((?:[^{}:]|::)*+)([:}])|[{}|]")
_ESCAPE_ADVICE = "To print a brace, put a backslash before it."


class ParsedText:
    """One text. `plain` is its format-2 string, or None if it needs a format-3 line."""

    def __init__(self, text: Scalar, logic: LogicLowering, args: dict[str, Json] | None = None) -> None:
        """`args` are those of the line that it is a tag of."""
        self._text, self._logic = text, logic
        self._args = {} if args is None else args
        self._slots: list[tuple[str, str, int]] = []
        """Each placeholder's name, its code as typed, and where that starts."""
        self._template: list[str] = []
        self._plain: list[str] = []
        self._printed: list[str] = []
        self._needs_line = False
        self.tags: list[tuple[str, SourcePosition]] = []
        """The template of each."""
        try:
            self._read(text.text.rstrip())
        except ExpressionError as error:
            logic.draft.report(error, text)
            self._template, self._plain, self._printed, self._needs_line = [], [], [], False
        plain = "".join(self._plain)
        self.plain = None if self._needs_line or placeholders(plain) != self._printed else plain
        self.varies = bool(self._args)

    def add_tag(self, start: str, value: Scalar | None, position: SourcePosition) -> None:
        """Only the `value` that follows its `start` may have braces."""
        rest = "" if value is None else "".join(ParsedText(value, self._logic, self._args)._template)
        self.tags.append((escaped(start) + rest, position))
        self.plain, self.varies = None, bool(self._args)

    def line(self, name: str, trail: Trail) -> Json:
        draft = self._logic.draft
        for number, (argument, code, offset) in enumerate(self._slots):
            draft.mark((*trail, "args", argument, number), self._text.position_at(offset))
            draft.quote((*trail, "args", argument, number), code)
        draft.format_version = 3
        line: dict[str, Json] = {"key": draft.text(name, "".join(self._template), self._text.position)}
        tags = [template for template, _ in self.tags]
        return line | ({"args": self._args} if self._args else {}) | ({"tags": tags} if tags else {})

    def _read(self, text: str) -> None:
        unclosed: list[int] = []
        position = 0
        for token in TOKEN.finditer(text):
            self._literal(text[position : token.start()])
            position = token.end()
            if token[1] is not None or (token[0] == "|" and not unclosed):
                self._literal(token[1] or "|")
            elif token[3] is not None:
                self._slot(token[2], token.start(2), token[3])
                unclosed += [token.start()] * (token[3] == ":")
            elif token[0] != "{" and unclosed:
                self._template.append(token[0])
                unclosed = unclosed[:-1] if token[0] == "}" else unclosed
            else:
                raise _invalid(f'this "{token[0]}" has no partner. {_ESCAPE_ADVICE}', token.start())
            if len(unclosed) > MAX_NESTING:
                raise _invalid(f"braces are nested more than {MAX_NESTING} deep.", token.start())
        if unclosed:
            raise _invalid(f'this "{{" is never closed. {_ESCAPE_ADVICE}', unclosed[-1])
        self._literal(text[position:])

    def _literal(self, text: str) -> None:
        self._plain.append(text)
        self._template.append(escaped(text))

    def _slot(self, code: str, offset: int, closing: str) -> None:
        lowering = ExpressionLowering(code, self._logic)
        try:
            expression = parse_expression(code)
            term = lowering.term(expression)
            if closing == "}":
                self._refuse_hidden([each for each in walk(expression) if isinstance(each, Name)])
        except ExpressionError as error:
            lowering.errors.append(error)
            term = 0
        for each in lowering.errors:
            self._logic.draft.report(each, self._text, offset)
        name = self._name_for(code, term)
        self._template.append(f"{{{name}{closing}")
        self._slots.append((name, code, offset))
        variable = self._logic.variables.get(name)
        if closing == "}" and term == {"read": f"var.{name}"} and variable and variable["type"] != "text":
            self._plain.append(f"{{{name}}}")
            self._printed.append(name)
        else:
            self._needs_line = True

    def _refuse_hidden(self, names: Sequence[Name]) -> None:
        for name in names:
            variable = self._logic.variables.get(name.path)
            if variable and variable["type"] != "text" and not variable.get("visible"):
                message = f'the text prints "{name.path}", which is hidden. Give it a label, or leave it out.'
                raise ExpressionError(message, name.start, "non_visible_variable_in_text")

    def _name_for(self, code: str, term: Json) -> str:
        """A placeholder that tells a translator what it stands for."""
        name = "_".join(re.findall(r"[A-Za-z0-9_]+", code))[:100]
        name = name if name and not name[0].isdigit() else f"n{name}"
        while self._args.setdefault(name, term) != term:
            name += "_"
        return name


def _invalid(message: str, offset: int) -> ExpressionError:
    return ExpressionError(message, offset, "invalid_template")
