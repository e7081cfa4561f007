"""`fateline count`: a story's words, and the length of a playthrough."""

import json
from typing import Annotated

import typer

from fateline.cli.checking import VariantOption
from fateline.cli.one_story import StoryArgument, one_story
from fateline.cli.support import say
from fateline.core.results import to_wire


def command(
    content: StoryArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    effort: Annotated[
        int, typer.Option(metavar="N", min=1, max=1000, help="How hard to search: a second or two for each.")
    ] = 4,
    variants: VariantOption = None,
) -> None:
    """Count a story's words. In all, by knot and by file, and in the shortest, typical and longest playthrough."""
    from fateline.content.garbage_collection import collector_paused
    from fateline.kinds.story.figures.counting import counted, described
    from fateline.kinds.story.rules.program.runtime import ProgramRules

    game = one_story(content, variants, "has a word count")
    with collector_paused():
        figures = counted(game.campaign, game.locate, game.quote, effort).figures
    if as_json:
        print(json.dumps({"game": game.campaign.id} | to_wire(figures), indent=2))
    else:
        knots = "knot" if isinstance(game.campaign.rules, ProgramRules) else "scene"
        say(f"{game.name}: " + "\n".join(described(figures, knots)))
