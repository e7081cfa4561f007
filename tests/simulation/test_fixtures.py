"""The games that the TypeScript engine recorded come out the same here."""

from fateline import replay
from tests.support import engine_of


def test_every_recorded_game_matches(shared):
    verdicts = {}
    for path in sorted((shared / "conformance" / "replay" / "simulation").glob("*.fixture.json")):
        fixture = replay.read_fixture(path)
        name = "stable-life.bulgaria" if path.name.startswith("bulgaria-") else fixture.config.campaign_id
        engine = engine_of(shared / "campaigns" / "simulation" / f"{name}.json")
        judgement = replay.judge(engine, fixture, replay.read_outcome(replay.outcome_path(path)))
        verdicts[path.name] = judgement.message or judgement.verdict
    assert len(verdicts) >= 13
    assert verdicts == dict.fromkeys(verdicts, "match")
