"""The single story that a command is about."""

from collections.abc import Sequence
from typing import Annotated

import typer

from fateline.cli.checking import GameVariant, games_to_check
from fateline.cli.content import read_content, registry_of
from fateline.cli.support import CommandError

StoryArgument = Annotated[
    list[str], typer.Argument(metavar="CONTENT", help="A story, and after it any that it includes.")
]


def one_story(content: Sequence[str], variants: Sequence[str] | None, purpose: str) -> GameVariant:
    """`purpose` ends the sentence "Only a story…"."""
    built = read_content(content)
    if not (games := games_to_check(built, registry_of(built), variants or ())):
        raise CommandError("There is no game here.")
    game, *others = games
    if others and len(content) == 1:
        raise CommandError(f"{content[0]} holds {len(others) + 1} games. Name the file of one.")
    if not game.is_story:
        raise CommandError(f"{game.campaign.id} is a {game.campaign.kind.id} game. Only a story {purpose}.")
    return game
