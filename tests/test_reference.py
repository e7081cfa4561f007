"""docs/reference.md lists every reason code, event and limit that the engine's source has, and no other."""

import ast
import pkgutil
import re

import pytest

from fateline.core.events import CORE_EVENTS
from fateline.core.reasons import CORE_REASONS
from fateline.kinds import KIND_IDS, kind_named
from fateline.kinds.simulation.actions import RESOLVERS
from tests.support import ROOT

PAGE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
PACKAGE = ROOT / "src" / "fateline"
ENGINE = ("core", "kinds", "content", "sessions", "authoring")
REPORTERS = {
    *("error", "warn", "_warn", "require", "add", "fault", "_stop"),
    *("Finding", "InkError", "_Refused", "JsonError", "GameError", "Rejected"),
}
"""The functions and classes that are given a code first."""

LIMITS = {
    "A document, source": "core.canonical: MAX_DOCUMENT_BYTES MAX_NESTING",
    "An integer": "core.canonical: MAX_INTEGER",
    "The weights": "core.rng: MAX_DRAW",
    "Params": "core.inputs: MAX_PARAMS",
    "A seed": "core.inputs: MAX_TEXT",
    "A profile id": "sessions.arguments: MAX_NAME",
    "A game's id": "content.compilation: _MAX_ID",
    "What a kind": "sessions.profiles: MAX_KIND_DATA_BYTES",
    "Combinations": "content.resolution: MAX_COMBINATIONS",
    "Values in": "authoring.reader: MAX_VALUES MAX_REPEATED",
    "An expression": "authoring.expressions: MAX_LENGTH MAX_DEPTH",
    "Faults": "authoring.faults: MAX_FAULTS",
    "Scenes in": "kinds.story_graph.model: SETTLE_LIMIT MAX_SETTLE_LIMIT",
    "Typed text": "kinds.story_graph.model: TEXT_LENGTH MAX_TEXT_LENGTH",
    "Nesting of alternatives": "kinds.story_graph.templates: MAX_NESTING",
    "Nesting of modules": "content.assembly: MAX_INCLUDE_DEPTH",
    "Scenes, variables": "content.composition: MAX_COMPOSED_PARTS",
    "Source, all": "authoring.ink.program: MAX_SOURCE_BYTES",
    "Nesting of braces": "authoring.ink.scanner: MAX_NESTING",
    "Nesting of includes": "authoring.ink: program.MAX_INCLUDE_DEPTH scope.MAX_CALL_DEPTH tunnels.MAX_TUNNEL_DEPTH",
    "Statements": "authoring.ink.scope: MAX_EXPANSION",
    "Steps in": "authoring.ink: tunnels.MAX_TUNNEL_WORK menus.MAX_MENU_WORK",
    "Operators": "authoring.ink.expression_parser: MAX_HEIGHT",
    "One line's": "authoring.ink.ledger: _MAX_SIZE _MAX_HEIGHT",
    "A name": "authoring.ink: program.MAX_NAME operators.MAX_STRING",
    "Entries in a plan": "kinds.simulation.defaults: MAX_PLAN_ENTRIES",
    "Waiting": "kinds.simulation.defaults: MAX_PLAN_ENTRIES",
    "Queued": "kinds.simulation.defaults: MAX_QUEUED_EVENTS",
    "Past jobs": "kinds.simulation.defaults: MAX_JOB_HISTORY",
    "A map's": "kinds.world_graph.limits: MAP_SIDE",
    "Guests": "kinds.world_graph.limits: GUESTS STAFF INCIDENTS",
    "Ticks": "kinds.world_graph.limits: TICKS_PER_ACTION",
    "Offers": "kinds.world_graph.limits: _OFFERS _ROUTE_ENTRIES",
    "Entries in a cat": "kinds.world_graph.limits: CATALOGUE_ENTRIES ARCHETYPES METERS_OF_A_KIND MAPS SCENARIOS",
    "Zones": "kinds.world_graph.limits: ZONES EXITS SCENERY_PLACEMENTS",
    "A building's": "kinds.world_graph.limits: ENTRANCES ADJACENCY_EFFECTS EDGES_FROM_A_CELL",
    "Depth": "kinds.world_graph.limits: CONDITION_DEPTH",
    "A step's": "kinds.world_graph.limits: STEP_COST WEIGHT METER",
}
"""The constants behind each row, by the words that the row starts with."""


