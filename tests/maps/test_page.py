"""The map in a browser: as a page of its own, and as the module that the author's panel uses."""

import itertools
import json
import shutil

import pytest
from playwright.sync_api import expect

from fateline.kinds.story.map.page import page
from fateline.web.files import PACKAGE
from tests.maps.support import HOSTILE, INN, charted, drawn, hostile, saved
from tests.prover.generated import generated
from tests.prover.support import tower
from tests.support import auto, ending, story

MODULE = "kinds/story/web/desk/map"


@pytest.fixture
def tab(tabs):
    """A page that must ask nothing of the network."""
    tab = tabs(offline=True, viewport={"width": 1440, "height": 900})
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or tabs.trouble.append(request.url))
    return tab


def show(tab, path):
    tab.goto(path.as_uri())
    tab.locator(".map-box").first.wait_for()


def ids(tab, selector=""):
    return tab.locator(f".map-box{selector}").evaluate_all("found => found.map(each => each.dataset.id)")


def frames(tab, selector=".map-box"):
    return tab.locator(selector).evaluate_all("found => found.map(each => each.getBoundingClientRect().toJSON())")


def box(tab, name):
    return tab.locator(f'.map-box[data-id="{name}"]')


def test_the_intercept_reads_on_one_screen(tab, tmp_path, shared):
    source = shutil.copyfile(shared / "conformance" / "ink" / "the-intercept" / "TheIntercept.ink", tmp_path / "i.ink")
    show(tab, drawn(source, "map.html"))
    knots = [line.strip(" =\t") for line in source.read_text(encoding="utf-8").splitlines() if line.startswith("===")]
    assert ids(tab) == ["", *knots]
    boxes = frames(tab)
    assert all(each["left"] > 304 and each["right"] < 1440 and 0 < each["top"] < 872 for each in boxes)
    assert min(each["height"] for each in boxes) >= 0.9 * 28
    for one, other in itertools.combinations(boxes, 2):
        assert any(a["right"] < b["left"] or a["bottom"] < b["top"] for a, b in ((one, other), (other, one)))
    assert tab.locator(".map-name").evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
    assert (len(ids(tab, ".is-ending")), ids(tab, ".is-unreachable")) == (4, ["here_at_bletchley_diversion"])
    assert tab.locator(".map-figures dd small").all_inner_texts() == [
        "exact",
        "the median of 200 random games",
        "exact",
    ]


def test_findings_routes_and_heat_are_on_the_page(tab, tmp_path):
    show(tab, drawn(saved(tmp_path, tower()), "map.html"))
    assert (ids(tab, ".is-trap"), ids(tab, ".is-unreachable")) == (["cellar"], ["roof"])
    tab.locator("aside").get_by_role("button", name="Play can get stuck").click()
    assert ids(tab, ".is-on-route") == ["hall", "cellar"]
    tab.get_by_role("button", name="Close").click()
    tab.get_by_role("button", name='The ending "stars"').click()
    assert "needs courage >= 5; it peaks at 2 here" in tab.inner_text("aside")
    tab.keyboard.press("Escape")
    tab.locator("aside").get_by_role("button", name="air").click()
    assert tab.locator("aside ol li").all_inner_texts() == ["Search", "Drop", "Unlock"]
    tab.get_by_role("button", name="Heat").click()
    assert [box(tab, name).locator(".map-amount").inner_text() for name in ("hall", "roof")] == ["100%", "0%"]


def test_it_works_by_keyboard(tab, tmp_path):
    show(tab, drawn(saved(tmp_path, INN), "map.html"))
    tab.keyboard.press("Tab")
    tab.keyboard.type("POLISHES")
    tab.keyboard.press("Enter")
    expect(tab.locator(".map-box .map-row.is-chosen")).to_have_text("He polishes a glass.")
    tab.keyboard.press("Enter")
    expect(tab.locator(".map-box .map-row")).to_have_count(0)
    tab.keyboard.press("ArrowDown")
    assert ids(tab, ".is-chosen") == ids(tab, ":focus-within") == ["hall.upstairs"]
    tab.keyboard.press("Enter")
    expect(box(tab, "hall.upstairs").locator(".map-row")).to_have_count(3)
    before = box(tab, "yard").bounding_box()
    tab.keyboard.press("Shift+ArrowRight")
    assert box(tab, "yard").bounding_box()["x"] == pytest.approx(before["x"] - 80, abs=1)
    tab.keyboard.press("+")
    assert box(tab, "yard").bounding_box()["width"] == pytest.approx(before["width"] * 1.25, abs=1)


