"""The forms of terrain, scenery, buildings, products, staff roles, incidents, policies and achievements."""

from typing import Any

from fateline.authoring.forms import (
    COUNT,
    FLAG,
    MONEY,
    PERCENT,
    POSITIVE,
    REFERENCE,
    SCORE,
    WHOLE,
    Cursor,
    Field,
    FieldType,
    Form,
    word,
)
from fateline.authoring.shapes import Fields, ListOf, Word
from fateline.core.canonical import Json
from fateline.kinds.world.rules.content import TASK_TYPES
from fateline.kinds.world.yaml.conditions import ALWAYS, CONDITION
from fateline.kinds.world.yaml.effects import effects
from fateline.kinds.world.yaml.values import IDS, MONEY_SPAN, SIZE, SPAN, TAGGED, Positions, counts, ids, null

FACINGS = {"south": 0, "west": 90, "north": 180, "east": 270}
"""The rotation for each direction that a door on a definition's bottom edge can face."""

_NEARBY_METRICS = {"looks": "attractiveness", "noise": "noise", "demand": "service_demand", "risk": "incident_risk"}
_SERVICE_TICKS = 3
_SERVICE_KEYS = ("sells", "do", "time", "queue", "stock", "staff")

TERRAIN = Form(
    "a terrain",
    {
        **TAGGED,
        "walk": Field(FLAG, "walkable", "Whether it can be walked on.", True),
        "build": Field(FLAG, "buildable", "Whether it can be built on.", True),
        "cost": Field(POSITIVE, "moveCost", "How much a step onto it puts people off. A path is 1.", 3),
    },
)

_NEARBY = Form(
    "an effect on what is nearby",
    {
        "radius": Field(COUNT, "", "How many cells it reaches; 3 if left out."),
        "looks": Field(WHOLE, "", "Makes buildings more attractive."),
        "noise": Field(WHOLE, "", "Makes them less so."),
        "demand": Field(WHOLE, "", "Added to their score for every guest."),
        "risk": Field(PERCENT, "", "A percentage added to the chance of their incidents."),
        "drift": Field(WHOLE, "", "Added each tick to every need of the guests in reach."),
        "buildings": Field(IDS, "", "Only these buildings."),
        "guests": Field(IDS, "", "Only these kinds of guest."),
    },
)


def _lower_nearby(items: Any, cursor: Cursor) -> Json:
    made: list[Json] = []
    for fields in items:
        for key, metric in (*_NEARBY_METRICS.items(), ("drift", "need_drift")):
            if key in fields:
                inner = cursor.inside(key, (len(made),), fields.node.position)
                kind, ids_key = ("guest", "archetypeIds") if key == "drift" else ("building", "definitionIds")
                target = {"kind": kind, ids_key: sorted(fields[f"{kind}s"]) if f"{kind}s" in fields else None}
                delta = _NEARBY.entries[key].type.lower(fields[key], inner)
                made.append(
                    {"target": target, "metric": metric, "radiusTiles": fields.get("radius", 3), "delta": delta}
                )
    return made


_NEAR = Form(
    "a distance",
    {
        "zones": Field(IDS, "zoneIds", "From the nearest cell of these.", [], required=True),
        "least": Field(COUNT, "minimumTiles", "The fewest cells away.", 0),
        "most": Field(COUNT, "maximumTiles", "The most cells away.", null),
    },
)
_PLACEABLE = {
    **TAGGED,
    "size": Field(SIZE, "footprint", 'Its width and height, as in "2x1".', {"width": 1, "height": 1}),
    "facing": Field(
        FieldType(
            ListOf(Word(tuple(FACINGS)), or_one=True), lambda ways, cursor: sorted({FACINGS[way] for way in ways})
        ),
        "allowedRotations",
        "The ways it may face; all four if left out.",
        list(FACINGS.values()),
    ),
    "on": Field(IDS, "", "It must stand wholly on these terrains."),
    "beside": Field(IDS, "", "It must touch one of these terrains."),
    "inside": Field(IDS, "", "It must stand wholly in these zones."),
    "outside": Field(IDS, "", "It must stay out of these zones."),
    "near": Field(_NEAR.type, "", "How far it must be from some zones."),
    "nearby": Field(
        FieldType(ListOf(_NEARBY.record, or_one=True), _lower_nearby),
        "adjacencyEffects",
        "What it does to its surroundings.",
        [],
    ),
}
_RULES: dict[str, tuple[str, Json]] = {
    "on": ("terrainIds", {"kind": "terrain"}),
    "beside": ("terrainIds", {"kind": "adjacent_to_terrain", "minimumEdges": 1}),
    "inside": ("zoneIds", {"kind": "zone", "mode": "inside"}),
    "outside": ("zoneIds", {"kind": "zone", "mode": "outside"}),
    "near": ("", {"kind": "distance_from_zone"}),
}


