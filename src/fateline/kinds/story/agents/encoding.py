"""A story: an action for each choice id, and features for what is on the page and what the reader has chosen."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from fateline.agents.encoding import Encoding, Features, log_scaled
from fateline.agents.observation import Observation
from fateline.core.campaign import Campaign
from fateline.core.results import Move
from fateline.kinds.story.agents.program_encoding import ProgramEncoding
from fateline.kinds.story.agents.scaling import scaled
from fateline.kinds.story.rules.model import Story, Variable
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.view import StoryView


def story_encoding(campaign: Campaign, opening: Observation) -> Encoding:
    rules = campaign.rules
    return ProgramEncoding(campaign, rules.linked) if isinstance(rules, ProgramRules) else GraphEncoding(campaign)


class GraphEncoding(Encoding):
    def __init__(self, campaign: Campaign) -> None:
        rules = campaign.rules
        assert isinstance(rules, StoryRules)
        story = rules.story
        choices = sorted({choice for node in rules.graph.nodes.values() for choice in node.options})
        stats = {name: each for name, each in sorted(story.variables.items()) if each.visible and each.type != "text"}
        groups = {
            "stat": [feature for name, variable in stats.items() for feature in _stat_features(name, variable)],
            "achievement": sorted(rules.achievements),
            "text": sorted(set(_text_keys(story))),
            "open": choices,
            "locked": choices,
            "taken": choices,
        }
        # A story that ends as it opens has no choice, and a space cannot be empty.
        super().__init__(choices or ["none"], ["turn", *(f"{g}:{name}" for g in groups for name in groups[g])])
        at = {group: {name: self.features[f"{group}:{name}"] for name in names} for group, names in groups.items()}
        self._stats, self._achievements, self._texts = at["stat"], at["achievement"], at["text"]
        self._open, self._locked, self._taken = at["open"], at["locked"], list(at["taken"].values())
        self._moves = [Move(choice) for choice in choices]

    def offered(self, observation: Observation) -> Mapping[int, Move]:
        index, moves = self.actions, self._moves
        return {(number := index[action.id]): moves[number] for action in observation.data.actions if action.available}

    def encode(self, observation: Observation, taken: Iterable[int]) -> Features:
        view: StoryView = observation.view
        features = np.zeros(len(self.features), np.float32)
        row: Any = features.data  # Writing single values through a memoryview is several times quicker.
        row[0] = log_scaled(view.turn)
        ones = [self._taken[number] for number in taken]
        ones += [(self._open if action.available else self._locked)[action.id] for action in observation.data.actions]
        ones += [self._achievements[name] for name in view.unlocked_achievements]
        texts = self._texts
        ones += [texts[key] for key in observation.passage_keys if key in texts]
        if (body := observation.data.body.text_key) in texts:
            ones.append(texts[body])
        for stat in view.stats:
            if stat.values is not None:
                ones.append(self._stats[f"{stat.var}={stat.value}"])
            elif not isinstance(stat.value, str):
                row[self._stats[stat.var]] = scaled(stat.value, stat.min, stat.max)
        for position in ones:
            row[position] = 1.0
        return features


def _stat_features(name: str, variable: Variable) -> list[str]:
    return [name] if variable.values is None else [f"{name}={value}" for value in variable.values]


def _text_keys(story: Story) -> Iterator[str]:
    for node in story.nodes.values():
        yield from filter(None, (node.text_key, *(line.key for line in node.lines)))
