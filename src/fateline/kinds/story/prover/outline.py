"""A story's scenes and choices in its author's words, for reports and maps."""

import re
from collections.abc import Collection, Iterable

from fateline.core.campaign import Campaign
from fateline.kinds.story.prover.results import Subject

_GLUE_OR_ESCAPE = re.compile(r"<>|\\(.)")


class Outline:
    def __init__(self, campaign: Campaign) -> None:
        self.title = campaign.texts.get(campaign.title_key)
        self.labels: dict[Subject, str] = {}
        """The text of each scene and choice, with its placeholders left in."""
        self.endings: dict[str, str] = {}
        """The scenes that are nothing but an ending, each with its id."""

    def redundant(self, unreachable: Collection[str]) -> set[str]:
        """Those of the unreachable scenes that are not worth reporting."""
        return set()


def plain_words(templates: Iterable[str]) -> str:
    return " ".join(_GLUE_OR_ESCAPE.sub(r"\1", " ".join(templates)).split())
