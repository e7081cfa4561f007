"""The bundled games, each built once for all the tests that only read or play it."""

import functools

import fateline
from fateline.authoring import build
from fateline.content.bundled import bundled_games


@functools.cache
def registry_of(game):
    return fateline.load_registry([build(bundled_games()[game])])


def campaign_of(game):
    return registry_of(game).latest(game)