def test_a_large_story_draws_only_what_is_in_view(tab, tmp_path):
    nodes = {f"n{number}": auto(f"Step {number}.", f"n{number + 1}") for number in range(600)}
    chart = charted(saved(tmp_path, story(nodes | {"n600": ending("Far away.", "far")})), games=0, timeout=0)
    show(tab, saved(tmp_path, page(chart), "map.html"))
    assert ("n0" in ids(tab), len(ids(tab)) < 60) == (True, True)
    before = box(tab, "n3").bounding_box()
    tab.mouse.move(before["x"] + 40, before["y"] + 10)
    tab.mouse.down()
    tab.mouse.move(before["x"] + 100, before["y"] + 10)
    tab.mouse.up()
    assert (box(tab, "n3").bounding_box()["x"], ids(tab, ".is-chosen")) == (pytest.approx(before["x"] + 60, abs=1), [])
    tab.get_by_role("button", name="Fit").click()
    assert sum(each["left"] > 304 and each["right"] < 1440 and 0 < each["top"] < 900 for each in frames(tab)) == 601
    for _ in range(3):
        tab.keyboard.press("-")
    assert (ids(tab), tab.locator(".map-far.is-lines").count()) == ([], 1)
    tab.get_by_role("searchbox").fill("far away")
    tab.locator(".map-matches button").click()
    expect(box(tab, "n600")).to_be_in_viewport()


def test_an_authors_text_stays_text_on_the_page(tab, tmp_path):
    show(tab, drawn(saved(tmp_path, hostile()), "map.html"))
    assert tab.inner_text("h2") == "</title>" + HOSTILE[0]
    assert ids(tab) == [*HOSTILE, "last"]
    for index, text in enumerate(HOSTILE):
        tab.locator(".map-title button").nth(index).dispatch_event("click")
        tab.locator(".map-opener").nth(index).dispatch_event("click")
        assert tab.locator("aside h2, aside .map-text").all_inner_texts() == [text, text]
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 2)


def test_any_shape_of_story_can_be_drawn(tab, tmp_path):
    for seed, source in enumerate([story({"only": ending("The end.", "end")}), "Hi.", *map(generated, range(1, 3))]):
        chart = charted(saved(tmp_path, source), games=2, timeout=seed % 2)
        show(tab, saved(tmp_path, page(chart), f"{seed}.html"))
        tab.evaluate("""() => {
            for (const selector of ['.map-finding button', '.map-opener', '.map-title button', '.map-row button'])
                for (const each of document.querySelectorAll(selector)) each.click();
        }""")
        assert sorted(ids(tab)) == sorted(each["id"] for each in chart["boxes"])


def test_in_a_narrow_pane_it_marks_the_place_and_keeps_its_view_through_an_edit(tabs, tmp_path):
    tab, path = tabs(viewport={"width": 360, "height": 700}), saved(tmp_path, INN)
    sheets = "".join(f'<link rel="stylesheet" href="{each}.css">' for each in ("web/styles/app", f"{MODULE}/map"))
    shell = f'<!doctype html>{sheets}<main style="height: 100vh" hidden></main>'
    tab.route("**/*", lambda route: route.fulfill(path=PACKAGE / route.request.url.split("/", 3)[3]))
    tab.route("http://127.0.0.1/", lambda route: route.fulfill(body=shell, content_type="text/html"))
    tab.goto("http://127.0.0.1/")
    tab.evaluate(
        f"""async (chart) => {{
            const {{ drawMap }} = await import("/{MODULE}/map.js");
            const note = (what) => (window.asked = what);
            window.map = drawMap(document.querySelector("main"), chart, {{ onPlay: note, onSource: note }});
            map.mark("gossip");
            document.querySelector("main").hidden = false;
        }}""",
        charted(path),
    )
    expect(box(tab, "gossip").locator("[aria-current]")).to_be_in_viewport()
    tab.evaluate("(place) => map.mark(place)", {"file": str(path), "line": 18})
    assert ids(tab, ".is-here") in (["hall"], ["hall.upstairs"])
    tab.get_by_role("searchbox").fill("sleep")
    tab.locator(".map-matches button").click()
    expect(tab.locator(".map-box .map-row.is-here")).to_contain_text("Sleep")
    tab.get_by_role("button", name="Play from here").click()
    assert tab.evaluate("asked") == {"name": "Sleep", "place": {"file": str(path), "line": 18}, "witness": None}
    opened, before = ids(tab, ".is-open"), box(tab, "hall.upstairs").bounding_box()
    edited = INN.replace("-> hall\n", "-> porch\n=== porch\nA porch.\n-> hall\n")
    tab.evaluate("(text) => map.update(JSON.parse(text))", json.dumps(charted(saved(tmp_path, edited))))
    assert ("porch" in ids(tab), ids(tab, ".is-open")) == (True, opened)
    assert box(tab, "hall.upstairs").bounding_box() == pytest.approx(before, abs=1.5)
    tab.get_by_role("button", name="Source").click()
    assert tab.evaluate("asked") == {"file": str(path), "line": 21}
