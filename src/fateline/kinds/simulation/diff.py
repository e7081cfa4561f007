"""What `diff` knows of a simulation."""

import re
from collections.abc import Iterator
from typing import cast

from fateline.authoring.diffing.declared import DeclaringDiffer
from fateline.authoring.diffing.parts import DocumentPart, PartName
from fateline.authoring.diffing.report import LikelyRename
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json
from fateline.core.findings import quoted
from fateline.core.state import GameState
from fateline.kinds.simulation.agents.samples import sample_weeks
from fateline.kinds.simulation.rules.runtime import SimulationRules
from fateline.kinds.simulation.rules.updates.survey import OWN_COUNTERS, RIVAL, UNLISTED, is_own_flag

_INNER = {"event": ("choices", "id", "choice"), "job": ("terminationRules", "code", "dismissal")}
"""For the things that have parts with ids: the key of their list, the key of the id, and their domain."""
_RENAMED = "renamed parts"


class SimulationDiffer(DeclaringDiffer):
    nouns = {"businesses": "business"}
    domains = {"npc": "character", "event chain": "chain"}

    @classmethod
    def is_authored(cls, collection: str, member_id: str, body: Json) -> bool:
        """Jobs whose source names no employer are filed under a generated one."""
        return (collection, member_id) != ("employers", "-")

    @classmethod
    def source_advice(cls, rename: LikelyRename) -> str:
        if rename.noun in UNLISTED:
            return f'add "{rename.noun}s: {{{rename.new}: {{was: {rename.old}}}}}"'
        return super().source_advice(rename)

    def sample_states(self) -> Iterator[GameState]:
        return sample_weeks(self.old.campaign)

    def parts(self, campaign: Campaign) -> dict[PartName, DocumentPart]:
        """Rivals, and the flags, counters and reputations that the content mentions, are parts too."""
        parts = {name: part._replace(body=_spelled_out(part.body)) for name, part in super().parts(campaign).items()}
        for (noun, name), part in list(parts.items()):
            for index, rival in enumerate(part.body.pop("rivals", ()) if noun == "scenario" else ()):
                background = parts.pop(("background", RIVAL + rival["agentId"]), None)
                body = rival | background.body | {"startingBackgroundId": None} if background else rival
                parts["rival", body.pop("agentId")] = DocumentPart((*part.trail, "rivals", index), body)
            if noun in _INNER and campaign is self.old.campaign:
                self._rename_inner(noun, name, part.body)
        names = cast("SimulationRules", campaign.rules).lineage.names
        for domain in UNLISTED:
            own = (name for name in sorted(names[domain]) if name not in OWN_COUNTERS and not is_own_flag(name))
            parts |= {(domain, name): DocumentPart((), {}) for name in own}
        return parts

    def _rename_inner(self, noun: str, name: str, body: Json) -> None:
        key, field, domain = _INNER[noun]
        for each in body.get(key, ()):
            if (now := self.declared.part(domain, name, each[field])) != each[field]:
                body.setdefault(_RENAMED, []).append(f"{domain} {quoted(now)} was {quoted(each[field])}")
                each[field] = now

    def details(self, old: Json, new: Json) -> Iterator[str]:
        if isinstance(old, dict) and _RENAMED in old:
            yield from old[_RENAMED]
            old = {key: value for key, value in old.items() if key != _RENAMED}
        yield from super().details(old, new)


def _spelled_out(data: Json, key: str = "") -> Json:
    """A body in which each id stands alone, and not inside a path or as a key, so that it can be followed."""
    if key == "startingSkills":
        return [list(entry) for entry in data.items()]
    if isinstance(data, dict):
        return {name: _spelled_out(item, name) for name, item in data.items()}
    if isinstance(data, list):
        return [_spelled_out(item) for item in data]
    return re.split("[.:]", data) if key in ("field", "target") and isinstance(data, str) else data
