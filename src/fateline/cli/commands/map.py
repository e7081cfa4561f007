"""`fateline map`: draw a story with its findings."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fateline.cli.checking import MemoryOption, TimeoutOption, VariantOption, limits_of
from fateline.cli.one_story import StoryArgument, one_story
from fateline.cli.streams import say_file
from fateline.cli.support import CommandError, say
from fateline.core.plain_text import terminal_safe
from fateline.kinds.story.prover.budget import DEFAULT_MEGABYTES


class Format(StrEnum):
    HTML = "html"
    DOT = "dot"
    MERMAID = "mermaid"


_SUFFIXES = {".dot": Format.DOT, ".gv": Format.DOT, ".mmd": Format.MERMAID, ".mermaid": Format.MERMAID}


def command(
    content: StoryArgument,
    out: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: ID.map.html, or standard output for a diagram."),
    ] = None,
    form: Annotated[Format | None, typer.Option("--format", help="Default: by FILE's suffix, else html.")] = None,
    playtest: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The games behind the heat; 0 for none. Default: 200, fewer if long."),
    ] = None,
    variants: VariantOption = None,
    timeout: TimeoutOption = None,
    memory: MemoryOption = DEFAULT_MEGABYTES,
) -> None:
    """Draw a story. Makes a page of its knots, with words, findings and heat, or a DOT or Mermaid diagram."""
    from fateline.cli.build_cache import source_files
    from fateline.kinds.story.map import diagrams
    from fateline.kinds.story.map.charting import chart_data, chart_of
    from fateline.kinds.story.map.page import page

    game = one_story(content, variants, "has a map")
    form = form or _SUFFIXES.get(out.suffix.lower() if out else "", Format.HTML)
    if out is not None and out.exists() and any(map(out.samefile, source_files(game.built))):
        raise CommandError(f"{out} is the story itself. Choose another file for the map.")
    report = game.proof_report(limits_of(timeout, memory))
    if form is Format.HTML:
        out = out or Path(f"{game.campaign.id}.map.html")
        text = page(chart_data(game.campaign, report, game.locate, playtest))
    else:
        chart = chart_of(game.campaign, report, game.locate)
        text = "\n".join(diagrams.dot(chart) if form is Format.DOT else diagrams.mermaid(chart))
    if out is None:
        say_file(terminal_safe(text) + "\n")
    else:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(text + "\n", encoding="utf-8", newline="\n")
        say(f"Wrote {out}. {report.summary()}")
