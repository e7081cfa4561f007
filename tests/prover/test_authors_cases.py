"""What `fateline check` says to an ink author: every line, no noise, and in their words."""

import os
import shutil

import pytest

from tests.commands import run_fateline
from tests.prover.support import checked, written

SHARED_CASES = {
    "dead-text": (1, ["unreachable_text"]),
    "division-by-zero": (1, ["division_by_zero"]),
    "tunnel-never-returns": (0, ["ink_tunnel_never_returns"]),
    "precedence-arithmetic": (0, ["ink_grouping", "ink_grouping"]),
    "precedence-logic": (1, ["ink_grouping", "unreachable_text"]),
    "blank-choice": (0, ["ink_blank_choice"]),
    "misspelt-tags": (1, ["missing_picture", "ink_misspelt_tag", "ink_misspelt_tag"]),
    "no-phantom-ending": (0, []),
    "play-again": (0, []),
    "idle-game": (0, []),
    "fight-and-shop": (1, ["unreachable_choice"]),
}


def codes(report):
    return [each["code"] for each in report["findings"]]


def said(tmp_path, source, exit_code):
    run = run_fateline("check", written(tmp_path, "tale.ink", source).name, cwd=tmp_path)
    assert run.returncode == exit_code, run.stdout + run.stderr
    return run.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", SHARED_CASES)
def test_a_shared_case_has_its_findings_and_no_others(name, shared, tmp_path):
    exit_code, expected = SHARED_CASES[name]
    source = shutil.copyfile(shared / "conformance" / "checking" / f"{name}.ink", tmp_path / f"{name}.ink")
    report = checked(source, exit_code=exit_code)
    assert (codes(report), report["undecided"], report["unreachableEndings"]) == (expected, [], [])


@pytest.mark.parametrize(
    ("body", "dead"),
    [
        ("{n > 2: Rich.|Poor.}", ["Rich."]),
        ("{n:\n- 0: None.\n- 1: One.\n- 3: Three.\n- else: Two.\n}", ["Three."]),
        ("{First.|Second.|Third.|Fourth.}", ["Fourth."]),
        ("{n == 1: {n == 2: Both.} One.}", ["Both."]),
        ("{~Heads.|Tails.} {&Tick.|Tock.}", []),
    ],
)
def test_text_that_is_never_shown(body, dead, tmp_path):
    source = f"VAR n = 0\n- (again)\n{body}\n+ {{n < 2}} [More]\n~ n++\n-> again\n+ [Stop] -> END\n"
    report = checked(written(tmp_path, "tale.ink", source), exit_code=int(bool(dead)))
    assert [each["text"] for each in report["unreachableText"]] == dead


@pytest.mark.parametrize(
    ("statement", "code", "words"),
    [
        ("{10 / (n - 2)}", "division_by_zero", "Route: More > More\n"),
        ("{10 mod (n - 1)}", "division_by_zero", "Route: More\n"),
        ("{RANDOM(n, 1)}", "empty_random_range", "RANDOM(n, 1) can have"),
        ("~ big = big * big * big * big * big", "overflow", "big * big"),
    ],
)
def test_bad_arithmetic_comes_with_its_route(statement, code, words, tmp_path):
    source = f"VAR n = 0\nVAR big = 30\n- (again)\n{statement}\n+ {{n < 2}} [More]\n~ n++\n-> again\n+ [Stop] -> END\n"
    printed = said(tmp_path, source, 1)
    assert f"[{code}]" in printed
    assert words in printed
    assert printed.startswith("tale.ink:4:")


def test_arithmetic_that_is_guarded_or_only_counts_clicks_is_no_fault(tmp_path):
    said(tmp_path, "VAR n = 0\n- (again)\n{n > 0: {10 / n}}\n+ [More]\n~ n++\n-> again\n+ [Stop] -> END\n", 0)


def test_a_story_with_no_ending_is_endless_while_it_offers_a_choice(tmp_path):
    source = "- (again) Waves.\n+ [Wait] -> again\n"
    assert checked(written(tmp_path, "sea.ink", source), exit_code=0)["endless"]
    report = checked(written(tmp_path, "dry.ink", source.replace("+", "*")), exit_code=1)
    assert (report["softLock"], report["traps"][0]["labels"]) == (True, ["Wait"])


DEBUG = """\
VAR debug = false
{debug:
    Debugging. %s
    -> cheats
}
* [Go] -> END
=== cheats
* [Win] You win. -> END
"""


def test_what_is_out_of_reach_on_purpose_is_not_reported_with_all_that_it_leads_to(tmp_path):
    assert said(tmp_path, DEBUG % "", 1).count("[unreachable_") == 1
    assert said(tmp_path, DEBUG % "# proof: unreachable", 0).startswith("tale: proven. 1/1 endings")
    assert "[reached_after_all]" in said(tmp_path, (DEBUG % "# proof: unreachable").replace("false", "true"), 1)


def test_a_knot_that_a_host_enters_may_have_any_values(tmp_path):
    source = "VAR hp = 0\n* [Go] -> END\n=== talk\n%s\n{hp > 5: Well.|Ill.}\n{hp > 5: {hp < 3: Both.}}\n-> END\n"
    assert checked(written(tmp_path, "plain.ink", source % ""), exit_code=1)["unreachableNodes"] == ["talk"]
    report = checked(written(tmp_path, "hosted.ink", source % "# proof: entry"), exit_code=1)
    assert (report["unreachableNodes"], [each["text"] for each in report["unreachableText"]]) == ([], ["Both."])
    assert "it needs hp < 3" in report["findings"][0]["message"]


