"""Stories that other people wrote, against what ink itself made of them."""

import json
import re

import fateline
from fateline.authoring import build
from tests.ink.playing import Reader, copied

# A transcript may hold ink's own dice, which some seed of ours must then give, or its runtime's error messages.
_DICE = re.compile(r"shuffle|RANDOM|\{~")
_RUNTIME_MESSAGE = re.compile(r"^RUNTIME (ERROR|WARNING).*$", re.MULTILINE)
REFUSED = {
    f"I{number:03}"
    for number in (
        *(3, 13, 14, 15, 26, 28, 31, 32, 56, 58, 59, 62, 67, 68, 69, 70, 71, 72),
        *(73, 74, 77, 91, 94, 98, 101, 102, 103, 104, 105, 106, 117, 121, 123, 130, 132, 133),
    )
}
"""The 36 ink-proof cases that use what the compiler does not support. The other 99 match line for line."""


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


def test_exactly_the_known_ink_proof_cases_match_and_the_rest_are_refused_by_name(shared, tmp_path):
    matched, refused = set(), set()
    for case in sorted((shared / "conformance/ink/ink-proof").glob("I*")):
        story = copied(case / "story.ink", tmp_path)
        try:
            document = build(story)
        except fateline.ContentError as error:
            if all(each.code == "ink_unsupported" and each.line for each in error.findings):
                refused.add(case.name)
                continue
            raise
        engine = fateline.Engine(fateline.load_registry([document]))
        picks = [int(pick) for pick in (case / "input.txt").read_text().split()]
        seeds = range(50 if _DICE.search(story.read_text(encoding="utf-8-sig")) else 1)
        theirs = lines_of(_RUNTIME_MESSAGE.sub("", (case / "transcript.txt").read_text(encoding="utf-8")))
        ours = [lines_of(transcript_of(document, engine, picks, str(seed))) for seed in seeds]
        assert theirs in ours, case.name
        matched.add(case.name)
    assert refused == REFUSED
    assert matched == {f"I{number:03}" for number in range(1, 136)} - REFUSED
