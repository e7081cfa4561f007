"""Tunnels become plain ways: a call notes its id on a stack of variables, and a return branches on it.

Nothing is copied, so a menu in a tunnel is one node however many places call it. A call needs to keep the calls under
it only if the story can still return from them afterwards, so the stack's depth is known, or else it is recursion.
"""

from collections import defaultdict

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.blocks import Block, Branch, Call, Return, Step, Stop, Way, Write, reachable
from fateline.kinds.story.ink.lowering import Lowering
from fateline.kinds.story.ink.terms import TRUE, compared, constant
from fateline.kinds.story.ink.variables import owner_of

MAX_TUNNEL_DEPTH = 16
MAX_TUNNEL_WORK = 2_000_000
"""The blocks of every tunnel, counted once for each tunnel that can reach them."""


class Tunnels:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering
        self._variables = lowering.scope.variables
        self._blocks = reachable(lowering.roots)
        self._calls = {block: block.exit for block in self._blocks if isinstance(block.exit, Call)}
        self._returns: dict[Block, dict[Block, Return]] = defaultdict(dict)
        """From a block, the returns that can end the call that it runs in."""
        self._depths: dict[Block, int] = {}
        self._touched: dict[Block, set[str]] = {}
        self._work = 0

    def resolve(self) -> None:
        self._find_returns()
        depth = max((self._depth(call, ()) for call in self._calls.values()), default=0)
        place = self._lowering.roots[0].place
        stack = [self._variables.invent(f"return/{level}", "string", place) for level in range(depth)]
        ways: dict[Block, list[Way]] = defaultdict(list)
        for block, call in self._calls.items():
            at, empty = call.divert.place, constant("")
            self._check_temporaries(block, call)
            under = [each.term if self._returns[block] else empty for each in stack[:-1]]
            pushed = zip(stack, [constant(call.divert.id), *under], strict=True)
            block.steps += reversed([Write(each.name, value, at) for each, value in pushed])
            above = [each.term if self._returns[block] else empty for each in stack[1:]]
            popped = zip(stack, [*above, empty], strict=True)
            pop: list[Step] = [Write(each.name, value, at) for each, value in popped]
            for source, way_out in self._returns[call.tunnel].items():
                if way_out.onward is None:
                    forgotten = [name for name in sorted(self._touched[call.tunnel]) if name in self._variables]
                    steps: list[Step] = [Write(name, constant(self._variables[name].initial), at) for name in forgotten]
                else:
                    steps = self._lowering.entering(block.flow, way_out.onward[0], way_out.place)
                back = block.spawn([*pop, *steps], call.after if way_out.onward is None else way_out.onward[1])
                ways[source].append(Way(back, compared("equals", stack[0].term, constant(call.divert.id)), at))
        self._rewire(ways)

    def _rewire(self, ways: dict[Block, list[Way]]) -> None:
        uncalled = self._returns[self._lowering.roots[0]]
        for block in self._blocks:
            if isinstance(block.exit, Call):
                block.go(block.exit.tunnel)
            elif isinstance(block.exit, Return):
                nowhere = Way(Block(block.flow, block.exit.place, block.anchor, Stop(block.exit.place)))
                last = nowhere if block in uncalled or not ways[block] else ways[block].pop()._replace(when=TRUE)
                block.exit = Branch([*ways[block], last])

    def _level(self, block: Block) -> list[Block]:
        """Where the story can be next without having left the call that a block runs in."""
        if isinstance(call := block.exit, Call):
            ends = self._returns[call.tunnel].values()
            return list(dict.fromkeys(call.after if end.onward is None else end.onward[1] for end in ends))
        return [] if isinstance(block.exit, Return) else block.successors

    def _find_returns(self) -> None:
        users: dict[Block, dict[Block, None]] = defaultdict(dict)
        for block in self._blocks:
            for successor in block.successors:
                users[successor][block] = None
        waiting = {block: None for block in self._blocks if isinstance(block.exit, Return)}
        while waiting:
            block, _ = waiting.popitem()
            found = {block: block.exit} if isinstance(block.exit, Return) else {}
            for successor in self._level(block):
                users[successor][block] = None
                found |= self._returns[successor]
            self._spend(len(found), block)
            if len(found) > len(self._returns[block]):
                self._returns[block] = found
                waiting |= users[block]

    def _spend(self, work: int, block: Block) -> None:
        self._work += work
        if self._work > MAX_TUNNEL_WORK:
            raise ast.too_large(
                block.place, f"following the story's tunnels takes more than {MAX_TUNNEL_WORK:,} steps."
            )

    def _depth(self, call: Call, open_calls: tuple[Block, ...]) -> int:
        tunnel = call.tunnel
        if tunnel in open_calls:
            advice = "This tunnel can be called again before it has returned. Loop with a plain divert."
            raise ast.unsupported("recursion", call.divert.place, advice)
        if tunnel not in self._depths and len(open_calls) <= MAX_TUNNEL_DEPTH:
            region = reachable([tunnel], lambda block: [each for each in self._level(block) if self._returns[each]])
            region = region if self._returns[tunnel] else []
            self._spend(len(region), tunnel)
            inner = [self._calls[block] for block in region if block in self._calls]
            self._depths[tunnel] = 1 + max((self._depth(each, (*open_calls, tunnel)) for each in inner), default=0)
            own = {name for block in region for name in _names(block) if owner_of(name) in (block.flow.id, "")}
            self._touched[tunnel] = own.union(*(self._touched[each.tunnel] for each in inner))
        if self._depths.get(tunnel, MAX_TUNNEL_DEPTH + 1) > MAX_TUNNEL_DEPTH:
            raise ast.too_large(call.divert.place, f"tunnels call one another more than {MAX_TUNNEL_DEPTH} deep.")
        return self._depths[tunnel]

    def _check_temporaries(self, block: Block, call: Call) -> None:
        """Ink gives each call temporary variables of its own, and here each has just one home."""
        for name in sorted(self._touched[call.tunnel]):
            if owner_of(name) in (block.flow.id, ""):
                advice = f'Both use "{name.rpartition("/")[2]}". Make it a VAR, or give the tunnel a stitch of its own.'
                raise ast.unsupported("a temp shared by a tunnel and its caller", call.divert.place, advice)


def _names(block: Block) -> set[str]:
    written = (name for write in block.writes for name in (write.name, *write.reads))
    return set(written).union(*(term.reads for term in block.terms))
