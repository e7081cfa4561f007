"""Each validation code, with the path that it names."""

import pytest

import fateline
from tests.simulation.lives import (
    MAX,
    achievement,
    background,
    business,
    choice,
    course,
    difficulty,
    effect,
    employer,
    event,
    gift,
    goal,
    headline,
    home,
    item,
    job,
    modifier,
    npc,
    offer,
    owning,
    place,
    project,
    promotion,
    requires,
    reward,
    rival,
    simulation,
    skill,
    trait,
)
from tests.support import when

MAKERS = {
    "jobs": job, "courses": course, "housing": home, "items": item, "events": event, "npcs": npc, "goals": goal,
    "difficulties": difficulty, "achievements": achievement, "headlines": headline, "employers": employer,
    "locations": place, "backgrounds": background, "traits": trait, "skills": skill, "projects": project,
    "businesses": business, "opportunities": offer,
}  # fmt: skip
EVERYTHING = {name: [make()] for name, make in MAKERS.items()} | {"employers": [employer(jobIds=["clerk"])]}
CONTENT = "campaign.content"


def findings(document):
    """The errors, or if there are none the warnings."""
    try:
        found = fateline.load_registry([document]).warnings
    except fateline.ContentError as error:
        found = error.findings
    return [(finding.severity, finding.code, finding.path) for finding in found]


def findings_of(content):
    return findings(simulation(**EVERYTHING | content))


def outcome(**fields):
    return {"events": [event(automaticOutcome=fields)]}


def giving(*arguments, **parameters):
    return outcome(rewards=[reward(*arguments, **parameters)])


def asking(condition):
    return {"achievements": [achievement(condition=condition)]}


def searching(collection, where):
    return asking({"exists": {"collection": collection, "where": where}})


def migrating(**step):
    return {"migration": {"fromVersion": "0.9", "steps": [step]}}


def test_the_document_that_the_cases_spoil_is_clean():
    assert findings_of({}) == []


DANGLING = [
    {"jobs": [job(promotionPaths=[promotion("x")])]},
    *[{"start": {name: ["x"]}} for name in ("startingBackgroundIds", "goalIds")],
    *[{"start": {name: "x"}} for name in ("startingHousingId", "startingLocationId")],
    {"start": owning("x")},
    {"start": {"rivals": [rival(background="x")]}},
    *[{"employers": [employer(**{name: ["x"]})]} for name in ("jobIds", "npcIds")],
    {"locations": [place(connections=["x"])]},
    *[
        {"opportunities": [offer(kind=kind, targetId="x")]}
        for kind in ("job_offer", "promotion", "course_place", "housing", "business", "social")
    ],
    {"events": [event(chainId="x")]},
    {"scenarioId": "x"},
    {"difficultyId": "x"},
    {"housing": [home(landlordNpcId="x")]},
    {"backgrounds": [background(startingTraits=["x"])]},
    outcome(scheduledEvents=[{"eventId": "x", "inWeeks": 1}]),
    outcome(generatedEvents=["x"]),
    outcome(generatedOpportunities=["x"]),
    *[
        giving(name, "x", 1)
        for name in ("item", "relationship", "unlock_location", "unlock_course", "opportunity", "attribute")
    ],
    *[migrating(op="default", domain=domain, id="x") for domain in ("housing", "job", "course", "item", "event")],
]
READ_ONLY = ("player.finances.cashCents", "player.housing.quality", "world.strangeness", "calendar.energyRecoveryRate")
STAGES = (
    ["none"],
    ["warning", "evicted"],
    ["none", "penalty", "warning", "evicted"],
    ["none", "none", "evicted"],
    ["x"],
    [],
    None,
)
BAD_TUNING = {
    "weeklyTimeUnits": [0, 1.5, "14", True, None], "lateFeeBasisPoints": [-1], "negotiateRaiseBasisPoints": [-1],
    "performanceDriftRate": [-0.1, 1.1], "performanceWorkBonus": [0.5], "strangenessPerEvent": [0.5],
    "socializeAffinityGain": [0.5], "socializeTrustGain": [[]], "applicationResolveWeeks": [0],
    "studyUnitsPerSession": [0], "projectProgressPerSession": [0], "emptyPlanPolicy": ["maybe"],
    "debtInterestBasisPoints": [-1], "savingsInterestBasisPoints": [-1], "investmentReturnBasisPoints": [-1],
    "borrowLimitCents": [-1, None], "actionTimeCosts": [3, None], "relationshipDrift": [[{"trustDelta": 0.5}]],
}  # fmt: skip
NEED_MAPS = ("needDriftPerWeek", "eatNeedDeltas", "restNeedDeltas", "exerciseNeedDeltas")
OUTCOME = f"{CONTENT}.events[0].automaticOutcome"

