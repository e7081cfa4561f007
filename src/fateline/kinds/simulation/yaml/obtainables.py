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
    Entry,
    Form,
    Site,
    word,
)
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


def _finish_promotion(fields: Fields, made: Json, site: Site) -> None:
    add_requirements(fields, made, site)
    made["contested"] = "chance" in fields


_PROMOTION = Form(
    "a promotion",
    {
        "after": Entry(COUNT, "minimumWeeksInRole", "Weeks in the job first.", 8),
        "performance": Entry(SCORE, "minimumPerformance", "The performance that it takes.", 70),
        "chance": Entry(SCORE, "baseChance", "Makes it contested: the chance each week, if a position is free.", 100),
        "needs": REQUIREMENT_KEYS["needs"],
    },
    _finish_promotion,
)

_DISMISSAL = Form(
    "a reason for dismissal",
    {
        "when": Entry(CONDITION, "condition", "Earns a warning each week that it holds.", ALWAYS, required=True),
        "warnings": Entry(COUNT, "warningsBeforeTermination", "Warnings before the dismissal.", 2),
        "severance": Entry(COUNT, "severanceWeeks", "Weeks of extra pay on leaving."),
        "say": Entry(WORDS, "messageKey", "What the player is told.", lambda site: site.text(site.id), required=True),
    },
)


def _finish_job(fields: Fields, made: Json, site: Site) -> None:
    add_requirements(fields, made, site)
    made["contested"] = "positions" in fields
    if "employer" in fields:
        require(site, "employers", fields["employer"], fields.at("employer"))


JOB = Form(
    "a job",
    {
        **named("titleKey"),
        "pay": Entry(MONEY, "compensation.baseWeeklyPayCents", "Pay a week.", 0, required=True),
        "time": Entry(COUNT, "schedule.weeklyTimeCost", "The time that a week's work takes.", 8),
        "employer": Entry(REFERENCE, "employerId", "Who it is with.", ANY_EMPLOYER),
        "tier": Entry(word(*TIERS), "tier", "How far up it is.", "entry"),
        "positions": Entry(COUNT, "positionsAvailable", "How many can hold it. Rivals may get there first."),
        "remote": Entry(FLAG, "schedule.remoteEligible", "Can be worked from anywhere, with no commute."),
        "overtime": Entry(PERCENT, "compensation.overtimeRate", "The percentage that overtime adds.", 2500),
        "bonus": Entry(MONEY, "compensation.performanceBonusCents", "Added to a worked week at performance 80."),
        "commission": Entry(PERCENT, "compensation.commissionRate", "The percentage added at performance 100."),
        "helped_by": Entry(FACTORS, "performance.factors", "Stats, each with its weight in performance."),
        "idle": Entry(SCORE, "performance.weeklyDriftToward", "Where performance drifts in weeks not worked.", 0),
        "minimum": Entry(SCORE, "performance.minimumAcceptable", "Performance below this earns a warning.", 35),
        "promotions": Entry(_PROMOTION.by_id("toJobId"), "promotionPaths", "By the id of the next job."),
        "dismissals": Entry(_DISMISSAL.by_id("code"), "terminationRules", "Other ways to lose it, by id."),
        **REQUIREMENT_KEYS,
    },
    _finish_job,
)

COURSE = Form(
    "a course",
    {
        **named(),
        "cost": Entry(MONEY, "tuitionCents", "The fee.", 0),
        "weeks": Entry(POSITIVE, "durationWeeks", "How long it runs.", 6),
        "time": Entry(COUNT, "weeklyTimeCost", "The time that it takes out of each week.", 2),
        "study": Entry(COUNT, "failureRules.minimumStudyUnitsPerWeek", "Sessions of study needed a week.", 0),
        "may_miss": Entry(COUNT, "failureRules.maximumMissedSessions", "Classes that may be missed.", 2),
        "attendance": Entry(SCORE, "failureRules.minimumAttendanceRatio", "The percentage to attend.", 0),
        "max_stress": Entry(SCORE, "failureRules.maximumStress", "More stress than this at the end fails it."),
        "kept": Entry(SCORE, "failureRules.progressRetainedOnFailure", "The percentage of study kept for a resit.", 50),
        "seats": Entry(COUNT, "seatsAvailable", "How many can take it at once."),
        "credential": Entry(word(*LEVELS), "awardsCredential", "What passing it confers."),
        **REQUIREMENT_KEYS,
        **REWARD_KEYS,
    },
    add_requirements_and_rewards,
)

