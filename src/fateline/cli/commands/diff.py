"""`fateline diff`: what an update changes, and whom it affects."""

from contextlib import ExitStack
from typing import Annotated

import typer

from fateline.cli.content import read_content, registry_of
from fateline.cli.support import FAULTS_FOUND, JsonOption, complain, say, say_json


def command(
    old: Annotated[
        str,
        typer.Argument(metavar="OLD", help="What players have: a source file, portable file, folder or bundled id."),
    ],
    new: Annotated[list[str], typer.Argument(metavar="NEW", help="The update, and then any packs.")],
    database: Annotated[
        str | None, typer.Option("--db", metavar="URL", help="Also try the update on this database's games.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if a game could stay pinned, or a rename looks undeclared.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Compare two versions. Shows what changed, and which games in progress can take the update."""
    from fateline.authoring.aligning import aligned, arrivals
    from fateline.authoring.diffing.comparison import compare
    from fateline.authoring.diffing.dry_runs import with_stored_games
    from fateline.authoring.diffing.formatting import format_diffs
    from fateline.cli.backend import open_store
    from fateline.cli.holdings import notes_on
    from fateline.storage import SqlArchive

    before, after = registry_of(read_content([old])), registry_of(read_content(new))
    with ExitStack() as stack:
        store = None if database is None else stack.enter_context(open_store(database, must_exist=True))
        archive = None if store is None else SqlArchive(store)
        holdings = arrivals(before, after)
        for note in notes_on(archive.holdings(after) if archive else holdings):
            complain(note)
        before, after = aligned(before, after, archive)
        diffs = compare(before, before.offers(), after)
        if store and archive:
            diffs = with_stored_games(diffs, store, [archive, before], after)
    if as_json:
        say_json({"games": diffs})
    else:
        say(format_diffs(diffs, after))
    if check and (any(each.needs_attention for each in diffs) or any(each.namesake for each in holdings.values())):
        raise typer.Exit(FAULTS_FOUND)
