"""Stories that other people wrote, against what ink itself made of them."""

import json
import re
from itertools import cycle

import pytest

import fateline
from fateline.authoring import build
from tests.ink.playing import Reader, copied

# A transcript may hold ink's own dice, which some seed of ours must then give, or its runtime's error messages.
_DICE = re.compile(r"shuffle|RANDOM|\{~")
_RUNTIME_MESSAGE = re.compile(r"^RUNTIME (ERROR|WARNING).*$", re.MULTILINE)
_FLOATS = {"0.6666667": "0.6666666666666666", "2.3333333": "2.3333333333333335"}
"""inklecate's floats have 32 bits. Here they have 64, as on inkjs."""
_OWN_DICE = ("I074", "I106")
"""These roll too often for a seed of ours to give their transcripts."""


def test_every_recorded_game_of_the_intercept_has_the_same_text_and_choices(shared, tmp_path):
    folder = shared / "conformance/ink/the-intercept"
    document = build(copied(folder / "TheIntercept.ink", tmp_path))
    engine = fateline.Engine(fateline.load_registry([document]))
    games = [json.loads(line) for line in (folder / "playthroughs.jsonl").read_text(encoding="utf-8").splitlines()]
    assert len(games) == 40
    for turns in games:
        reader = Reader(document, engine=engine)
        for turn in turns:
            assert " ".join(reader.lines) == turn["text"]
            assert reader.labels == [" ".join(label.split()) for label in turn["choices"]]
            if turn["choices"]:
                reader.pick(turn["pick"])
        assert engine.outcome(reader.state).ending_id


def transcript_of(document, engine, picks, seed):
    """As inklecate prints a game."""
    reader, picks, out = Reader(document, seed, engine), list(picks), []
    while True:
        for passage in reader.passages:
            out += [f"{passage.text}\n", f"# tags: {', '.join(passage.tags)}\n" if passage.tags else ""]
        if reader.labels:
            out += ["\n", *(f"{number}: {label}\n" for number, label in enumerate(reader.labels, 1)), "?> "]
        if not (reader.labels and picks):
            return "".join(out)
        reader.pick(picks.pop(0) - 1)


def lines_of(transcript):
    """Without the final line breaks, or a last prompt that nobody answered."""
    return transcript.rstrip("\n").removesuffix("?> ").rstrip("\n").split("\n")


def case_of(shared, folder, name):
    """Its document, and the lines of its transcript."""
    case = shared / "conformance/ink/ink-proof" / name
    transcript = _RUNTIME_MESSAGE.sub("", (case / "transcript.txt").read_text(encoding="utf-8"))
    return build(copied(case / "story.ink", folder)), [_FLOATS.get(line, line) for line in lines_of(transcript)]


@pytest.mark.slow
def test_every_ink_proof_case_gives_its_transcript(shared, tmp_path):
    cases = [each for each in sorted((shared / "conformance/ink/ink-proof").glob("I*")) if each.name not in _OWN_DICE]
    assert len(cases) == 133
    for case in cases:
        document, theirs = case_of(shared, tmp_path, case.name)
        engine = fateline.Engine(fateline.load_registry([document]))
        picks = [int(pick) for pick in (case / "input.txt").read_text().split()]
        seeds = range(50 if _DICE.search((case / "story.ink").read_text(encoding="utf-8-sig")) else 1)
        assert theirs in [lines_of(transcript_of(document, engine, picks, str(seed))) for seed in seeds], case.name


def test_a_random_item_is_any_of_those_in_the_list(shared, tmp_path):
    document, theirs = case_of(shared, tmp_path, "I074")
    games = [Reader(document, str(seed)).lines for seed in range(5)]
    assert {len(lines) for lines in games} == {len(theirs)}
    assert {line for lines in games for line in lines} == set(theirs) == {"B", "C", "D"}


def test_each_manner_of_shuffle_deals_what_ink_deals_in_an_order_of_its_own(shared, tmp_path):
    def by_deal(line):
        manner, _, words = line.partition(": ")
        cards = words.split()
        return (manner, sorted(cards[:2]), sorted(cards[2:])) if "Shuffle" in manner else line

    document, theirs = case_of(shared, tmp_path, "I106")
    ours = Reader(document, "a").lines
    assert list(map(by_deal, ours)) == list(map(by_deal, theirs))
    assert Reader(document, "b").lines == ours


def nearest(engine, start, labels):
    """The first move found that leads to one of these choices, trying each square once for each item taken."""
    results, tried = [start], set()
    for result in results:
        actions = engine.scene(result.state).actions
        if wanted := [each for each in actions if each.label in labels]:
            return result, wanted[0]
        for action in actions:
            # A move may be refused: the story can look for ever for an event that it has not yet told.
            after = engine.submit_action(result.state, action.id)
            drawing = "".join(each.text for each in after.passages if "&nbsp;" in each.text)
            square = (drawing.find("@"), drawing.count("?"))
            if after.ok and square not in tried:
                tried.update([square] if drawing else [])
                results.append(after)
    raise AssertionError(f"nothing leads to {labels}")


@pytest.mark.slow
def test_the_roguelike_is_won_by_the_shortest_ways_and_lost_by_pacing(shared, tmp_path):
    document = build(copied(shared / "conformance/ink/stories/roguelike/ink_roguelike.ink", tmp_path))
    engine = fateline.Engine(fateline.load_registry([document]))
    result, taken = engine.create_game(document["campaign"]["id"], seed="s"), []
    while engine.outcome(result.state).ending_id is None:
        result, action = nearest(engine, result, ("Climb the stairs.", "Try again?", "Try again."))
        result = engine.submit_action(result.state, action.id)
        taken.append(action.label)
    assert taken == [*["Climb the stairs."] * 5, "Try again?"]

    reader, paces = Reader(document, engine=engine), cycle(("up", "down", "right", "left"))
    while "Try again." not in reader.labels:
        reader.pick(next(paces) if "up" in reader.labels else -1)
    assert engine.outcome(reader.pick("Try again.").state).ending_id == "game.restart"
