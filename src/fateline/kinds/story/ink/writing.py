"""Collects a procedure's instructions in blocks, and writes them into the document with their source positions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from fateline.authoring.draft import Draft
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json, Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.ink.source import Source

Typed: TypeAlias = dict[Trail, str | SourcePosition]
"""An instruction's own condition or roll, under `()`, and those of its line's arguments, as they were typed.

Under an argument's name and a number is where that option of it starts, and under `SUBJECT` where a switch's is.
"""


class Instruction(NamedTuple):
    place: SourcePosition
    name: str
    fields: tuple[Any, ...]
    """Among these, a `Block` stands for its number."""
    typed: Typed | None = None


@dataclass(eq=False)
class Block:
    instructions: list[Instruction] = field(default_factory=list)
    then: "Block | None" = None
    """Where play goes on, unless the last instruction leaves."""
    is_named: bool = False


class Lines:
    """Numbers the lines of a story through all its files."""

    def __init__(self, source: Source) -> None:
        counts = dict.fromkeys(source.files, 1)
        for node in (*source.flows, *(node for _, node in source.everything())):
            counts[str(node.place.file)] = max(counts[str(node.place.file)], node.place.line or 1)
        folder = Path(source.files[0]).parent
        self.files: list[Json] = []
        self._before: dict[str | None, int] = {}
        total = 0
        for file, count in counts.items():
            path = Path(file)
            self.files.append(
                [path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name, count]
            )
            self._before[file], total = total, total + count

    def number(self, place: SourcePosition) -> int:
        return self._before[place.file] + (place.line or 1)


class Writer:
    def __init__(self, name: str, place: SourcePosition, draft: Draft) -> None:
        self.name, self.place, self.draft = name, place, draft
        self.labels: dict[str, Block] = {}
        self._blocks: list[Block] = []
        self.block = self.new_block()
        self._registers = 0

    def new_block(self, *, is_named: bool = False) -> Block:
        self._blocks.append(Block(is_named=is_named))
        return self._blocks[-1]

    def starts(self) -> list[Block]:
        """The first block, and those of labels and choices."""
        return [self._blocks[0], *(each for each in self._blocks if each.is_named)]

    def register(self) -> int:
        self._registers += 1
        return self._registers

    def emit(self, place: SourcePosition, name: str, *fields: Any, typed: Typed | None = None) -> None:
        self.block.instructions.append(Instruction(place, name, fields, typed))

    def leave(self, place: SourcePosition, name: str, *fields: Any) -> None:
        """An instruction that play never comes back from."""
        self.emit(place, name, *fields)
        self.block = self.new_block()

    def go(self, target: Block) -> None:
        self.block.then, self.block = target, self.new_block()

    def enter(self, target: Block) -> None:
        self.block.then, self.block = target, target

    def short(self, name: str, before: str = "") -> str:
        """An id with `~` for this procedure's own, where that stands right after `before`."""
        own = f"{before}{self.name}."
        return f"{before}~{name[len(own) :]}" if self.name and name.startswith(own) else name

    def key(self, name: str, text: str, place: SourcePosition) -> str:
        """Put text in the string table, and return what an instruction calls it."""
        self.draft.text(name, text, place)
        return self.short(name, name.partition(".")[0] + ".")

    def written(self, lines: Lines) -> dict[str, Json]:
        trail = (*CONTENT, "procedures", self.name)
        self.draft.mark(trail, self.place)
        runs = self._runs()
        numbers = {run[0]: number for number, run in enumerate(runs)}

        def plain(value: Any) -> Json:
            if isinstance(value, Block):
                return numbers[_landing(value)]
            return [plain(each) for each in value] if isinstance(value, tuple) else value

        blocks: list[Json] = []
        for number, run in enumerate(runs):
            instructions = [each for block in run for each in block.instructions]
            if run[-1].then is not None and plain(run[-1].then) != number + 1:
                place = instructions[-1].place if instructions else self.place
                instructions.append(Instruction(place, "jump", (run[-1].then,)))
            for index, each in enumerate(instructions):
                self.draft.mark((*trail, "blocks", number, index), each.place)
                for within, typed in each.typed.items() if each.typed else ():
                    if isinstance(typed, str):
                        self.draft.quote((*trail, "blocks", number, index, *within), typed)
                    else:
                        self.draft.mark((*trail, "blocks", number, index, *within), typed)
            blocks.append([[name, lines.number(at), *map(plain, fields)] for at, name, fields, _ in instructions])
        labels = {name: numbers[block] for name, block in self.labels.items()}
        return {"blocks": blocks} | ({"labels": labels} if labels else {})

    def _runs(self) -> list[list[Block]]:
        """The blocks in use, each followed by the one it goes on to, and joined to it if nothing else leads there."""
        ways_in: Counter[Block] = Counter()
        waiting = [self._blocks[0], *(each for each in self._blocks if each.is_named or _is_kept(each))]
        used = set(waiting)
        for block in waiting:
            for other in map(_landing, following(block)):
                ways_in[other] += 1
                if other not in used:
                    used.add(other)
                    waiting.append(other)
        runs: list[list[Block]] = []
        for first in self._blocks:
            onward: Block | None = first
            while onward is not None and onward in used:
                used.remove(onward)
                if onward is first or onward.is_named or ways_in[onward] > 1 or onward is self._blocks[0]:
                    runs.append([])
                runs[-1].append(onward)
                onward = onward.then and _landing(onward.then)
        return runs


def following(block: Block) -> list[Block]:
    """The blocks that it can lead to."""
    return [*_mentioned(block), *([block.then] if block.then else ())]


def _landing(block: Block) -> Block:
    """Past the blocks that only lead on."""
    passed = []
    while not block.instructions and not block.is_named and block.then is not None:
        passed.append(block)
        block = block.then
    for each in passed:
        each.then = block
    return block


def _is_kept(block: Block) -> bool:
    """Whether it stays in the program even if nothing leads to it."""
    return any(each.name in ("offer", "note") for each in block.instructions)


def _mentioned(block: Block) -> Iterator[Block]:
    """Twice each, since such a block always starts a run."""
    for instruction in block.instructions:
        for value in instruction.fields:
            for each in value if isinstance(value, tuple) else (value,):
                if isinstance(each, Block):
                    yield from (each, each)