def _add_rules(fields: Fields, made: Json, cursor: Cursor) -> None:
    rules: list[Json] = []
    made["placementRules"] = rules
    for key, (field, rule) in _RULES.items():
        if key in fields:
            inner = cursor.inside(key, ("placementRules", len(rules), *filter(None, [field])), fields.at(key))
            value = _PLACEABLE[key].type.lower(fields[key], inner)
            rules.append(rule | ({field: value} if field else value))


SCENERY = Form("a piece of scenery", _PLACEABLE, _add_rules)

_BIN = Form(
    "a bin",
    {
        "takes": Field(IDS, "acceptedIncidentIds", "The kinds of litter that go in it.", [], required=True),
        "holds": Field(COUNT, "capacity", "How much, each day. Any amount if left out.", null),
    },
)


def _service(fields: Fields, cursor: Cursor) -> Json:
    def lowered(key: str, steps: tuple[str, ...], field_type: FieldType, default: Json) -> Json:
        return field_type.lower(fields[key], cursor.inside(key, steps, fields.at(key))) if key in fields else default

    products, stock = cursor.source.section("products"), fields.get("stock")
    cursor.inside("staff", ("staffRequirements",), fields.at("staff"))
    return {
        "kind": "service",
        "products": [
            {
                "productId": name,
                "serviceTicks": products.section(name).get("time"),
                "initialUnits": stock,
                "capacity": stock,
                "restockTaskPriority": 5,
            }
            for name in lowered("sells", ("products",), IDS, [])
        ],
        "queueMaxLength": fields.get("queue"),
        "baseServiceTicks": fields.get("time", _SERVICE_TICKS),
        "staffRequirements": [{"roleId": role, "count": n} for role, n in sorted(fields.get("staff", {}).items())],
        "staffingTaskPriority": 10,
        "effects": lowered("do", ("effects",), effects("service"), []),
    }


