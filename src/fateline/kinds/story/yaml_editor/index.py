"""What a story adds to the answers that all YAML gets: renames, more fixes, and the text that play never shows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from fateline.authoring.draft import ID
from fateline.core.findings import Finding, quoted
from fateline.desk.language import Edit, Fix, Span, Symbol
from fateline.desk.yaml.document import Document, Leaf, Table, entries_of, value_at
from fateline.desk.yaml.edits import added, added_under, indent_of, insertion, with_was
from fateline.desk.yaml.index import YamlIndex, span_of
from fateline.desk.yaml.reading import Mention, Reading
from fateline.kinds.story.yaml.shape import NAME, VARIABLE
from fateline.kinds.story.yaml_editor.expressions import braces_in
from fateline.kinds.story.yaml_editor.names import Project
from fateline.kinds.story.yaml_editor.renaming import Renaming, users_of

_INNER_BRACES = re.compile(r"\{[^{}]*\}")
_SHOWN = re.compile(r'the text "(.*)" can never')
_MOST_GUESSES = 3


class StoryIndex(YamlIndex):
    def __init__(self, main: Path) -> None:
        super().__init__(main, Project)

    def rename(self, symbol: Symbol, name: str) -> Iterable[Edit]:
        edits = Renaming(users_of(self.main, self.files), symbol, name).edits()
        made = {symbol.span, *(each.span for each in self.uses if each.symbol is symbol and not each.is_former)}
        return [each for each in edits if each.span not in made]

    def fixes(self, finding: Finding) -> Iterable[Fix]:
        yield from super().fixes(finding)
        if (mention := self.unknown_in(finding)) is not None and mention.role in ("use", "write"):
            reading = self.sources.readings[mention.document.file]
            yield from self._renames_to_finish(reading, mention)
            yield from _declarations(reading, mention, finding)

    def spans_of(self, finding: Finding) -> Sequence[Span]:
        reading = self.sources.readings.get(finding.file or "")
        if reading is None or finding.line is None or finding.code not in ("unreachable_text", "unreachable_choice"):
            return super().spans_of(finding)
        document = reading.document
        at = document.offset(finding.line, finding.column or 1)
        if (leaf := document.leaf_at(at)) is None:
            return ()
        if finding.code == "unreachable_choice":
            label = value_at(entry.value, "text") if (entry := document.entries.get(leaf)) else None
            is_its_own = isinstance(label, Leaf) and entry is not None and entry.start <= label.start < entry.end
            return [
                _span_of(document, each) for each in (leaf, label if is_its_own else None) if isinstance(each, Leaf)
            ]
        return [_span_of(document, leaf)] if at == leaf.start else _alternative(document, leaf, at, finding.message)

    def _renames_to_finish(self, reading: Reading, mention: Mention) -> Iterator[Fix]:
        """A name that is used and not declared, beside one that is declared and not used, may be half of a rename."""
        old, sorts = mention.text, ("scene", "variable", "achievement")
        symbols = (each for each in mention.names.values() if isinstance(each, Symbol) and each in reading.entries)
        unused = [each for each in symbols if each.noun in sorts and each not in self._used]
        first = next(iter(reading.names["scenes",].values()), None)
        for symbol in sorted(unused, key=lambda each: each is first)[:_MOST_GUESSES]:
            stale = (each for each in reading.mentions if each.text == old and each.role in ("use", "write"))
            uses = (each for each in stale if each.meaning is None and each.names.get(symbol.name) is symbol)
            edits = [*dict.fromkeys(Edit(span_of(each), symbol.name) for each in uses)]
            edits += with_was(reading.document, reading.entries[symbol], old, symbol.name, VARIABLE)
            yield Fix(f'{quoted(old)} is now {quoted(symbol.name)}: change every use, and add "was"', edits)

    @cached_property
    def _used(self) -> set[Symbol]:
        return {each.symbol for each in self.uses if not each.is_former}


def _declarations(reading: Reading, mention: Mention, finding: Finding) -> Iterator[Fix]:
    document, name, sections = reading.document, mention.text, entries_of(reading.root)
    if (scenes := sections.get("scenes")) is None or not isinstance(scenes.value, Table):
        return
    if mention.slot.path[-1] == "goto" and ID.pattern.fullmatch(name):
        body = "{text: The end., ending: neutral}" if scenes.value.is_flow else "\n  text: The end.\n  ending: neutral"
        yield Fix(
            f"Add the scene {quoted(name)}",
            [added(document, scenes.value, f"{name}:{' ' * scenes.value.is_flow}{body}")],
        )
    if finding.code == "undeclared_variable" and NAME.pattern.fullmatch(name) and not scenes.holder.is_flow:
        for start, words in (("0", "a number"), ("false", "true or false")):
            text, variables = f"{name}: {start}", sections.get("variables")
            if variables is None:
                indent = indent_of(document, scenes.key.start)
                edits = [insertion(document, scenes.key.start, f"variables:\n{indent}  {text}\n{indent}")]
            elif isinstance(variables.value, Table):
                edits = [added(document, variables.value, text)]
            else:
                edits = added_under(document, variables, text)
            yield Fix(f"Declare {quoted(name)} as {words}", edits)


def _span_of(document: Document, leaf: Leaf) -> Span:
    return document.span(*document.stretch(leaf, 0, len(leaf.text)))


def _alternative(document: Document, leaf: Leaf, at: int, message: str) -> list[Span]:
    """A finding is at the code in the braces, and tells the alternative by its words."""
    words = re.findall(r"\w+", shown[1] if (shown := _SHOWN.match(message)) else message)
    for start, end, alternatives in list(braces_in(leaf.text)):
        if (code := document.stretch(leaf, start, end))[0] <= at < code[1]:
            alike = [each for each in alternatives if _own_words(leaf.text[slice(*each)]) == words]
            return [document.span(*(document.stretch(leaf, *alike[0]) if len(alike) == 1 else code))]
    return []


def _own_words(text: str) -> list[str]:
    while (shorter := _INNER_BRACES.sub(" ", text)) != text:
        text = shorter
    return re.findall(r"\w+", text)
