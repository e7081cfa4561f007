"""The choices, alternatives and tunnel calls of a built story, each with what is read before and after it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from fateline.kinds.story.rules.matching.parts import EFFECT, Part, Sort, digest, excerpt
from fateline.kinds.story.rules.model import AutoNode, Choice, ChoiceNode, Node, Set, Story, TextLine, exits
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Linked
from fateline.kinds.story.rules.program.model import CHOICE, Instruction, wording_of

SORTS: tuple[Sort, ...] = ("choices", "alternatives", "calls")
_THINGS, _BLOCKS = 4, 24
"""How far to look from a part."""
_MARKUP = re.compile(r"\\(.)|<>|\{\w+[:}]|[{}|]", re.DOTALL)
_UNSTABLE = re.compile(r"\['(?:\$|temp)', [^]]*\]")

_Site = tuple[model.Offer | model.Next | model.Tunnel, Block, int]


def _words(template: str) -> str:
    return excerpt(" ".join(_MARKUP.sub(lambda found: found[1] or " ", template).split()))


class ProgramOutline:
    def __init__(self, linked: Linked, strings: Mapping[str, str]) -> None:
        self._linked, self._strings = linked, strings
        self._parts: dict[tuple[Sort, str], list[Part]] = {}

    def parts(self, sort: Sort, procedure: str | None = None) -> list[Part]:
        """Of one procedure or of all, in the order of the source."""
        if procedure is None:
            return [part for name in self._linked.program.procedures for part in self.parts(sort, name)]
        if (sort, procedure) not in self._parts:
            sites = sorted(self._sites[sort].get(procedure, ()), key=lambda site: site[0].at)
            self._parts[sort, procedure] = [self._part(*site) for site in sites]
        return self._parts[sort, procedure]

    @cached_property
    def procedures(self) -> dict[Sort, dict[str, str]]:
        """Where each id is."""
        return {
            sort: {site[0].id: name for name, sites in self._sites[sort].items() for site in sites} for sort in SORTS
        }

    @cached_property
    def _sites(self) -> dict[Sort, dict[str, list[_Site]]]:
        sites: dict[Sort, dict[str, list[_Site]]] = {sort: defaultdict(list) for sort in SORTS}
        for block in self._linked.blocks:
            for index, step in enumerate(block.steps):
                if isinstance(step, model.Offer | model.Next):
                    sort: Sort = "choices" if isinstance(step, model.Offer) else "alternatives"
                    sites[sort][block.procedure].append((step, block, index))
            if isinstance(block.exit, model.Tunnel):
                sites["calls"][block.procedure].append((block.exit, block, len(block.steps)))
        return sites

    @cached_property
    def _way_in(self) -> dict[Block, Block]:
        """The first block that leads to each. A call is taken to return."""
        found: dict[Block, Block] = {}
        for block in self._linked.blocks:
            is_plain = not isinstance(block.exit, model.Call) and not isinstance(getattr(block.exit, "to", 0), list)
            for other in (block.after, *(self._linked.destinations(block) if is_plain else ())):
                if other is not None:
                    found.setdefault(other, block)
        return found

    def _part(self, site: model.Offer | model.Next | model.Tunnel, block: Block, index: int) -> Part:
        before, under = self._before(block, index)
        if isinstance(site, model.Offer):
            text = self._thing(site)
            body, does, goes = self._following(self._linked.choices[site.id].body, 0, text)
            before = before or tuple({under} - {text, ""})
            return Part(site.id, block.procedure, text, site.name or "", "", before, body, does, goes)
        before = before or tuple({under} - {""})
        if isinstance(site, model.Next):
            label = next((self._thing(each) for each in block.steps[index : index + _BLOCKS] if wording_of(each)), "")
            return Part(site.id, block.procedure, label or self._following(block, index)[0], before=before)
        before += (excerpt(" ".join(map(str, site.args))),) * bool(site.args)
        target = site.to if isinstance(site.to, str) else ""
        following = self._following(block.after, 0) if block.after else ("", "", "")
        return Part(site.id, block.procedure, target, "", under and digest(under), before, *following)

    def _before(self, block: Block, index: int) -> tuple[tuple[str, ...], str]:
        """What is read on the first way to a step, and the label of the choice with which that begins."""
        things: list[str] = []
        under = ""
        for _ in range(_BLOCKS):
            steps = (block.steps[at] for at in reversed(range(index)))
            read = (self._thing(step) for step in steps if not isinstance(step, model.Offer))
            things += islice(filter(None, read), _THINGS - len(things))
            choice = self._linked.choices.get((block.place or "").removeprefix(CHOICE))
            if choice is not None and choice.body is block:
                under = self._thing(choice.offer)
                break
            if (block.place is not None and things) or len(things) == _THINGS or block not in self._way_in:
                break
            block = self._way_in[block]
            index = len(block.steps)
        return tuple(each for each in reversed(things) if each != under), under

    def _following(self, start: Block, index: int, label: str = "") -> tuple[str, str, str]:
        """The words, a digest of the effects, and the divert, as far as the next choice or the next place."""
        words: list[str] = []
        effects: list[str] = []
        block, goes = start, ""
        for _ in range(_BLOCKS):
            steps = block.steps[index : index + 4 * _THINGS]
            menu = next((at for at, step in enumerate(steps) if isinstance(step, model.Offer)), len(steps))
            for thing in filter(None, map(self._thing, steps[:menu])):
                (effects if thing.startswith(EFFECT) else words).append(thing.removeprefix(label).strip())
                label = ""
            to = getattr(block.exit, "to", getattr(block.exit, "ending", None))
            goes = to.rpartition(".")[2] if isinstance(to, str) and menu == len(steps) else ""
            onward = self._linked.destinations(block) if isinstance(block.exit, model.Pick) else []
            after = next(iter(onward), block.after)
            if menu < len(steps) or goes or after is None or after.place or self._way_in[after] is not block:
                break
            block, index = after, 0
        return excerpt(" ".join(words[:_THINGS]).strip()), digest(" ".join(effects)) if effects else "", goes

    def _thing(self, step: Instruction) -> str:
        if isinstance(step, model.Assign):
            sort, name = step.holder
            return "" if sort == "$" else EFFECT + digest(_UNSTABLE.sub("", f"{sort == 'var' and name} {step.value}"))
        wording = wording_of(step) if isinstance(step, model.Say | model.Offer) else None
        return _words(self._strings.get(wording.key, "")) if wording and wording.key else ""


class GraphOutline:
    """Of ink that was built as a graph of scenes. Its effects cannot be compared with a program's."""

    def __init__(self, story: Story, strings: Mapping[str, str]) -> None:
        self._story, self._strings = story, strings
        self._way_in: dict[str, tuple[Node, object]] = {}
        for node in story.nodes.values():
            for way, _ in exits(node):
                self._way_in.setdefault(way.goto, (node, way))

    def parts(self, sort: Sort) -> list[Part]:
        found = {part.id: part for node in self._story.nodes.values() for part in self._parts(sort, node)}
        return list(found.values())

    def _parts(self, sort: Sort, node: Node) -> Iterator[Part]:
        if sort == "choices" and isinstance(node, ChoiceNode):
            for choice in node.choices:
                if name := id_in_graph(choice):
                    text, after = self._text(choice.label), self._story.nodes[choice.goto]
                    said = (self._text(line).removeprefix(text).strip() for line in after.lines[:_THINGS])
                    body = excerpt(" ".join(filter(None, said))) if isinstance(after, AutoNode) else None
                    yield self._part(name, text, self._before(node, len(node.lines)), body)
        for index, line in enumerate(node.lines if sort == "alternatives" else ()):
            for read in (str(getattr(each, "read", "")) for each in line.args.values()):
                if read.startswith("var.next/"):
                    yield self._part(read.removeprefix("var.next/"), self._text(line), self._before(node, index), "")
        for way, _ in exits(node) if sort == "calls" else ():
            for effect in way.effects:
                if isinstance(effect, Set) and effect.var == "return/0" and (name := str(effect.value)):
                    target = name.rpartition(".")[2].partition("-")[0]
                    yield self._part(name, target, self._before(node, len(node.lines)), None)

    def _part(self, name: str, text: str, before: tuple[str, ...], body: str | None) -> Part:
        return Part(name, name.rpartition(".")[0], text, before=before, body=body, does=None, goes=None)

    def _before(self, node: Node, index: int) -> tuple[str, ...]:
        things: list[str] = []
        for _ in range(_BLOCKS):
            things += filter(None, (self._text(line) for line in reversed(node.lines[:index])))
            if len(things) >= _THINGS or node.id not in self._way_in:
                break
            node, way = self._way_in[node.id]
            if isinstance(node, ChoiceNode):
                things = [each for each in things if each != self._text(getattr(way, "label", None))]
                break
            index = len(node.lines)
        return tuple(reversed(things[:_THINGS]))

    def _text(self, line: TextLine | None) -> str:
        return _words(self._strings.get(line.key, "")) if line and line.key else ""


def id_in_graph(choice: Choice) -> str:
    """The id of a choice, which a graph has only in the key of its label."""
    return ((choice.label.key if choice.label else choice.label_key) or "").partition(".choice.")[2]
