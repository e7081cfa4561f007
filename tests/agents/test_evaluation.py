import json
import shutil
import stat
from functools import partial
from pathlib import Path

import pytest

import fateline
from fateline.agents.evaluation import running
from fateline.agents.evaluation.statistics import Estimate, mean, proportion
from fateline.agents.evaluation.trials import Options
from fateline.agents.minds.llm.endpoint import Endpoint
from fateline.host.folder import HostFolder
from fateline.host.minds import create_mind, endpoint_named, save_endpoint
from fateline.replay.fixtures import outcome_path, read_fixture, read_outcome
from fateline.replay.running import run as run_fixture
from tests.agents.service import FakeService, failure
from tests.agents.support import coin_toss, naming
from tests.commands import run_fateline
from tests.support import SAMPLES, harbour, write_json

KEY = "sk-planted-0123456789"


def evaluate(folder, fixtures, *documents, minds=("random",), seeds=6, seed="x", workers=1, **options):
    campaigns = list(fateline.load_registry(documents).campaigns())
    return running.evaluate(
        campaigns, minds, seeds, Options(seed, fixtures, **options), partial(create_mind, folder=folder), workers
    )


def test_intervals_agree_with_the_textbook():
    assert proportion(0, 10) == Estimate(0, 0, 0.2775)
    assert proportion(81, 263) == Estimate(0.308, 0.2553, 0.3662)
    assert proportion(10, 10) == Estimate(1, 0.7225, 1)
    assert mean([7]) == Estimate(7, None, None)
    assert mean([10, 12, 14]).high == pytest.approx(12 + 4.3027 * 2 / 3**0.5, abs=1e-3)
    assert mean(range(1, 11)).low == pytest.approx(5.5 - 2.2622 * 3.02765 / 10**0.5, abs=1e-3)


