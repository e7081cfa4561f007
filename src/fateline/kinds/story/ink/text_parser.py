"""Parses the text of a line: words, glue, tags, diverts and whatever stands in braces."""

import re
from abc import abstractmethod
from collections.abc import Iterable

from fateline.authoring.source import SourcePosition
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.expression_parser import ExpressionParser
from fateline.kinds.story.ink.scanner import MAX_NESTING, Mark

_PLAIN = r"(?:[^{}|\n\\#<\-%s]++|\\(?s:.?)|-(?!>)|<(?![->]))++"
# What ends a run of words depends on where it stands.
_WORDS = {"line": re.compile(_PLAIN % ""), "choice": re.compile(_PLAIN % r"\[\]"), "string": re.compile(_PLAIN % '"')}
ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_ARROWS = re.compile(r"[ \t]*+((?:->)++)[ \t]*+")
_DASH = re.compile(r"-(?!>)[ \t]*+")
_ELSE = re.compile(r"else[ \t]*+:")
_BARE_ELSE = re.compile(r"else[ \t]*+(?=\n)")
_MANNER = re.compile(r"[!&~$]++|((?:(?:once|cycle|shuffle|stopping)[ \t]*+)++):")
_SYMBOLS = {"!": "once", "&": "cycle", "~": "shuffle", "$": "stopping"}
_MANNERS = [{"once"}, {"cycle"}, {"stopping"}, {"shuffle"}, {"shuffle", "once"}, {"shuffle", "stopping"}]


