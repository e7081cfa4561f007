"""The chart of a story graph: a box for each scene that its author wrote, and one for each module."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.conditions import Condition
from fateline.core.kind import CONTENT
from fateline.kinds.story.figures.sampling import Sample
from fateline.kinds.story.figures.written import Writing
from fateline.kinds.story.map.chart import Box, Chart, Locate, Row, Way
from fateline.kinds.story.prover.graph.outline import GraphOutline
from fateline.kinds.story.prover.graph.scenes import Scenes
from fateline.kinds.story.prover.graph.term_building import TermBuilder
from fateline.kinds.story.prover.reporting import ProofReport
from fateline.kinds.story.prover.results import Subject, WitnessMove
from fateline.kinds.story.prover.term_printing import TermPrinter
from fateline.kinds.story.rules.model import Case, Choice, EndingNode, Node, RandomNode, Transition, exits
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.renames import SCOPE
from fateline.kinds.story.rules.terms import TRUE


class GraphChart(Chart):
    def __init__(
        self, campaign: Campaign, report: ProofReport, locate: Locate, writings: Sequence[Writing], sample: Sample
    ) -> None:
        super().__init__(report, locate, writings, sample)
        assert isinstance(report.outline, GraphOutline)
        self._outline, self._nodes = report.outline, report.outline.story.nodes
        story = report.outline.story
        self._scenes, self._terms = Scenes(story, campaign.texts.table), TermBuilder(story)
        self._printer = TermPrinter(self._terms.slots)
        self.start = self._scenes.of(story.start_node_id)
        scenes = {name: self._box(node) for name, node in self._nodes.items() if self._scenes.of(name) == name}
        modules: dict[str, list[Box]] = defaultdict(list)
        for name in list(scenes):
            alias, _, own = name.partition(SCOPE)
            if own and alias in scenes:
                scenes[name].name = own
                modules[alias].append(scenes.pop(name))
        self.boxes = [self._around(box, "module", modules[n]) if n in modules else box for n, box in scenes.items()]

    def box_at(self, trail: Trail) -> str | None:
        return self._scenes.of(str(trail[3])) if trail[2:3] == ("nodes",) and len(trail) > 3 else None

    def passed(self, move: WitnessMove) -> tuple[str, list[str]]:
        menu = move.earlier.nodes[-1] if move.earlier else ""
        label = self._outline.labels.get(Subject("choice", f"{menu}/{move.choice}")) or move.choice or ""
        return label, [self._scenes.of(str(node)) for node in move.nodes]

    def _box(self, node: Node) -> Box:
        trail = (*CONTENT, "nodes", node.id)
        box = Box(node.id, node.id, "scene", words=self._words[node.id], text=self._outline.node_texts[node.id])
        self._settle(box, trail, self._outline.at[node.id], node.id)
        box.status = "trap" if node.id in self._trapped else box.status
        is_ending = isinstance(node, EndingNode)
        box.rows = [self._ending(node.ending_id, node.outcome, trail)] if is_ending else list(self._rows(node, box))  # type: ignore[union-attr]
        return box

    def _rows(self, node: Node, box: Box) -> Iterator[Row]:
        total = sum(each.weight for each in node.transitions) if isinstance(node, RandomNode) else 0
        for way, inside in exits(node):
            trail, (replies, scenes) = (*CONTENT, "nodes", node.id, *inside), self._onward(node.id, way.goto)
            row = Row("way", "", ways=[Way(each) for each in scenes])
            row.text = " ".join(filter(None, (self._outline.node_texts[each] for each in replies)))
            row.words = sum(self._writings.get(at, 0) for at in ((*CONTENT, "nodes", each) for each in replies))
            if isinstance(way, Choice):
                subject = Subject("choice", f"{node.id}/{way.id}")
                row.kind, row.title = "choice", self._outline.labels[subject] or way.id
                row.needs = self._needs(trail, showWhen=way.show_when, requirements=way.requirements)
                row.words += self._writings.get(trail, 0)
                self._settle(row, trail, subject, CHOICE + subject.name)
            else:
                self._settle(row, trail, None)
                is_lost = "unreachable" in (box.status, self._status(self._outline.at[way.goto]))
                row.status = "unreachable" if is_lost else "fine"
                if isinstance(way, Case):
                    row.title, row.needs = "" if way.when else "otherwise", self._needs(trail, when=way.when)
                elif isinstance(way, Transition):
                    row.title = f"{way.weight} in {total}"
            yield row

    def _onward(self, scene: str, goto: str) -> tuple[list[str], list[str]]:
        """The nodes that a build added on a way out of a scene, and the scenes that they lead to."""
        added, scenes = dict[str, None](), dict[str, None]()
        waiting = [goto]
        while waiting:
            name = waiting.pop()
            if name == scene or self._scenes.of(name) != scene:
                scenes[self._scenes.of(name)] = None
            elif name not in added:
                added[name] = None
                waiting += reversed([way.goto for way, _ in exits(self._nodes[name])])
        return list(added), list(scenes)

    def _needs(self, trail: Trail, **conditions: Condition | None) -> str | None:
        """`conditions` are by their keys in the document. A single one is given as its author typed it."""
        if not (given := {key: each for key, each in conditions.items() if each}):
            return None
        if len(given) == 1 and (typed := self.report.quote((*trail, *given))):
            return typed
        test = self._terms.test(Condition(all=tuple(given.values())))
        return None if test is TRUE else self._printer.of(test)
