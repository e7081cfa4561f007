"""What a map says of a story, as data and as diagrams."""

import subprocess
import tarfile
from xml.etree import ElementTree

import pytest

from tests.commands import run_fateline
from tests.maps.support import HOSTILE, INN, charted, drawn, hostile, saved
from tests.programs import program
from tests.prover.support import tower
from tests.support import choice, ending, menu, story, when

MERMAID = "mermaid@11.4.1"


def leaves(chart):
    return {leaf["id"]: leaf for box in chart["boxes"] for leaf in box.get("parts", [box])}


def outline(box):
    def line(row):
        ways = (f"{way.get('kind', '->')} {way['to']}.{way.get('name', '')}".strip(".") for way in row.get("ways", ()))
        return "  " * row.get("depth", 0) + " ".join(filter(None, (row["kind"], row["title"], *ways)))

    return list(map(line, box["rows"]))


def test_a_knot_is_one_box_that_holds_its_stitches_and_their_choices(tmp_path):
    chart = charted(saved(tmp_path, INN))
    assert [(box["name"], box["kind"], box.get("words", 0)) for box in chart["boxes"]] == [
        ("hall", "knot", 23), ("clock", "knot", 2), ("gossip", "knot", 1), ("yard", "knot", 1), ("cellar", "knot", 1),
        ("twice", "function", 0),
    ]  # fmt: skip
    head, upstairs = chart["boxes"][0]["parts"]
    assert (chart["start"], head["kind"], upstairs["name"], upstairs["line"]) == ("hall", "head", "upstairs", 16)
    assert outline(head) == [
        "label menu",
        "choice Ask",
        "  choice Again.",
        "  choice Leave it -> hall.menu",
        "  gather",
        "choice Pay -> cellar",
        "choice Wait tunnel clock",
        "gather",
        "choice Stairs -> hall.upstairs",
        "choice Door variable yard",
    ]
    assert outline(upstairs) == ["way thread gossip", "choice Sleep", "  ending hall.upstairs"]
    assert [row["words"] for row in head["rows"][1:4]] == [13, 3, 2]
    assert head["rows"][7]["text"] == "Night comes."


def test_findings_endings_and_heat_lie_where_they_belong(tmp_path):
    chart = charted(saved(tmp_path, INN), games=100)
    boxes = leaves(chart)
    pay, [soaked] = boxes["hall/"]["rows"][5], boxes["yard"]["rows"]
    assert (pay["name"], pay["needs"], pay["status"], pay["heat"], pay["line"]) == (
        "pay",
        "coins > 0",
        "unreachable",
        0,
        11,
    )
    assert [name for name, box in boxes.items() if "status" in box] == ["cellar"]
    assert [(each["grade"], each["boxes"][0]) for each in chart["findings"]] == [("fault", "cellar")]
    assert (soaked["title"], soaked["outcome"], soaked["witness"]) == ("soaked", "loss", "ending:soaked")
    assert (boxes["hall/"]["heat"], soaked["heat"]) == (1, boxes["yard"]["heat"])
    assert soaked["heat"] + boxes["hall.upstairs"]["rows"][-1]["heat"] == pytest.approx(1)
    assert 0.6 < soaked["heat"] < 0.9


def test_what_stands_above_the_first_knot_is_a_box_and_a_way_past_lost_choices_is_not_lost(tmp_path):
    source = "VAR debug = false\n{debug:\n* [Skip] -> b\n* [Hop] -> b\n- else:\n-> a\n}\n"
    chart = charted(saved(tmp_path, source + "=== a\nA. -> b\n=== b\nB. -> END"))
    top = chart["boxes"][0]
    assert (chart["start"], top["name"], top["kind"]) == ("", "story.ink", "top")
    assert outline(top) == ["choice Skip -> b", "choice Hop -> b", "way -> a"]
    assert [row.get("status") for row in top["rows"]] == ["unreachable", "unreachable", None]


def test_a_divert_through_a_variable_leads_only_where_that_variable_can(tmp_path):
    source = """\
VAR one = -> a
VAR other = -> b
* [One] -> one
* [Other] -> other
=== a
-> shop(-> b)
=== b
B. -> END
=== shop(-> back)
Wares. -> back
"""
    boxes = leaves(charted(saved(tmp_path, source)))
    assert outline(boxes[""]) == ["choice One variable a", "choice Other variable b"]
    assert (outline(boxes["a"]), outline(boxes["shop"])) == (["way call shop -> b"], ["way return b"])


