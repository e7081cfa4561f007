"""The shortest, typical and longest playthrough, against every game of small stories played in full."""

import random
import re
from itertools import count

import pytest

from fateline.core.canonical import canonical
from fateline.core.kind import Context, Rejected
from fateline.core.results import to_wire
from fateline.kinds.story.figures import counting
from tests.maps.support import charted, counted, game_of, saved
from tests.prover.generated import generated

SEEDS = [str(number) for number in range(60)]
MOST_STATES = 400


class Writer:
    """Ink in which each word is written once, as `w` and a number."""

    def __init__(self, seed):
        self.dice, self.numbers, self.loops = random.Random(seed), count(), seed % 3 == 0
        self.knots = [f"k{number}" for number in range(self.dice.randint(2, 4))]

    def words(self):
        return " ".join(f"w{next(self.numbers)}" for _ in range(self.dice.randint(1, 6)))

    def test(self):
        knot, number = self.dice.choice(self.knots), self.dice.randint(0, 2)
        tests = [f"x > {number}", f"y == {number}", "x < y", "flag", "not flag", knot, f"{knot} > 1", "bag ? rope"]
        return self.dice.choice([*tests, f"TURNS() > {number}", f"TURNS_SINCE(-> {knot}) == {number}"])

    def line(self):
        return self.dice.choice(
            [
                lambda: f"{{{self.test()}: {self.words()}|{self.words()}}} #tag",
                lambda: f"{{{self.dice.choice(['', '&', '!', '~'])}{self.words()}|{self.words()}}}",
                lambda: f"<i>{self.words()}</i> {{aside()}}",
                lambda: self.dice.choice(["~ x++", "~ x--", "~ y = 1", "~ y = x", "~ up(y)", "~ flag = not flag"]),
                lambda: self.dice.choice(["~ x += 2", "~ y = RANDOM(0, 1)", "~ bag += rope", "-> pause(x) ->"]),
            ]
        )()

    def choice(self, at, *, is_sure):
        onward = self.knots if self.loops and not is_sure else self.knots[at + 1 :]
        label = self.dice.choice(["[{}]", "{}", "{} [{}] {}"])
        label = label.format(*(self.words() for _ in range(label.count("{}"))))
        head = "+" if is_sure else f"{self.dice.choice('*+')} {self.dice.choice(['', f'{{{self.test()}}}'])}"
        return f"{head} {label}\n{self.line()}\n-> {self.dice.choice([*onward, *onward, 'END'])}"

    def story(self):
        lines = ["VAR x = 0", "VAR y = 0", "VAR flag = false", "LIST bag = rope", "-> k0"]
        for at, knot in enumerate(self.knots):
            lines += (f"=== {knot}", self.line(), self.line(), self.choice(at, is_sure=False))
            lines.append(self.choice(at, is_sure=True))
        lines += ("=== pause(n)", f"+ [{self.words()}]", f"* [{self.words()}]", f"- {{n: {self.words()}}}", "->->")
        lines += ("=== function aside", f"{{flag: {self.words()}}}", "=== function up(ref n)", "~ n++")
        return "\n".join(lines) + "\n"


def every_game(campaign, words_of_move):
    """The lengths of the games found by playing whole states breadth first, and whether those are all."""
    rules, texts, lengths = campaign.rules, campaign.texts, set()
    layer, played = [(None, 0)], 0
    while layer and played < MOST_STATES:
        following = {}
        for state, words in layer:
            played += 1
            for action in [None] if state is None else [each for each in rules.actions(state, texts) if each.available]:
                for seed in SEEDS:
                    context = Context(seed, 0)
                    step = rules.advance(state, action.id, None, context) if action else rules.start(context, None)
                    if not isinstance(step, Rejected):
                        shown = [rules.render(line, texts).plain for line in (*step.lines, rules.body(step.state))]
                        total = words + words_of_move(action.plain_label if action else "", " ".join(shown))
                        if step.ended:
                            lengths.add(total)
                        else:
                            following[canonical(to_wire(rules.encode(step.state))), total] = step.state, total
                    if context._rng is None:
                        break
        layer = list(following.values())
    return lengths, min((words for _, words in layer), default=None)


def agree(figures, lengths, unfinished):
    shortest, longest = figures.shortest, figures.longest
    if unfinished is None:
        assert (shortest.words, longest.words) == (min(lengths, default=None), max(lengths, default=None))
        assert longest.certainty != "unbounded"
    elif lengths:
        assert min(*lengths, unfinished) <= shortest.words <= min(lengths)
        assert longest.certainty == "unbounded" or longest.words >= max(lengths)


