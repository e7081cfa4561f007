"""The forms of events, chains, offers and headlines."""

from fateline.authoring.forms import (
    COUNT,
    FLAG,
    MONEY,
    POSITIVE,
    REFERENCE,
    WORDS,
    Cursor,
    Field,
    FieldType,
    Form,
    titled,
    word,
)
from fateline.authoring.renames import renamable
from fateline.authoring.shapes import Fields, Text
from fateline.core.canonical import Json
from fateline.kinds.simulation.yaml.common import (
    CHECK,
    REQUIREMENT_KEYS,
    REWARD_KEYS,
    add_requirements,
    lower_do,
    named,
)
from fateline.kinds.simulation.yaml.conditions import ALWAYS, CONDITION

_TONES = ("neutral", "positive", "negative", "absurd")
_DEGREES = {
    "success": "success",
    "failure": "failure",
    "critical": "critical",
    "partial": "partial",
    "disaster": "critical_failure",
}
_OFFERED = {
    "job": "job_offer",
    "promotion": "promotion",
    "course": "course_place",
    "home": "housing",
    "business": "business",
    "meet": "social",
}

_RESULT = {
    "say": Field(FieldType(Text()), "", "What the week's report says came of it."),
    "tone": Field(word(*_TONES), "", "How that is shown."),
    **REWARD_KEYS,
}


def _outcome(fields: Fields, cursor: Cursor) -> Json:
    outcome = lower_do(fields, cursor, of_event=True)
    if "say" in fields:
        key = cursor.inside("say", ("messages", 0), fields.at("say")).text(fields["say"])
        outcome["messages"] = [{"key": key, "visible": True, "tone": fields.get("tone", "neutral")}]
    return outcome


def _add_outcome(fields: Fields, made: Json, cursor: Cursor) -> None:
    made["outcome"] = _outcome(fields, cursor.inside("", ("outcome",), cursor.position))


_OUTCOME = Form("an outcome", _RESULT, _add_outcome)
_CHANCE = Form(
    "an outcome",
    {
        "weight": Field(POSITIVE, "weight", "How likely it is, against the others.", 1),
        "if": Field(CONDITION, "condition", "Leaves it out unless this holds."),
        **_RESULT,
    },
    _add_outcome,
)


def _finish_choice(fields: Fields, made: Json, cursor: Cursor) -> None:
    add_requirements(fields, made, cursor)
    degrees, plain = [key for key in _DEGREES if key in fields], [key for key in _RESULT if key in fields]
    if bool(degrees) + bool(plain) + ("chance" in fields) > 1:
        cursor.fault(
            "invalid_content", 'a choice has "say" and "do", or "success" and "failure", or "chance": one form.'
        )
    if bool(degrees) != ("check" in fields) and fields.is_valid:
        cursor.fault("invalid_content", '"check" goes with "success" and "failure".')
    outcomes: list[Json] = made.setdefault("outcomes", [])
    for form, entries, names in ((_OUTCOME, fields, degrees), (_CHANCE, fields.section("chance"), None)):
        for name in entries if names is None else names:
            outcome = form.lower(entries[name], cursor.inside(name, ("outcomes", len(outcomes)), entries.key_at(name)))
            outcomes.append(outcome if names is None else outcome | {"onDegree": [_DEGREES[name]]})
    if not outcomes:
        outcomes.append(_OUTCOME.lower(fields, cursor.inside("", ("outcomes", 0), cursor.position)))


_CHOICE = Form(
    "a choice",
    {
        "text": Field(WORDS, "labelKey", "What the player reads.", titled, required=True),
        "time": Field(COUNT, "timeCost", "The time that it takes."),
        "cost": Field(MONEY, "moneyCostCents", "What it costs."),
        **REQUIREMENT_KEYS,
        **_RESULT,
        "check": Field(CHECK.type, "check", "A roll that decides between success and failure."),
        **{name: Field(_OUTCOME.type, "", f"What comes of a check's {name}.") for name in _DEGREES},
        "chance": Field(_CHANCE.by_id(), "", "Outcomes by id, of which the dice pick one."),
    },
    _finish_choice,
)


def _finish_event(fields: Fields, made: Json, cursor: Cursor) -> None:
    if not any(key in fields for key in _RESULT):
        return
    if "choices" in fields:
        cursor.fault("invalid_content", 'an event with "choices" has its "say" and "do" in each of them.')
    made["automaticOutcome"] = _outcome(fields, cursor.inside("", ("automaticOutcome",), cursor.position))


EVENT = Form(
    "an event",
    {
        **named("titleKey"),
        "weight": Field(COUNT, "weight", "How likely it is to be drawn. At 0 only later() brings it.", 10),
        "if": Field(CONDITION, "conditions", "It is drawn only while this holds.", ALWAYS),
        "again_after": Field(COUNT, "cooldownWeeks", "Weeks before it can be drawn again. Left out, it never is."),
        "chain": Field(REFERENCE, "chainId", "The chain that its advance() and stop() act on."),
        "step": Field(COUNT, "chainStep", "The step that advance() reaches. Left out, it is the next."),
        "choices": Field(renamable(_CHOICE), "choices", "What the player can do about it, by id."),
        **_RESULT,
    },
    _finish_event,
)


def _finish_chain(fields: Fields, made: Json, cursor: Cursor) -> None:
    made["scope"] = "profile" if fields.get("carries_over") else "game"


CHAIN = Form(
    "a chain",
    {
        "name": Field(WORDS, "labelKey", "What it is called."),
        "carries_over": Field(FLAG, "", "A player's next game starts at the furthest step that they have reached."),
    },
    _finish_chain,
)


def _finish_offer(fields: Fields, made: Json, cursor: Cursor) -> None:
    add_requirements(fields, made, cursor)
    made["acceptRewards"] = lower_do(fields, cursor)["rewards"]
    kinds = [key for key in _OFFERED if key in fields]
    if len(kinds) != 1 and fields.is_valid:
        cursor.fault("missing_field", f"an offer has exactly one of: {', '.join(_OFFERED)}.")
    made |= {"kind": _OFFERED[kinds[0]], "targetId": fields[kinds[0]]} if kinds else {}
    cursor.draft.mark((*cursor.trail, "targetId"), fields.at(kinds[0]) if kinds else cursor.position)


OFFER = Form(
    "an offer",
    {
        **named(),
        **{key: Field(REFERENCE, "", f"Offers this {key if key != 'meet' else 'character'}.") for key in _OFFERED},
        "pay": Field(MONEY, "terms.weeklyPayCents", "The job's pay, if not the usual."),
        "cost": Field(MONEY, "terms.costCents", "The price, if not the usual."),
        "weeks": Field(POSITIVE, "durationWeeks", "How long it stands.", 3),
        "weight": Field(COUNT, "weight", "How likely it is to be drawn. At 0 only offer() brings it.", 10),
        "if": Field(CONDITION, "conditions", "It is drawn only while this holds."),
        "contested": Field(FLAG, "contested", "It is withdrawn once the job is filled.", False),
        **REQUIREMENT_KEYS,
        **REWARD_KEYS,
    },
    _finish_offer,
)

HEADLINE = Form(
    "a headline",
    {
        "text": Field(WORDS, "textKey", "The news.", titled, required=True),
        "if": Field(CONDITION, "conditions", 'When it can be shown, such as "strangeness >= 40".'),
    },
)
