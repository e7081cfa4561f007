"""The keys that many of a simulation's definitions share: a name, requirements, rewards and checks."""

from fateline.authoring.forms import COUNT, REFERENCE, SCORE, WORDS, Cursor, Field, FieldType, Form, blank, titled, word
from fateline.authoring.shapes import Fields, MapOf, Number, Text
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json
from fateline.core.reasons import CORE_PREFIX
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS
from fateline.kinds.simulation.yaml.conditions import CONDITION, lower_condition
from fateline.kinds.simulation.yaml.effects import DEFAULT_WEEKS, STATEMENTS, lower_rewards
from fateline.kinds.simulation.yaml.names import STATS

_UNMET = "requirement_unmet"
_SOURCES = {"skill": "skill", "reputation": "reputation", "affinity": "relationship", "has": "item", "home": "housing"}
_SECTIONS = {"skill": "skills", "affinity": "characters", "has": "items"}


def named(name_to: str = "nameKey") -> dict[str, Field]:
    return {
        "name": Field(WORDS, name_to, "What the player sees it as. Made from its id if left out.", titled),
        "text": Field(WORDS, "descriptionKey", "A sentence or two about it.", blank),
    }


REQUIREMENT_KEYS = {
    "needs": Field(CONDITION, "", "What the player must have or be first."),
    "locked": Field(FieldType(Text()), "", "Says what is missing, when that does not hold."),
}
REWARD_KEYS = {
    "do": Field(FieldType(STATEMENTS), "", 'What it brings, such as "cash += 50; skill.cooking += 5".'),
    "lasts": Field(COUNT, "", f"For how many weeks its changes to needs and prices last. {DEFAULT_WEEKS} if left out."),
}


def requirement(condition: Json, message_key: str) -> Json:
    return {"condition": condition, "failureCode": _UNMET, "messageKey": message_key}


def add_requirements(fields: Fields, made: Json, cursor: Cursor) -> None:
    if "needs" in fields:
        condition = lower_condition(fields["needs"], cursor.inside("needs", ("requirements", 0), fields.at("needs")))
        key = CORE_PREFIX + _UNMET
        if "locked" in fields:
            key = cursor.inside("locked", ("requirements", 0, "messageKey"), fields.at("locked")).text(fields["locked"])
        made["requirements"] = [requirement(condition, key)]


def lower_do(fields: Fields, cursor: Cursor, *, of_event: bool = False) -> dict[str, Json]:
    inner = cursor.inside("do", ("rewards",), fields.at("do"))
    return lower_rewards(fields.get("do", ()), inner, fields.get("lasts", DEFAULT_WEEKS), of_event=of_event)


def add_requirements_and_rewards(fields: Fields, made: Json, cursor: Cursor) -> None:
    add_requirements(fields, made, cursor)
    made.update(lower_do(fields, cursor))


def require(cursor: Cursor, section: str, name: str, position: SourcePosition) -> None:
    known = cursor.source.section(section).written
    cursor.draft.faults.require("dangling_reference", position, section.removesuffix("s"), name, known)


def _finish_check(fields: Fields, made: Json, cursor: Cursor) -> None:
    if "skill" in fields:
        require(cursor, "skills", fields["skill"], fields.at("skill"))


def _factors(weights: Fields, cursor: Cursor) -> Json:
    factors = []
    for name, weight in weights.items():
        group, _, key = name.partition(".")
        if name in STATS:
            factors.append({"source": "need" if name in NEEDS else "attribute", "key": name, "weight": weight})
        elif group in _SOURCES and key:
            if group in _SECTIONS:
                require(cursor, _SECTIONS[group], key, weights.key_at(name))
            factors.append({"source": _SOURCES[group], "key": key, "weight": weight})
        else:
            message = f'"{name}" is not a need, an attribute, or one of {", ".join(f"{each}.ID" for each in _SOURCES)}.'
            cursor.draft.faults.add(
                "invalid_value", weights.key_at(name), message + cursor.draft.faults.suggest(name, STATS)
            )
    return factors


FACTORS = FieldType(MapOf(Number()), _factors)

CHECK = Form(
    "a check",
    {
        "skill": Field(REFERENCE, "skill", "The skill that helps."),
        "attribute": Field(word(*ATTRIBUTES), "attribute", "The attribute that helps."),
        "difficulty": Field(SCORE, "difficulty", "Someone whose stat equals this passes half the time.", 50),
        "helped_by": Field(FACTORS, "modifiers", "Further stats, each with the percentage that one point adds."),
        "critical_by": Field(COUNT, "criticalSuccessMargin", "The margin that makes a success critical."),
        "disaster_by": Field(COUNT, "criticalFailureMargin", "The margin that makes a failure a disaster."),
    },
    _finish_check,
)
