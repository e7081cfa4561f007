"""Whatever happens to the lock file, a game is carried to the right ids or stays where it is."""

import json
from pathlib import Path

import pytest

import fateline
from fateline.authoring import build, diff, translate
from tests.ink.beats import Tale
from tests.ink.playing import Reader, written

A, B, C, D = "The gate creaks open.", "The king pays you.\n~ gold += 100", "You ride out.", "You have {gold}."
NEW, OTHER = "A cock crows.", "Someone is singing far away."
either_way = pytest.mark.parametrize("has_epoch", [True, False], ids=["with its epoch", "as a save"])


def beats(*prose):
    return "# id: tale\n# identity: 5f0c21aa\nVAR gold = 0\n" + "\n+ [Continue]\n- ".join(prose) + "\n-> END"


class Author:
    def __init__(self, folder):
        self._folder, self.lock = folder, folder / "story.ink.lock"

    def build(self, source):
        return build(written(self._folder, source))

    def build_afresh(self, source):
        self.lock.unlink()
        return self.build(source)


@pytest.fixture
def author(tmp_path):
    return Author(tmp_path)


def carried(old, moves, new, has_epoch):
    """A reader on the new document who made some moves, by label or position, on the old. Raises `GameError`."""
    archive = fateline.Archive(fateline.load_registry([old]))
    reader = Reader(old, engine=fateline.Engine(archive)).pick(*moves)
    if has_epoch:
        archive.publish(fateline.load_registry([new]))
        reader.state = reader.engine.adopt(reader.state, new["campaign"]["version"])
    else:
        game = fateline.Game(old, seed="s")
        for move in moves:
            assert game.choose(next(a for n, a in enumerate(game.actions) if move in (n, a.label)).id).ok
        reader.engine, reader.state = (
            fateline.Engine(fateline.load_registry([new])),
            fateline.Game.load(new, game.save()).state,
        )
    reader.actions = reader.engine.scene(reader.state).actions
    reader.labels = [action.label for action in reader.actions]
    return reader


def rest(reader):
    lines = []
    while reader.actions:
        lines += reader.pick(0).lines
    return lines


@either_way
@pytest.mark.parametrize("moves", range(3))
def test_a_beat_inserted_without_the_lock_file_is_neither_repeated_nor_skipped(author, has_epoch, moves):
    old, new = author.build(beats(A, B, C, D)), author.build_afresh(beats(NEW, A, B, C, D))
    assert rest(carried(old, [0] * moves, new, has_epoch)) == ["The king pays you.", C, "You have 100."][moves:]


@either_way
def test_an_older_lock_file_gives_an_id_to_another_beat(author, has_epoch):
    author.build(beats(A, B, C, D))
    first = author.lock.read_bytes()
    old = author.build(beats(A, B, C, NEW, D))
    author.lock.write_bytes(first)
    new = author.build(beats(A, OTHER, B, C, NEW, D))
    assert rest(carried(old, [0, 0, 0], new, has_epoch)) == ["You have 100."]


@either_way
def test_an_older_lock_file_takes_another_beat_for_one_that_was_rewritten(author, has_epoch):
    author.build(beats(A, B, C, D))
    first = author.lock.read_bytes()
    old = author.build(beats(A, B, NEW, D))
    author.lock.write_bytes(first)
    new = author.build(beats(A, B, "You ride out again.", NEW, D))
    with pytest.raises(fateline.GameError, match="lock file"):
        carried(old, [0, 0], new, has_epoch)


@either_way
def test_a_lock_file_whose_ids_were_swapped_in_a_merge(author, has_epoch):
    old, lock = author.build(beats(A, B, C, D)), json.loads(author.lock.read_bytes())
    one, other = lock["choices"][:2]
    one["id"], other["id"] = other["id"], one["id"]
    author.lock.write_text(json.dumps(lock))
    with pytest.raises(fateline.GameError, match="lock file"):
        carried(old, [0], author.build(beats(A, B, C, D)), has_epoch)


INN = """\
# id: tale
# identity: 5f0c21aa
-> inn
== inn
{The fire is lit.|The fire is low.|The fire is out.}
* [Ask about the road] Washed out, he says.
* [Sweep the floor] He pays you two coins.
+ [Go down] -> cellar ->
  You climb back up.
- -> inn
== cellar
It is dark.
+ [Wait] ->->
"""


@either_way
@pytest.mark.parametrize(
    "edits",
    [
        {"* [Ask": "* [Sing] Badly.\n* [Ask"},
        {"Sweep the floor": "Make yourself useful"},
        {"He pays you two coins.": "Nobody notices.", "It is dark.": "No light."},
        {"The fire is lit.": "A fire burns."},
        {"inn": "tavern"},
        {"* [Ask": "+ [Hide] -> cellar ->\n  They have gone.\n* [Ask"},
    ],
    ids=["choice", "label", "prose", "alternatives", "knot", "call"],
)
def test_a_game_adopts_without_the_lock_file_where_nothing_is_in_doubt(author, has_epoch, edits):
    source = INN
    for old, new in edits.items():
        source = source.replace(old, new)
    reader = carried(author.build(INN), ["Sweep the floor", "Go down"], author.build_afresh(source), has_epoch)
    assert reader.pick("Wait").lines == ["You climb back up.", "The fire is out."]
    assert not {"Sweep the floor", "Make yourself useful"} & set(reader.labels)
    assert "Ask about the road" in reader.labels


