"""What `diff` knows of a world."""

from collections.abc import Mapping

from fateline.authoring.diffing.declared import DeclaringDiffer
from fateline.authoring.diffing.parts import DocumentPart, PartName, with_renames
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json

_UNORDERED = (
    "unlockedContent", "pool", "buildingLimits", "staffLimits", "products", "staffRequirements", "needs", "conditions",
    "opinions", "preferences",
)  # fmt: skip
"""The lists that a build sorts by id, besides those of bare ids. A rename reorders them."""


class WorldDiffer(DeclaringDiffer):
    def parts(self, campaign: Campaign) -> dict[PartName, DocumentPart]:
        """A map's zones are parts too."""
        parts = super().parts(campaign)
        for (noun, _), part in list(parts.items()):
            for index, zone in enumerate(part.body.pop("zones") if noun == "map" else ()):
                parts["zone", zone.pop("id")] = DocumentPart((*part.trail, "zones", index), zone)
        renames = {name: self.renamed(noun, name) or name for noun, name in parts if campaign is self.old.campaign}
        return {name: part._replace(body=_in_order(part.body, renames)) for name, part in parts.items()}


def _in_order(data: Json, renames: Mapping[str, str], key: str = "") -> Json:
    if isinstance(data, dict):
        # A reference keeps its id under "id", where a rename would not be followed.
        return {"of" if name == "id" else name: _in_order(item, renames, name) for name, item in data.items()}
    if not isinstance(data, list):
        return data
    items = [_in_order(item, renames) for item in data]
    is_unordered = key in _UNORDERED or key.endswith("Ids")
    return sorted(items, key=lambda item: repr(with_renames(item, renames))) if is_unordered else items
