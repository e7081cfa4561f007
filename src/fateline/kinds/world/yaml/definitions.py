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
    Entry,
    Form,
    Part,
    Site,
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
        "walk": Entry(FLAG, "walkable", "Whether it can be walked on.", True),
        "build": Entry(FLAG, "buildable", "Whether it can be built on.", True),
        "cost": Entry(POSITIVE, "moveCost", "How much a step onto it puts people off. A path is 1.", 3),
    },
)

_NEARBY = Form(
    "an effect on what is nearby",
    {
        "radius": Entry(COUNT, "", "How many cells it reaches; 3 if left out."),
        "looks": Entry(WHOLE, "", "Makes buildings more attractive."),
        "noise": Entry(WHOLE, "", "Makes them less so."),
        "demand": Entry(WHOLE, "", "Added to their score for every guest."),
        "risk": Entry(PERCENT, "", "A percentage added to the chance of their incidents."),
        "drift": Entry(WHOLE, "", "Added each tick to every need of the guests in reach."),
        "buildings": Entry(IDS, "", "Only these buildings."),
        "guests": Entry(IDS, "", "Only these kinds of guest."),
    },
)


def _lower_nearby(items: Any, site: Site) -> Json:
    made: list[Json] = []
    for fields in items:
        for key, metric in (*_NEARBY_METRICS.items(), ("drift", "need_drift")):
            if key in fields:
                inner = site.inside(key, (len(made),), fields.node.place)
                whom = (
                    ("guest", "archetypeIds", "guests")
                    if key == "drift"
                    else ("building", "definitionIds", "buildings")
                )
                target = {"kind": whom[0], whom[1]: sorted(fields[whom[2]]) if whom[2] in fields else None}
                delta = _NEARBY.entries[key].part.lower(fields[key], inner)
                made.append(
                    {"target": target, "metric": metric, "radiusTiles": fields.get("radius", 3), "delta": delta}
                )
    return made


