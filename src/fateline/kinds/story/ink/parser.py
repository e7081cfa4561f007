"""Parses one file of ink into its top-level lines and its knots."""

import re
from collections.abc import Iterator

from fateline.authoring.faults import Faults
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import MAX_INTEGER
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.scanner import LETTER, NAME, Role
from fateline.kinds.story.ink.text_parser import TextParser, statements_of

MAX_CHOICE_DEPTH = 100
"""How deep choices may nest, with the blocks among them."""

HEAD_TAGS = ("title", "id", "identity", "version", "description", "duration", "notice")
"""These speak to Fateline only in the header of the main file. Stories use such words for tags of their own."""
OWN_TAGS = ("stat", "bounds", "ending", "locked", "input", "achievement", "assert", "was", "midgame", "proof")

_DIRECTIVE = re.compile(rf"\s*({'|'.join((*HEAD_TAGS, *OWN_TAGS))})\s*:(.*)")
_HEADING = re.compile(rf"(=++)[ \t]*+(function[ \t]++)?+({NAME})[ \t]*+(?:\(([^()\n]*+)\))?+[ \t]*+=*+")
_STARTS_HEADING = re.compile(rf"==|=[ \t]*+{NAME}")
_PARAMETER = re.compile(rf"[ \t]*+({NAME})?+[ \t]*+(->)?+[ \t]*+({NAME})?+[ \t]*+")
_EXTERNAL = re.compile(rf"({NAME})[ \t]*+\(([^()\n]*+)\)")
_BULLETS = re.compile(r"(?:\*[ \t]*+)++|(?:\+[ \t]*+)++")
_DASHES = re.compile(r"(?:-(?!>)[ \t]*+)++")
_LABEL = re.compile(rf"\([ \t]*+({NAME})[ \t]*+\)")
_KEYWORD = re.compile(
    rf"((?:VAR|CONST|LIST|EXTERNAL|INCLUDE)(?!{LETTER})|INCLUDE(?=.*\.ink[ \t]*+$)|TODO(?!{LETTER}|[ \t]*+:?+[ \t]*+$))"
    r"[ \t]*+",
    re.MULTILINE,
)
_DECLARED = re.compile(rf"({NAME})[ \t]*+=")
_RETURN = re.compile(rf"return(?!{LETTER})[ \t]*+")
_ASSIGNMENT = re.compile(rf"(temp[ \t]++)?+({NAME})[ \t]*+(\+\+|--|[+-]?=(?!=))")
_NEXT_CONDITION = re.compile(r"[ \t]*+\n?+[ \t]*+")
_INDENTED_BRACE = re.compile(r"[ \t]*+\n[ \t]++\{")
_LIST_ITEM = re.compile(
    rf"[ \t\n]*+(\()?+[ \t]*+({NAME})[ \t]*+(\))?+[ \t]*+(?:=[ \t]*+(-)?+[ \t]*+([0-9]++)[ \t]*+(\))?+)?+"
)
_LIST_COMMA = re.compile(r"[ \t\n]*+,")
_NEXT_HEADING = re.compile(r"^[ \t]*+==|\Z", re.MULTILINE)


