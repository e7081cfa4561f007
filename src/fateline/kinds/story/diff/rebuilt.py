"""A story that is a graph of scenes in one epoch and a program in the other, which share only the author's names."""

from collections.abc import Iterator

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.parts import SETTING, DocumentPart, PartName
from fateline.authoring.diffing.report import ContentChange, EpochSource, LikelyRename, PinCause, ResumePoint
from fateline.core.campaign import Campaign
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.diff.causes import always, lost_names, resume_point
from fateline.kinds.story.rules.migration import NOT_A_GRAPH
from fateline.kinds.story.rules.model import ChoiceNode
from fateline.kinds.story.rules.program.runtime import ProgramRules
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
        previous = self.old.campaign.rules
        if self._program is None or not isinstance(previous, StoryRules):
            return (resume_point("everywhere", [always(NOT_A_GRAPH)], None),)
        story = previous.story
        authored = [name for name, each in story.variables.items() if not each.internal]
        everywhere = list(lost_names(authored, previous.achievements, self._program.updater.renames))
        menus = (name for name, node in story.nodes.items() if isinstance(node, ChoiceNode) and node.choices)
        return tuple(
            resume_point(
                name, [*everywhere, *_lost_menu(name, self._program)], self.old.location((*CONTENT, "nodes", name))
            )
            for name in menus
        )


def _lost_menu(scene: str, program: ProgramRules) -> Iterator[PinCause]:
    if not menu_of(scene, program.linked, program.updater.renames):
        yield always(f"the choices at which it waits in {quoted(scene)} no longer exist")
