"""Branching stories: nodes, choices, typed variables, chance and endings."""

from collections.abc import Sequence

from fateline.core.decoding import decode
from fateline.core.findings import Report
from fateline.core.kind import CONTENT, CampaignSource, Kind
from fateline.core.results import Move
from fateline.core.scene import Scene
from fateline.kinds.story_graph.model import Story
from fateline.kinds.story_graph.renames import read_migrations
from fateline.kinds.story_graph.rules import StoryRules
from fateline.kinds.story_graph.structure import warn_of_structure
from fateline.kinds.story_graph.validation import validate
from fateline.kinds.story_graph.vocabulary import EVENTS, REASONS


class StoryGraph(Kind):
    id = "story-graph"
    version = "1.0.0"
    formats = (2, 3)
    reasons = REASONS
    events = EVENTS

    def compile(self, source: CampaignSource, report: Report) -> StoryRules | None:
        story = decode(source.content, Story, CONTENT, report)
        if story is None:
            return None
        validate(story, source.strings, report, source.format_version)
        migrations = read_migrations(source.migration, source.version, story, report)
        if report.error_count:
            return None
        warn_of_structure(story, report)
        return StoryRules(story, source.strings, migrations)

    def moves(self, scene: Scene) -> Sequence[Move]:
        return [Move(action.id, None, action.label) for action in scene.actions if action.available]


KIND = StoryGraph()
