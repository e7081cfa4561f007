"""The forms of what a player can get: jobs, courses, homes, items, projects and businesses."""

from fateline.authoring.conditions import leaf
from fateline.authoring.forms import (
    BALANCE,
    COUNT,
    FLAG,
    MONEY,
    PERCENT,
    POSITIVE,
    REFERENCE,
    SCORE,
    WHOLE,
    WORDS,
    Cursor,
    Field,
    Form,
    word,
)
from fateline.authoring.renames import renamable
from fateline.authoring.shapes import Fields
from fateline.core.canonical import Json
from fateline.kinds.simulation.rules.content import TIERS
from fateline.kinds.simulation.rules.stats import LEVELS
from fateline.kinds.simulation.yaml.common import (
    CHECK,
    FACTORS,
    REQUIREMENT_KEYS,
    REWARD_KEYS,
    add_requirements,
    add_requirements_and_rewards,
    named,
    require,
    requirement,
)
from fateline.kinds.simulation.yaml.conditions import ALWAYS, CONDITION
from fateline.kinds.simulation.yaml.effects import MODIFIERS

ANY_EMPLOYER = "-"
"""The employer of jobs that name none. No author's id starts with a hyphen."""


def _finish_promotion(fields: Fields, made: Json, cursor: Cursor) -> None:
    add_requirements(fields, made, cursor)
    made["contested"] = "chance" in fields


_PROMOTION = Form(
    "a promotion",
    {
        "after": Field(COUNT, "minimumWeeksInRole", "Weeks in the job first.", 8),
        "performance": Field(SCORE, "minimumPerformance", "The performance that it takes.", 70),
        "chance": Field(SCORE, "baseChance", "Makes it contested: the chance each week, if a position is free.", 100),
        "needs": REQUIREMENT_KEYS["needs"],
    },
    _finish_promotion,
)

_DISMISSAL = Form(
    "a reason for dismissal",
    {
        "when": Field(CONDITION, "condition", "Earns a warning each week that it holds.", ALWAYS, required=True),
        "warnings": Field(COUNT, "warningsBeforeTermination", "Warnings before the dismissal.", 2),
        "severance": Field(COUNT, "severanceWeeks", "Weeks of extra pay on leaving."),
        "say": Field(
            WORDS, "messageKey", "What the player is told.", lambda cursor: cursor.text(cursor.id), required=True
        ),
    },
)


def _finish_job(fields: Fields, made: Json, cursor: Cursor) -> None:
    add_requirements(fields, made, cursor)
    made["contested"] = "positions" in fields
    if "employer" in fields:
        require(cursor, "employers", fields["employer"], fields.at("employer"))


JOB = Form(
    "a job",
    {
        **named("titleKey"),
        "pay": Field(MONEY, "compensation.baseWeeklyPayCents", "Pay a week.", 0, required=True),
        "time": Field(COUNT, "schedule.weeklyTimeCost", "The time that a week's work takes.", 8),
        "employer": Field(REFERENCE, "employerId", "Who it is with.", ANY_EMPLOYER),
        "tier": Field(word(*TIERS), "tier", "How far up it is.", "entry"),
        "positions": Field(COUNT, "positionsAvailable", "How many can hold it. Rivals may get there first."),
        "remote": Field(FLAG, "schedule.remoteEligible", "Can be worked from anywhere, with no commute."),
        "overtime": Field(PERCENT, "compensation.overtimeRate", "The percentage that overtime adds.", 2500),
        "bonus": Field(MONEY, "compensation.performanceBonusCents", "Added to a worked week at performance 80."),
        "commission": Field(PERCENT, "compensation.commissionRate", "The percentage added at performance 100."),
        "helped_by": Field(FACTORS, "performance.factors", "Stats, each with its weight in performance."),
        "idle": Field(SCORE, "performance.weeklyDriftToward", "Where performance drifts in weeks not worked.", 0),
        "minimum": Field(SCORE, "performance.minimumAcceptable", "Performance below this earns a warning.", 35),
        "promotions": Field(_PROMOTION.by_id("toJobId"), "promotionPaths", "By the id of the next job."),
        "dismissals": Field(renamable(_DISMISSAL, "code"), "terminationRules", "Other ways to lose it, by id."),
        **REQUIREMENT_KEYS,
    },
    _finish_job,
)

COURSE = Form(
    "a course",
    {
        **named(),
        "cost": Field(MONEY, "tuitionCents", "The fee.", 0),
        "weeks": Field(POSITIVE, "durationWeeks", "How long it runs.", 6),
        "time": Field(COUNT, "weeklyTimeCost", "The time that it takes out of each week.", 2),
        "study": Field(COUNT, "failureRules.minimumStudyUnitsPerWeek", "Sessions of study needed a week.", 0),
        "may_miss": Field(COUNT, "failureRules.maximumMissedSessions", "Classes that may be missed.", 2),
        "attendance": Field(SCORE, "failureRules.minimumAttendanceRatio", "The percentage to attend.", 0),
        "max_stress": Field(SCORE, "failureRules.maximumStress", "More stress than this at the end fails it."),
        "kept": Field(SCORE, "failureRules.progressRetainedOnFailure", "The percentage of study kept for a resit.", 50),
        "seats": Field(COUNT, "seatsAvailable", "How many can take it at once."),
        "credential": Field(word(*LEVELS), "awardsCredential", "What passing it confers."),
        **REQUIREMENT_KEYS,
        **REWARD_KEYS,
    },
    add_requirements_and_rewards,
)

