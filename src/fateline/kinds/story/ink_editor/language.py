"""Ink as a `desk.language.Language`."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from fateline.content.garbage_collection import collector_paused
from fateline.core.findings import Finding, quoted
from fateline.desk.language import Completion, Edit, Fix, Language, Span, Symbol, Token, Use
from fateline.kinds.story.ink.included_files import included_files
from fateline.kinds.story.ink_editor.completion import Completer
from fateline.kinds.story.ink_editor.files import File, read_files, real_path
from fateline.kinds.story.ink_editor.fixes import fixes
from fateline.kinds.story.ink_editor.history import History
from fateline.kinds.story.ink_editor.renaming import rename
from fateline.kinds.story.ink_editor.spans import spans_of
from fateline.kinds.story.ink_editor.story import Story

_MOST_STORIES = 16


class InkIndex:
    def __init__(self, story: Story, history: History) -> None:
        self._story, self._history = story, history

    @property
    def files(self) -> Collection[str]:
        return self._story.files.keys()

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return list(self._story.symbols.values())

    @cached_property
    def uses(self) -> Sequence[Use]:
        uses = [
            Use(span, symbol, mention.is_write)
            for mention in self._story.mentions
            if not mention.declares
            for span, symbol in zip(mention.spans, mention.symbols, strict=True)
            if symbol is not None
        ]
        formers = (was for was in self._story.was_tags if was.symbols)
        return [*uses, *(Use(was.old.spans[-1], was.symbols[0], is_former=True) for was in formers)]

    def tokens(self, file: str) -> Iterator[Token]:
        for before, section in self._file(file).sections:
            yield from (Token(line + before, column, length, colour) for line, column, length, colour in section.tokens)

    def folds(self, file: str) -> Iterator[tuple[int, int]]:
        for before, section in self._file(file).sections:
            yield from ((first + before, last + before) for first, last in (*section.folds, *section.comment_folds))

    def complete(self, file: str, line: int, column: int) -> list[Completion]:
        return list(Completer(self._story, self._file(file), line, column).completions())

    def rename(self, symbol: Symbol, name: str) -> list[Edit]:
        return rename(self._story, self._history, symbol, name)

    def warnings(self) -> Iterator[Finding]:
        for symbol, old in self._history.renames(self._story).items():
            new = f"{symbol.parent.name}.{symbol.name}" if symbol.sort == "item" and symbol.parent else symbol.name
            message = f"this {symbol.noun} seems to be {quoted(old)} under a new name, which saves do not know."
            advice = f"Add {quoted(f'# was: {old} now {new}')}."
            yield Finding("undeclared_rename", "", f"{message} {advice}", "warning", (), *symbol.span[:3])

    def fixes(self, finding: Finding) -> list[Fix]:
        return list(fixes(self._story, self._history, self._file(finding.file or ""), finding))

    def spans_of(self, finding: Finding) -> Sequence[Span]:
        return spans_of(self._story, self._file(finding.file or ""), finding)

    def _file(self, path: str) -> File:
        return self._story.files.get(path) or File(path, "")


class Ink:
    def __init__(self) -> None:
        self._history = lru_cache(_MOST_STORIES)(History)

    def is_game(self, file: Path) -> bool:
        return True

    def parts(self, main: Path) -> Collection[Path]:
        return included_files(main)

    @collector_paused()
    def index(self, main: Path) -> InkIndex:
        history = self._history(main := real_path(main))
        history.latest = Story(main, read_files(main))
        return InkIndex(history.latest, history)


LANGUAGE: Language = Ink()
