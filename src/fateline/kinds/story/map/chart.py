"""What a map shows. `web/desk/map/chart.d.ts` declares the same for the browser."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

import msgspec

from fateline.core.canonical import Trail
from fateline.core.findings import Finding
from fateline.kinds.story.figures.sampling import Sample
from fateline.kinds.story.figures.written import Writing
from fateline.kinds.story.prover.reporting import ProofReport
from fateline.kinds.story.prover.results import Subject, WitnessMove
from fateline.kinds.story.rules.renames import SCOPE

Status: TypeAlias = Literal["fine", "unreachable", "undecided", "trap"]
WayKind: TypeAlias = Literal["divert", "tunnel", "thread", "variable", "call", "return"]
"""A `call` is a divert that is told where to go next, and a `return` is its going there."""
Locate: TypeAlias = Callable[[Finding], Finding]


class Way(msgspec.Struct, frozen=True, omit_defaults=True):
    """It leads into the box `to`, at a label if it has a `name`."""

    to: str
    kind: WayKind = "divert"
    name: str = ""


class Spot(msgspec.Struct, omit_defaults=True, kw_only=True):
    """`file` is a position in the chart's files, and `heat` the share of random games that came here."""

    file: int | None = None
    line: int | None = None
    words: int = 0
    text: str = ""
    status: Status = "fine"
    heat: float | None = None
    witness: str | None = None


class Row(Spot, omit_defaults=True):
    """A line of a box's outline. A `way` only leads on, and a choice's `name` is its label in ink."""

    kind: Literal["choice", "label", "gather", "way", "ending"]
    title: str
    name: str = ""
    depth: int = 0
    needs: str | None = None
    outcome: str | None = None
    ways: list[Way] = []


class Box(Spot, omit_defaults=True):
    """It has `rows`, or else `parts`, of which play enters the first. A `head` stands above the first stitch."""

    id: str
    name: str
    kind: Literal["top", "knot", "head", "stitch", "function", "scene", "module"]
    rows: list[Row] = []
    parts: "list[Box]" = []

    @property
    def leaves(self) -> "list[Box]":
        return self.parts or [self]

    def only_leads_to(self) -> str | None:
        """Where it leads, if that is all that it does."""
        if self.words or [(row.kind, len(row.ways)) for row in self.rows] != [("way", 1)]:
            return None
        [way] = self.rows[0].ways
        return way.to if way.kind == "divert" and way.to != self.id else None


class Chart(ABC):
    """A story's boxes, in its author's order."""

    start: str
    boxes: list[Box]

    def __init__(self, report: ProofReport, locate: Locate, writings: Iterable[Writing], sample: Sample) -> None:
        self.report, self._locate, self._sample = report, locate, sample
        self.files: dict[str, int] = {}
        self._writings = {each.trail: each.words for each in writings}
        self._words = Counter[str]()
        for each in writings:
            self._words[each.place] += each.words
        proof = report.proof
        self._trapped = {node for trap in proof.traps for node in trap.nodes}
        self._trapped.update(each.node for each in proof.guard_trips())

    @abstractmethod
    def box_at(self, trail: Trail) -> str | None:
        """The innermost box that a part of the document lies in."""

    @abstractmethod
    def passed(self, move: WitnessMove) -> tuple[str, list[str]]:
        """The text of a move's choice, and the boxes that it goes through."""

    def place(self, finding: Finding) -> tuple[int | None, int | None]:
        if finding.file is None or finding.line is None:
            return None, None
        return self.files.setdefault(finding.file, len(self.files)), finding.line

    def _settle(self, spot: Spot, trail: Trail, subject: Subject | None, *seen_as: str) -> None:
        spot.file, spot.line = self.place(self._locate(Finding("", "", "", "warning", trail)))
        spot.heat = self._sample.share(*seen_as) if seen_as else None
        if subject is not None:
            spot.status = self._status(subject)
            is_named = str(subject) in self.report.witnesses or SCOPE in subject.name
            spot.witness = str(subject) if is_named else None

    def _status(self, subject: Subject) -> Status:
        proof = self.report.proof
        if subject in proof.excused:
            return "fine"
        return "unreachable" if subject in proof.unreachable else "undecided" if subject in proof.undecided else "fine"

    def _ending(self, name: str, outcome: str, trail: Trail) -> Row:
        row = Row("ending", name, outcome=outcome)
        self._settle(row, trail, Subject("ending", name))
        row.heat = round(self._sample.endings[name] / self._sample.games, 4) if self._sample.games else None
        return row

    def _around(self, head: Box, kind: Literal["knot", "module"], parts: list[Box]) -> Box:
        """The box that holds a head and the parts after it. A head that only leads to one of them is left out."""
        whole = msgspec.structs.replace(head, kind=kind, rows=[], words=sum(each.words for each in (head, *parts)))
        entry = head.only_leads_to()
        if any(each.id == entry for each in parts):
            whole.parts = sorted(parts, key=lambda each: each.id != entry)
        else:
            whole.parts = [msgspec.structs.replace(head, id=f"{head.id}/", kind="head"), *parts]
        statuses = {each.status for each in whole.parts}
        whole.text = whole.parts[0].text[:_OPENING]
        whole.status = "trap" if "trap" in statuses else statuses.pop() if len(statuses) == 1 else "fine"
        if whole.heat is not None:
            whole.heat = max(whole.heat, *(each.heat or 0 for each in parts))
        return whole


_OPENING = 400
