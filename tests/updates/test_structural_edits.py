"""No random edit to a generated story leaves a game wrong. `python -m benchmarks.random_edits 1 SEED` reruns a seed."""

import pytest

from tests.updates.edited.edits import EDITS
from tests.updates.edited.judging import NO_ENDING, SEEDS_A_STORY, Trial
from tests.updates.edited.tally import Tally

STORIES, SEEDS_OF_EACH = 60, 4
MUST_BE_PINNED = ("no same point", NO_ENDING)


@pytest.mark.slow
def test_every_game_is_right_or_pinned_and_at_most_a_fifth_of_those_that_could_be_right_are_pinned():
    tally = Tally()
    for story in range(STORIES):
        for number in range(SEEDS_OF_EACH):
            tally.add(Trial(story * SEEDS_A_STORY + number).run())
    if tally.failures:
        pytest.fail(tally.report(shown=2, listed=50), pytrace=False)
    needless = tally.of("pinned") - sum(tally.of("pinned", "case", each) for each in MUST_BE_PINNED)
    assert needless <= (needless + tally.of("right")) / 5, tally.report(0, 0)
    assert [name for name in EDITS if not tally.of("right", "edit", name)] == []
