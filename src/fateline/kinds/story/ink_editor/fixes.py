"""Quick fixes for a misspelt name, tag or file, for what is not declared yet, and for an undeclared rename."""

import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from fateline.authoring.unsaved import exists
from fateline.core.findings import Finding, quoted
from fateline.desk.language import Edit, Fix, Span, Symbol
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.included_files import may_include, path_of_include
from fateline.kinds.story.ink.misspelt_tags import WRAPPED_FILE
from fateline.kinds.story.ink.names import BUILT_INS
from fateline.kinds.story.ink_editor.candidates import candidates, candidates_after
from fateline.kinds.story.ink_editor.completion import escaped
from fateline.kinds.story.ink_editor.files import File, names_beside, real_path, role_of_file
from fateline.kinds.story.ink_editor.history import History
from fateline.kinds.story.ink_editor.sections import FILES, STOPS
from fateline.kinds.story.ink_editor.spans import mentions_of, tag_at
from fateline.kinds.story.ink_editor.story import Mention, Story
from fateline.kinds.story.ink_editor.was_tags import at_the_top, declaring, is_in_saves

_ADVISED_TAG = re.compile(r'"# was: ([^\s"]+) now ([^\s"]+)"')
_MEANT_WORD = re.compile(r'Did you mean "# (\w+): ')
_TAG_START = re.compile(r"#\s*+([\w-]++)\s*+[:=;]?+\s*+")
_MOST_OFFERED = 3
_LEAST_LIKENESS = 0.6


def fixes(story: Story, history: History, file: File, finding: Finding) -> Iterator[Fix]:
    if advised := _ADVISED_TAG.search(finding.message):
        yield from _declared(story, advised[1], advised[2], file, finding.line or 0)
    elif finding.code == "ink_misspelt_tag":
        yield from _respelt_tag(file, finding)
    else:
        for mention in mentions_of(story, file, finding):
            if mention.name.role in FILES:
                yield from _other_files(story, mention)
            elif mention.is_unknown:
                yield from _finished_renames(story, history, mention)
                yield from _respelt(story, mention)
                yield from _declarations(story, mention)


def _declared(story: Story, old: str, new: str, file: File, line: int) -> Iterator[Fix]:
    named = [each for each in story.declarations if each.name == new.rpartition(".")[2]]
    if symbol := min(named, key=lambda each: each.span[:2] != (file.path, line), default=None):
        before = old.rpartition(".")[2] if old.rpartition(".")[0] == new.rpartition(".")[0] else old
        yield Fix(f"Declare that {quoted(new)} was {quoted(old)}", [declaring(story, symbol, before, symbol.name)])


def _finished_renames(story: Story, history: History, mention: Mention) -> Iterator[Fix]:
    """Where only the declaration has been given its new name so far."""
    step = mention.symbols.index(None)
    old = mention.name.path[step]
    for symbol in history.successors(old, story):
        if edits := [Edit(span, symbol.name) for span in _left_behind(story, old, symbol)]:
            is_declared = any(symbol in was.symbols and was.old.name.path[-1] == old for was in story.was_tags)
            if is_in_saves(story, symbol) and not is_declared:
                edits.append(declaring(story, symbol, old, symbol.name))
            yield Fix(f"Rename {quoted(old)} to {quoted(symbol.name)} everywhere", edits)


def _left_behind(story: Story, old: str, symbol: Symbol) -> Iterator[Span]:
    for each in (each for each in story.mentions if old in each.name.path and each.is_unknown):
        role, path, step = each.name.role, each.name.path, each.name.path.index(old)
        if story.meant(role, (*path[:step], symbol.name, *path[step + 1 :]), each.flow)[step] is symbol:
            yield each.spans[step]


