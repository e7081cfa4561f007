"""`fateline translate`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from fateline.authoring.source import Built, Place
from fateline.authoring.translating.catalogs import PSEUDO, Coverage, coverage, updated_catalog, write_catalog
from fateline.authoring.translating.extraction import Unit, campaign_units, engine_units
from fateline.authoring.translating.packs import pack_units
from fateline.cli.content import read_content, registry_of
from fateline.cli.support import FAULTS_FOUND, CommandError, JsonOption, say, say_json
from fateline.content.packs import is_pack
from fateline.content.po import FOLDER, read_catalog, read_translations
from fateline.content.translations import ENGINE, normal_locale
from fateline.kinds import KIND_IDS, kind_named


def command(
    content: Annotated[str, typer.Argument(help="A source file, a portable file or a folder.")],
    locales: Annotated[list[str] | None, typer.Argument(help="Locales to add, such as fr or pt-BR.")] = None,
    pseudo: Annotated[
        bool, typer.Option("--pseudo", help="Add the locale `pseudo`, which shows untranslated text.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit with 1 unless all is translated.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make or update a game's PO files, in the `locales` folder beside it, and report how much is translated."""
    asked = [*(locales or ()), *([PSEUDO] if pseudo else [])]
    for locale in asked:
        if not normal_locale(locale):
            raise CommandError(f'"{locale}" is not a locale. Write one like fr, pt-BR or zh-Hant.')
    wanted = _files(content, asked)
    if not wanted:
        raise CommandError(f"There are no translations yet. Add one with: fateline translate {content} fr")
    catalogs = {path: updated_catalog(path, units) for path, units in wanted.items()}
    if not check:
        for path, catalog in catalogs.items():
            write_catalog(catalog, path)
    report = [coverage(catalog, path) for path, catalog in catalogs.items()]
    if as_json:
        say_json({"files": report})
    else:
        say("\n".join(map(_described, report)))
    read_translations(path for path in catalogs if path.exists())
    if check and any(each.translated < each.total for each in report if not Path(each.file).name.startswith(ENGINE)):
        raise typer.Exit(FAULTS_FOUND)


def _files(content: str, asked: list[str]) -> dict[Path, list[Unit]]:
    """The units that each PO file should hold: one file for each game and locale, and one for the engine's messages."""
    files: dict[Path, list[Unit]] = {}
    kinds: dict[Path, set[str]] = {}
    for owner, kind_id, units, place in _translatable(read_content([content])):
        if place is None or place.file is None:
            continue
        folder = Path(place.file).parent / FOLDER
        existing = [path.stem.partition(".")[2] for path in sorted(folder.glob(f"{owner}.*.po"))]
        for locale in {normal_locale(locale): locale for locale in (*asked, *existing)}.values():
            files[folder / f"{owner}.{locale}.po"] = units
            kinds.setdefault(folder / f"{ENGINE}.{locale}.po", set()).add(kind_id)
    for path, used in kinds.items():
        # Games of other kinds may share the folder, and their messages must stay.
        used |= {str(message.context).partition(".")[0] for message in (read_catalog(path) if path.exists() else ())}
        files[path] = engine_units(kind_named(kind_id) for kind_id in KIND_IDS if kind_id in used)
    return files


def _translatable(built: Sequence[Built]) -> Iterator[tuple[str, str, list[Unit], Place | None]]:
    """The id, kind, text and file of each game and pack. A pack's text is its own strings and that of its games."""
    games = [each for each in built if not is_pack(each.document)]
    registry = registry_of(games)
    for each in games:
        if campaign := registry.latest(each.document["campaign"]["id"]):
            yield campaign.id, campaign.kind.id, campaign_units(campaign, each.source_map), each.source_map.find(())
    for each in built:
        if is_pack(each.document):
            pack, units = pack_units(each)
            yield pack.id, pack.kind_id, units, each.source_map.find(())


def _described(each: Coverage) -> str:
    share = each.translated * 100 // each.total if each.total else 100
    return (
        f"{each.file}: {each.translated} of {each.total} translated ({share}%), "
        f"{each.to_review} to review, {each.missing} missing"
    )
