"""Watches a variable of a story graph: a copy of it keeps the value aside, and assertions ask the questions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fateline.content.compilation import compile_document
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json, Trail
from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.desk.examination import NoAnswer, Place
from fateline.kinds.story.prover.budget import Meter
from fateline.kinds.story.prover.graph.model import GraphModel
from fateline.kinds.story.prover.lookouts import ANYWHERE, Lookout, Question, Scope
from fateline.kinds.story.prover.places import ByLine, Locate
from fateline.kinds.story.prover.results import Subject
from fateline.kinds.story.rules.model import Choice, Story, exits
from fateline.kinds.story.rules.renames import SCOPE
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.state import StoryState

_KEPT, _IS_KEPT, _OPENING = "lookout-value", "lookout-has", "lookout-opening"
_OPERATORS = {"==": "equals", "<": "less_than", ">": "greater_than"}


class _Point(NamedTuple):
    """Before one of the effects of a way out of a node, or after the last. With no way, on coming to the node."""

    node: str
    way: Trail | None = None
    effect: int = 0


class GraphLookouts:
    def __init__(self, campaign: Campaign, story: Story, locate: Locate) -> None:
        self._campaign, self._story = campaign, story
        self._lines = ByLine(self._marks(), locate)

    def at(self, place: Place, name: str) -> dict[str, Lookout]:
        """By what each is of, such as `before`. Raises `NoAnswer`."""
        points = [each for each in self._lines.at_or_above(place) if each is not None]
        scoped = (f"{each.node.rpartition(SCOPE)[0]}{SCOPE}{name}" for each in points)
        if (
            name := next((each for each in scoped if each in self._story.variables), name)
        ) not in self._story.variables:
            raise NoAnswer(f"{quoted(name)} is not a variable that this line uses.")
        if not points:
            return {ANYWHERE: self._lookout(name, [_Point(self._story.start_node_id), *self._changes(name)])}
        writing = [each._replace(effect=each.effect + 1) for each in points if self._writes(each, name)]
        firsts = {each[:2]: each for each in reversed(points)}.values()
        # A line may hold a whole choice, with its condition and its effects.
        before = self._lookout(name, [each for each in firsts if each.way is None] or list(firsts))
        lasts = list({each[:2]: each for each in writing}.values())
        return {"before": before, "after": self._lookout(name, lasts)} if writing else {"": before}

    def _lookout(self, name: str, points: list[_Point]) -> Lookout:
        return _Lookout(self._campaign, self._story, name, points)

    def _marks(self) -> Iterator[tuple[Trail, _Point | None]]:
        story = self._story
        yield from (((*CONTENT, "variables", name), None) for name in story.variables)
        yield from (((*CONTENT, "achievements", n), None) for n in range(len(story.achievements)))
        yield from (((*CONTENT, "stats", n), None) for n in range(len(story.stats)))
        yield from ((("assertions", n), None) for n in range(len(self._campaign.document.get("assertions", ()))))
        for node in story.nodes.values():
            trail, here = (*CONTENT, "nodes", node.id), _Point(node.id)
            yield trail, here
            yield from (((*trail, "lines", n), here) for n in range(len(node.lines)))
            for way, at in exits(node):
                parts = ("label", "labelKey", "showWhen", "requirements", "when") if at else ()
                yield from (((*trail, *at, part), here) for part in parts)
                for index in range(len(way.effects)):
                    yield (*trail, *at, "effects", index), _Point(node.id, at, index)

    def _writes(self, point: _Point, name: str) -> bool:
        ways = {at: way for way, at in exits(self._story.nodes[point.node])}
        return point.way is not None and ways[point.way].effects[point.effect].var == name

    def _changes(self, name: str) -> Iterator[_Point]:
        for node in self._story.nodes.values():
            for way, at in exits(node):
                if any(each.var == name for each in way.effects) or (isinstance(way, Choice) and way.input == name):
                    yield _Point(node.id, at, len(way.effects))


class _Lookout(Lookout):
    def __init__(self, campaign: Campaign, story: Story, name: str, points: list[_Point]) -> None:
        super().__init__()
        self._campaign, self._story, self._name, self._points = campaign, story, name, set(points)

    def scope(self) -> Scope:
        variable = self._story.variables[self._name]
        if variable.type == "int":
            return Scope(int, None, *variable.bounds)
        if variable.type == "text":
            return Scope(None)
        return Scope(bool, (False, True)) if variable.type == "bool" else Scope(str, variable.values)

    def asking(self, questions: Sequence[Question], meter: Meter) -> tuple[GraphModel, list[list[Subject]]]:
        document = dict(self._campaign.document)
        content, targets = self._content()
        assertions = [
            {"claim": "reachable", "node": to, "condition": _test(each)} for each in questions for to in targets
        ]
        changes = {
            "formatVersion": 3,
            "assertions": assertions,
            "campaign": document["campaign"] | {"content": content},
        }
        report = Report()
        campaign = compile_document(document | changes, report)
        report.raise_errors()
        assert campaign is not None
        assert isinstance(campaign.rules, StoryRules)
        story = GraphModel(campaign, campaign.rules, meter)
        story.player.observer = self._look
        numbers = iter(range(1, len(assertions) + 1))
        return story, [[Subject("assertion", str(next(numbers))) for _ in targets] for _ in questions]

    def _look(self, state: StoryState) -> None:
        if state.variables.get(_IS_KEPT):
            self.see(state.variables[_KEPT])

    def _content(self) -> tuple[Json, list[str]]:
        """With the nodes that play comes to right after a value is kept."""
        story, content = self._story, self._campaign.document["campaign"]["content"]
        keeping = [{"op": "copy", "var": _KEPT, "from": self._name}, {"op": "set", "var": _IS_KEPT, "value": True}]
        nodes, targets = dict(content["nodes"]), dict[str, None]()
        for node in story.nodes.values():
            for way, at in exits(node):
                size = len(way.effects)
                own = [n for n in range(size + 1) if _Point(node.id, at, n) in self._points]
                for index in (own or [size] * (_Point(way.goto) in self._points))[:1]:
                    nodes[node.id] = _with_effects(nodes[node.id], at, index, keeping)
                    targets[way.goto] = None
        changes: dict[str, Json] = {}
        if _Point(story.start_node_id) in self._points:
            nodes[_OPENING] = {"id": _OPENING, "kind": "auto", "goto": story.start_node_id, "effects": keeping}
            changes = {"startNodeId": _OPENING, "settleLimit": story.settle_limit + 1}
            targets[story.start_node_id] = None
        kept = {
            key: value for key, value in content["variables"][self._name].items() if key not in ("visible", "labelKey")
        }
        variables = content["variables"] | {_KEPT: kept, _IS_KEPT: {"type": "bool", "initial": False}}
        return content | changes | {"nodes": nodes, "variables": variables}, list(targets)


def _with_effects(part: Json, trail: Trail, index: int, effects: list[Json]) -> Json:
    if not trail:
        own = part.get("effects", [])
        return part | {"effects": [*own[:index], *effects, *own[index:]]}
    changed = part.copy()
    changed[trail[0]] = _with_effects(part[trail[0]], trail[1:], index, effects)
    return changed


def _test(question: Question) -> Json:
    is_kept = {"field": f"var.{_IS_KEPT}", "operator": "equals", "value": True}
    if question.test == "any":
        return is_kept
    return {
        "all": [is_kept, {"field": f"var.{_KEPT}", "operator": _OPERATORS[question.test], "value": question.operand}]
    }
