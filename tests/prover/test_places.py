"""Values on a line and routes to a line, beside every game of small stories that print what they hold."""

import re
from collections import defaultdict
from random import Random

import pytest

from fateline import Game
from fateline.authoring import build
from fateline.cli.examinations import Sitting
from fateline.desk.examination import NoAnswer, Place

SHOWN = re.compile(r"L(\d+)=([^;]*);")


def sitting_of(path, text):
    path.write_text(text, encoding="utf-8")
    sitting = Sitting([str(path)], {})
    sitting.examine(lambda so_far: None)
    return sitting


def numbered(lines):
    return "".join(line.replace("L?", f"L{number}") + "\n" for number, line in enumerate(lines, 1))


def condition(chance):
    return f"{chance.choice('ab')} {chance.choice(['<', '>', '==', '!='])} {chance.randint(-2, 4)}"


def change(chance):
    return f"{chance.choice('ab')} = {chance.choice(['a + b', 'a - 2', 'b * 2', 'a + 1', 'b + 3', '0'])}"


def random_ink(chance):
    lines = ["VAR a = 0", "VAR b = 1", "-> k0"]
    for knot in range(5):
        lines += [f"=== k{knot}", "L?={a};"]
        for number in range(3):
            lines += [f"* {{{condition(chance)}}} [c{number}]", f"  ~ {change(chance)}"]
            lines += ["  ~ bump(a)"] * (chance.random() < 0.3) + ["  -> aside ->"] * (chance.random() < 0.3)
            lines += ["  L?={a};", f"  -> k{min(5, knot + chance.choice([0, 1, 1, 2]))}"]
        lines += [f"+ [on] -> k{knot + 1}"]
    lines += ["=== k5", "L?={a};", "-> END", "=== aside", "L?={a};", "->->"]
    return numbered([*lines, "=== function bump(ref a_or_b)", "~ a_or_b += 5"])


def random_yaml(chance):
    lines = ["id: made", "title: Made", "variables:", "  a: {start: 0, label: A}", "  b: {start: 1, min: -3, max: 9}"]
    lines += ["scenes:"]
    for scene in range(5):
        lines += [f"  k{scene}:", "    text: L?={a};", "    choices:"]
        for number in range(3):
            lines += [f"      c{number}:", "        text: Go", "        once: true", f"        if: {condition(chance)}"]
            lines += [f"        do: {change(chance)}", "        reply: L?={a};"]
            lines += [f"        goto: k{min(5, scene + chance.choice([0, 1, 1, 2]))}"]
        lines += [f"      next: {{text: Next, goto: k{scene + 1}}}"]
    return numbered([*lines, "  k5:", "    text: L?={a};", "    ending: win"])


def every_game(document):
    """By line, each value that any game prints there."""
    printed, waiting, seen = defaultdict(set), [Game(document, "s")], set()
    while waiting:
        game = waiting.pop()
        for line, value in SHOWN.findall(game.text):
            printed[int(line)].add(int(value))
        state = game.state.kind_state
        held = repr(sorted(state.variables.items())), tuple(each.id for each in game.actions), game.text
        # Which once-only choices of the scene in hand are used is told by the route since it was entered.
        scene = SHOWN.findall(game.text)[-1][0]
        used = frozenset(getattr(game, "used", ()) if getattr(game, "at", None) == scene else ())
        if (held, used) not in seen:
            seen.add((held, used))
            for action in game.actions:
                after = game.clone()
                after.used, after.at = used | {action.id}, scene
                assert after.choose(action.id).ok
                waiting.append(after)
    return printed


def numbers_in(text):
    runs = re.findall(r"(-?\d+)(?: to (-?\d+))?", text)
    return {each for low, high in runs for each in range(int(low), int(high or low) + 1)}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "write"), [("made.ink", random_ink), ("made.yaml", random_yaml)])
def test_values_and_routes_are_those_of_every_game(tmp_path, name, write, seed):
    chance, path = Random(seed), tmp_path / name
    sitting = sitting_of(path, text := write(chance))
    document = build(path)
    printed = every_game(document)
    lines = [int(each) for each in re.findall(r"L(\d+)=", text)]
    for line in lines:
        arrival = sitting.arrive(Place(str(path), line), None)
        game = Game.load(document, arrival.save)
        assert (f"L{line}=" in game.text) == bool(printed[line]) == (not arrival.note), (line, text)
        assert sum(game.undo() for _ in range(99)) == len(arrival.labels)
    for line in chance.sample(lines, 4):
        values = sitting.values(Place(str(path), line), "a")
        assert values.is_exact, (line, text)
        if values.text.startswith("from"):
            assert numbers_in(values.text) == set(range(min(printed[line]), max(printed[line]) + 1)), (line, text)
        else:
            assert numbers_in(values.text) == printed[line], (line, text)