class Parser(TextParser):
    def __init__(self, source: str, file: str, line: int = 1, *, is_main: bool = False) -> None:
        super().__init__(source, file, line)
        self._is_main = is_main
        self._in_header = True

    def parse(self, faults: Faults) -> tuple[list[ast.Statement], list[ast.Flow]]:
        """The lines before the first heading, and the knots. After a fault, parsing goes on at the next knot."""
        top = current = ast.Flow(self.place, "")
        flows: list[ast.Flow] = []
        knot: ast.Flow | None = None
        while not self.is_done:
            start = self.at
            try:
                if _STARTS_HEADING.match(self.text, self.at):
                    is_knot = self.sees("==")
                    current = self.heading()
                    knot = current if is_knot else knot
                    current.parent = None if is_knot else knot
                    flows.append(current)
                current.body += self._statements(in_block=False)
            except ast.InkError as error:
                faults.add(error.code, error.place, error.message)
                found = _NEXT_HEADING.search(self.text, max(self.at, start + 1))
                self.at = found.start() if found else len(self.text)
                self.spaces()
        return top.body, flows

    def block(self) -> list[ast.Statement]:
        return woven(self._statements(in_block=True))

    def heading(self) -> ast.Flow:
        place, self._in_header = self.place, False
        if (found := self.match(_HEADING)) is None:
            raise self.expected('a heading such as "=== harbour ==="')
        flow = ast.Flow(place, found[3], is_function=found[2] is not None)
        self.mark("keyword", found.start(), found.start(3))
        self.mark("heading", *found.span(3), flow)
        for name, is_ref in self._parameters(*found.span(4), "parameter") if found[4] else ():
            if name in flow.parameters:
                raise ast.InkError("ink_syntax", place, "parameters are different names, separated by commas.")
            flow.parameters[name] = is_ref
        self.mark("keyword", found.start() + len(found[0].rstrip("=")), found.end())
        self._end_line()
        return flow

    def _statements(self, *, in_block: bool) -> list[ast.Statement]:
        statements: list[ast.Statement] = []
        while True:
            self.blank_lines()
            place = self.place
            if self.is_done or _STARTS_HEADING.match(self.text, self.at):
                return statements
            if in_block and (self.sees("}") or _DASHES.match(self.text, self.at)):
                return statements
            statements += self.statement(place, in_block=in_block)

    def statement(self, place: SourcePosition, *, in_block: bool) -> list[ast.Statement]:
        """The dashes and label of a gather, or else the rest of a line."""
        if dashes := self.match(_DASHES, "gather"):
            label = self.match(_LABEL, "label")
            return [ast.Gather(place, dashes[0].count("-"), label[1] if label else None)]
        if not in_block and self.sees(("}", "|")):
            mark = self.text[self.at]
            lost = "ink reads no further in this file" if self.text[self.at + 1 :].strip() else "it is left out"
            self.slips[place] = f'this "{mark}" is outside any braces, so {lost}. Write \\{mark} to print one.'
            self.at = len(self.text)
            return []
        statements = self._line(place)
        if not (in_block and self.sees("}")):
            self._end_line()
        return statements

    def _end_line(self) -> None:
        if not self.line_end():
            self.spaces()
            if self.sees(("|", "}")):
                mark = self.text[self.at]
                raise self.error(f'"{mark}" has a meaning only inside braces. Write \\{mark} to print one.')
            raise self.expected("the end of the line")

    def _line(self, place: SourcePosition) -> list[ast.Statement]:
        self._in_header &= self.sees("#") or _KEYWORD.match(self.text, self.at) is not None
        if bullets := self.match(_BULLETS, "choice"):
            return [self._choice(place, bullets[0])]
        if self.take("~", "operator"):
            return self._logic_line(place)
        if keyword := self.match(_KEYWORD, "keyword"):
            return self._declaration(place, keyword[1])
        if self.sees(("->", "<-")):
            return list(self.diverts())
        parts = self.parts("line")
        while parts and isinstance(last := parts[-1], ast.Words):
            last.text = last.text.rstrip(" \t")
            if last.text:
                break
            parts.pop()
        is_only_tags = bool(parts) and isinstance(parts[0], ast.Tag)
        directives = self._directives(parts)
        return [*directives, *statements_of(parts, place, ends_line=not is_only_tags)]

    def _choice(self, place: SourcePosition, bullets: str) -> ast.Choice:
        label = self.match(_LABEL, "label")
        is_text = label is not None and _INDENTED_BRACE.match(self.text, self.at) is not None
        if label:
            self.match(_NEXT_CONDITION)
        if is_text:
            self.slips[self.place] = "these braces are printed. To make them a condition, put them beside the label."
        conditions = []
        while not is_text and self.take("{", "open"):
            conditions.append(
                self.required_expression("a condition. To start a choice with text in braces, put \\ first")
            )
            self.expect("}", "after the condition. To start a choice with text in braces, put \\ and a space first")
            self.mark("close", self.at - 1, self.at)
            self.match(_NEXT_CONDITION)
        start = self.parts("choice")
        if any(isinstance(node, ast.Sequence) for node in ast.walk(start)):
            start = self.within_line(start)  # The menu and the text after it have to share one position.
        only: list[ast.Part] = []
        after: list[ast.Part] = []
        if self.take("[", "operator"):
            only = self.parts("choice")
            self.expect("]", "to close the choice's bracket")
            self.mark("operator", self.at - 1, self.at)
            after = self.parts("choice")
        directives = self._directives([*start, *only, *after])
        diverts = self.diverts(may_be_empty=True)
        if not start and not only and self.sees(("]", "}", "|", "[")) and not (self._depth and self.sees("}")):
            self.slips[place] = f"{quoted(self.rest_of_line())} is no part of a choice, and is left out."
        body = statements_of([*start, *after], place, ends_line=not diverts)
        if not body or not isinstance(body[0], ast.Say):
            body.insert(0, ast.Say(place, [], ends_line=False))
        body[0].place = place
        body += [*diverts, *([ast.Say(place, [])] if diverts else [])]
        shown = ast.Say(place, self.within_line([*start, *only])) if start or only or after else None
        level = len(bullets.replace(" ", "").replace("\t", ""))
        is_plain = all(isinstance(each, ast.Words | ast.Glue | ast.Tag) for each in start)
        echoed = "".join(each.text for each in start if isinstance(each, ast.Words)) if only and is_plain else None
        return ast.Choice(
            place, level, "+" in bullets, label[1] if label else None, conditions, shown, body, directives, echoed
        )

    def _logic_line(self, place: SourcePosition) -> list[ast.Statement]:
        self.spaces()
        statement: ast.Statement
        if self.match(_RETURN, "keyword"):
            if self.is_done or self.sees(("\n", "}")):
                return [ast.Return(place, None)]
            value = self.required_expression("a value to return")
            return [ast.Return(place, value)]
        if found := self.match(_ASSIGNMENT):
            sign, name_place = found[3], self.place_of(found.start(2))
            self.mark("keyword", found.start(), found.start(2))
            self.mark("temp" if found[1] else "assign", *found.span(2))
            self.mark("operator", *found.span(3))
            value = ast.Literal(place, 1) if sign in ("++", "--") else self.required_expression("a value")
            if sign != "=":
                value = ast.Operation(place, sign[0], [ast.Name(name_place, (found[2],)), value])
            statement = ast.Assign(place, found[2], name_place, value, declares=found[1] is not None)
        elif isinstance(call := self.required_expression("an assignment, a call or a return after ~"), ast.Call):
            statement = ast.Evaluate(place, call)
        else:
            raise ast.InkError("ink_syntax", place, "a line that starts with ~ assigns, calls or returns.")
        self.spaces()
        # A function may print, so ink ends the line after any logic that calls one.
        calls = any(isinstance(node, ast.Call) for node in ast.walk([statement]))
        return [statement, ast.Say(place, [])] if calls else [statement]

    def _declaration(self, place: SourcePosition, keyword: str) -> list[ast.Statement]:
        if keyword in ("VAR", "CONST"):
            if (found := self.match(_DECLARED, "variable" if keyword == "VAR" else "constant")) is None:
                raise self.expected(f'a name and a value, as in "{keyword} coins = 0"')
            return [ast.Declare(place, found[1], self.required_expression("a value"), keyword == "CONST")]
        if keyword == "LIST":
            return [self._list(place)]
        if keyword == "EXTERNAL":
            if (found := self.match(_EXTERNAL, "external")) is None:
                raise self.expected('a name and parameters, as in "EXTERNAL play(sound)"')
            return [ast.External(place, found[1], [name for name, _ in self._parameters(*found.span(2), "words")])]
        start, rest = self.at, self.rest_of_line()
        self.mark("include" if keyword == "INCLUDE" else "todo", start, self.at)
        return [ast.Include(place, rest)] if keyword == "INCLUDE" else []

    def _parameters(self, start: int, end: int, role: Role) -> Iterator[tuple[str, bool]]:
        """Each name, and whether it is a `ref`."""
        text = self.text[start:end]
        for written in text.removesuffix(",").split(",") if text.strip() else ():
            found = _PARAMETER.fullmatch(self.text, start, start + len(written))
            group = 3 if found and (found[2] or found[1] == "ref") else 1
            if found is None or found[group] is None:
                raise ast.InkError("ink_syntax", self.place_of(start), "parameters are names, separated by commas.")
            self.mark("keyword", start, found.start(group))
            self.mark(role, *found.span(group))
            yield found[group], found[1] == "ref"
            start += len(written) + 1

    def _list(self, place: SourcePosition) -> ast.DeclareList:
        if (found := self.match(_DECLARED, "list")) is None:
            raise self.expected('a name and items, as in "LIST colours = red, green"')
        items: list[tuple[str, int, bool]] = []
        number = 0
        while not items or self.match(_LIST_COMMA):
            start, item = self.at, self.match(_LIST_ITEM, None, "item", None, None, "number")
            if item is None or item[0].count("(") != item[0].count(")"):
                self.at = start
                self.spaces()
                raise self.expected('an item such as "red", "(red)" or "red = 2"')
            written = number + 1 if item[5] is None else float(f"{item[4] or ''}{item[5]}")
            if abs(written) > MAX_INTEGER:
                raise ast.too_large(place, f"the number of an item is at most {MAX_INTEGER:,}.")
            number = int(written)
            items.append((item[2], number, item[1] is not None))
        return ast.DeclareList(place, found[1], items)

    def _directives(self, parts: list[ast.Part]) -> list[ast.Directive]:
        """What the tags of a line may be to Fateline. `Directives` later keeps either the one or the other."""
        directives = []
        for part in _tags_among(parts):
            found = own_tag(part)
            if found and (found[1] in OWN_TAGS or (self._in_header and self._is_main)):
                part.directive = ast.Directive(part.place, found[1], found[2].strip(), self._in_header)
                directives.append(part.directive)
        return directives