HOME = Form(
    "a home",
    {
        **named(),
        "rent": Field(MONEY, "weeklyCostCents", "Rent a week.", 0),
        "utilities": Field(MONEY, "utilitiesCents", "Bills a week."),
        "transport": Field(MONEY, "transportCents", "Fares a week, unless the player has a working vehicle."),
        "cost": Field(MONEY, "upfrontCostCents", "The cost of moving in.", 0),
        "deposit": Field(MONEY, "depositCents", "Paid on moving in, and never returned."),
        "comfort": Field(SCORE, "comfort", "Half of its quality.", 50),
        "safety": Field(SCORE, "safety", "The other half.", 50),
        "commute": Field(WHOLE, "commuteModifier", "Time added to a week's work.", 0),
        "rest": Field(WHOLE, "energyRecoveryModifier", "The percentage that it adds to resting.", 0),
        "happiness": Field(WHOLE, "happinessModifier", "Added while living here.", 0),
        "health": Field(WHOLE, "healthModifier", "Added while living here.", 0),
        "risk": Field(SCORE, "maintenanceRisk", "The chance of damage each week.", 0),
        "units": Field(COUNT, "unitsAvailable", "How many can live here at once."),
        "landlord": Field(REFERENCE, "landlordNpcId", "A character."),
        **REQUIREMENT_KEYS,
    },
    add_requirements,
)

_UPKEEP = Form(
    "an item's upkeep",
    {
        "every": Field(POSITIVE, "intervalWeeks", "Weeks before it starts to wear.", 6),
        "cost": Field(MONEY, "costCents", "What maintaining it costs.", 0),
        "time": Field(COUNT, "timeCost", "The time that takes.", 1),
        "wear": Field(SCORE, "conditionLossIfSkipped", "Condition lost each week once it is overdue.", 10),
        "breaks": Field(SCORE, "breakageChanceAtZeroCondition", "The chance each week of breaking, once worn out.", 25),
        "check": Field(CHECK.type, "skillCheck", "Maintenance works only if this passes."),
    },
)


def _add_limit(most: int, made: Json, cursor: Cursor) -> None:
    owned = {"collection": "player.inventory", "where": leaf("definitionId", "==", cursor.id)}
    condition = {"count": owned, "operator": "less_than", "value": most}
    key = cursor.text("You have one already." if most == 1 else "You have enough of those.")
    made.setdefault("requirements", []).append(requirement(condition, key))


def _finish_item(fields: Fields, made: Json, cursor: Cursor) -> None:
    add_requirements(fields, made, cursor)
    if "most" in fields:
        _add_limit(
            fields["most"], made, cursor.inside("most", ("requirements", int("needs" in fields)), fields.at("most"))
        )
    made.setdefault("baseResaleValueCents", made["purchasePriceCents"] // 2)
    made |= {"stacking": "refresh", "tags": ["vehicle"] * fields.get("vehicle", False)}
    if "upkeep" in fields:
        inner = cursor.inside("upkeep", ("maintenanceRules", 0), fields.at("upkeep"))
        made["maintenanceRules"] = [_UPKEEP.lower(fields["upkeep"], inner)]


ITEM = Form(
    "an item",
    {
        **named(),
        "cost": Field(MONEY, "purchasePriceCents", "Its price.", 0),
        "resale": Field(MONEY, "baseResaleValueCents", "What it sells for when new. Half its price if left out."),
        "running_cost": Field(MONEY, "weeklyCostCents", "Its cost a week."),
        "effects": Field(MODIFIERS, "effects", 'What it does while it works, such as "happiness += 5".'),
        "most": Field(POSITIVE, "", "How many a player may own before buying stops. The effects of copies add up."),
        "vehicle": Field(FLAG, "", "Saves the fares of any home."),
        "durability": Field(POSITIVE, "durability", "At 200 it wears half as fast as at 100."),
        "upkeep": Field(_UPKEEP.type, "", "Makes it wear out unless maintained."),
        **REQUIREMENT_KEYS,
    },
    _finish_item,
)

PROJECT = Form(
    "a project",
    {
        **named(),
        "cost": Field(MONEY, "startCostCents", "The cost of starting.", 0),
        "sessions": Field(POSITIVE, "requiredUnits", "Sessions of work to finish it.", 5),
        "time": Field(COUNT, "weeklyTimeCost", "The time of one session.", 2),
        **REQUIREMENT_KEYS,
        **REWARD_KEYS,
    },
    add_requirements_and_rewards,
)

BUSINESS = Form(
    "a business",
    {
        **named(),
        "cost": Field(MONEY, "startupCostCents", "The cost of starting.", 0),
        "revenue": Field(MONEY, "weeklyRevenueCents", "Takings a week.", 0, required=True),
        "expenses": Field(MONEY, "weeklyExpensesCents", "Costs a week.", 0),
        "closes_below": Field(BALANCE, "minimumCashCents", "It closes when its own cash is under this.", 0),
        **REQUIREMENT_KEYS,
    },
    add_requirements,
)
