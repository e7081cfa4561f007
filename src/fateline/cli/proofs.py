"""A story's proof as the lines that a command prints, and the check that stands before shipping."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from fateline.cli.checking import GameVariant, limits_of
from fateline.cli.streams import command_line
from fateline.cli.support import complain
from fateline.core.findings import ContentError, Finding

if TYPE_CHECKING:
    from fateline.kinds.story.prover.issues import Issue

AllowFaultsOption = Annotated[bool, typer.Option("--allow-faults", help="Go ahead even if play can get stuck or fail.")]


def issue_lines(issue: "Issue", arguments: Sequence[str]) -> Iterator[str]:
    """`arguments` name the game to `fateline check`, if any can."""
    yield str(issue.finding)
    yield from (f"    {cause}".removesuffix(f" [{cause.code}]") for cause in issue.causes)
    yield from (f"    {note}" for note in issue.notes)
    if issue.witness is not None and arguments:
        yield f"    See it: {command_line('check', *arguments, '--open', issue.witness)}"


def prove_before_shipping(
    games: Sequence[GameVariant], content: Sequence[str], timeout: float | None, allow_faults: bool
) -> None:
    """Reports what the check finds. Raises `ContentError` if play can get stuck or fail, unless that is allowed."""
    told: set[str] = set()
    failures: list[Finding] = []
    for game in (each for each in games if each.is_story):
        report = game.proof_report(limits_of(timeout))
        if report.proof.stopped_by == "interrupted":
            raise KeyboardInterrupt
        arguments = game.arguments(content, len({each.campaign.id for each in games}) > 1) if content else ()
        for issue in (*report.faults, *report.warnings, *report.undecided):
            if str(issue.finding) not in told:
                told.add(str(issue.finding))
                complain("\n".join(issue_lines(issue, arguments)))
                failures += [issue.finding] * (issue in report.failures)
    if failures and not allow_faults:
        raise Unproven(failures)


class Unproven(ContentError):
    """Its findings have been printed in full already."""

    def __str__(self) -> str:
        return "Refused: play can get stuck or fail, as shown above. Mend that, or add --allow-faults."
