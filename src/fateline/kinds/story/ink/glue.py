"""Warns where glue meets a tag, which in ink does not do what it seems to."""

from collections.abc import Iterable, Iterator

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.source import Source

_BEFORE = "glue meets a tag here, so as in ink it joins every line up to the next choice. Put words between them."
_AFTER = "this glue follows a line of tags, so as in ink it does not join the line before. Put the tags after words."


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
                if last == "glue" or ends_in_glue(part):
                    source.warn("ink_glue_at_tag", part.place, _BEFORE)
                last = {"break": "tags", "glue": "words"}.get(last, last)
            elif part is None:
                last = "break" if last == "words" else last
            else:
                last = "nothing" if isinstance(part, ast.Choice | ast.Gather | ast.Branch | ast.Divert) else "words"


def ends_in_glue(tag: ast.Tag) -> bool:
    """Glue in a tag acts on the line, unless more of the tag uses it up."""
    parts = [part for part in tag.parts if not isinstance(part, ast.Words) or part.text.strip()]
    return bool(parts) and isinstance(parts[-1], ast.Glue)


def _marks(nodes: Iterable[ast.Node]) -> Iterator[ast.Node | None]:
    """What is printed and what steers, with None for each line break."""
    for node in nodes:
        if isinstance(node, ast.Say):
            yield from (part for part in node.parts if not isinstance(part, ast.Words) or part.text.strip())
            yield from [None] if node.ends_line else []
        elif isinstance(node, ast.Choice | ast.Gather | ast.Branch | ast.Divert):
            yield node
