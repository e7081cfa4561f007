"""Works out statements that neither divert nor offer a choice, and turns text into the templates of lines."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fateline.core.templates import escaped
from fateline.kinds.story.ink import operators, terms
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.alternatives import position
from fateline.kinds.story.ink.blocks import Step
from fateline.kinds.story.ink.expressions import Expressions
from fateline.kinds.story.ink.terms import FALSE, TRUE, VOID, Term, Wording, compared, constant, every, negated

_PLACEHOLDER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class _Draft:
    """A line in the making. Its template depends on the source alone, so every call of a function shares it."""

    def __init__(self) -> None:
        self.arguments: dict[str, Term] = {}
        self.printed: dict[ast.Part, Term] = {}
        self.tags: list[str] = []
        self.has_words = False
        self.within = TRUE
        """When the alternative in hand is the one shown."""
        self.depth = 0
        self.firm: set[ast.Words] = set()
        """The words whose last space outlasts the trimming of a function's text."""
        self._uses: Counter[str] = Counter()

    def name(self, wish: str, value: Term) -> str:
        name = wish
        while name in self.arguments:
            self._uses[wish] += 1
            name = f"{wish}{self._uses[wish] + 1}"
        self.arguments[name] = value
        return name


class Evaluator(Expressions):
    _in_label = False

    def label(self, say: ast.Say) -> Term:
        self._in_label = True
        return self.line(say)

    def steps(self) -> list[Step]:
        """Everything worked out so far, in the order in which it has to happen."""
        writes = self.ledger.settle()
        return [*self.ledger.first, *self.said(), *writes, *self.ledger.tidy()]

    def said(self) -> list[Term]:
        return [each for each in self.output if each.parts[0] is not FALSE]

    def run(self, statements: list[ast.Statement]) -> None:
        for statement in statements:
            if self.frame.guard is FALSE:
                return
            with self.deeper(statement.place):
                self._run(statement)

    def line(self, say: ast.Say) -> Term:
        draft = _Draft()
        last = dict(_last_words(say.parts)) if self.frame.flow.is_function else {}
        draft.firm = {words for words, is_firm in last.items() if is_firm and words.text.endswith((" ", "\t"))}
        template = self._template(say.parts, draft)
        key = say.id if draft.has_words else None
        names, tags = tuple(draft.arguments), tuple(draft.tags)
        needs_trim = not (all(last.values()) and any(map(_is_solid, say.parts)))
        wording = Wording(say.place, template, key, names, tags, not say.ends_line, needs_trim)
        return self.ledger.small(terms.line(wording, self.frame.guard, draft.arguments.values()))

    def string(self, node: ast.Quoted) -> Term:
        draft = _Draft()
        template = self._template(node.parts, draft)
        pieces = [constant(p.text) if isinstance(p, ast.Words) else draft.printed.get(p, VOID) for p in node.parts]
        if all(piece.is_constant for piece in pieces):
            return operators.joined(pieces, self.ledger)
        key = operators.key_of_string(template) if draft.has_words else None
        wording = Wording(node.place, template, key, tuple(draft.arguments), is_open=True)
        return self.ledger.small(terms.text([terms.line(wording, TRUE, draft.arguments.values())]))

    def tests(self, block: ast.Branching | ast.Sequence) -> Iterator[tuple[Term, list[ast.Statement]]]:
        """Each branch with its test, which is worked out only when it is asked for."""
        if isinstance(block, ast.Sequence):
            index = position(block, self.ledger, self.when)
            yield from ((compared("equals", index, constant(n)), body) for n, body in enumerate(block.options))
            return
        subject = None if block.subject is None else self.value(block.subject)
        for branch in block.branches:
            if branch.test is None:
                yield TRUE, branch.body
            elif subject is None:
                yield self.test(branch.test), branch.body
            else:
                yield operators.applied("==", [subject, self.value(branch.test)], self.ledger), branch.body

    def _run(self, statement: ast.Statement) -> None:
        start = len(self.output)
        match statement:
            case ast.Say(parts=[ast.Print(value=ast.Call() as call)], ends_line=True):
                lines = operators.lines_of(self.value(call), self.ledger)
                if not lines:
                    self._unwrap(start)
                self.output += (terms.only_if(self.frame.guard, each) for each in lines)
                self._run(ast.Say(statement.place, []))
            case ast.Say():
                if statement.parts or self.frame.caller is None or self._may_be_mid_line():
                    self.output.append(self.line(statement))
            case ast.Assign(name=name, value=value):
                self.assign(name, self.value(value), statement.place)
                self._unwrap(start)
            case ast.Evaluate(call=call):
                self.value(call)
                self._unwrap(start)
            case ast.Return(value=value):
                result = VOID if value is None else self.value(value)
                self.frame.results.append((self.frame.guard, result))
                self.frame.guard = FALSE
            case ast.Branching() | ast.Sequence():
                self._branch(statement)
            case ast.Weave(body=body):
                self.run(body)

    def _may_be_mid_line(self) -> bool:
        frame = self.frame
        while frame.closed < len(self.output) and not self.output[frame.closed].value.is_open:
            frame.closed += 1
        return frame.closed < len(self.output)

    def _unwrap(self, start: int) -> None:
        """Where what one call says needs no trimming, each of its lines can be a passage."""
        if len(self.output) != start + 1:
            return
        when, said = self.output[-1].parts
        if not any(each.value.needs_trim for each in said.parts):
            self.output.pop()
            self.output += (terms.only_if(when, each) for each in said.parts)

    def _branch(self, block: ast.Branching | ast.Sequence) -> None:
        frame, small = self.frame, self.ledger.small
        before, going_on, returned = frame.guard, [], len(frame.results)
        for test, body in self.tests(block):
            otherwise = small(every(frame.guard, negated(test)))
            frame.guard = small(every(frame.guard, test))
            self.run(body)
            going_on.append(frame.guard)
            frame.guard = otherwise
            if otherwise is FALSE:
                break
        frame.guard = before if len(frame.results) == returned else small(terms.some(*going_on, frame.guard))

    def _template(self, parts: list[ast.Part], draft: _Draft) -> str:
        return "".join([self._piece(part, draft) for part in parts])

    def _piece(self, part: ast.Part, draft: _Draft) -> str:
        match part:
            case ast.Words(text=words):
                draft.has_words |= bool(words.strip())
                if part not in draft.firm:
                    return escaped(words)
                if words.strip():
                    return escaped(words.rstrip(" \t")) + "\\ "
                # A tag shields the space before it, except in a choice's text, from which ink lifts tags at once.
                return f"{{{draft.name('space', constant(self._in_label))}: |\\ }}"
            case ast.Tag(parts=parts):
                had_words = draft.has_words
                tag = self._template(parts, draft).strip()
                draft.tags.append(f"{{{draft.name('tag', draft.within)}:{tag}}}" if draft.depth else tag)
                draft.has_words = had_words
                return ""
            case ast.Print(value=expression):
                said, value = self._heard(expression)
                whole = terms.text([*said, *operators.lines_of(value, self.ledger)]) if said else value
                draft.printed[part] = whole
                return f"{{{draft.name(_wish(expression, 'value'), operators.printed(whole, self.ledger))}}}"
            case ast.Either(test=expression, options=options):
                said, value = self._heard(expression)
                aside = f"{{{draft.name('said', terms.text(said))}}}" if self.scope.may_print(expression) else ""
                test = self.ledger.truth(value)
                name = draft.name(_wish(expression, "if"), test)
                return aside + self._options(name, options, [test, negated(test)], draft)
            case ast.Vary(options=options):
                index = position(part, self.ledger, self.when)
                tests = [compared("equals", index, constant(number)) for number in range(len(options))]
                return self._options(draft.name("time", index), options, tests, draft)
        return "<>"

    def _options(self, name: str, options: list[list[ast.Part]], tests: list[Term], draft: _Draft) -> str:
        texts = []
        for option, test in zip(options, tests, strict=False):
            with self._only_if(test, draft), self.deeper(self.ledger.place):
                texts.append(self._template(option, draft))
        return f"{{{name}:{'|'.join(texts)}}}"

    @contextmanager
    def _only_if(self, test: Term, draft: _Draft) -> Iterator[None]:
        before = self.frame.guard, draft.within, draft.depth
        self.frame.guard, draft.within, draft.depth = every(before[0], test), every(before[1], test), before[2] + 1
        yield
        self.frame.guard, draft.within, draft.depth = before

    def _heard(self, expression: ast.Expression) -> tuple[list[Term], Term]:
        """What working out an expression says, and its value."""
        outside, self.output = self.output, []
        value = self.value(expression)
        said, self.output = self.output, outside
        return said, value


def _last_words(parts: list[ast.Part], *, before_tag: bool = False) -> Iterator[tuple[ast.Words, bool]]:
    """The runs of words that a line may end in, and whether ink keeps each whole: it trims only runs that are blank."""
    for part in reversed(parts):
        before_tag |= isinstance(part, ast.Tag)
        if isinstance(part, ast.Either | ast.Vary):
            for option in part.options:
                yield from _last_words(option, before_tag=before_tag)
        elif isinstance(part, ast.Words):
            yield part, before_tag or bool(part.text.strip())
        if _is_solid(part):
            return


def _is_solid(part: ast.Part) -> bool:
    if isinstance(part, ast.Print):
        return not isinstance(part.value, ast.Call)
    return isinstance(part, ast.Words) and bool(part.text.strip())


def _wish(expression: ast.Expression, fallback: str) -> str:
    """A placeholder's name, taken from the source so that it tells a translator what it stands for."""
    name = expression.path[-1] if isinstance(expression, ast.Name) else ""
    name = expression.name if isinstance(expression, ast.Call) else name
    return name if _PLACEHOLDER.fullmatch(name) else fallback
