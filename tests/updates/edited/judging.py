"""Plays a game on a story, updates the story, and judges what becomes of the game at each of its positions."""

import contextlib
import functools
import json
import random
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

import fateline
from fateline.authoring import build
from fateline.core.engine import replay_log
from fateline.core.state import GameState
from tests.updates.edited.as_ink import InkWriter
from tests.updates.edited.as_yaml import YamlWriter
from tests.updates.edited.edits import ALWAYS_ADOPT, Editor
from tests.updates.edited.expecting import expected
from tests.updates.edited.inventing import invented
from tests.updates.edited.reading import Reading, Unknown
from tests.updates.edited.structure import END, FACES, Read, Story
from tests.updates.edited.tally import Tally

SEEDS_A_STORY = 10
NO_ENDING = "no ending on the new version"
MOVES, MOVES_ONWARD = 6, 10


class Wrong(Exception):
    """The sort of fault, and the difference."""


class Version(NamedTuple):
    story: Story
    edits: list[str]
    sources: dict[str, str]
    files: dict[str, bytes]  # Its folder after the build, with the lock file.
    document: dict
    registry: fateline.Registry

    @property
    def campaign(self):
        return self.registry.latest(self.document["campaign"]["id"])


class Position(NamedTuple):
    state: GameState
    games: list[Reading]  # What it may be, for all that it has shown.
    route: tuple[str, ...] = ()
    edits: tuple[str, ...] = ()  # Those that it has not adopted.


def sources_of(story):
    if story.is_ink:
        return InkWriter(story).files()
    return {"story.yaml": YamlWriter(story).text()}


def built(story, edits=(), files=None):
    sources = sources_of(story)
    if story.is_ink:
        with tempfile.TemporaryDirectory() as folder:
            for name, data in ((files or {}) | {name: text.encode() for name, text in sources.items()}).items():
                Path(folder, name).write_bytes(data)
            document = build(Path(folder, "story.ink"))
            files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    else:
        document = build(json.loads(sources["story.yaml"]))  # As data, which is quicker.
    return Version(story, list(edits), sources, files, document, fateline.load_registry([document]))


@functools.lru_cache(1)
def _first_version(number):
    return built(invented(number))


def _words(texts):
    """A shuffle's word is the only one that may differ."""
    return " ".join(" ".join(texts).replace("tails", "heads").split())


def _matching(engine, state, games, passages=None):
    """Those of the games that show what Fateline does. Raises `Wrong` if none does."""
    scene = engine.scene(state)
    stats = {stat.label: stat.value for stat in scene.view.kind_view.stats}
    got = {"menu": [action.label for action in scene.actions if action.available], "ended": state.status != "active"}
    if passages is not None:
        got["text"] = _words(each.text for each in (*passages, scene.body))
    got["values"] = {label: str(value) for label, value in stats.items() if not isinstance(value, bool)}
    shows = [_shown_by(game, got) for game in games]
    if got not in shows:
        part = next(part for part in got if got[part] != shows[0][part])
        sort = f"a difference in `{part}` {'at once' if passages is None else 'after a move'}"
        raise Wrong(sort, "\n".join([*dict.fromkeys(f"expected {each}" for each in shows), f"     got {got}"]))
    return [game for game, shown in zip(games, shows, strict=True) if shown == got]


def _shown_by(game, got):
    shown = {"menu": [game.label(choice) for choice in game.menu()], "ended": game.at == END}
    if "text" in got:
        shown["text"] = _words(game.text)
    shown["values"] = values = {}
    for label, value in got["values"].items():
        try:
            values[label] = game.shown(Read("value", int(label[1:])))
        except Unknown:
            values[label] = value
    return shown


def _begun(engine, version, seed):
    result = engine.create_game(version.campaign.id, seed, version=version.campaign.version, game_id="game")
    games = {game.rolls: game for game in (Reading.begun(version.story, face) for face in FACES)}
    return Position(result.state, _matching(engine, result.state, list(games.values()), result.passages))


def _played(engine, position, chance, moves):
    """The position and those after it in random play, which has to read as one of the position's games does."""
    yield position
    for _ in range(moves):
        state, games, route, edits = position
        if not (actions := [action for action in engine.scene(state).actions if action.available]):
            return
        number = chance.randrange(len(actions))
        result, route = engine.submit_action(state, actions[number].id), (*route, actions[number].label)
        try:
            if not result.ok:
                raise Wrong("a move is refused", result.error.message)
            games = [after for game in games for after in game.outcomes(game.menu()[number])]
            position = Position(result.state, _matching(engine, result.state, games, result.passages), route, edits)
        except Wrong as wrong:
            raise Wrong(wrong.args[0], f"after {list(route)}\n{wrong.args[1]}") from None
        yield position


def _wanders_to_an_ending(engine, start):
    chance = random.Random(0)
    for _ in range(300):
        state = start
        while state.log.length < start.log.length + 60 and (moves := engine.moves(state)):
            state = engine.submit_action(state, chance.choice(moves).action_id).state
        if state.status != "active":
            return True
    return False


