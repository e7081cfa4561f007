"""A program's scenes and choices in its author's words."""

from collections.abc import Iterable

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.prover.outline import Outline, plain_words
from fateline.kinds.story.prover.program.facts import Facts
from fateline.kinds.story.prover.results import Subject
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, lineage
from fateline.kinds.story.rules.program.model import CHOICE, TOP_NAME, Instruction, wording_of


class ProgramOutline(Outline):
    """A scene is a knot, a stitch, a label, or text that play comes to only by a condition, a fallback or a return."""

    def __init__(self, campaign: Campaign, facts: Facts) -> None:
        super().__init__(campaign)
        self.linked = linked = facts.linked
        self.trails: dict[Subject, Trail] = {}
        self.choices = {name: Subject("choice", title) for name, title in linked.titles.items()}
        """By the id of its offer."""
        self.shows: dict[Block, list[Subject]] = {}
        """What is reached when play comes to a block. Its knot and stitch are too."""
        self._texts = campaign.texts
        for name, blocks in facts.blocks.items():
            if not linked.program.procedures[name].function:
                self._add(name, blocks, facts)

    def scenes_around(self, block: Block) -> list[Subject]:
        return [Subject("node", name) for name in lineage(block.procedure)]

    def words(self, instructions: Iterable[Instruction]) -> str:
        wordings = filter(None, map(wording_of, instructions))
        return plain_words(self._texts.get(each.key) if each.key else each.text for each in wordings)

    def _add(self, name: str, blocks: list[Block], facts: Facts) -> None:
        if name:
            self._declare(Subject("node", name), (*CONTENT, "procedures", name), self._text_of(blocks[0]))
        folded, apart = set[Block](), set[Block]()
        for block in blocks:
            if isinstance(block.exit, model.Unless | model.Pick) and block not in folded:
                region = facts.region(block, ())
                (apart if region is None else folded).update(facts.onward(block) if region is None else region.blocks)
            elif isinstance(block.exit, model.Tunnel) and block.after is not None:
                apart.add(block.after)
        for block in blocks:
            if (subject := self._subject_of(block, block in apart and block not in folded)) is not None:
                self.shows[block] = [subject]

    def _subject_of(self, block: Block, is_apart: bool) -> Subject | None:
        if block.place is not None and not block.place.startswith(CHOICE):
            return self._declare(Subject("node", block.place), block.trail, self._text_of(block))
        choice = None if block.place is None else self.linked.choices[block.place.removeprefix(CHOICE)]
        if choice is not None and choice.offer.label is not None:
            return self._declare(self.choices[choice.offer.id], choice.trail, self.words([choice.offer]))
        for index, step in enumerate(block.steps if is_apart or choice else ()):
            if isinstance(step, model.Say) and (wording_of(step) or model.Wording()).key:
                line = self.linked.program.where(step.at).rpartition(":")[2]
                subject = Subject("node", f"{block.procedure or TOP_NAME}/{line}")
                return self._declare(subject, block.trail_of(index), self._text_of(block))
        return None

    def _text_of(self, block: Block) -> str:
        return self.words([step for step in block.steps if isinstance(step, model.Say)])

    def _declare(self, subject: Subject, trail: Trail, text: str) -> Subject:
        self.trails.setdefault(subject, trail)
        self.labels.setdefault(subject, text)
        return subject