@pytest.fixture
def figures_of(tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "_SEARCH_WORK", 200_000)

    def figures(source):
        game = game_of(saved(tmp_path, source))
        return game.campaign, counting.counted(game.campaign, game.locate, game.quote, games=3).figures

    return figures


@pytest.mark.parametrize("seed", range(36))
def test_ink_agrees_with_every_game_played_in_full(figures_of, seed):
    def words_of_move(label, text):
        label, text = label.split(), text.split()
        return len(text) + sum(index >= len(text) or text[index] != word for index, word in enumerate(label))

    source = Writer(seed).story()
    campaign, figures = figures_of(source)
    assert figures.words == len(re.findall(r"\bw\d+", source))
    lengths, unfinished = every_game(campaign, words_of_move)
    agree(figures, lengths, unfinished)
    assert unfinished is not None or figures.shortest.certainty == figures.longest.certainty == "exact"


@pytest.mark.parametrize("seed", range(1, 25))
def test_a_graph_agrees_with_every_game_played_in_full(figures_of, seed):
    campaign, figures = figures_of(generated(seed))
    words = lambda label, text: sum(any(map(str.isalnum, each)) for each in f"{label} {text}".split())  # noqa: E731
    agree(figures, *every_game(campaign, words))


def extremes(figures):
    return [(figures[name]["words"], figures[name]["certainty"]) for name in ("shortest", "longest")]


@pytest.mark.parametrize(
    ("body", "shortest", "longest"),
    [
        ("+ [Again] -> top\n+ [Stop] -> END", 2, None),
        ("* [Once] -> top\n* [Twice] -> top\n+ [Stop] -> END", 2, 6),
        ("- (lap)\n+ {lap < 50} [Again] -> top\n+ [Stop] -> END", 2, 100),
        ("~ n++\n+ [Again {n}] -> top\n+ {n > 30} [Stop] -> END", 92, None),
        ("~ n++\n+ [Again] -> top\n+ {n < 30} [Stop] -> END", 2, 58),
        ("+ [Stop] -> END\n+ [Fall]\n- (pit) Dark.\n+ [Wait] -> pit", 2, 2),
        ("+ [Go] Won. # ending: won win\n+ + [Play again] -> top", 3, 3),
        ("{RANDOM(1, 500) == 377: A very rare line.}\n-> END", 1, 5),
    ],
)
def test_a_loop_makes_the_longest_unbounded_only_if_it_can_go_on_and_then_end(tmp_path, body, shortest, longest):
    figures = counted(saved(tmp_path, f"VAR n = 0\n-> top\n=== top\nHere.\n{body}\n"))
    assert extremes(figures) == [(shortest, "exact"), (longest, "exact" if longest else "unbounded")]


def test_a_way_that_random_games_never_take_is_found(tmp_path):
    gates = "".join(f"- (g{n}) Gate.\n* [Left] -> END\n* [Right] -> END\n* [On]\n" for n in range(40))
    figures = counted(saved(tmp_path, f"{gates}- Out. -> END\n"))
    assert (extremes(figures), figures["typical"]["words"]) == ([(2, "exact"), (81, "exact")], 2)


def test_what_a_search_cannot_settle_is_never_called_exact(figures_of):
    _, figures = figures_of("{RANDOM(1, 1000000000) == 777777777: One in a billion.} Plain.\n-> END\n")
    assert (figures.longest.certainty, figures.longest.text) == ("found", "at least 1 word, under 1 min")
    assert (figures.shortest.certainty, figures.shortest.text) == ("found", "at most 1 word, under 1 min")


def test_a_password_leaves_the_extremes_open(tmp_path):
    source = 'VAR word = ""\n* [Speak] # input: word\n- {word == "mellon": The door swings open.}\n-> END\n'
    assert extremes(counted(saved(tmp_path, source))) == [(1, "found"), (1, "found")]


def test_a_story_that_cannot_end_has_no_playthrough(tmp_path):
    path = saved(tmp_path, "- (round) Round.\n+ [Again] -> round\n")
    for figures in (counted(path, "--effort", 1), charted(path, games=1)["figures"]):
        assert extremes(figures) == [(None, "exact"), (None, "exact")]
        assert (figures["shortest"]["note"], figures["typical"]["words"]) == ("no game can end", None)