def _respelt(story: Story, mention: Mention) -> Iterator[Fix]:
    role, path, flow = mention.name.role, mention.name.path, mention.flow
    known = [*candidates(story, role, flow), *{"divert": STOPS, "call": BUILT_INS}.get(role, ())]
    # The name may be right, and only out of reach or in several lists.
    found = [each for each in known if each.endswith(f".{path[-1]}")]
    if step := mention.symbols.index(None):
        near = _near(path[step], candidates_after(story, role, path[:step], flow))
        found += [".".join([*path[:step], each, *path[step + 1 :]]) for each in near]
    else:
        paths = ((*each.split("."), *path[1:]) for each in _near(path[0], known))
        found += [".".join(each) for each in paths if len(path) == 1 or story.meant(role, each, flow)[-1]]
    for text in list(dict.fromkeys(found or _near(mention.text, known)))[:_MOST_OFFERED]:
        yield Fix(f"Change to {quoted(text)}", [Edit(mention.span, text)])


def _near(name: str, known: Iterable[str]) -> list[str]:
    by_folded: dict[str, str] = {}
    for each in known:
        by_folded.setdefault(each.casefold(), each)
    return [
        by_folded[each] for each in difflib.get_close_matches(name[:100].casefold(), by_folded, cutoff=_LEAST_LIKENESS)
    ]


def _declarations(story: Story, mention: Mention) -> Iterator[Fix]:
    role, name, node = mention.name.role, mention.text, mention.name.node
    if len(mention.name.path) > 1 or any(each.name == name and each.sort != "other" for each in story.declarations):
        return
    if role in ("value", "assign", "stat"):
        last = next(
            (each for each in reversed(story.declarations) if each.noun == "variable" and not each.parent), None
        )
        line = f"VAR {name} = 0"
        edit = (
            Edit(story.files[last.span.file].end_of(last.span.line), f"\n{line}") if last else at_the_top(story, line)
        )
        yield Fix(f"Declare the variable {quoted(name)}", [edit])
    elif role in ("divert", "target", "call"):
        count = len(node.arguments) if isinstance(node, ast.Call | ast.Divert) else 0
        parameters = f"({', '.join(f'value{n + 1}' for n in range(count))})" * (count > 0 or role == "call")
        last_line = "->->" if isinstance(node, ast.Divert) and node.is_tunnel else "-> DONE"
        noun, body = ("function", "~ return 0") if role == "call" else ("knot", last_line)
        lines = mention.file.lines
        text = "\n" * (1 + bool(lines[-1])) + f"=== {'function ' * (role == 'call')}{name}{parameters} ===\n{body}\n"
        end = len(lines), len(lines[-1]) + 1
        yield Fix(f"Add the {noun} {quoted(name)}", [Edit(Span(mention.file.path, *end, *end), text)])


def _other_files(story: Story, mention: Mention) -> Iterator[Fix]:
    role, name = mention.name.role, mention.text
    names = [each for each in names_beside(story.main, role) if each != name]
    if role == "include":
        names = [each for each in names if str(real_path(story.main.parent / each)) not in story.files]
    # Names are compared without their folder and suffix, which would make any two look alike.
    stems = _near(_stem(name), map(_stem, names))
    for each in [each for stem in stems for each in names if _stem(each) == stem][:_MOST_OFFERED]:
        yield Fix(f"Change to {quoted(each)}", [Edit(mention.span, each if role == "include" else escaped(each))])
    if role == "include" and name.lower().endswith(".ink"):
        path = real_path(path_of_include(story.main, name))
        if may_include(story.main, path) and not exists(path):
            yield Fix(f"Create {quoted(name)}", [Edit(Span(str(path), 1, 1, 1, 1), "")])


def _stem(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/").casefold())
    return path.stem if role_of_file(name) or path.suffix == ".ink" else path.name


def _respelt_tag(file: File, finding: Finding) -> Iterator[Fix]:
    span, meant = tag_at(file, finding), _MEANT_WORD.search(finding.message)
    text = file.line(span.line)[span.column - 1 : span.end_column - 1] if span else ""
    if span and meant and (start := _TAG_START.match(text)):
        value = text[start.end() :]
        if start[1] == meant[1] and ":" in start[0] and (name := WRAPPED_FILE.search(value)):
            value = name[1].strip()
        tag = f"{text[: start.start(1)]}{meant[1]}: {value}"
        yield Fix(f"Change to {quoted(tag)}", [Edit(span, tag)])
