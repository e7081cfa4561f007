"""What `fateline check` and `fateline map` share: the games that were asked for, each with its proof."""

import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from fateline.authoring.source import Built, Place
from fateline.cli.content import read_content, registry_of
from fateline.cli.support import CommandError
from fateline.core.campaign import Campaign
from fateline.core.findings import ContentError, Finding
from fateline.prover.budget import LEAST_MEGABYTES, Progress

if TYPE_CHECKING:
    from fateline.prover.playtest.tally import Tally
    from fateline.prover.playtest.tester import Tester
    from fateline.prover.reporting import Review

_REDRAW_SECONDS = 0.25

TimeoutOption = Annotated[
    float, typer.Option(metavar="SECONDS", min=0, help="Time for each story's proof. What is left is not proven.")
]
MemoryOption = Annotated[
    int,
    typer.Option(
        metavar="MB", min=LEAST_MEGABYTES, max=2**17, help="Memory for the proof. What is left is not proven."
    ),
]


@dataclass(frozen=True)
class Candidate:
    """A game that has passed Tier 1."""

    campaign: Campaign
    built: Built

    @property
    def is_story(self) -> bool:
        return self.campaign.kind.id == "story-graph"

    @property
    def file(self) -> str | None:
        return (self.built.source_map.find(()) or Place()).file

    def locate(self, finding: Finding) -> Finding:
        located = self.built.source_map.locate(finding)
        return located if located.file else msgspec.structs.replace(located, file=self.file)

    def warnings(self) -> list[Finding]:
        found = map(self.locate, (*self.built.warnings, *self.campaign.warnings))
        return list({str(each): each for each in found}.values())

    def review(self, seconds: float, megabytes: int) -> "Review":
        """Raises `ContentError` if an assertion is malformed."""
        from fateline.prover.proving import prove
        from fateline.prover.reporting import Review

        if math.isnan(seconds):
            raise CommandError("--timeout takes a number of seconds.")
        try:
            with _counter("questions decided") as progress:
                return Review(self.campaign, prove(self.campaign, seconds, megabytes, progress), self.locate)
        except ContentError as error:
            raise ContentError(map(self.locate, error.findings)) from None


def candidates(arguments: Sequence[str]) -> list[Candidate]:
    """Raises `ContentError` with every Tier 1 fault."""
    built = read_content(arguments)
    campaigns = list(registry_of(built).campaigns())
    if not campaigns:
        raise CommandError("There is no game to check.")
    by_id = {each.document["campaign"]["id"]: each for each in built if "campaign" in each.document}
    return [Candidate(campaign, by_id.get(campaign.id, built[-1])) for campaign in campaigns]


def play_games(
    tester: "Tester", games: int, seed: str = "playtest", max_moves: int | None = None
) -> dict[str, "Tally"]:
    from fateline.prover.playtest.running import playtest

    with _counter("games played") as progress:
        return playtest(tester, games, seed, max_moves, progress=progress)


@contextmanager
def _counter(things: str) -> Iterator[Progress | None]:
    """On a terminal, one line that counts up during long work and is then wiped."""
    began = drawn = time.monotonic()
    line = ""

    def draw(done: int, total: int) -> None:
        nonlocal drawn, line
        if (now := time.monotonic()) > drawn + _REDRAW_SECONDS:
            drawn, line = now, f"{done:,} of {total:,} {things}, {now - began:.0f} s"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield draw if sys.stderr.isatty() else None
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
