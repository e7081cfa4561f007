"""Writes and removes the `was` tags that carry saves across a rename."""

from collections.abc import Iterator
from itertools import pairwise

from fateline.desk.language import Edit, Span, Symbol
from fateline.kinds.story.ink.scopes import Item, Spot, Variable
from fateline.kinds.story.ink_editor.story import Story, Was


def is_in_saves(story: Story, symbol: Symbol) -> bool:
    """No game waits inside a function, so a save holds one only if it is counted or kept in a variable."""
    key = story.keys[symbol]
    if symbol.noun == "function":
        named = (each for each in story.mentions if symbol in each.symbols)
        return any(each.name.role in ("value", "member", "target") for each in named)
    if isinstance(key, Variable) and key.flow is not None:
        return not key.flow.is_function and (symbol.parent is None or _has_text(story, symbol.parent))
    return symbol.noun not in ("constant", "external function")


def declaring(story: Story, symbol: Symbol, old: str, new: str) -> Edit:
    """Adds the tag beside the symbol, or else among those at the top of the story."""
    key, parent = story.keys[symbol], symbol.parent
    if isinstance(key, Spot):
        heading = symbol if key.point is None else parent
        if heading and heading.sort == "place" and _has_text(story, heading) and not _has_glue(story):
            tag = f"# was: {old}" if heading is symbol else f"# was: {old} now {new}"
            return _after(story, heading.span.file, heading.span.line, tag)
        return at_the_top(story, f"# was: {old} now {'.'.join([*key.path.split('.')[:-1], new])}")
    if isinstance(key, Variable) and key.flow is not None and parent:
        return _after(story, parent.span.file, parent.span.line, f"# was: {old} now {new}")
    holder = parent if isinstance(key, Item) and parent else symbol
    tag = f"# was: {old} now {f'{holder.name}.' * (holder is not symbol)}{new}"
    if holder.extent and story.declarations[holder].flow is story.scopes.root:
        return _after(story, holder.span.file, holder.extent.end_line, tag, like=holder.span.line)
    return at_the_top(story, tag)


def at_the_top(story: Story, text: str) -> Edit:
    """Adds a line to the main file, after its opening tags."""
    main = story.files[str(story.main)]
    if line := main.sections[0][1].header_end:
        return _after(story, main.path, line, text)
    return Edit(Span(main.path, 1, 1, 1, 1), f"{text}\n")


def removing(was: Was, renamed: list[Span]) -> Iterator[Edit]:
    """With its line, if it is alone there. It is cut at the spans that the rename would otherwise write in."""
    file, before = was.old.file, was.old.lines_before
    _, section = file.section_at(was.old.line)
    assert was.old.name.node is not None
    piece = section.piece_of[was.old.name.node]
    _, line, column, _, end_column = file.placed(section.span(piece.start, piece.end), before)
    text = file.line(line)
    start, end = (line, column), (line, end_column)
    if not text[end_column - 1 :].strip():
        start, end = (line, len(text[: column - 1].rstrip()) + 1), (line, len(text) + 1)
        if start == (line, 1) and line > 1:
            start = line - 1, len(file.line(line - 1)) + 1
        elif start == (line, 1) and line < len(file.lines):
            end = line + 1, 1
    cuts = sorted(at for each in renamed if each[:2] == (file.path, line) for at in (each[1:3], each[3:5]))
    stops = list(dict.fromkeys([start, *(at for at in cuts if start <= at <= end), end]))
    return (Edit(Span(file.path, *one, *other), "") for one, other in pairwise(stops))


def _has_text(story: Story, place: Symbol) -> bool:
    """In Inky, a knot goes straight on to its first stitch only if nothing is before that, not even a tag."""
    name = story.declarations[place].name
    return name.last_line > name.spans[0].line


def _has_glue(story: Story) -> bool:
    """In Inky, a tag that play passes between glue and its words changes which lines are joined."""
    return any("<>" in file.text for file in story.files.values())


def _after(story: Story, path: str, line: int, text: str, like: int | None = None) -> Edit:
    """Adds a line, indented as the one `like` it."""
    file = story.files[path]
    model = file.line(like or line)
    return Edit(file.end_of(line), f"\n{model[: len(model) - len(model.lstrip())]}{text}")
