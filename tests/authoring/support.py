import textwrap

import pytest

import fateline
from fateline.authoring import build

HEAD = "id: tale\ntitle: A Tale\n"


def written(folder, body, name="tale.yaml", head=HEAD):
    path = folder / name
    path.write_text(head + textwrap.dedent(body).lstrip("\n"), encoding="utf-8")
    return path


def game_of(folder, body, seed="s"):
    return fateline.Game(build(written(folder, body)), seed=seed)


def faults_of(source):
    with pytest.raises(fateline.ContentError) as raised:
        build(source)
    return raised.value.findings


def stats(game):
    return {stat.var: stat.value for stat in game.view.kind_view.stats}


def offered(game):
    return [action.id for action in game.actions if action.available]
