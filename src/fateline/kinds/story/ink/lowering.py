"""From syntax to blocks: weave, diverts and conditionals become explicit ways from one block to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from fateline.authoring.source import SourcePosition
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink import terms
from fateline.kinds.story.ink.blocks import Block, Branch, Call, Ending, Offer, Return, Step, Stop, Way, Write
from fateline.kinds.story.ink.directives import Directives
from fateline.kinds.story.ink.evaluator import Evaluator
from fateline.kinds.story.ink.expressions import DIVERT_ADVICE
from fateline.kinds.story.ink.program import Spot, qualified
from fateline.kinds.story.ink.scope import Scope
from fateline.kinds.story.ink.terms import FALSE, TRUE, ZERO, Term, compared, constant, every, negated
from fateline.kinds.story.ink.variables import temporary

_FEW = 16
_STEERS = (ast.Divert, ast.TunnelReturn, ast.Choice, ast.Assign, ast.Evaluate, ast.Directive)


@dataclass(frozen=True)
class _Context:
    loose: Block | None = None
    """The gather that loose ends lead to."""
    ending: ast.Directive | None = None


class Lowering:
    """One pass over the story. Its faults count only if it learnt nothing new of the variables."""

    def __init__(self, scope: Scope, directives: Directives) -> None:
        self.scope = scope
        self.directives = directives
        self.errors: list[ast.InkError] = []
        self.pinned: dict[ast.Directive, Block] = {}
        self.unused_endings: dict[ast.Directive, None] = {}
        self.unreachable: list[SourcePosition] = []
        self._program = scope.program
        self._entries: dict[ast.Node, Block] = {}
        self._flow = self._program.root
        self._anchor = ""
        self._heading: str | None = None
        self._bare_gather: Block | None = None
        self._block = self._new(self._flow.place)
        self.roots = [self._lower(flow) for flow in self._program.flows if not flow.is_function]

    def entering(self, origin: ast.Flow, spot: Spot, place: SourcePosition) -> list[Step]:
        evaluator = Evaluator(self.scope, origin, place)
        _count_entries(evaluator, origin, spot)
        return evaluator.steps()

    def _lower(self, flow: ast.Flow) -> Block:
        self._flow, self._anchor, self._heading = flow, flow.id, flow.id or None
        self._block = entry = self._entry(Spot(flow))
        self._bare_gather = None
        self._body(flow.body, _Context())
        first = next(iter(flow.children.values()), None)
        if first and not first.parameters and all(isinstance(s, ast.Directive | ast.Declare) for s in flow.body):
            self._block.steps += self.entering(flow, Spot(first), flow.place)
            self._block.go(self._entry(Spot(first)))
        return entry

    def _new(self, place: SourcePosition) -> Block:
        return Block(self._flow, place, self._anchor, Stop(place))

    def _entry(self, spot: Spot) -> Block:
        node = spot.point or spot.flow
        if node not in self._entries:
            is_named = not isinstance(node, ast.Gather) or node.label is not None
            anchor = spot.id.removeprefix("choice/") if is_named else spot.flow.id
            self._entries[node] = Block(spot.flow, node.place, anchor, Stop(node.place))
        return self._entries[node]

    @contextmanager
    def _evaluating(self, place: SourcePosition) -> Iterator[Evaluator]:
        try:
            yield Evaluator(self.scope, self._flow, place)
        except ast.InkError as error:
            if error.code == "ink_too_large":
                raise
            self.errors.append(error)

    def _body(self, body: list[ast.Statement], context: _Context) -> None:
        """Lower one level of weave, and stand at the block in which the story falls out of it."""
        gathers = [self._entry(Spot(self._flow, each)) for each in reversed(body) if isinstance(each, ast.Gather)]
        is_loose, has_choices, fall = True, False, None
        for previous, statement in zip([None, *body], body, strict=False):
            inner = replace(context, loose=gathers[-1]) if gathers else context
            if isinstance(statement, ast.Gather):
                if has_choices and fall is None:
                    # The way past the choices leaves this weave; what follows is reached only through them.
                    fall = self._block
                self._gather(statement, gathers.pop(), is_entered=not has_choices)
                is_loose, has_choices = True, False
            elif isinstance(statement, ast.Choice):
                self._choice(statement, inner, TRUE)
                is_loose, has_choices = False, True
            elif isinstance(statement, ast.Weave):
                self._body(statement.body, inner)
                is_loose = False
            elif isinstance(statement, ast.Directive) and statement.word == "ending":
                context = replace(context, ending=statement)
                self.unused_endings[statement] = None
            else:
                self._note_if_skipped(previous, statement)
                self._statement(statement, context)
        if is_loose and context.loose is not None:
            self._block.go(context.loose)
            self._block = self._new(self._block.place)
        self._block = fall or self._block
        self._bare_gather = None

    def _note_if_skipped(self, previous: ast.Statement | None, statement: ast.Statement) -> None:
        is_left = isinstance(previous, ast.TunnelReturn) or (
            isinstance(previous, ast.Divert) and not previous.is_tunnel
        )
        if is_left and isinstance(statement, ast.Say) and statement.id:
            self.unreachable.append(statement.place)

    def _gather(self, gather: ast.Gather, entry: Block, *, is_entered: bool) -> None:
        if is_entered and self._bare_gather is not None:
            # Ink counts a visit to a gather when it jumps to the one that directly follows it.
            entry.go(self._bare_gather)
        else:
            if is_entered:
                self._block.go(entry)
            self._block = self._bare_gather = entry
        self._heading = self._heading if is_entered else None
        if gather.label is not None:
            self._anchor = self._heading = qualified(self._flow, gather.label)
            with self._evaluating(gather.place) as evaluator:
                evaluator.visit(Spot(self._flow, gather))
                self._block.steps += evaluator.steps()

    def _choice(self, choice: ast.Choice, context: _Context, guard: Term) -> None:
        spot, self._bare_gather = Spot(self._flow, choice), None
        body, after = self._entry(spot), self._new(choice.place)
        with self._evaluating(choice.place) as evaluator:
            evaluator.frame.guard = guard
            label = None if choice.shown is None else evaluator.label(choice.shown)
            holds = every(*map(evaluator.test, choice.conditions))
            unused = TRUE if choice.is_sticky else compared("equals", evaluator.count(spot), ZERO)
            offer = Offer(choice, self._flow, body, after, every(guard, unused, holds), heading=self._heading)
            offer.label = label and terms.line(label.value, TRUE, label.parts[1:])
            offer.reason, offer.asks = self.directives.of_choice(choice)
            if offer.reason is not None:
                offer.shown, offer.allowed = every(guard, unused), holds
            writes = self._before_exit(evaluator)
            offer.leaves = {write.name: write.value for write in writes if isinstance(write, Write)}
            after.steps += writes
            self._block.exit = offer
        outside = self._anchor, self._heading
        self._block, self._anchor, self._heading = body, choice.id, None
        if choice.label is not None or not choice.is_sticky:
            with self._evaluating(choice.place) as evaluator:
                evaluator.visit(spot)
                body.steps += evaluator.steps()
        passed = [each for each in choice.directives if each.word not in ("locked", "input")]
        self._body([*passed, *choice.body], context)
        self._block, self._bare_gather = after, None
        self._anchor, self._heading = outside

    def _before_exit(self, evaluator: Evaluator) -> list[Step]:
        """An exit's terms read the state from before the statement, so its writes are returned, to follow the exit."""
        writes = evaluator.ledger.settle()
        self._block.steps += [*evaluator.ledger.first, *evaluator.said()]
        return [*writes, *evaluator.ledger.tidy()]

    def _statement(self, statement: ast.Statement, context: _Context) -> None:
        if isinstance(statement, ast.Declare | ast.Include):
            return
        self._bare_gather = None
        if isinstance(statement, ast.Branching) and _only_offers(statement):
            self._guarded_choices(statement, replace(context, loose=None), TRUE)
        elif isinstance(statement, ast.Branching | ast.Sequence) and _steers(statement):
            self._branch(statement, replace(context, loose=None))
        elif isinstance(statement, ast.Divert | ast.TunnelReturn):
            after = self._new(statement.place)
            with self._evaluating(statement.place) as evaluator:
                self._leave(statement, after, evaluator, context)
                self._block.steps += evaluator.steps()
            self._block = after
        elif isinstance(statement, ast.Directive):
            self._directive(statement)
        else:
            with self._evaluating(statement.place) as evaluator:
                evaluator.run([statement])
                self._block.steps += evaluator.steps()
            if isinstance(self._block.exit, Stop):
                self._block.exit.place = statement.place

    def _directive(self, directive: ast.Directive) -> None:
        if directive.word == "assert" and not directive.in_header:
            pinned = self.pinned[directive] = self._new(directive.place)
            pinned.is_pinned = True
            self._block.go(pinned)
            self._block = pinned
        elif (flag := self.directives.flags.get(directive)) is not None:
            with self._evaluating(directive.place) as evaluator:
                evaluator.ledger.put(flag, TRUE)
                self._block.steps += evaluator.steps()

    def _guarded_choices(self, block: ast.Branching, context: _Context, guard: Term) -> None:
        """Choices in a conditional simply gain its test, so that their menu can be worked out from any saved state."""
        with self._evaluating(block.place) as evaluator:
            evaluator.ledger.may_spill = False
            for test, body in evaluator.tests(block):
                for statement in body:
                    if isinstance(statement, ast.Choice):
                        self._choice(statement, context, every(guard, test))
                    elif isinstance(statement, ast.Branching):
                        self._guarded_choices(statement, context, every(guard, test))
                    elif (when := every(guard, test)) is not FALSE:
                        self._block.steps.append(terms.line(terms.Wording(statement.place), when))
                guard = every(guard, negated(test))

    def _branch(self, block: ast.Branching | ast.Sequence, context: _Context) -> None:
        with self._evaluating(block.place) as evaluator:
            options, is_pure = [], _is_pure(block)
            for test, body in evaluator.tests(block):
                options.append((test, body))
                if not is_pure:
                    evaluator.frame.guard = evaluator.ledger.small(every(evaluator.frame.guard, negated(test)))
            fork, join, writes, ways = self._block, self._new(block.place), self._before_exit(evaluator), []
            for test, body in [*options, (TRUE, [])]:
                self._block = self._new(body[0].place if body else block.place)
                self._block.steps += writes
                ways.append(Way(self._block, test, self._block.place))
                self._body(body, context)
                self._block.go(join)
            fork.exit, self._block = Branch(possible(ways)), join

    def _leave(
        self, divert: ast.Divert | ast.TunnelReturn, after: Block, evaluator: Evaluator, context: _Context
    ) -> None:
        if isinstance(divert, ast.TunnelReturn):
            onward = None if divert.onward is None else self._arrange(divert.onward, evaluator)
            self._block.exit = Return(divert.place, None if onward is None else (onward, self._entry(onward)))
        elif divert.path in (("END",), ("DONE",)):
            ending = Ending(self._flow.id or "end", divert.place)
            if context.ending is not None:
                self.unused_endings.pop(context.ending, None)
                ending = self.directives.endings[context.ending]
            self._block.exit = Stop(divert.place, ending, drops_choices=divert.path == ("END",))
        else:
            spot = self._arrange(divert, evaluator)
            _count_entries(evaluator, self._flow, spot)
            if divert.is_tunnel:
                self._block.exit = Call(divert, self._entry(spot), after)
            else:
                self._block.go(self._entry(spot))

    def _arrange(self, divert: ast.Divert, evaluator: Evaluator) -> Spot:
        """Find where a divert leads, and hand over its arguments."""
        if divert.path in (("END",), ("DONE",)):
            raise ast.unsupported(f"->-> {divert.path[0]}", divert.place, f"Write -> {divert.path[0]}.")
        if self._program.find(divert.path, self._flow) is None and evaluator.locate(divert.path[0], divert.place):
            raise ast.unsupported("divert variables", divert.place, DIVERT_ADVICE)
        spot = self._program.require(divert.path, self._flow, divert.place)
        if spot.flow.is_function:
            raise ast.invalid(divert.place, f"{quoted(spot.flow.name)} is a function. Call it: ~ {spot.flow.name}()")
        parameters = {} if spot.point else spot.flow.parameters
        evaluator.check_arguments(".".join(divert.path), parameters, len(divert.arguments), divert.place)
        values = {}
        for (name, is_ref), argument in zip(parameters.items(), divert.arguments, strict=True):
            holder = temporary(spot.flow.id, name)
            values[holder] = self._pointer(holder, argument, evaluator) if is_ref else evaluator.value(argument)
        for holder, value in values.items():
            evaluator.ledger.put(holder, value)
        return spot

    def _pointer(self, holder: str, argument: ast.Expression, evaluator: Evaluator) -> Term:
        variables = self.scope.variables
        location = [(when, str(name)) for when, name in evaluator.reference(argument)]
        for _, name in location:
            if not name.endswith("/unbound"):
                variables.refer(variables.invent(holder, "string", argument.place), name)
        return terms.cases((when, constant(name)) for when, name in location)


