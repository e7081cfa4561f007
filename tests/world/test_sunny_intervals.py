"""The bundled resort can be won by playing well, and not by waiting."""

import pytest

from fateline.agents.playtest.running import playtest
from fateline.kinds.world.agents.playtest import WorldTester
from tests.games.support import campaign_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("game", "crowd", "cause"),
    [
        ("sunny-intervals", 120, "out_of_time"),
        ("sunny-intervals-pier", 200, "reviews"),
        ("sunny-intervals-island", 480, "mutiny"),
    ],
)
def test_the_manager_wins_and_doing_nothing_loses(game, crowd, cause):
    tester = WorldTester(campaign_of(game))
    tester.players = {name: tester.players[name] for name in ("manager", "idle")}
    manager, idle = (tally.data(tester) for tally in playtest(tester, games=1, cores=1).values())
    assert (manager["verdicts"], idle["causesOfLoss"]) == ({"win": 1}, {cause: 1})
    assert max(guests for _, guests in manager["charts"]["guests"]) >= crowd
