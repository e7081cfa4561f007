"""The root of a simulation's source: its collections, its goals, and the one scenario that they make."""

from dataclasses import replace

from fateline.authoring.forms import FLAG, POSITIVE, WORDS, Entry, Form, Site
from fateline.authoring.shapes import Fields
from fateline.core.canonical import Json
from fateline.core.kind import MIGRATION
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
        "when": Entry(CONDITION, "conditions", "What meets it.", ALWAYS, required=True),
        "weeks": Entry(POSITIVE, "requiredDurationWeeks", "For how many weeks running that must hold."),
        "fails": Entry(CONDITION, "failureConditions", "What puts it out of reach for good."),
        **REWARD_KEYS,
    },
    lambda fields, made, site: made.update(lower_do(fields, site)),
)

_ACHIEVEMENT = Form(
    "an achievement",
    {
        **named(),
        "when": Entry(CONDITION, "condition", "What unlocks it, tested each week.", ALWAYS, required=True),
        "hidden": Entry(FLAG, "hidden", "Keeps it secret until it is earned.", False),
    },
    lambda fields, made, site: made.update(scope="profile"),
)


def _finish(source: Fields, made: Json, site: Site) -> None:
    draft = site.draft
    made["descriptionKey"] = draft.description_key
    made["actionLabelKeys"] = {name: draft.text(f"action.{name}", text, site.place) for name, text in _LABELS.items()}
    made |= {"goalFailurePrecedence": "goals_win"} | RULES.lower(source.section("rules"), site)
    for collection, form, name in (("housing", obtainables.HOME, "home"), ("locations", people.PLACE, "town")):
        if not made.get(collection):
            inner = replace(site.inside(collection, (collection, 0), site.place), id=name)
            made[collection] = [{"id": name} | form.lower(source.section(""), inner)]
    _add_employers(made, site)
    _add_scenario(source, made, site)
    if "lose_when" in source:
        _add_loss(source, made, site)
    if "difficulty" in source:
        inner = site.inside("difficulty", ("difficulties", 0), source.at("difficulty"))
        made["difficulties"] = [DIFFICULTY.lower(source["difficulty"], inner)]
        made["difficultyId"] = made["difficulties"][0]["id"]
    if "migration" in source:
        inner = replace(site, trail=()).inside("migration", MIGRATION, source.at("migration"))
        draft.campaign["migration"] = MIGRATION_FORM.lower(source["migration"], inner)


def _add_employers(made: Json, site: Site) -> None:
    employers = {each["id"]: each for each in made.get("employers", ())}
    for job in made.get("jobs", ()):
        if job["employerId"] not in employers:
            nameless = site.draft.text("employers.-", "", site.place)
            employers[job["employerId"]] = {"id": job["employerId"], "nameKey": nameless}
        employers[job["employerId"]].setdefault("jobIds", []).append(job["id"])
    made["employers"] = list(employers.values())


def _add_scenario(source: Fields, made: Json, site: Site) -> None:
    start, rivals = source.section("start"), source.section("rivals")
    backgrounds = {_PLAYER: start} | {f"rival.{name}": rivals.section(name) for name in rivals.written}
    made["backgrounds"] = [
        {"id": name} | people.BACKGROUND.lower(fields, site.inside(name, ("backgrounds", n), fields.node.place))
        for n, (name, fields) in enumerate(backgrounds.items())
    ]
    inner = site.inside("", ("scenarios", 0), source.at("start"))
    for key, field in (("home", "startingHousingId"), ("place", "startingLocationId"), ("items", "startingInventory")):
        inner.inside(key, (field,), start.at(key))
    scenario = {
        "id": site.draft.id,
        "nameKey": site.draft.campaign["titleKey"],
        "descriptionKey": site.draft.description_key,
        "startingBackgroundIds": [_PLAYER],
        "startingCashCents": 0,
        "startingHousingId": start.get("home", made["housing"][0]["id"]),
        "startingLocationId": start.get("place", made["locations"][0]["id"]),
        "startingInventory": [{"definitionId": name, "quantity": 1} for name in start.get("items", ())],
        "goalIds": [goal["id"] for goal in made.get("goals", ())],
        "rivals": people.RIVAL.by_id("agentId").lower(rivals, inner.inside("rivals", ("rivals",), source.at("rivals"))),
    }
    made |= {"scenarioId": site.draft.id, "scenarios": [scenario]}
    if "weeks" in source:
        scenario["weekLimit"] = source["weeks"]


def _add_loss(source: Fields, made: Json, site: Site) -> None:
    """A game ends only once no goal is active, so `lose_when` becomes a failure condition of every goal."""
    inner = replace(site, place=source.at("lose_when"))
    loss = lower_condition(source["lose_when"], inner)
    if not made.get("goals"):
        inner.fault("missing_field", '"lose_when" fails the goals, so the game needs at least one.')
    for goal in made.get("goals", ()):
        goal["failureConditions"] = {"any": [goal["failureConditions"], loss]} if "failureConditions" in goal else loss


GAME = Form(
    "a simulation",
    {
        "start": Entry(people.START.part, "", "What the player begins with."),
        "weeks": Entry(POSITIVE, "", "The last week. With none, there is no limit."),
        "goals": Entry(_GOAL.by_id(), "goals", "The game is won once all are met."),
        "lose_when": Entry(CONDITION, "", "Loses the game at the end of any week."),
        "status": Entry(
            WORDS,
            "sceneTemplateKey",
            "The line above each week. It may print {week}, {year}, {cash} and the needs.",
            lambda site: site.text("Week {week}. You have {cash}."),
        ),
        "jobs": Entry(obtainables.JOB.by_id(), "jobs", "By id."),
        "employers": Entry(people.EMPLOYER.by_id(), "employers", "By id."),
        "courses": Entry(obtainables.COURSE.by_id(), "courses", "By id."),
        "homes": Entry(obtainables.HOME.by_id(), "housing", "By id. With none, the player lives rent-free."),
        "items": Entry(obtainables.ITEM.by_id(), "items", "By id."),
        "projects": Entry(obtainables.PROJECT.by_id(), "projects", "By id."),
        "businesses": Entry(obtainables.BUSINESS.by_id(), "businesses", "By id."),
        "places": Entry(people.PLACE.by_id(), "locations", "By id. With none, everything is in one place."),
        "characters": Entry(people.CHARACTER.by_id(), "npcs", "By id."),
        "rivals": Entry(people.RIVAL.by_id(), "", "People who compete for the same jobs, by id."),
        "skills": Entry(people.SKILL.by_id(), "skills", "By id."),
        "traits": Entry(people.TRAIT.by_id(), "traits", "By id."),
        "events": Entry(events.EVENT.by_id(), "events", "By id. One is drawn every week that any can be."),
        "chains": Entry(events.CHAIN.by_id(), "eventChains", "Stories that run through several events, by id."),
        "offers": Entry(events.OFFER.by_id(), "opportunities", "By id. One is drawn every week that any can be."),
        "headlines": Entry(events.HEADLINE.by_id(), "headlines", "By id. They are shown in turn."),
        "achievements": Entry(_ACHIEVEMENT.by_id(), "achievements", "By id."),
        "rules": Entry(RULES.part, "", "The numbers that the week runs by."),
        "difficulty": Entry(DIFFICULTY.part, "", "Makes the whole game harder or easier."),
        "migration": Entry(MIGRATION_FORM.part, "", "Converts saves whose jobs, homes and so on are gone or renamed."),
    },
    _finish,
)
