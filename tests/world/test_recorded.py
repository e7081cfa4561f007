"""The games and figures that other engines recorded come out the same here."""

import pytest

from fateline.replay.comparing import compare
from fateline.replay.fixtures import outcome_path, read_fixture, read_outcome
from tests.support import engine_of
from tests.world.workload import Resort, published_rows


def test_every_recorded_game_matches(shared):
    engine, verdicts = engine_of(shared / "campaigns" / "world-graph" / "world-graph-mvp.json"), {}
    for path in sorted((shared / "conformance" / "replay" / "world-graph").glob("*.fixture.json")):
        comparison = compare(engine, read_fixture(path), read_outcome(outcome_path(path)))
        verdicts[path.name] = comparison.message or comparison.verdict
    assert len(verdicts) >= 8
    assert verdicts == dict.fromkeys(verdicts, "match")


@pytest.mark.slow
# The benchmark checks the later rows of the largest resort.
@pytest.mark.parametrize(("size", "last"), [(50, 1000), (500, 2000), (5000, 1000)])
def test_the_resorts_reproduce_their_tables(shared, size, last):
    expected = {tick: row for tick, row in published_rows(shared / "bench", size).items() if tick <= last}
    resort, found = Resort(shared / "bench", size), {}
    for tick in expected:
        resort.advance_to(tick)
        found[tick] = resort.figures()
    assert last in found
    assert found == expected
