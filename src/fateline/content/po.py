"""Reading gettext PO files. One is named `<campaign id>.<locale>.po`, and each entry's context is its string key."""

import gettext
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fateline.content.files import read_text
from fateline.content.translations import TranslatedText, Translation, normal_locale
from fateline.core.findings import ContentError, Finding, did_you_mean
from fateline.core.templates import Placeholder, TemplateError, parse_template, placeholders_in
from fateline.core.text import placeholders

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

FOLDER = "locales"
LINE_FLAG = "fateline-line"
"""Marks an entry as a format-3 template, which has alternatives, glue and escapes besides placeholders."""


def translations_beside(content: Iterable[str | os.PathLike[str]]) -> list[Translation]:
    """The translations in the `locales` folder next to each content file."""
    folders = dict.fromkeys(Path(path).resolve().parent / FOLDER for path in content)
    return read_translations(folder for folder in folders if folder.is_dir())


def read_translations(paths: Iterable[str | os.PathLike[str]]) -> list[Translation]:
    """PO files, or folders of them. Raises `ContentError` with the faults of them all."""
    translations, faults = [], list[Finding]()
    for given in map(Path, paths):
        for path in sorted(given.glob("[!.]*.po")) if given.is_dir() else [given]:
            try:
                translations.append(translation_in(read_catalog(path), path))
            except ContentError as error:
                faults += error.findings
    if faults:
        raise ContentError(faults)
    return translations


def read_catalog(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        catalog = read_po(read_text(path).split("\n"), abort_invalid=True)
        gettext.c2py(catalog.plural_expr)
    except PoFileError as error:
        raise ContentError([fault(path, error.lineno + 1, f"this is not valid PO: {error}.")]) from None
    except (ValueError, SyntaxError, LookupError) as error:
        raise ContentError([fault(path, 1, f"its header is not valid: {error}.")]) from None
    return catalog


def translation_in(catalog: "Catalog", path: Path) -> Translation:
    """The finished entries of a catalog. Raises `ContentError` if their placeholders differ from their source's."""
    campaign_id, _, locale = path.stem.partition(".")
    if not normal_locale(locale):
        raise ContentError([fault(path, None, "name it after its game and locale, as in night-ferry.fr.po.")])
    finished = [message for message in catalog if message.context and is_finished(message)]
    faults = [fault(path, message.lineno, text) for message in finished for text in _placeholder_faults(message)]
    if faults:
        raise ContentError(faults)
    entries = tuple(TranslatedText(str(message.context), source_of(message), forms_of(message)) for message in finished)
    return Translation(campaign_id, locale, catalog.plural_expr, entries)


def source_of(message: "Message") -> str:
    return message.id if isinstance(message.id, str) else message.id[0]


def forms_of(message: "Message") -> tuple[str, ...]:
    return (message.string,) if isinstance(message.string, str) else tuple(message.string or ("",))


def is_finished(message: "Message") -> bool:
    return all(forms_of(message)) and not message.fuzzy


def fault(path: Path, line: int | None, message: str) -> Finding:
    return Finding("invalid_translation", "", message, "error", (), str(path), line, line and 1)


def _placeholder_faults(message: "Message") -> Iterator[str]:
    try:
        wanted = _placeholders(source_of(message), message)
        used = dict.fromkeys(each.name for form in forms_of(message) for each in _placeholders(form, message))
    except TemplateError as error:
        yield f"{error}."
        return
    known = {each.name for each in wanted}
    for name in used:
        if name not in known:
            yield f"the source text has no placeholder {{{name}}}.{did_you_mean(name, known)}"
    # One plural form may spell its number out, so a placeholder counts as kept if any form has it.
    # An alternative may go, since a language need not make the distinction that it makes.
    for name in dict.fromkeys(each.name for each in wanted if each.options is None):
        if name not in used:
            yield f"the translation leaves out {{{name}}}."


def _placeholders(text: str, message: "Message") -> list[Placeholder]:
    if LINE_FLAG in message.flags:
        return list(placeholders_in(parse_template(text)))
    return list(map(Placeholder, placeholders(text)))
