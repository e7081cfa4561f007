"""What `diff` knows of a story, whether it is a graph of scenes or a program."""

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.report import EpochSource, LikelyRename
from fateline.kinds.story.diff.graph import SEPARATOR, GraphDiffer
from fateline.kinds.story.diff.program import ProgramDiffer
from fateline.kinds.story.diff.rebuilt import RebuiltDiffer
from fateline.kinds.story.rules.program.runtime import ProgramRules


class StoryDiffer(Differ):
    @classmethod
    def between(cls, old: EpochSource, new: EpochSource) -> Differ:
        programs = sum(isinstance(side.campaign.rules, ProgramRules) for side in (old, new))
        return (GraphDiffer, RebuiltDiffer, ProgramDiffer)[programs](old, new)

    @classmethod
    def rename_advice(cls, rename: LikelyRename) -> str:
        if not (rename.at and rename.at.line):
            return super().rename_advice(rename)
        if rename.at.file.lower().endswith(".ink"):
            return f'add "# was: {rename.old} now {rename.new}"'
        old, new = (SEPARATOR.split(name)[-1] for name in (rename.old, rename.new))
        return 'declare that under "migrations"' if old == new else f'add "was: {old}"'
