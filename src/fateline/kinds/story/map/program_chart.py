"""The chart of a program: a box for each knot, which holds its stitches, each with an outline of its choices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.core.markup import in_one_line
from fateline.core.templates import GLUE, HARD_SPACE, Template
from fateline.kinds.story.figures.sampling import Sample
from fateline.kinds.story.figures.written import Writing, template_of
from fateline.kinds.story.map.chart import Box, Chart, Locate, Row, Way, WayKind
from fateline.kinds.story.map.weaves import Extent, extents, line_of
from fateline.kinds.story.prover.program.facts import instructions_of
from fateline.kinds.story.prover.program.outline import ProgramOutline
from fateline.kinds.story.prover.program.texts import written
from fateline.kinds.story.prover.reporting import ProofReport
from fateline.kinds.story.prover.results import Subject, WitnessMove
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block
from fateline.kinds.story.rules.program.model import CHOICE, TOP, TOP_NAME
from fateline.kinds.story.value_flow import ValueFlow

_KINDS: dict[type, WayKind] = {model.Tunnel: "tunnel", model.Fork: "thread"}
_LABEL, _CHOICE, _REST = range(3)
"""The order of what stands on one line."""


class ProgramChart(Chart):
    def __init__(
        self, campaign: Campaign, report: ProofReport, locate: Locate, writings: Sequence[Writing], sample: Sample
    ) -> None:
        super().__init__(report, locate, writings, sample)
        assert isinstance(report.outline, ProgramOutline)
        self._outline, self._linked, self._texts = report.outline, report.outline.linked, campaign.texts
        self._ends = self._blocks_that_end()
        leaves = {name: self._box(name) for name in self._linked.program.procedures}
        stitches: dict[str, list[Box]] = defaultdict(list)
        for name in list(leaves):
            if (knot := name.partition(".")[0]) != name and knot in leaves:
                leaves[name].name, leaves[name].kind = name.partition(".")[2], "stitch"
                stitches[knot].append(leaves.pop(name))
        self.start = leaves[TOP].only_leads_to() or TOP
        if self.start != TOP and not any(self.box_at(each.finding.trail) == TOP for each in report.faults):
            del leaves[TOP]
        else:
            self.start = TOP
        self.boxes = [self._around(box, "knot", stitches[n]) if n in stitches else box for n, box in leaves.items()]

    def box_at(self, trail: Trail) -> str | None:
        return str(trail[3]) if trail[2:3] == ("procedures",) and len(trail) > 3 else None

    def passed(self, move: WitnessMove) -> tuple[str, list[str]]:
        blocks = [each for each in move.nodes if isinstance(each, Block)]
        taken = self._linked.choices.get((blocks[0].place or "").removeprefix(CHOICE)) if blocks else None
        label = self._title(taken.offer) if taken and move.choice else move.choice or ""
        procedures = self._linked.program.procedures
        return label, [each.procedure for each in blocks if not procedures[each.procedure].function]

    @cached_property
    def _flow(self) -> ValueFlow:
        return ValueFlow(self._linked, self._texts.table)

    def _blocks_that_end(self) -> set[Block]:
        """A menu that may run out, or a thread, is an ending only where play was seen to stop and nothing else is."""
        linked, proof, optional = self._linked, self.report.proof, self._outline.optional
        by_name: dict[str, list[Block]] = defaultdict(list)
        for block in linked.blocks:
            if name := getattr(block.exit, "ending", None):
                by_name[name].append(block)
        found = set[Block]()
        for name, blocks in by_name.items():
            if (witness := proof.reached.get(subject := Subject("ending", name))) or subject not in optional:
                sure = [each for each in blocks if isinstance(each.exit, model.End) or each in linked.without_choices]
                found.update(sure or [each for each in blocks if witness and each in witness.last.nodes] or blocks[:1])
        return found

    def _box(self, name: str) -> Box:
        program, blocks = self._linked.program, self._outline.facts.blocks[name]
        box = Box(name, name, "function" if program.procedures[name].function else "knot", words=self._words[name])
        self._settle(box, (*CONTENT, "procedures", name), Subject("node", name) if name else None, name)
        if name == TOP:
            box.kind, box.name = "top", PurePath(program.files[0][0]).name if program.files else TOP_NAME
            box.file, box.line = (None, None) if box.file is None else (box.file, 1)
        box.status = "trap" if (name or TOP_NAME) in self._trapped else box.status
        self._fill(box, blocks)
        return box

    def _fill(self, box: Box, blocks: list[Block]) -> None:
        """Goes down the lines. `around` has the choices that the line in hand lies in, each with its extent."""
        spans, around = extents(self._linked, blocks), list[tuple[Row, Extent]]()
        items: list[tuple[int, int, Block, int, Any]] = []
        for block in blocks:
            if block.place and not block.place.startswith(CHOICE):
                items.append((line_of(block), _LABEL, block, 0, None))
            for index, each in enumerate(instructions_of(block)):
                items.append((each.at, _CHOICE if each in spans else _REST, block, index, each))
        items.sort(key=lambda item: item[:2])
        texts: list[tuple[Box | Row, list[str]]] = [(box, [])]
        for line, _, block, index, each in items:
            is_row = each is None or each in spans
            while around and (line >= min(e.end for _, e in around) or (is_row and not around[-1][1].is_nesting)):
                around.pop()
            trail, depth = block.trail_of(index), len(around)
            if is_row:
                row = self._label(block) if each is None else self._choice(each, trail)
                row.depth = depth
                box.rows.append(row)
                texts.append((row, []))
                around += [(row, spans[each])] if each is not None else []
            elif isinstance(each, model.Say):
                texts[-1][1].append(_spelt_out(template_of(each, self._texts)))
            elif (row := self._way_out(block, each, trail)) is not None:  # type: ignore[assignment]
                row.depth = depth
                if box.status == "unreachable" or any(outer.status == "unreachable" for outer, _ in around):
                    row.status = "unreachable"
                last = box.rows[-1] if box.rows else None
                if row.ways and around and last is around[-1][0] and row.status in (last.status, "fine"):
                    last.ways += (way for way in row.ways if way not in last.ways)
                else:
                    box.rows.append(row)
            for outer, _ in around:
                outer.words += self._writings.get(trail, 0) if each is not None else 0
        for spot, lines in texts:
            spot.text = in_one_line(" ".join(lines))

    def _label(self, block: Block) -> Row:
        place = str(block.place)
        row = Row("label", place.rpartition(".")[2], place.rpartition(".")[2])
        self._settle(row, block.trail, Subject("node", place), place)
        return row

    def _choice(self, offer: model.Offer, trail: Trail) -> Row:
        row = Row("choice", self._title(offer), offer.name or "")
        subject = self._outline.choices.get(offer.id) or self._outline.at[self._linked.choices[offer.id].body]
        self._settle(row, trail, subject, CHOICE + offer.id)
        row.needs = None if offer.test is True else self.report.quote(trail) or written(offer.test)
        return row

    def _title(self, offer: model.Offer) -> str:
        if offer.label is None:
            return "(when no choice is left)"
        return in_one_line(_spelt_out(template_of(offer, self._texts))) or "(a blank choice)"

    def _way_out(self, block: Block, instruction: model.Instruction, trail: Trail) -> Row | None:
        name = getattr(instruction, "ending", None) if block in self._ends else None
        if isinstance(instruction, model.Note) and instruction.what == "ending":
            name = instruction.name
        if name is not None:
            row = self._ending(name, self._linked.program.outcomes.get(name, "neutral"), trail)
        elif ways := list(self._ways(block, instruction)):
            row = Row("way", "", ways=ways)
            self._settle(row, trail, None)
        else:
            return None
        if self._status(self._outline.at[block]) == "unreachable":
            row.status, row.witness = "unreachable", None
        return row

    def _ways(self, block: Block, instruction: model.Instruction) -> Iterator[Way]:
        linked, to = self._linked, getattr(instruction, "to", None)
        if isinstance(instruction, model.Call) or not isinstance(to, str | list):
            return
        kind = _KINDS.get(type(instruction), "divert")
        if isinstance(to, list):
            possible = self._flow.diverts(to, block.procedure)
            kind = "variable" if kind == "divert" and to[0] != "->" else kind
        for place in [to] if isinstance(to, str) else filter(possible.__contains__, linked.targets):
            procedure = linked.places[place].procedure
            if not linked.program.procedures[procedure].function:
                choice = linked.choices.get(place.removeprefix(CHOICE)) if place.startswith(CHOICE) else None
                yield Way(
                    procedure, kind, choice.name if choice else "" if place == procedure else place.rpartition(".")[2]
                )


def _spelt_out(template: Template) -> str:
    """With its alternatives much as ink has them, and an ellipsis for a value."""
    parts = (
        part if isinstance(part, str) else f"{{{'|'.join(map(_spelt_out, part.options))}}}" if part.options else "…"
        for part in template
    )
    return "".join(parts).replace(GLUE, "").replace(HARD_SPACE, " ")
