"""Worlds written in YAML, and the commands that an author runs on them."""

import json

import jsonschema
import pytest
import yaml

import fateline
from fateline.authoring import build
from fateline.authoring.building import build_source, schema_of
from fateline.content.bundled import bundled_games
from tests.commands import run_fateline
from tests.world.support import FAIRGROUND, Park, source, world

HEAD = "id: park\ntitle: Park\nkind: world-graph\n"
MAP = "map: |\n  E===\n  ....\n"


def test_the_map_is_read_cell_by_cell_and_buildings_face_the_path():
    view = Park.of(
        "AA.B\n===B\nE.~T",
        legend={"A": {"building": "hall"}, "B": {"building": "hall", "open": False}, "T": {"scenery": "oak"}},
        buildings={"hall": {"size": "2x1", "doors": [[1, 1]]}},
        scenery={"oak": {}},
        zones={"wet": {"on": "water"}},
    ).view
    assert [(b.x, b.y, b.width, b.rotation, b.status) for b in view.buildings] == [
        (0, 0, 2, 0, "open"),
        (3, 0, 1, 90, "closed"),
    ]
    assert [(each.id, each.x, each.y) for each in view.map.scenery] == [("scenery:4", 3, 2)]
    assert fateline.to_wire([view.map.exits, view.map.zone_areas[0].cells]) == [[{"x": 0, "y": 2}], [{"x": 2, "y": 2}]]
    assert [each.id for each in view.catalog.terrain] == ["grass", "path", "water"]


def test_an_objective_shows_its_first_comparison():
    view = Park.of(
        cash=3, objectives={"rich": {"when": "12.5 <= cash and guests"}, "some": {"when": "guests > 4"}}
    ).view
    assert [(o.value, o.target, o.unit) for o in view.objectives] == [(300, 1250, "cents"), (0, 5, None)]


def test_a_named_figure_is_shown_against_its_own_target():
    objectives = {
        "a": {"when": "cash >= 900 and guests >= 1", "progress": "guests"},
        "b": {"when": "cash >= 900", "progress": "guests"},
        "c": {"when": "guests", "progress": "cash", "target": 12.5},
        "d": {"when": "progress.d >= 4"},
    }
    assert [each.target for each in Park.of(objectives=objectives).view.objectives] == [1, 0, 1250, 4]


def test_one_of_something_needs_no_count_and_no_outer_list():
    short = {"staff": "clerk", "doors": [0, 2], "size": "2X2"}
    full = {"staff": {"clerk": 1}, "doors": [[0, 2]], "size": "2x2"}
    sections = {"buildings": {"hut": short}, "staff": {"clerk": {"does": ["service", "clean"]}}}
    assert world(**sections) == world(buildings={"hut": full}, staff={"clerk": {"does": {"service": 1, "clean": 1}}})
    jsonschema.validate(source(**sections), schema_of("world-graph"))


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("buildings: {hut: {work: 5}}", "8:25", 'no role has "build"'),
        ("products: {pop: {}}\nbuildings: {hut: {sells: pop, stock: 5}}", "9:13", 'no role has "restock"'),
        ("staff: {mop: {does: clean}}\nbuildings: {hut: {staff: mop}}", "9:26", "can never serve"),
        ("buildings: {hut: {on: water}}", "8:23", 'Did you mean "beside"'),
        ("buildings: {hut: {doors: [0, 0]}}", "8:26", "such as [0, 1]"),
        ("products: {pop: {}}", "8:12", 'no building sells "pop"'),
        ("incidents: {leak: {fixed_by: build}}", "8:13", 'can never end "leak"'),
        ("days: 2\nschedule: {day: 2, do: cash += 1}", "9:11", "the last is 1"),
        ("arrivals: {most: 9}", "7:24", "needs 10 guests at once"),
    ],
)
def test_what_can_never_work_gets_a_warning(tmp_path, text, place, words):
    (tmp_path / "park.yaml").write_text(f"{HEAD}{MAP}objectives: {{a: {{when: cash > 1 and guests > 9}}}}\n{text}")
    (warning,) = build_source(tmp_path / "park.yaml").warnings
    assert (f"{warning.line}:{warning.column}", words in warning.message) == (place, True), warning


def test_the_bundled_worlds_have_no_warning():
    paths = [path for name, path in bundled_games().items() if name.startswith("sunny-intervals")]
    assert [build_source(path).warnings for path in paths] == [(), (), ()]


def test_the_order_of_entries_makes_no_difference():
    needs = {"thirst": {}, "fun": {}}
    assert world(needs=needs) == world(needs=dict(reversed(needs.items())))


