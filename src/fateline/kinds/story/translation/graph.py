"""The text of a story graph: templates, plurals and the values of enums."""

from collections.abc import Iterator, Mapping

from fateline.authoring.source import SourceMap, SourcePosition
from fateline.authoring.translating.extraction import Extractor, KeyUse, Unit
from fateline.core.canonical import Json, walk_json
from fateline.core.text import VALUE_PREFIX, placeholders
from fateline.kinds.story.translation.templates import explained


class GraphExtractor(Extractor):
    nouns = {**Extractor.nouns, "nodes": "scene", "variables": "stat"}
    keyed_collections = ("variables",)

    @property
    def _variables(self) -> Json:
        return self.campaign.document["campaign"]["content"].get("variables", {})

    def unit(self, key: str, use: KeyUse, position: SourcePosition | None) -> Unit:
        unit = super().unit(key, use, position)
        is_line = use.trail[-1] == "key" and not {"lines", "label"}.isdisjoint(use.trail)
        return explained(unit, is_line, self._count_in(unit.text, use.holder))

    def keyless_units(self, source_map: SourceMap) -> list[Unit]:
        """The values of the enums that a player can see."""
        printed = {name for text in self.texts.values() for name in placeholders(text)}
        printed.update(_printed_by_lines(self.campaign.document["campaign"]))
        owners = {
            value: name
            for name, variable in self._variables.items()
            if variable.get("visible") or name in printed
            for value in variable.get("values", ())
            if value.strip()
        }
        return [Unit(VALUE_PREFIX + value, value, (f'A value of "{name}".',)) for value, name in owners.items()]

    def _count_in(self, text: str, holder: Mapping[str, Json]) -> str | None:
        """The first placeholder that is known to print an integer."""
        for name in placeholders(text):
            value = holder["args"].get(name) if "args" in holder else {"read": f"var.{name}"}
            if isinstance(value, dict) and ("op" in value or self._is_integer(value.get("read", ""))):
                return name
        return None

    def _is_integer(self, field: str) -> bool:
        scope, _, name = field.partition(".")
        return scope in ("turn", "visited") or self._variables.get(name, {}).get("type") == "int"


def _printed_by_lines(data: Json) -> Iterator[str]:
    """The variables that format-3 lines take as arguments."""
    for line in walk_json(data):
        if isinstance(line, dict) and isinstance(line.get("args"), dict):
            for argument in line["args"].values():
                if isinstance(argument, dict) and "read" in argument:
                    yield argument["read"].removeprefix("var.")
