"""The parts of a story's source that have ids, each with what is read before and after it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.lock_file import Entry
from fateline.kinds.story.ink.scopes import qualified
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.rules.matching.parts import EFFECT, REMEMBERED, Sort, digest, excerpt, merged, most_telling

_EXCERPT = 120
_SLUG_WORDS = 4
_SLUG_LENGTH = 40
_FARTHEST = 5

Named: TypeAlias = ast.Choice | ast.Say | ast.Vary | ast.Sequence | ast.Divert
_Read: TypeAlias = tuple[str | ast.Node, ...]
"""A knot or a label stands for whatever is read on the first way there."""


class Outline:
    def __init__(self, source: Source) -> None:
        self.entries: dict[Sort, dict[Named, Entry]] = {"choices": {}, "lines": {}, "alternatives": {}, "calls": {}}
        """Each has the id that it would like."""
        self._source = source
        self.owners: dict[Named, ast.Choice] = {}
        """The choice that a call of a tunnel, or a set of alternatives, stands under."""
        self._words: dict[ast.Say, str] = {}
        self._read: dict[ast.Node, _Read] = {}
        self._after: dict[ast.Node, list[ast.Statement]] = {}
        self._arrivals: dict[ast.Node, _Read] = {}
        self._counts: Counter[str] = Counter()
        for flow in source.flows:
            past, _ = self._walk(flow, flow.body, (flow,))
            for stitch in list(flow.children.values())[: flow.parent is not None and past == (flow,)]:
                self._arrivals.setdefault(stitch, past)
        for flow, nodes in source.nodes.items():
            self._enter(flow, nodes)

    def thing(self, node: ast.Node) -> str:
        """How a line, or what a choice prints at once, is written in an entry's `before`."""
        line = node.body[0] if isinstance(node, ast.Choice) else node
        return excerpt(self._words_of(line)) if isinstance(line, ast.Say) else ""

    def _walk(self, flow: ast.Flow, body: list[ast.Statement], read: _Read) -> tuple[_Read, list[_Read]]:
        """Note what is read before each statement. Gives what is read on the way past, and on each loose end."""
        ends: list[_Read] = []
        for index, statement in enumerate(body):
            self._read[statement] = read
            match statement:
                case ast.Say():
                    read = self._then(read, self.thing(statement))
                case ast.Assign() | ast.Evaluate():
                    read = self._then(read, EFFECT + digest(self._effect(flow, statement)))
                case ast.Choice():
                    label = excerpt(self._words_of(statement.shown))
                    past, inner = self._walk(flow, statement.body, self._then((), label))
                    ends += inner or [past]
                case ast.Gather():
                    read, ends = merged(ends) if ends else read, []
                    read = read or ((statement,) if statement.label else ())
                case ast.Weave():
                    past, inner = self._walk(flow, statement.body, read)
                    read, ends = (read, ends + inner) if inner else (past, ends)
                case ast.Branching() | ast.Sequence():
                    read = merged([*(self._walk(flow, each, read)[0] for each in ast.bodies(statement)), read])
                case ast.Divert():
                    if read and (spot := self._source.find(statement.path, flow)):
                        self._arrivals.setdefault(spot.point or spot.flow, read)
                    if statement.is_tunnel:
                        self._after[statement] = body[index + 1 : index + 1 + REMEMBERED]
                    elif not statement.is_thread:
                        read = ()
                case ast.TunnelReturn():
                    read = ()
        return read, ends

    def _then(self, read: _Read, thing: str) -> _Read:
        if not thing or thing in read[-1:]:
            return read
        self._counts[thing] += 1
        return (*read[1 - REMEMBERED :], thing)

    def _enter(self, flow: ast.Flow, nodes: list[ast.Node]) -> None:
        under: dict[ast.Node, str] = {}
        of_choices: set[ast.Node | None] = set()
        above: dict[ast.Node, ast.Choice] = {}
        has_alternatives = not {ast.Vary, ast.Sequence}.isdisjoint(map(type, nodes))
        read: _Read = ()
        line = ""
        for node in nodes:
            near = under.get(node, "")
            if node in self._read:
                read, line = self._read[node], ""
            if isinstance(node, ast.Choice):
                entry = self.entries["choices"][node] = self._choice(flow, node)
                of_choices.update((node.shown, node.body[0]))
                under.update(dict.fromkeys(node.body, digest(entry.text)))
                above.update(dict.fromkeys(ast.walk([node]) if has_alternatives else (), node))
                self.owners |= {each: node for each in node.body if isinstance(each, ast.Divert) and each.is_tunnel}
            elif isinstance(node, ast.Say):
                line = self._words_of(node)
                if line and node not in of_choices:
                    entry = Entry(qualified(flow, digest(line)), flow.id, line[:_EXCERPT], near=near)
                    self.entries["lines"][node] = entry
            elif isinstance(node, ast.Vary | ast.Sequence):
                words = " ".join(_opening(node.options))
                name, before = qualified(flow, digest(words)), self._before(read)
                entry = Entry(name, flow.id, words[:_EXCERPT], before=before, body=excerpt(line))
                self.entries["alternatives"][node] = entry
                if node in above:
                    self.owners[node] = above[node]
            elif isinstance(node, ast.Divert) and node.is_tunnel:
                before = self._before(read) + (_arguments(node),) * bool(node.arguments)
                self.entries["calls"][node] = Entry(
                    qualified(flow, node.path[-1]), flow.id, ".".join(node.path), "", near, before,
                    *self._following(flow, self._after.get(node, [])),
                )  # fmt: skip

    def _choice(self, flow: ast.Flow, choice: ast.Choice) -> Entry:
        words = self._words_of(choice.shown)
        slug = "_".join(re.findall(r"[^\W_]+", re.sub("['’]", "", words.lower()))[:_SLUG_WORDS])[:_SLUG_LENGTH]
        name = choice.label or slug or ("choice" if choice.shown else "fallback")
        echo = choice.body[0]
        said = self._words_of(echo) if isinstance(echo, ast.Say) else ""
        follows = said if said not in ("", words) else next(iter(_opening([choice.body[1:]])), "")
        return Entry(
            qualified(flow, name), flow.id, words[:_EXCERPT], choice.label or "", follows and digest(follows),
            self._before(self._read[choice], but=excerpt(words)), *self._following(flow, choice.body, words),
        )  # fmt: skip

    def _before(self, read: _Read, but: str = "") -> tuple[str, ...]:
        for _ in range(_FARTHEST):
            if len(read) != 1 or isinstance(read[0], str):
                break
            read = self._arrivals.get(read[0], ())
        return most_telling([each for each in read if isinstance(each, str) and each != but], self._counts)

    def _following(self, flow: ast.Flow, body: list[ast.Statement], label: str = "") -> tuple[str, str, str]:
        """Its words, a digest of its effects, and its divert, as far as the next choice."""
        words, effects, goes = [], [], ""
        waiting = body[::-1]
        while waiting and not isinstance(each := waiting.pop(), ast.Choice):
            if isinstance(each, ast.Say):
                words.append(self._words_of(each).removeprefix(label if each is body[0] else "").strip())
            elif isinstance(each, ast.Assign | ast.Evaluate):
                effects.append(self._effect(flow, each))
            elif isinstance(each, ast.Divert):
                goes = goes or each.path[-1]
            waiting += (statement for inner in ast.bodies(each)[::-1] for statement in inner[::-1])
        return excerpt(" ".join(filter(None, words))), digest(" ".join(effects)) if effects else "", goes

    def _effect(self, flow: ast.Flow, statement: ast.Node) -> str:
        temps = self._source.temporaries[flow]
        return " ".join("_" if (word := spelt(node)) in temps else word for node in ast.walk([statement]))

    def _words_of(self, say: ast.Say | None) -> str:
        if say is not None and say not in self._words:
            self._words[say] = ast.plain_text(say.parts)
        return "" if say is None else self._words[say]


def spelt(node: ast.Node) -> str:
    """A word for one node of a story's logic."""
    match node:
        case ast.Name(path=path) | ast.Target(path=path) | ast.Divert(path=path):
            return ".".join(path)
        case ast.Assign(name=word) | ast.Call(name=word) | ast.Operation(operator=word) | ast.Words(text=word):
            return word
        case ast.Literal(value=value):
            return repr(value)
    return f"<{type(node).__name__}>"


def _arguments(call: ast.Divert) -> str:
    """They tell a call from its neighbours, as the prose before it does."""
    words = []
    for node in ast.walk(call.arguments):
        if isinstance(node, ast.Words | ast.Literal):
            words.append(node.text if isinstance(node, ast.Words) else str(node.value))
        elif isinstance(node, ast.Name | ast.Target):
            words.append(node.path[-1])
    return excerpt(" ".join(words))


def _opening(options: Iterable[Iterable[ast.Node]]) -> Iterable[str]:
    """The first words, or else the divert, of each list of parts or statements."""
    for option in options:
        for node in ast.walk(option):
            if isinstance(node, ast.Divert) or (isinstance(node, ast.Words) and node.text.strip()):
                yield " ".join(node.text.split()) if isinstance(node, ast.Words) else ".".join(node.path)
                break
