"""Stories written in YAML, or as the same shapes in Python data."""

from fateline.authoring.draft import Draft
from fateline.authoring.shapes import Fields
from fateline.authoring.yaml_format import AttachmentFormat, YamlFormat
from fateline.core.kind import CONTENT
from fateline.kinds.story.yaml.achievements import lower_achievements
from fateline.kinds.story.yaml.assertions import lower_assertions
from fateline.kinds.story.yaml.attachments import ATTACHMENT, lower_attachment
from fateline.kinds.story.yaml.history import History
from fateline.kinds.story.yaml.includes import lower_includes, lower_module
from fateline.kinds.story.yaml.logic import Logic
from fateline.kinds.story.yaml.scenes import Scenes
from fateline.kinds.story.yaml.shape import SHAPE
from fateline.kinds.story.yaml.variables import lower_variables


def _lower(source: Fields, draft: Draft) -> None:
    history = History(draft)
    draft.content["descriptionKey"] = draft.description_key
    logic = Logic(draft, lower_variables(source, draft, history))
    scenes = Scenes(source, logic, history)
    scenes.lower()
    lower_achievements(source, logic, history)
    lower_assertions(source, logic)
    lower_module(source, scenes)
    lower_includes(source, scenes, history)
    scenes.finish()
    history.finish(source)
    if "settle_limit" in source:
        draft.format_version = 3
        draft.content["settleLimit"] = source["settle_limit"]
        draft.mark((*CONTENT, "settleLimit"), source.at("settle_limit"))


FORMAT = YamlFormat(SHAPE, _lower, AttachmentFormat(ATTACHMENT, lower_attachment))
