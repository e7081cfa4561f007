"""A story that is a graph of scenes in one epoch and a program in the other, which share only the author's names."""

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.parts import SETTING, DocumentPart, PartName
from fateline.authoring.diffing.report import ContentChange, EpochSource, LikelyRename, ResumePoint
from fateline.core.campaign import Campaign
from fateline.core.epochs import Pinned
from fateline.core.kind import CONTENT
from fateline.kinds.story.diff.causes import Causes
from fateline.kinds.story.diff.trials import Trials
from fateline.kinds.story.rules.migration import NOT_A_GRAPH
from fateline.kinds.story.rules.model import ChoiceNode
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.updates import losses
from fateline.kinds.story.rules.program.updates.from_graph import menu_of
from fateline.kinds.story.rules.runtime import StoryRules

_REBUILT = "it is now a {}, so edits to its text and logic are not listed this once"


class RebuiltDiffer(Differ):
    def __init__(self, old: EpochSource, new: EpochSource) -> None:
        super().__init__(old, new)
        self._program = new.campaign.rules if isinstance(new.campaign.rules, ProgramRules) else None

    def parts(self, campaign: Campaign) -> dict[PartName, DocumentPart]:
        content, parts = campaign.document["campaign"]["content"], self.listing_of(campaign)
        for name, variable in content.get("variables", {}).items():
            if not variable.get("internal"):
                # A graph held truths as numbers where a variable was given both.
                start = int(value) if isinstance(value := variable["initial"], bool) else value
                parts["variable", name] = DocumentPart((*CONTENT, "variables", name), {"start": start})
        for index, name in enumerate(campaign.rules.achievements):
            title = campaign.texts.get(campaign.rules.achievements[name].name_key)
            parts["achievement", name] = DocumentPart((*CONTENT, "achievements", index), {"name": title})
        return parts

    def renamed(self, noun: str, name: str) -> str | None:
        if self._program is None:
            return name
        renames = self._program.updater.renames
        return {"variable": renames.variable, "achievement": renames.achievement}.get(noun, str)(name)

    def compare(self) -> tuple[tuple[ContentChange, ...], tuple[LikelyRename, ...]]:
        changes, undeclared = super().compare()
        note = _REBUILT.format("program" if self._program else "graph of scenes")
        return (ContentChange("changed", SETTING, "format", details=(note,)), *changes), undeclared

    def resume_points(self) -> tuple[ResumePoint, ...]:
        previous, causes = self.old.campaign.rules, Causes(self.new)
        if self._program is None or not isinstance(previous, StoryRules):
            return (causes.point("everywhere", None, [causes.always(Pinned(NOT_A_GRAPH))]),)
        story, renames = previous.story, self._program.updater.renames
        authored = [name for name, each in story.variables.items() if not each.internal]
        everywhere = list(causes.lost_names(authored, previous.achievements, renames))
        trials = Trials(self.old.campaign, self.new.campaign, lambda state: [state.node_id])
        points = []
        for name, node in story.nodes.items():
            if isinstance(node, ChoiceNode) and node.choices:
                lost = [] if menu_of(name, self._program.linked, renames) else [causes.always(losses.menu(name, None))]
                at = self.old.location((*CONTENT, "nodes", name))
                points.append(causes.point(name, at, [*everywhere, *lost], trials, name))
        return tuple(points)
