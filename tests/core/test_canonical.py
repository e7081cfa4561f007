import pytest
import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st

from fateline.core.canonical import MAX_INTEGER, JsonError, canonical_bytes, parse_json
from fateline.core.rng import Rng

texts = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from('🎲\ue000\uffff:,[1.e"\\'), max_size=6)
numbers = st.integers(-MAX_INTEGER, MAX_INTEGER) | st.floats(-MAX_INTEGER, MAX_INTEGER)
values = st.recursive(
    st.none() | st.booleans() | numbers | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=12,
)


@given(values)
@example({"🎲": 1, "\uffff": 2})
@example([1.0, -0.0, 1e-7, 0.1, "\x7f\x1f\u2028"])
def test_canonical_bytes_are_those_of_rfc_8785(value):
    assert canonical_bytes(value) == rfc8785.dumps(value)


@given(values)
def test_canonical_text_reads_back_to_the_same_text(value):
    written = canonical_bytes(value)
    assert canonical_bytes(parse_json(written.decode())) == written


def test_a_whole_float_is_read_as_an_integer():
    assert [type(number) for number in parse_json("\ufeff[1.0, 1e2, 1.5, true]")] == [int, int, float, bool]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"a": 1, "a": 2}', "duplicate_key"),
        ("[NaN]", "invalid_number"),
        ("[1e999]", "invalid_number"),
        ("[9007199254740992]", "invalid_number"),
        ("9" * 5000, "invalid_number"),
        ('["\\ud800"]', "invalid_text"),
        ("[" * 65 + "]" * 65, "nesting_too_deep"),
        ("[" * 100_000, "nesting_too_deep"),
        ('{"a": ', "invalid_json"),
    ],
    ids=lambda value: value[:20],
)
def test_json_outside_the_limits_is_refused_with_its_cause(text, code):
    with pytest.raises(JsonError) as refusal:
        parse_json(text)
    assert refusal.value.code == code


def test_nesting_at_the_limit_is_read():
    assert str(parse_json("[" * 64 + "]" * 64)).count("[") == 64


@pytest.mark.parametrize(
    ("seed", "key", "outputs"),
    [
        ("seed", "action:0", [884967171, 3480665775, 24140803]),
        ("🎲", "system:start:0", [3358018237, 1738404580, 4193755070]),
    ],
)
def test_streams_give_the_reference_outputs(seed, key, outputs):
    rng = Rng(seed, key)
    assert [rng.next() for _ in outputs] == outputs


def test_a_draw_skips_the_outputs_that_would_bias_it():
    # 2^32 mod 3,000,000,000 is 1,294,967,296, which the first output is under.
    assert Rng("seed", "action:0").below(3_000_000_000) == 3480665775 % 3_000_000_000


def test_a_pick_of_one_still_draws():
    rng = Rng("seed", "action:0")
    assert (rng.weighted([7]), rng.next()) == (0, 3480665775)


def test_text_that_looks_like_a_float_does_not_need_the_slow_encoder(monkeypatch):
    value = {"cash": "$1,200.00", "time": "at:3e", "n": [1, 2]}
    assert canonical_bytes(value | {"n": [1.0, 1e21]}) == rfc8785.dumps(value | {"n": [1.0, 1e21]})
    expected = rfc8785.dumps(value)
    monkeypatch.delattr(rfc8785, "dumps")
    assert canonical_bytes(value) == expected
