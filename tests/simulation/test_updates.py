"""Saves, migration steps, and the rule by which a live game takes new content."""

import json

import pytest

import fateline
from fateline.core.engine import replay_log
from tests.simulation.lives import (
    CASH,
    HIRING,
    JOB,
    Run,
    achievement,
    answer,
    background,
    business,
    choice,
    course,
    effect,
    event,
    gift,
    goal,
    home,
    in_week,
    item,
    job,
    modifier,
    npc,
    offer,
    owning,
    place,
    project,
    promotion,
    reward,
    rival,
    simulation,
    trait,
)
from tests.support import SAMPLES, engine_of

WISER = [modifier("player.attributes.wisdom", 5)]
CONTENT = {
    "jobs": [job(positionsAvailable=5), job("cook")],
    "courses": [course(durationWeeks=1, awardsCredential="school"), course("art", durationWeeks=9)],
    "housing": [home(), home("flat")],
    "items": [item(effects=WISER), item("mug")],
    "events": [
        event(unique=True, conditions=in_week(1), chainId="saga", automaticOutcome={
            "effects": WISER, "advancesChain": True, "scheduledEvents": [{"eventId": "storm", "inWeeks": 3}],
        }),
        event("knock", conditions=in_week(2), choices=[choice(), choice("no")]),
    ],
    "eventChains": [{"id": "saga", "scope": "game"}],
    "npcs": [npc()],
    "opportunities": [offer()],
    "projects": [project()],
    "businesses": [business()],
    "goals": [goal()],
    "achievements": [achievement()],
    "traits": [trait()],
    "backgrounds": [background(startingTraits=["calm"], startingCredentials=["degree"])],
    "startingEffects": [effect()],
    "start": {"rivals": [rival()]} | owning("bike"),
}  # fmt: skip
OLD = simulation(**CONTENT)
PLAN = f"{answer('knock', 2)}; sell_item item-0; shop mug; study art; move_housing flat"


def a_full_life(document=OLD, plan=PLAN):
    """Week 3, in a state that names something of every kind."""
    first = "search_for_work; apply_for_job clerk; enroll_course maths; enroll_course art; socialize bo"
    return Run(document).play(first, "apply_for_job cook; start_project novel; start_business stall").plan(plan)


def edition(*steps, rename=(), **changes):
    """Version 2, in which each id of `rename` and its texts gain a 2."""
    migration = {"fromVersion": "1.0.0", "steps": list(steps)} if steps else None
    text = json.dumps(simulation(version="2.0.0", **CONTENT | changes))
    for name in rename:
        text = text.replace(f'"{name}"', f'"{name}2"').replace(f'"{name}.', f'"{name}2.')
    document = json.loads(text)
    document["campaign"] |= {"migration": migration} if migration else {}
    return document


def loaded(document, run=None):
    run = run or a_full_life()
    save, run.engine = run.engine.save(run.state), engine_of(document)
    run.state = run.engine.load(save).state
    return run


def adopted(document, run=None):
    run, archive = run or a_full_life(), fateline.Archive(fateline.load_registry([OLD]))
    archive.publish(fateline.load_registry([document]))
    run.engine = fateline.Engine(archive)
    run.state = run.engine.adopt(run.state, document["campaign"]["version"])
    return run


def refusal(move, *arguments):
    with pytest.raises(fateline.GameError) as raised:
        move(*arguments)
    return raised.value.code


def remap(domain, *names):
    return {"op": "remap", "domain": domain, "map": {name: f"{name}2" for name in names}}


def remove(domain, *names):
    return {"op": "remove", "domain": domain, "ids": list(names)}


def require(domain):
    return {"op": "require", "domain": domain}


NAMES = {
    "job": ("clerk", "cook"), "course": ("maths", "art"), "housing": ("room", "flat"), "item": ("bike", "mug"),
    "event": ("storm", "knock"),
}  # fmt: skip
DEFAULT_HOME = {"op": "default", "domain": "housing", "id": "room2"}
BOTH_WAYS = pytest.mark.parametrize("move", [loaded, adopted])


