"""What the commands that prove a story share: the games that were asked for, each with its proof."""

import math
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from fateline.authoring.source import BuiltDocument
from fateline.cli.support import CommandError
from fateline.content.modules import is_module
from fateline.content.registry import Registry
from fateline.content.translation_files import read_translations
from fateline.core.assets import MISSING
from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.findings import ContentError, Finding
from fateline.core.progress import Progress
from fateline.kinds.story.prover.budget import DEFAULT_MEGABYTES, LEAST_MEGABYTES, Limits

if TYPE_CHECKING:
    from fateline.agents.playtest.tally import Tally
    from fateline.agents.playtest.tester import Tester
    from fateline.kinds.story.prover.reporting import ProofReport

_REDRAW_SECONDS = 0.25
_GRAVE_WARNINGS = ("invalid_translation", *MISSING, "refused_file", "ink_unreachable")
"""These do not stop a build, but are faults of a story that is to ship."""

TimeoutOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", min=0, help="Time for each story's proof, in place of its budget of steps."),
]
MemoryOption = Annotated[
    int,
    typer.Option(
        metavar="MB", min=LEAST_MEGABYTES, max=2**17, help="Memory for the proof. What is left is not proven."
    ),
]
VariantOption = Annotated[
    list[str] | None,
    typer.Option(
        "--variant", metavar="EXPERIMENT=VARIANT", help="Only what the players in this variant get. May be repeated."
    ),
]


@dataclass(frozen=True)
class GameVariant:
    """A game that has passed Tier 1, as the players with these `assignments` to experiments get it."""

    campaign: Campaign
    built: BuiltDocument
    registry: Registry
    assignments: Mapping[str, str]

    @property
    def variants(self) -> list[str]:
        return [f"{experiment}={variant}" for experiment, variant in self.assignments.items()]

    @property
    def name(self) -> str:
        return f"{self.campaign.id} ({', '.join(self.variants)})" if self.assignments else self.campaign.id

    @property
    def is_story(self) -> bool:
        return self.campaign.kind.id == "story-graph"

    def locate(self, finding: Finding) -> Finding:
        located = self.built.source_map.locate(self.registry.locate(self.campaign, finding))
        return located if located.file else replace(located, file=self.built.file)

    def warnings(self) -> list[Finding]:
        found = (each if each.line else self.locate(each) for each in (*self.built.warnings, *self.campaign.warnings))
        return list({str(each): each for each in found}.values())

    def findings_beside(self, report: "ProofReport | None", po_files: Sequence[Path]) -> list[Finding]:
        """What the check tells apart from the proof. Some warnings of a build are faults here."""
        findings = self.warnings() if report is None else _warnings_beside(report, self.warnings())
        findings += read_translations(po_files, [self.campaign])[1]
        return [replace(each, severity="error") if each.code in _GRAVE_WARNINGS else each for each in findings]

    def arguments(self, content: Sequence[str], is_one_of_several: bool) -> list[str]:
        """What names it to `fateline check`."""
        game = [f"--game={self.campaign.id}"] * is_one_of_several
        return [*content, *game, *(f"--variant={each}" for each in self.variants)]

    def quote(self, trail: Trail) -> str | None:
        """A condition as it was typed."""
        located = self.registry.locate(self.campaign, Finding("", "", "", "warning", trail))
        own = self.built.source_map.find(trail)
        is_own = located.line is None or (own is not None and (own.file, own.line) == (located.file, located.line))
        return self.built.source_map.written.get(trail) if is_own else None

    def proof_report(self, limits: Limits, since: float | None = None) -> "ProofReport":
        """The time counts from `since`, or else from now. Raises `ContentError` if an assertion is malformed."""
        from fateline.kinds.story.prover.proving import prove
        from fateline.kinds.story.prover.reporting import ProofReport

        if limits.seconds is not None and since is not None:
            limits = limits._replace(seconds=max(0, limits.seconds - (time.monotonic() - since)))
        try:
            with progress_line("questions decided") as progress:
                proof = prove(self.campaign, limits, progress, self.quote)
                return ProofReport(self.campaign, proof, self.locate, self.quote)
        except ContentError as error:
            raise ContentError(map(self.locate, error.findings)) from None


def _warnings_beside(report: "ProofReport", warnings: Sequence[Finding]) -> list[Finding]:
    """Those that the proof does not say better."""
    proof = report.proof
    lost = {proof.trails[each] for each in proof.unreachable if each.kind == "node"}
    lines = {(each.file, each.line) for each in (*report.lost_lines(), *(issue.finding for issue in report.failures))}

    def is_superseded(warning: Finding) -> bool:
        if warning.code == "no_reachable_ending":
            return proof.is_endless or any(each.kind == "ending" for each in (*proof.unreachable, *proof.reached))
        if warning.code in ("unreachable_node", "unreachable_ending"):
            return warning.trail in lost
        return warning.code in ("ink_unreachable", "ink_dead_end") and (warning.file, warning.line) in lines

    return [each for each in warnings if not is_superseded(each)]


def limits_of(timeout: float | None, megabytes: int = DEFAULT_MEGABYTES) -> Limits:
    if timeout is not None and math.isnan(timeout):
        raise CommandError("--timeout takes a number of seconds.")
    return Limits(timeout, megabytes)


def games_to_check(
    built: Sequence[BuiltDocument], registry: Registry, variants: Sequence[str] | None = None
) -> list[GameVariant]:
    """Each game as the players in `variants` get it, or with None in every form that any player can get.

    A module that was not named is proven as part of its host, which sets its inputs.
    """
    wanted = None if variants is None else _assignments(variants, registry)
    by_id = {each.document["campaign"]["id"]: each for each in built if "campaign" in each.document}
    found: dict[tuple[str, str], GameVariant] = {}
    for name, offer in registry.offers().items():
        for variant in offer.variants:
            campaign = registry.epochs()[name, variant.version]
            is_part = name not in by_id and is_module(campaign.document)
            if not is_part and (wanted is None or variant.version == offer.version_for(wanted)):
                game = GameVariant(campaign, by_id.get(name, built[-1]), registry, variant.assignments)
                found.setdefault((name, variant.version), game)
    return list(found.values())


def _assignments(variants: Sequence[str], registry: Registry) -> dict[str, str]:
    known = {f"{name}={each}": (name, each) for name, shares in registry.experiments.items() for each in shares}
    assignments: dict[str, str] = {}
    for typed in variants:
        if typed not in known:
            advice = f"There are: {', '.join(known)}." if known else "No pack here has an experiment."
            raise CommandError(f"There is no variant {typed}. {advice}")
        experiment, variant = known[typed]
        if assignments.setdefault(experiment, variant) != variant:
            raise CommandError(f"A player is in only one variant of {experiment}.")
    return assignments


def play_games(
    tester: "Tester", games: int, seed: str = "playtest", max_moves: int | None = None
) -> dict[str, "Tally"]:
    from fateline.agents.playtest.running import playtest

    with progress_line("games played") as progress:
        return playtest(tester, games, seed, max_moves, progress=progress)


@contextmanager
def progress_line(things: str) -> Iterator[Progress | None]:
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
