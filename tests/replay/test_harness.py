"""The determinism harness passes a sound game, and catches each way of being unsound."""

import itertools

import pytest

import fateline
from fateline.testing import DeterminismError, check_determinism, random_fixture
from tests.support import choice, harbour, menu, story, when


def _counts_its_calls(advance):
    calls = itertools.count(1)
    return lambda state, *rest: _paid(advance(state, *rest), next(calls))


def _notices_a_listener(advance):
    return lambda state, action, params, ctx: _paid(advance(state, action, params, ctx), int(bool(ctx.events)))


def _changes_the_old_state(advance):
    def changed(state, *rest):
        step = advance(state, *rest)
        state.visited["quay"] = state.visited.get("quay", 0) + 1
        return step

    return changed


def _paid(step, coins):
    if hasattr(step, "state"):
        step.state.variables = step.state.variables | {"coins": 4 + coins % 80}
    return step


def test_a_sound_game_passes():
    registry = fateline.load_registry([harbour()])
    fixture = random_fixture(registry, "harbour", "s")
    assert fixture == random_fixture(registry, "harbour", "s")
    check_determinism(registry, fixture)


@pytest.mark.parametrize("spoil", [_counts_its_calls, _notices_a_listener, _changes_the_old_state])
def test_unsound_rules_are_caught(spoil):
    registry = fateline.load_registry([harbour()])
    fixture = random_fixture(registry, "harbour", "s")
    rules = registry.latest("harbour").rules
    rules.advance = spoil(rules.advance)
    with pytest.raises(DeterminismError):
        check_determinism(registry, fixture)


def test_a_game_that_accepts_no_move_is_caught():
    stuck = story({"cell": menu("A cell.", choice("leave", "cell", requirements=when("turn", "greater_than", 0)))})
    with pytest.raises(AssertionError, match="accepts none"):
        random_fixture(fateline.load_registry([stuck]), "tale", "s")
