"""`fateline replay`: play fixture files again and compare their outcomes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from fateline.authoring.source import BuiltDocument
from fateline.cli.content import read_content, registry_of
from fateline.cli.support import BAD_INPUT, FAULTS_FOUND, CommandError, JsonOption, TraceOption, complain, say, say_json
from fateline.content.bundled import bundled_games
from fateline.content.engine import Engine
from fateline.content.packs import is_pack
from fateline.content.versions import id_of
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json
from fateline.core.findings import ContentError, Finding
from fateline.core.ids import CountingIds
from fateline.core.results import to_wire
from fateline.observability import JsonLinesSink
from fateline.replay.comparing import compare
from fateline.replay.content import ReplayContent
from fateline.replay.fixtures import Fixture, ReplayOutcome, outcome_path, read_fixture, read_outcome, to_text
from fateline.replay.running import Unrunnable, run

_Case = tuple[Path, Fixture, ReplayOutcome | None]


def command(
    fixtures: Annotated[list[Path], typer.Argument(metavar="FIXTURE", help="Fixture files, or folders of them.")],
    content: Annotated[
        list[str] | None,
        typer.Option(
            "--content",
            metavar="PATH",
            help="What to play them on. Repeat it for more games or versions. Default: the bundled games.",
        ),
    ] = None,
    record: Annotated[bool, typer.Option("--record", help="Write each outcome file instead of comparing.")] = False,
    as_json: JsonOption = False,
    trace: TraceOption = None,
) -> None:
    """Play recorded games again. Says whether each still comes out the same."""
    cases = _read_cases(fixtures, record)
    needed = sorted({fixture.config.campaign_id for _, fixture, _ in cases} & bundled_games().keys())
    versions = ReplayContent(_campaigns(content or needed))
    with ExitStack() as stack:
        sink = stack.enter_context(JsonLinesSink(trace)) if trace else None
        engine = Engine(versions, ids=CountingIds(), emitter=sink)
        rows = [{"fixture": str(case[0]), "name": case[1].name} | _result(engine, *case) for case in cases]
    verdicts = Counter(row["verdict"] for row in rows)
    if as_json:
        say_json({"results": rows})
    else:
        for row in rows:
            say(_line(row))
        if len(rows) > 1:
            say(f"\n{len(rows)} fixtures: " + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    if not content and not as_json and any(row.get("reason") == "campaign_withdrawn" for row in rows):
        complain("Only the bundled games were tried. Name your own with --content.")
    if verdicts["diverged"] or verdicts["unrunnable"]:
        raise typer.Exit(FAULTS_FOUND)


def _campaigns(arguments: list[str]) -> Iterator[Campaign]:
    """Each argument by itself, since two may be versions of one game. A pack applies to the arguments before it."""
    loaded: dict[object, BuiltDocument] = {}
    for argument in arguments:
        built = read_content([argument])
        loaded |= {id_of(each.document) or object(): each for each in built}
        has_packs = any(is_pack(each.document) for each in built)
        # The variant for players in no experiment comes last, which makes it the latest.
        yield from reversed(list(registry_of(list(loaded.values()) if has_packs else built).epochs().values()))


def _read_cases(arguments: list[Path], record: bool) -> list[_Case]:
    cases: list[_Case] = []
    faults: list[Finding] = []
    for path in _fixture_files(arguments):
        try:
            fixture = read_fixture(path)
            if not record and not outcome_path(path).exists():
                message = f"there is no {outcome_path(path).name} to compare it with. Write one with --record."
                raise ContentError.in_file(path, "unreadable_file", message)
            cases.append((path, fixture, None if record else read_outcome(outcome_path(path))))
        except ContentError as error:
            faults += error.findings
    if faults:
        raise CommandError(str(ContentError(faults)), BAD_INPUT)
    return cases


def _fixture_files(arguments: list[Path]) -> list[Path]:
    files = [file for path in arguments for file in (sorted(path.glob("*.fixture.json")) if path.is_dir() else [path])]
    # A shell's `*.json` brings the outcome files along.
    files = [file for file in files if not file.name.endswith(".outcome.json")]
    if not files:
        raise CommandError("There is no fixture among these. In a folder, their names end in .fixture.json.")
    return files


def _result(engine: Engine, path: Path, fixture: Fixture, recorded: ReplayOutcome | None) -> dict[str, Json]:
    if recorded is not None:
        return dict(to_wire(compare(engine, fixture, recorded)))
    try:
        outcome = run(engine, fixture).outcome
    except Unrunnable as error:
        return {"verdict": "unrunnable", "reason": error.reason, "message": str(error)}
    outcome_path(path).write_text(to_text(outcome), encoding="utf-8", newline="\n")
    rejected = sum(not decision.accepted for decision in outcome.decisions)
    summary = f"{outcome.accepted_actions} accepted, {rejected} rejected, {outcome.final_status}"
    return {"verdict": "recorded", "outcome": str(outcome_path(path)), "message": summary}


def _line(row: dict[str, Json]) -> str:
    at = f" at index {row['at']}" if "at" in row else ""
    message = f": {row['message']}" if "message" in row else ""
    reason = f" [{row['reason']}]" if "reason" in row else ""
    return f"{row['fixture']}: {row['verdict']}{at}{message}{reason}"
