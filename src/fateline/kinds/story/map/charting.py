"""A story's chart with its figures, as the data that the map draws."""

from collections.abc import Callable

from fateline.core.campaign import Campaign
from fateline.core.canonical import Json
from fateline.core.findings import Finding
from fateline.kinds.story.prover.reporting import ProofReport


def chart_data(campaign: Campaign, report: ProofReport, locate: Callable[[Finding], Finding]) -> Json:
    """Plain JSON for `web/map.js`. Its files are named as `locate` names them."""
    return {"title": report.outline.title, "summary": report.summary(), "files": [], "boxes": []}
