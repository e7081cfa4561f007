"""`fateline check`: validate games, prove stories, and play them at random."""

import os
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from fateline.cli.checking import (
    GameVariant,
    MemoryOption,
    TimeoutOption,
    VariantOption,
    games_to_check,
    limits_of,
    play_games,
)
from fateline.cli.content import registry_of, translation_files
from fateline.cli.folders import read_each
from fateline.cli.proofs import issue_lines
from fateline.cli.streams import command_line
from fateline.cli.support import (
    FAULTS_FOUND,
    NOT_PROVEN,
    CommandError,
    JsonOption,
    complain,
    exit_code_for,
    say,
    say_json,
)
from fateline.core.canonical import Json
from fateline.core.findings import ContentError, Finding, did_you_mean
from fateline.kinds.story.prover.budget import DEFAULT_MEGABYTES, Limits

if TYPE_CHECKING:
    from fateline.kinds.story.prover.reporting import ProofReport
    from fateline.kinds.story.prover.results import Witness

_FAILURES = Path("playtest-failures")
_LONGEST_SEED = 100
_BULK = ("node:", "choice:", "text:")
"""The witnesses that are handed out only on request, since together they grow as the square of a story."""


class _Options(NamedTuple):
    content: list[str]
    limits: Limits
    show: list[str]
    folder: Path | None
    games: int | None
    seed: str
    max_moves: int | None


def command(
    content: Annotated[
        list[str], typer.Argument(metavar="CONTENT", help="Source files, portable files, folders or bundled ids.")
    ],
    timeout: TimeoutOption = None,
    memory: MemoryOption = DEFAULT_MEGABYTES,
    show: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WITNESS", help="Print the route to ending:ID, node:ID, choice:NODE/ID, trap:N and so on."
        ),
    ] = None,
    open_at: Annotated[
        str | None, typer.Option("--open", metavar="WITNESS", help="Play from that route's end.")
    ] = None,
    witnesses: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the witnesses, and any failed games, to DIR.")
    ] = None,
    playtest: Annotated[int | None, typer.Option(metavar="N", min=1, help="Also play N seeded games.")] = None,
    seed: Annotated[str, typer.Option(metavar="TEXT", help="What the playtest's seeds begin with.")] = "playtest",
    max_moves: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop a playtest's game after N moves.")
    ] = None,
    only: Annotated[str | None, typer.Option("--game", metavar="ID", help="Only this game of several.")] = None,
    variants: VariantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Prove a story, or playtest any game.

    A proof shows that every ending, scene, choice and line can be reached, and that play cannot get stuck or fail.
    Exits with 1 for a fault, and with 3 if there is none but something was left undecided.
    """
    options = _Options(content, limits_of(timeout, memory), show or [], witnesses, playtest, seed, max_moves)
    checks: list[_GameReport] = []
    reported: set[tuple[str, str]] = set()
    began = time.monotonic()
    try:
        built, broken, skipped = read_each(content)
        for warning in skipped:
            complain(str(warning))
        if broken and not built:
            raise ContentError(broken)
        if not (games := games_to_check(built, registry_of(built), variants or (() if show or open_at else None))):
            raise CommandError("There is no game to check.")
        ids = list(dict.fromkeys(game.campaign.id for game in games))
        if only is not None and not (games := [game for game in games if game.campaign.id == only]):
            raise CommandError(f"There is no game called {only} here.{did_you_mean(only, ids)}")
        if (show or open_at) and not (len(games) == 1 and games[0].is_story):
            raise CommandError(f"--show and --open need exactly one story.{' Name it with --game.' * (len(games) > 1)}")
        if open_at is not None:
            return _open(games[0], open_at, options)
        po_files = translation_files(built)
        for game in games:
            limits = options.limits
            if checks and checks[-1].is_interrupted:  # The rest are named as not proven.
                limits, options = limits._replace(is_interrupted=True), options._replace(games=None)
            report = game.proof_report(limits, None if checks else began) if game.is_story else None
            checks.append(_GameReport(game, report, options, reported, len(ids) > 1, po_files))
            checks[-1].is_interrupted |= limits.is_interrupted
            for line in () if as_json else checks[-1].lines:
                say(line)
    except ContentError as error:
        if as_json:
            say_json({"status": "invalid", "findings": error.findings})
        raise
    results = [*(check.data for check in checks), *[{"status": "invalid", "findings": broken}] * bool(broken)]
    if as_json:
        say_json(results if len(results) > 1 else results[0])
    if broken:
        complain(str(ContentError(broken)))
        raise typer.Exit(exit_code_for(ContentError(broken)))
    statuses = {each["status"] for each in results}
    raise typer.Exit(FAULTS_FOUND if "faults" in statuses else NOT_PROVEN if "not_proven" in statuses else 0)


class _GameReport:
    """One game's report, as lines and as data. The lines leave out what was `reported` for another variant."""

    def __init__(
        self,
        game: GameVariant,
        report: "ProofReport | None",
        options: _Options,
        reported: set[tuple[str, str]],
        name_game: bool,
        po_files: list[Path],
    ) -> None:
        self._game, self._options, self._reported = game, options, reported
        self._arguments = game.arguments(options.content, name_game)
        self.is_interrupted = report is not None and report.proof.stopped_by == "interrupted"
        findings = game.findings_beside(report, po_files)
        self._is_flawed = any(each.severity == "error" for each in findings)
        self.lines = [str(each) for each in findings if self._is_new(each)]
        self.data: dict[str, Json] = {"id": game.campaign.id, "kind": game.campaign.kind.id, "status": "passed"}
        if game.assignments:
            self.data["variant"] = dict(game.assignments)
        if report is None:
            advice = " Only stories are proven; try this game with --playtest N." * (options.games is None)
            self.lines.append(f"{game.name}: {'FAULTS' if self._is_flawed else 'valid'}.{advice}")
            self.data["status"] = "faults" if self._is_flawed else "passed"
        else:
            findings += [issue.finding for issue in (*report.faults, *report.warnings, *report.undecided)]
            self._add_proof(report)
        self.data["findings"] = findings
        if options.games is not None and not self.is_interrupted:
            self._add_playtest(options.games)
        reported.update((game.campaign.id, str(each)) for each in findings)

    def _is_new(self, finding: Finding) -> bool:
        return (self._game.campaign.id, str(finding)) not in self._reported

    def _folder_in(self, parent: Path) -> Path:
        from fateline.kinds.story.prover.witness_files import file_stem

        variants = (file_stem(f"{name}:{variant}") for name, variant in self._game.assignments.items())
        return parent.joinpath(self._game.campaign.id, *variants)

    def _add_proof(self, report: "ProofReport") -> None:
        from fateline.kinds.story.prover.routes import route_data
        from fateline.kinds.story.prover.witness_files import write_witness

        campaign, options = self._game.campaign, self._options
        shown = {name: _witness(report, name) for name in options.show}
        routes = {name: each for name, each in report.witnesses.items() if not name.startswith(_BULK)} | shown
        status = "faults" if report.faults or self._is_flawed else "not_proven" if report.undecided else "passed"
        self.data |= {"status": status, **report.data(), "witnesses": {n: route_data(w) for n, w in routes.items()}}
        for issue in (*report.faults, *report.warnings, *report.undecided):
            self.lines += issue_lines(issue, self._arguments) if self._is_new(issue.finding) else ()
        self.lines += (f"{name}: {report.routes.text(witness, whole=True)}" for name, witness in shown.items())
        verdict = {"faults": "FAULTS", "not_proven": "NOT PROVEN", "passed": "proven"}[status]
        self.lines.append(f"{self._game.name}: {verdict}. {report.summary()}")
        if options.folder is not None:
            folder = self._folder_in(options.folder)
            files = [write_witness(campaign, name, witness, folder) for name, witness in routes.items()]
            self.lines.append(f"Witnesses written to {folder}: {sum(map(bool, files))}.")

    def _add_playtest(self, games: int) -> None:
        from fateline.agents.playtest.tally import described
        from fateline.agents.support import tester_for
        from fateline.kinds.story.prover.witness_files import FIXTURE, file_stem
        from fateline.replay.fixtures import to_text

        tester, options = tester_for(self._game.campaign), self._options
        if not options.seed.isprintable() or len(options.seed) > _LONGEST_SEED:
            raise CommandError(f"--seed takes up to {_LONGEST_SEED} printable characters.")
        tallies = play_games(tester, games, options.seed, options.max_moves)
        self.data["playtest"] = {player: tally.data(tester) for player, tally in tallies.items()}
        for player, data in self.data["playtest"].items():
            self.lines += described(player, data, tester.period)
            for failure in data["failures"]:
                folder = self._folder_in(options.folder or _FAILURES)
                folder.mkdir(parents=True, exist_ok=True)
                path = folder / (file_stem(failure["fixture"].name) + FIXTURE)
                path.write_text(to_text(failure["fixture"]), encoding="utf-8")
                failure["file"], self.data["status"] = str(path), "faults"
                self.lines.append(f"  Failed in {failure['games']:,}: {failure['message']}. [{failure['code']}]")
                self.lines.append(f"    {command_line('play', *options.content, '--at', path)}")


