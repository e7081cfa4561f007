"""Warns of text that no way through its knot leads to, whatever the conditions are."""

from fateline.core.findings import quoted
from fateline.core.markup import in_one_line
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.ink.writing import Block, Writer, following
from fateline.kinds.story.rules.traversal import closure

_QUOTED_WORDS = 6


class DeadText:
    """Is told of a procedure's lines, and of its `# proof: unreachable` tags, in reading order."""

    def __init__(self, source: Source, writer: Writer) -> None:
        self._source, self._writer = source, writer
        self._passed: list[tuple[Block, ast.Say | ast.Directive]] = []

    def add(self, statement: ast.Say | ast.Directive) -> None:
        self._passed.append((self._writer.block, statement))

    def warn(self) -> None:
        """Once for each run: a line, and the dead lines that would follow from it."""
        live = closure(self._writer.starts(), following)
        tagged = {(each.place.file, each.place.line) for _, each in self._passed if isinstance(each, ast.Directive)}
        run_of: dict[Block, Block] = {}
        runs: dict[Block, list[ast.Say]] = {}
        meant: set[Block] = set()
        is_meant = False
        for block, each in self._passed:
            if block in live:
                is_meant = False
                continue
            if block not in run_of:
                run = closure([block], lambda at: (to for to in following(at) if to not in live and to not in run_of))
                run_of.update(dict.fromkeys(run, block))
            is_meant |= (each.place.file, each.place.line) in tagged
            if is_meant:
                meant.add(run_of[block])
            elif isinstance(each, ast.Say):
                runs.setdefault(run_of[block], []).append(each)
        for first, lines in runs.items():
            if first not in meant:
                message = f"nothing leads to this text, so it is never shown: {excerpt(lines)}."
                self._source.warn("ink_unreachable", lines[0].place, message)
                self._writer.draft.source_map.left_out += (each.place for each in lines)


def excerpt(lines: list[ast.Say]) -> str:
    """The first words of some lines, and how many they have."""
    words = [word for line in lines for word in in_one_line(ast.plain_text(line.parts)).split()]
    start = " ".join(words[:_QUOTED_WORDS]) + "…" * (len(words) > _QUOTED_WORDS)
    return f"{quoted(start)} ({len(words):,} word{'s' * (len(words) != 1)})"
