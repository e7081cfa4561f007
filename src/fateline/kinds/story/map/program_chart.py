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
from fateline.kinds.story.rules.traversal import closure
from fateline.kinds.story.value_flow import ValueFlow

_KINDS: dict[type, WayKind] = {model.Tunnel: "tunnel", model.Fork: "thread"}


class ProgramChart(Chart):
    def __init__(
        self, campaign: Campaign, report: ProofReport, locate: Locate, writings: Sequence[Writing], sample: Sample
    ) -> None:
        super().__init__(report, locate, writings, sample)
        assert isinstance(report.outline, ProgramOutline)
        self._outline, self._linked, self._texts = report.outline, report.outline.linked, campaign.texts
        self._live, self._ends = self._blocks_that_may_be_reached(), self._blocks_that_end()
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

    def _blocks_that_may_be_reached(self) -> set[Block]:
        linked, at, lost = self._linked, self._outline.at, self.report.proof.unreachable
        starts = [linked.start, *linked.entries]
        return closure(starts, lambda block: (each for each in linked.near(block) if at.get(each) not in lost))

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
        texts: list[tuple[Box | Row, list[str]]] = [(box, [])]
        is_gathered = False
        for line, block, index, each in _in_order(blocks):
            is_row, trail = each is None or each in spans, block.trail_of(index)
            while around and (line >= min(e.end for _, e in around) or (is_row and not around[-1][1].is_nesting)):
                is_gathered |= around.pop()[1].is_nesting
            said = _spelt_out(template_of(each, self._texts)) if isinstance(each, model.Say) else ""
            if is_gathered and (said.strip() or (each in spans and spans[each].is_first)):
                box.rows.append(gather := Row("gather", "", depth=len(around)))
                self._settle(gather, trail, None)
                gather.status = "fine" if block in self._live else "unreachable"
                texts.append((gather, []))
            is_gathered &= not (is_row or said.strip())
            if is_row:
                box.rows.append(row := self._label(block) if each is None else self._choice(each, trail))
                row.depth = len(around)
                texts.append((row, []))
                around += [(row, spans[each])] if each is not None else []
            elif (way := self._way_out(block, each, trail)) is not None:
                way.depth, last = len(around), box.rows[-1] if box.rows else None
                if way.ways and around and last is around[-1][0] and way.status in (last.status, "fine"):
                    last.ways += (other for other in way.ways if other not in last.ways)
                else:
                    box.rows.append(way)
            texts[-1][1].append(said)
            for outer, _ in around if each is not None else ():
                outer.words += self._writings.get(trail, 0)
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
        if block not in self._live:
            row.status, row.witness = "unreachable", None
        return row

    def _ways(self, block: Block, instruction: model.Instruction) -> Iterator[Way]:
        to, kind = getattr(instruction, "to", None), _KINDS.get(type(instruction), "divert")
        if isinstance(to, str) and not isinstance(instruction, model.Call):
            onward = self._told_to(to, instruction)
            yield self._way(to, "call" if onward and kind == "divert" else kind)
            yield from (self._way(place, "divert") for place in onward)
        elif isinstance(to, list) and not isinstance(instruction, model.Call):
            for place in self._values[instruction]:
                is_return = self._knot_of(block.procedure) in self._returns[0] and place in self._returns[1]
                yield self._way(place, "return" if is_return else "variable" if kind == "divert" else kind)

    def _way(self, place: str, kind: WayKind) -> Way:
        procedure = self._linked.places[place].procedure
        choice = self._linked.choices.get(place.removeprefix(CHOICE)) if place.startswith(CHOICE) else None
        return Way(procedure, kind, choice.name if choice else "" if place == procedure else place.rpartition(".")[2])

    def _told_to(self, to: str, instruction: model.Instruction) -> list[str]:
        """The places that a divert hands to a knot, and that the knot then goes to."""
        given = (each[1] for each in getattr(instruction, "args", ()) if isinstance(each, list) and each[0] == "->")
        return [place for place in given if place in self._values_by_knot[self._knot_of(to)]]

    def _knot_of(self, place: str) -> str:
        return self._linked.places[place].procedure.partition(".")[0] if place else TOP

    @cached_property
    def _values(self) -> dict[model.Instruction, list[str]]:
        """For each divert through a variable, the places that can come to that variable."""
        linked, procedures = self._linked, self._linked.program.procedures
        tos = ((block, each, getattr(each, "to", None)) for block, each in linked.instructions())
        if not (diverts := [(block, each, to) for block, each, to in tos if isinstance(to, list)]):
            return {}
        flow = ValueFlow(linked, self._texts.table)
        places = [each for each in linked.targets if not procedures[linked.places[each].procedure].function]
        held = ((each, flow.diverts(to, block.procedure)) for block, each, to in diverts)
        return {each: [place for place in places if place in possible] for each, possible in held}

    @cached_property
    def _values_by_knot(self) -> dict[str, set[str]]:
        found = defaultdict[str, set[str]](set)
        for instruction, places in self._values.items():
            found[self._knot_of(self._outline.procedure_of(instruction))].update(places)
        return found

    @cached_property
    def _returns(self) -> tuple[set[str], set[str]]:
        """The knots that are told where to go, and the places. Parameters of one name are not told apart."""
        knots, places = set[str](), set[str]()
        for _, each in self._linked.instructions():
            if isinstance(to := getattr(each, "to", None), str) and (told := self._told_to(to, each)):
                knots.add(self._knot_of(to))
                places.update(told)
        return knots, places


def _in_order(blocks: list[Block]) -> list[tuple[int, Block, int, Any]]:
    """Each instruction, and None for each label, with its line and its place. On one line, labels and choices lead."""
    labelled = (block for block in blocks if block.place and not block.place.startswith(CHOICE))
    items: list[tuple[int, Block, int, Any]] = [(line_of(block), block, 0, None) for block in labelled]
    items += ((each.at, block, index, each) for block in blocks for index, each in enumerate(instructions_of(block)))
    return sorted(items, key=lambda item: (item[0], item[3] is not None, not isinstance(item[3], model.Offer)))


def _spelt_out(template: Template) -> str:
    """With its alternatives much as ink has them, and an ellipsis for a value."""
    parts = (
        part if isinstance(part, str) else f"{{{'|'.join(map(_spelt_out, part.options))}}}" if part.options else "…"
        for part in template
    )
    return "".join(parts).replace(GLUE, "").replace(HARD_SPACE, " ")
