from hypothesis import given
from hypothesis import strategies as st

from fateline.core.inputs import MAX_TEXT
from fateline.core.kind import Context
from fateline.core.loaded_dice import Roll, loaded_seed, plain_seed
from fateline.core.rng import MAX_DRAW, Rng

ROLLS = st.integers(1, MAX_DRAW).flatmap(lambda bound: st.builds(Roll, st.integers(0, bound - 1), st.just(bound)))


def dice_of(seed, number):
    return Context(seed, number - 1).rng if number else Context(seed, 0, None, "system:start:0").rng


@given(st.text(max_size=9), st.lists(st.lists(ROLLS, max_size=4), max_size=6))
def test_a_loaded_seed_gives_its_rolls_and_then_those_of_the_plain_seed(plain, moves):
    seed = loaded_seed(plain, moves)
    assert plain_seed(seed) == plain
    for number, rolls in enumerate([*moves, []]):
        loaded, own = dice_of(seed, number), dice_of(plain, number)
        assert [Roll(loaded.below(bound), bound) for _, bound in rolls] == rolls
        assert loaded.below(1000) == [own.below(bound) for _, bound in [*rolls, (0, 1000)]][-1]


def test_rolls_that_the_plain_seed_gives_are_not_listed():
    assert loaded_seed("dawn", [[Roll(dice_of("dawn", 0).below(6), 6)]]) == "dawn"


def test_a_value_that_does_not_fit_its_die_and_a_seed_that_only_looks_loaded_are_left_to_chance():
    assert dice_of("loaded 1=9 seed dawn", 1).below(6) == Rng("dawn", "action:0").below(6)
    assert dice_of("loaded 1=x seed dawn", 1).next() == Rng("loaded 1=x seed dawn", "action:0").next()


def test_a_seed_lists_no_more_than_it_has_room_for():
    assert MAX_TEXT - 20 < len(loaded_seed("dawn", [[Roll(7, MAX_DRAW)]] * 2000)) <= MAX_TEXT