def test_a_yaml_scene_is_one_box_and_so_is_a_module(tmp_path):
    scenes = "{mouth: {text: Dark., goto: out}, out: {text: Air., ending: win}}"
    saved(tmp_path, f"id: cave\ntitle: Cave\nmodule: {{}}\nscenes: {scenes}\n", "_cave.yaml")
    source = """\
id: port
title: Port
variables: {coins: {start: 0, min: 0, max: 3}}
includes: {cave: {file: _cave.yaml, exits: {out: sea}}}
scenes:
  quay:
    text: Gulls.
    do: coins += 1
    choices:
      beg: {text: Beg., once: true, reply: Not a penny.}
      dice:
        text: Dice.
        chance:
          won: {reply: Sixes., goto: sea}
          lost: {reply: Ones., goto: cave}
  sea: {text: Blue., ending: win}
"""
    chart = charted(saved(tmp_path, source, "port.yaml"))
    quay, _, cave = chart["boxes"]
    assert [(box["id"], box["kind"], box["words"]) for box in chart["boxes"]] == [
        ("quay", "scene", 8), ("sea", "scene", 1), ("cave", "module", 2),
    ]  # fmt: skip
    assert outline(quay) == ["choice Beg. -> quay", "choice Dice. -> sea -> cave"]
    assert [(row["words"], row["text"]) for row in quay["rows"]] == [(4, "Not a penny."), (3, "Sixes. Ones.")]
    assert [(part["name"], chart["files"][part["file"]][-10:]) for part in cave["parts"]] == [
        ("mouth", "_cave.yaml"), ("out", "_cave.yaml"),
    ]  # fmt: skip


def test_diagrams_have_the_same_boxes(tmp_path):
    path = saved(tmp_path, INN)
    assert run_fateline("map", path, "--format", "mermaid").stdout.splitlines()[:11] == [
        "flowchart TD",
        '  start((" ")) --> n0',
        '  n0(["hall · 23 words · ending#58; hall.upstairs"])',
        '  n0 -.->|"Pay · if coins #62; 0"| n4',
        '  n0 -->|"Wait · #40;tunnel#41;"| n1',
        '  n0 -->|"Door · #40;variable#41;"| n3',
        '  n0 -->|"#40;thread#41;"| n2',
        '  n1["clock · 2 words"]',
        '  n2["gossip · 1 word"]',
        '  n2 -->|"Listen"| n3',
        '  n3(["yard · 1 word · ending#58; soaked"])',
    ]
    assert drawn(path, "map.gv").read_text(encoding="utf-8").count("shape=") == 1 + 5


@pytest.mark.slow
def test_graphviz_reads_the_dot_and_shows_the_text_as_written(tmp_path):
    svg = subprocess.run([program("dot"), "-Tsvg", drawn(saved(tmp_path, hostile()), "map.dot")], capture_output=True)
    assert (svg.returncode, svg.stderr) == (0, b"")
    groups = ElementTree.fromstring(svg.stdout).findall(".//{*}g")
    nodes, edges = (
        [[text.text for text in group.findall("{*}text")] for group in groups if group.get("class") == kind]
        for kind in ("node", "edge")
    )
    assert (len(nodes), len(edges)) == (len(HOSTILE) + 2, 2 * len(HOSTILE) + 1)
    assert set(HOSTILE) <= {lines[0] for lines in nodes if lines} & {lines[0] for lines in edges if lines}
    assert ["end", "3 words", "(unreachable)"] in nodes


def test_mermaid_reads_the_diagram_and_shows_the_text_as_written(tabs, tmp_path):
    tab = tabs(offline=True)
    subprocess.run([program("npm"), "pack", "--silent", "--prefer-offline", MERMAID], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as package:
        tab.add_script_tag(content=package.extractfile("package/dist/mermaid.min.js").read().decode())
    source = run_fateline("map", saved(tmp_path, hostile()), "--format", "mermaid").stdout
    tab.evaluate("async (text) => { document.body.innerHTML = (await mermaid.render('d', text)).svg }", source)
    nodes, edges = (tab.locator(each).all_inner_texts() for each in ("span.nodeLabel", "span.edgeLabel"))
    assert set(HOSTILE) <= {text.split(" · ")[0] for text in nodes} & {text.split(" · ")[0] for text in edges}
    assert (tab.locator(".node").count(), tab.locator(".node.unreachable").count()) == (len(HOSTILE) + 2, 1)


def test_a_map_never_replaces_its_story(tmp_path):
    path = saved(tmp_path, tower())
    before = path.read_bytes()
    assert run_fateline("map", path, "-o", path).returncode == 2
    assert path.read_bytes() == before
    assert run_fateline("map", path, cwd=tmp_path).returncode == 0
    assert (tmp_path / "tower.map.html").exists()


@pytest.mark.parametrize(
    ("length", "asked", "games"), [(2, None, [200]), (2, 3, [3]), (2, 0, [0]), (799, None, range(3, 100))]
)
def test_the_heat_of_a_long_story_comes_from_fewer_games(tmp_path, length, asked, games):
    tests = {"on": "less_than", "off": "greater_or_equal"}
    ways = [choice(name, name, showWhen=when("turn", test, length)) for name, test in tests.items()]
    chart = charted(saved(tmp_path, story({"on": menu("On.", *ways), "off": ending("Off.", "off")})), asked, timeout=0)
    assert chart["figures"]["games"] in games
    assert chart["boxes"][1].get("heat") == (None if asked == 0 else 1)


def test_a_yaml_condition_is_given_as_it_was_typed(tmp_path):
    source = """\
id: toll
title: Toll
variables: {coins: 4}
scenes:
  gate: {text: A gate., choices: {pay: {text: Pay., if: coins > 3, do: coins -= 4, goto: town}}}
  town: {text: In., ending: win}
"""
    assert charted(saved(tmp_path, source, "toll.yaml"), games=0)["boxes"][0]["rows"][0]["needs"] == "coins > 3"
