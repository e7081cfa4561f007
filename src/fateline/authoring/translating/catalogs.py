"""Bringing a PO file up to date with its source. Translations are marked fuzzy or obsolete, and never changed."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fateline.authoring.translating.extraction import Unit
from fateline.authoring.translating.po_writing import po_text
from fateline.content.files import write_atomically
from fateline.content.po import PluralRule, rule_of
from fateline.content.po_syntax import Catalog, Entry
from fateline.content.proofreading import is_made_of
from fateline.content.translation_files import name_of
from fateline.content.translations import TranslatedText, as_value
from fateline.core.decoding import Model
from fateline.core.plain_text import without_controls
from fateline.core.text import VALUE_PREFIX
from fateline.core.version import VERSION

PSEUDO = "pseudo"
_WAS = "Translated when the source read: "
_ACCENTED = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "áƀçðéƒĝĥíĵķĺɱñóþǫŕšţúṽŵẋýžÁƁÇÐÉƑĜĤÍĴĶĹṀÑÓÞǪŔŠŢÚṼŴẊÝŽ"
)
_CODE_OR_WORD = re.compile(r"(\{[A-Za-z_][A-Za-z0-9_]*[:}]|</?[A-Za-z][^<>]*>|&#?\w+;)|([A-Za-z]+)")
_ALT = re.compile(r"""(\balt\s*=\s*(["']))(.*?)(?=\2)""", re.IGNORECASE)
_ADVICE = (
    "Keep each {placeholder}, and the spaces and <> at either end of a text.",
    "To make words agree with a value or a variable, write {name=word:this|=other:that|anything else}.",
)

Successor = Callable[[str, str], str | None]
"""From a key that is gone and its text, the key that has taken its place."""


class Coverage(Model, frozen=True):
    file: str
    total: int
    translated: int
    to_review: int
    missing: int
    faulty: int = 0

    def described(self) -> str:
        share = self.translated * 100 // self.total if self.total else 100
        return (
            f"{self.file}: {self.translated} of {self.total} translated ({share}%), "
            f"{self.to_review} to review, {self.missing} missing{f', {self.faulty} faulty' if self.faulty else ''}"
        )


def new_catalog(path: Path) -> Catalog:
    owner, locale = name_of(path)
    fields = {
        "Project-Id-Version": f"{owner} {VERSION}",
        "PO-Revision-Date": "",
        "Last-Translator": "",
        "Language-Team": "",
        "Language": locale.replace("-", "_"),
        "MIME-Version": "1.0",
    }
    written = "".join(f"{name}: {value}\n" for name, value in fields.items())
    return Catalog(Entry(None, "", (written,), comments=[f"{owner} in {locale}.", *_ADVICE]), [])


def updated_catalog(catalog: Catalog, path: Path, units: Sequence[Unit], successor: Successor) -> Catalog:
    """With exactly these units. Entries that are gone become obsolete."""
    locale = name_of(path)[1]
    rule = rule_of(catalog, path, locale, [])
    by_key = _writable(units)
    earlier: dict[str | None, list[Entry]] = defaultdict(list)
    for each in catalog.entries:
        earlier[each.context and without_controls(each.context)].append(each)
    _follow_renames(earlier, by_key, successor)
    _move_strings(earlier, by_key)
    entries = []
    for unit in (*by_key.values(), *_whole_strings(earlier, by_key)):
        entry = _entry(unit, _take_best(earlier[unit.key], unit.text), path, rule.form_count)
        if locale == PSEUDO:
            forms = (pseudo(unit.text),) * (1 if entry.plural is None else rule.form_count)
            entry = replace(entry, forms=forms, flags=[], previous=None, notes=list(unit.notes))
        entries.append(entry)
    live = {(each.context, each.source) for each in entries}
    left = (each for some in earlier.values() for each in some if _has_work(each))
    aside = {(each.context, each.source): replace(each, is_obsolete=True, places=[]) for each in left}
    return Catalog(_header(catalog, rule), [*entries, *(each for key, each in aside.items() if key not in live)])


def write_catalog(catalog: Catalog, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, po_text(catalog).encode())


def coverage(catalog: Catalog, path: Path, faulty_lines: Collection[int | None]) -> Coverage:
    entries = [each for each in catalog.entries if not each.is_obsolete]
    finished, to_review = [each for each in entries if each.is_finished], sum(each.is_fuzzy for each in entries)
    faulty = sum(each.line in faulty_lines for each in finished)
    missing = len(entries) - len(finished) - to_review
    return Coverage(str(path), len(entries), len(finished) - faulty, to_review, missing, faulty)


def pseudo(text: str) -> str:
    """Readable text with no plain letter left, in brackets that show where it is cut or joined."""
    accented = _accented(text)
    start = len(accented) - len(accented.lstrip().removeprefix("<>").lstrip())
    words = accented[start:].rstrip().removesuffix("<>").rstrip()
    words = words[:-1] if (len(words) - len(words.rstrip("\\"))) % 2 else words
    # A bracket would stand in the way of glue that is inside an alternative.
    opening = "" if "<>" in words and words.startswith("{") else "⟦"
    closing = "" if "<>" in words and words.endswith("}") else "⟧"
    return f"{accented[:start]}{opening}{words}{closing}{accented[start + len(words) :]}"


def _accented(text: str) -> str:
    def changed(found: re.Match[str]) -> str:
        return found[2].translate(_ACCENTED) if found[2] else _ALT.sub(lambda alt: alt[1] + _accented(alt[3]), found[0])

    return _CODE_OR_WORD.sub(changed, text)


def _writable(units: Iterable[Unit]) -> dict[str, Unit]:
    by_key: dict[str, Unit] = {}
    for unit in units:
        key, text = without_controls(unit.key), without_controls(unit.text)
        if text.strip():
            by_key.setdefault(key, replace(unit, key=key, text=text))
    return by_key


def _header(catalog: Catalog, rule: PluralRule) -> Entry:
    """The translator's own, but that it names the charset that is written, and a plural rule."""
    fields = {"Content-Type": "text/plain; charset=UTF-8", "Content-Transfer-Encoding": "8bit"}
    if "EXPRESSION" in (catalog.field("Plural-Forms") or "EXPRESSION"):
        fields["Plural-Forms"] = f"nplurals={rule.form_count}; plural={rule.expression};"
    lines = []
    for line in catalog.header.forms[0].splitlines():
        name = line.partition(":")[0].strip().title()
        lines.append(f"{name}: {fields.pop(name)}" if name in fields else line)
    lines += (f"{name}: {value}" for name, value in fields.items())
    return replace(catalog.header, forms=("".join(f"{line}\n" for line in lines),))


def _has_work(entry: Entry) -> bool:
    return any(entry.forms) or bool(entry.comments)


def _take_best(entries: list[Entry], text: str) -> Entry | None:
    """Of those that share a key, as gettext's tools leave them after a text has changed."""
    best = max(entries, key=lambda e: (any(e.forms), e.source == text, not e.is_obsolete), default=None)
    if best is None:
        return None
    merged = [each for each in entries if each is best or each.source == text]
    entries[:] = [each for each in entries if each is not best and each.source != text]
    return replace(best, comments=[comment for each in merged for comment in each.comments])


def _follow_renames(earlier: dict[str | None, list[Entry]], units: Mapping[str, Unit], successor: Successor) -> None:
    for key, entries in list(earlier.items()):
        for entry in list(entries) if key and key not in units else ():
            now = successor(str(key), entry.source)
            if now in units and any(entry.forms) and not any(any(each.forms) for each in earlier[now]):
                entries.remove(entry)
                earlier[now].append(replace(entry, context=now))


def _move_strings(earlier: dict[str | None, list[Entry]], keys: Collection[str]) -> None:
    """File each constant string that was translated as a line under its value, unless that has other words."""
    for key, entries in list(earlier.items()):
        for entry in list(entries) if key not in keys else ():
            if (value := as_value(TranslatedText(str(key), entry.source, entry.forms))) is None:
                continue
            others = earlier[value.key]
            if not any(any(each.forms) for each in others):
                others.append(replace(entry, context=value.key, source=value.source, forms=value.forms, plural=None))
            if any(each.forms == value.forms for each in others):
                entries.remove(entry)


def _whole_strings(earlier: Mapping[str | None, list[Entry]], units: Mapping[str, Unit]) -> list[Unit]:
    """The translated values that the game can build from parts. They stay, and are shown in place of those parts."""
    fragments = {each for unit in units.values() for each in unit.fragments}
    values = [
        Unit(key, key.removeprefix(VALUE_PREFIX), ("A string that is built in play, translated whole.",))
        for key, entries in earlier.items()
        if fragments
        and key
        and key.startswith(VALUE_PREFIX)
        and key not in units
        and any(any(e.forms) for e in entries)
    ]
    fragments |= {"true", "false"}
    return [unit for unit in values if unit.text and is_made_of(unit.text, fragments)]


def _name_from(folder: Path, file: str) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # On Windows, no way leads from one drive to another.
        return Path(file).name


def _entry(unit: Unit, earlier: Entry | None, path: Path, form_count: int) -> Entry:
    entry = Entry(unit.key, unit.text, notes=list(unit.notes))
    if (at := unit.position) and at.file and at.line:
        entry.places = [f"{_name_from(path.parent.parent, at.file)}:{at.line}"]
    if earlier is not None:
        entry.forms, entry.comments, entry.line = earlier.forms, earlier.comments, earlier.line
        if any(earlier.forms) and (earlier.is_fuzzy or without_controls(earlier.source) != unit.text):
            _flag_for_review(entry, earlier)
    # A translator may give plural forms to any text, and keeps them.
    if unit.has_plurals or (earlier is not None and earlier.plural is not None):
        entry.plural = unit.text
        if earlier is None or earlier.plural is None or not any(earlier.forms):
            entry.forms = entry.forms[:1] * form_count
        elif not any(entry.forms[form_count:]):
            entry.forms = entry.forms[:form_count]
    return entry


def _flag_for_review(entry: Entry, earlier: Entry) -> None:
    """What it was translated from stays until it is reviewed. It is in a note too, since `msgmerge` drops the field."""
    notes = " ".join(earlier.notes).partition(_WAS)[2]
    was = (earlier.previous or notes) if earlier.is_fuzzy else ""
    was = was or (earlier.source if earlier.source != entry.source else "")
    entry.flags, entry.previous = ["fuzzy"], was or None
    entry.notes += [_WAS + " ".join(was.split())] if was else []
