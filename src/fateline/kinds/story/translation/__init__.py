"""What a translator needs to know of a story's text."""

from fateline.authoring.translating.extraction import Extractor
from fateline.core.campaign import Campaign
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.translation.graph import GraphExtractor
from fateline.kinds.story.translation.program import ProgramExtractor


def extractor_for(campaign: Campaign) -> Extractor:
    rules = campaign.rules
    return ProgramExtractor(campaign, rules.linked) if isinstance(rules, ProgramRules) else GraphExtractor(campaign)
