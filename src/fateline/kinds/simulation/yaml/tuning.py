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
    Cursor,
    Field,
    FieldType,
    Form,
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
        **{name: Field(WHOLE, f"{name}Delta", "Added each week.") for name in DIMENSIONS},
        "of": Field(many(word(*get_args(Category))), "categories", "Which relationships. All, if left out."),
    },
)

RULES = Form(
    "the rules",
    {
        "time": Field(POSITIVE, "weeklyTimeUnits", "The time in a week. 14 if left out."),
        "action_times": Field(table(COUNT, _TUNABLE), "actionTimeCosts", "The time that each action takes."),
        "drift": Field(_BY_NEED, "needDriftPerWeek", "What a week does to each need."),
        "eat": Field(_BY_NEED, "eatNeedDeltas", "What eating does."),
        "rest": Field(_BY_NEED, "restNeedDeltas", "What resting does."),
        "exercise": Field(_BY_NEED, "exerciseNeedDeltas", "What exercise does."),
        "late_fee": Field(PERCENT, "lateFeeBasisPoints", "The percentage added to missed rent."),
        "eviction_stages": Field(many(word(*EVICTION_STAGES)), "evictionStages", "One stage for each missed rent."),
        "raise": Field(PERCENT, "negotiateRaiseBasisPoints", "The percentage that asking for more may bring."),
        "raise_after": Field(COUNT, "weeksBetweenRaises", "Weeks on the same pay before a raise is possible."),
        "work_bonus": Field(WHOLE, "performanceWorkBonus", "Performance gained in a worked week."),
        "idle_rate": Field(FieldType(Number()), "performanceDriftRate", "How fast it drifts otherwise, from 0 to 1."),
        "attendance_weeks": Field(POSITIVE, "attendanceTracking.windowWeeks", "Tracks attendance over this long."),
        "hiring_weeks": Field(POSITIVE, "applicationResolveWeeks", "How long an application takes."),
        "study_per_session": Field(POSITIVE, "studyUnitsPerSession", "What one session of study counts for."),
        "progress_per_session": Field(POSITIVE, "projectProgressPerSession", "What one on a project counts for."),
        "affinity_gain": Field(WHOLE, "socializeAffinityGain", "From spending time with someone."),
        "trust_gain": Field(WHOLE, "socializeTrustGain", "From spending time with someone."),
        "relationship_drift": Field(many(_DRIFT.type), "relationshipDrift", "What a week does to relationships."),
        "strangeness_per_event": Field(WHOLE, "strangenessPerEvent", "What each event adds to strangeness."),
        "empty_plan": Field(word("permit", "forbid"), "emptyPlanPolicy", "Whether a week may pass with no plan."),
        "debt_interest": Field(PERCENT, "debtInterestBasisPoints", "A percentage a week."),
        "savings_interest": Field(PERCENT, "savingsInterestBasisPoints", "A percentage a week."),
        "investment_return": Field(PERCENT, "investmentReturnBasisPoints", "A percentage a week."),
        "borrow_limit": Field(MONEY, "borrowLimitCents", "The most that may be owed."),
        "tie": Field(
            word("goals_win", "failure_wins"), "goalFailurePrecedence", "If a goal is met and failed at once."
        ),
    },
)


def _finish_difficulty(fields: Fields, made: Json, cursor: Cursor) -> None:
    made |= {"id": "chosen", "labelKey": cursor.draft.campaign["titleKey"]}
    made["rivalInformationAccess"] = "enhanced" if fields.get("rivals_search") else "standard"


DIFFICULTY = Form(
    "the difficulty",
    {
        "checks": Field(WHOLE, "checkDifficultyOffset", "Added to the difficulty of every check.", 0),
        "economy": Field(MODIFIERS, "economyModifiers", 'Changes to wages, prices and rent, as in "rent *= 1.1".'),
        "drift": Field(MODIFIERS, "needDriftModifiers", 'Changes to what a week does to needs, as in "stress += 1".'),
        "rivals": Field(MODIFIERS, "rivalStartingAdvantages", "Changes to every rival's starting stats."),
        "rivals_search": Field(FLAG, "", "Rivals look for work themselves, instead of waiting for the player to."),
    },
    _finish_difficulty,
)


def _finish_migration(fields: Fields, made: Json, cursor: Cursor) -> None:
    renamed, removed = fields.section("renamed"), fields.section("removed")
    made["steps"] = [
        *({"op": "remap", "domain": _DOMAINS[name], "map": dict(pairs)} for name, pairs in renamed.items()),
        *({"op": "remove", "domain": _DOMAINS[name], "ids": list(ids)} for name, ids in removed.items()),
        *([{"op": "default", "domain": "housing", "id": fields["new_home"]}] if "new_home" in fields else []),
    ]


MIGRATION_FORM = Form(
    "a migration",
    {
        "from": Field(FieldType(Text()), "fromVersion", "The version whose saves it converts.", "", required=True),
        "renamed": Field(table(table(REFERENCE), tuple(_DOMAINS)), "", "Under jobs, homes and so on, each old: new."),
        "removed": Field(table(many(REFERENCE), tuple(_DOMAINS)), "", "Under jobs, homes and so on, the ids gone."),
        "new_home": Field(REFERENCE, "", "Where those who lived in a removed home go."),
    },
    _finish_migration,
)
