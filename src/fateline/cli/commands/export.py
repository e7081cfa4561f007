"""`fateline export`: a game as a static web site."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from fateline.authoring.source import BuiltDocument
from fateline.cli.checking import TimeoutOption, games_to_check
from fateline.cli.content import catalogs_beside, read_content, translated_registry
from fateline.cli.proofs import AllowFaultsOption, Unproven, prove_before_shipping
from fateline.cli.streams import command_line
from fateline.cli.support import CommandError, JsonOption, complain, say, say_json
from fateline.content.packs import is_pack
from fateline.content.registry import Registry
from fateline.content.versions import id_of
from fateline.core.campaign import Campaign
from fateline.export.errors import ExportError


def command(
    content: Annotated[
        list[str], typer.Argument(metavar="CONTENT", help="A game, and after it any packs and games that it needs.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="Default: ID-web. The zip goes beside it.")
    ] = None,
    bundle: Annotated[
        bool, typer.Option("--bundle", help="Include the Python runtime, so that the game needs no other host.")
    ] = False,
    runtime: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", exists=True, help="Bundle this copy of the npm package pyodide: a folder or .tgz."
        ),
    ] = None,
    allow_faults: AllowFaultsOption = False,
    timeout: TimeoutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a web page of a game. Writes a folder and a zip that play in a browser, with no server.

    A story is checked first, and refused if play can get stuck or fail.
    """
    from fateline.export.downloads import Downloader
    from fateline.export.game_files import game_files
    from fateline.export.site import download_sizes, libraries_for, site_files
    from fateline.export.writing import earlier_files, write_site, zip_beside

    built = read_content(content)
    registry = translated_registry(built)
    campaign = _game_of(content, built, registry)
    warnings = [*(warning for each in built for warning in each.warnings), *registry.warnings]
    for warning in dict.fromkeys(map(str, warnings)):
        complain(warning)
    folder = output or Path(f"{campaign.id}-web")
    if folder.suffix.lower() == ".zip":
        folder = folder.with_suffix("")
    downloader = Downloader(platformdirs.user_cache_path("fateline", appauthor=False) / "export", complain)
    is_bundled = bundle or runtime is not None
    try:
        earlier = earlier_files(folder)  # Refuse before anything is fetched.
        games = [each for each in games_to_check(built, registry) if each.campaign.id == campaign.id]
        prove_before_shipping(games, content, timeout, allow_faults)
        pyodide = downloader.runtime(runtime) if is_bundled else None
        own = game_files(registry, campaign, folder, earlier, complain)
        files = site_files(
            registry, campaign, downloader.wheels(libraries_for(campaign)), pyodide, catalogs_beside(built), own
        )
        write_site(files, folder)
    except Unproven as error:
        if as_json:
            say_json({"campaignId": campaign.id, "findings": error.findings})
        raise
    except ExportError as error:
        raise CommandError(str(error)) from None
    archive = zip_beside(folder)
    size, (first, rest) = archive.stat().st_size, download_sizes(campaign, files, is_bundled)
    if as_json:
        game = {"campaignId": campaign.id, "version": campaign.version, "locales": registry.locales(campaign)}
        sizes = {"zipBytes": size, "firstScenesBytes": first, "downloadBytes": first + rest}
        say_json(game | {"folder": str(folder), "zip": str(archive), **sizes, "bundled": is_bundled})
        return
    say(f"Wrote {folder} and {archive} ({size / 1e6:.1f} MB): {campaign.id}, version {campaign.version}.")
    say(f"A player starts after at most {first / 1e6:.1f} MB, and up to {rest / 1e6:.1f} MB follow meanwhile.")
    if not is_bundled:
        say("Most of that is the Python runtime, from a CDN that compresses it. To include it, add --bundle.")
    say(f"To try it: {command_line('preview', folder)}")


def _game_of(content: Sequence[str], built: Sequence[BuiltDocument], registry: Registry) -> Campaign:
    """The one game that the first argument holds, apart from hidden modules. Packs may have changed it."""
    first = built if len(content) == 1 else read_content(content[:1])
    if any(not is_pack(each.document) for each in first):
        named = {id_of(each.document) for each in first}
        games = [each for each in registry.campaigns() if each.id in named]
    else:
        games = list(registry.campaigns())
    games = [each for each in games if not each.listing.hidden] or games
    if len(games) != 1:
        listed = f": {', '.join(each.id for each in games)}. Name the file of one" if games else ""
        raise CommandError(f"An export plays one game, and {content[0]} holds {len(games)}{listed}.")
    return games[0]
