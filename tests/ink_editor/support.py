"""An ink story open in an editor, which does with the index what the language server does."""

import textwrap
from itertools import pairwise
from pathlib import Path

import fateline
from fateline.authoring.building import build_source
from fateline.authoring.unsaved import source_text, unsaved
from fateline.desk.language import Edit
from fateline.kinds.story.ink_editor.language import Ink

CURSOR = "‸"


class Editor:
    def __init__(self, main):
        self.main, self.language, self.texts = main.resolve(), Ink(), {}
        self.reindex()

    @classmethod
    def of(cls, folder, source, **others):
        for name, text in {"story": source, **others}.items():
            (folder / f"{name}.ink").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return cls(folder / "story.ink")

    def reindex(self):
        with unsaved(self.texts):
            self.index = self.language.index(self.main)
        return self

    def text(self, file=None):
        with unsaved(self.texts):
            return source_text(Path(file or self.main))

    def type(self, old, new):
        assert old in self.text()
        self.texts[str(self.main)] = self.text().replace(old, new)
        return self.reindex()

    def save(self):
        for file, text in self.texts.items():
            Path(file).write_text(text, encoding="utf-8")
        self.texts = {}
        return self.reindex()

    def at(self, span):
        lines = self.text(span.file).split("\n")[span.line - 1 : span.end_line]
        lines[-1] = lines[-1][: span.end_column - 1]
        return "\n".join(lines)[span.column - 1 :]

    def symbol(self, name, noun=None):
        return next(each for each in self.index.symbols if each.name == name and noun in (None, each.noun))

    def uses(self, symbol):
        return [each.span for each in self.index.uses if each.symbol is symbol and not each.is_former]

    def apply(self, edits):
        ordered = sorted(edits)
        for one, other in pairwise(ordered):
            assert one.span.file != other.span.file or one.span[3:] <= other.span[1:3], "edits overlap"
        for file in dict.fromkeys(each.span.file for each in ordered):
            lines = self.text(file).split("\n") if Path(file).exists() else [""]
            for (_, line, column, end_line, end_column), text in (e for e in ordered[::-1] if e.span.file == file):
                lines[line - 1 : end_line] = [
                    lines[line - 1][: column - 1] + text + lines[end_line - 1][end_column - 1 :]
                ]
            self.texts[file] = "\n".join(lines)
        return self.reindex()

    def rename(self, symbol, name):
        symbol = self.symbol(symbol) if isinstance(symbol, str) else symbol
        with unsaved(self.texts):
            extra = {each.span: each for each in self.index.rename(symbol, name)}
        return self.apply(({span: Edit(span, name) for span in (symbol.span, *self.uses(symbol))} | extra).values())

    def build(self):
        with unsaved(self.texts):
            return build_source(self.main)

    def findings(self):
        try:
            found = self.build().warnings
        except fateline.ContentError as error:
            found = error.findings
        with unsaved(self.texts):
            return [*found, *self.index.warnings()]

    def fixes(self, finding):
        with unsaved(self.texts):
            return list(self.index.fixes(finding))

    def completions(self):
        """At the cursor, which is taken out of the text."""
        before = self.text().partition(CURSOR)[0].split("\n")
        self.type(CURSOR, "")
        with unsaved(self.texts):
            return list(self.index.complete(str(self.main), len(before), len(before[-1]) + 1))
