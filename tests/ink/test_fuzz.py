"""Damaged source builds and plays, or gets an error with its line. INK_MANGLED sets how many files are tried."""

import os
import random
from importlib import resources

import pytest

import fateline
from fateline.authoring import build
from tests.ink.playing import written

STARTER = (resources.files("fateline.kinds.story") / "starters" / "starter.ink").read_text(encoding="utf-8")
LOGIC = """
VAR a = 1
VAR on = false
VAR mood = "calm"
CONST TWO = 2
LIST hue = red, (green = 3), blue
VAR next = -> hall.stairs
EXTERNAL bump(x, by)
-> hall(TWO * -3)
=== hall(n)
~ temp t = bump(a, n) % 7
{t:
- 0: Nought<>
- else: {on && mood ? "al":{&x|y}|{~p|q|}} "{"at {a}" + mood}" # tag {a}
}
- (top) -> cellar(t, a) -> cellar(1, t) ->
* (one) {not top > 1} Go[ on] now
    * * {TURNS_SINCE(-> one) < 2} [In] -> stairs
    + + ->
    - - /* aside */ Out \\{ <>
<- cellar(1.5, hue)
+ {hue ^ (red, hue.green)} [Next] -> next
+ [Stay] {bump(t, RANDOM(1, 3))}
- -> top
= stairs
{shuffle once:
- One
- Two -> DONE
}
->-> hall.top
=== cellar(p, ref r)
~ r += INT(MIN(p, cellar))
{
- r: * Up ->->
}
+ Down
- ->->
=== function bump(ref x, by)
{x < 0:
    Below.
    ~ return 0
}
~ x = x + by
~ return x
"""
_NOISE = [
    *"{}[]()|*+-=~#:\\\"\n\t!&,.<>/%?", "->", "->->", "<>", "<-", "===", "//", "/*", "VAR ", "CONST ", "temp ", "ref ",
    "function ", "return ", "- else:", "not ", "END", "INCLUDE ", "# ending: ", "# locked: ", "# input: mood",
    "# was: ", "# assert: ", "# stat: a", "9" * 30, "é", "\0", "\u2028", "²", "RANDOM(", "mood", "on",
    "LIST ", "EXTERNAL ", "1.5", "hue",
]  # fmt: skip


def mangled(text, chance):
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        put = chance.choice([chance.choice(_NOISE), chance.choice(_NOISE) * 70, "", text[other : other + 40]])
        text = text[:at] + put + text[at + chance.choice([0, 0, 1, 9]) :]
    return text


def play_a_little(document):
    engine = fateline.Engine(fateline.load_registry([document]))
    try:
        result = engine.create_game(document["campaign"]["id"], seed="s")
    except fateline.GameError as error:
        refusal = error
    else:
        for _ in range(5):
            if result.ok and (actions := engine.scene(result.state).actions):
                result = engine.submit_action(result.state, actions[-1].id)
        refusal = result.error
    assert refusal is None or refusal.code in ("story_fault", "settle_guard_tripped", "requirement_unmet")


@pytest.mark.slow
def test_mangled_source_plays_or_gets_a_located_error(tmp_path):
    built, count = 0, int(os.environ.get("INK_MANGLED", "400"))
    for seed in range(count):
        path = written(tmp_path, mangled(LOGIC if seed % 3 else STARTER, random.Random(seed)), f"story-{seed}.ink")
        try:
            document = build(path)
        except fateline.ContentError as error:
            faults = error.findings
        else:
            faults, built = [], built + 1
            play_a_little(document)
        assert all(each.file == str(path) and each.line for each in faults), seed
    assert count / 20 < built < count
