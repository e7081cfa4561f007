"""What an editor is told of stories and packs in YAML."""

from fateline.desk.yaml.language import PACK, YamlLanguage
from fateline.kinds.story.yaml_editor.index import StoryIndex
from fateline.kinds.story.yaml_editor.stories import modules_in

LANGUAGE = YamlLanguage(("story", PACK), StoryIndex, modules_in)
