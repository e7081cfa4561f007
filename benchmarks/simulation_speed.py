"""Weeks a second of a simulation, and whether a late week costs what an early one does.

    python -m benchmarks.simulation_speed                 # stable-life-housing, planning work, eat and rest
    python -m benchmarks.simulation_speed GAME [GAME...]  # any simulation: a file, or a bundled game's id

A named game is played by the playtest's student, and only the replay of its submissions
is timed. Times are process CPU time, the best of several runs. The exit code is 1 if a target is missed.
"""

import argparse
import random
import sys
import time
from pathlib import Path

import fateline
from fateline.agents.observing import LiveObservation
from fateline.agents.support import tester_for
from fateline.cli.content import read_content, registry_of

HOUSING = Path(__file__).resolve().parents[2] / "shared" / "campaigns" / "simulation" / "stable-life-housing.json"
RUNS = 7
LONG_GAME_WEEKS = 500
SAMPLED_WEEKS = 600
END_WEEK = ("end_week", None)
ROUTINE = [*(("plan.add", {"actionType": name}) for name in ("work", "eat", "rest")), END_WEEK]
GET_A_JOB = [
    ("plan.add", {"actionType": "search_for_work"}),
    ("plan.add", {"actionType": "apply_for_job", "targetId": "job-cashier"}),
    END_WEEK,
    END_WEEK,
]


def submitted(engine, state, submissions):
    for action_id, params in submissions:
        result = engine.submit_action(state, action_id, params)
        if not result.ok:
            sys.exit(f"{action_id} {params} was refused: {result.error.code}")
        state = result.state
    return state


def best_seconds(work):
    timings = []
    for _ in range(RUNS):
        started = time.process_time()
        work()
        timings.append(time.process_time() - started)
    return min(timings)


def routine_speed():
    engine = fateline.Engine(fateline.load_registry([HOUSING]))
    employed = submitted(engine, engine.create_game("stable-life-housing", seed="speed").state, GET_A_JOB)
    rate = LONG_GAME_WEEKS / best_seconds(lambda: submitted(engine, employed, ROUTINE * LONG_GAME_WEEKS))
    print(f"stable-life-housing: {rate:,.0f} weeks a second (target 5,000)")
    costs = []
    for week in (5, LONG_GAME_WEEKS):
        state = submitted(engine, employed, ROUTINE * (week - 3))
        costs.append(best_seconds(lambda state=state: [submitted(engine, state, ROUTINE) for _ in range(500)]) / 500)
        print(f"  week {week} costs {costs[-1] * 1e6:.0f} µs")
    return rate >= 5000 and costs[1] <= 1.5 * costs[0]


def sampled_game(engine, campaign, seed):
    """A game's opening state and its submissions."""
    player = tester_for(campaign).players["student"](random.Random(seed))
    opening = result = engine.create_game(campaign.id, seed=seed)
    submissions = []
    while (state := result.state).status == "active" and submissions.count(END_WEEK) < SAMPLED_WEEKS:
        for move in player(LiveObservation(campaign, result)):
            if (result := engine.submit_action(state, move.action_id, move.params)).ok:
                submissions.append((move.action_id, move.params))
                break
        assert result.ok
    return opening.state, submissions


def game_speed(name):
    registry = registry_of(read_content([name]))
    engine, (campaign,) = fateline.Engine(registry), registry.campaigns()
    games, weeks = [], 0
    while weeks < SAMPLED_WEEKS:
        games.append(sampled_game(engine, campaign, f"speed-{len(games)}"))
        weeks += games[-1][1].count(END_WEEK)
    rate = weeks / best_seconds(lambda: [submitted(engine, *game) for game in games])
    endings = [submitted(engine, opening, moves[: len(moves) // 2]) for opening, moves in games]
    view = best_seconds(lambda: [engine.view(state) for state in endings * 20]) / (20 * len(endings))
    print(f"{campaign.id}: {rate:,.0f} weeks a second (target 1,000)")
    print(f"  a view costs {view * 1e6:.0f} µs")
    return rate >= 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", nargs="*")
    games = parser.parse_args().games
    results = [game_speed(name) for name in games] if games else [routine_speed()]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
