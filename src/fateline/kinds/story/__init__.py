"""Branching stories: nodes, choices, typed variables, chance and endings."""

from collections.abc import Sequence
from typing import Any

from fateline.core.findings import Report
from fateline.core.kind import CampaignSource, Kind, Rules
from fateline.core.results import Move
from fateline.core.scene import Scene
from fateline.kinds.story.rules.vocabulary import EVENTS, REASONS


class StoryKind(Kind):
    id = "story-graph"
    name = "story"
    label = "Story"
    version = "1.0.0"
    formats = (2, 3)
    reasons = REASONS
    events = EVENTS

    terminal = f"{__name__}.terminal:run"

    def compile(self, source: CampaignSource, report: Report) -> Rules[Any] | None:
        from fateline.kinds.story.rules.runtime import compile_story

        return compile_story(source, report)

    def moves(self, scene: Scene) -> Sequence[Move]:
        return [Move(action.id, None, action.label) for action in scene.actions if action.available]


KIND = StoryKind()