@BOTH_WAYS
@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        ("job", {
            f"{JOB}.jobId": "clerk2", "rivals.0.jobId": "clerk2", "career.pendingApplications.0.jobId": "cook2",
            "world.jobMarket.openings.0.jobId": "clerk2",
        }),
        ("course", {
            "education.completedCourseIds": ["maths2"], "education.enrollments.1.courseId": "art2",
            "education.credentials.0.courseId": "", "education.credentials.1.labelKey": "maths2.name",
            "plan.actions.3.targetId": "art2",
        }),
        ("housing", {"housing.definitionId": "room2", "plan.actions.4.targetId": "flat2"}),
        ("item", {"inventory.0.definitionId": "bike2", "plan.actions.2.targetId": "mug2", "attributes.wisdom": 60}),
        (
            "event",
            {"pendingEventResponses.0.eventId": "knock2", "activeEffects.1.descriptionKey": "storm2.description"},
        ),
    ],
)  # fmt: skip
def test_remap(move, domain, expected):
    names = NAMES[domain]
    run = move(edition(remap(domain, *names), require(domain), rename=names))
    if domain == "event":
        held = [run.stored(f"world.{path}") for path in ("eventCooldowns", "firedUniqueEvents", "queue.0.eventId")]
        assert held == [{"storm2": 1, "knock2": 2}, ["storm2"], "storm2"]
    run.shows(expected | {CASH: 99_500}).wait()
    assert run.wait()[CASH] == a_full_life().wait(2)[CASH]


@BOTH_WAYS
@pytest.mark.parametrize(
    ("domain", "expected", "plan"),
    [
        ("job", {JOB: None, "career.pendingApplications": [], "world.jobMarket.openings": []}, 5),
        (
            "course",
            {"education.enrollments": [], "education.completedCourseIds": [], "education.credentials.length": 1},
            4,
        ),
        ("housing", {"housing.definitionId": "room2"}, 4),
        ("item", {"inventory": [], "attributes.wisdom": 55, "activeEffects.length": 2}, 3),
        ("event", {"pendingEventResponses": [], "attributes.wisdom": 60, "activeEffects.length": 2}, 4),
    ],
)
def test_remove(move, domain, expected, plan):
    names = NAMES[domain]
    run = move(edition(remove(domain, *names), DEFAULT_HOME if domain == "housing" else require(domain), rename=names))
    run.shows(expected | {"plan.actions.length": plan, CASH: 99_500}).wait()


@BOTH_WAYS
@pytest.mark.parametrize(
    ("steps", "rename"),
    [
        *[([require(domain)], names) for domain, names in NAMES.items()],
        ([require("job"), remap("job", "clerk")], ["clerk"]),
        ([remove("housing", "room")], ["room"]),
        ([DEFAULT_HOME], ["room"]),
        ([DEFAULT_HOME, remove("housing", "room")], ["room"]),
        ([remove("housing", "room"), {"op": "default", "domain": "job", "id": "cook"}], []),
    ],
)
def test_a_migration_fails(move, steps, rename):
    assert refusal(move, edition(*steps, rename=rename)) == "migration_failed"


def test_a_save_of_another_version_is_refused_but_its_live_game_may_adopt():
    document = edition(remap("job", "clerk"))
    document["campaign"]["migration"]["fromVersion"] = "1.5.0"
    assert (refusal(loaded, document), refusal(loaded, edition())) == ("migration_failed", "save_requires_migration")
    assert adopted(document)[f"{JOB}.jobId"] == "clerk"


def test_steps_cover_the_jobs_that_were_left():
    run = Run(jobs=[job(promotionPaths=[promotion()]), job("chief")]).play(*HIRING, "")
    migration = {"fromVersion": "1.0.0", "steps": [remap("job", "clerk")]}
    document = simulation(version="2.0.0", jobs=[job("clerk2"), job("chief")], migration=migration)
    assert loaded(document, run)["career.history.0.jobId"] == "clerk2"


def test_steps_run_once():
    document = edition({"op": "remap", "domain": "job", "map": {"clerk": "cook", "cook": "clerk"}})
    once = loaded(document, a_full_life().wait())
    text = once.shows({f"{JOB}.jobId": "cook", "rivals.0.jobId": "cook"}).engine.serialize(once.state)
    again = once.engine.load(once.engine.save(once.state, replay_compatible=False))
    assert (once.engine.serialize(again.state), again.replay_compatible) == (text, False)


def test_merged_courses_leave_one_active_enrollment():
    run = Run(courses=[course(), course("art")]).play("enroll_course maths; enroll_course art")
    merge = {"fromVersion": "1.0.0", "steps": [{"op": "remap", "domain": "course", "map": {"art": "maths"}}]}
    run = loaded(simulation(version="2.0.0", courses=[course(durationWeeks=9)], migration=merge), run).wait()
    run.shows({"education.enrollments.length": 1, "calendar.committedTimeUnits": 3})


def test_a_migration_lets_go_of_what_no_step_can_name():
    run = loaded(edition(require("job"), rename=["town", "aim", "deal", "zed"]))
    run.shows({"currentLocationId": "town2", "world.locations.0.definitionId": "town2", "rivals": []})
    run.shows({"goals.0.definitionId": "aim2", "goals.length": 1, "activeOpportunities": []}).wait()


