"""What holds of every game: generated content, played with the view's options and with careless entries."""

import json
import os
import random

import pytest

import fateline
from tests.simulation.generated import IDS, Author, careless_params
from tests.simulation.lives import MAX, Run
from tests.support import engine_of

GAMES = int(os.environ.get("FATELINE_GENERATED_GAMES", "60"))
WEEKS = 12
HIDDEN_FIELDS = (
    "luck",
    "resentment",
    "flags",
    "counters",
    "strangeness",
    "Cooldowns",
    "scheduledE",
    "weight",
    '"terms',
)


def balances(run):
    """Every sum of money in the state, under the path that its records have."""
    sums = {}
    for actor in run.stored("actors"):
        name, finances = actor["identity"]["actorId"], actor["finances"]
        own = {f"finances.{key}": finances.get(key, 0) for key in ("cashCents", "savingsCents", "debtCents")}
        own["housing.overdueRentCents"] = actor["home"]["overdueRentCents"]
        own |= {f"finances.accounts.{a['id']}.balanceCents": a["balanceCents"] for a in finances.get("accounts", ())}
        own |= {
            f"businesses.{b['instanceId']}.cashOnHandCents": b["cashOnHandCents"] for b in actor.get("businesses", ())
        }
        sums |= {f"{'player' if name == 'player' else f'rivals.{name}'}.{path}": cents for path, cents in own.items()}
    return sums


def check_the_books(before, after, changes):
    books = dict.fromkeys(after, 0) | before
    for change in changes:
        if change.path in books:
            assert (change.previous or 0) == books[change.path], change
            books[change.path] = change.value
    assert books == after


def check_what_is_shown(run):
    result = run.result
    changes = [change for change in result.changes if change.visible]
    messages = [message for message in result.messages if message.visible]
    text = json.dumps(fateline.to_wire([run.engine.scene(run.state), changes, messages, result.passages]))
    assert [word for word in ("MARKER", *HIDDEN_FIELDS) if word in text] == []
    assert not [change for change in changes if change.path.startswith("rivals.")]
    assert all(abs(number) <= MAX for number in numbers_in(text))
    assert not [passage for passage in result.passages if "{" in passage.text or passage.text == passage.text_key]
    reasons = {change.reason for change in result.changes} - {"achievement_unlocked"}
    assert all(f"simulation.reason.{reason}" in result.texts.table for reason in reasons)


def numbers_in(text):
    numbers = []
    json.loads(text, parse_int=lambda digits: numbers.append(int(digits)))
    return numbers


def add_something(run, dice):
    """Plan one of the view's options, which must keep a passing plan passing."""
    view = run.kind_view
    if view.options:
        action_type = dice.choice(sorted({option.action_type for option in view.options}))
        option = dice.choice([option for option in view.options if option.action_type == action_type])
        assert run.submit("plan.add", option.params).ok
        added = run.kind_view.plan.actions[-1]
        assert (added.problem, added.time_cost, added.money_cost_cents) == (
            None,
            option.time_cost,
            option.money_cost_cents,
        )


def end_the_week(run):
    """Whether it ended, which the forecast must have foreseen."""
    forecast = run.kind_view.plan.forecast
    planned, text, before = run.state, run.engine.serialize(run.state), balances(run)
    result = run.submit("end_week")
    assert (forecast.passes, forecast.problem) == (result.ok, result.error)
    assert run.engine.serialize(planned) == text
    if not result.ok:
        assert (run.engine.serialize(result.state), result.changes) == (text, ())
        return False
    check_the_books(before, balances(run), result.changes)
    reopened = run.engine.load(run.engine.save(planned)).state
    again = run.engine.submit_action(reopened, "end_week")
    assert (run.engine.serialize(again.state), again.changes) == (run.engine.serialize(result.state), result.changes)
    return True


def play_a_week(run, dice):
    for _ in range(dice.randint(0, 5)):
        if dice.random() < 0.1:
            run.submit("plan.add", careless_params(dice))
        else:
            add_something(run, dice)
    if not end_the_week(run):
        # There is always a way on: the first option, until the plan passes.
        run.submit("plan.clear")
        while not (view := run.kind_view).plan.forecast.passes:
            assert run.submit("plan.add", view.options[0].params).ok
        assert end_the_week(run)
    check_what_is_shown(run)


def play(run, dice, weeks):
    for _ in range(weeks):
        if run.state.status == "active":
            play_a_week(run, dice)
    return run


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(GAMES))
def test_a_generated_game(seed):
    dice = random.Random(seed)
    run = play(Run(Author(dice, wild=seed % 2).document(), seed=str(seed)), dice, WEEKS)
    assert run["calendar.currentWeek"] > WEEKS or run["resolution"]
    assert all(
        run.engine.submit_action(run.state, move.action_id, move.params).ok for move in run.engine.moves(run.state)
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(GAMES // 3))
def test_a_generated_game_plays_on_after_any_migration(seed):
    dice = random.Random(seed)
    author = Author(dice, wild=False)
    run = play(Run(author.document()), dice, 5)
    add_something(run, dice)
    steps = [
        dice.choice(
            [{"op": "remap", "map": {dice.choice(IDS): dice.choice(IDS)}}, {"op": "remove", "ids": [dice.choice(IDS)]}]
        )
        | {"domain": domain}
        for domain in ("job", "course", "housing", "item", "event")
    ]
    steps.append({"op": "default", "domain": "housing", "id": "b"})
    save, cash = run.engine.save(run.state), balances(run)["player.finances.cashCents"]
    run.engine = engine_of(author.document(version="2.0.0", migration={"fromVersion": "1.0.0", "steps": steps}))
    run.state = run.engine.load(save).state
    assert run["finances.cashCents"] == cash
    play(run, dice, 3)


def places_in(value):
    for key, part in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(part)


JUNK = (None, True, 0, -1, 0.5, MAX, -MAX, "", "a", "player.needs.", [], [[]], ["a"], {}, {"all": []})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(GAMES // 3))
def test_spoilt_content_is_refused_with_codes_and_paths_or_else_plays(seed):
    dice = random.Random(seed)
    document = Author(dice, wild=False).document()
    for holder, key in dice.sample(list(places_in(document["campaign"]["content"])), 12):
        sound, holder[key] = holder[key], dice.choice(JUNK)
        try:
            run = Run(document)
        except fateline.ContentError as error:
            findings = error.findings
        else:
            findings = run.engine.content.warnings
            for _ in range(12):
                moves = run.engine.moves(run.state)
                move = next((move for move in moves if move.action_id == "end_week" and dice.random() < 0.5), None)
                if moves:
                    move = move or dice.choice(moves)
                    assert run.submit(move.action_id, move.params).ok
            assert run.engine.load(run.engine.save(run.state)).state == run.state
        assert all(finding.code and finding.trail and finding.path and finding.message for finding in findings)
        holder[key] = sound
