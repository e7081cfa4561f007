"""Steps a second through Gymnasium on one core, and what a clone costs.

    python -m benchmarks.gym_speed [GAME...]  # default: every bundled game

Each game is made by `gymnasium.make`, with its usual wrappers, and played at random among the open actions. Resets and
picking the action are timed too. Times are process CPU time. The exit code is 1 if a story misses the target.
"""

import random
import sys
import time
import timeit

import gymnasium

from fateline.content.bundled import bundled_games

STORY_TARGET = 20_000
SECONDS = 0.5
RUNS = 3


def steps_a_second(env):
    chance, steps = random.Random(0), 0
    observation, _ = env.reset(seed=0)
    started = time.process_time()
    while (spent := time.process_time() - started) < SECONDS:
        for _ in range(50):
            observation, _, terminated, truncated, _ = env.step(chance.choice(observation["action_mask"].nonzero()[0]))
            if terminated or truncated:
                observation, _ = env.reset()
        steps += 50
    return steps / spent


def main():
    missed = False
    print(f"{'game':<26}{'actions':>8}{'features':>10}{'steps/s':>10}{'clone, µs':>11}")
    for game in sys.argv[1:] or bundled_games():
        env = gymnasium.make("fateline.gym:fateline/Game-v0", game=game)
        rate, bare = max(steps_a_second(env) for _ in range(RUNS)), env.unwrapped
        clone = timeit.timeit(bare.clone, timer=time.process_time, number=1000) * 1000
        is_slow = hasattr(bare.view.kind_view, "stats") and rate < STORY_TARGET
        missed |= is_slow
        sizes = f"{len(bare.action_names):>8}{len(bare.feature_names):>10}"
        print(f"{game:<26}{sizes}{rate:>10,.0f}{clone:>11.0f}" + f"  under {STORY_TARGET:,}" * is_slow)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
