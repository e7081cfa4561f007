"""Stories that other people wrote, against what ink itself made of them."""

import json
import re

import fateline
from fateline.authoring import build
from tests.ink.playing import Reader, copied

# A transcript may hold ink's own dice, which some seed of ours must then give, or its runtime's error messages.
_DICE = re.compile(r"shuffle|RANDOM|\{~")
_RUNTIME_MESSAGE = re.compile(r"^RUNTIME (ERROR|WARNING).*$", re.MULTILINE)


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


def transcript_of(document, picks, seed):
    reader, out = Reader(document, seed), []
    while True:
        for passage in reader.passages:
            out += [passage.text, f"# tags: {', '.join(passage.tags)}" if passage.tags else ""]
        if reader.labels:
            out += [*(f"{number}: {label}" for number, label in enumerate(reader.labels, 1)), "?>"]
        if not (reader.labels and picks):
            return "".join(out)
        reader.pick(picks.pop(0) - 1)


def bare(transcript):
    return "".join(transcript.split()).removesuffix("?>")


def test_each_ink_proof_case_matches_or_is_refused_by_name(shared, tmp_path):
    matched, wrong = [], {}
    for case in sorted((shared / "conformance/ink/ink-proof").glob("I*")):
        story = copied(case / "story.ink", tmp_path)
        try:
            document = build(story)
        except fateline.ContentError as error:
            if not all(each.code == "ink_unsupported" and each.line for each in error.findings):
                wrong[case.name] = str(error)
            continue
        picks = [int(pick) for pick in (case / "input.txt").read_text().split()]
        seeds = range(50 if _DICE.search(story.read_text(encoding="utf-8-sig")) else 1)
        theirs = _RUNTIME_MESSAGE.sub("", (case / "transcript.txt").read_text(encoding="utf-8"))
        if any(bare(transcript_of(document, picks.copy(), str(seed))) == bare(theirs) for seed in seeds):
            matched.append(case.name)
        else:
            wrong[case.name] = transcript_of(document, picks, "0"), theirs
    print(f"{len(matched)} match")
    assert wrong == {}
    assert len(matched) >= 80