def _finish_building(fields: Fields, made: Json, cursor: Cursor) -> None:
    _add_rules(fields, made, cursor)
    made.setdefault("entrances", [{"x": (made["footprint"]["width"] - 1) // 2, "y": made["footprint"]["height"]}])
    uses = [*[key for key in _SERVICE_KEYS if key in fields][:1], *(key for key in ("bin", "helps") if key in fields)]
    if len(uses) > 1:
        message = f'a building serves guests, takes litter or helps staff, so it can\'t have "{uses[0]}" too.'
        cursor.draft.faults.add("invalid_value", fields.key_at(uses[1]), message)
    inner = cursor.inside("", ("operation",), fields.at(uses[0]) if uses else cursor.position)
    if "bin" in fields:
        made["operation"] = {"kind": "waste"} | _BIN.lower(fields["bin"], inner)
    elif "helps" in fields:
        made["operation"] = {"kind": "support", "generatedTaskKinds": sorted(set(fields["helps"]))}
    else:
        made["operation"] = _service(fields, inner) if uses else {"kind": "decorative"}


BUILDING = Form(
    "a building",
    {
        **_PLACEABLE,
        "doors": Field(
            FieldType(Positions(), lambda doors, cursor: list(doors)),
            "entrances",
            "Cells outside it, from its top left. One below if left out.",
        ),
        "cost": Field(MONEY, "constructionCostCents", "What it costs to build.", 0),
        "upkeep": Field(MONEY, "operatingCostCentsPerDay", "What it costs each day that it is open.", 0),
        "work": Field(COUNT, "constructionWork", "The builders' work that it takes. With none, it opens at once.", 0),
        "priority": Field(WHOLE, "constructionTaskPriority", "How soon builders come to its site.", 3),
        "wear": Field(SCORE, "initialWear", "Its state of repair when new. At 0 it breaks.", 100),
        "cleanliness": Field(SCORE, "initialCleanliness", "How clean it is when new.", 100),
        "sells": Field(IDS, "", "Its products. A service with none is free."),
        "do": Field(effects("service"), "", 'What each visit does, such as "fun += 400; wear -= 1".'),
        "time": Field(COUNT, "", f"The ticks that it takes to serve one guest; {_SERVICE_TICKS} if left out."),
        "queue": Field(COUNT, "", "The longest its queue gets. Any length if left out."),
        "stock": Field(COUNT, "", "The units it holds of each product. It never runs out if left out."),
        "staff": Field(counts(), "", "By role, how many must be posted there for it to serve."),
        "bin": Field(_BIN.type, "", "Makes it take the litter dropped within three cells."),
        "helps": Field(ids(Word(TASK_TYPES)), "", "While it is open, everyone does 1 more of this work each tick."),
    },
    _finish_building,
)


def _finish_product(fields: Fields, made: Json, cursor: Cursor) -> None:
    price = made["price"]["defaultCents"]
    band = made.pop("band", {"min": price // 2, "max": price * 2})
    made["price"] |= {"minimumCents": band["min"], "maximumCents": band["max"]}
    made["litter"] = None
    if "litter" in fields:
        cursor.inside("litter", ("litter",), fields.at("litter"))
        made["litter"] = {"incidentDefinitionId": fields["litter"], "unitsPerService": fields.get("mess", 1)}


PRODUCT = Form(
    "a product",
    {
        **TAGGED,
        "price": Field(MONEY, "price.defaultCents", "What it sells for until the player says otherwise.", 0),
        "prices": Field(MONEY_SPAN, "band", "What the player may charge. From half the price to double if left out."),
        "cost": Field(MONEY, "unitCostCents", "What each one sold costs the player.", 0),
        "time": Field(COUNT, "", "The ticks that it takes to serve, if not the building's."),
        "do": Field(effects("service"), "effects", 'What buying it does, such as "thirst += 500".', []),
        "litter": Field(REFERENCE, "", "The incident that each sale leaves at the door."),
        "mess": Field(POSITIVE, "", "How much of it; 1 if left out."),
    },
    _finish_product,
)


def _finish_role(fields: Fields, made: Json, cursor: Cursor) -> None:
    rates = dict(sorted(fields.get("does", {"service": 1}).items()))
    made["supportedTaskKinds"] = list(rates)
    made["workRates"] = [{"taskType": task, "effortPerTick": rate} for task, rate in rates.items()]


ROLE = Form(
    "a staff role",
    {
        **TAGGED,
        "cost": Field(MONEY, "hireCostCents", "What it costs to hire one.", 0),
        "wage": Field(MONEY, "wageCentsPerDay", "What one is paid each day.", 0),
        "pace": Field(POSITIVE, "moveTicksPerTile", "The ticks that one step takes.", 1),
        "does": Field(counts(TASK_TYPES), "", "Each sort of work, and how much a tick. Service if left out."),
    },
    _finish_role,
)


def _finish_incident(fields: Fields, made: Json, cursor: Cursor) -> None:
    products = cursor.source.section("products")
    is_litter = any(products.section(name).get("litter") == cursor.id for name in products)
    made.setdefault("kind", "litter" if is_litter else "scripted")
    made.setdefault("resolverTaskType", "clean" if is_litter else None)
    made["resolverTaskPriority"] = fields.get("priority", 1) if made["resolverTaskType"] else None
    rolled = "chance" in fields or "if" in fields
    made.setdefault("triggerCondition", ALWAYS if rolled else None)
    made.setdefault("rollChanceBasisPoints", 10_000 * rolled)
    made.setdefault("selectionWeight", int(rolled))


INCIDENT = Form(
    "an incident",
    {
        **TAGGED,
        "kind": Field(
            word("litter", "spill", "breakdown", "fire", "security", "weather", "scripted"),
            "kind",
            "Litter dirties its building every tick. What a product drops is litter if left out.",
        ),
        "severity": Field(
            word("info", "minor", "major", "critical"), "severity", "How far it puts guests off.", "minor"
        ),
        "if": Field(CONDITION, "triggerCondition", "What must hold for it to start by itself."),
        "chance": Field(PERCENT, "rollChanceBasisPoints", 'A percentage each tick. Certain if only "if" is given.'),
        "where": Field(word("world", "zone", "building"), "rollScope", "It is rolled once for each of these.", "world"),
        "weight": Field(COUNT, "selectionWeight", "Its odds against others that come up at once."),
        "cooldown": Field(COUNT, "cooldownTicks", "The ticks from one start until the next in the same place.", 0),
        "lasts": Field(SPAN, "durationTicks", "The ticks after which it ends by itself.", null),
        "until": Field(CONDITION, "resolutionCondition", "What ends it.", null),
        "fixed_by": Field(word(*TASK_TYPES), "resolverTaskType", "The sort of work that ends it."),
        "priority": Field(WHOLE, "", "How soon staff come: 1 if left out, building is 3, restocking 5, serving 10."),
        "do": Field(effects("incident"), "onStart", "What it does when it starts by itself.", []),
        "after": Field(effects("incident"), "onResolve", "What it does when it ends.", []),
    },
    _finish_incident,
)

POLICY = Form(
    "a policy",
    {
        **TAGGED,
        "if": Field(CONDITION, "availableWhen", "What must hold for it to be enacted.", ALWAYS),
        "cost": Field(MONEY, "activationCostCents", "What enacting it costs.", 0),
        "repeal_cost": Field(MONEY, "deactivationCostCents", "What repealing it costs.", 0),
        "do": Field(effects(), "whileActive", "What it does every tick that it is in force.", []),
    },
)

ACHIEVEMENT = Form(
    "an achievement",
    {
        **TAGGED,
        "when": Field(CONDITION, "condition", "What unlocks it, tested each tick.", ALWAYS, required=True),
        "hidden": Field(FLAG, "hidden", "Keeps it secret until it is earned.", False),
    },
    lambda fields, made, cursor: made.update(scope="profile"),
)
