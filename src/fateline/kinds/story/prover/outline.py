"""A story's scenes and choices in its author's words, for reports and maps."""

import re
from collections.abc import Collection, Iterable

from fateline.core.campaign import Campaign
from fateline.kinds.story.prover.results import Subject
from fateline.kinds.story.rules.model import ChoiceNode, EndingNode, TextLine
from fateline.kinds.story.rules.runtime import StoryRules

_GLUE_OR_ESCAPE = re.compile(r"<>|\\(.)")


class Outline:
    def __init__(self, campaign: Campaign) -> None:
        assert isinstance(campaign.rules, StoryRules)
        self.story = campaign.rules.story
        self._texts = campaign.texts
        self.title = self._texts.get(campaign.title_key)
        nodes = self.story.nodes.values()
        self.endings = {node.id: node.ending_id for node in nodes if isinstance(node, EndingNode)}
        self.labels = {Subject("node", node.id): self._text(node.text_key, node.lines) for node in nodes}
        """The text of each scene and choice, with its placeholders left in."""
        for node in nodes:
            for choice in node.choices if isinstance(node, ChoiceNode) else ():
                label = self._text(choice.label_key, [choice.label] if choice.label else [])
                self.labels[Subject("choice", f"{node.id}/{choice.id}")] = label

    def redundant(self, unreachable: Collection[str]) -> set[str]:
        """The unreachable scenes not worth reporting: a compiler made them, and their lines appear elsewhere."""
        nodes = self.story.nodes
        shown = {None, *(line.key for name, node in nodes.items() if name not in unreachable for line in node.lines)}
        return {
            node.id
            for node in (nodes[name] for name in unreachable if "/" in name)
            if node.text_key is None
            and not (isinstance(node, EndingNode) or (isinstance(node, ChoiceNode) and node.choices))
            and shown.issuperset(line.key for line in node.lines)
        }

    def _text(self, key: str | None, lines: Iterable[TextLine]) -> str:
        if key is not None:
            return self._texts.get(key)
        templates = (self._texts.get(line.key) if line.key else line.text or "" for line in lines)
        return " ".join(_GLUE_OR_ESCAPE.sub(r"\1", " ".join(templates)).split())
