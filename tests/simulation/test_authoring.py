"""Simulations in YAML: what the words mean in play, their faults, and the commands that take them."""

import json
from pathlib import Path

import pytest

import fateline
from fateline.authoring import build
from tests.commands import run_fateline

HEAD = "id: life\ntitle: Life\nkind: simulation\n"
THINGS = """
start: {cash: 100.25, skills: {chess: 30}, credentials: diploma, items: [hat], traits: shy, attributes: {wisdom: 70}}
skills: {chess: {}}
traits: {shy: {effects: charisma -= 10}}
items: {hat: {cost: 5}, cane: {}}
characters: {bo: {affinity: 20}}
homes: {flat: {}, villa: {}}
jobs: {cook: {pay: 10}}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def source(text, name="life.yaml"):
    Path(name).write_text(HEAD + text, encoding="utf-8")
    return name


def after_weeks(text, weeks=1):
    game = fateline.Game(build(source(text)), seed="s")
    for _ in range(weeks):
        assert game.choose("end_week").ok
    return game


def test_three_lines_are_a_game():
    assert after_weeks("").text.endswith("Week 2. You have 0.00.")


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("cash == 100.25", True),
        ("cash > 100.25", False),
        ("invested < 1 and debt == 0", True),
        ("skill.chess >= 30 and wisdom == 70 and charisma == 40", True),
        ("has(hat) and not has(cane)", True),
        ("credential(certificate)", True),
        ("credential(degree)", False),
        ("home == flat and home not in [villa]", True),
        ("employed or job == cook or knows(bo)", False),
        ("tier < skilled and eviction <= warning", True),
        ("trait(shy) and not flag.seen", True),
        ("count(player.inventory, condition == 100) == 1", True),
        ("exists(player.inventory, broken)", False),
        ("calendar.currentYear == 1", True),
    ],
)
def test_a_condition_means_what_it_says(condition, holds):
    assert after_weeks(f"{THINGS}goals:\n  g:\n    when: {condition}\n").outcome.terminal is holds


@pytest.mark.parametrize(
    ("effect", "condition"),
    [
        ("cash -= 0.75", "cash == 99.5"),
        ("skill.chess += 5; wisdom -= 1", "skill.chess == 35 and wisdom == 69"),
        ("skill.chess = 20", "skill.chess == 30"),
        ("give(cane); take(hat)", "has(cane) and not has(hat)"),
        ("affinity.bo += 5; reputation.club += 3", "affinity.bo == 25 and reputation.club == 3"),
        ("flag.seen = true; counter.tries += 2", "flag.seen and counter.tries == 2"),
        ("health *= 0.5", "health == 40"),
        ("credential(degree)", "credential(degree) and happened(e)"),
    ],
)
def test_an_effect_does_what_it_says(effect, condition):
    assert after_weeks(
        f"{THINGS}events:\n  e:\n    do: {effect}\ngoals:\n  g:\n    when: {condition}\n"
    ).outcome.terminal


def test_a_change_to_a_need_wears_off():
    text = "rules: {drift: {health: 0}}\nevents: {e: {do: health -= 30, lasts: 2}}"
    assert [after_weeks(text, weeks).view.kind_view.needs["health"] for weeks in (1, 2, 3)] == [50, 50, 80]


def test_lose_when_ends_the_game():
    game = after_weeks("lose_when: week == 2\ngoals: {a: {when: cash > 0}, b: {when: cash > 1}}", 2)
    assert (game.outcome.resolution, game.outcome.goals_failed) == ("failed", ("a", "b"))


def test_every_fault_is_reported_at_its_place_with_a_suggestion():
    text = """jobs:
  cook: {pay: 10.123}
  chef:
    pay: 20
    needs: helth > 3 and has(hatt)
    promotions: {kook: {}}
items:
  hat: {prise: 5}
events:
  e: {do: cash = 5}