CAFE = """\
LIST bag = (rope), lamp, key
VAR mood = "calm"
VAR back = -> hall
VAR laps = 0
VAR odd = 0
-> hall
=== hall
// A comment.
~ temp luck = RANDOM(1, 3) * 2
You hold {bag}, feel {mood}, and have luck {luck} after {laps} laps. {odd}
* [Lamp]
  ~ bag += lamp
  ~ mood = "glad"
  ~ odd = "word"
  {mood:
  - "calm": Calm.
  - else: Not calm.
  }
  -> hall
* {bag ? key} [Unlock]
  Never.
  -> END
+ [Lap]
  ~ laps++
  -> hall
* {luck == 6} [Leave]
  ~ back = -> yard
  -> yard(luck)
=== yard(coins)
{coins} coins.
{coins > 9: -> back}
-> END
=== attic
Dust.
-> END
"""


@pytest.fixture(scope="module")
def cafe(tmp_path_factory):
    path = tmp_path_factory.mktemp("cafe") / "café.ink"
    return sitting_of(path, CAFE), path


def line_of(words):
    return next(number for number, line in enumerate(CAFE.splitlines(), 1) if words in line)


@pytest.mark.parametrize(
    ("words", "name", "text"),
    [
        ("You hold", "bag", "(rope) or (rope, lamp)"),
        ("You hold", "mood", '"calm" or "glad"'),
        ("You hold", "luck", "2, 4 or 6"),
        ("You hold", "odd", '"word" or 0'),
        ("~ temp luck", "luck", "2, 4 or 6"),
        ("~ bag += lamp", "bag", "before: (rope)\nafter: (rope, lamp)"),
        ("VAR back", "back", "-> hall or -> yard"),
        ("=== yard", "coins", "6"),
        ("{mood:", "mood", '"glad"'),
    ],
)
def test_each_sort_of_value_is_told_as_it_is_written(cafe, words, name, text):
    sitting, path = cafe
    values = sitting.values(Place(str(path), line_of(words)), name)
    assert (values.text, values.is_exact) == (text, True)


@pytest.mark.slow
def test_a_number_without_end_is_not_given_a_false_limit(cafe):
    sitting, path = cafe
    values = sitting.values(Place(str(path), line_of("You hold")), "laps")
    assert re.fullmatch(r"(from )?0 to \d+; perhaps also more", values.text)
    assert not values.is_exact


def test_play_stops_where_a_choice_is_on_offer_and_says_when_it_stops_short(cafe):
    sitting, path = cafe

    def arrive(target):
        arrival = sitting.arrive(Place(str(path), line_of(target)) if ":" not in target else target, None)
        return Game.load(build(path), arrival.save), arrival

    game, arrival = arrive("[Leave]")
    assert "Leave" in [each.label for each in game.actions]
    assert arrive("~ laps++")[1].labels == ("Lap",)
    assert arrive("// A comment")[1].labels == arrive("VAR mood")[1].labels == ()
    assert "6 coins" in arrive("node:yard")[0].text
    game, arrival = arrive("Never.")
    assert "No game comes there: it needs bag ? key" in arrival.note
    assert "You hold" in game.text
    with pytest.raises(NoAnswer, match="Nothing leads there"):
        arrive("Dust.")
    with pytest.raises(NoAnswer, match='Did you mean "node:yard"'):
        arrive("node:yart")
    with pytest.raises(NoAnswer, match="not a variable"):
        sitting.values(Place(str(path), 1), "nobody")


def test_a_modules_variable_is_known_by_the_name_in_its_own_file(tmp_path):
    (tmp_path / "duel.yaml").write_text(
        "id: duel\ntitle: Duel\nmodule: {}\nvariables:\n  hits: 0\nscenes:\n  ring:\n    text: A ring.\n"
        "    choices:\n      hit: {text: Hit., if: hits < 2, do: hits += 1}\n      stop: {text: Stop., goto: over}\n"
        "  over: {text: Over., ending: neutral}\n"
    )
    host = (
        "id: host\ntitle: Host\nincludes:\n  fight: {file: duel.yaml, exits: {over: home}}\nscenes:\n"
        "  gate: {text: A gate., goto: fight}\n  home: {text: Home., ending: win}\n"
    )
    sitting = sitting_of(tmp_path / "host.yaml", host)
    assert sitting.values(Place(str(tmp_path / "duel.yaml"), 10), "hits").text == "before: 0 to 2\nafter: 1 or 2"
    assert sitting.arrive(Place(str(tmp_path / "duel.yaml"), 12), None).labels == ("Stop.",)


def test_a_line_has_the_values_of_all_its_uses_and_none_of_the_next_line(tmp_path):
    lines = [
        "VAR x = 0",
        "{x} {bump()} {x}",
        "# stat: x",
        "{ x:",
        "- 1: One.",
        "}",
        "-> END",
        "== function bump",
        "~ x++",
    ]
    sitting = sitting_of(path := tmp_path / "uses.ink", "\n".join(lines))
    found = [sitting.values(Place(str(path), line), "x") for line in (2, 3, 4)]
    assert [(each.text, each.is_of_the_line) for each in found] == [("0 or 1", True), ("0 or 1", False), ("1", True)]
