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
        self._rest, _ = _played(engine, self._state, 2)

    def check(self, position):
        """Renames the symbol at a position of the index, and then renames it back."""
        editor = self._editor
        symbol = editor.index.symbols[position]
        built = editor.rename(symbol, symbol.name + SUFFIX).build()
        assert sorted(each.code for each in built.warnings) == self._warnings
        # The name may be a placeholder, or the label of a stat. It may not be prose.
        prose = [text for key, text in built.document.get("strings", {}).items() if ".stat." not in f".{key}"]
        assert not re.search(rf"(?<![{{\w])\w*{SUFFIX}", json.dumps(prose, ensure_ascii=False))
        archive = fateline.Archive(self._registry)
        archive.publish(fateline.load_registry([built.document]))
        engine = fateline.Engine(archive)
        assert _from_the_start(engine, built.document)[0] == self._start
        if engine.scene(self._state).actions:
            adopted = engine.adopt(self._state, built.document["campaign"]["version"])
            assert _played(engine, adopted, 2)[0] == self._rest
        editor.rename(editor.index.symbols[position], symbol.name)
        changed, editor.texts = editor.texts, {}
        assert all(text == editor.text(file) for file, text in changed.items())
        return built.document
