"""One small story in YAML, edits of it, and a host that they can be published to."""

import json
from pathlib import Path

import pytest
import yaml

import fateline
from fateline.authoring import build
from fateline.core.engine import replay_log
from fateline.sessions.transfer import session_state
from tests.commands import run_fateline

HARBOUR = """\
id: harbour
title: The Harbour
variables:
  coins: {start: 3, min: 0, max: 20, label: Coins}
scenes:
  quay:
    text: The ferry waits.
    choices:
      work: {text: Carry crates, do: coins += 2}
      drink: {text: Go inside, goto: inn}
      sail: {text: Pay the fare, needs: coins >= 5, goto: sea}
  inn:
    text: The room is wram and loud.
    choices:
      leave: {text: Go back, goto: quay}
      bet: {text: Throw dice, chance: {won: {do: coins += 3, goto: cellar}, lost: {do: coins -= 1, goto: cellar}}}
  cellar:
    text: You hide from the losers.
    choices:
      climb: {text: Climb out, goto: quay}
  sea: {text: You sail., ending: win}
achievements:
  earner: {name: Earner, when: coins > 3}
"""

LIGHTHOUSE = """\
id: lighthouse
title: The Lighthouse
module: {inputs: purse, outputs: purse}
variables:
  purse: {start: 0, min: 0, max: 20}
scenes:
  stairs:
    text: The keeper needs oil.
    choices:
      help: {text: Carry it up, do: purse += 5, goto: done}
  done: {text: The lamp is lit., ending: neutral}
"""

QUEST = """\
pack: quest
attachments:
  lighthouse:
    game: harbour
    scene: quay
    text: Climb to the lighthouse
    file: _lighthouse.yaml
    inputs: {purse: coins}
    outputs: {purse: coins}
    exits: {done: quay}
"""

TYPO = {"wram": "warm"}
RENAMED = {"coins": "money", "goto: inn": "goto: tavern", "  inn:": "  tavern:"}
DECLARED = RENAMED | {"label: Coins": "label: Coins, was: coins", "  tavern:\n": "  tavern:\n    was: inn\n"}


def edited(text, edits):
    for old, new in edits.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


def harbour(edits=None, more=""):
    return build(yaml.safe_load(edited(HARBOUR, edits or {}) + more))


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def write_quest(edits=None, more=""):
    write("_lighthouse.yaml", LIGHTHOUSE)
    return write("quest.yaml", edited(QUEST, edits or {}) + more)


def pack(name, **fields):
    return {"formatVersion": 2, "pack": {"id": name, "kindId": "story-graph"} | fields}


def faults(*documents):
    with pytest.raises(fateline.ContentError) as refusal:
        fateline.load_registry(documents)
    return [finding.code for finding in refusal.value.findings]


def report(*arguments, code=0):
    run = run_fateline(*arguments, "--json")
    assert run.returncode == code, run.stdout + run.stderr
    return json.loads(run.stdout)


def offered(result):
    return [action.id for action in result.scene.actions]


class Live:
    def __init__(self, *documents, archive=None, **ports):
        self.archive = archive or fateline.Archive(fateline.load_registry(documents))
        self.engine = fateline.Engine(self.archive, ids=fateline.CountingIds())
        self.sessions = fateline.Sessions(self.engine, **{"channel": self.archive} | ports)

    def publish(self, *documents):
        self.archive.publish(fateline.load_registry(documents))

    async def start(self, *moves, game="harbour", seed="s", **options):
        session_id = (await self.sessions.create_session(game, seed, **options)).session_id
        await self.play(session_id, *moves)
        return session_id

    async def play(self, session_id, *moves):
        result = None
        for move in moves:
            result = await self.sessions.submit_action(session_id, move)
            assert result.ok, result.error
        return result

    async def state(self, session_id):
        return (await session_state(self.sessions, session_id)).state

    async def text(self, session_id):
        return self.engine.serialize(await self.state(session_id))

    async def inside(self, session_id):
        return json.loads(await self.text(session_id))["kindState"]

    async def replays(self, session_id):
        *_, last = replay_log(self.engine, await self.state(session_id))
        return self.engine.serialize(last.state) == await self.text(session_id)
