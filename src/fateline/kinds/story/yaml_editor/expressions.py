"""The names in a story's conditions, effects and texts. It takes each for what `yaml.logic` takes it for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fateline.authoring.expressions import (
    Assignment,
    Comparison,
    Constant,
    Expression,
    FunctionCall,
    ListLiteral,
    Name,
    parts_of,
)
from fateline.desk.language import Symbol
from fateline.desk.yaml.code import Code
from fateline.desk.yaml.reading import TRUTHS, Names, Reading, Slot, Term, either
from fateline.kinds.story.rules.renames import SCOPE
from fateline.kinds.story.yaml.logic import FUNCTIONS
from fateline.kinds.story.yaml.prose import TOKEN
from fateline.kinds.story.yaml_editor.stories import Enum, Story

_FUNCTIONS = dict.fromkeys(FUNCTIONS, Term("function"))
_WORDS = {
    "turn": Term("keyword", "How many scenes the game has passed through."),
    "ending": Term("keyword", "The ending that the game has come to."),
    **TRUTHS,
    **_FUNCTIONS,
}
_OPEN_CODE = re.compile(r"[^{}|\n]*")


class Braces(NamedTuple):
    """Offsets in a text: of the code in a pair of braces, and of each alternative that it picks from."""

    start: int
    end: int
    alternatives: list[tuple[int, int]]


@dataclass
class _Words:
    """What a value that is one of some words can come from."""

    enums: list[Enum] = field(default_factory=list)
    quoted: list[Expression] = field(default_factory=list)


def braces_in(text: str) -> Iterator[Braces]:
    """A brace that is not closed yet counts too. The alternatives are complete once the whole text is read."""
    unclosed: list[Braces] = []
    for token in TOKEN.finditer(text):
        if token[3] is not None:
            yield (braces := Braces(*token.span(2), [(token.end(), token.end())] * (token[3] == ":")))
            unclosed += [braces] * (token[3] == ":")
        elif token[0] == "{" and (code := _OPEN_CODE.match(text, token.end())):
            yield Braces(*code.span(), [])
        elif token[1] is None and unclosed:
            alternatives = unclosed[-1].alternatives
            alternatives[-1] = alternatives[-1][0], token.start()
            if token[0] == "|":
                alternatives.append((token.end(), token.end()))
            else:
                unclosed.pop()


def read_template(story: Story, slot: Slot, *, is_read_by_people: bool) -> None:
    """A word that is printed anywhere else, such as in the name of a file, cannot be renamed."""
    reading, text = story.reading, slot.leaf.text
    for start, end, alternatives in list(braces_in(text)):
        marks = (start - 1, end, *(each for _, each in alternatives))
        for mark in (each for each in marks if text[each : each + 1] in ("{", "}", ":", "|")):
            reading.colour(slot.leaf, mark, mark + 1, "operator")
        is_in_markup = text.rfind("<", max(0, start - 300), start) > text.rfind(">", max(0, start - 300), start)
        for code, part in Code(reading, slot, start, end).parts():
            expressions = _Expressions(story, code)
            words = expressions.read(part)
            expressions.join(words)
            for enum in words.enums if not alternatives and (is_in_markup or not is_read_by_people) else ():
                enum.fixed_by = (
                    f"is printed in the name of a file or a style, in {reading.document.where(slot.leaf.body)}"
                )


def read_code(story: Story, reading: Reading, slot: Slot, *, are_effects: bool = False) -> None:
    for code, part in Code(reading, slot).parts(are_effects=are_effects):
        _Expressions(story, code).read(part)


def read_path(story: Story, reading: Reading, slot: Slot, start: int, end: int, *, of_a_place: bool = True) -> None:
    """The id of a place or of an achievement, as in `tower::stairs.help`."""
    *aliases, path = slot.leaf.text[start:end].split(SCOPE)
    for alias in aliases:
        reading.mention(slot, story.includes, "use", (start, start + len(alias)))
        start += len(alias) + len(SCOPE)
        if (module := story.module(alias)) is None:
            return
        story = module
    names: Names = story.places if of_a_place else story.achievements
    for name in path.split("."):
        found = reading.mention(slot, names, "use", (start, start + len(name))).meaning
        if not isinstance(found, Symbol):
            return
        names, start = story.ways.get(found, {}), start + len(name) + 1


class _Expressions:
    def __init__(self, story: Story, code: Code) -> None:
        self._story, self._code = story, code

    def read(self, expression: Expression) -> _Words:
        story, code = self._story, self._code
        match expression:
            case Name(path=path) if path.startswith(("visited.", "achieved.")):
                (start, end), function = code.stretch_of(expression), path.partition(".")[0]
                code.reading.colour(code.slot.leaf, start, start + len(function), "function")
                self._path(function, start + len(function) + 1, end)
            case Name(path=path):
                code.mention(expression, either(story.variables, _WORDS))
                return _Words([story.enums[path]] if path in story.enums else [])
            case Constant(value=str()):
                return _Words(quoted=[expression])
            case FunctionCall():
                return self._call(expression)
            case Comparison():
                self._comparison(expression)
            case Assignment(target=target, value=value):
                code.mention(target, story.variables, "write")
                self._against(_Words([story.enums[target.path]] if target.path in story.enums else []), value)
            case _:
                for each in parts_of(expression):
                    self.read(each)
        return _Words()

    def join(self, *sides: _Words) -> None:
        enums = [enum for each in sides for enum in each.enums]
        for enum in enums[1:]:
            enum.link(enums[0])
        for word in (word for each in sides for word in each.quoted) if enums else ():
            self._code.mention(word, either(*(enum.values for enum in enums)))

    def _path(self, function: str, start: int, end: int) -> None:
        read_path(self._story, self._code.reading, self._code.slot, start, end, of_a_place=function == "visited")

    def _call(self, call: FunctionCall) -> _Words:
        self._code.mention(Name(call.start, call.start + len(call.function), call.function), _FUNCTIONS)
        if call.function in ("visited", "achieved"):
            for argument in call.arguments:
                self._path(call.function, *self._code.stretch_of(argument))
            return _Words()
        arguments = [self.read(each) for each in call.arguments]
        results = arguments[1:] if call.function == "if" else []
        return _Words([enum for each in results for enum in each.enums], [w for each in results for w in each.quoted])

    def _comparison(self, test: Comparison) -> None:
        left, right, is_search = test.left, test.right, test.operator == "contains"
        if isinstance(left, Constant | ListLiteral) and not isinstance(right, Constant | ListLiteral):
            left, right, is_search = right, left, test.operator == "in"
        words, items = self.read(left), right.items if isinstance(right, ListLiteral) else None
        if isinstance(left, Name) and left.path == "ending":
            self._story.endings_are_searched |= is_search
            for each in () if is_search else items or [right]:
                self._code.mention(each, self._story.endings)
        elif is_search:
            for enum in words.enums:
                enum.fixed_by = (
                    f'is searched with "contains", in {self._code.reading.document.where(self._code.slot.leaf.body)}'
                )
        elif items is not None:
            for each in items if words.enums else ():
                self._code.mention(each, words.enums[0].values)
        elif isinstance(left, Name):
            self._against(words, right)
        else:
            self.join(words, self.read(right))

    def _against(self, variable: _Words, value: Expression) -> None:
        """Beside a variable of words, one of its words needs no quotes, and wins over a variable of that name."""
        story, code = self._story, self._code
        is_variable = isinstance(value, Name) and value.path in story.variables
        if not variable.enums:
            if isinstance(value, Name) and value.path in ("yes", "no") and not is_variable:
                code.mention(value, {value.path: Term("keyword")})
            else:
                self.read(value)
        elif code.word(value) in variable.enums[0].slots or not (is_variable or isinstance(value, FunctionCall)):
            code.mention(value, variable.enums[0].values)
        else:
            self.join(variable, self.read(value))