def test_a_world_adds_to_its_catalogue_key_by_key(tmp_path):
    (tmp_path / "_parts.yaml").write_text("buildings:\n  hut: {cost: 5, upkeep: 1}\n  shed: {}\n")
    (tmp_path / "park.yaml").write_text(f"{HEAD}{MAP}catalogue: _parts.yaml\nbuildings:\n  hut: {{cost: 7}}\n")
    hut, shed = Park(build(tmp_path / "park.yaml")).view.build_options
    assert (hut.construction_cost_cents, hut.operating_cost_cents_per_day, shed.text.name) == (700, 100, "Shed")
    (tmp_path / "_parts.yaml").write_text("buildings:\n  shed: {sells: nothing}\n")
    with pytest.raises(fateline.ContentError, match=r'_parts.yaml:2:17: no product "nothing"'):
        build(tmp_path / "park.yaml")


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("map: |\n  E===\n  ...\n  ....\n", "6:3", "3 cells wide, and most are 4"),
        ("map: |\n\n  E===\n  ..?.\n", "7:5", '"?" is not in the legend'),
        ("map:\n  E===\n  ....\n", "5:3", 'write "map: |"'),
        ("map: |\n  ====\n  ....\n", "4:6", "where guests arrive"),
        (f"map: |\n  E{'=' * 256}\n", "4:6", "the limit is 256"),
        ("map: |\n  E==\n  .H.\nlegend: {H: {building: hall}}\nbuildings: {hall: {size: 2x1}}", "6:4", '"hall" is 2x1'),
        ("map: |\n  E==\n  .H.\nlegend: {H: {building: hal}}\nbuildings: {hall: {}}", "7:24", 'Did you mean "hall"'),
        ("map: |\n  E~~\n  ~~H\nlegend: {H: {building: hall}}\nbuildings: {hall: {}}", "6:5", "could not reach"),
        (MAP + "objectives: {a: {when: cahs > 3}}", "7:24", 'Did you mean "cash"'),
        (MAP + "needs: {fun: {}}\nobjectives: {a: {when: fun > 3}}", "8:24", "average(fun)"),
        (MAP + "needs: {fun: {}}\nschedule: {do: fun += 3}", "8:16", "say whose"),
        (MAP + "needs: {fun: {start: 2000}}", "7:22", "runs from 0 to 1000"),
        (MAP + "needs: {cash: {}}", "7:9", "already means something"),
        (MAP + "schedule: {do: cash = 3}", "7:16", 'write "+=" or "-="'),
        (MAP + "incidents: {fire: {do: cash -= 1; wear -= 5}}", "7:35", "wear can't change this late"),
        (MAP + "products: {pop: {price: 1.005}}", "7:25", "two decimal places"),
        (MAP + "buildings: {hut: {time: 1, helps: clean}}", "7:28", "serves guests, takes litter or helps"),
        (MAP + "buildings: {hut: {staff: {clerk: 1}}}", "7:26", 'no staff role "clerk"'),
        (MAP + "arrivals: {most: 50000}", "7:18", "the limit is 20,000"),
        (MAP + "legend: {H: hut}\nbuildings: {hut: {}}", "7:13", 'Write "{building: hut}"'),
        (MAP + "objectives: {a: {when: guests, target: 1.5}}", "7:40", "expected a whole number"),
        (MAP + "catalogue: nowhere.yaml", "7:12", "there is no file"),
    ],
)
def test_a_fault_is_told_at_its_place(tmp_path, text, place, words):
    (tmp_path / "park.yaml").write_text(HEAD + text)
    with pytest.raises(fateline.ContentError) as refusal:
        build(tmp_path / "park.yaml")
    first = refusal.value.findings[0]
    assert (f"{first.line}:{first.column}", words in first.message) == (place, True), first


def test_a_file_saved_on_windows_builds_the_same(tmp_path):
    text = FAIRGROUND.read_text(encoding="utf-8").replace("\n", "  \r\n")
    (tmp_path / "fairground.yaml").write_bytes(text.encode("utf-8-sig"))
    assert build(tmp_path / "fairground.yaml") == build(FAIRGROUND)


def test_the_editors_schema_takes_what_builds():
    jsonschema.validate(source(needs={"fun": {"start": "1..5", "drift": {"0": -1}}}), schema_of("world-graph"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(HEAD), schema_of("world-graph"))


def test_check_prints_the_warnings_and_counts_one_game(tmp_path):
    (tmp_path / "park.yaml").write_text(HEAD + MAP + "objectives: {a: {when: guests}}\nproducts: {pop: {}}")
    done = run_fateline("check", "park.yaml", "--playtest", 1, cwd=tmp_path)
    assert done.returncode == 0
    for words in ('no building sells "pop"', "1 game by the idle player"):
        assert words in done.stdout + done.stderr


@pytest.mark.slow
def test_the_starter_is_playtested_compared_and_translated(tmp_path):
    def run(*arguments):
        done = run_fateline(*arguments, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
        return done.stdout

    run("new", "pond", "--kind", "world-graph")
    report = run("check", "pond.yaml", "--playtest", 1, "--json")
    assert '"verdict":"win"' in json.dumps(json.loads(report), separators=(",", ":"))
    text = (tmp_path / "pond.yaml").read_text(encoding="utf-8")
    (tmp_path / "dearer.yaml").write_text(text.replace("cost: 120", "cost: 150"), encoding="utf-8")
    assert "jetty" in run("diff", "pond.yaml", "dearer.yaml")
    run("translate", "pond.yaml", "fr")
    assert any('msgid "Lemonade stand"' in each.read_text(encoding="utf-8") for each in tmp_path.rglob("*.po"))
