"""The games that the TypeScript engine recorded come out the same here."""

from fateline.replay.comparing import compare
from fateline.replay.fixtures import outcome_path, read_fixture, read_outcome
from tests.support import engine_of


def test_every_recorded_game_matches(shared):
    verdicts = {}
    for path in sorted((shared / "conformance" / "replay" / "simulation").glob("*.fixture.json")):
        fixture = read_fixture(path)
        name = "stable-life.bulgaria" if path.name.startswith("bulgaria-") else fixture.config.campaign_id
        engine = engine_of(shared / "campaigns" / "simulation" / f"{name}.json")
        comparison = compare(engine, fixture, read_outcome(outcome_path(path)))
        verdicts[path.name] = comparison.message or comparison.verdict
    assert len(verdicts) >= 13
    assert verdicts == dict.fromkeys(verdicts, "match")
