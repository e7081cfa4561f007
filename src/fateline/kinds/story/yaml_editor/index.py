"""What a story adds to the answers that all YAML gets: renames, more fixes, and the text that play never shows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from fateline.authoring.draft import ID
from fateline.content.garbage_collection import collector_paused
from fateline.core.findings import Finding, quoted
from fateline.desk.language import Edit, Fix, Refused, Span, Symbol
from fateline.desk.yaml.document import Document, Leaf, Table, entries_of, value_at
from fateline.desk.yaml.edits import added, added_under, indent_of, insertion
from fateline.desk.yaml.index import YamlIndex, span_of
from fateline.desk.yaml.reading import Mention, Reading
from fateline.kinds.story.yaml.shape import NAME
from fateline.kinds.story.yaml_editor.expressions import braces_in
from fateline.kinds.story.yaml_editor.history import earlier_versions, undeclared_renames
from fateline.kinds.story.yaml_editor.names import Project
from fateline.kinds.story.yaml_editor.renaming import Renaming, declared, users_of

_INNER_BRACES = re.compile(r"\{[^{}]*\}")
_SHOWN = re.compile(r'the text "(.*)" can never')


class StoryIndex(YamlIndex[Project]):
    def __init__(self, main: Path) -> None:
        super().__init__(main, Project)
        self._earlier = {story: earlier_versions(story.file) for story in self.project.stories}

    @collector_paused()
    def rename(self, symbol: Symbol, name: str) -> Iterable[Edit]:
        edits = Renaming(users_of(self.main, self.files), symbol, name).edits()
        made = {symbol.span, *(each.span for each in self.uses if each.symbol is symbol and not each.is_former)}
        return [each for each in edits if each.span not in made]

    def warnings(self) -> Iterable[Finding]:
        for symbol, old in self._renamed.items():
            message = f"this {symbol.noun} seems to be {quoted(old)} under a new name, which saves do not know."
            advice = f"values_were: {{{symbol.name}: {old}}}" if symbol.sort == "item" else f"was: {old}"
            yield Finding("undeclared_rename", "", f"{message} Add {quoted(advice)}.", "warning", (), *symbol.span[:3])

    def fixes(self, finding: Finding) -> Iterable[Fix]:
        mention = None if finding.code == "undeclared_rename" else self.unknown_in(finding)
        for symbol, old in self._renamed.items():
            is_here = finding.code == "undeclared_rename" and symbol.span[:2] == (finding.file, finding.line)
            if (is_here and quoted(old) in finding.message) or (
                mention and mention.text == old and _could_mean(mention, symbol)
            ):
                yield from self._finished(symbol, old)
        if mention is not None:
            yield from super().fixes(finding)
            yield from _declarations(self.sources.readings[mention.document.file], mention, finding)

    def spans_of(self, finding: Finding) -> Sequence[Span]:
        if finding.code == "undeclared_rename":
            return [
                each.span for each in self._renamed if each.span[:3] == (finding.file, finding.line, finding.column)
            ]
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
            is_its_own = is_its_own and sum(each.leaf is label for each in reading.slots) == 1  # An alias may show it.
            return [
                _span_of(document, each) for each in (leaf, label if is_its_own else None) if isinstance(each, Leaf)
            ]
        return [_span_of(document, leaf)] if at == leaf.start else _alternative(document, leaf, at, finding.message)

    @cached_property
    def _renamed(self) -> dict[Symbol, str]:
        stories = self.project.stories
        return {
            symbol: old for each in stories for symbol, old in undeclared_renames(each, self._earlier[each]).items()
        }

    def _finished(self, symbol: Symbol, old: str) -> Iterator[Fix]:
        """The rest of a rename that was begun by hand."""
        mentions = (each for reading in self.sources.readings.values() for each in reading.mentions)
        stale = (each for each in mentions if each.text == old and _could_mean(each, symbol))
        edits = list(dict.fromkeys(Edit(span_of(each), symbol.name) for each in stale))
        title = f"Declare that {quoted(old)} is now {quoted(symbol.name)}{', and change its uses' * bool(edits)}"
        with suppress(Refused):
            yield Fix(title, [*edits, *declared(self.project, symbol, old, symbol.name)])


def _could_mean(mention: Mention, symbol: Symbol) -> bool:
    return mention.role in ("use", "write") and mention.meaning is None and mention.names.get(symbol.name) is symbol


def _declarations(reading: Reading, mention: Mention, finding: Finding) -> Iterator[Fix]:
    document, name, sections = reading.document, mention.text, entries_of(reading.root)
    if (scenes := sections.get("scenes")) is None or not isinstance(scenes.value, Table):
        return
    if mention.slot.path[-1] == "goto" and mention.role == "use" and ID.pattern.fullmatch(name):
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
            if len(alike) != 1:
                return [document.span(*code)]
            text = leaf.text[slice(*alike[0])]
            first, last = alike[0][1] - len(text.lstrip()), alike[0][0] + len(text.rstrip())
            return [document.span(*document.stretch(leaf, first, last))]
    return []


def _own_words(text: str) -> list[str]:
    while (shorter := _INNER_BRACES.sub(" ", text)) != text:
        text = shorter
    return re.findall(r"\w+", text)
