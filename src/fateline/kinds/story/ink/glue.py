"""Warns where glue meets a tag, which in ink does not do what it seems to."""

from collections.abc import Iterable, Iterator

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.source import Source

_BEFORE = "a tag follows glue, which then joins every line up to the next choice. Put the tag before the glue's words."
_AFTER = "this glue follows a line of tags, so it does not join the line before them. Put the tags after words."


def warn_of_glue(source: Source) -> None:
    """Looks along the lines of each flow as they are written, and does not follow diverts."""
    for nodes in source.nodes.values():
        last = "nothing"
        for part in _marks(nodes):
            if isinstance(part, ast.Glue):
                if last == "tags":
                    source.warn("ink_glue_at_tag", part.place, _AFTER)
                last = "glue"
            elif isinstance(part, ast.Tag):
                if last == "glue":
                    source.warn("ink_glue_at_tag", part.place, _BEFORE)
                last = {"break": "tags", "glue": "words"}.get(last, last)
            elif part is None:
                last = "break" if last == "words" else last
            else:
                last = "nothing" if isinstance(part, ast.Choice | ast.Gather | ast.Branch | ast.Divert) else "words"


def _marks(nodes: Iterable[ast.Node]) -> Iterator[ast.Node | None]:
    """What is printed and what steers, with None for each line break."""
    for node in nodes:
        if isinstance(node, ast.Say):
            yield from (part for part in node.parts if not isinstance(part, ast.Words) or part.text.strip())
            yield from [None] if node.ends_line else []
        elif isinstance(node, ast.Choice | ast.Gather | ast.Branch | ast.Divert):
            yield node
