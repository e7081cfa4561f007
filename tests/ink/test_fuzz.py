"""Damaged source builds and starts, or gets an error with its line. INK_MANGLED sets how many files are tried."""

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
+ [Stay] {bump(t, RANDOM(1, 3))}
- -> top
= stairs
{shuffle once:
- One
- Two -> DONE
}
->-> hall.top
=== cellar(p, ref r)
~ r += MIN(p, cellar)
{
- r > 2: * Up ->->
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
]  # fmt: skip


def mangled(text, chance):
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        put = chance.choice([chance.choice(_NOISE), chance.choice(_NOISE) * 70, "", text[other : other + 40]])
        text = text[:at] + put + text[at + chance.choice([0, 0, 1, 9]) :]
    return text


@pytest.mark.slow
def test_mangled_source_starts_or_gets_a_located_error(tmp_path):
    built, count = 0, int(os.environ.get("INK_MANGLED", "400"))
    for seed in range(count):
        path = written(tmp_path, mangled(LOGIC if seed % 3 else STARTER, random.Random(seed)), f"story-{seed}.ink")
        try:
            document = build(path)
        except fateline.ContentError as error:
            faults = error.findings
        else:
            faults, built = [], built + 1
            fateline.Engine(fateline.load_registry([document])).create_game(document["campaign"]["id"], seed="s")
        assert all(each.file == str(path) and each.line for each in faults), seed
    assert count / 20 < built < count