def _judged(engine, state, before, games, seed):
    """The games that an adopted state has proved to be, and a later state of it. Raises `Wrong`."""
    if not games:
        raise Wrong("no same point", "Wherever it stood, text would be repeated or skipped. It has to be pinned.")
    last = Position(state, games)
    with contextlib.suppress(Unknown):
        games = _matching(engine, state, games)
        for position in _played(engine, Position(state, games), random.Random(seed), MOVES_ONWARD):
            last = position
    try:
        can_end = last.state.status != "active" or any(game.can_end() for game in games)
    except Unknown:
        can_end = _wanders_to_an_ending(engine, state)
    if not can_end and before.can_end():
        sort = "no ending" if Reading.begun(games[0].story, FACES[0]).can_end() else "no ending, nor has a new game"
        raise Wrong(sort, "It could reach an ending, and now it cannot.")
    return games, last.state


def _check_replay(engine, state):
    try:
        *_, last = replay_log(engine, state)
    except fateline.GameError as error:
        raise Wrong("its log does not replay", str(error)) from None
    if engine.serialize(last.state) != engine.serialize(state):
        raise Wrong("its log does not replay", f"{engine.serialize(state)}\n{engine.serialize(last.state)}")


def _kind_state(engine, state):
    return json.loads(engine.serialize(state))["kindState"]


class Trial:
    """One seed: a story, a random game of it, and one update or two."""

    def __init__(self, seed):
        self.seed, self.chance, self.tally = seed, random.Random(seed), Tally()
        self.versions = []
        self.found_right = None  # What the position in hand adopted. Its save need not be judged again if it is that.

    def run(self):
        with self._reporting():
            self.versions.append(first := _first_version(self.seed // SEEDS_A_STORY))
            self.archive = fateline.Archive(first.registry)
            self.engine = fateline.Engine(self.archive)
            positions = self._update(self._play(_begun(self.engine, first, str(self.seed)), MOVES))
            if positions and self.chance.random() < 0.15:
                self._update(self._play(self.chance.choice(positions), 3))
        return self.tally

    def _play(self, position, moves):
        return [each for each in _played(self.engine, position, self.chance, moves) if each.games[0].menu()]

    def _update(self, positions):
        """Returns the positions afterwards, adopted or not, of which the structure knows everything."""
        old = self.versions[-1]
        story, edits = Editor(f"{self.seed} {len(self.versions)}", old.story).update()
        self.versions.append(Version(story, edits, sources_of(story), {}, {}, None))  # In case it does not build.
        self.versions[-1] = new = built(story, edits, old.files)
        self.tally.count_update(edits)
        self.archive.publish(new.registry)
        bare = fateline.Engine(new.registry)
        list(_played(bare, _begun(bare, new, "new"), self.chance, MOVES))  # The structure is true to this source too.
        after = []
        for position in positions:
            position = position._replace(edits=(*position.edits, *edits))
            games, case = expected(position.games[0], story)
            self.found_right = None
            with self._reporting(position, "through an archive"):
                after += self._adopt(position, games, case)
            with self._reporting(position, "from a save"):
                self._load(position, games, case, bare)
        return after

    def _adopt(self, position, games, case):
        engine, before = self.engine, self.engine.serialize(position.state)
        try:
            state = engine.adopt(position.state, self.versions[-1].campaign.version)
        except fateline.GameError as error:
            self._pinned(position, games, case, error)
            return [position]
        finally:
            if engine.serialize(position.state) != before:
                raise Wrong("the old state has changed", before)
        games, later = _judged(engine, state, position.games[0], games, self.seed)
        _check_replay(engine, later)
        self.tally.count("right", position.edits, case)
        self.found_right = _kind_state(engine, state)
        is_known = len(games) == 1 and not games[0].unknown
        return [Position(state, games, (*position.route, "(update)"))] * is_known

    def _load(self, position, games, case, bare):
        """`Game.load` is `Engine.load` after compiling the document, which is too slow to do at every position."""
        save = self.engine.save(position.state)
        try:
            loaded = bare.load(save)
        except fateline.GameError as error:
            self._pinned(position, games, case, error)
            return
        state = loaded.state
        if self.chance.random() < 0.05:
            state = fateline.Game.load(self.versions[-1].document, save).state
        if _kind_state(bare, state) != self.found_right:
            _, state = _judged(bare, state, position.games[0], games, self.seed)
        if loaded.replay_compatible:
            _check_replay(self.engine, state)
        self.tally.count("right", position.edits, case)

    def _pinned(self, position, games, case, error):
        with contextlib.suppress(Unknown):
            if games and not any(game.can_end() for game in games) and position.games[0].can_end():
                case = NO_ENDING
        # Even an added choice can leave no ending, by keeping a game from a fallback for good.
        if case != NO_ENDING and ALWAYS_ADOPT.issuperset(position.edits):
            raise Wrong("pinned by an edit that always adopts", str(error))
        self.tally.count("pinned", position.edits, case, (error.detail or error.code).rpartition("is here: ")[2])

    @contextlib.contextmanager
    def _reporting(self, position=None, way="outside an adoption"):
        try:
            yield
        except Exception as error:
            sort, difference = (
                error.args if isinstance(error, Wrong) else (type(error).__name__, traceback.format_exc())
            )
            edits, route = (position.edits, position.route) if position else ((), ())
            report = [f"Seed {self.seed}, {way}: {sort}, after {list(edits)}", f"route {list(route)}", difference]
            for number, version in enumerate(self.versions, 1):
                report += [
                    f"--- {name}, version {number} {version.edits}\n{text}" for name, text in version.sources.items()
                ]
            self.tally.count("wrong", edits, None, f"{way}: {sort}")
            self.tally.failures.setdefault(self.seed, "\n".join(report))
