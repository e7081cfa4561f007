"""What the author's panel shows of a story in play."""

from typing import Any

from fateline.authoring.source import BuiltDocument
from fateline.core.campaign import Campaign
from fateline.desk.inspection import Inspector
from fateline.kinds.story.inspection.graph import GraphInspector
from fateline.kinds.story.inspection.program import ProgramInspector
from fateline.kinds.story.rules.program.runtime import ProgramRules


def inspector_for(built: BuiltDocument, campaign: Campaign) -> Inspector[Any, Any]:
    return (ProgramInspector if isinstance(campaign.rules, ProgramRules) else GraphInspector)(built, campaign)
