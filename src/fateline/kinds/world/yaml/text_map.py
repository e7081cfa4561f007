"""Reads a map written as text: one character for each cell, and a legend that says what each stands for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from fateline.authoring.forms import COUNT, FLAG, REFERENCE, Cursor, Field, FieldType, Form, word
from fateline.authoring.shapes import Fields, MapOf, Pattern, Shorthand
from fateline.authoring.source import SourcePosition
from fateline.authoring.tree import Scalar
from fateline.core.canonical import Json
from fateline.kinds.world.rules.content import Footprint, Pos
from fateline.kinds.world.rules.limits import MAP_SIDE
from fateline.kinds.world.rules.tilemap import Box, entrances_of
from fateline.kinds.world.yaml.definitions import FACINGS
from fateline.kinds.world.yaml.values import IDS, NAMED, SPAN, null

# Whether each can be walked on and built on, and what a step costs.
BASE_TERRAIN = {
    "grass": (True, True, 3),
    "sand": (True, True, 3),
    "path": (True, False, 1),
    "water": (False, False, 1),
    "rock": (False, False, 1),
}
_BASE_LEGEND: Mapping[str, Mapping[str, Any]] = {
    ".": {"terrain": "grass"},
    ",": {"terrain": "sand"},
    "=": {"terrain": "path"},
    "~": {"terrain": "water"},
    "#": {"terrain": "rock"},
    "E": {"terrain": "path", "gate": "both"},
}

_SYMBOL = Form(
    "a symbol",
    {
        "terrain": Field(
            REFERENCE, "", "The ground there. Under a building or scenery, the map's commonest if left out."
        ),
        "gate": Field(word("in", "out", "both"), "", "Guests arrive here, leave here, or both."),
        "building": Field(REFERENCE, "", "Draw the character over its whole footprint."),
        "scenery": Field(REFERENCE, "", "Draw the character over its whole footprint."),
        "facing": Field(word(*FACINGS), "", "Which way it faces. Towards a path if left out."),
        "open": Field(FLAG, "", "Whether the building starts open. It does if left out."),
        "zones": Field(IDS, "", "The zones that the cell is in."),
    },
)
LEGEND = FieldType(
    MapOf(Shorthand(_SYMBOL.record, "terrain", "terrain"), Pattern(re.compile(r"\S"), "a single character"))
)
ZONE = Form(
    "a zone",
    {
        **NAMED,
        "x": Field(SPAN, "", 'Its columns, from 0, as in "4..12".'),
        "y": Field(SPAN, "", "Its rows."),
        "on": Field(IDS, "", "Only the cells with these terrains."),
        "reach": Field(COUNT, "serviceRadius", "How many cells outside it staff posted there will go.", 2),
        "holds": Field(COUNT, "maxOccupancy", "With this many guests inside, others choose nothing there.", null),
    },
)


class _Shape(NamedTuple):
    footprint: Footprint
    entrances: tuple[Pos, ...]


class TextMap:
    """Reads a source's `map`. `content` holds the catalogues as they have been lowered."""

    def __init__(self, cursor: Cursor, content: Json) -> None:
        self._cursor, self._content, self._faults = cursor, content, cursor.draft.faults
        self._written = cursor.source.section("legend")
        self._legend: Mapping[str, Mapping[str, Any]] = {**_BASE_LEGEND, **self._written}
        self._code: Scalar = cursor.source.get("map") or Scalar(cursor.position, "E")
        self._rows = self._read_rows()
        self.width, self.height = len(self._rows[0]), len(self._rows)
        self._cells = {(x, y): self._legend.get(c, {}) for y, row in enumerate(self._rows) for x, c in enumerate(row)}
        drawn = Counter(symbol["terrain"] for symbol in self._cells.values() if "terrain" in symbol)
        self._traits = BASE_TERRAIN | {
            t["id"]: (t["walkable"], t["buildable"], t["moveCost"]) for t in content["terrain"]
        }
        self._check_legend()
        buildable = (name for name, _ in drawn.most_common() if self._traits.get(name, (False, False))[1])
        self._default_terrain = next(buildable, "grass")
        self._terrain = {
            cell: name if (name := symbol.get("terrain", "")) in self._traits else self._default_terrain
            for cell, symbol in self._cells.items()
        }

    def _read_rows(self) -> list[str]:
        rows = [line.strip() for line in self._code.text.strip().split("\n")]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        if max(width, len(rows)) > MAP_SIDE:
            self._stop(
                "limit_exceeded",
                self._code.position,
                f"the map is {width} by {len(rows)}, and the limit is {MAP_SIDE} a side.",
            )
        if not width or (self._code.style != "|" and " " in self._code.text):
            self._stop(
                "invalid_value", self._code.position, 'write "map: |", and under it a line for each row of cells.'
            )
        unknown = set[str]()
        for y, row in enumerate(rows):
            if len(row) != width:
                self._faults.add(
                    "invalid_value", self._place(0, y), f"this row is {len(row)} cells wide, and most are {width}."
                )
            for character in set(row).difference(self._legend, self._written.written, unknown):
                unknown.add(character)
                advice = "Every cell needs a character." if character.isspace() else 'Add it under "legend".'
                self._faults.add(
                    "unknown_reference",
                    self._place(row.index(character), y),
                    f'"{character}" is not in the legend. {advice}',
                )
        return [row[:width].ljust(width, ".") for row in rows]

    def _stop(self, code: str, position: SourcePosition, message: str) -> None:
        self._faults.add(code, position, message)
        self._faults.raise_any()

    def _place(self, x: int, y: int) -> SourcePosition:
        """The position in the source file of a cell's character."""
        code = self._code
        if code.style != "|" or code.lines is None or code.position.line is None:
            return code.position
        blank_lines = code.text.count("\n", 0, len(code.text) - len(code.text.lstrip()))
        line = code.position.line + 1 + blank_lines + y
        written = code.lines[line - 1]
        return code.position._replace(line=line, column=len(written) - len(written.lstrip()) + x + 1)

    def _check_legend(self) -> None:
        sections = {"building": "buildings", "scenery": "scenery", "zones": "zones"}
        known = {"terrain": self._traits} | {key: self._cursor.source.section(s).written for key, s in sections.items()}
        for symbol in self._written.values():
            for key, names in known.items():
                for name in symbol.get(key, ()) if key == "zones" else filter(None, [symbol.get(key)]):
                    if name not in names:
                        meant = next((other for other in ("building", "scenery") if name in known[other]), None)
                        advice = f' Write "{{{meant}: {name}}}".' if meant else self._faults.suggest(name, names)
                        message = f'no {key.removesuffix("s")} "{name}".{advice}'
                        self._faults.add("unknown_reference", symbol.at(key), message)

    def map_entry(self, cursor: Cursor) -> Json:
        """The entry for `maps`, without its id and text."""
        default = Counter(self._terrain.values()).most_common(1)[0][0]
        gates = {}
        for key, ways in (("spawnPoints", ("in", "both")), ("exits", ("out", "both"))):
            cells = [cell for cell, symbol in self._cells.items() if symbol.get("gate") in ways]
            for index, cell in enumerate(cells):
                cursor.inside(key, (key, index), self._place(*cell))
            gates[key] = [{"x": x, "y": y} for x, y in cells]
        zones = self._cursor.source.section("zones")
        made = ZONE.by_id().lower(zones, replace(cursor, name="").inside("zones", ("zones",), zones.node.position))
        return gates | {
            "width": self.width,
            "height": self.height,
            "defaultTerrainId": default,
            "terrainOverrides": [
                {"position": {"x": x, "y": y}, "terrainId": name}
                for (x, y), name in self._terrain.items()
                if name != default
            ],
            "topology": {"kind": "orthogonal_grid"},
            "zones": [zone | {"cells": self._zone_cells(zone["id"], zones.section(zone["id"]))} for zone in made],
            "tags": [],
        }

    def _zone_cells(self, name: str, zone: Fields) -> Json:
        (left, right), (top, bottom) = zone.get("x", (0, self.width)), zone.get("y", (0, self.height))
        bounded, terrains = not zone.keys().isdisjoint(("x", "y", "on")), zone.get("on", self._traits)
        for index, terrain in enumerate(zone.get("on", ())):
            self._faults.require("unknown_reference", zone["on"].at(index), "terrain", terrain, self._traits)
        return [
            {"x": x, "y": y}
            for (x, y), symbol in self._cells.items()
            if name in symbol.get("zones", ())
            or (bounded and left <= x <= right and top <= y <= bottom and self._terrain[x, y] in terrains)
        ]

    def placements(self, key: str, catalogue: str, cursor: Cursor) -> Json:
        """The buildings or the scenery, in reading order."""
        definitions = {entry["id"]: entry for entry in self._content[catalogue]}
        made: list[Json] = []
        claimed: set[tuple[int, int]] = set()
        for (x, y), symbol in self._cells.items():
            if (definition := definitions.get(symbol.get(key))) is None or (x, y) in claimed:
                continue
            ways = list(self._fitting_rotations(definition, x, y, claimed))
            if not ways:
                size = "{width}x{height}".format(**definition["footprint"])
                message = (
                    f'"{definition["id"]}" is {size}. Draw "{self._rows[y][x]}" over all of it, a way it may face.'
                )
                self._faults.add("invalid_value", self._place(x, y), message)
                claimed.update(cell for cell, other in self._cells.items() if other is symbol)
                continue
            _, rotation, cells = min(ways)
            claimed.update(cells)
            cursor.inside("", (len(made),), self._place(x, y))
            opening = {"open": symbol.get("open", True)} if key == "building" else {}
            made.append({"definitionId": definition["id"], "x": x, "y": y, "rotation": rotation} | opening)
        return made

    def _fitting_rotations(
        self, definition: Json, x: int, y: int, claimed: set[tuple[int, int]]
    ) -> Iterator[tuple[int, int, list[tuple[int, int]]]]:
        """Each rotation that fits what is drawn: the cost of the step to its door, the rotation, and its cells."""
        symbol = self._cells[x, y]
        shape = _Shape(
            Footprint(**definition["footprint"]), tuple(Pos(**door) for door in definition.get("entrances", ()))
        )
        for rotation in [FACINGS[symbol["facing"]]] if "facing" in symbol else definition["allowedRotations"]:
            box = Box.of(shape, x, y, rotation)
            if box.width > self.width or box.height > self.height:
                continue
            cells = [(x + across, y + down) for down in range(box.height) for across in range(box.width)]
            if all(self._cells.get(cell) is symbol and cell not in claimed for cell in cells):
                doors = [(door.x, door.y) for door in entrances_of(shape, x, y, rotation)]
                clear = [
                    self._traits[self._terrain[d]]
                    for d in doors
                    if d in self._cells and "building" not in self._cells[d]
                ]
                yield min((cost for walkable, _, cost in clear if walkable), default=2**53), rotation, cells

    def base_terrain_used(self) -> set[str]:
        """The built-in terrains that are drawn."""
        return BASE_TERRAIN.keys() & self._terrain.values()