def test_one_cause_is_told_once_and_the_most_harmful_first(tmp_path):
    source = """\
VAR score = 0
VAR key = false
{score <= -4: A small aside.}
* {key} [Unlock the door] -> vault
* [Jump] -> pit
* [Leave] -> END
=== vault
One two three four five.
* [Take the gold] -> rich
=== rich
Rich. -> END
=== pit
Dark.
* {key} [Climb out] -> END
"""
    printed = said(tmp_path, source, 1)
    headlines = [line for line in printed.splitlines() if line.endswith("]")]
    assert [line.rpartition("[")[2] for line in headlines] == ["soft_lock]", "unreachable_ending]", "unreachable_text]"]
    assert "Route: Jump\n" in printed
    assert 'the choice "Unlock the door" needs key; it is always false here' in printed
    assert "needs score <= -4; it is always 0 here" in printed
    assert "That cuts off 14 words" in printed


@pytest.mark.parametrize(
    ("line", "is_fault"),
    [
        ("{n > 0 and 10 / n > 2: Big.|Small.}", False),
        ("{n == 0 or 10 / n > 2: Big.|Small.}", False),
        ("* {n} [Share {10 / n} each] -> END", False),
        ("* {0 < n} {10 / n > 2} [Share] -> END", False),
        ("{n >= 0 and 10 / n > 2: Big.|Small.}", True),
        ("{n > 0 or 10 / n > 2: Big.|Small.}", True),
        ("* {n < 5} [Share {10 / n} each] -> END", True),
    ],
)
def test_a_division_is_a_fault_only_if_its_result_can_count(line, is_fault, tmp_path):
    source = f"VAR n = 0\n* [Two]\n~ n = 2\n* [Nine]\n~ n = 9\n* [None]\n-\n{line}\n* [Go] -> END\n"
    assert ("[division_by_zero]" in said(tmp_path, source, int(is_fault))) == is_fault


def test_a_way_out_that_a_host_opens_excuses_no_other_loop(tmp_path):
    source = """\
VAR gold = 0
-> hub
=== hub
+ {gold > 5} [Buy] -> END
+ [Wait] -> hub
+ [Jump] -> pit
=== pit
+ [Scream] -> %s
=== function give(n)
# proof: entry
~ gold += n
"""
    assert [each["nodes"] for each in checked(written(tmp_path, "a.ink", source % "pit"), exit_code=1)["traps"]] == [
        ["pit"]
    ]
    assert "what a host enters was not played" in said(tmp_path, source % "hub", 0)


def test_a_done_where_threads_run_out_is_a_warning_and_no_ending(tmp_path):
    source = """\
VAR key = false
* [Take the key]
~ key = true
* [Leave it]
- -> cellar
=== cellar
<- exits
%s
-> DONE
=== exits
* {key} [Unlock] -> END
"""
    printed = said(tmp_path, source % "", 0)
    assert "[choices_run_out]\n    Route: Leave it\n" in printed
    assert "proven. 1/1 endings" in printed
    assert said(tmp_path, source % "# ending: walled_in loss", 0).startswith("tale: proven. 2/2 endings")


def test_a_done_that_only_closes_a_tunnel_or_an_unused_thread_is_no_ending(tmp_path):
    source = """\
- (hub)
<- walks
+ [Talk] -> talk -> hub
=== walks
+ [Walk] -> hub
=== talk
{shuffle:
- Hi. ->->
- Ho. ->->
}
-> DONE
=== birds
A bird sings.
-> DONE
"""
    report = checked(written(tmp_path, "tale.ink", source), exit_code=1)
    assert (codes(report), report["unreachableNodes"], report["endless"]) == (["unreachable_node"], ["birds"], True)


def test_a_story_that_never_ends_as_meant_has_one_trap_told(tmp_path):
    source = "* [Left] -> a\n* [Right] -> b\n=== a\n+ [Wait] -> a\n=== b\n+ [Wait] -> b\n=== home\nHome. -> END\n"
    assert codes(checked(written(tmp_path, "tale.ink", source), exit_code=1)) == ["soft_lock", "unreachable_ending"]


def test_a_finding_in_an_included_file_names_that_file(tmp_path):
    written(tmp_path, "part.ink", "=== one\nHello. # asert: true\n* [Go] -> END\nLost line.\n")
    report = checked(written(tmp_path, "main.ink", "INCLUDE part.ink\n-> one\n"), exit_code=1)
    places = [(each["code"], each["file"], each["line"]) for each in report["findings"]]
    assert places == [
        ("ink_misspelt_tag", str(tmp_path / "part.ink"), 2),
        ("ink_unreachable", str(tmp_path / "part.ink"), 4),
    ]


@pytest.mark.slow
def test_a_report_is_printed_where_its_letters_are_not_to_be_had(tmp_path):
    source = written(tmp_path, "tale.ink", "VAR met = false\n{met: Zoë waves.}\n* [Go] -> END\n")
    run = run_fateline("check", source, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (run.returncode, run.stderr, '"Zoe waves."' in run.stdout) == (1, "", True)
