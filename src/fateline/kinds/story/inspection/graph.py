"""The variables and the sources of a story that is a graph of scenes."""

import math
import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from fateline.core.kind import CONTENT
from fateline.core.text import Line
from fateline.desk.examination import Place
from fateline.desk.inspection import Inspector, PlayedTurn, Section, Variable, literal
from fateline.kinds.story.inspection.keys import keys_in
from fateline.kinds.story.rules.model import ChoiceNode
from fateline.kinds.story.rules.renames import SCOPE
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.state import StoryState

_WORD = re.compile(r"\w+")
_KEY = re.compile(r"""\b(?:text|reply)["']?\s*:""")
_BLOCK_HEADER = re.compile(r":\s+[|>][-+\d]{0,2}\s*(?:#.*)?$")


class GraphInspector(Inspector[StoryRules, StoryState]):
    def sections(self) -> list[Section]:
        scenes = [self._section(name) for name in self.rules.story.nodes if "." not in name]
        return [each for each in scenes if each.place]

    def variables(self, rules: StoryRules, state: StoryState) -> list[Variable]:
        found = []
        for name, declared in rules.story.variables.items():
            if not declared.internal:
                value, place = state.variables[name], self.place_at((*CONTENT, "variables", name))
                found.append(Variable(name, value if declared.type == "enum" else literal(value), "", place))
        visited = ((self._section(name), count) for name, count in state.visited.items() if ".." not in name)
        return found + [Variable(at.name, str(count), "", at.place, is_count=True) for at, count in visited]

    def section_at(self, rules: StoryRules, state: StoryState) -> Section:
        return self._section(state.node_id)

    def choices(self, rules: StoryRules, state: StoryState) -> dict[str, Place]:
        node = self.rules.story.nodes.get(state.node_id)
        listed = enumerate(node.choices if isinstance(node, ChoiceNode) else ())
        places = {each.id: self.place_at((*CONTENT, "nodes", state.node_id, "choices", n)) for n, each in listed}
        return {name: place for name, place in places.items() if place}

    def passages(self, lines: Sequence[Line], turn: PlayedTurn | None) -> list[list[Place]]:
        return [self.places_of(keys_in(line)) for line in lines]

    def extent(self, place: Place, source: Sequence[str], paragraph: str) -> range:
        """A text goes on for as long as it is indented further than its key. Its paragraphs are told by their words."""
        written = dict(enumerate(source, 1))
        first = place.line
        key = next((n for n in range(first, 0, -1) if _KEY.search(written.get(n, ""))), first)
        depth = _depth_of(written.get(key, ""))
        rest = takewhile(lambda n: _depth_of(written[n]) > depth, range(first + 1, len(source) + 1))
        text = [*([] if _BLOCK_HEADER.search(written.get(first, "")) else [first]), *rest]
        runs = [list(run) for has_words, run in groupby(text, lambda n: bool(written.get(n, "").strip())) if has_words]
        shown = set(_WORD.findall(paragraph))

        def likeness(run: list[int]) -> float:
            words = {word for n in run for word in _WORD.findall(written.get(n, ""))}
            return len(shown & words) / (len(shown | words) or 1)

        best = max(runs or [[first]], key=likeness)
        return range(best[0], best[-1] + 1)

    def _section(self, name: str) -> Section:
        return Section(name, self.place_at((*CONTENT, "nodes", name)), f"node:{name}" if SCOPE in name else None)


def _depth_of(line: str) -> float:
    """A blank line ends nothing."""
    return len(line) - len(line.lstrip()) if line.strip() else math.inf