def test_the_command_compares_minds_and_every_run_replays(tmp_path):
    game, script = write_json(tmp_path / "harbour.json", harbour()), tmp_path / "moves.txt"
    script.write_bytes(b"\xef\xbb\xbfwork\r\n\r\nwork\r\nsail\r\n")
    arguments = ["--mind", "random", "--script", script, "--seeds", 10, "--max-moves", 3, "--json"]
    run = run_fateline("games", "eval", game, *arguments, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    chance, scripted = report["results"]
    assert scripted["winRate"] == {"value": 1, "low": 0.7225, "high": 1}
    assert scripted["moves"] == {"value": 3, "low": 3, "high": 3}
    unfinished = [each for each in report["runs"] if each["stopped"] == "It reached the limit of 3 moves."]
    assert {each["ending"]: each["games"] for each in chance["endings"]}[None] == len(unfinished)
    assert report["sealed"]
    again = run_fateline("replay", report["fixtures"], "--content", game, cwd=tmp_path)
    assert (again.returncode, again.stdout.splitlines()[-1]) == (0, "20 fixtures: 20 match")
    for each in report["runs"]:
        outcome = json.loads((tmp_path / each["fixture"].replace(".fixture.", ".outcome.")).read_text())
        assert (outcome["terminal"]["terminalId"], outcome["acceptedActions"]) == (each["ending"], each["moves"])


@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_workers(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_SECONDS_BEFORE_WORKERS", 0)

    def results(workers):
        games, out = (harbour(), coin_toss()), tmp_path / "out"
        runs = evaluate(folder, out, *games, minds=("search", "random"), workers=workers, sealed=False)
        files = {path.name: path.read_text() for path in out.iterdir()}
        shutil.rmtree(out)
        return runs, files

    assert results(1) == results(2)


@pytest.mark.parametrize(("sealed", "wins"), [(True, range(18, 43)), (False, [60])])
def test_only_an_unsealed_evaluation_lets_search_foresee_the_coin(folder, tmp_path, sealed, wins):
    runs = evaluate(folder, tmp_path, coin_toss(), minds=["search"], seeds=60, sealed=sealed)
    assert sum(run.verdict == "win" for run in runs) in wins


def test_all_that_a_mind_is_given_is_the_same_whatever_the_games_seeds_are(folder, tmp_path, monkeypatch):
    given, make = [], running.built_in_mind

    class Spy:
        def __init__(self, *arguments):
            self.mind = make(*arguments)
            given.append(arguments)

        async def decide(self, seen):
            given.append((seen.text, seen.moves, seen.data, seen.session_id, seen.look_ahead))
            return await self.mind.decide(seen)

    monkeypatch.setattr(running, "built_in_mind", Spy)
    one, other = (evaluate(folder, tmp_path, coin_toss(), seed=seed) for seed in "ab")
    assert len({run.seed for run in one + other}) == 12
    assert [run.ending for run in one] != [run.ending for run in other]
    assert given[:12] == given[12:]


def test_a_refused_move_is_counted_and_kept_in_the_fixture(folder, tmp_path):
    [run] = evaluate(folder, tmp_path, harbour(), minds=["scripted"], seeds=1, script=("work", "work hard=true"))
    assert (run.moves, run.illegal_moves, run.failed) == (1, 1, True)
    outcome = json.loads(next(tmp_path.glob("*.outcome.json")).read_text())
    assert [decision["accepted"] for decision in outcome["decisions"]] == [True, False]


def test_a_model_is_added_evaluated_and_removed_and_its_key_is_kept_in_one_file(tmp_path):
    game, database = write_json(tmp_path / "tale.json", naming()), ["--db", tmp_path / "games.db"]

    def echo(asked):
        return f"MOVE: 1 text={asked.headers['authorization'].split()[1]}"

    with FakeService("MOVE: 7", echo) as service:
        where = ["--url", f"{service.url}/chat/completions", "--model", "tiny"]
        runs = [
            run_fateline("games", "minds", "add", "bot", *where, "--key", *database, input=f"{KEY}\r\n"),
            run_fateline("games", "minds", *database),
            run_fateline("games", "eval", game, "--mind", "bot", "--seeds", 2, *database, cwd=tmp_path),
        ]
    assert [run.returncode for run in runs] == [0, 0, 0], [run.stderr for run in runs]
    assert f"tiny at {service.url}, with a key" in runs[1].stdout
    assert runs[2].stdout.splitlines()[1].split()[:4] == ["tale", "bot", "2", "0.0%"]
    assert "0.5 [0.0, 6.9]" in runs[2].stdout
    assert "(300 tokens in, 30 out)" in runs[2].stdout
    assert all(KEY not in run.stdout + run.stderr for run in runs)

    def holders():
        return [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]

    assert [(path.name, stat.S_IMODE(path.stat().st_mode)) for path in holders()] == [("host-keys.json", 0o600)]
    assert run_fateline("games", "minds", "remove", "bot", *database).returncode == 0
    assert holders() == []


def test_a_model_that_never_answers_is_given_up_on(folder, tmp_path):
    with FakeService(failure(401)) as service:
        save_endpoint(folder, "bot", {"url": service.url, "model": "locked"}, None)
        with pytest.raises(ValueError, match=r"bot does not answer.*HTTP 401"):
            evaluate(folder, tmp_path, harbour(), minds=["bot"], seeds=50)
    assert len(service.asked) == 3


def test_replacing_a_mind_forgets_its_key(folder):
    save_endpoint(folder, "bot", {"url": "https://one.invalid/v1", "model": "m"}, KEY)
    save_endpoint(folder, "bot", {"url": "https://two.invalid/v1/", "model": "m"}, None)
    assert endpoint_named(folder, "bot") == (Endpoint("https://two.invalid/v1", "m"), None)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("random", {}, "none of"),
        ("My Bot", {}, "lower-case"),
        ("bot", {"url": "one.invalid:8080"}, "http or https"),
        ("bot", {"url": "http://one.invalid:port"}, "http or https"),
        ("bot", {"url": f"https://me:{KEY}@one.invalid"}, "no password"),
        ("bot", {"url": f"https://one.invalid/v1?key={KEY}"}, "no password"),
        ("bot", {"maxCalls": 0}, "--max-calls: Expected int >= 1"),
        ("bot", {"timeout": float("nan")}, "--timeout"),
    ],
)
def test_bad_settings_are_named_and_change_nothing(folder, name, settings, message):
    good = {"url": "https://one.invalid", "model": "m"}
    kept = save_endpoint(folder, "bot", good, KEY)
    with pytest.raises(ValueError, match=message) as error:
        save_endpoint(folder, name, good | settings, None)
    assert KEY not in str(error.value)
    assert endpoint_named(folder, "bot") == (kept, KEY)


def test_the_first_format_of_the_minds_file_opens(tmp_path):
    folder = HostFolder(tmp_path / "host")
    shutil.copy(SAMPLES / "minds-1.json", folder.path / "minds.json")
    expected = Endpoint("https://models.invalid/v1", "small", max_calls=40, calls_per_minute=20, temperature=0.5)
    assert endpoint_named(folder, "small") == (expected, None)


@pytest.mark.slow
def test_runs_of_every_kind_replay_with_their_refusals(folder, tmp_path, bundled):
    campaigns = [bundled.content.latest(name) for name in ("telling-the-bees", "slack-water", "pond")]
    runs = running.evaluate(campaigns, ["random"], 2, Options("x", tmp_path), partial(create_mind, folder=folder), 1)
    assert any(run.illegal_moves and run.verdict for run in runs)
    for path in (Path(run.fixture) for run in runs):
        assert run_fixture(bundled, read_fixture(path)).outcome == read_outcome(outcome_path(path))