"""
    with pytest.raises(fateline.ContentError) as refusal:
        build(source(text))
    found = {(each.line, each.column): each.message for each in refusal.value.findings}
    assert sorted(found) == [(5, 15), (8, 12), (8, 30), (9, 18), (11, 9), (13, 11)]
    for place, guess in {(8, 12): "health", (8, 30): "hat", (9, 18): "cook"}.items():
        assert f'Did you mean "{guess}"?' in found[place]


def test_a_source_that_forgets_its_kind_is_told_so():
    Path("life.yaml").write_text("id: life\ntitle: Life\n" + THINGS, encoding="utf-8")
    with pytest.raises(fateline.ContentError, match='Add "kind: simulation"') as refusal:
        build("life.yaml")
    assert len(refusal.value.findings) == 1


@pytest.mark.slow
def test_the_starter_builds_and_is_won_only_by_learning_the_trade():
    assert run_fateline("new", "tiny", "--kind", "simulation").returncode == 0
    run = run_fateline("check", "tiny.yaml", "--playtest", "3", "--json")
    assert run.returncode == 0, run.stdout + run.stderr
    report = json.loads(run.stdout)["playtest"]
    wins = {player for player, data in report.items() if "win" in data["verdicts"]}
    assert wins == {"student"}
    assert {"cash", "health", "stress"} <= set(report["student"]["charts"])
    assert any("satiety at 0" in cause for cause in report["careless"]["causesOfLoss"])


def test_diff_tells_what_changed():
    old, new = source(THINGS, "old.yaml"), source(THINGS.replace("pay: 10", "pay: 12").replace(", villa: {}", ""))
    output = run_fateline("diff", old, new).stdout
    assert "cook" in output
    assert "villa" in output
    assert "hat" not in output.split()


def test_a_pseudo_locale_leaves_no_source_text_in_the_planner():
    source(THINGS)
    assert run_fateline("translate", "life.yaml", "--pseudo").returncode == 0
    output = run_fateline("play", "life.yaml", "--locale", "pseudo", input="end\nme\n").stdout
    assert [word for word in ("Eat", "Health", "Flat", "Hat", "came in", "Chess") if word in output] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("homes: {barn: {rent: -40}}", "expected an amount of 0 or more, found -40."),
        ("items: {hat: {effects: cash += 2}}", 'Cash changes only in "do".'),
        ("skills: {chess: {}}\njobs: {cook: {pay: 1, helped_by: {skill.ches: 1}}}", 'Did you mean "chess"?'),
        ("skills: {chess: {}}\nitems: {hat: {upkeep: {check: {skill: ches}}}}", 'Did you mean "chess"?'),
        ("items: {hat: {upkeep: {check: {helped_by: {has.hatt: 1}}}}}", 'Did you mean "hat"?'),
    ],
)
def test_an_ordinary_mistake_is_told_in_the_authors_words(text, message):
    with pytest.raises(fateline.ContentError) as refusal:
        build(source(text))
    [finding] = refusal.value.findings
    assert finding.message.endswith(message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("jobs: {cook: {pay: 1, time: 15}}", 'the job "cook" takes 15 time, and a week has only 14.'),
        ("projects: {ark: {time: 40}}", 'the project "ark" takes 40 time'),
        ("events: {e: {choices: {nap: {text: Nap., time: 15}}}}", 'the choice "nap" takes 15 time'),
        ("events: {e: {weight: 0}}", '"e" has no weight, and nothing brings it.'),
        ("characters: {bo: {}}\noffers: {tea: {meet: bo, weight: 0}}", '"tea" has no weight'),
        ("goals: {g: {when: flag.sen}}\nevents: {e: {do: flag.seen = true}}", 'Did you mean "player.flags.seen"?'),
        ("events: {e: {if: counter.tries > 2}}", "which nothing sets."),
    ],
)
def test_content_that_can_never_come_into_play_is_warned_of(text, message):
    [warning] = fateline.load_registry([build(source(text))]).warnings
    assert (warning.code, message in warning.message) == ("unreachable_content", True)


def test_the_shop_stops_at_an_items_most():
    game = after_weeks("start: {items: [hat]}\nitems: {hat: {most: 2}}")
    assert game.choose("plan.add", {"actionType": "shop", "targetId": "hat"}).ok
    [refused] = (each for each in game.view.kind_view.blocked if each.action_type == "shop")
    assert refused.reason.message == "You have enough of those."
