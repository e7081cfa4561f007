"""Warns where ink groups an expression otherwise than arithmetic or most languages do, and the result can differ."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeGuard

from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.directives import Directives
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.ink.syntax import typed
from fateline.kinds.story.ink.tag_values import starting_value

_PRODUCTS = ("*", "/", "%")
"""In the order in which ink binds them, loosest first. In arithmetic they are equals."""
_LOGIC = ("&&", "||")
_EQUALITIES = ("==", "!=")
_ORDERINGS = ("<", "<=", ">", ">=")
_MEMBERSHIPS = ("?", "!?")
_ABOVE_LOGIC = (*_EQUALITIES, *_ORDERINGS, *_MEMBERSHIPS, "^", "+", "-", *_PRODUCTS)


def warn_of_grouping(source: Source, tags: Directives) -> None:
    tagged = (*tags.assertions, *tags.achievements.values(), *tags.midgame, *tags.shown.values())
    conditions = [each.condition for each in tagged]
    grouping = _Grouping(source)
    for node in (*(node for _, node in source.everything()), *ast.walk(conditions)):
        if isinstance(node, ast.Operation) and node.span is not None and len(node.operands) == 2:
            for in_ink, usual in grouping.readings(node):
                message = f"ink reads {quoted(_inner(node))} as {quoted(in_ink)}. Add those brackets if you mean that"
                source.warn("ink_grouping", node.place, f"{message}, or else write {quoted(usual)}.")


class _Grouping:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._in_a_run: set[ast.Operation] = set()
        self._under_not: set[ast.Operation] = set()

    def readings(self, node: ast.Operation) -> Iterator[tuple[str, str]]:
        """How ink reads it and how it was probably meant, if those differ. Outer operations have to come first."""
        left, right = node.operands
        if node.operator in _ABOVE_LOGIC and node not in self._under_not:
            yield from self._negation(node)
        if node.operator in _PRODUCTS and node not in self._in_a_run:
            yield from self._product(node)
        elif node.operator in _LOGIC and node not in self._in_a_run:
            yield from self._logic(node)
        elif node.operator in _ORDERINGS and _is_bare(left, (*_EQUALITIES, *_ORDERINGS)):
            first, middle = map(typed, left.operands)
            last = f"{middle} {_sign(node)} {typed(right)}"
            usual = f"{typed(left)} and {last}" if left.operator in _ORDERINGS else f"{first} {_sign(left)} ({last})"
            yield f"({typed(left)}) {_sign(node)} {typed(right)}", usual
        elif node.operator == "+" and _is_bare(right, ("-",)) and self._is_list(right.operands[1]):
            added = typed(_first_bare(right, ("-",)).operands[0])
            rest = typed(right).removeprefix(added)
            yield f"{typed(left)} + ({typed(right)})", f"({typed(left)} + {added}){rest}"

    def _run(self, node: ast.Operation, operators: tuple[str, ...]) -> tuple[str, list[tuple[ast.Operation, str]]]:
        """Operands that these operators join without brackets: the first, and each other after its operation."""
        operands: list[str] = []
        operations: list[ast.Operation] = []
        waiting: list[tuple[ast.Expression, bool]] = [(node, False)]
        while waiting:
            each, is_open = waiting.pop()
            if isinstance(each, ast.Operation) and is_open:
                operations.append(each)
            elif isinstance(each, ast.Operation) and (each is node or _is_bare(each, operators)):
                waiting += [(each.operands[1], False), (each, True), (each.operands[0], False)]
            else:
                operands.append(typed(each))
        self._in_a_run.update(operations)
        return operands[0], list(zip(operations, operands[1:], strict=True))

    def _product(self, node: ast.Operation) -> Iterator[tuple[str, str]]:
        usual, rest = self._run(node, _PRODUCTS)
        if not any(self._matters(operation) for operation, _ in rest):
            return
        before = rest[0][0].operator
        for operation, operand in rest:
            is_tighter = _PRODUCTS.index(operation.operator) > _PRODUCTS.index(before)
            usual, before = f"{f'({usual})' if is_tighter else usual} {_sign(operation)} {operand}", operation.operator
        yield _bracketed_product(node), usual

    def _matters(self, operation: ast.Operation) -> bool:
        """Whether working out its right side first can change the result."""
        left, right = operation.operands
        if not _is_bare(right, _PRODUCTS):
            return False
        if operation.operator == "*" and isinstance(left, ast.Literal) and left.value == 1:
            return False
        first = _first_bare(right, _PRODUCTS)
        if first.operator == "%":
            return True
        match right.operands:
            case [ast.Literal(value=top), ast.Literal(value=bottom)] if bottom and not top % bottom:
                return False
        return not any(map(self._is_float, first.operands))

    def _logic(self, node: ast.Operation) -> Iterator[tuple[str, str]]:
        in_ink, rest = self._run(node, _LOGIC)
        if ("||", "&&") not in pairwise(operation.operator for operation, _ in rest):
            return
        alternatives, signs, before = [[in_ink]], [""], "&&"
        for operation, operand in rest:
            is_turn, before = (before, operation.operator) == ("||", "&&"), operation.operator
            in_ink = f"{f'({in_ink})' if is_turn else in_ink} {_sign(operation)} {operand}"
            if operation.operator == "||":
                alternatives.append([operand])
                signs.append(f" {_sign(operation)} ")
            else:
                alternatives[-1] += [_sign(operation), operand]
        texts = (f"({' '.join(each)})" if len(each) > 1 else each[0] for each in alternatives)
        yield in_ink, "".join(sign + text for sign, text in zip(signs, texts, strict=True))

    def _negation(self, node: ast.Operation) -> Iterator[tuple[str, str]]:
        """`not` takes only the next operand. So does `!` in most languages, but a list is never meant by it."""
        first = node.operands[0]
        nearest = node
        while _is_bare(first, _ABOVE_LOGIC):
            self._under_not.add(first)
            nearest, first = first, first.operands[0]
        if not isinstance(first, ast.Operation) or first.operator != "!" or first.is_bracketed:
            return
        negated, text = first.operands[0], typed(first)
        is_word = text.startswith("not")
        if typed(negated).startswith("(") or not (is_word or nearest.operator in _MEMBERSHIPS):
            return
        if nearest is node and node.operator in _EQUALITIES:
            other = node.operands[1]
            is_zero = isinstance(other, ast.Literal) and not other.value
            if is_zero or (self._is_truth(negated) and self._is_truth(other)):
                return
        rest = _inner(node).removeprefix(text)
        yield f"({text}){rest}", f"{'not ' if is_word else '!'}({typed(negated)}{rest})"

    def _is_float(self, node: ast.Expression) -> bool:
        if isinstance(node, ast.Call):
            return node.name == "FLOAT"
        if isinstance(node, ast.Operation):
            return node.operator in ("+", "-", *_PRODUCTS) and any(map(self._is_float, _operands_of(node)))
        return isinstance(starting_value(node, self._source), float)

    def _is_truth(self, node: ast.Expression) -> bool:
        if isinstance(node, ast.Operation):
            return node.operator in ("!", *_LOGIC, *_EQUALITIES, *_ORDERINGS, *_MEMBERSHIPS)
        return isinstance(starting_value(node, self._source), bool)

    def _is_list(self, node: ast.Expression) -> bool:
        """Of numbers, `a + (b - c)` is `(a + b) - c`. Of lists it is not, since `c` stays in `a`."""
        source, names = self._source, node.names if isinstance(node, ast.Items) else [node]
        paths = [each.path for each in names if isinstance(each, ast.Name)]
        return any(path[0] in source.lists or path[0] in source.lists_with for path in paths)


def _is_bare(node: ast.Expression, operators: tuple[str, ...]) -> TypeGuard[ast.Operation]:
    """Whether it is two operands with one of these between them, typed without brackets."""
    is_binary = isinstance(node, ast.Operation) and len(node.operands) == 2 and node.operator in operators
    return is_binary and not node.is_bracketed


def _operands_of(node: ast.Operation) -> list[ast.Expression]:
    first, chain = ast.chain_of(node)
    return [first, *(operand for each in chain for operand in each.operands[1:])]


def _first_bare(node: ast.Operation, operators: tuple[str, ...]) -> ast.Operation:
    """The leftmost operation of a run of these operators."""
    while _is_bare(left := node.operands[0], operators):
        node = left
    return node


def _sign(node: ast.Operation) -> str:
    """Its operator as it was typed."""
    left, right = (each.span for each in node.operands)
    return left.text[left.end : right.start].strip() if left and right else node.operator


def _inner(node: ast.Operation) -> str:
    """As it was typed, without the brackets around it."""
    left, right = (each.span for each in node.operands)
    return left.text[left.start : right.end].strip() if left and right else typed(node)


def _bracketed_product(node: ast.Operation) -> str:
    """With brackets around each right side that ink works out first."""
    pieces = []
    while True:
        left, right = node.operands
        pieces += [f"({_bracketed_product(right)})" if _is_bare(right, _PRODUCTS) else typed(right), _sign(node)]
        if not _is_bare(left, _PRODUCTS):
            return " ".join([typed(left), *reversed(pieces)])
        node = left
