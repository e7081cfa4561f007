"""Comparing a game here with what inkjs made of the same choices."""

import fateline

_RAN_OUT = ("ran out of content", "unexpectedly reached end of content", "Found tunnel onwards")
# Where inkjs fails and a story here goes on: two items of one number moved to the same item, and a string as a truth.
_FORGIVEN = ("already contains an entry", "operation && on String", "operation || on String")


def tidy(text):
    return " ".join(text.split())


def said(pairs):
    return [(tidy(text), [tidy(tag) for tag in tags if tag.strip()]) for text, tags in pairs]


def heard(pairs):
    """A line with tags but no words is no passage here: its tags go with the next words."""
    lines, waiting = [], []
    for text, tags in said(pairs):
        waiting = waiting + tags
        if text:
            lines.append((text, waiting))
            waiting = []
    return [*lines, ("", waiting)] if waiting else lines


def compare(document, games, their_games):
    """Returns how many turns were compared."""
    engine = fateline.Engine(fateline.load_registry([document]))
    pairs = zip(games, their_games, strict=True)
    return sum(compare_game(engine, document["campaign"]["id"], picks, turns) for picks, turns in pairs)


def compare_game(engine, game_id, picks, turns):
    try:
        result = engine.create_game(game_id, seed="s")
        refusal = None
    except fateline.GameError as failure:
        result, refusal = None, failure
    for number, (pick, turn) in enumerate(zip(picks, turns, strict=False)):
        where, error = f"turn {number} of {picks[:number]}", "".join(turn["errors"][:1])
        if any(words in error for words in _FORGIVEN):
            return number
        if error and not any(words in error for words in _RAN_OUT):
            assert refusal is not None, f"{where}: inkjs fails with {error}"
            assert refusal.code in ("story_fault", "settle_guard_tripped"), f"{where}: {refusal}"
            break
        assert refusal is None, f"{where}: {refusal}"
        actions = engine.scene(result.state).actions
        assert_same(where, heard((each.text, each.tags) for each in result.passages), heard(turn["lines"]))
        assert_same(where, said((each.label, each.tags) for each in actions), said(turn["labels"]))
        if actions:
            result = engine.submit_action(result.state, actions[pick % len(actions)].id)
            refusal = result.error
        else:
            is_stuck = engine.outcome(result.state).ending_id is None
            assert is_stuck == bool(error), f"{where}: {error or 'stuck'}"
    return len(turns)


def assert_same(where, ours, theirs):
    at = next((n for n, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other), None)
    at = min(len(ours), len(theirs)) if at is None else at
    assert ours == theirs, f"{where}: {ours[at : at + 2]} here, {theirs[at : at + 2]} on inkjs"