def possible(ways: list[Way]) -> list[Way]:
    """Up to the first way that always holds, without those that never do."""
    last = next(index for index, way in enumerate(ways) if way.when is TRUE)
    return [way for way in ways[: last + 1] if way.when is not FALSE]


def _count_entries(evaluator: Evaluator, origin: ast.Flow, spot: Spot) -> None:
    """A knot or stitch is visited when it is entered from outside, at whatever point."""
    for flow in spot.flow.lineage():
        if flow not in origin.lineage():
            evaluator.visit(Spot(flow))


def _steers(block: ast.Statement) -> bool:
    return any(isinstance(node, _STEERS) for node in ast.walk([block]))


def _is_pure(block: ast.Branching | ast.Sequence) -> bool:
    """Whether its tests can be worked out without changing anything."""
    tests = [block.subject, *(each.test for each in block.branches)] if isinstance(block, ast.Branching) else []
    return not any(isinstance(node, ast.Call | ast.Vary) for node in ast.walk(tests))


def _only_offers(block: ast.Branching) -> bool:
    """Whether a conditional holds choices and nothing else, and nothing on the way can change the state."""

    def fits(statement: ast.Statement) -> bool:
        if isinstance(statement, ast.Choice):
            return not any(isinstance(node, ast.Call) for node in ast.walk([statement.shown, statement.conditions]))
        if isinstance(statement, ast.Branching):
            return _only_offers(statement)
        return isinstance(statement, ast.Say) and not statement.parts and statement.ends_line

    return len(block.branches) <= _FEW and _is_pure(block) and all(fits(s) for b in block.branches for s in b.body)