class TextParser(ExpressionParser):
    def __init__(self, source: str, file: str, line: int = 1) -> None:
        super().__init__(source, file, line)
        self._braces_at: dict[tuple[int, str], tuple[ast.Part | ast.InkError, int, list[Mark]]] = {}

    @abstractmethod
    def block(self) -> list[ast.Statement]:
        """The lines of one branch in braces, up to the next dash or closing brace."""

    def quoted_parts(self) -> list[ast.Part] | None:
        try:
            parts = self.parts("string")
        except ast.InkError as error:
            if error.code != "ink_syntax":
                raise
            return None
        return None if any(isinstance(part, ast.Tag) for part in parts) else self.within_line(parts)

    def within_line(self, parts: Iterable[ast.Node]) -> list[ast.Part]:
        """Text for a string or a menu, where a block is read as if it stood within the line."""
        result: list[ast.Part] = []
        for part in parts:
            place = part.place
            if isinstance(part, ast.Say):
                result += [*part.parts, *([ast.Words(place, "\n")] if part.ends_line else [])]
            elif isinstance(part, ast.Branching):
                rest: list[ast.Part] = []
                if len(part.branches) > MAX_NESTING:
                    raise ast.too_large(place, f"a block in a string or a choice has at most {MAX_NESTING} branches.")
                for branch in reversed(part.branches):
                    test, body = branch.test, self.within_line(branch.body)
                    if test is not None and part.subject is not None:
                        test = ast.Operation(place, "==", [part.subject, test])
                    rest = body if test is None else [ast.Either(place, test, [body, rest])]
                result += rest
            elif isinstance(part, ast.Either) and is_structural(part):
                result.append(ast.Either(place, part.test, [self.within_line(each) for each in part.options]))
            elif isinstance(part, ast.Sequence) or (isinstance(part, ast.Vary) and is_structural(part)):
                result.append(ast.Vary(place, part.manner, [self.within_line(each) for each in part.options]))
            elif isinstance(part, ast.Words | ast.Glue | ast.Tag | ast.Print | ast.Either | ast.Vary):
                result.append(part)
            elif not isinstance(part, ast.Directive):
                self.slips[place] = "only text counts in a string or in what a choice shows. This is left out of it."
        return result

    def parts(self, within: str) -> list[ast.Part]:
        """Text and tags, then any diverts. Those of a choice are left for its own rule."""
        parts = self._untagged(within)
        while self.sees("#"):
            start, place = self.at, self.place
            self.take("#")
            inside = self._untagged(within)
            # A tag ends where braces in it hold a divert, a block or another tag.
            end = next((index for index, part in enumerate(inside) if _ends_tag(part)), len(inside))
            parts += [tag := ast.Tag(place, inside[:end]), *inside[end:]]
            self.mark("tag", start, self.at, tag)
        if within == "line" and self.sees(("->", "<-")):
            if parts and isinstance(parts[-1], ast.Words):
                parts[-1].text = parts[-1].text.rstrip(" \t") + " "
            place, follows_tag = self.place, bool(parts) and isinstance(parts[-1], ast.Tag)
            diverts = self.diverts(may_be_empty=follows_tag)
            if not diverts:
                self.slips[place] = "this arrow leads nowhere, and is left out. Write \\-> to have one in a tag."
            parts.extend(diverts)
        return parts

    def diverts(self, *, may_be_empty: bool = False) -> list[ast.Divert | ast.TunnelReturn]:
        place = self.place
        if self.take("<-", "operator"):
            if (thread := self._divert(place)) is None:
                raise self.expected("the name of a knot, stitch or label after <-")
            thread.is_thread = True
            return [thread]
        chain: list[ast.Divert | ast.TunnelReturn] = []
        while arrows := self.match(_ARROWS, "operator"):
            if chain and isinstance(chain[-1], ast.Divert):
                chain[-1].is_tunnel = True
            if len(arrows[1]) > len("->->"):
                raise self.error("a divert is -> and a return from a tunnel is ->->.")
            divert = self._divert(place)
            if arrows[1] == "->->":
                while divert is not None and not chain and self.match(_ARROWS, "operator"):
                    self.slips[place] = "only the first place after ->-> counts."
                    self._divert(place)
                return [*chain, ast.TunnelReturn(place, divert)]
            if divert is None:
                if not chain and not may_be_empty:
                    raise self.expected("the name of a knot, stitch or label after ->")
                break
            chain.append(divert)
            place = self.place
        return chain

    def _divert(self, place: SourcePosition) -> ast.Divert | None:
        self.spaces()
        name_place = self.place
        if (path := self.path("divert")) is None:
            return None
        divert = ast.Divert(place, path, name_place, [])
        self.marks[-1] = self.marks[-1]._replace(node=divert)
        if self.text[self.at - 1] == ".":
            self.slips[place] = "the full stop after this divert does nothing. Remove it."
        self.spaces()
        arguments = self.arguments() if self.take("(") else []
        if arguments is None:
            raise self.expected('arguments and a closing ")"')
        self.spaces()
        divert.arguments = arguments
        return divert

    def _untagged(self, within: str) -> list[ast.Part]:
        parts: list[ast.Part] = []
        while True:
            start = self.at
            if words := self.match(_WORDS[within]):
                place = self.place_of(start)
                if "\n" in words[0]:
                    self.slips[place] = (
                        "the \\ at the end of this line makes the next part of it. Write \\\\ to print one."
                    )
                parts.append(ast.Words(place, ESCAPE.sub(r"\1", words[0]) if "\\" in words[0] else words[0]))
                self.mark("words", *words.span(), parts[-1])
            elif self.take("<>", "operator"):
                parts.append(ast.Glue(self.place_of(start)))
            elif self.sees("{"):
                parts.append(self._braces(within))
            else:
                return parts

    def _braces(self, within: str) -> ast.Part:
        # Braces are tried as a condition, as alternatives and as a value. Remembering keeps nested tries linear.
        start = self.at
        if (start, within) not in self._braces_at:
            place = self.place
            result: ast.Part | ast.InkError
            self.take("{", "open")
            try:
                with self.nested():
                    result = self._logic(place, within)
                self._close(place, result)
            except ast.InkError as error:
                result = error
            self._braces_at[start, within] = result, self.at, self.rewind(start)
        result, self.at, marks = self._braces_at[start, within]
        self.marks += marks
        if isinstance(result, ast.InkError):
            raise result
        return result

    def _close(self, opened: SourcePosition, part: ast.Part) -> None:
        self.spaces()
        if not self.take("}"):
            if self.place.line == opened.line:
                raise self.expected(f'"}}" to close the brace on line {opened.line}')
            where = "the end of the file" if self.is_done else f"line {self.place.line}"
            raise ast.InkError("ink_syntax", opened, f'this brace is still open at {where}. Close it with "}}".')
        self.mark("close", self.at - 1, self.at, part)

    def _logic(self, place: SourcePosition, within: str) -> ast.Part:
        self.spaces()
        if (manner := self._manner()) is not None:
            return self._alternatives(place, manner, within)
        start = self.at
        test = self.test()
        if self.line_end():
            return self._branching(place, test)
        if test is not None:
            options = self._options(within)
            if len(options) == 3 and not options[2]:
                options.pop()
            if len(options) > 2:
                raise self.error("a condition within a line has at most two texts: {test: this|that}.")
            return ast.Either(place, test, options)
        value = self.expression()
        end = self.at
        is_value = value is not None and self.sees("}")
        as_value = self.rewind(start)
        # Alternatives win where both readings fit, as they do in ink: {a || b} prints a, then nothing, then b.
        if not is_value or "|" in self.text[start:end]:
            options = self._options(within)
            if len(options) > 1:
                return ast.Vary(place, frozenset({"stopping"}), options)
        self.rewind(start)
        self.marks += as_value
        if value is None or not is_value:
            raise self.expected("a value, a {test: text} or {one|another} in the braces")
        self.at = end
        return ast.Print(place, value)

    def _manner(self) -> frozenset[str] | None:
        if (found := self.match(_MANNER)) is None:
            return None
        self.mark("keyword", *found.span())
        manner = frozenset(found[1].split() if found[1] else (_SYMBOLS[symbol] for symbol in found[0]))
        if manner not in _MANNERS:
            raise self.error(f"alternatives cannot be both {' and '.join(sorted(manner))}.")
        return manner

    def test(self) -> ast.Expression | None:
        """An expression and its colon."""
        start = self.at
        test = self.expression()
        if test is not None and self.take(":", "operator"):
            return test
        self.rewind(start)
        return None

    def _options(self, within: str) -> list[list[ast.Part]]:
        options = [self.parts(within)]
        while self.take("|", "operator"):
            options.append(self.parts(within))
        return options

    def _alternatives(self, place: SourcePosition, manner: frozenset[str], within: str) -> ast.Part:
        if not self.line_end():
            return ast.Vary(place, manner, self._options(within))
        self.blank_lines()
        options: list[list[ast.Statement]] = []
        while self.match(_DASH, "branch"):
            body = self.block()
            options.append([ast.Say(place, []), *body] if body else [])
        if not options:
            raise self.expected("alternatives that each start with a dash")
        return ast.Sequence(place, manner, options)

    def _branching(self, place: SourcePosition, query: ast.Expression | None) -> ast.Branching:
        self.blank_lines()
        if query is not None and not self.sees("}") and not _DASH.match(self.text, self.at):
            branches = [ast.Branch(place, None, [ast.Say(place, []), *self.block()])]
            branches += self._branches()
            if branches[-1].place in self.slips:
                raise ast.InkError("ink_syntax", branches[-1].place, 'a colon is missing: write "- else:".')
            if len(branches) > 2 or branches[-1].test is not None:
                raise ast.InkError("ink_syntax", branches[-1].place, 'only "- else:" can follow a first branch.')
        else:
            starts_with_else = re.compile(_DASH.pattern + _ELSE.pattern).match(self.text, self.at) is not None
            branches = self._branches()
            if starts_with_else and len(branches) == 1:
                branches.insert(0, ast.Branch(place, None, [ast.Say(place, [])]))
        if query is not None and branches and len(branches) <= 2 and branches[0].test is None:
            if (other := branches[-1].test) is not None:
                self.slips[branches[0].place] = "this branch has no test, so it is taken whenever the value is true."
                branches[-1].test = ast.Operation(other.place, "==", [query, other])
            branches[0].test, query = query, None
        if not branches or branches[0].test is None or any(branch.test is None for branch in branches[:-1]):
            raise ast.InkError("ink_syntax", place, 'each branch but the last needs a test, as in "- coins > 2:".')
        return ast.Branching(place, query, branches)

    def _branches(self) -> list[ast.Branch]:
        branches = []
        while self.match(_DASH, "branch"):
            place = self.place
            if _BARE_ELSE.match(self.text, self.at):
                self.slips[place] = 'a colon is missing, so the word is printed. Write "- else:".'
            branches.append(ast.Branch(place, self.branch_test(), [ast.Say(place, []), *self.block()]))
        return branches

    def branch_test(self) -> ast.Expression | None:
        return None if self.match(_ELSE, "keyword") else self.test()


