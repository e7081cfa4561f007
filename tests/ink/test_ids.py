"""Which id each part of a story has after an edit."""

import json
import shutil

import pytest

from fateline.authoring import build
from tests.ink.beats import Tale, ids_of
from tests.ink.playing import written
from tests.support import SAMPLES


def lock_of(folder):
    return json.loads((folder / "story.ink.lock").read_text(encoding="utf-8"))


def as_first_version(folder):
    """Leave in the lock file only what version 1 held."""
    fields, lock = ("id", "within", "text", "label", "near", "gone"), lock_of(folder)
    sections = {
        sort: [{key: value for key, value in each.items() if key in fields} for each in lock.get(sort, ())]
        for sort in ("choices", "lines", "alternatives", "calls")
    }
    (folder / "story.ink.lock").write_text(json.dumps({"lockVersion": 1} | sections), encoding="utf-8")


def ids(folder, source, sort="choices"):
    build(written(folder, source))
    return [each["id"] for each in lock_of(folder).get(sort, ()) if not each.get("gone")]


def fates(folder, old, new, sort="choices", *, version=2):
    """For each part of the new story, its position in the old one, or None."""
    before = ids(folder, old, sort)
    if version == 1:
        as_first_version(folder)
    return [before.index(each) if each in before else None for each in ids(folder, new, sort)]


def gathered(*beats):
    return "VAR gold = 0\n" + "\n+ [Continue]\n- ".join(beats) + "\n-> END"


def indented(*beats):
    return "VAR gold = 0\n" + "\n-\n* [Continue]\n".join(beats) + "\n- -> END"


def inline(*beats):
    return "VAR gold = 0\n" + "\n-\n* [Continue] ".join(beats) + "\n- -> END"


A, B, C, D = (
    "The gate creaks open.",
    "A heron stands in the ford.",
    "Smoke rises from the mill.",
    "Night falls at last.",
)
NEW = "Someone is singing far away."


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("style", [gathered, indented, inline])
@pytest.mark.parametrize(
    ("beats", "expected"),
    [
        ((NEW, A, B, C, D), [None, 0, 1, 2]),
        ((A, NEW, B, C, D), [0, None, 1, 2]),
        ((A, B, C, NEW, D), [0, 1, 2, None]),
        ((B, C, D), [1, 2]),
        ((A, NEW, C, D), [0, 1, 2]),
    ],
    ids=["first", "second", "last", "first deleted", "rewritten"],
)
def test_a_choice_belongs_with_the_prose_before_it(tmp_path, style, version, beats, expected):
    assert fates(tmp_path, style(A, B, C, D), style(*beats), version=version) == expected


@pytest.mark.parametrize("version", [1, 2])
def test_a_first_lock_file_also_follows_deleted_and_reworded_beats(tmp_path, version):
    old = gathered(A, B, C, D, "The end.")
    new = gathered("The old gate creaks open.", "Smoke rises over the mill.", D, NEW, "The end.")
    assert fates(tmp_path, old, new, version=version) == [0, 2, 3, None]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ((A, B, C, D), (A, C, B, D), [0, 2, 1]),
        ((A, f"{B}\n{C}", D), (A, B, C, D), [0, None, 1]),
        ((A, B, C, D), (A, f"{B}\n{C}", D), [0, 2]),
        ((A, B, D), (A, f"{B}\n{NEW}", C, D), [0, 1, None]),
        ((A, "", "", B, D), (NEW, A, "", "", B, D), [None, 0, 1, 2, 3]),
        ((A, "Tick.", "Tick.", "Tick.", D), (A, "Tick.", NEW, "Tick.", "Tick.", D), [0, 1, None, 2, 3]),
        ((A, "\n~ gold += 9", D), (A, "", "\n~ gold += 9", D), [0, None, 1]),
        ((f"{A}\nWell?", f"{B}\nWell?", D), (f"{A}\nWell?", f"{NEW}\nWell?", f"{B}\nWell?", D), [0, None, 1]),
        ((A, B, D), (A, C, NEW, D), [0, None, None]),
        (
            ("門が開く。", "鷺が浅瀬に立つ。", D),
            ("誰かが歌う。", "古い門が開く。", "白い鷺が浅瀬に立つ。", D),
            [None, 0, 1],
        ),
    ],
    ids=["moved", "split", "merged", "longer", "silent", "alike", "paid", "refrain", "in doubt", "unspaced"],
)
def test_beats_that_are_hard_to_tell_apart(tmp_path, old, new, expected):
    assert fates(tmp_path, gathered(*old), gathered(*new)) == expected