def section(heading):
    level = heading.partition(" ")[0]
    return re.split(rf"\n#{{2,{len(level)}}} ", PAGE.partition(f"\n{heading}\n")[2])[0]


@pytest.fixture(scope="module")
def modules():
    files = (path for layer in ENGINE for path in (PACKAGE / layer).rglob("*.py"))
    return {".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_bytes()) for path in files}


def calls(modules, names, within=""):
    """Each call of one of these names whose first argument is written out, with that argument."""
    for node in (node for name, tree in modules.items() if name.startswith(within) for node in ast.walk(tree)):
        is_wanted = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names
        if is_wanted and node.args and isinstance(first := getattr(node.args[0], "value", None), str):
            yield first, node


def test_every_reason_code(modules):
    registered = {*CORE_REASONS, *(code for kind in KIND_IDS for code in kind_named(kind).reasons)}
    reported = {code for code, _ in calls(modules, REPORTERS) if re.fullmatch(r"[a-z]+(_[a-z]+)+", code)}
    listed = set(re.findall(r"`([a-z]+(?:_[a-z]+)+)`", section("## Reason codes"))) - {"delete_save"}
    assert listed | {f"action_{name}" for name in RESOLVERS} == registered | reported


@pytest.mark.parametrize("kind", [None, *KIND_IDS])
def test_every_event_with_its_severity_and_data(modules, kind):
    rows = re.findall(r"^\| (\w+) \|(.*)", section(f"### `kind.{kind}.`" if kind else "### `core.`"), re.MULTILINE)
    entry = re.compile(r"`([\w.]+)`(\*?)(?: \((.*?)\))?")
    listed = {name: (severity, star, keys) for severity, row in rows for name, star, keys in entry.findall(row)}
    assert {name: each[0] for name, each in listed.items()} == (kind_named(kind).events if kind else CORE_EVENTS)
    emitted = calls(modules, {"emit"}, f"kinds.{kind.replace('-', '_')}") if kind else calls(modules, {"core"})
    for name, call in emitted:
        _, star, keys = listed[name]
        assert {each.arg for each in call.keywords} <= set(keys.split(", ")), name
        assert bool(star) == (len(call.args) > 1), name


def constants_of(label):
    module, names = LIMITS[label].split(": ")
    return [f"{module}.{name}" for name in names.split()]


def numbers_in(cell):
    written = re.findall(r"(\d[\d,]*)(?:\^(\d+))?( − 1)?( MB)?", cell)
    return [
        (int(base.replace(",", "")) ** int(power or 1) - bool(less)) * (2**20 if megabytes else 1)
        for base, power, less, megabytes in written
    ]


def test_every_limit_with_its_value(modules):
    rows = re.findall(r"^\| (.*?) \| (\d.*?) \|", section("## Limits"), re.MULTILINE)
    assert len(rows) == len(LIMITS)
    for (what, most), label in zip(rows, LIMITS, strict=True):
        assert what.startswith(label)
        assert numbers_in(most) == [pkgutil.resolve_name(f"fateline.{name}") for name in constants_of(label)], what
    assigned = (
        f"{module}.{ast.unparse(node.targets[0])}"
        for module, tree in modules.items()
        for node in tree.body
        if isinstance(node, ast.Assign)
    )
    declared = {name for name in assigned if re.search(r"\.MAX_|\.limits\.", name)}
    assert declared - {name for label in LIMITS for name in constants_of(label)} == set()
