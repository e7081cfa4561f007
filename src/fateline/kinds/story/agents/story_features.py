"""The features that every story has, whether it is a graph or a program."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fateline.agents.encoding import Encoding, Features, log_scaled
from fateline.agents.observation import Observation
from fateline.core.campaign import Campaign
from fateline.kinds.story.rules.view import StoryView


class StoryEncoding(Encoding):
    def __init__(self, campaign: Campaign, choices: Sequence[str], stats: Sequence[str], texts: Iterable[str]) -> None:
        groups = {
            "stat": stats,
            "achievement": sorted(campaign.rules.achievements),
            "text": sorted(set(texts)),
            "open": choices,
            "locked": choices,
            "taken": choices,
        }
        # A story that ends as it opens has no choice, and a space cannot be empty.
        super().__init__(choices or ["none"], ["turn", *(f"{g}:{name}" for g in groups for name in groups[g])])
        at = {group: {name: self.features[f"{group}:{name}"] for name in names} for group, names in groups.items()}
        self._stats, self._achievements, self._texts = at["stat"], at["achievement"], at["text"]
        self._open, self._locked, self._taken = at["open"], at["locked"], list(at["taken"].values())

    def encode(self, observation: Observation, taken: Iterable[int]) -> Features:
        view: StoryView = observation.view
        features = np.zeros(len(self.features), np.float32)
        row: Any = features.data  # Writing single values through a memoryview is several times quicker.
        row[0] = log_scaled(view.turn)
        ones, texts = self._choices_and_stats(observation, row), self._texts
        ones += [self._taken[number] for number in taken]
        ones += [self._achievements[name] for name in view.unlocked_achievements]
        ones += [texts[key] for key in observation.passage_keys if key in texts]
        if (body := observation.data.body.text_key) in texts:
            ones.append(texts[body])
        for position in ones:
            row[position] = 1.0
        return features

    @abstractmethod
    def _choices_and_stats(self, observation: Observation, row: Any) -> list[int]:
        """Write the stats that are numbers into the row, and return the features that are 1."""