def test_a_deleted_beat_lends_its_id_only_to_itself(tmp_path):
    first = ids(tmp_path, gathered(A, B, C, D))
    ids(tmp_path, gathered(A, C, D))
    assert ids(tmp_path, gathered(A, C, NEW, D)) == [first[0], first[2], "continue-4"]
    assert ids(tmp_path, gathered(A, B, C, NEW, D)) == [*first, "continue-4"]


def test_a_menu_at_the_head_of_a_knot_is_known_by_the_prose_that_leads_there(tmp_path):
    new = f"{A}\n+ [Continue]\n- {B} -> ford\n== ford\n+ [Continue]\n- {NEW}\n+ [Continue]\n- {D} -> END"
    assert fates(tmp_path, gathered(A, B, D), new) == [0, 1, None]


YARD = "VAR key = false\n- (top) The yard is quiet.\n{}\n-> top\n+ [Wait] -> top\n+ [Leave] -> END"


@pytest.mark.parametrize(
    ("choice", "is_kept"),
    [
        ("* [Pet the dog] Nothing happens.", True),
        ("* [Make a friend] It wags its tail.", True),
        ("* [Pet teh dog] It wags it's tial.", True),
        ("* [Pet the old dog] It slowly wags its tail.", True),
        ("* [Take the key] So heavy!", False),
        ("* [Pet the cat] Purring.", False),
        ("* [Pet the dogs] It wags its tails.\n~ key = true", False),
    ],
)
def test_a_choice_whose_label_and_body_have_both_changed_is_new(tmp_path, choice, is_kept):
    old = YARD.format("* [Pet the dog] It wags its tail.")
    assert fates(tmp_path, old, YARD.format(choice)) == [0 if is_kept else None, 1, 2]


@pytest.mark.parametrize("version", [1, 2])
def test_prose_that_is_rewritten_everywhere_keeps_every_id(tmp_path, version):
    old = YARD.format("* [Pet the dog] It wags its tail.")
    new = YARD.format("* [Hund streicheln] Er wedelt.").replace("The yard is quiet", "Alles still")
    new = new.replace("Wait", "Warten").replace("Leave", "Gehen")
    assert fates(tmp_path, old, new, version=version) == [0, 1, 2]


def test_like_alternatives_are_known_by_their_lines(tmp_path):
    old = "The clock says {&tick|tock}.\nThe watch says {&tick|tock}.\n-> END"
    new = "A metronome goes {&tick|tock}.\n" + old.replace("watch", "gold watch")
    assert fates(tmp_path, old, new, "alternatives") == [None, 0, 1]


@pytest.mark.parametrize("version", [1, 2])
def test_a_call_is_not_mistaken_for_one_under_another_choice(tmp_path, version):
    story = "* [Inn]\n{}\nClean sheets.\n* [Barn]\n{}\nStraw everywhere.\n- -> END\n== sleep\n+ [Wake] ->->"
    old, new = story.format("-> sleep ->", ""), story.format("", "-> sleep ->")
    assert fates(tmp_path, old, new, "calls", version=version) == [None]


def test_the_second_lock_format_gives_its_ids(tmp_path):
    shutil.copy(SAMPLES / "ink-lock-format-2.lock", tmp_path / "story.ink.lock")
    assert ids(tmp_path, "-> road\n== road\n" + gathered(NEW, A, B, C, D)) == [
        "road.continue",
        *(f"lane.continue{number}" for number in ("", "-4", "-2")),
    ]