def _witness(report: "ProofReport", name: str) -> "Witness":
    if name.startswith("text:"):  # A shell on Windows completes the file's name with backslashes.
        name = name.replace("\\", "/")
    if name in report.witnesses:
        return report.witnesses[name]
    if name in map(str, report.proof.undecided):
        raise CommandError(f"No route to {name} was found within the limits.", NOT_PROVEN)
    if name in map(str, report.proof.unreachable):
        raise CommandError(f"{name} has no witness: no game comes to it.", FAULTS_FOUND)
    forms = " A witness is ending:ID, node:ID, choice:NODE/ID, text:FILE:LINE, achievement:ID, assertion:N or trap:N."
    raise CommandError(f"There is no witness called {name}.{did_you_mean(name, report.witnesses) or forms}")


def _open(game: GameVariant, name: str, options: _Options) -> None:
    from fateline.cli.commands import play
    from fateline.kinds.story.prover.witness_files import FIXTURE, write_witness

    witness = _witness(game.proof_report(options.limits), name)
    with tempfile.TemporaryDirectory() as folder:
        path = write_witness(game.campaign, name, witness, Path(folder))
        if path is None:
            raise CommandError(f"{name} happens in the opening, so there is no game to open.", FAULTS_FOUND)
        at, save = (path, None) if path.name.endswith(FIXTURE) else (None, path)
        play.command(options.content, profile="author", at=at, save_file=save, database=os.environ.get("FATELINE_DB"))
