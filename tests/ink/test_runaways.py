"""A move that would never end, or that cannot be worked out, is refused at its line and changes nothing."""

import pytest

import fateline
from fateline.authoring import build
from tests.ink.playing import Reader, written

HEAD = 'VAR n = 0\nVAR s = "a"\nLIST hue = red\n* [Stay] {n} {s} -> END\n* [Go]\n~ n++\n'
RUNAWAYS = {
    "a function": ("~ f()\n== function f\n~ f()", [9], "calls that have not returned"),
    "a tunnel": ("-> t ->\n== t\n-> t ->\n->->", [9], "steps"),
    "a thread": ("-> t\n== t\n<- t", [9], "calls that have not returned"),
    "a loop": ("- (top)\n~ n++\n-> top", [8, 9], "steps"),
    "a fallback": ("- (top)\n+ -> top", [8], "steps"),
    "a sum of strings": ("- (top)\n~ s += s\n-> top", [8], "a string grows"),
    "a built string": ('- (top)\n~ s = "{s}{s}"\n-> top', [8], "a string grows"),
    "choices": ("- (top)\n{true:\n+ More -> END\n}\n-> top", [9], "choices at once"),
    "text": ("- (top) More. -> top", [7], "steps"),
    "text from calls": ("{f(60)}\n== function f(x)\n{x: a {f(x - 1)} {f(x - 1)}}", [9], "steps"),
}
FAULTS = {
    "a list and a number": ("{hue > 1}", [7], "cannot be used on a list and a number"),
    "a missing result": ("{f() + 1}\n== function f\n~ return", [7], "missing result"),
    "a divert to a number": ("-> n", [7], "needs a divert"),
}


@pytest.mark.parametrize("name", [*RUNAWAYS, *FAULTS])
def test_the_move_is_refused_at_its_line_and_the_game_goes_on_as_it_was(tmp_path, name):
    source, lines, words = (RUNAWAYS | FAULTS)[name]
    reader = Reader(build(written(tmp_path, HEAD + source)))
    before = reader.engine.serialize(reader.state)
    error = reader.engine.submit_action(reader.state, "go").error
    assert error.code == ("settle_guard_tripped" if name in RUNAWAYS else "story_fault")
    assert words in error.message
    assert any(f"story.ink:{line}," in error.message for line in lines), error.message
    assert reader.engine.serialize(reader.state) == before
    assert reader.pick("Stay").lines == ["0 a"]


def test_an_opening_that_runs_away_names_its_line(tmp_path):
    with pytest.raises(fateline.GameError, match=r"story\.ink:2,"):
        Reader(build(written(tmp_path, "Hello.\n- (top) -> top")))


LONG_TEXTS = {
    "appending": ('VAR s = ""\n- (lap)\n~ s = "{s}."\n{lap < 3000: -> lap}\n{s}', ["." * 3000]),
    "a returned string": ('{f(1500)}\n== function f(n)\n{n:\n~ return "{n},{f(n - 1)}"\n}\n~ return "end"',
                          [",".join(map(str, range(1500, 0, -1))) + ",end"]),
    "lines": ("{f(1000)}\n== function f(n)\nLine {n}\n{n > 1:{f(n - 1)}}", [f"Line {n}" for n in range(1000, 0, -1)]),
    "commas": ("Of {f(800)}.\n== function f(n)\n{n}{n > 1:, {f(n - 1)}}",
               [f"Of {', '.join(map(str, range(800, 0, -1)))}."]),
    "a map": ("~ rows(25)\n== function rows(y)\n{y:\n{row(80)}\n~ rows(y - 1)\n}\n"
              "== function row(x)\n{x:{cell(x)}{row(x - 1)}}\n== function cell(x)\n{x % 2:o|.}", [".o" * 40] * 25),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("name", LONG_TEXTS)
def test_text_that_is_built_bit_by_bit_is_no_runaway(tmp_path, name):
    source, lines = LONG_TEXTS[name]
    assert Reader(build(written(tmp_path, source))).lines == lines


def test_deep_recursion_and_long_loops_that_end_are_played(tmp_path):
    source = """
        VAR n = 0
        - (top)
        ~ n++
        {n < 20000: -> top}
        {n} {sum(3000)}
        == function sum(x)
        {x == 0:
            ~ return 0
        }
        ~ return x + sum(x - 1)
        """
    assert Reader(build(written(tmp_path, source))).lines == ["20000 4501500"]