SHOP = """\
VAR gold = 9
-> hub
== hub
{shop.till: Again.} {hub.tipped} {shop.counter.rung}
+ [Shop] -> shop(4)
* (tipped) [Tip the porter] -> hub
== shop(price)
The shop smells of tar and oranges.
-> counter
= counter
~ temp change = gold - 3
- (rung) A bell rings above the counter.
+ [Pay] You get {change} back. -> till
= till
~ gold--
-> hub
"""


def renamed(folder, *versions):
    """The renames that the lock file holds after each version is built in turn."""
    source = SHOP
    for edits in ({}, *versions):
        for old, new in edits.items():
            assert old in source
            source = source.replace(old, new)
        build(written(folder, source))
    lock = lock_of(folder)
    return lock.get("renamedPlaces", {}), lock.get("renamedTemps", {})


STORE = {"shop.": "store.", "shop(": "store("}


@pytest.mark.parametrize(
    ("versions", "places", "temps"),
    [
        ([STORE], {"shop": "store"}, {}),
        ([STORE | {"oranges": "ripe oranges"}], {"shop": "store"}, {}),
        ([{"till": "drawer"}], {"shop.till": "shop.drawer"}, {}),
        ([{"rung": "bell"}], {"shop.counter.rung": "shop.counter.bell"}, {}),
        ([{"tipped": "gave"}], {"hub.tipped": "hub.gave"}, {}),
        ([{"change": "rest", "price": "cost"}], {}, {"shop": {"price": "cost"}, "shop.counter": {"change": "rest"}}),
        ([{"change": "rest"}, {"rest": "left"} | STORE],
         {"shop": "store"}, {"store.counter": {"change": "left", "rest": "left"}}),
        ([STORE, {"till": "drawer"}, {"store": "mart"}],
         {"shop": "mart", "store": "mart", "shop.till": "mart.drawer", "store.till": "mart.drawer"}, {}),
        ([STORE | {"change": "rest"}, {"store": "shop", "rest": "change"}],
         {"store": "shop"}, {"shop.counter": {"rest": "change"}}),
        ([STORE, {"== hub": "== shop\nClosed. -> END\n== hub"}], {}, {}),
        ([STORE | {"The shop": "# was: shop\nThe shop"}], {}, {}),
        ([{"change = gold - 3": "debt = gold * 2", "change": "debt"}], {}, {}),
        ([{"(price)": "(name)", "(4)": '("Ann")'}], {}, {}),
        ([{"till": "alley", "~ gold--": "A cat hisses."}], {}, {}),
    ],
    ids=["knot", "reworded", "stitch", "gather", "choice", "temps", "twice", "nested", "back", "reused", "declared",
         "other temp", "other parameter", "other stitch"],
)  # fmt: skip
def test_what_kept_its_body_and_its_uses_is_recognised_under_a_new_name(tmp_path, versions, places, temps):
    assert renamed(tmp_path, *versions) == (places, temps)
    lock = lock_of(tmp_path)
    build(tmp_path / "story.ink")
    assert lock_of(tmp_path) == lock


def test_a_body_that_is_used_elsewhere_is_another_knot(tmp_path):
    story = "-> hub\n== hub\n+ [On] -> {}\n== lane\n+ [On] -> {}\n== {}\nThe well is deep and dry. -> END"
    ids(tmp_path, story.format("well", "END", "well"))
    ids(tmp_path, story.format("lane", "pit", "pit"))
    assert "renamedPlaces" not in lock_of(tmp_path)


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 60), marks=pytest.mark.slow)])
def test_every_part_keeps_its_own_id_through_random_edits_and_no_id_is_used_again(tmp_path, seeds):
    for seed in seeds:
        tale, known = Tale(seed), {}
        for step in range(4):
            edits = tale.edit() if step else []
            for (sort, serial), name in ids_of(build(written(tmp_path, tale.source, f"{seed}.ink")), tale).items():
                assert known.setdefault((sort, serial), name) == name, (seed, edits)
                assert known.setdefault((sort, name), serial) == serial, (seed, edits)