def _ends_tag(part: ast.Part) -> bool:
    return is_structural(part) or any(isinstance(node, ast.Tag) for node in ast.walk([part]))


def is_structural(part: ast.Node) -> bool:
    """Whether a part steers the story or spans lines, and so cannot stay inside one unit of text."""
    if isinstance(part, ast.Either | ast.Vary):
        return any(is_structural(inner) for option in part.options for inner in option)
    return isinstance(part, ast.Branching | ast.Sequence | ast.Divert | ast.TunnelReturn)


def statements_of(parts: list[ast.Part], place: SourcePosition, *, ends_line: bool) -> list[ast.Statement]:
    """A line as units of text, cut only where it holds a divert or a block."""
    statements: list[ast.Statement] = []
    run: list[ast.Part] = []
    for part in parts:
        if not is_structural(part):
            run.append(part)
            continue
        if run:
            statements.append(ast.Say(run[0].place, run, ends_line=False))
            run = []
        statements.append(_statement_of(part))
    if run or ends_line:
        statements.append(ast.Say(run[0].place if run else place, run, ends_line))
    return statements


def _statement_of(part: ast.Part) -> ast.Statement:
    if isinstance(part, ast.Branching | ast.Sequence | ast.Divert | ast.TunnelReturn):
        return part
    assert isinstance(part, ast.Either | ast.Vary)
    options = [statements_of(option, part.place, ends_line=False) for option in part.options]
    if isinstance(part, ast.Vary):
        return ast.Sequence(part.place, part.manner, options)
    tests = [part.test, None]
    return ast.Branching(part.place, None, [ast.Branch(part.place, tests[i], body) for i, body in enumerate(options)])