def _tags_among(parts: list[ast.Part], *, in_braces: bool = False) -> Iterator[ast.Tag]:
    """A `proof` tag speaks of its whole line, so it alone means the same in braces."""
    for part in parts:
        if isinstance(part, ast.Tag) and (not in_braces or ((found := own_tag(part)) and found[1] == "proof")):
            yield part
        elif isinstance(part, ast.Either | ast.Vary):
            for option in part.options:
                yield from _tags_among(option, in_braces=True)


def own_tag(node: ast.Node) -> re.Match[str] | None:
    """The word and the text of a tag that starts like one of Fateline's."""
    first = node.parts[0] if isinstance(node, ast.Tag) and node.parts else None
    return _DIRECTIVE.match(first.text) if isinstance(first, ast.Words) else None


def _check_depth(statement: ast.Node, depth: int) -> None:
    if depth >= MAX_CHOICE_DEPTH:
        raise ast.too_large(statement.place, f"choices are nested more than {MAX_CHOICE_DEPTH} deep.")


def check_depths(flow: ast.Flow) -> None:
    """Each block is woven by itself, so only the whole flow shows how deep it goes."""
    waiting: list[tuple[ast.Node, int]] = [(flow, 0)]
    while waiting:
        node, depth = waiting.pop()
        _check_depth(node, depth)
        for body in ast.bodies(node):
            waiting += ((each, depth + isinstance(each, ast.Weave | ast.Branching | ast.Sequence)) for each in body)


def woven(statements: list[ast.Statement], level: int | None = None, depth: int = 0) -> list[ast.Statement]:
    """Nest lines under their choices, and deeper choices and gathers into weaves.

    A file or knot is at level 1 however it starts. A block in braces takes the level of its first choice or gather.
    """
    result: list[ast.Statement] = []
    into = result
    index = 0
    while index < len(statements):
        statement = statements[index]
        index += 1
        if not isinstance(statement, ast.Choice | ast.Gather):
            into.append(statement)
            continue
        level = level or statement.level
        if statement.level <= level:
            result.append(statement)
            into = statement.body if isinstance(statement, ast.Choice) else result
            continue
        _check_depth(statement, depth + 1)
        start = index - 1
        while index < len(statements) and getattr(statements[index], "level", level + 1) > level:
            index += 1
        into.append(ast.Weave(statement.place, woven(statements[start:index], statement.level, depth + 1)))
    return result