HOME = Form(
    "a home",
    {
        **named(),
        "rent": Entry(MONEY, "weeklyCostCents", "Rent a week.", 0),
        "utilities": Entry(MONEY, "utilitiesCents", "Bills a week."),
        "transport": Entry(MONEY, "transportCents", "Fares a week, unless the player has a working vehicle."),
        "cost": Entry(MONEY, "upfrontCostCents", "The cost of moving in.", 0),
        "deposit": Entry(MONEY, "depositCents", "Paid on moving in, and never returned."),
        "comfort": Entry(SCORE, "comfort", "Half of its quality.", 50),
        "safety": Entry(SCORE, "safety", "The other half.", 50),
        "commute": Entry(WHOLE, "commuteModifier", "Time added to a week's work.", 0),
        "rest": Entry(WHOLE, "energyRecoveryModifier", "The percentage that it adds to resting.", 0),
        "happiness": Entry(WHOLE, "happinessModifier", "Added while living here.", 0),
        "health": Entry(WHOLE, "healthModifier", "Added while living here.", 0),
        "risk": Entry(SCORE, "maintenanceRisk", "The chance of damage each week.", 0),
        "units": Entry(COUNT, "unitsAvailable", "How many can live here at once."),
        "landlord": Entry(REFERENCE, "landlordNpcId", "A character."),
        **REQUIREMENT_KEYS,
    },
    add_requirements,
)

_UPKEEP = Form(
    "an item's upkeep",
    {
        "every": Entry(POSITIVE, "intervalWeeks", "Weeks before it starts to wear.", 6),
        "cost": Entry(MONEY, "costCents", "What maintaining it costs.", 0),
        "time": Entry(COUNT, "timeCost", "The time that takes.", 1),
        "wear": Entry(SCORE, "conditionLossIfSkipped", "Condition lost each week once it is overdue.", 10),
        "breaks": Entry(SCORE, "breakageChanceAtZeroCondition", "The chance each week of breaking, once worn out.", 25),
        "check": Entry(CHECK.part, "skillCheck", "Maintenance works only if this passes."),
    },
)


def _add_limit(most: int, made: Json, site: Site) -> None:
    owned = {"collection": "player.inventory", "where": leaf("definitionId", "==", site.id)}
    condition = {"count": owned, "operator": "less_than", "value": most}
    key = site.text("You have one already." if most == 1 else "You have enough of those.")
    made.setdefault("requirements", []).append(requirement(condition, key))


def _finish_item(fields: Fields, made: Json, site: Site) -> None:
    add_requirements(fields, made, site)
    if "most" in fields:
        _add_limit(
            fields["most"], made, site.inside("most", ("requirements", int("needs" in fields)), fields.at("most"))
        )
    made.setdefault("baseResaleValueCents", made["purchasePriceCents"] // 2)
    made |= {"stacking": "refresh", "tags": ["vehicle"] * fields.get("vehicle", False)}
    if "upkeep" in fields:
        inner = site.inside("upkeep", ("maintenanceRules", 0), fields.at("upkeep"))
        made["maintenanceRules"] = [_UPKEEP.lower(fields["upkeep"], inner)]


ITEM = Form(
    "an item",
    {
        **named(),
        "cost": Entry(MONEY, "purchasePriceCents", "Its price.", 0),
        "resale": Entry(MONEY, "baseResaleValueCents", "What it sells for when new. Half its price if left out."),
        "running_cost": Entry(MONEY, "weeklyCostCents", "Its cost a week."),
        "effects": Entry(MODIFIERS, "effects", 'What it does while it works, such as "happiness += 5".'),
        "most": Entry(POSITIVE, "", "How many a player may own before buying stops. The effects of copies add up."),
        "vehicle": Entry(FLAG, "", "Saves the fares of any home."),
        "durability": Entry(POSITIVE, "durability", "At 200 it wears half as fast as at 100."),
        "upkeep": Entry(_UPKEEP.part, "", "Makes it wear out unless maintained."),
        **REQUIREMENT_KEYS,
    },
    _finish_item,
)

PROJECT = Form(
    "a project",
    {
        **named(),
        "cost": Entry(MONEY, "startCostCents", "The cost of starting.", 0),
        "sessions": Entry(POSITIVE, "requiredUnits", "Sessions of work to finish it.", 5),
        "time": Entry(COUNT, "weeklyTimeCost", "The time of one session.", 2),
        **REQUIREMENT_KEYS,
        **REWARD_KEYS,
    },
    add_requirements_and_rewards,
)

BUSINESS = Form(
    "a business",
    {
        **named(),
        "cost": Entry(MONEY, "startupCostCents", "The cost of starting.", 0),
        "revenue": Entry(MONEY, "weeklyRevenueCents", "Takings a week.", 0, required=True),
        "expenses": Entry(MONEY, "weeklyExpensesCents", "Costs a week.", 0),
        "closes_below": Entry(BALANCE, "minimumCashCents", "It closes when its own cash is under this.", 0),
        **REQUIREMENT_KEYS,
    },
    add_requirements,
)
