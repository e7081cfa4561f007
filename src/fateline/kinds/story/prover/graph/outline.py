"""A story graph's scenes and choices in its author's words."""

from collections.abc import Collection, Iterable

from fateline.core.campaign import Campaign
from fateline.kinds.story.prover.outline import Outline, plain_words
from fateline.kinds.story.prover.results import Subject
from fateline.kinds.story.rules.model import ChoiceNode, EndingNode, TextLine
from fateline.kinds.story.rules.runtime import StoryRules


class GraphOutline(Outline):
    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        assert isinstance(campaign.rules, StoryRules)
        self.story = campaign.rules.story
        self._texts = campaign.texts
        nodes = self.story.nodes.values()
        self.endings = {node.id: node.ending_id for node in nodes if isinstance(node, EndingNode)}
        self.labels = {Subject("node", node.id): self._text(node.text_key, node.lines) for node in nodes}
        for node in nodes:
            for choice in node.choices if isinstance(node, ChoiceNode) else ():
                label = self._text(choice.label_key, [choice.label] if choice.label else [])
                self.labels[Subject("choice", f"{node.id}/{choice.id}")] = label

    def redundant(self, unreachable: Collection[str]) -> set[str]:
        """Those that a compiler made, and whose lines appear elsewhere."""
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
        return plain_words(self._texts.get(line.key) if line.key else line.text or "" for line in lines)
