"""Lowers a knot, a stitch or a function: its weave, diverts and conditionals become blocks and the ways between."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import TypeAlias

from fateline.core.canonical import Json
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.dead_text import DeadText
from fateline.kinds.story.ink.directives import Directives
from fateline.kinds.story.ink.lowering_text import TextLowering
from fateline.kinds.story.ink.lowering_values import holder_of
from fateline.kinds.story.ink.names import Names
from fateline.kinds.story.ink.scopes import Constant, Spot, Variable
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.ink.writing import Block, Typed, Writer
from fateline.kinds.story.looks import when_unclickable
from fateline.kinds.story.rules.program.model import ECHOED, SUBJECT
from fateline.kinds.story.rules.program.values import Target

_STOPS = {("END",): "end", ("DONE",): "wait"}
_UNSEEN = (ast.Declare, ast.DeclareList, ast.External, ast.Include)
_MOST_CONDITIONS = 8


Heads: TypeAlias = Mapping[ast.Node, ast.Gather | ast.Weave]


def gather_heads(source: Source) -> Heads:
    """For a gather or a weave, the gather or weave that it directly follows or opens."""
    heads: dict[ast.Node, ast.Gather | ast.Weave] = {}

    def note(body: list[ast.Statement], head: ast.Gather | ast.Weave | None) -> None:
        for statement in body:
            if isinstance(statement, ast.Gather | ast.Weave) and head is not None:
                heads[statement] = head
            if isinstance(statement, ast.Choice | ast.Weave):
                note(statement.body, statement if isinstance(statement, ast.Weave) else None)
            if not isinstance(statement, _UNSEEN):
                head = statement if isinstance(statement, ast.Gather) else None

    for flow in source.flows:
        note(flow.body, None)
    return heads


class Lowering(TextLowering):
    def __init__(self, names: Names, tags: Directives, heads: Heads, flow: ast.Flow, writer: Writer) -> None:
        """Faults go to the source's."""
        super().__init__(names, flow, writer)
        self._tags, self._heads = tags, heads
        self._last_place = flow.place
        self._weaves: list[ast.Weave] = []
        self._dead_text = DeadText(self.source, writer)

    def lower(self) -> None:
        flow = self.flow
        self._body(flow.body, None)
        first = next(iter(flow.children.values()), None)
        if first and not first.parameters and all(isinstance(each, (ast.Directive, *_UNSEEN)) for each in flow.body):
            self.writer.leave(flow.place, "jump", self.writer.short(first.id))
        self._run_out()
        self._dead_text.warn()

    def _run_out(self) -> None:
        self.writer.leave(self._last_place, "return" if self.flow.is_function else "wait")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ast.InkError as error:
            self.source.faults.add(error.code, error.place, error.message)

    def _body(self, body: list[ast.Statement], loose: Block | None, *, is_file: bool = False) -> None:
        """Lower one level of weave, and stand where the story falls out of it.

        Loose ends lead to `loose`, but the last gather of an included file runs on into what follows the INCLUDE.
        """
        writer = self.writer
        gathers = [writer.new_block(is_named=bool(s.label)) for s in body if isinstance(s, ast.Gather)][::-1]
        is_loose, has_choices, fall = True, False, None
        for statement in body:
            inner = gathers[-1] if gathers else loose
            if isinstance(statement, ast.Gather):
                entry = gathers.pop()
                if not has_choices:
                    writer.enter(entry)
                elif fall is None:
                    # The way past the choices leaves this weave; what follows is reached only through them.
                    fall = writer.block
                else:
                    self._run_out()
                writer.block, is_loose, has_choices = entry, True, False
                writer.labels.update({statement.label: entry} if statement.label else {})
            elif isinstance(statement, ast.Choice):
                self._choice(statement, inner)
                is_loose, has_choices = False, True
            elif isinstance(statement, ast.Weave):
                self._weaves.append(statement)
                self._body(statement.body, inner, is_file=statement.is_file)
                self._weaves.pop()
                is_loose = False
            elif not isinstance(statement, _UNSEEN):
                self._last_place = statement.place
                with self._reporting():
                    self._statement(statement)
        if is_loose and loose is not None and not is_file:
            writer.go(loose)
        if fall is not None:
            self._run_out()
            writer.block = fall

    def _choice(self, choice: ast.Choice, loose: Block | None) -> None:
        writer, label, tests = self.writer, None, []
        body = writer.new_block(is_named=True)
        typed: Typed = {}
        with self._reporting():
            if choice.shown:
                label, typed = self.wording(choice.shown, choice.conditions, is_label=True)
            tests = self.arguments(choice.conditions)
        if choice.conditions:
            typed[()] = ast.joined(choice.conditions, "and", ("||",))
        while len(tests) > _MOST_CONDITIONS:
            tests[:_MOST_CONDITIONS] = [self.kept(_all(tests[:_MOST_CONDITIONS]), choice.place)]
        reason, asks = self._tags.of_choice(choice)
        locked = reason and reason.text and writer.key(f"locked.{choice.id}", reason.text, reason.place)
        name, test, past = choice.label, _all(tests), None
        if (clickable := _clickable(label, typed)) is not True:
            if locked is None and tests:
                past = writer.new_block()
                writer.emit(choice.place, "unless", test, past, typed={(): typed.pop(())})
            test, locked = clickable if past or not tests else ["&&", test, clickable], locked or ""
        optional = [(not choice.is_sticky, True), (test, True), (name, None), (locked, None), (asks, None)]
        while optional and optional[-1][0] is optional[-1][1]:
            optional.pop()
        given = (value for value, _ in optional)
        if choice.echoed is not None:
            typed[ECHOED,] = choice.echoed
        writer.emit(choice.place, "offer", writer.short(choice.id), body, label, *given, typed=typed)
        if past is not None:
            writer.enter(past)
        outside, writer.block = writer.block, body
        if clickable is False:
            writer.emit(choice.place, "note", "unreachable")
        self._body([*(each for each in choice.directives if each.word not in ("locked", "input")), *choice.body], loose)
        if clickable is False:
            writer.go(body)  # Nobody comes here, so its author need not say what follows.
        self._run_out()
        writer.block, self._last_place = outside, choice.place

    def _statement(self, statement: ast.Statement) -> None:
        writer, place = self.writer, statement.place
        match statement:
            case ast.Say(parts=[ast.Print(value=ast.Call() as call)]):
                wording = {"text": "{value}", "args": {"value": self.call(call)}}
                writer.emit(place, "say", wording | ({} if statement.ends_line else {"open": True}))
            case ast.Say(parts=[]):
                if statement.ends_line and not self._has_just_ended_a_line():
                    writer.emit(place, "say")
            case ast.Say():
                if statement.id:
                    self._dead_text.add(statement)
                line, typed = self.wording(statement)
                writer.emit(place, "say", line, typed=typed)
            case ast.Assign():
                writer.emit(place, "set", self._holder(statement), self.value(statement.value))
            case ast.Evaluate(call=call):
                self.kept(self.call(call, is_used=False), place)
            case ast.Return(value=value):
                writer.leave(place, "return", *([] if value is None else [self.value(value)]))
            case ast.Branching():
                self._branching(statement)
            case ast.Sequence():
                self._sequence(statement)
            case ast.Divert() | ast.TunnelReturn():
                self._leave(statement)
            case ast.Directive():
                self._directive(statement)

    def _directive(self, directive: ast.Directive) -> None:
        if directive in self._tags.earns:
            self.writer.emit(directive.place, "earn", self._tags.earns[directive])
        if note := self._tags.notes.get(directive):
            self.writer.emit(directive.place, "note", *note)
            if note == ("unreachable",):
                self._dead_text.add(directive)
        for index, tag in enumerate(self._tags.assertions if directive.word == "assert" else ()):
            if tag.directive is directive and not directive.in_header and not tag.parts["ending"]:
                self.writer.emit(directive.place, "mark", index)

    def _sequence(self, sequence: ast.Sequence) -> None:
        writer = self.writer
        blocks, join = tuple(writer.new_block() for _ in sequence.options), writer.new_block()
        writer.emit(sequence.place, "pick", self.position(sequence), blocks)
        for block, option in zip(blocks, sequence.options, strict=True):
            writer.block.then, writer.block = join, block
            self._body(option, None)
        writer.enter(join)

    def _has_just_ended_a_line(self) -> bool:
        last = next((each for each in reversed(self.writer.block.instructions) if each.name != "note"), None)
        return last is not None and (last.name, last.fields) == ("say", ())

    def _holder(self, assign: ast.Assign) -> Json:
        name = assign.name
        if (holder := ["new", name] if assign.declares else self.variable(name)) is not None:
            return holder
        if name in self.names.constants:
            raise ast.invalid(assign.name_place, f"{quoted(name)} is a CONST, so it cannot change.")
        raise self.names.unknown("variable", name, self.flow, assign.name_place)

    def _branching(self, block: ast.Branching) -> None:
        writer, join = self.writer, self.writer.new_block()
        subject = None if block.subject is None else self.value(block.subject)
        if self.names.calls_in([each.test for each in block.branches]) or not _is_plain(subject):
            subject = self.kept(subject, block.place)
        for branch in block.branches:
            otherwise = writer.new_block()
            if branch.test is not None:
                with self._reporting():
                    test, whole = self.value(branch.test), branch.test
                    if block.subject is not None:
                        test, whole = ["==", subject, test], ast.Operation(whole.place, "==", [block.subject, whole])
                    typed: Typed = {(): ast.typed(whole)}
                    if block.subject is not None and branch is block.branches[0]:
                        typed[SUBJECT,] = block.subject.place
                    writer.emit(branch.place, "unless", test, otherwise, typed=typed)
            self._body(branch.body, None)
            writer.block.then, writer.block = join, otherwise
        writer.enter(join)

    def _leave(self, statement: ast.Divert | ast.TunnelReturn) -> None:
        writer, place = self.writer, statement.place
        divert = statement if isinstance(statement, ast.Divert) else statement.onward
        if self.flow.is_function:
            writer.leave(place, "return")
        elif divert is None:
            writer.leave(place, "leave")
        elif divert.path in _STOPS:
            writer.leave(place, _STOPS[divert.path], divert.ending or self.flow.id or "end")
        elif divert is not statement:
            writer.leave(place, "leave", *self._way(divert, by_value=True))
        elif divert.is_tunnel:
            writer.emit(place, "tunnel", writer.short(divert.id), *self._way(divert))
        elif divert.is_thread:
            writer.emit(place, "fork", *self._way(divert))
        else:
            writer.leave(place, "jump", *self._way(divert))

    def _way(self, divert: ast.Divert, *, by_value: bool = False) -> list[Json]:
        """Where a divert leads and, if it has any, its arguments."""
        found, place = self.source.destination(divert.path, self.flow), divert.name_place
        refs: list[bool] = []
        if isinstance(found, Variable):
            target: Json = holder_of(found)
        elif isinstance(found, Constant) and isinstance(self.names.constants[found.name], Target):
            target = self.value(ast.Name(place, (found.name,)))
        else:
            spot = self.source.require(divert.path, self.flow, place)
            if spot.flow.is_function:
                raise ast.invalid(place, f"{quoted(spot.flow.name)} is a function. Call it: ~ {spot.flow.name}()")
            parameters = {} if spot.point else spot.flow.parameters
            self.check_arguments(".".join(divert.path), list(parameters), len(divert.arguments), place)
            if isinstance(spot.point, ast.Gather) and not by_value:
                spot = Spot(spot.flow, self._first_counted(spot.point))
            target, refs = self.writer.short(spot.id), list(parameters.values())
        arguments = self.arguments(divert.arguments, refs)
        return [target, arguments] if arguments else [target]

    def _first_counted(self, gather: ast.Gather) -> ast.Gather:
        """A jump to a gather also visits those that it directly follows, as far as the weave that the jump is in."""
        head = self._heads.get(gather)
        while head is not None and head not in self._weaves:
            gather = head if isinstance(head, ast.Gather) and head.label else gather
            head = self._heads.get(head)
        return gather


def _all(tests: list[Json]) -> Json:
    return reduce(lambda left, right: ["&&", left, right], tests) if tests else True


def _clickable(label: Json, typed: Typed) -> Json:
    """The test that no tag makes a choice unclickable. Among its arguments, `typed` has the conditions."""

    def takes(name: str, index: int) -> Json:
        value = label["args"][name]
        return ["==", value, index] if (name,) not in typed else ["!", value] if index else value

    ways = when_unclickable(label.get("tags", [])) if isinstance(label, dict) else []
    return all(ways) and _all([["!", _all([takes(*pick) for pick in picks])] for picks in ways])


def _is_plain(value: Json) -> bool:
    return not isinstance(value, list) or value[0] in ("var", "temp")