ERRORS = [
    *[({name: EVERYTHING[name] * 2}, "duplicate_id", make()["id"]) for name, make in MAKERS.items()],
    ({"start": {"rivals": [rival(), rival()]}}, "duplicate_id", "zed"),
    ({"start": {"rivals": [rival("player")]}}, "duplicate_id", "player"),
    ({"events": [event(choices=[choice(), choice()])]}, "duplicate_id", "yes"),
    *[(content, "dangling_reference", "x") for content in DANGLING],
    *[({"items": [item(effects=[modifier(target, 1)])]}, "read_only_field", target) for target in READ_ONLY],
    *[
        (content, "read_only_field", "x")
        for bad in [[modifier("x", 1)]]
        for content in (
            outcome(effects=bad), {"traits": [trait(effects=bad)]}, {"startingEffects": [effect(modifiers=bad)]},
            {"start": {"rivals": [rival(initialConditions=bad)]}}, {"difficulties": [difficulty(economyModifiers=bad)]},
            giving("modifier", "x", 1),
        )
    ],
    *[(giving(name, READ_ONLY[0], 1), "read_only_field", READ_ONLY[0]) for name in ("skill", "reputation")],
    *[
        ({name: [*EVERYTHING[name], MAKERS[name]("42")]}, "numeric_natural_key", "42")
        for name in ("npcs", "courses", "jobs")
    ],
    ({"start": {"rivals": [rival(strategyId="sly")]}}, "unknown_rival_strategy", "sly"),
    *[
        ({"attendanceTracking": {"windowWeeks": n}}, "invalid_attendance_window", "attendanceTracking.windowWeeks")
        for n in (0, 1.5)
    ],
    *[({"evictionStages": stages}, "invalid_eviction_stages", "evictionStages") for stages in STAGES],
    *[({name: value}, "invalid_tuning_value", name) for name, values in BAD_TUNING.items() for value in values],
    *[({name: {"energy": 0.5}}, "invalid_tuning_value", f"{name}.energy") for name in NEED_MAPS],
    *[({name: {"thirst": None}}, "unknown_tuning_key", f"{name}.thirst") for name in NEED_MAPS],
    ({"actionTimeCosts": {"eat": -1}}, "invalid_tuning_value", "actionTimeCosts.eat"),
    *[
        ({"actionTimeCosts": {name: 1}}, "unknown_tuning_key", f"actionTimeCosts.{name}")
        for name in ("work", "travel", "maintain_item", "work_on_project", "respond_to_event", "custom")
    ],
    (searching("player.pets", {"all": []}), "unknown_collection", "player.pets"),
    (searching("player.inventory", when("tags", "contains", "x")), "unknown_collection_field", "player.inventory.tags"),
    (searching("world.npcs", when("memories", "equals", 1)), "unknown_collection_field", "world.npcs.memories"),
    (
        searching("player.projects", when("completedWeek", "less_than", 3)), "optional_field_operator",
        "player.projects.completedWeek",
    ),
    *[
        (content, "invalid_content", path)
        for content, path in [
            ({"jobs": [job(tier="boss")]}, f"{CONTENT}.jobs[0].tier"),
            ({"jobs": [job(schedule={"weeklyTimeCost": -1})]}, f"{CONTENT}.jobs[0].schedule.weeklyTimeCost"),
            ({"items": [item(durability=0)]}, f"{CONTENT}.items[0].durability"),
            ({"items": [item(wieght=1)]}, f"{CONTENT}.items[0].wieght"),
            ({"items": [item("")]}, f"{CONTENT}.items[0].id"),
            ({"items": {}}, f"{CONTENT}.items"),
            ({"items": [7]}, f"{CONTENT}.items[0]"),
            ({"start": {"startingBackgroundIds": []}}, f"{CONTENT}.scenarios[0].startingBackgroundIds"),
            ({"opportunities": [offer(terms={"costCents": "9"})]}, f"{CONTENT}.opportunities[0].terms.costCents"),
            ({"events": [event(weight=MAX)]}, f"{CONTENT}.events"),
            (asking({"all": [], "any": []}), f"{CONTENT}.achievements[0].condition"),
            (
                asking({"count": {"collection": "world.npcs", "where": {"all": []}}, "operator": "in", "value": [1]}),
                f"{CONTENT}.achievements[0].condition.operator",
            ),
            (
                {"jobs": [job(performance={"factors": [{"source": "reputation", "key": "x", "weight": 1}]})]},
                f"{CONTENT}.jobs[0].performance.factors[0].source",
            ),
            (giving("money", value="lots"), f"{OUTCOME}.rewards[0].value"),
            (giving("credential", value="phd"), f"{OUTCOME}.rewards[0].value"),
            (giving("skill", value=1), f"{OUTCOME}.rewards[0]"),
            (giving("relationship", "bo", 1, dimension="awe"), f"{OUTCOME}.rewards[0].parameters.dimension"),
            (migrating(op="require", domain="pet"), "campaign.migration.steps[0].domain"),
        ]
    ],
    ({"cash": MAX + 1}, "invalid_number", f"{CONTENT}.scenarios[0].startingCashCents"),
]  # fmt: skip


