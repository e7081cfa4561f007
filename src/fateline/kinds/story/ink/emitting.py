"""Writes packed blocks as the nodes and variables of a portable document, marking where each part came from."""

from collections import Counter
from collections.abc import Iterable, Mapping

from fateline.authoring.draft import Draft
from fateline.core.canonical import Json, Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.ink.blocks import Block, Branch, Menu, Offer, Stop, Write, reachable
from fateline.kinds.story.ink.packing import shortcut
from fateline.kinds.story.ink.terms import TRUE, Term
from fateline.kinds.story.ink.variables import Variable, Variables
from fateline.kinds.story.rules.conditions import COMPARISONS
from fateline.kinds.story.rules.model import ARITHMETIC, MAX_SETTLE_LIMIT, SETTLE_LIMIT

_TYPES = {"int": "int", "loose": "int", "bool": "bool", "string": "enum", "text": "text"}


def ending_node(ending_id: str) -> str:
    return f"{ending_id}/ending"


class Emitter:
    def __init__(self, draft: Draft, variables: Variables, strings: Mapping[str, list[str]]) -> None:
        self.ids: dict[Block, str] = {}
        self._draft = draft
        self._variables = variables
        self._strings = strings
        self._used: set[str] = set()
        self._ways: dict[Block, list[tuple[list[Write], Block]]] = {}

    def nodes(self, roots: list[Block], files: list[str], outcomes: Mapping[str, str]) -> None:
        blocks = reachable(roots, self._onward)
        ranks = {file: rank for rank, file in enumerate(files)}
        in_source = sorted(blocks, key=lambda block: (ranks[str(block.place.file)], block.place.line or 0))
        counts: Counter[str] = Counter()
        for block in in_source:
            if isinstance(block.exit, Stop) and block.exit.ending:
                self.ids[block] = ending_node(block.exit.ending.id)
            elif isinstance(block.exit, Menu) and block.exit.id:
                self.ids[block] = block.exit.id
            else:
                anchor = block.anchor or "top"
                counts[anchor] += 1
                self.ids[block] = f"{anchor}/{counts[anchor]}"
        content = self._draft.content
        content["startNodeId"] = self.ids[roots[0]]
        content["nodes"] = {self.ids[block]: self._node(block, outcomes) for block in in_source}
        if (longest := self._longest_move(blocks)) > SETTLE_LIMIT:
            content["settleLimit"] = min(longest, MAX_SETTLE_LIMIT)

    def declarations(self) -> None:
        """Call this last: of the invented variables, only those that were used are declared."""
        kept = [each for each in self._variables.values() if not each.is_invented or each.name in self._used]
        self._draft.content["variables"] = {each.name: self._variable(each) for each in kept}

    def condition(self, term: Term) -> Json:
        self._used |= term.reads
        if term.is_constant:
            return {"all" if term.value else "any": []}
        if term.op in ("all", "any"):
            return {term.op: [self.condition(part) for part in term.parts]}
        if term.op == "read":
            return {"field": f"var.{term.value}", "operator": "equals", "value": True}
        if term.op == "not":
            inner = self.condition(term.parts[0])
            return inner | {"value": False} if term.parts[0].op == "read" else {"not": inner}
        if term.op == "if":
            return {"left": self._expression(term), "operator": "equals", "right": True}
        left, right = term.parts
        if left.op == "read" and right.is_constant:
            is_known = right.kind != "string" or right.value in self._strings[left.value]
            if is_known or term.op == "contains":
                return {"field": f"var.{left.value}", "operator": term.op, "value": right.value}
        return {"left": self._expression(left), "operator": term.op, "right": self._expression(right)}

    def _expression(self, term: Term) -> Json:
        self._used |= term.reads
        if term.is_constant:
            return term.value
        if term.op == "read":
            return {"read": f"var.{term.value}"}
        if term.op in ARITHMETIC:
            return {"op": term.op, "left": self._expression(term.parts[0]), "right": self._expression(term.parts[1])}
        if term.op == "if":
            test, then, otherwise = term.parts
            return {"if": self.condition(test), "then": self._expression(then), "else": self._expression(otherwise)}
        assert term.op in (*COMPARISONS, "contains", "all", "any", "not")
        return self.condition(term)

    def _onward(self, block: Block) -> list[Block]:
        if block not in self._ways:
            writes = list(block.writes)
            self._ways[block] = [shortcut(writes, target, self._variables) for target in block.successors]
        return [target for _, target in self._ways[block]]

    def _longest_move(self, blocks: list[Block]) -> int:
        passing = [block for block in blocks if isinstance(block.exit, Branch)]
        lengths: dict[Block, int] = {}
        waits = Counter(target for block in passing for target in self._onward(block))
        ready = [block for block in passing if not waits[block]]
        for block in ready:
            for target in self._onward(block):
                lengths[target] = max(lengths.get(target, 1), lengths.get(block, 1) + 1)
                waits[target] -= 1
                if not waits[target] and isinstance(target.exit, Branch):
                    ready.append(target)
        return max(lengths.values(), default=1) if len(ready) == len(passing) else MAX_SETTLE_LIMIT

    def _node(self, block: Block, outcomes: Mapping[str, str]) -> Json:
        node: dict[str, Json] = {"id": self.ids[block]}
        trail: Trail = (*CONTENT, "nodes", self.ids[block])
        self._draft.mark(trail, block.place)
        way_out = block.exit
        if isinstance(way_out, Stop) and way_out.ending:
            outcome = outcomes.get(way_out.ending.id) or "neutral"
            return node | {"kind": "ending", "endingId": way_out.ending.id, "outcome": outcome}
        if isinstance(way_out, Menu):
            pairs = enumerate(zip(way_out.offers, _action_ids(way_out.offers), self._ways[block], strict=True))
            choices = [self._choice(offer, name, way, (*trail, "choices", n)) for n, (offer, name, way) in pairs]
            return node | {"kind": "choice", "choices": choices}
        assert isinstance(way_out, Branch)
        node["kind"] = "auto" if len(way_out.ways) == 1 else "branch"
        if lines := self._lines((step for step in block.steps if isinstance(step, Term)), (*trail, "lines")):
            node["lines"] = lines
        if len(way_out.ways) == 1:
            return node | self._way(*self._ways[block][0], trail)
        node["cases"] = []
        for index, (way, (writes, target)) in enumerate(zip(way_out.ways, self._ways[block], strict=True)):
            self._draft.mark((*trail, "cases", index), way.place or block.place)
            when = {} if way.when is TRUE else {"when": self.condition(way.when)}
            node["cases"].append(when | self._way(writes, target, (*trail, "cases", index)))
        return node

    def _choice(self, offer: Offer, name: str, way: tuple[list[Write], Block], trail: Trail) -> Json:
        assert offer.label is not None
        self._draft.mark(trail, offer.choice.place)
        label = self._line(offer.label, (*trail, "label"))
        label.pop("open", None)
        choice: dict[str, Json] = {"id": name, "label": label}
        for key, term in (("showWhen", offer.shown), ("requirements", offer.allowed)):
            if term is not TRUE:
                choice[key] = self.condition(term)
        if (reason := offer.reason) is not None and reason.text:
            choice["requirementFailKey"] = self._draft.text(f"locked.{offer.choice.id}", reason.text, reason.place)
            self._draft.mark((*trail, "requirementFailKey"), reason.place)
        if offer.asks is not None:
            choice["input"] = offer.asks
        return choice | self._way(*way, trail)

    def _way(self, writes: list[Write], target: Block, trail: Trail) -> dict[str, Json]:
        for index, write in enumerate(writes):
            self._draft.mark((*trail, "effects", index), write.place)
        return ({"effects": [self._effect(write) for write in writes]} if writes else {}) | {"goto": self.ids[target]}

    def _effect(self, write: Write) -> Json:
        name, value, variable = write.name, write.value, self._variables[write.name]
        self._used.add(name)
        if write.highest is not None:
            return {"op": "roll", "var": name, "min": self._expression(value), "max": self._expression(write.highest)}
        if value.is_constant:
            return {"op": "set", "var": name, "value": value.value}
        if value.op in ("add", "subtract") and value.parts[0].op == "read" and value.parts[0].value == name:
            if name.startswith("seen/") and variable.high == 1:
                return {"op": "set", "var": name, "value": 1}
            if (step := value.parts[1]).is_constant and step.value > 0:
                return {"op": "increment" if value.op == "add" else "decrement", "var": name, "by": step.value}
        return {"op": "assign", "var": name, "value": self._expression(value)}

    def _lines(self, lines: Iterable[Term], trail: Trail) -> list[Json]:
        return [self._line(each, (*trail, index)) for index, each in enumerate(lines)]

    def _line(self, term: Term, trail: Trail) -> dict[str, Json]:
        wording, (when, *arguments) = term.value, term.parts
        self._draft.mark(trail, wording.place)
        line: dict[str, Json] = {}
        if wording.key is not None:
            line["key"] = self._draft.text(wording.key, wording.template, wording.place)
        elif wording.template:
            line["text"] = wording.template
        if arguments:
            named = zip(wording.names, arguments, strict=True)
            line["args"] = {name: self._argument(each, (*trail, "args", name)) for name, each in named}
        if when is not TRUE:
            line["when"] = self.condition(when)
        if wording.tags:
            line["tags"] = list(wording.tags)
        return line | ({"open": True} if wording.is_open else {})

    def _argument(self, term: Term, trail: Trail) -> Json:
        if term.op != "lines":
            return self._expression(term)
        return {"lines": self._lines(term.parts, (*trail, "lines"))} | ({"trim": True} if term.value else {})

    def _variable(self, variable: Variable) -> Json:
        place = variable.place
        self._draft.mark((*CONTENT, "variables", variable.name), place)
        label = variable.label and self._draft.text(f"stat.{variable.name}", variable.label, place)
        fields = {
            "type": _TYPES[variable.kind],
            "initial": variable.initial,
            "values": self._strings.get(variable.name),
            "min": variable.low,
            "max": variable.high,
            "maxLength": variable.max_length,
            "visible": True if label else None,
            "labelKey": label,
            "internal": variable.is_invented or None,
        }
        return {key: value for key, value in fields.items() if value is not None}


def _action_ids(offers: list[Offer]) -> list[str]:
    """A choice's label, or else the last part of its id. Where two would be alike, the unlabelled one is spelt out."""
    names = [offer.choice.label or offer.choice.id.rpartition(".")[2] for offer in offers]
    counts, labels = Counter(names), Counter(offer.choice.label for offer in offers)
    return [
        name if counts[name] == 1 or (offer.choice.label and labels[name] == 1) else f"choice/{offer.choice.id}"
        for name, offer in zip(names, offers, strict=True)
    ]