@either_way
def test_like_choices_are_known_without_the_lock_file_when_every_beat_is_touched_up(author, has_epoch):
    prose = [
        "The gate creaks open at dawn.",
        "Seven ravens circle the tower.",
        "Nobody answers your knocking.",
        "Home.",
    ]
    old, new = author.build(beats(*prose)), author.build_afresh(beats(*(f"Now {each}" for each in prose)))
    assert rest(carried(old, [0], new, has_epoch)) == ["Now Nobody answers your knocking.", "Now Home."]


def test_a_save_does_not_pass_over_a_beat_that_has_taken_the_rank_of_its_own(author):
    old, new = author.build(beats(A, NEW, C, D)), author.build_afresh(beats(A, C, OTHER, D))
    with pytest.raises(fateline.GameError, match="lock file"):
        carried(old, [0], new, has_epoch=False)


def test_a_used_choice_with_typos_mended_throughout_is_never_offered_again(author):
    old = author.build(INN.replace("Sweep", "Sweap").replace("coins", "cions"))
    new = author.build_afresh(INN)
    assert carried(old, ["Sweap the floor"], new, has_epoch=True).labels == ["Ask about the road", "Go down"]
    with pytest.raises(fateline.GameError, match="lock file"):
        carried(old, ["Sweap the floor"], new, has_epoch=False)


def test_diff_names_the_lock_file_where_beats_cannot_be_told_apart(author):
    old, new = author.build(beats(A, C, D)), author.build_afresh(beats(A, NEW, OTHER, D))
    report = diff(*(fateline.load_registry([each]) for each in (old, new)))
    places = report["games"][0]["comparisons"][0]["places"]
    assert [place["verdict"] for place in places] == ["adopts", "pinned"]
    assert "restore the lock file" in json.dumps(places[1])


def test_a_game_of_a_graph_stays_pinned_if_its_ids_have_passed_to_other_beats(author):
    old = json.loads(Path(__file__).with_name("beats_as_a_graph.json").read_bytes())
    source = "# id: tale\nVAR gold = 0\n" + beats(A, B, C, D).partition("VAR gold = 0\n")[2]
    assert rest(carried(old, [0], author.build(source), has_epoch=True)) == [C, "You have 100."]
    new = author.build_afresh(source.replace(A, f"{NEW}\n+ [Continue]\n- {A}"))
    with pytest.raises(fateline.GameError, match="lock file"):
        carried(old, [0], new, has_epoch=True)
    assert "restore the lock file" in json.dumps(diff(*(fateline.load_registry([each]) for each in (old, new))))


def test_the_marks_that_a_state_notes_never_change(author):
    """Those of stored saves are compared with them."""
    game = fateline.Game(author.build(INN), seed="s")
    assert all(game.choose(move).ok for move in ("sweep_the_floor", "go_down"))
    _, *marks = json.loads(game.save())["state"]["kindState"]["marks"].split(":")
    assert marks == ["ioOP........01-0ytSF-tCEJR201-ilHMSaJd....01-OkWgoHLw....23-HwH1f4f0e5Wb13-", "5rKt-l"]


def test_the_same_source_gives_the_same_document_with_no_lock_file_or_its_own(author, tmp_path_factory):
    first = author.build(INN)
    assert author.build(INN) == first == Author(tmp_path_factory.mktemp("other")).build(INN)
    assert author.build(INN.replace("* [Ask", "* [Sing] Badly.\n* [Ask")) != first
    assert author.build(INN) == first


def test_a_translation_is_not_shown_for_other_words_under_the_same_id(author, tmp_path):
    menu = "# id: tale\n{}* [Go to the old mill] -> END"
    author.build(menu.format(""))
    translate(tmp_path / "story.ink", "pseudo")
    new = author.build_afresh(menu.format("* [Go to the old inn] -> END\n"))
    engine = fateline.Engine(fateline.load_registry([new], translations=tmp_path / "locales"))
    action = engine.scene(engine.create_game("tale").state, locale="pseudo").actions[0]
    assert (action.id, action.label) == ("go_to_the_old", "Go to the old inn")


def mishap(author, chance, earlier):
    """Does something to the lock file, and says whether it did."""
    match chance.choice(["kept", "lost", "older"]):
        case "lost":
            author.lock.unlink()
        case "older":
            author.lock.write_bytes(earlier)
        case _:
            return False
    return True


def outcome(folder, seed, has_epoch):
    author, tale, head = Author(folder), Tale(seed), "# id: tale\n# identity: 5f0c21aa\n"
    author.build(head + tale.source)
    earlier = author.lock.read_bytes()
    tale.edit()
    old, moves = author.build(head + tale.source), tale.chance.randrange(len(tale.beats))
    beat, edits = tale.beats[moves], tale.edit()
    is_spoilt = mishap(author, tale.chance, earlier)
    try:
        reader = carried(old, [0] * moves, author.build(head + tale.source), has_epoch)
    except fateline.GameError as refusal:
        return "blamed" if "lock file" in refusal.detail and not is_spoilt else "pinned"
    position = [each is beat for each in tale.beats].index(True)
    following = tale.beats[position + 1 :]
    assert reader.pick(0).lines[:1] == [each.prose[0] for each in following[:1]], (seed, edits)
    return "adopted"


@either_way
@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 100), marks=pytest.mark.slow)])
def test_a_game_goes_on_from_its_own_beat_through_random_edits_and_mishaps(tmp_path_factory, has_epoch, seeds):
    outcomes = [outcome(tmp_path_factory.mktemp("tale"), seed, has_epoch) for seed in seeds]
    assert "blamed" not in outcomes
    assert outcomes.count("adopted") >= len(outcomes) / 3
