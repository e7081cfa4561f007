"""Judges a rename by making it on a copy of the story, and adds what saves need."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from fateline.authoring.faults import Faults
from fateline.authoring.unsaved import unsaved
from fateline.core.findings import ContentError, quoted
from fateline.desk.language import Edit, Refused, Span, Symbol
from fateline.kinds.story.ink.directives import ID, MAX_ID, Directives
from fateline.kinds.story.ink.expression_parser import RESERVED
from fateline.kinds.story.ink.names import BUILT_INS
from fateline.kinds.story.ink.scanner import LETTER, NAME
from fateline.kinds.story.ink.scopes import Item, Spot
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.ink_editor.files import read_files
from fateline.kinds.story.ink_editor.history import History
from fateline.kinds.story.ink_editor.sections import STOPS
from fateline.kinds.story.ink_editor.side_effects import check_order, check_temps
from fateline.kinds.story.ink_editor.story import Story
from fateline.kinds.story.ink_editor.was_tags import declaring, is_in_saves, removing

_INKS_OWN = {*RESERVED, *STOPS, *BUILT_INS, "true", "false", "ref", "and", "or", "has", "hasnt", "mod"}
_IDS = ("ending", "achievement")
_LOCALS = ("parameter", "temp")


def rename(story: Story, history: History, symbol: Symbol, name: str) -> list[Edit]:
    """What is needed besides the name in its declaration and its uses. Raises `Refused`."""
    name = unicodedata.normalize("NFC", name)
    if symbol.sort == "file":
        raise Refused("Rename the file itself, and then its name here.")
    if name == symbol.name:
        return []
    _check_spelling(symbol, name)
    _check_clashes(story, symbol, name)
    _check_doubts(story, symbol)
    spans = [
        span
        for mention in story.mentions
        if symbol in mention.symbols
        for span, each in zip(mention.spans, mention.symbols, strict=True)
        if each is symbol
    ]
    plain = {span: Edit(span, name) for span in spans}
    before, after = _edited(story, ()), _edited(story, plain.values())
    _check_captures(story, after, name)
    check_temps(story, symbol, name, before, after)
    check_order(story, symbol, name, before)
    extra = list(_tags(story, history, symbol, name, spans))
    _check_tags(story, _edited(story, (plain | {each.span: each for each in extra}).values()), name)
    return extra


def _tags(story: Story, history: History, symbol: Symbol, name: str, spans: list[Span]) -> Iterator[Edit]:
    key = story.keys[symbol]
    whole = key.path if isinstance(key, Spot) else key.id if isinstance(key, Item) else ""
    olds = [symbol.name] if history.knows(symbol) and is_in_saves(story, symbol) else []
    for was in (each for each in story.was_tags if symbol in each.symbols):
        is_undone = was.old.text in (name, f"{whole.rpartition('.')[0]}.{name}")
        if len(was.symbols) == 1:
            yield from removing(was, spans) if is_undone else ()
            continue
        # The tag is about a namesake too, so it stays as it is, and this symbol gets one of its own.
        olds += [was.old.text] * (not is_undone)
        yield from (Edit(span, symbol.name) for span in (was.new.spans if was.new else ()) if span in spans)
    if added := [declaring(story, symbol, old, name) for old in olds]:
        yield Edit(added[0].span, "".join(each.text for each in added))


def _check_spelling(symbol: Symbol, name: str) -> None:
    if len(name) > MAX_ID:
        raise Refused(f"A name has at most {MAX_ID} characters.")
    if symbol.noun in _IDS:
        if not re.fullmatch(ID, name):
            raise Refused(f"{quoted(name)} can't be an id. Use letters, digits, hyphens and underscores.")
    elif not re.fullmatch(NAME, name) or name.isdecimal():
        raise Refused(f"{quoted(name)} can't be a name. Use letters, digits and underscores.")
    elif name in _INKS_OWN:
        raise Refused(f"{quoted(name)} is one of ink's own words.")


def _check_clashes(story: Story, symbol: Symbol, name: str) -> None:
    """As strict as Inky, which lets nothing have the name of what is known everywhere."""

    def is_global(each: Symbol) -> bool:
        return each.parent is None or each.noun not in (*_LOCALS, "label", "stitch")

    for other in (each for each in story.declarations if each.name == name):
        if symbol.noun in _IDS or other.noun in _IDS:
            clashes = symbol.noun == other.noun
        elif symbol.sort == other.sort == "item":
            clashes = symbol.parent is other.parent
        else:
            clashes = is_global(symbol) or is_global(other) or symbol.parent is other.parent
        if clashes:
            raise Refused(f"The {other.noun} at {_where(other.span)} is already called {quoted(name)}.")


def _check_doubts(story: Story, symbol: Symbol) -> None:
    word = re.compile(rf"(?<!{LETTER}){re.escape(symbol.name)}(?!{LETTER})")
    for file in story.files.values():
        for before, section in file.sections:
            for span in (file.placed(each, before) for each in section.doubts(word)):
                if not any(span in each.spans for each in story.on_line(file.path, span.line)):
                    why = f"The text around {_where(span)} can't be read, and may use {quoted(symbol.name)}."
                    raise Refused(f"{why} Mend it first.")


def _check_captures(story: Story, texts: dict[str, str], name: str) -> None:
    """Each name has to mean what it did. One that meant nothing may come to mean the renamed symbol."""
    with unsaved(texts):
        renamed = Story(story.main, read_files(story.main))
    same = dict(zip(story.symbols.values(), renamed.symbols.values(), strict=False))
    later = iter(renamed.mentions)
    for old in story.mentions:
        new = next(later, None)
        if new is None or (new.name.role, new.line) != (old.name.role, old.line):
            raise Refused(f"At {_where(old.span)}, ink would not read {quoted(name)} as a name.")
        for before, now in zip(old.symbols, new.symbols, strict=True):
            if before is not None and old.name.role != "present" and same.get(before) is not now:
                meaning = f"the {now.noun} at {_where(now.span)}" if now else "an item of more than one list"
                raise Refused(f"At {_where(old.span)}, {quoted(new.text)} would then mean {meaning}.")


def _check_tags(story: Story, texts: dict[str, str], name: str) -> None:
    """The build has to take every tag that it took before, and the new ones."""
    now = _refused_tags(story.main, texts)
    if fresh := now and now - _refused_tags(story.main, _edited(story, ())):
        if quoted(name) not in (message := next(iter(fresh))):
            raise Refused(f"Saves could not follow this rename: {message.partition(': ')[2]} Choose another name.")
        advice = 'If nobody has played the story, remove the "was" tag that has that name.'
        raise Refused(f"Something else was once called {quoted(name)}, so a save could mean either. {advice}")


def _refused_tags(main: Path, texts: dict[str, str]) -> Counter[str]:
    with unsaved(texts):
        try:
            source = Source(main, Faults())
        except ContentError:
            return Counter()
        Directives(source)
    return Counter(each.message for each in source.warnings if "still in use" in each.message)


def _edited(story: Story, edits: Iterable[Edit]) -> dict[str, str]:
    """The text of every file."""
    texts, ordered = {}, sorted(edits)
    for path, file in story.files.items():
        starts = [0, *accumulate(len(line) + 1 for line in file.lines)]
        parts, at = [], 0
        for span, text in (each for each in ordered if each.span.file == path):
            parts += [file.text[at : starts[span.line - 1] + span.column - 1], text]
            at = starts[span.end_line - 1] + span.end_column - 1
        texts[path] = "".join([*parts, file.text[at:]])
    return texts


def _where(span: Span) -> str:
    return f"{Path(span.file).name}:{span.line}"
