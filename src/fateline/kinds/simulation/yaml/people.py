"""The forms of the player's start, rivals, characters, places, traits, skills and employers."""

from collections.abc import Mapping

from fateline.authoring.forms import (
    BALANCE,
    COUNT,
    REFERENCE,
    SCORE,
    WORDS,
    Cursor,
    Field,
    FieldType,
    Form,
    many,
    table,
    titled,
    word,
)
from fateline.authoring.shapes import Fields, Text
from fateline.core.canonical import Json
from fateline.kinds.simulation.rules.content import DIMENSIONS
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, LEVELS
from fateline.kinds.simulation.yaml.common import named
from fateline.kinds.simulation.yaml.conditions import CONDITION
from fateline.kinds.simulation.yaml.effects import MODIFIERS

_GROUPS: Mapping[str, tuple[str, ...]] = {
    "career": ("search_for_work", "apply_for_job", "work", "work_overtime", "negotiate_job_terms"),
    "school": ("enroll_course", "attend_class", "study", "withdraw_course"),
    "bank": ("pay_bills", "borrow_money", "repay_debt", "deposit_savings", "invest"),
    "market": ("shop", "sell_item", "maintain_item", "repair_item"),
    "ventures": ("start_project", "work_on_project", "start_business"),
}


def _finish_background(fields: Fields, made: Json, cursor: Cursor) -> None:
    made["startingAttributes"] = dict.fromkeys(ATTRIBUTES, 50) | made.get("startingAttributes", {})
    made |= {"nameKey": cursor.draft.campaign["titleKey"], "descriptionKey": cursor.draft.description_key}


BACKGROUND = Form(
    "a beginning",
    {
        "cash": Field(BALANCE, "startingCashModifierCents", "Money in hand.", 0),
        "attributes": Field(table(SCORE, ATTRIBUTES), "startingAttributes", "Each is 50 if left out."),
        "skills": Field(table(SCORE), "startingSkills", "Each is 0 if left out."),
        "credentials": Field(many(word(*LEVELS)), "startingCredentials", "Levels of education."),
        "traits": Field(many(REFERENCE), "startingTraits", "Ids of traits."),
    },
    _finish_background,
)

START = Form(
    "the start",
    {
        **BACKGROUND.entries,
        "home": Field(REFERENCE, "", "Where the player lives. The first home, if left out."),
        "place": Field(REFERENCE, "", "Where the player is. The first place, if left out."),
        "items": Field(many(REFERENCE), "", "What the player owns."),
    },
    _finish_background,
)


def _finish_rival(fields: Fields, made: Json, cursor: Cursor) -> None:
    made |= {"strategyId": "aggressive", "startingBackgroundId": f"rival.{cursor.id}"}


RIVAL = Form(
    "a rival",
    {
        "name": Field(WORDS, "displayNameKey", "What they are called.", titled),
        **{name: entry._replace(to="") for name, entry in BACKGROUND.entries.items()},
    },
    _finish_rival,
)

_AVAILABILITY = Form(
    "a time and place",
    {
        "place": Field(REFERENCE, "locationId", "Where they can be met."),
        "if": Field(CONDITION, "condition", "When."),
    },
)

CHARACTER = Form(
    "a character",
    {
        **named(),
        "role": Field(FieldType(Text()), "defaultRole", "What they are, for conditions on world.npcs.", "acquaintance"),
        **{name: Field(SCORE, f"initialRelationship.{name}", "On first meeting.", 0) for name in DIMENSIONS},
        "found": Field(many(_AVAILABILITY.type), "availability", "Where and when. Anywhere, if left out."),
    },
)


def _finish_place(fields: Fields, made: Json, cursor: Cursor) -> None:
    listed = [action for name in fields.get("actions", ACTION_TYPES) for action in _GROUPS.get(name, (name,))]
    made["actionTypes"] = list(dict.fromkeys([*listed, "travel"]))
    made.setdefault("connections", [name for name in cursor.source.section("places").written if name != cursor.id])


PLACE = Form(
    "a place",
    {
        **named(),
        "actions": Field(many(word(*_GROUPS, *ACTION_TYPES)), "", "What can be done here. Everything, if left out."),
        "time": Field(COUNT, "travelTimeUnits", "The time that it takes to get here.", 1),
        "to": Field(many(REFERENCE), "connections", "Where one can go from here. Anywhere, if left out."),
        "needs": Field(CONDITION, "unlockedBy", "Keeps it closed until this holds, or until unlock() opens it."),
    },
    _finish_place,
)

TRAIT = Form(
    "a trait",
    {
        **named(),
        "effects": Field(MODIFIERS, "effects", 'What it does, such as "stress += 5".'),
        "conflicts_with": Field(many(REFERENCE), "conflictsWith", "Traits that one person should not have with it."),
    },
)

SKILL = Form(
    "a skill",
    {"name": named()["name"], "decay": Field(COUNT, "decayPerWeek", "Points lost each week.", 0)},
)

EMPLOYER = Form("an employer", {"name": named()["name"], "staff": Field(many(REFERENCE), "npcIds", "Characters.")})
