"""The numbers that a simulation runs by, its difficulty, and its migration."""

from typing import get_args

from fateline.authoring.forms import (
    COUNT,
    FLAG,
    MONEY,
    PERCENT,
    POSITIVE,
    REFERENCE,
    WHOLE,
    Entry,
    Form,
    Part,
    Site,
    many,
    table,
    word,
)
from fateline.authoring.shapes import Fields, Number, Text
from fateline.core.canonical import Json
from fateline.kinds.simulation.rules.content import DIMENSIONS, EVICTION_STAGES, Category
from fateline.kinds.simulation.rules.defaults import ACTION_TIMES
from fateline.kinds.simulation.rules.stats import NEEDS
from fateline.kinds.simulation.yaml.effects import MODIFIERS

_BY_NEED = table(WHOLE, NEEDS)
_TUNABLE = tuple(name for name, time in ACTION_TIMES.items() if time is not None)
_DOMAINS = {"jobs": "job", "courses": "course", "homes": "housing", "items": "item", "events": "event"}

_DRIFT = Form(
    "a drift",
    {
        **{name: Entry(WHOLE, f"{name}Delta", "Added each week.") for name in DIMENSIONS},
        "of": Entry(many(word(*get_args(Category))), "categories", "Which relationships. All, if left out."),
    },
)

RULES = Form(
    "the rules",
    {
        "time": Entry(POSITIVE, "weeklyTimeUnits", "The time in a week. 14 if left out."),
        "action_times": Entry(table(COUNT, _TUNABLE), "actionTimeCosts", "The time that each action takes."),
        "drift": Entry(_BY_NEED, "needDriftPerWeek", "What a week does to each need."),
        "eat": Entry(_BY_NEED, "eatNeedDeltas", "What eating does."),
        "rest": Entry(_BY_NEED, "restNeedDeltas", "What resting does."),
        "exercise": Entry(_BY_NEED, "exerciseNeedDeltas", "What exercise does."),
        "late_fee": Entry(PERCENT, "lateFeeBasisPoints", "The percentage added to missed rent."),
        "eviction_stages": Entry(many(word(*EVICTION_STAGES)), "evictionStages", "One stage for each missed rent."),
        "raise": Entry(PERCENT, "negotiateRaiseBasisPoints", "The percentage that asking for more may bring."),
        "raise_after": Entry(COUNT, "weeksBetweenRaises", "Weeks on the same pay before a raise is possible."),
        "work_bonus": Entry(WHOLE, "performanceWorkBonus", "Performance gained in a worked week."),
        "idle_rate": Entry(Part(Number()), "performanceDriftRate", "How fast it drifts otherwise, from 0 to 1."),
        "attendance_weeks": Entry(POSITIVE, "attendanceTracking.windowWeeks", "Tracks attendance over this long."),
        "hiring_weeks": Entry(POSITIVE, "applicationResolveWeeks", "How long an application takes."),
        "study_per_session": Entry(POSITIVE, "studyUnitsPerSession", "What one session of study counts for."),
        "progress_per_session": Entry(POSITIVE, "projectProgressPerSession", "What one on a project counts for."),
        "affinity_gain": Entry(WHOLE, "socializeAffinityGain", "From spending time with someone."),
        "trust_gain": Entry(WHOLE, "socializeTrustGain", "From spending time with someone."),
        "relationship_drift": Entry(many(_DRIFT.part), "relationshipDrift", "What a week does to relationships."),
        "strangeness_per_event": Entry(WHOLE, "strangenessPerEvent", "What each event adds to strangeness."),
        "empty_plan": Entry(word("permit", "forbid"), "emptyPlanPolicy", "Whether a week may pass with no plan."),
        "debt_interest": Entry(PERCENT, "debtInterestBasisPoints", "A percentage a week."),
        "savings_interest": Entry(PERCENT, "savingsInterestBasisPoints", "A percentage a week."),
        "investment_return": Entry(PERCENT, "investmentReturnBasisPoints", "A percentage a week."),
        "borrow_limit": Entry(MONEY, "borrowLimitCents", "The most that may be owed."),
        "tie": Entry(
            word("goals_win", "failure_wins"), "goalFailurePrecedence", "If a goal is met and failed at once."
        ),
    },
)


def _finish_difficulty(fields: Fields, made: Json, site: Site) -> None:
    made |= {"id": "chosen", "labelKey": site.draft.campaign["titleKey"]}
    made["rivalInformationAccess"] = "enhanced" if fields.get("rivals_search") else "standard"


DIFFICULTY = Form(
    "the difficulty",
    {
        "checks": Entry(WHOLE, "checkDifficultyOffset", "Added to the difficulty of every check.", 0),
        "economy": Entry(MODIFIERS, "economyModifiers", 'Changes to wages, prices and rent, as in "rent *= 1.1".'),
        "drift": Entry(MODIFIERS, "needDriftModifiers", 'Changes to what a week does to needs, as in "stress += 1".'),
        "rivals": Entry(MODIFIERS, "rivalStartingAdvantages", "Changes to every rival's starting stats."),
        "rivals_search": Entry(FLAG, "", "Rivals look for work themselves, instead of waiting for the player to."),
    },
    _finish_difficulty,
)


def _finish_migration(fields: Fields, made: Json, site: Site) -> None:
    renamed, removed = fields.section("renamed"), fields.section("removed")
    made["steps"] = [
        *({"op": "remap", "domain": _DOMAINS[name], "map": dict(pairs)} for name, pairs in renamed.items()),
        *({"op": "remove", "domain": _DOMAINS[name], "ids": list(ids)} for name, ids in removed.items()),
        *([{"op": "default", "domain": "housing", "id": fields["new_home"]}] if "new_home" in fields else []),
    ]


MIGRATION_FORM = Form(
    "a migration",
    {
        "from": Entry(Part(Text()), "fromVersion", "The version whose saves it converts.", "", required=True),
        "renamed": Entry(table(table(REFERENCE), tuple(_DOMAINS)), "", "Under jobs, homes and so on, each old: new."),
        "removed": Entry(table(many(REFERENCE), tuple(_DOMAINS)), "", "Under jobs, homes and so on, the ids gone."),
        "new_home": Entry(REFERENCE, "", "Where those who lived in a removed home go."),
    },
    _finish_migration,
)