@pytest.mark.parametrize(("content", "code", "path"), ERRORS)
def test_an_error(content, code, path):
    assert findings_of(content) == [("error", code, path)]


NOWHERE = {"locations": [place(actionTypes=[]), place("unconnected")]}


def checking(**check):
    return {"events": [event(choices=[choice(check={"difficulty": 0, **check})])]}


WARNINGS = [
    (asking(when("player.needs.thirst", "equals", 1)), "unknown_condition_field", ["player.needs.thirst"]),
    (checking(attribute="charm"), "unknown_condition_field", ["player.attributes.charm"]),
    (
        checking(modifiers=[{"source": "need", "key": "thirst", "weight": 1}]),
        "unknown_condition_field", ["player.needs.thirst"],
    ),
    (
        {"jobs": [job(performance={"factors": [{"source": "housing", "key": "view", "weight": 1}]})]},
        "unknown_condition_field", ["player.housing.view"],
    ),
    ({"locations": [place(actionTypes=["shop", "dance"])]}, "unknown_action_type", ["dance"]),
    (
        {
            "traits": [trait(conflictsWith=["wild"]), trait("wild")],
            "backgrounds": [background(startingTraits=["wild", "calm"])],
        },
        "conflicting_traits", ["calm"],
    ),
    ({"start": {"goalIds": []}}, "unreachable_content", ["aim"]),
    (outcome(effects=[modifier("player.needs.thirst", 1)]), "unreachable_content", ["player.needs.thirst"]),
    ({"employers": []}, "unreachable_content", ["clerk"]),
    (NOWHERE | {"housing": [home(), home("flat")]}, "unreachable_content", ["flat", "bike"]),
    ({"eventChains": [{"id": "saga", "scope": "game"}]}, "unreachable_content", ["saga"]),
    *[
        (asking({"not": when(path, "equals", 1)}), "unsatisfiable_achievement", [path])
        for path in ("player.flags.x", "player.counters.x", "world.flags.x")
    ],
    *[(asking(when(f"player.{path}", "equals", 1)), "", []) for path in ("counters.did_eat", "counters.need_drift")],
    (asking(when("player.flags.x", "equals", 1)) | giving("flag", "x"), "", []),
    ({"employers": [], "opportunities": [offer(kind="job_offer", targetId="clerk")]}, "", []),
    (NOWHERE | {"start": owning("bike")}, "", []),
]  # fmt: skip


@pytest.mark.parametrize(("content", "code", "paths"), WARNINGS)
def test_a_warning(content, code, paths):
    assert findings_of(content) == [("warning", code, path) for path in paths]


def test_a_missing_text_is_an_error_except_on_a_requirement_a_choice_or_a_message():
    memory = {
        "id": "m",
        "aboutActorId": "player",
        "week": 0,
        "category": "",
        "magnitude": 1,
        "descriptionKey": "memory",
    }
    talking = {"outcome": {"messages": [{"key": "message", "visible": True}]}}
    document = simulation(**EVERYTHING | {
        "events": [event(choices=[choice(requirements=requires(), outcomes=[talking])])],
        "npcs": [npc(startingMemories=[memory])],
        "start": {"rivals": [rival()]},
        "startingEffects": [effect()],
        "strings": {"message": "Hello."},
    })  # fmt: skip
    for key in document["strings"].keys() - {"life.title"}:
        severity = "warning" if key in ("why.too_green", "yes.label", "message") else "error"
        lacking = {name: text for name, text in document["strings"].items() if name != key}
        assert findings(document | {"strings": lacking}) == [(severity, "missing_string_key", key)]


def test_every_fault_is_reported_at_once():
    faults = {"weeklyTimeUnits": 0, "items": [item(durability="x")], "events": [gift(reward("item", "x"))] * 2}
    codes = sorted(code for _, code, _ in findings_of(faults | {"start": owning("bike")}))
    assert codes == ["dangling_reference"] * 2 + ["duplicate_id", "invalid_content", "invalid_tuning_value"]
