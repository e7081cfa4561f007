"""Gives choices, lines, alternatives and tunnel calls ids that outlast edits.

A new id is made from the thing's label or words, so even without its lock file a story keeps most of them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import sha256

from msgspec.structs import replace

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.lock_file import Entry, Lock
from fateline.kinds.story.ink.matching import Matcher
from fateline.kinds.story.ink.source import Source, qualified

_EXCERPT = 120
_SLUG_WORDS = 4
_SLUG_LENGTH = 40

_Named = ast.Choice | ast.Say | ast.Vary | ast.Sequence | ast.Divert


class _Namer:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._tries: Counter[str] = Counter()

    def fresh(self, wish: str) -> str:
        name = wish
        while name in self._taken:
            self._tries[wish] += 1
            name = f"{wish}-{self._tries[wish] + 1}"
        self._taken.add(name)
        return name


def identify(source: Source, lock: Lock, renames: Mapping[str, str]) -> Lock:
    """Set the `id` of every node that has one, and return the lock file as it should now be."""
    found: dict[str, dict[_Named, Entry]] = {"choices": {}, "lines": {}, "alternatives": {}, "calls": {}}
    for flow, nodes in source.nodes.items():
        under: dict[ast.Node, str] = {}
        of_choices: set[ast.Node | None] = set()
        for node in nodes:
            near = under.get(node, "")
            if isinstance(node, ast.Choice):
                entry = found["choices"][node] = _entry_of_choice(node, flow)
                of_choices.update((node.shown, node.body[0]))
                under.update(dict.fromkeys(node.body, _digest(entry.text)))
            elif isinstance(node, ast.Say) and node not in of_choices and (words := ast.plain_text(node.parts)):
                found["lines"][node] = Entry(qualified(flow, _digest(words)), flow.id, words[:_EXCERPT], near=near)
            elif isinstance(node, ast.Vary | ast.Sequence):
                words = " ".join(_opening(node.options))
                found["alternatives"][node] = Entry(qualified(flow, _digest(words)), flow.id, words[:_EXCERPT])
            elif isinstance(node, ast.Divert) and node.is_tunnel:
                found["calls"][node] = Entry(qualified(flow, node.path[-1]), flow.id, ".".join(node.path), near=near)
    sections = {name: _assign(entries, getattr(lock, name), renames) for name, entries in found.items()}
    for node in found["lines"]:
        node.id = f"line.{node.id}"
    for _, choice in source.everything():
        if isinstance(choice, ast.Choice) and choice.shown and isinstance(echo := choice.body[0], ast.Say):
            choice.shown.id = f"choice.{choice.id}"
            echo.id = choice.shown.id if echo.parts == choice.shown.parts else f"said.{choice.id}"
    return replace(lock, **sections)


def moved(name: str, old: str, new: str) -> str | None:
    """The name with `new` in place of the `old` that it starts with, if it does."""
    return new + name[len(old) :] if name == old or name.startswith((f"{old}.", f"{old}/")) else None


def _assign(found: dict[_Named, Entry], old: list[Entry], renames: Mapping[str, str]) -> list[Entry]:
    for before, now in renames.items():
        old = [replace(entry, within=moved(entry.within, before, now) or entry.within) for entry in old]
    nodes, new = list(found), list(found.values())
    pairs = Matcher(old, new).pairs
    namer = _Namer(entry.id for entry in old)
    for index in sorted(range(len(new)), key=lambda index: not new[index].label):
        nodes[index].id = old[pairs[index]].id if index in pairs else namer.fresh(new[index].id)
    matched = set(pairs.values())
    gone = [replace(entry, gone=True) for index, entry in enumerate(old) if index not in matched]
    return [*(replace(entry, id=node.id) for node, entry in found.items()), *gone]


def _entry_of_choice(choice: ast.Choice, flow: ast.Flow) -> Entry:
    words = ast.plain_text(choice.shown.parts) if choice.shown else ""
    slug = "_".join(re.findall(r"[^\W_]+", re.sub("['’]", "", words.lower()))[:_SLUG_WORDS])[:_SLUG_LENGTH]
    name = choice.label or slug or ("choice" if choice.shown else "fallback")
    echo = choice.body[0]
    said = ast.plain_text(echo.parts) if isinstance(echo, ast.Say) else ""
    follows = said if said not in ("", words) else next(iter(_opening([choice.body[1:]])), "")
    return Entry(qualified(flow, name), flow.id, words[:_EXCERPT], choice.label or "", follows and _digest(follows))


def _opening(options: Iterable[Iterable[ast.Node]]) -> Iterable[str]:
    """The first words, or else the divert, of each list of parts or statements."""
    for option in options:
        for node in ast.walk(option):
            if isinstance(node, ast.Divert) or (isinstance(node, ast.Words) and node.text.strip()):
                yield " ".join(node.text.split()) if isinstance(node, ast.Words) else ".".join(node.path)
                break


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:6]
