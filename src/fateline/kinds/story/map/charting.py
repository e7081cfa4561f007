"""A story's chart with its findings, routes and figures, as the data that the map draws."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from fateline.content.garbage_collection import collector_paused
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json
from fateline.core.results import to_wire
from fateline.kinds.story.figures.counting import counted
from fateline.kinds.story.figures.sampling import Sample
from fateline.kinds.story.figures.written import Writing, writings
from fateline.kinds.story.map.chart import Chart, Locate
from fateline.kinds.story.map.graph_chart import GraphChart
from fateline.kinds.story.map.program_chart import ProgramChart
from fateline.kinds.story.prover.issues import Issue
from fateline.kinds.story.prover.program.outline import ProgramOutline
from fateline.kinds.story.prover.reporting import ProofReport
from fateline.kinds.story.prover.results import WitnessMove


def chart_of(
    campaign: Campaign,
    report: ProofReport,
    locate: Locate,
    written: Sequence[Writing] | None = None,
    sample: Sample | None = None,
) -> Chart:
    """Without a sample it has no heat."""
    form = ProgramChart if isinstance(report.outline, ProgramOutline) else GraphChart
    written = writings(campaign, report.quote) if written is None else written
    return form(campaign, report, locate, written, sample or Sample())


def chart_data(campaign: Campaign, report: ProofReport, locate: Locate, games: int | None = None) -> Json:
    """Plain JSON. Files are named as `locate` names them, and `games` are the random ones behind the heat."""
    with collector_paused():
        figures, written, sample = counted(campaign, locate, report.quote, games=games, proof=report.proof)
        chart = chart_of(campaign, report, locate, written, sample)
        findings = list(_findings(chart))
        spots = [spot for box in chart.boxes for spot in (box, *box.parts)]
        endings = [row for spot in spots for row in spot.rows if row.kind == "ending"]
        names = [*(each.witness for each in (*spots, *endings)), *(each["witness"] for each in findings)]
        data = {
            "title": report.outline.title,
            "summary": report.summary(),
            "start": chart.start,
            "boxes": chart.boxes,
            "findings": findings,
            "files": list(chart.files),
            "figures": figures,
        }
        return to_wire(data) | _routes(chart, [each for each in names if each in report.witnesses])


def _findings(chart: Chart) -> Iterator[Json]:
    report = chart.report
    for grade, issues in (("fault", report.faults), ("warning", report.warnings), ("undecided", report.undecided)):
        yield from (_finding(chart, issue) | {"grade": grade} for issue in issues)


def _finding(chart: Chart, issue: Issue) -> dict[str, Json]:
    finding, trails = issue.finding, chart.report.proof.trails
    places = (finding.trail, *(trails[each] for each in issue.subjects if each in trails))
    file, line = chart.place(finding)
    return {
        "message": finding.message[:1].upper() + finding.message[1:],
        "file": file,
        "line": line,
        "notes": [*(cause.message for cause in issue.causes), *issue.notes],
        "boxes": [each for each in dict.fromkeys(map(chart.box_at, places)) if each is not None],
        "witness": issue.witness,
    }


def _routes(chart: Chart, names: Sequence[str]) -> dict[str, Json]:
    """Routes share their beginnings, so each move is written once: the one before, its choice, and the boxes passed."""
    numbers: dict[int, int] = {}
    moves: dict[tuple[int, str, tuple[str, ...]], int] = {}

    def numbered(last: WitnessMove) -> int:
        unwritten: list[WitnessMove] = []
        move: WitnessMove | None = last
        while move is not None and id(move) not in numbers:
            unwritten.append(move)
            move = move.earlier
        for each in reversed(unwritten):
            label, boxes = chart.passed(each)
            entry = (
                -1 if each.earlier is None else numbers[id(each.earlier)],
                label,
                tuple(b for b, _ in groupby(boxes)),
            )
            numbers[id(each)] = moves.setdefault(entry, len(moves))
        return numbers[id(last)]

    routes = [[name, numbered(chart.report.witnesses[name].last)] for name in dict.fromkeys(names)]
    return {"routes": routes, "moves": [[earlier, label, list(boxes)] for earlier, label, boxes in moves]}