_NEAR = Form(
    "a distance",
    {
        "zones": Entry(IDS, "zoneIds", "From the nearest cell of these.", [], required=True),
        "least": Entry(COUNT, "minimumTiles", "The fewest cells away.", 0),
        "most": Entry(COUNT, "maximumTiles", "The most cells away.", null),
    },
)
_PLACEABLE = {
    **TAGGED,
    "size": Entry(SIZE, "footprint", 'Its width and height, as in "2x1".', {"width": 1, "height": 1}),
    "facing": Entry(
        Part(ListOf(Word(tuple(FACINGS)), or_one=True), lambda ways, site: sorted({FACINGS[way] for way in ways})),
        "allowedRotations",
        "The ways it may face; all four if left out.",
        list(FACINGS.values()),
    ),
    "on": Entry(IDS, "", "It must stand wholly on these terrains."),
    "beside": Entry(IDS, "", "It must touch one of these terrains."),
    "inside": Entry(IDS, "", "It must stand wholly in these zones."),
    "outside": Entry(IDS, "", "It must stay out of these zones."),
    "near": Entry(_NEAR.part, "", "How far it must be from some zones."),
    "nearby": Entry(
        Part(ListOf(_NEARBY.record, or_one=True), _lower_nearby),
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


def _add_rules(fields: Fields, made: Json, site: Site) -> None:
    rules: list[Json] = []
    made["placementRules"] = rules
    for key, (field, rule) in _RULES.items():
        if key in fields:
            inner = site.inside(key, ("placementRules", len(rules), *filter(None, [field])), fields.at(key))
            value = _PLACEABLE[key].part.lower(fields[key], inner)
            rules.append(rule | ({field: value} if field else value))


SCENERY = Form("a piece of scenery", _PLACEABLE, _add_rules)

_BIN = Form(
    "a bin",
    {
        "takes": Entry(IDS, "acceptedIncidentIds", "The kinds of litter that go in it.", [], required=True),
        "holds": Entry(COUNT, "capacity", "How much, each day. Any amount if left out.", null),
    },
)


def _service(fields: Fields, site: Site) -> Json:
    def lowered(key: str, steps: tuple[str, ...], part: Part, default: Json) -> Json:
        return part.lower(fields[key], site.inside(key, steps, fields.at(key))) if key in fields else default

    products, stock = site.source.section("products"), fields.get("stock")
    site.inside("staff", ("staffRequirements",), fields.at("staff"))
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


def _finish_building(fields: Fields, made: Json, site: Site) -> None:
    _add_rules(fields, made, site)
    made.setdefault("entrances", [{"x": (made["footprint"]["width"] - 1) // 2, "y": made["footprint"]["height"]}])
    uses = [*[key for key in _SERVICE_KEYS if key in fields][:1], *(key for key in ("bin", "helps") if key in fields)]
    if len(uses) > 1:
        message = f'a building serves guests, takes litter or helps staff, so it can\'t have "{uses[0]}" too.'
        site.draft.faults.add("invalid_value", fields.key_at(uses[1]), message)
    inner = site.inside("", ("operation",), fields.at(uses[0]) if uses else site.place)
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
        "doors": Entry(
            Part(Positions(), lambda doors, site: list(doors)),
            "entrances",
            "Cells outside it, from its top left. One below if left out.",
        ),
        "cost": Entry(MONEY, "constructionCostCents", "What it costs to build.", 0),
        "upkeep": Entry(MONEY, "operatingCostCentsPerDay", "What it costs each day that it is open.", 0),
        "work": Entry(COUNT, "constructionWork", "The builders' work that it takes. With none, it opens at once.", 0),
        "priority": Entry(WHOLE, "constructionTaskPriority", "How soon builders come to its site.", 3),
        "wear": Entry(SCORE, "initialWear", "Its state of repair when new. At 0 it breaks.", 100),
        "cleanliness": Entry(SCORE, "initialCleanliness", "How clean it is when new.", 100),
        "sells": Entry(IDS, "", "Its products. A service with none is free."),
        "do": Entry(effects("service"), "", 'What each visit does, such as "fun += 400; wear -= 1".'),
        "time": Entry(COUNT, "", f"The ticks that it takes to serve one guest; {_SERVICE_TICKS} if left out."),
        "queue": Entry(COUNT, "", "The longest its queue gets. Any length if left out."),
        "stock": Entry(COUNT, "", "The units it holds of each product. It never runs out if left out."),
        "staff": Entry(counts(), "", "By role, how many must be posted there for it to serve."),
        "bin": Entry(_BIN.part, "", "Makes it take the litter dropped within three cells."),
        "helps": Entry(ids(Word(TASK_TYPES)), "", "While it is open, everyone does 1 more of this work each tick."),
    },
    _finish_building,
)


def _finish_product(fields: Fields, made: Json, site: Site) -> None:
    price = made["price"]["defaultCents"]
    band = made.pop("band", {"min": price // 2, "max": price * 2})
    made["price"] |= {"minimumCents": band["min"], "maximumCents": band["max"]}
    if "litter" in fields:
        site.inside("litter", ("litter",), fields.at("litter"))
    made["litter"] = (
        {"incidentDefinitionId": fields["litter"], "unitsPerService": fields.get("mess", 1)}
        if "litter" in fields
        else None
    )


PRODUCT = Form(
    "a product",
    {
        **TAGGED,
        "price": Entry(MONEY, "price.defaultCents", "What it sells for until the player says otherwise.", 0),
        "prices": Entry(MONEY_SPAN, "band", "What the player may charge. From half the price to double if left out."),
        "cost": Entry(MONEY, "unitCostCents", "What each one sold costs the player.", 0),
        "time": Entry(COUNT, "", "The ticks that it takes to serve, if not the building's."),
        "do": Entry(effects("service"), "effects", 'What buying it does, such as "thirst += 500".', []),
        "litter": Entry(REFERENCE, "", "The incident that each sale leaves at the door."),
        "mess": Entry(POSITIVE, "", "How much of it; 1 if left out."),
    },
    _finish_product,
)


def _finish_role(fields: Fields, made: Json, site: Site) -> None:
    rates = dict(sorted(fields.get("does", {"service": 1}).items()))
    made["supportedTaskKinds"] = list(rates)
    made["workRates"] = [{"taskType": task, "effortPerTick": rate} for task, rate in rates.items()]


ROLE = Form(
    "a staff role",
    {
        **TAGGED,
        "cost": Entry(MONEY, "hireCostCents", "What it costs to hire one.", 0),
        "wage": Entry(MONEY, "wageCentsPerDay", "What one is paid each day.", 0),
        "pace": Entry(POSITIVE, "moveTicksPerTile", "The ticks that one step takes.", 1),
        "does": Entry(counts(TASK_TYPES), "", "Each sort of work, and how much a tick. Service if left out."),
    },
    _finish_role,
)


def _finish_incident(fields: Fields, made: Json, site: Site) -> None:
    products = site.source.section("products")
    is_litter = any(products.section(name).get("litter") == site.id for name in products)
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
        "kind": Entry(
            word("litter", "spill", "breakdown", "fire", "security", "weather", "scripted"),
            "kind",
            "Litter dirties its building every tick. What a product drops is litter if left out.",
        ),
        "severity": Entry(
            word("info", "minor", "major", "critical"), "severity", "How far it puts guests off.", "minor"
        ),
        "if": Entry(CONDITION, "triggerCondition", "What must hold for it to start by itself."),
        "chance": Entry(PERCENT, "rollChanceBasisPoints", 'A percentage each tick. Certain if only "if" is given.'),
        "where": Entry(word("world", "zone", "building"), "rollScope", "It is rolled once for each of these.", "world"),
        "weight": Entry(COUNT, "selectionWeight", "Its odds against others that come up at once."),
        "cooldown": Entry(COUNT, "cooldownTicks", "The ticks from one start until the next in the same place.", 0),
        "lasts": Entry(SPAN, "durationTicks", "The ticks after which it ends by itself.", null),
        "until": Entry(CONDITION, "resolutionCondition", "What ends it.", null),
        "fixed_by": Entry(word(*TASK_TYPES), "resolverTaskType", "The sort of work that ends it."),
        "priority": Entry(WHOLE, "", "How soon staff come: 1 if left out, building is 3, restocking 5, serving 10."),
        "do": Entry(effects("incident"), "onStart", "What it does when it starts by itself.", []),
        "after": Entry(effects("incident"), "onResolve", "What it does when it ends.", []),
    },
    _finish_incident,
)

POLICY = Form(
    "a policy",
    {
        **TAGGED,
        "if": Entry(CONDITION, "availableWhen", "What must hold for it to be enacted.", ALWAYS),
        "cost": Entry(MONEY, "activationCostCents", "What enacting it costs.", 0),
        "repeal_cost": Entry(MONEY, "deactivationCostCents", "What repealing it costs.", 0),
        "do": Entry(effects(), "whileActive", "What it does every tick that it is in force.", []),
    },
)

ACHIEVEMENT = Form(
    "an achievement",
    {
        **TAGGED,
        "when": Entry(CONDITION, "condition", "What unlocks it, tested each tick.", ALWAYS, required=True),
        "hidden": Entry(FLAG, "hidden", "Keeps it secret until it is earned.", False),
    },
    lambda fields, made, site: made.update(scope="profile"),
)
