"""Branching stories: nodes, choices, typed variables, chance and endings."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from fateline.core.assets import names_in
from fateline.core.canonical import Json
from fateline.core.findings import Report
from fateline.core.kind import CampaignSource, Kind, Rules
from fateline.core.results import Move
from fateline.core.scene import Scene
from fateline.kinds.story.foreign_formats import FOREIGN_FORMATS
from fateline.kinds.story.rules.vocabulary import EVENTS, PROGRAM_FORMAT, REASONS

if TYPE_CHECKING:
    from fateline.kinds.story.rules.runtime import StoryRules
    from fateline.kinds.story.rules.view import StoryView

_MOVE_HELP = "In a story, pass only `actionId`; an action with an `input` takes your text as `params.text`."
_INSTRUCTIONS = """\
**A story.** Read the text and pick a choice. Stats and earlier choices open and close later ones. A choice that asks
for text takes it as the param `text`."""


class StoryKind(Kind):
    id = "story-graph"
    name = "story"
    label = "Story"
    genre = "branching stories"
    move_help = _MOVE_HELP
    instructions = _INSTRUCTIONS
    version = "1.0.0"
    formats = (2, 3, 4)
    reasons = REASONS
    events = EVENTS

    view = f"{__name__}.rules.view:StoryView"
    yaml = f"{__name__}.yaml:FORMAT"
    languages = {".ink": f"{__name__}.ink.compiler:compile_ink"}
    included_files = {".ink": f"{__name__}.ink.included_files:included_files"}
    editors = {
        ".ink": f"{__name__}.ink_editor.language:LANGUAGE",
        ".yaml": f"{__name__}.yaml_editor:LANGUAGE",
        ".yml": f"{__name__}.yaml_editor:LANGUAGE",
    }
    foreign_formats = FOREIGN_FORMATS
    modules = f"{__name__}.modules:MODULES"
    differ = f"{__name__}.diff:StoryDiffer"
    extractor = f"{__name__}.translation:extractor_for"
    inspector = f"{__name__}.inspection:inspector_for"
    retracer = f"{__name__}.retracing:retrace"
    terminal = f"{__name__}.terminal:run"
    agents = f"{__name__}.agents:SUPPORT"

    def compile(self, source: CampaignSource, report: Report) -> Rules[Any] | None:
        if source.format_version == PROGRAM_FORMAT:
            from fateline.kinds.story.rules.program.runtime import compile_program

            return compile_program(source, report)
        from fateline.kinds.story.rules.runtime import compile_story

        return compile_story(source, report)

    def validate_source(self, document: Mapping[str, Json], rules: Rules[Any], report: Report) -> None:
        from fateline.kinds.story.rules.assertions import read_assertions
        from fateline.kinds.story.rules.program.assertions import read_program_assertions
        from fateline.kinds.story.rules.program.runtime import ProgramRules

        if isinstance(rules, ProgramRules):
            read_program_assertions(document, rules.linked, report)
        else:
            read_assertions(document, cast("StoryRules", rules).story, report)

    def files_in(self, view: "StoryView") -> Collection[str]:
        lasting = (view.stage.background, view.stage.music, view.stage.stylesheet) if view.stage else ()
        return [*names_in(view), *filter(None, lasting)]

    def moves(self, scene: Scene) -> Sequence[Move]:
        return [Move(action.id, None, action.plain_label) for action in scene.actions if action.available]


KIND = StoryKind()
