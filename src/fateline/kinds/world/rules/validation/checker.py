"""The helpers that all of a world's validation uses to report findings."""

from collections.abc import Iterable, Mapping, Sized

from fateline.core.canonical import MAX_INTEGER, Trail
from fateline.core.findings import Report, quoted
from fateline.kinds.world.rules.content import WorldContent
from fateline.kinds.world.rules.validation.shape import CATALOGUES


class Checker:
    """`ids` maps each catalogue to its ids, and `zones` to those of every map's zones."""

    def __init__(self, content: WorldContent, strings: Mapping[str, str], report: Report) -> None:
        self.content, self.strings, self.report = content, strings, report
        self.ids = {name: {entry.id: None for entry in getattr(content, name)} for name in CATALOGUES}
        self.ids["zones"] = {zone.id: None for map_def in content.maps for zone in map_def.zones}

    def refer(self, catalogue: str, name: str, trail: Trail) -> bool:
        noun = catalogue.replace("_", " ").replace("ies", "y").removesuffix("s")
        return self.report.require("unknown_reference", trail, noun, name, self.ids[catalogue])

    def between(
        self, value: int, least: int, trail: Trail, code: str = "invalid_integer", most: int = MAX_INTEGER
    ) -> bool:
        if not least <= value <= most:
            bound = f"at least {least:,}" if value < least else f"at most {most:,}"
            self.report.error(code, trail, f"this must be {bound}, not {value:,}.")
        return least <= value <= most

    def within_limit(self, value: int, limit: int, trail: Trail, what: str = "this") -> bool:
        """Report a value that is valid in itself but exceeds one of the engine's limits."""
        if abs(value) > limit:
            self.report.error("limit_exceeded", trail, f"{what} is {value:,}, and the limit is {limit:,}.")
        return abs(value) <= limit

    def max_length(self, items: Sized, limit: int, trail: Trail) -> bool:
        return self.within_limit(len(items), limit, trail, "the number of these")

    def non_empty(self, items: Sized, trail: Trail, code: str, message: str) -> bool:
        if not len(items):
            self.report.error(code, trail, message)
        return len(items) > 0

    def distinct(self, names: Iterable[str], trail: Trail, field: str = "id") -> None:
        seen = set()
        for index, name in enumerate(names):
            if name in seen:
                self.report.error("duplicate_id", (*trail, index, field), f"{quoted(name)} appears twice.")
            seen.add(name)

    def well_formed(self, name: str, trail: Trail) -> bool:
        if not name or "." in name:
            self.report.error("invalid_id", trail, f"the id {quoted(name)} must not be empty or have a dot in it.")
        return bool(name) and "." not in name
