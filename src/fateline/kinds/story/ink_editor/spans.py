"""The text that a finding is about. A finding has only the place where that starts."""

from fateline.core.findings import Finding, quoted
from fateline.desk.language import Span
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink_editor.files import File
from fateline.kinds.story.ink_editor.sections import FILES, Section
from fateline.kinds.story.ink_editor.story import Mention, Story

_OF_TEXT = ("unreachable_text", "ink_unreachable")
_OF_FILES = ("missing_", "refused_file", "remote_file", "cleaned_file", "unreadable_file")


def spans_of(story: Story, file: File, finding: Finding) -> list[Span]:
    line, column = finding.line or 1, finding.column or 1
    before, section = file.section_at(line)
    nodes = section.nodes_at.get((line - before, column), [])
    if finding.code in _OF_TEXT and (found := _text(section, nodes)):
        return [file.placed(found, before)]
    if finding.code != "unreachable_choice":
        if mentions := mentions_of(story, file, finding):
            return [mentions[0].span]
        if tag := tag_at(file, finding):
            return [tag]
        if finding.code == "ink_grouping" and (term := _quoted_term(section, nodes, finding.message)):
            return [file.placed(term, before)]
    if any(isinstance(each, ast.Choice | ast.Say | ast.Assign | ast.Divert | ast.Evaluate) for each in nodes):
        comments = (each.column for each in section.comments if each.line == line - before and each.column > column)
        text = file.line(line)[: next(comments, len(file.line(line)) + 1) - 1]
        return [Span(file.path, line, column, line, len(text.rstrip()) + 1)]
    heads = (each for each in story.on_line(file.path, line) if each.name.role in ("heading", "label"))
    return [each.span for each in heads if finding.code != "ink_syntax"][:1]


def mentions_of(story: Story, file: File, finding: Finding) -> list[Mention]:
    """The names that it points at or quotes."""
    column = finding.column or 1
    mentions = [each for each in story.on_line(file.path, finding.line or 1) if each.span.column >= column]
    if finding.code.startswith(_OF_FILES):
        files = [each for each in mentions if each.name.role in FILES]
        named = [each for each in files if quoted(each.text) in finding.message.partition(" Did you")[0]]
        return named or [each for each in files if each.is_unknown]
    if not finding.code.startswith(("ink_", "duplicate_id", "undeclared_rename")) or finding.code in (
        "ink_grouping",
        *_OF_TEXT,
    ):
        return []
    exact = [each for each in mentions if each.span.column == column]
    return exact or [each for each in mentions if quoted(each.text) in finding.message.partition(" Did you")[0]][:1]


def tag_at(file: File, finding: Finding) -> Span | None:
    line = finding.line or 1
    before, section = file.section_at(line)
    for node in section.nodes_at.get((line - before, finding.column or 1), ()):
        if isinstance(node, ast.Tag) and (piece := section.piece_of.get(node)):
            return file.placed(section.span(piece.start, piece.start + len(section.text_of(piece).rstrip())), before)
    return None


def _quoted_term(section: Section, nodes: list[ast.Node], message: str) -> Span | None:
    terms = (node.span for node in nodes if isinstance(node, ast.Operation) and node.span)
    for text, start, end in terms:
        if quoted((typed := text[start:end]).strip()) in message:
            return section.span(end - len(typed.lstrip()), start + len(typed.rstrip()))
    return None


def _text(section: Section, nodes: list[ast.Node]) -> Span | None:
    """The conditional text or alternative that starts with one of the nodes, or else all the text that does."""
    wholes = [each.parts for each in nodes if isinstance(each, ast.Say | ast.Quoted) and each.parts]
    options = [section.options[each] for each in nodes if each in section.options]
    return _span(section, max(found, key=len)) if (found := options or wholes) else None


def _span(section: Section, parts: list[ast.Part]) -> Span | None:
    pieces = [section.piece_of[node] for node in ast.walk(parts) if node in section.piece_of]
    if not (pieces := [each for each in pieces if section.text_of(each).strip()]):
        return None
    last = max(pieces, key=lambda each: each.end)
    end = section.span(last.start, last.start + len(section.text_of(last).rstrip()))
    line, column = section.typed(parts[0].place)
    text = section.lines[line - 1][column - 1 :]
    return end._replace(line=line, column=column + len(text) - len(text.lstrip()))
