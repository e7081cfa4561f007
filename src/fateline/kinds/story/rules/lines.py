"""Format-3 lines in play: from a state to the passages that are stored, and from those to text in any language.

A passage is stored as its pieces, each a template's key with the values of its arguments. Where one passage ends and
the next begins is decided once, in the story's own language.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import msgspec

from fateline.core.canonical import Json
from fateline.core.templates import (
    GLUE,
    TemplateError,
    filled,
    margins,
    parse_template,
    printable,
    slots,
    tidied,
    trimmed,
)
from fateline.core.text import Line, Passage, Texts
from fateline.kinds.story.rules.conditions import Reader, compile_test, compile_value
from fateline.kinds.story.rules.model import Argument, TextLine, Value, Variable
from fateline.kinds.story.rules.state import StoryState

_PIECES = "pieces"
_KEPT_PER_LINE = 32
_KEPT_JOINS = 4096


class Piece(msgspec.Struct, frozen=True, eq=False):
    """One line with its arguments filled in."""

    stored: dict[str, Json]
    key: str
    """Empty if the template has alternatives: a key lets a client fetch the text of those that were not shown."""
    before: str
    words: str
    after: str
    tags: tuple[str, ...]
    alone: Line | None
    """The passage that it makes by itself, if nothing in it reaches for its neighbours."""
    is_kept: bool


class _KeptArguments(dict[str, Json]):
    """The arguments of a passage that is kept and shared, so that its text is worth remembering in each language."""

    def __init__(self, pieces: list[Json]) -> None:
        super().__init__({_PIECES: pieces})
        self.token = object()


Speaker: TypeAlias = Callable[[StoryState], Sequence[Piece]]


class Narrator:
    """Compiles the lines of one story. What a line gave for some arguments is kept, up to a bound, and shared."""

    def __init__(self, variables: Mapping[str, Variable], strings: Mapping[str, str]) -> None:
        self._variables = variables
        self._texts = Texts(strings)
        self._joins: dict[tuple[Piece, ...], Line] = {}

    def speaker(self, lines: Sequence[TextLine]) -> Speaker:
        if all(line.when is None and not line.args for line in lines):
            fixed = [self._piece(line, {}, is_kept=True) for line in lines]
            return lambda state: fixed
        tests = [None if line.when is None else compile_test(line.when, self._variables) for line in lines]
        makers = list(zip(tests, map(self._maker, lines), strict=True))
        return lambda state: [make(state) for when, make in makers if when is None or when(state)]

    def passages(self, said: Sequence[Piece | Line]) -> list[Line]:
        """Join what one move said into a passage for each finished line."""
        told: list[Line] = []
        run: list[Piece] = []
        for each in said:
            if isinstance(each, Piece):
                run.append(each)
            else:
                told += [*self._joined(run), each]
                run = []
        return told + self._joined(run)

    def whole(self, pieces: Sequence[Piece]) -> Line:
        """Pieces as a single passage, line breaks and all."""
        if len(pieces) == 1 and pieces[0].alone is not None:
            return pieces[0].alone
        key = tuple(pieces)
        if (line := self._joins.get(key)) is None:
            first = next((piece.key for piece in pieces if piece.words), "")
            is_kept = len(self._joins) < _KEPT_JOINS and all(piece.is_kept for piece in pieces)
            tags = tuple(tag for piece in pieces for tag in piece.tags)
            line = _line(first, [piece.stored for piece in pieces], tags, is_kept)
            if is_kept:
                self._joins[key] = line
        return line

    def render(self, line: Line, texts: Texts) -> Passage:
        if line.args is None:
            fixed: Passage | None = texts.memo.get(line)
            if fixed is None:
                fixed = texts.memo[line] = Passage(line.key, texts.get(line.key), line.tags)
            return fixed
        token = line.args.token if isinstance(line.args, _KeptArguments) else None
        passage: Passage | None = None if token is None else texts.memo.get(token)
        if passage is None:
            pieces = line.args.get(_PIECES)
            if not isinstance(pieces, list):
                return Passage(line.key, texts.render(line.key, line.args), line.tags)
            passage = Passage(line.key, tidied(_text_of(pieces, texts)), line.tags)
            if token is not None:
                texts.memo[token] = passage
        return passage

    def _joined(self, pieces: list[Piece]) -> list[Line]:
        alone = [piece.alone for piece in pieces if piece.alone is not None]
        return alone if len(alone) == len(pieces) else [self.whole(group) for group in _grouped(pieces)]

    def _maker(self, line: TextLine) -> Callable[[StoryState], Piece]:
        names = tuple(line.args)
        readers = [self._argument(argument) for argument in line.args.values()]
        if any(self._is_compound(argument) for argument in line.args.values()):
            return lambda state: self._piece(line, dict(zip(names, [read(state) for read in readers], strict=True)))
        made: dict[tuple[Value, ...], Piece] = {}

        def make(state: StoryState) -> Piece:
            values = tuple([read(state) for read in readers])
            if (piece := made.get(values)) is None:
                piece = self._piece(line, dict(zip(names, values, strict=True)), len(made) < _KEPT_PER_LINE)
                if piece.is_kept:
                    made[values] = piece
            return piece

        return make

    def _is_compound(self, argument: Value | Argument) -> bool:
        return isinstance(argument, Argument) and (argument.lines is not None or argument.reads_text(self._variables))

    def _argument(self, argument: Value | Argument) -> Reader:
        if isinstance(argument, Argument) and argument.lines is not None:
            speak, trim = self.speaker(argument.lines), argument.trim
            return lambda state: _inserted(speak(state), trim)
        read = compile_value(argument, self._variables)
        return (lambda state: {"typed": read(state)}) if self._is_compound(argument) else read

    def _piece(self, line: TextLine, args: dict[str, Any], is_kept: bool = False) -> Piece:
        # The field is not called "key", which sessions would take as leave to hand over the whole template.
        stored: dict[str, Json] = {"text": line.text or ""} if line.key is None else {"line": line.key}
        stored |= {name: value for name, value in (("args", args), ("open", line.open)) if value}
        before, words, after = margins(_text_of([stored], self._texts))
        own = (tidied(filled(parse_template(tag), args, lambda value: _shown(value, self._texts))) for tag in line.tags)
        inner = (tag for value in args.values() if isinstance(value, dict) for tag in value.get("tags", ()))
        tags = tuple(filter(None, (*inner, *own)))
        template = parse_template(self._texts.get(line.key)) if line.key is not None else ()
        key = "" if any(slot.options for slot in slots(template)) else line.key or ""
        stands_alone = words and "\n" in after and GLUE not in before + after
        alone = _line(key, [stored], tags, is_kept) if stands_alone else None
        return Piece(stored, key, before, words, after, tags, alone, is_kept)


def _line(key: str, pieces: list[Json], tags: tuple[str, ...], is_kept: bool) -> Line:
    return Line(key, _KeptArguments(pieces) if is_kept else {_PIECES: pieces}, tags)


def _inserted(pieces: Sequence[Piece], trim: bool) -> dict[str, Json]:
    tags = [tag for piece in pieces for tag in piece.tags]
    return {_PIECES: [piece.stored for piece in pieces], "trim": trim, "tags": tags}


def _grouped(pieces: Iterable[Piece]) -> Iterable[list[Piece]]:
    """Cut at each line break that no glue removes. Blank pieces after a break go with the next words."""
    group: list[Piece] = []
    waiting: list[Piece] = []
    gap = ""
    for piece in pieces:
        (waiting if piece.words or "\n" in gap or not group else group).append(piece)
        gap += piece.before
        if piece.words:
            if group and "\n" in gap and GLUE not in gap:
                yield group
                group = []
            group += waiting
            waiting, gap = [], piece.after
    if group and GLUE in gap:
        group, waiting = group + waiting, []
    if group:
        yield group
    if any(piece.tags for piece in waiting):
        yield waiting


def _text_of(pieces: Iterable[Mapping[str, Any]], texts: Texts) -> str:
    out = []
    for piece in pieces:
        args = piece.get("args", {})
        source = texts.template(piece["line"], args) if "line" in piece else piece["text"]
        try:
            out.append(filled(parse_template(source), args, lambda value: _shown(value, texts)))
        except TemplateError:  # A story's own templates are checked at load, but play outlives a bad translation.
            out.append(printable(source))
        out.append("" if piece.get("open") else "\n")
    return "".join(out)


def _shown(value: Any, texts: Texts) -> str:
    if isinstance(value, dict):
        if "typed" in value:
            return printable(value["typed"])
        text = _text_of(value[_PIECES], texts)
        return trimmed(text) if value["trim"] else text
    if isinstance(value, str):
        return printable(texts.word_for(value))
    return str(value).lower()
