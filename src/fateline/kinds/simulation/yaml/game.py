"""The root of a simulation's source: its collections, its goals, and the one scenario that they make."""

from dataclasses import replace

from fateline.authoring.forms import FLAG, POSITIVE, WORDS, Cursor, Field, Form
from fateline.authoring.renames import RenameWriter, dropped_field, renamable
from fateline.authoring.shapes import Fields
from fateline.core.canonical import Json
from fateline.core.kind import MIGRATION
from fateline.core.renames import WITHIN
from fateline.kinds.simulation.rules.updates.survey import RIVAL, SECTION_OF, UNLISTED
from fateline.kinds.simulation.yaml import events, obtainables, people
from fateline.kinds.simulation.yaml.common import REWARD_KEYS, lower_do, named
from fateline.kinds.simulation.yaml.conditions import ALWAYS, CONDITION, lower_condition
from fateline.kinds.simulation.yaml.tuning import DIFFICULTY, MIGRATION_FORM, RULES

_LABELS = {"planAdd": "Add to the plan", "planRemove": "Take off the plan", "planClear": "Clear the plan"}
_LABELS |= {"endWeek": "Live the week"}
_PLAYER = "player"

_GOAL = Form(
    "a goal",
    {
        **named("labelKey"),
        "when": Field(CONDITION, "conditions", "What meets it.", ALWAYS, required=True),
        "weeks": Field(POSITIVE, "requiredDurationWeeks", "For how many weeks running that must hold."),
        "fails": Field(CONDITION, "failureConditions", "What puts it out of reach for good."),
        **REWARD_KEYS,
    },
    lambda fields, made, cursor: made.update(lower_do(fields, cursor)),
)

_ACHIEVEMENT = Form(
    "an achievement",
    {
        **named(),
        "when": Field(CONDITION, "condition", "What unlocks it, tested each week.", ALWAYS, required=True),
        "hidden": Field(FLAG, "hidden", "Keeps it secret until it is earned.", False),
    },
    lambda fields, made, cursor: made.update(scope="profile"),
)


def _finish(source: Fields, made: Json, cursor: Cursor) -> None:
    draft = cursor.draft
    made["descriptionKey"] = draft.description_key
    made["actionLabelKeys"] = {
        name: draft.text(f"action.{name}", text, cursor.position) for name, text in _LABELS.items()
    }
    made |= {"goalFailurePrecedence": "goals_win"} | RULES.lower(source.section("rules"), cursor)
    for collection, form, name in (("housing", obtainables.HOME, "home"), ("locations", people.PLACE, "town")):
        if not made.get(collection):
            inner = replace(cursor.inside(collection, (collection, 0), cursor.position), id=name)
            made[collection] = [{"id": name} | form.lower(source.section(""), inner)]
    _add_employers(made, cursor)
    _add_scenario(source, made, cursor)
    if "lose_when" in source:
        _add_loss(source, made, cursor)
    if "difficulty" in source:
        inner = cursor.inside("difficulty", ("difficulties", 0), source.at("difficulty"))
        made["difficulties"] = [DIFFICULTY.lower(source["difficulty"], inner)]
        made["difficultyId"] = made["difficulties"][0]["id"]
    if "migration" in source:
        inner = replace(cursor, trail=()).inside("migration", MIGRATION, source.at("migration"))
        draft.campaign["migration"] = MIGRATION_FORM.lower(source["migration"], inner)
    _add_renames(source, RenameWriter(draft))


def _add_renames(source: Fields, writer: RenameWriter) -> None:
    for domain, section in SECTION_OF.items():
        writer.renamed(domain, source.section(section))
    writer.renamed("background", source.section("rivals"), RIVAL)
    for section, key, domain in (("events", "choices", "choice"), ("jobs", "dismissals", "dismissal")):
        for name, fields in source.section(section).items():
            writer.renamed(domain, fields.section(key), name + WITHIN)
    writer.dropped(source, {section: domain for domain, section in SECTION_OF.items()})


def _add_employers(made: Json, cursor: Cursor) -> None:
    employers = {each["id"]: each for each in made.get("employers", ())}
    for job in made.get("jobs", ()):
        if job["employerId"] not in employers:
            nameless = cursor.draft.text("employers.-", "", cursor.position)
            employers[job["employerId"]] = {"id": job["employerId"], "nameKey": nameless}
        employers[job["employerId"]].setdefault("jobIds", []).append(job["id"])
    made["employers"] = list(employers.values())


