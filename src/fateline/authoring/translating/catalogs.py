"""Bringing a PO file up to date with its source. Translations are marked fuzzy or obsolete, and never changed."""

import io
import os
import re
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import write_po

from fateline.authoring.translating.extraction import Unit
from fateline.content.files import write_atomically
from fateline.content.po import LINE_FLAG, forms_of, is_finished, read_catalog, source_of
from fateline.content.translations import TranslatedText, as_value
from fateline.core.decoding import Model
from fateline.core.text import VALUE_PREFIX
from fateline.core.version import VERSION

PSEUDO = "pseudo"
_WAS = "Translated when the source read: "
_ACCENTED = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "áƀçðéƒĝĥíĵķĺɱñóþǫŕšţúṽŵẋýžÁƁÇÐÉƑĜĤÍĴĶĹṀÑÓÞǪŔŠŢÚṼŴẊÝŽ"
)
_PLACEHOLDER_OR_WORD = re.compile(r"(\{[A-Za-z_][A-Za-z0-9_]*[:}])|([A-Za-z]+)")
_INSIDE_GLUE = re.compile(r"(\s*(?:<>)?\s*)(.*?)(\s*(?:<>)?\s*)\Z", re.DOTALL)


class Coverage(Model, frozen=True):
    file: str
    total: int
    translated: int
    to_review: int
    missing: int


def updated_catalog(path: Path, units: Sequence[Unit]) -> Catalog:
    """The file's catalog, or a new one, holding exactly these units. Entries that are gone become obsolete."""
    campaign_id, _, locale = path.stem.partition(".")
    catalog = read_catalog(path) if path.exists() else _new_catalog(campaign_id, locale)
    earlier = {message.context: message for message in (*catalog.obsolete.values(), *catalog) if message.id}
    for message in list(catalog):
        catalog.delete(source_of(message), message.context)
    _move_strings(earlier, {unit.key for unit in units})
    for unit in (*units, *_whole_strings(earlier, units)):
        message = _entry(unit, earlier.pop(unit.key, None), path, catalog.num_plurals)
        if locale == PSEUDO:
            message.string = _fit_plural_forms((pseudo(unit.text),), message, catalog.num_plurals)
            message.flags.discard("fuzzy")
        catalog[message.id] = message
    kept = [message for message in earlier.values() if any(forms_of(message))]
    catalog.obsolete = {(source_of(message), message.context or ""): message for message in kept}
    return catalog


def write_catalog(catalog: Catalog, path: Path) -> None:
    written = io.BytesIO()
    catalog.charset = "utf-8"
    write_po(written, catalog, width=120)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, written.getvalue())


def coverage(catalog: Catalog, path: Path) -> Coverage:
    messages = [message for message in catalog if message.id]
    translated, to_review = sum(map(is_finished, messages)), sum(message.fuzzy for message in messages)
    return Coverage(str(path), len(messages), translated, to_review, len(messages) - translated - to_review)


def pseudo(text: str) -> str:
    """Readable text with no plain letter left, in brackets that show where it is cut or joined."""
    accented = _PLACEHOLDER_OR_WORD.sub(lambda found: found[2].translate(_ACCENTED) if found[2] else found[0], text)
    return _INSIDE_GLUE.sub(r"\1⟦\2⟧\3", accented, count=1)


def _new_catalog(campaign_id: str, locale: str) -> Catalog:
    header = f"# {campaign_id} in {locale}. Keep each {{placeholder}} as it is."
    return Catalog(locale.replace("-", "_"), header_comment=header, project=campaign_id, version=VERSION, fuzzy=False)


def _move_strings(earlier: dict[str | None, Message], keys: Set[str]) -> None:
    """File each constant string that was translated as a line under its value, unless that has other words."""
    for key, message in list(earlier.items()):
        entry = None if key in keys else as_value(TranslatedText(str(key), source_of(message), forms_of(message)))
        if entry is None:
            continue
        other = earlier.get(entry.key)
        if other is None or not any(forms_of(other)):
            flags, comments = ["fuzzy"] * message.fuzzy, message.user_comments
            earlier[entry.key] = Message(entry.source, entry.forms[0], (), flags, (), comments, context=entry.key)
        if forms_of(earlier[entry.key]) == entry.forms:
            del earlier[key]


def _whole_strings(earlier: Mapping[str | None, Message], units: Sequence[Unit]) -> list[Unit]:
    """The translated values that the game can build from parts. They stay, and are shown in place of those parts."""
    keys, fragments = {unit.key for unit in units}, {each for unit in units for each in unit.fragments}
    values = [
        Unit(key, key.removeprefix(VALUE_PREFIX), ("A string that is built in play, translated whole.",))
        for key, message in earlier.items()
        if fragments and key and key.startswith(VALUE_PREFIX) and key not in keys and any(forms_of(message))
    ]
    fragments |= {"true", "false"}
    return [unit for unit in values if _is_made_of(unit.text, fragments)]


def _is_made_of(text: str, fragments: Set[str]) -> bool:
    """Whatever is no letter may stand between them."""
    ends = [0]
    for end in range(1, len(text) + 1):
        if (ends[-1] == end - 1 and not text[end - 1].isalpha()) or any(text[at:end] in fragments for at in ends):
            ends.append(end)
    return ends[-1] == len(text)


def _entry(unit: Unit, earlier: Message | None, path: Path, plurals: int) -> Message:
    # A translator may give plural forms to any text, and keeps them.
    has_plurals = unit.has_plurals or (earlier is not None and earlier.pluralizable)
    message = Message((unit.text, unit.text) if has_plurals else unit.text, context=unit.key, auto_comments=unit.notes)
    message.flags = {LINE_FLAG} if unit.is_line else set()  # Babel guesses that some are Python's format strings.
    if (at := unit.position) and at.file and at.line:
        message.locations = [(Path(os.path.relpath(at.file, path.parent.parent)).as_posix(), at.line)]
    message.string = _fit_plural_forms(forms_of(earlier) if earlier else ("",), message, plurals)
    if earlier is not None:
        message.user_comments = earlier.user_comments
        if any(forms_of(earlier)) and (earlier.fuzzy or source_of(earlier) != unit.text):
            message.flags.add("fuzzy")
            message.auto_comments += _former_source(earlier, unit)
    return message


def _former_source(earlier: Message, unit: Unit) -> list[str]:
    """The note that shows a reviewer what changed. It stays through later updates until the entry is reviewed."""
    starts = [index for index, note in enumerate(earlier.auto_comments) if note.startswith(_WAS.strip())]
    if earlier.fuzzy and starts:
        return [" ".join(earlier.auto_comments[starts[0] :])]
    return [_WAS + " ".join(source_of(earlier).split())] if source_of(earlier) != unit.text else []


def _fit_plural_forms(forms: tuple[str, ...], message: Message, plurals: int) -> str | tuple[str, ...]:
    return (forms + forms[-1:] * plurals)[:plurals] if message.pluralizable else forms[0]
