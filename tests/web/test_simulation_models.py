"""The simulation screen's view models, run in Node on what the engine really says."""

import json
import subprocess

import pytest

import fateline
from tests.programs import program
from tests.simulation.lives import ACTION_TYPES, HIRING, Run, business, item, job, place, skill
from tests.web.generate import KINDS

pytestmark = pytest.mark.slow

FOLDER = (KINDS / "simulation" / "web").as_uri()
MODULES = ("model/charts", "model/format", "model/menu", "model/routine", "model/weeks", "history")
TOWNS = [
    place(connections=["park"]),
    place("park", actionTypes=["travel", "deposit_savings"], connections=["town"]),
]


def js(body, **data):
    """What a function body returns. It sees every export of the models, and `data`, by name."""
    imports = "".join(f"Object.assign(globalThis, await import('{FOLDER}/{name}.js'));" for name in MODULES)
    result = f"await (async () => {{ {body} }})()"
    script = f"{imports} Object.assign(globalThis, {json.dumps(data)}); console.log(JSON.stringify({result}))"
    command = [program("node"), "--input-type=module"]
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def lived(run, *weeks):
    """Plays the weeks, and gives the turn that ended each."""
    turns = []
    for entries in weeks:
        passages = fateline.to_wire(run.play(entries).result.passages)
        turns.append({"passages": passages, "actionCount": len(run.state.log)})
    return turns


def test_every_type_of_action_has_a_group_or_a_card():
    ungrouped = js("return types.filter((type) => !groupOf(type))", types=ACTION_TYPES)
    assert ungrouped == ["accept_opportunity", "decline_opportunity", "respond_to_event"]


def test_the_menu_offers_each_option_once_and_keeps_its_shape_as_the_plan_grows():
    content = {"jobs": [job()], "items": [item(), item("yacht", purchasePriceCents=10**9)], "businesses": [business()]}
    run = Run(**content).play(*HIRING, "start_business stall; shop bike")
    views = [run.view, run.plan("work; work_overtime").view]
    before, after = js("return views.map((view) => menuOf(view).flatMap((group) => group.tiles))", views=views)
    choices = [choice for tile in before for choice in tile.get("choices", [tile])]
    offered = sorted(json.dumps(choice["params"]) for choice in choices if choice["params"])
    assert offered == sorted(json.dumps(option["params"]) for option in views[0]["options"])
    assert [choice["blocked"] for choice in choices if not choice["params"]] == ["You can't afford that."]
    assert [tile["key"] for tile in after] == [tile["key"] for tile in before]
    assert [tile["params"] for tile in after if tile["planned"]] == [None, None]


def test_a_routine_leaves_out_purchases_what_is_planned_and_trips_that_led_nowhere():
    run = Run(locations=TOWNS, items=[item()])
    [turn] = lived(run, "eat; shop bike; travel park; deposit_savings amountCents=5; travel town; eat; exercise")
    left = js("return routineLeft(weekIn(turn), view)", turn=turn, view=run.plan("eat").view)
    assert left == [{"actionType": "eat"}, {"actionType": "exercise"}]


def test_a_routine_goes_back_to_where_it_began_when_it_must():
    run = Run(locations=TOWNS)
    [turn] = lived(run, "exercise; travel park; rest")
    moves = ["travel town", "exercise", "travel park", "rest"]
    views = [run.view, *(run.plan(move).view for move in moves)]
    body = "const steps = repeating(weekIn(turn), views[0]); return views.map((view) => steps.next(view).value)"
    assert [" ".join(each.values()) for each in js(body, turn=turn, views=views)[:-1]] == moves


def test_charts_run_from_the_opening_and_break_where_there_is_no_job():
    run = Run(jobs=[job()], skills=[skill()], cash=40_000)
    turns = lived(run, *HIRING, "work", "deposit_savings amountCents=60000")
    money, _, _, work = js("return chartsOf(turns.map(weekIn), view, 1)", turns=turns, view=run.view)
    assert [tick["text"] for tick in money["ticks"]] == ["0", "200", "400", "600"]
    assert [(line["label"], line["text"], line["path"]) for line in money["lines"]] == [
        ("Cash", "400", "M0 33.33h0L25 33.33L50 16.67L75 0L100 83.33"),
        ("Savings", "0", "M0 100h0L25 100L50 100L75 100L100 0"),
    ]
    assert (work["lines"][0]["text"], work["lines"][0]["path"][:8]) == ("none", "M50 50h0")


def test_the_past_is_fetched_in_pages_only_when_weeks_are_missing_and_again_after_a_failure():
    turns = lived(Run(), *["eat"] * 7)
    body = """
        const asked = [], seen = [];
        let broken = true, changed;
        const story = async ({ beforeActionCount = Infinity }) => {
            asked.push(beforeActionCount);
            const earlier = turns.slice(0, known).filter((turn) => turn.actionCount < beforeActionCount);
            return broken ? null : { sessionId: "s", turns: earlier.slice(-2), hasMore: earlier.length > 2 };
        };
        const history = new WeekHistory(story, () => changed());
        let known;
        for (known of [4, 4, 5, 7]) {
            history.follow({ sessionId: "s", ...turns[known - 1] }, known);
            if (history.state === "loading") await new Promise((resolve) => (changed = resolve));
            seen.push([history.state, history.weeks.length, asked.splice(0).length]);
            broken = false;
        }
        return seen;
    """
    assert js(body, turns=turns) == [["failed", 1, 1], ["ready", 4, 2], ["ready", 5, 0], ["ready", 7, 1]]