def _add_scenario(source: Fields, made: Json, cursor: Cursor) -> None:
    start, rivals = source.section("start"), source.section("rivals")
    backgrounds = {_PLAYER: start} | {RIVAL + name: rivals.section(name) for name in rivals.written}
    made["backgrounds"] = [
        {"id": name} | people.BACKGROUND.lower(fields, cursor.inside(name, ("backgrounds", n), fields.node.position))
        for n, (name, fields) in enumerate(backgrounds.items())
    ]
    inner = cursor.inside("", ("scenarios", 0), source.at("start"))
    for key, field in (("home", "startingHousingId"), ("place", "startingLocationId"), ("items", "startingInventory")):
        inner.inside(key, (field,), start.at(key))
    scenario = {
        "id": cursor.draft.id,
        "nameKey": cursor.draft.campaign["titleKey"],
        "descriptionKey": cursor.draft.description_key,
        "startingBackgroundIds": [_PLAYER],
        "startingCashCents": 0,
        "startingHousingId": start.get("home", made["housing"][0]["id"]),
        "startingLocationId": start.get("place", made["locations"][0]["id"]),
        "startingInventory": [{"definitionId": name, "quantity": 1} for name in start.get("items", ())],
        "goalIds": [goal["id"] for goal in made.get("goals", ())],
        "rivals": people.RIVAL.by_id("agentId").lower(rivals, inner.inside("rivals", ("rivals",), source.at("rivals"))),
    }
    made |= {"scenarioId": cursor.draft.id, "scenarios": [scenario]}
    if "weeks" in source:
        scenario["weekLimit"] = source["weeks"]


def _add_loss(source: Fields, made: Json, cursor: Cursor) -> None:
    """A game ends only once no goal is active, so `lose_when` becomes a failure condition of every goal."""
    inner = replace(cursor, position=source.at("lose_when"))
    loss = lower_condition(source["lose_when"], inner)
    if not made.get("goals"):
        inner.fault("missing_field", '"lose_when" fails the goals, so the game needs at least one.')
    for goal in made.get("goals", ()):
        goal["failureConditions"] = {"any": [goal["failureConditions"], loss]} if "failureConditions" in goal else loss


GAME = Form(
    "a simulation",
    {
        "start": Field(people.START.type, "", "What the player begins with."),
        "weeks": Field(POSITIVE, "", "The last week. With none, there is no limit."),
        "goals": Field(renamable(_GOAL), "goals", "The game is won once all are met."),
        "lose_when": Field(CONDITION, "", "Loses the game at the end of any week."),
        "status": Field(
            WORDS,
            "sceneTemplateKey",
            "The line above each week. It may print {week}, {year}, {cash} and the needs.",
            lambda cursor: cursor.text("Week {week}. You have {cash}."),
        ),
        "jobs": Field(renamable(obtainables.JOB), "jobs", "By id."),
        "employers": Field(renamable(people.EMPLOYER), "employers", "By id."),
        "courses": Field(renamable(obtainables.COURSE), "courses", "By id."),
        "homes": Field(renamable(obtainables.HOME), "housing", "By id. With none, the player lives rent-free."),
        "items": Field(renamable(obtainables.ITEM), "items", "By id."),
        "projects": Field(renamable(obtainables.PROJECT), "projects", "By id."),
        "businesses": Field(renamable(obtainables.BUSINESS), "businesses", "By id."),
        "places": Field(renamable(people.PLACE), "locations", "By id. With none, everything is in one place."),
        "characters": Field(renamable(people.CHARACTER), "npcs", "By id."),
        "rivals": Field(renamable(people.RIVAL), "", "People who compete for the same jobs, by id."),
        "skills": Field(renamable(people.SKILL), "skills", "By id."),
        "traits": Field(renamable(people.TRAIT), "traits", "By id."),
        "events": Field(renamable(events.EVENT), "events", "By id. One is drawn every week that any can be."),
        "chains": Field(renamable(events.CHAIN), "eventChains", "Stories that run through several events, by id."),
        "offers": Field(renamable(events.OFFER), "opportunities", "By id. One is drawn every week that any can be."),
        "headlines": Field(renamable(events.HEADLINE), "headlines", "By id. They are shown in turn."),
        "achievements": Field(renamable(_ACHIEVEMENT), "achievements", "By id."),
        "rules": Field(RULES.type, "", "The numbers that the week runs by."),
        "difficulty": Field(DIFFICULTY.type, "", "Makes the whole game harder or easier."),
        **{
            f"{noun}s": Field(
                renamable(Form(f"a {noun}", {})), "", f'By id. A {noun} is listed only to say what it "was".'
            )
            for noun in UNLISTED
        },
        "dropped": dropped_field(SECTION_OF.values()),
        "migration": Field(MIGRATION_FORM.type, "", "Converts saves whose jobs, homes and so on are gone or renamed."),
    },
    _finish,
)
