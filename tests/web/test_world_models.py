"""The world screen's view models, run without a page on views that the engine made."""

import json
import random
import subprocess

import pytest

import fateline
from tests.programs import program
from tests.web.generate import KINDS
from tests.world.support import Park

pytestmark = pytest.mark.slow

MODELS = sorted((KINDS / "world" / "web" / "model").glob("*.js"))
KIOSKS = {
    "buildings": {"kiosk": {"sells": "pop", "time": 50}},
    "products": {"pop": {"price": 1, "litter": "cups"}},
    "incidents": {"cups": {}},
    "legend": {"K": {"building": "kiosk"}},
}


def run(body, given=None):
    """What an async function's body returns. Each model is in scope by its file's name, and so is `given`."""
    imports = "".join(f"import * as {path.stem} from {json.dumps(path.as_uri())};" for path in MODELS)
    script = (
        f"{imports} const given = {json.dumps(given)}; console.log(JSON.stringify(await (async () => {{{body}}})()))"
    )
    done = subprocess.run([program("node"), "--input-type=module"], input=script, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def view_of(park):
    return fateline.to_wire(park.view)


def winding(loops, x, y):
    """How many times the loops go round the middle of a cell."""
    sides = [side for loop in loops for side in zip(loop, loop[1:] + loop[:1], strict=True)]
    return sum((b["y"] > y) - (a["y"] > y) for a, b in sides if a["x"] > x)


def test_the_top_layer_at_each_cell_is_its_terrain():
    rng = random.Random(1)
    maps = [["".join(rng.choices(".,=~#", k=9)) for _ in range(7)] for _ in range(12)]
    views = [view_of(Park.of("\n".join(["E" + rows[0][1:], *rows[1:]]))) for rows in maps]
    body = """return given.map(({map, catalog}) =>
        outlines.layersOf(outlines.terrainGrid(map, catalog.terrain), map, catalog.terrain))"""
    for view, layers in zip(views, run(body, views), strict=True):
        plan, ids = view["map"], [each["id"] for each in view["catalog"]["terrain"]]
        painted = {tuple(each["position"].values()): each["terrainId"] for each in plan["terrainOverrides"]}
        for x, y in ((x, y) for x in range(9) for y in range(7)):
            over = [ids[layer["terrain"]] for layer in layers if winding(layer["loops"], x, y)]
            assert over[-1] == painted.get((x, y), plan["defaultTerrainId"])


def test_looks_go_by_whole_words_and_then_by_what_a_thing_does():
    buildings = {"big_wheel": {"time": 1}, "steamer": {"time": 1}, "teaHut": {"sells": "pop"}, "urn": {}}
    terrain = {"season": {"walk": False}, "duck_pond": {"walk": False}, "lane": {"build": False}}
    view = view_of(Park.of(buildings=buildings, products=KIOSKS["products"], incidents={"cups": {}}, terrain=terrain))
    forms, surfaces = run(
        """return [given.buildOptions.map(appearance.lookOf).map((look) => [look.form, look.emblem ?? look.initials]),
            Object.fromEntries(given.catalog.terrain.map((each) => [each.id, appearance.surfaceOf(each)]))]""",
        view,
    )
    assert forms == [["wheel", "Bw"], ["house", "St"], ["stall", "cup"], ["garden", "Ur"]]
    assert [surfaces[name] for name in terrain] == ["rock", "water", "paving"]


def test_a_guest_walks_between_views_and_a_queue_stands_in_order():
    park = Park.of("......K..\nE========", arrivals={"every": 1, "most": 4}, **KIOSKS)
    views = [view_of(park.tick(ticks)) for ticks in (2, 1, 12)]
    start, halfway, end, line = run(
        """const people = new crowd.Crowd();
        const [first, second, third] = given.map((view) => new world.WorldIndex(view));
        const xAt = (now, id = given[0].guests[0].id) => (people.advance(now), people.figures.get(id).x);
        people.see(first, 0);
        people.see(second, 1000);
        const walk = [xAt(1000), xAt(1100), xAt(2000)];
        people.see(third, 3000);
        return [...walk, given[2].buildings[0].queue.map((id) => xAt(4000, id))];""",
        views,
    )
    assert start < halfway < end
    assert [int(start), int(end)] == [view["guests"][0]["x"] for view in views[:2]]
    assert (int(line[0]), len(set(line)), line) == (6, 4, sorted(line))


def test_moving_the_build_preview_asks_twice_and_shows_no_stale_verdict():
    asked, early, late, changed = run("""
        const asked = [], plan = (x, cacheKey = "") => ({placement: {x}, cacheKey});
        let heard;
        const ask = async ({x}) => (asked.push(x), {allowed: x === 0, reason: ""});
        const checker = new placing.PlacementChecker(ask, () => heard());
        const answer = () => new Promise((done) => heard = done);
        for (let x = 0; x <= 50; x++) checker.verdictOn(plan(x));
        await answer();
        const early = checker.verdictOn(plan(50));
        await answer();
        return [[...asked], early, checker.verdictOn(plan(50)).allowed, checker.verdictOn(plan(50, "new map"))];""")
    assert (asked, early, late, changed) == ([0, 50], None, False, None)


def test_zooming_keeps_the_place_under_the_pointer():
    before, after = run("""
        const map = {width: 40, height: 30}, port = {width: 800, height: 600}, pixel = {x: 650, y: 120};
        const start = camera.wholeMap(map, port);
        return [start, camera.zoomed(start, map, port, 2.5, pixel)].map((each) =>
            [each.scale, ...Object.values(camera.placeAt(each, port, pixel)).map((n) => n.toFixed(6))]);""")
    assert after == [before[0] * 2.5, *before[1:]]


def test_a_row_of_alerts_stays_where_it_is_once_they_clear():
    park = Park.of(
        incidents={"fog": {"lasts": 2}, "hail": {}}, schedule=[{"do": "start(fog)"}, {"tick": 4, "do": "start(hail)"}]
    )
    views = [view_of(park.tick(ticks)) for ticks in (1, 5)]
    body = """const [fog, hail] = given, shown = reports.alertGroups(fog);
        return reports.alertGroups(hail, shown).map((each) => [each.first.title, each.alerts.length])"""
    assert run(body, views) == [["Fog", 0], ["Hail", 1]]


def test_many_alerts_stay_hidden_until_more_come():
    park = Park.of(incidents={"fog": {}}, schedule=[{"do": "start(fog)"}])
    body = """
        const heap = (ticks) => ({alerts: ticks.map((issuedAtTick) => ({...given.alerts[0], issuedAtTick}))});
        const stored = new Map([["worlds", "[{}]"]]), many = heap([...Array(500).keys()]);
        const book = new memory.WorldMemory(stored, "session");
        book.hideAlerts(many.alerts);
        book.store();
        const left = (session, view) => new memory.WorldMemory(stored, session)
            .visibleAlerts(view).alerts.length;
        return [left("session", many), left("session", heap([499, 500])), left("other", many)];"""
    assert run(body, view_of(park.tick(1))) == [0, 1, 500]


def test_goals_met_at_once_are_one_piece_of_news():
    goals = {name: {"name": name, "when": "tick >= 2"} for name in ("Tea", "Chips")}
    park = Park.of(objectives=goals)
    views = [view_of(park.tick(ticks)) for ticks in (1, 3)]
    body = "return reports.newsOf(...given.map((view) => new world.WorldIndex(view))).map(({text}) => text)"
    assert run(body, views) == ["Goals met: Chips \N{MIDDLE DOT} Tea"]


def test_a_page_without_its_server_does_not_say_that_another_runs_the_clock():
    body = """const snapshot = {clock: {speed: 5}, members: []};
        return [true, false].map((connected) => reports.clockNote({snapshot, connected}))"""
    assert run(body) == ["Run from another page", "Waiting for the server"]
