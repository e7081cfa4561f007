"""A game that adopts a random edit goes on as one that made the same choices on the new version."""

import random
import re
from collections import Counter

import pytest

import fateline
from fateline.authoring import build
from fateline.core.epochs import moved
from tests.ink.generated import generated_story
from tests.ink.playing import written

WALK, RIDE = "* (walk) [Walk in]\n", "* (ride) [Ride in]\n"
CHOICE = re.compile(r"((?:[*+] )+)(?!->)")


def with_prologue(source):
    """Two ways in that do nothing. Without the one that a game took, its moves cannot be made again."""
    start = re.search(r"^-> \w+$", source, re.MULTILINE).start()
    return f"{source[:start]}{WALK}{RIDE}-\n{source[start:]}"


def edited(source, chance):
    lines = source.split("\n")
    for number in range(chance.randint(2, 8)):
        choices = [n for n, line in enumerate(lines) if CHOICE.match(line) and f"{line}\n" not in (WALK, RIDE)]
        at = chance.choice(choices)
        bullets, line = CHOICE.match(lines[at])[1], lines[at]
        lines[at : at + 1] = chance.choice(
            [
                ["", "// A note.", line],
                [line, f"Prose {number}."],
                [line.replace("go ", "go on ", 1)],
                [f"{bullets}[Look {number}] Nothing. -> END", line],
                [f"{bullets}{{TURNS() > 2}} [Rest {number} {{TURNS()}}] -> END", line],
                [f"{bullets}{{TURNS() < 0}} [Never {number}] -> END", line],
            ]
        )
    return "\n".join(lines)


def offered(engine, state):
    return [(action.id, action.label, action.available) for action in engine.scene(state).actions]


def reading(engine, state, seed):
    """What a player reads in a few more moves."""
    chance, read = random.Random(seed), [offered(engine, state)]
    for _ in range(4):
        if moves := engine.moves(state):
            result = engine.submit_action(state, chance.choice(moves).action_id)
            state = result.state
            read += [[passage.text for passage in result.passages], offered(engine, state), engine.outcome(state)]
    return read


def outcomes(folder, seed):
    """What becomes of each position of two games, with and without a log that replays."""
    chance, source = random.Random(seed), with_prologue(generated_story(seed, small=seed % 2 == 1))
    change = edited(source, chance)
    versions = [fateline.load_registry([build(written(folder, each))]) for each in (source, change)]
    versions.append(fateline.load_registry([build(written(folder, change.replace(WALK, "")))]))
    archive = fateline.Archive(versions[0])
    for registry in versions[1:]:
        archive.publish(registry)
    engine, [name] = fateline.Engine(archive), [each.id for each in archive.campaigns()]
    old, *new = (registry.latest(name).version for registry in versions)
    for version, way_in in zip(new, ("walk", "ride"), strict=True):
        game = engine.submit_action(engine.create_game(name, str(seed), version=old).state, "walk").state
        twin = engine.submit_action(engine.create_game(name, str(seed), version=version).state, way_in).state
        for _ in range(8):
            before, now = ([each[0] for each in offered(engine, state)] for state in (game, twin))
            # A new choice can keep the twin from a fallback, and its count can lead it elsewhere.
            if not engine.moves(game) or before != [each for each in now if not each.startswith(("look_", "rest_"))]:
                break
            try:
                adopted = engine.adopt(game, version)
            except fateline.GameError as error:
                yield way_in, error.detail
            else:
                assert reading(engine, adopted, seed) == reading(engine, moved(twin, version), seed), (seed, way_in)
                yield way_in, "adopts"
            move = chance.choice(engine.moves(game)).action_id
            game, twin = (engine.submit_action(state, move).state for state in (game, twin))


@pytest.mark.slow
def test_edits_to_prose_and_choices_leave_a_game_as_its_replay_would(tmp_path_factory):
    tally = Counter(each for seed in range(24) for each in outcomes(tmp_path_factory.mktemp("story"), seed))
    assert [each for each in tally if each[0] == "walk"] == [("walk", "adopts")]
    assert tally["ride", "adopts"] > tally["walk", "adopts"] / 2 > 25
