"""Judges a rename by the build and the player alone."""

import json
import random
import re

import fateline
from fateline.authoring import build

SUFFIX = "_zq"
_MOVES = 12


def _played(engine, state, seed):
    """What is read in a random game from here on, and where it stops."""
    picks, seen = random.Random(seed), []
    for _ in range(_MOVES):
        actions = engine.scene(state).actions
        seen.append([each.label for each in actions])
        if not (available := [each for each in actions if each.available]):
            break
        action = picks.choice(available)
        result = engine.submit_action(state, action.id, {"text": "Zed"} if action.input else None)
        seen.append([(each.text, each.tags) for each in result.passages] if result.ok else "refused")
        state = result.state
    return repr(seen).replace(SUFFIX, ""), state


def _from_the_start(engine, document):
    opening = engine.create_game(document["campaign"]["id"], seed="s")
    text, state = _played(engine, opening.state, 1)
    return repr([(each.text, each.tags) for each in opening.passages]).replace(SUFFIX, "") + text, state


class Before:
    """A story as it was saved, built and played."""

    def __init__(self, editor):
        self._editor, document = editor, build(editor.main)
        self._warnings = sorted(each.code for each in editor.findings())
        self._registry = fateline.load_registry([document])
        engine = fateline.Engine(self._registry)
        self._start, self._state = _from_the_start(engine, document)
        # An adoption takes a place in the log, and so moves the dice on. This one changes nothing else.
        twin = document | {"campaign": document["campaign"] | {"version": "0.0.1"}}
        self._rest = self._carried_on(self._engine_with(twin), twin)

    def _engine_with(self, document):
        archive = fateline.Archive(self._registry)
        archive.publish(fateline.load_registry([document]))
        return fateline.Engine(archive)

    def _carried_on(self, engine, document):
        if not engine.scene(self._state).actions:
            return None
        return _played(engine, engine.adopt(self._state, document["campaign"]["version"]), 2)[0]

    def check(self, position):
        """Renames the symbol at a position of the index, and then renames it back."""
        editor = self._editor
        symbol = editor.index.symbols[position]
        built = editor.rename(symbol, symbol.name + SUFFIX).build()
        assert sorted(each.code for each in built.warnings) == self._warnings
        # The name may be a placeholder, or the label of a stat. It may not be prose.
        prose = [text for key, text in built.document.get("strings", {}).items() if ".stat." not in f".{key}"]
        assert not re.search(rf"(?<![{{\w])\w*{SUFFIX}", json.dumps(prose, ensure_ascii=False))
        engine = self._engine_with(built.document)
        assert _from_the_start(engine, built.document)[0] == self._start
        assert self._carried_on(engine, built.document) == self._rest
        editor.rename(editor.index.symbols[position], symbol.name)
        changed, editor.texts = editor.texts, {}
        assert all(text == editor.text(file) for file, text in changed.items())