def test_a_renamed_course_stays_unlocked():
    run = Run(courses=[course()], events=[gift(reward("unlock_course", "maths"))]).wait()
    content = {"courses": [course("maths2")], "events": [gift(reward("unlock_course", "maths2"))]}
    migration = {"fromVersion": "1.0.0", "steps": [remap("course", "maths")]}
    assert (
        loaded(simulation(version="2.0.0", migration=migration, **content), run).attempt("enroll_course maths2") is None
    )


def test_play_passes_over_what_a_migration_leaves_unresolved():
    run = loaded(
        edition(require("housing"), rename=[name for key in NAMES.keys() - {"housing"} for name in NAMES[key]])
    )
    run.engine = fateline.Engine(run.engine.content, emitter=run.events)
    run.submit("plan.clear")
    run.wait(3).shows({"inventory.0.name": "bike", f"{JOB}.title": "clerk", "pendingEventResponses": []})
    assert [event.data["jobId"] for event in run.events.named("application_lost")] == ["cook"]


# Adoption


@pytest.mark.parametrize(
    "name",
    [
        "clerk", "cook", "maths", "art", "room", "bike", "storm", "knock", "no", "saga", "bo", "deal", "novel", "stall",
        "aim", "medal", "calm", "plain", "town", "zed", "mood", "mug", "flat",
    ],
)  # fmt: skip
def test_a_game_stays_pinned_while_it_names_something_that_is_gone(name):
    assert refusal(adopted, edition(rename=[name])) == "content_incompatible"


def test_a_game_stays_pinned_if_it_could_no_longer_answer():
    dear = event("knock", choices=[choice(timeCost=99), choice("no", timeCost=99)])
    assert refusal(adopted, edition(events=[CONTENT["events"][0], dear])) == "content_incompatible"


def test_a_game_adopts_the_loss_of_what_it_never_touched():
    run = a_full_life(plan=f"{answer('knock', 2)}; shop never-was")
    assert adopted(edition(rename=["mug", "flat", "park"]), run).state.campaign_version == "2.0.0"


def test_an_adopted_game_plays_by_the_new_content_and_replays():
    document = edition(
        needDriftPerWeek={"energy": -10},
        goals=[goal(), goal("more")],
        npcs=[npc(), npc("cy")],
        housing=[home(landlordNpcId="cy"), home("flat")],
        locations=[place(connections=["park", "pier"]), place("park"), place("pier")],
    )
    run = adopted(document).shows({CASH: 99_500, "goals.1.status": "active", "housing.landlordNpcId": "cy"})
    run.play("socialize cy; travel pier").shows({"needs.energy": 34, "currentLocationId": "pier"})
    *_, last = replay_log(run.engine, run.state)
    assert run.engine.serialize(last.state) == run.engine.serialize(run.state)


# Saves


def test_the_sample_save_opens_and_plays_on():
    run = Run(SAMPLES / "simulation-format-2.json")
    text = (SAMPLES / "simulation-save-1.json").read_text(encoding="utf-8")
    run.state = run.engine.load(text).state
    assert json.loads(run.engine.serialize(run.state)) == json.loads(text)["state"]
    run.shows({"calendar.currentWeek": 3, CASH: 99_500, "plan.actions.length": 5})
    run.wait().shows({CASH: 99_500 + 1001 - 2000 + 10_000, "housing.definitionId": "flat", "rivals.0.jobId": "clerk"})


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("actors", []),
        ("actors.0.needs", {"health": 1}),
        ("actors.0.needs.health", 101),
        ("actors.0.finances.cashCents", "9"),
        ("actors.0.home.definitionId", "gone"),
        ("actors.0.locationId", "gone"),
        ("actors.0.spentTimeUnits", 15),
        ("actors.1.identity.actorId", "player"),
        ("actors.1.identity.actorId", "gone"),
        ("world.week", 0),
        ("world.goals.0.definitionId", "gone"),
        ("world.offers.0.definitionId", "gone"),
        ("world.pending.0.availableChoiceIds", []),
        ("plan.0.type", "dance"),
        ("surplus", 1),
    ],
)
def test_a_state_that_play_could_not_have_made_is_refused(path, value):
    run = a_full_life()
    data = json.loads(run.engine.serialize(run.state))
    *steps, last = path.split(".")
    holder = data["kindState"]
    for step in steps:
        holder = holder[int(step) if step.isdigit() else step]
    holder[last] = value
    assert refusal(run.engine.deserialize, json.dumps(data)) == "invalid_state"
