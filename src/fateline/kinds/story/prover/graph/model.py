"""A story graph, ready to be proven."""

from collections.abc import Collection

from fateline.core.campaign import Campaign
from fateline.core.findings import Report
from fateline.kinds.story.prover.budget import Budget, Meter
from fateline.kinds.story.prover.graph.lowering import GraphLowering
from fateline.kinds.story.prover.graph.outline import GraphOutline
from fateline.kinds.story.prover.graph.playing import GraphPlayer
from fateline.kinds.story.prover.machine import Machine, mark_endless
from fateline.kinds.story.prover.models import Model
from fateline.kinds.story.prover.results import Subject
from fateline.kinds.story.rules.assertions import read_assertions
from fateline.kinds.story.rules.runtime import StoryRules


class GraphModel(Model):
    player: GraphPlayer

    def __init__(self, campaign: Campaign, rules: StoryRules, meter: Meter) -> None:
        """Raises `ContentError` if an assertion is malformed."""
        report = Report()
        self.assertions = read_assertions(campaign.document, rules.story, report)
        report.raise_errors()
        lowering = GraphLowering(rules.story, campaign.texts.table, self.assertions)
        self._machine = lowering.machine
        self.outline = outline = GraphOutline(campaign, lowering, self.assertions)
        self._machine.probes.update(outline.tests)
        self.player = GraphPlayer(campaign, self.assertions, lowering, meter)

    def lower(self, wanted: Collection[Subject], is_endless: bool, budget: Budget) -> Machine:
        mark_endless(self._machine.locations if is_endless else ())
        return self._machine
