"""A game under way that meets edited sources, on a host that has its epoch and as a save that has lost it."""

import copy
import json
import random
import re

import pytest
import yaml

import fateline
from fateline.authoring import build
from fateline.core.campaign import authored_version
from fateline.core.canonical import walk_json
from fateline.core.engine import replay_log
from fateline.core.epochs import Pinned
from tests.commands import run_fateline
from tests.support import engine_of


class Hosted:
    def __init__(self, source, seed="s", profile_data=None):
        document = build(source)
        self.archive = fateline.Archive(fateline.load_registry([document]))
        self.engine = fateline.Engine(self.archive)
        self.state = self.engine.create_game(document["campaign"]["id"], seed, profile_data=profile_data).state

    def do(self, action_id, **params):
        self.result = self.engine.submit_action(self.state, action_id, params)
        assert self.result.ok, self.result.error
        self.state = self.result.state
        return self

    def adopt(self, source):
        """The game on that source, whose log must replay and whose save must load alike. This one is left as it is."""
        document, after = build(source), copy.copy(self)
        self.archive.publish(fateline.load_registry([document]))
        after.state = self.engine.adopt(self.state, document["campaign"]["version"])
        *_, last = replay_log(self.engine, after.state)
        assert self.engine.serialize(last.state) == self.engine.serialize(after.state)
        if authored_version(after.state.campaign_version) >= authored_version(self.state.campaign_version):
            assert self.load(source).stored == after.stored
        return after

    def load(self, source, **envelope):
        after = copy.copy(self)
        after.engine = engine_of(build(source))
        after.state = after.engine.load(json.dumps(self.save | envelope)).state
        return after

    def load_bare(self, source):
        """As a save that has no outline."""
        return self.load(source, outline=None)

    def pin(self, source):
        """Why the game stays pinned, which must be why its save is refused too."""
        with pytest.raises(Pinned) as raised:
            self.adopt(source)
        assert raised.value.code == "content_incompatible"
        with pytest.raises(fateline.GameError) as refused:
            self.load(source)
        assert refused.value.code == ("migration_failed" if "migration" in source else "save_requires_migration")
        assert refused.value.detail.endswith(raised.value.detail)
        return raised.value

    def refusal(self, source):
        """Why its save is refused even with no outline."""
        with pytest.raises(fateline.GameError) as raised:
            self.load_bare(source)
        assert raised.value.code == "save_requires_migration"
        return raised.value.detail

    @property
    def save(self):
        return json.loads(self.engine.save(self.state))

    @property
    def stored(self):
        return json.loads(self.engine.serialize(self.state))["kindState"]

    @property
    def view(self):
        return self.engine.view(self.state).kind_view


BOTH_WAYS = pytest.mark.parametrize("way", [Hosted.adopt, Hosted.load_bare], ids=["outlined", "bare"])


def edited(source, **changes):
    """A copy with each entry changed. "__" separates the steps to it, and None removes it."""
    source = copy.deepcopy(source)
    for path, value in changes.items():
        *steps, last = path.split("__")
        holder = source
        for step in steps:
            holder = holder.setdefault(step, {})
        if value is None:
            del holder[last]
        else:
            holder[last] = value
    return source


def substituted(data, names):
    """`data` with every whole word that is one of `names` replaced, in keys and in text."""
    words = re.compile(rf"(?<![\w\\])(?:{'|'.join(map(re.escape, names))})(?!\w)")
    return json.loads(words.sub(lambda found: names[found[0]], json.dumps(data))) if names else data


def with_was(source, names, sections):
    """The source under these new names, each of which says what it was."""
    source, old_names = substituted(source, names), {new: old for old, new in names.items()}
    for entries in sections(source):
        for name in entries.keys() & old_names.keys():
            entries[name] = (entries[name] or {}) | {"was": old_names[name]}
    return source


def spoilt(data):
    """Copies of JSON data, each with one part replaced or taken out."""
    yield from (each for each in (None, "nowhere", -1, 0, 2**53 - 1, [], {}) if each != data)
    if isinstance(data, dict):
        for key, value in data.items():
            yield {"nowhere" if name == key else name: each for name, each in data.items()}
            yield from (data | {key: each} for each in spoilt(value))
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from ([*data[:index], each, *data[index + 1 :]] for each in spoilt(value))


def load_with_spoilt_outlines(game, source):
    """How the loads came out. Each must be refused in good order, or give a game that can be saved and shown."""
    engine, save, outcomes = engine_of(build(source)), game.save, set()
    for outline in spoilt(save["outline"]):
        try:
            state = engine.load(json.dumps(save | {"outline": outline})).state
        except fateline.GameError as error:
            outcomes.add(error.code)
        else:
            outcomes.add(engine.scene(engine.load(engine.save(state)).state).status)
    return outcomes


def faults_of(source):
    with pytest.raises(fateline.ContentError) as raised:
        fateline.load_registry([build(source)])
    return [(finding.code, finding.message) for finding in raised.value.findings]


def source_of(path):
    """A YAML file as data. Scalars stay text, since plain YAML would read the key `on` as true."""
    return yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)


def as_yaml(source):
    return json.dumps(source, indent=1)


def keywords(kind):
    """The keys of a kind's source, which an id that is renamed by substitution must not be."""
    schema = json.loads(run_fateline("build", "--schema", kind).stdout)
    nodes = [node for node in walk_json(schema) if isinstance(node, dict)]
    return {word for node in nodes for word in (*node.get("properties", ()), *node.get("enum", ()))}


def next_move(engine, state, seed):
    """The same for two games that differ only in names. It picks the action first, so that time passes."""
    dice, moves = random.Random(seed), engine.moves(state)
    actions = [move.action_id for move in moves if move.action_id not in ("plan.clear", "demolish", "close_building")]
    action = dice.choice([*dict.fromkeys(actions), *[actions[0]] * 3] if actions else [moves[0].action_id])
    move = dice.choice([move for move in moves if move.action_id == action])
    return move.action_id, move.params


def play_alike(games, seeds):
    for seed in seeds:
        for game in games:
            if game.state.status == "active":
                result = game.engine.submit_action(game.state, *next_move(game.engine, game.state, seed))
                game.state = result.state
