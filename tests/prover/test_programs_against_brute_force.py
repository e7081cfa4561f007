"""No false answer either way, on generated ink. Set FATELINE_STORIES for a longer run, and FATELINE_FIRST."""

import os
import random
from collections import Counter
from functools import partial

import pytest

import fateline
from fateline.authoring import build
from fateline.kinds.story.prover import proving
from fateline.kinds.story.prover.results import SOFT_LOCK
from fateline.kinds.story.rules.program import run
from fateline.replay.running import steps
from tests.ink.generated import generated_story
from tests.ink.playing import written
from tests.prover import brute_program
from tests.prover.brute import TooMany
from tests.prover.brute_program import ProgramBrute
from tests.prover.support import campaign_of
from tests.prover.tangled import tangled

STORIES, FIRST = int(os.environ.get("FATELINE_STORIES", "60")), int(os.environ.get("FATELINE_FIRST", "0"))

pytestmark = [pytest.mark.usefixtures("processor_time"), pytest.mark.slow]


@pytest.fixture(autouse=True)
def _quick_runaways(monkeypatch):
    monkeypatch.setattr(run, "MAX_STEPS", 40_000)


def compare(folder, source, seconds=2):
    """Checks one story, and says what it turned out to have."""
    (folder / "story.ink.lock").unlink(missing_ok=True)
    campaign = campaign_of(build(written(folder, source)))
    proof = proving.prove(campaign, seconds=seconds)
    brute = ProgramBrute(campaign, proof)
    try:
        brute.solve()
    except TooMany:
        brute.truth.complete = False
    truth = brute.truth
    assert not truth.reached & set(map(str, proof.unreachable))
    assert "unconfirmed" not in proof.undecided.values()
    engine = fateline.Engine(fateline.load_registry(campaign.document))
    for subject, witness in proof.reached.items():
        if witness.seed is not None and (subject.kind == "ending" or (subject.kind == "guard" and witness.choices)):
            *_, last = steps(engine, witness.fixture(campaign, "witness"))
            if subject.kind == "ending":
                assert last.state.kind_state.ending_id == subject.name
            else:
                assert last.decision.reason == witness.last.refusal.code
    if not truth.complete:
        return ["endless", *["endless but decided"] * (not proof.undecided)]
    assert {str(each) for each in proof.reached if each.kind not in ("guard", "soft-lock")} <= truth.reached
    assert truth.trips or not proof.guard_trips()
    assert truth.doomed or not proof.soft_lock
    assert not (truth.doomed and SOFT_LOCK in proof.unreachable)
    if proof.undecided:
        return ["undecided", *set(proof.undecided.values())]
    assert truth.trips == bool(proof.guard_trips())
    assert bool(truth.stuck) == any(trap.kind == "dead-end" for trap in proof.traps)
    for trap in proof.traps:
        if trap.witness.seed is not None:
            played = steps(engine, trap.witness.fixture(campaign, "witness"))
            assert [brute.key(step.state.kind_state) in truth.doomed for step in played].index(
                True
            ) == trap.doomed_after
    lost = {f"lost {subject.kind}" for subject in proof.unreachable}
    return ["decided", *lost, *{trap.kind for trap in proof.traps}, *["refused"] * truth.trips]


def compare_all(folder, seeds, generate):
    met, wrong = Counter(), {}
    for seed in seeds:
        try:
            met.update(compare(folder, generate(seed)))
        except AssertionError as error:
            wrong[seed] = str(error)[:300]
    print(met)
    assert not wrong, "\n".join(f"seed {seed}: {text}" for seed, text in wrong.items())
    return met


@pytest.mark.parametrize("generate", [partial(generated_story, small=True), tangled], ids=["plain", "tangled"])
@pytest.mark.parametrize("guided", [True, False], ids=["with guided play", "by the search alone"])
def test_every_answer_on_a_small_story_is_that_of_brute_force(generate, guided, monkeypatch, tmp_path):
    for name in () if guided else ("play_guided", "play_at_random"):
        monkeypatch.setattr(proving, name, lambda *arguments: None)
    met = compare_all(tmp_path, range(FIRST + guided * STORIES, FIRST + (guided + 1) * STORIES), generate)
    assert met["decided"] > (0.75 if generate is tangled else 0.9) * STORIES, "only tangled ones have unknown values"
    for trait in ("dead-end", "lost ending", "lost choice", "lost node"):
        assert met[trait] >= 2, trait


def test_no_answer_is_wrong_on_the_stories_that_are_compared_with_inkjs(tmp_path):
    met = compare_all(tmp_path, range(FIRST, FIRST + STORIES // 12), generated_story)
    assert met["decided"] + met["endless but decided"] > 0


def noting_turns(seed):
    """Its choices are once-only, so the turns that it notes are few."""
    pick = random.Random(seed).choice
    tests = [
        "TURNS() - {v} > {k}",
        "{v} == TURNS()",
        "{v} + {k} != TURNS()",
        "TURNS() - {k} <= {v}",
        "{v} - TURNS() < -1",
    ]

    def choices(names, way):
        for number in range(3):
            test = pick(tests).format(v=pick(names), k=pick("012"))
            note = f"~ {pick(names)} = TURNS()" * pick([0, 1])
            yield f"* {f'{{{test}}}' * pick([0, 1, 1])} [Go {number}]\n{note}\n{way()}"

    hub = choices(["seen", "here"], lambda: pick(["-> hub", "-> hub.menu", "-> aside -> hub.menu", "-> END"]))
    aside = choices(["seen", "there"], lambda: pick(["->->", "{there == TURNS() - 1: -> END}\n->->"]))
    head = f"VAR seen = {pick([0, -2, 1])}\n-> hub\n== hub\n~ temp here = TURNS()\n- (menu)\n{pick(['', '<- aside'])}"
    return "\n".join([head, *hub, "== aside\n~ temp there = TURNS()", *aside])


def test_a_noted_turn_is_followed_exactly_by_its_age(monkeypatch, tmp_path):
    monkeypatch.setattr(brute_program, "COUNT_CAP", 100)
    for name in ("play_guided", "play_at_random"):
        monkeypatch.setattr(proving, name, lambda *arguments: None)
    met = compare_all(tmp_path, range(FIRST, FIRST + STORIES), noting_turns)
    assert (met["decided"], met["lost choice"] > 5) == (STORIES, True)
