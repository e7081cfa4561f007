"""A program's scenes, choices, lines and hazards in its author's words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.core.templates import Placeholder, Template, parse_template
from fateline.kinds.story.prover.outline import START, Outline, Way, Wording, plain_words
from fateline.kinds.story.prover.program.divisions import unguarded_divisions
from fateline.kinds.story.prover.program.facts import Facts, instructions_of, parts_of
from fateline.kinds.story.prover.program.texts import GROWING, Option, own_words, written
from fateline.kinds.story.prover.program.wishes import wishes_for, with_calls_inlined
from fateline.kinds.story.prover.results import SOFT_LOCK, Subject
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, lineage
from fateline.kinds.story.rules.program.model import CHOICE, TOP, TOP_NAME, Instruction, subexpressions, wording_of
from fateline.kinds.story.rules.traversal import closure

_CHANGING = (model.Offer, model.Compose, model.Next, model.Assign, model.Roll, model.Seed)


class ProgramOutline(Outline):
    """Each block is a subject: a choice, a label, some text, or else a mere step on the way to others."""

    def __init__(self, campaign: Campaign, facts: Facts, assertions: Iterable[Assertion]) -> None:
        super().__init__(campaign)
        self.linked = linked = facts.linked
        self.choices = {name: Subject("choice", title) for name, title in linked.titles.items()}
        """By the id of its offer."""
        self.at: dict[Block, Subject] = {}
        self.options: dict[Instruction, list[Option]] = {}
        self.goals = {block for block, _, _ in linked.notes("ending")}
        """The blocks where an ending is reached and play goes on, or where a host game may open a way."""
        self.awaiting_host: Collection[str] = ()
        self.tests: dict[tuple[Instruction, bool], Subject] = {}
        """What stands for an instruction's condition having a truth."""
        self.conditions: dict[Subject, tuple[Instruction, Any]] = {}
        """For each of those, and each of an option, its instruction and its expression."""
        self.hazards: dict[Subject, list[Instruction]] = defaultdict(list)
        self.refusals: dict[Subject, Trail] = {}
        """Those that have been asked for. Most lines can never be refused."""
        self.parts: dict[str, list[Subject]] = defaultdict(list)
        """By procedure, the subjects that lie in it."""
        self.facts, self._texts = facts, campaign.texts
        self._places = {each: (block, n) for block in linked.blocks for n, each in enumerate(instructions_of(block))}
        self._names: Counter[str] = Counter()
        self._reached: dict[Block, list[Subject]] = defaultdict(list)
        self._at_line: dict[int, list[Subject]] = defaultdict(list)
        self._add_endings()
        for name, blocks in facts.blocks.items():
            self._add_procedure(name, blocks)
        self.link(Way(START, self.at[linked.start]))
        for block in linked.blocks:
            self._link(block)
        self.explained = {instruction for instruction, _ in self.conditions.values()}
        self.active_steps = {
            block: [each for each in block.steps if each in self.options or _is_active(each)] for block in linked.blocks
        }
        self._add_claims(assertions)
        self._add_excuses()
        self.trails[SOFT_LOCK] = (*CONTENT, "procedures", TOP)

    def reached_at(self, block: Block) -> list[Subject]:
        return self._reached[block]

    def marks(self) -> Iterator[tuple[Trail, Subject]]:
        linked = self.linked
        yield from ((linked.choices[name].trail, subject) for name, subject in self.choices.items())
        for name in linked.program.procedures:
            yield (*CONTENT, "procedures", name), self.at[linked.first_block(name)]
        yield from ((line.trail, each) for each, lines in list(self.lines.items()) for line in lines)
        yield from ((trail, each) for each, trail in list(self.trails.items()) if each.kind == "node")
        # What joins or closes a weave takes the line of a statement that it is no part of.
        firsts: dict[int, tuple[Block, int]] = {}
        for each, place in self._places.items():
            if not (isinstance(each, model.Jump) and isinstance(each.to, int)):
                firsts.setdefault(each.at, place)
        yield from ((block.trail_of(index), self.at[block]) for block, index in firsts.values())

    def entrance(self, subject: Subject) -> Subject:
        is_place = subject.kind == "node" and subject.name in self.linked.places
        return self.at[self.linked.places[subject.name]] if is_place else subject

    def led_to(self, blocks: Iterable[Block]) -> set[Subject]:
        """All that play may come to from these, if conditions are not considered."""
        return closure(map(self.at.__getitem__, blocks), lambda each: (w.target for w in self.ways_out.get(each, ())))

    def words(self, instructions: Iterable[Instruction]) -> str:
        wordings = filter(None, map(wording_of, instructions))
        return plain_words(self._texts.get(each.key) if each.key else each.text for each in wordings)

    def hazard(self, kind: Any, instruction: Any) -> Subject | None:
        """The subject for one way that an instruction can go wrong. A line has one of each kind."""
        if kind == "guard":
            return self.refusal(instruction)
        subject = Subject(kind, self.linked.program.where(instruction.at))
        return subject if instruction in self.hazards.get(subject, ()) else None

    def refusal(self, instruction: Instruction) -> Subject:
        line = self.linked.program.where(instruction.at).rpartition(":")[2]
        subject = Subject("guard", f"{self.procedure_of(instruction) or TOP_NAME}@{line}")
        self.refusals.setdefault(subject, self.trail_of(instruction))
        return subject

    def trail_of(self, instruction: Instruction) -> Trail:
        block, index = self._places[instruction]
        return block.trail_of(index)

    def procedure_of(self, instruction: Instruction) -> str:
        return self._places[instruction][0].procedure

    def openers(self, way: Way) -> list[list[Subject]]:
        parts = subexpressions(self.conditions[way.test][1]) if way.test in self.conditions else ()
        read = dict.fromkeys(tuple(part) for part in parts if len(part) == 2 and isinstance(part[1], str))
        return [self._changers[each] for each in read if each in self._changers]

    def wishes(self, way: Way) -> Mapping[Hashable, float]:
        if way.test not in self.conditions:
            return {}
        instruction, test = self.conditions[way.test]
        test = with_calls_inlined(test, self.procedure_of(instruction), self.facts)
        return dict(wishes_for(test, -1 if way.sort == "unless" else 1))

    def texts_of(self, subject: Subject) -> list[str]:
        lines = self.lines.get(subject, [])
        label = self.labels[subject] if subject.kind == "choice" else ""
        return [label, *(each.text.removeprefix(label) if each.is_echo else each.text for each in lines)]

    def scene(self, node: str) -> str:
        return "" if node == TOP_NAME and node not in self.linked.places else node

    @cached_property
    def _changers(self) -> dict[tuple[Any, ...], list[Subject]]:
        found: dict[tuple[Any, ...], list[Subject]] = defaultdict(list)
        for block, each in self.linked.instructions():
            changed = [tuple(part[1:]) for part in parts_of([each]) if part[0] == "ref"]
            changed += [each.holder] if isinstance(each, model.Assign) else []
            changed += [("var", each.input)] if isinstance(each, model.Offer) else []
            for holder in (holder for holder in changed if holder[0] == "var"):
                found[holder].append(self.at[block])
        for place, block in self.linked.places.items():
            scene = Subject("node", place)
            found["visits", place] = found["since", place] = [scene if scene in self.trails else self.at[block]]
        return dict(found)

    def _add_endings(self) -> None:
        """A place where the story merely stops is an ending only if play comes to it: nobody wrote it as one."""
        linked = self.linked
        self.trails |= {Subject("ending", name): trail for name, trail in linked.endings.items()}
        for block, note, trail in linked.notes("ending"):
            self.trails.setdefault(Subject("ending", note.name), trail)
            self._reached[block].append(Subject("ending", note.name))
        ends = [(block, name) for block in linked.blocks if (name := getattr(block.exit, "ending", None))]
        for block, name in ends:
            if (ending := Subject("ending", name)) not in self.trails:
                self.trails[ending] = block.trail_of(len(block.steps))
                self.run_outs.add(ending)
        meant = {name for block, name in ends if isinstance(block.exit, model.End) or not self._only_stops(block)}
        meant.update(linked.program.outcomes, (note.name for _, note, _ in linked.notes("ending")))
        self.optional |= self.run_outs | {Subject("ending", name) for _, name in ends if name not in meant}

    def _only_stops(self, block: Block) -> bool:
        """Whether its wait stands at the top, after a tunnel's returns, or in what may be an unused thread."""
        own = self.facts.blocks[block.procedure]
        is_tunnel = any(isinstance(each.exit, model.Leave) for each in own)
        return not block.procedure or is_tunnel or (self._has_threads and block.procedure not in self._used)

    @cached_property
    def _has_threads(self) -> bool:
        return any(isinstance(block.exit, model.Fork) for block in self.linked.blocks)

    @cached_property
    def _used(self) -> set[str]:
        linked = self.linked
        pairs = ((block, each) for block in linked.blocks for each in linked.destinations(block))
        return {each.procedure for block, each in pairs if each.procedure != block.procedure}

    def _add_procedure(self, name: str, blocks: list[Block]) -> None:
        is_function = self.linked.program.procedures[name].function
        scenes = [] if is_function else [Subject("node", each) for each in lineage(name)]
        if scenes:
            self._declare(scenes[-1], (*CONTENT, "procedures", name), self._text_of(blocks[0]))
        for block in blocks:
            self.at[block] = subject = self._subject_of(block, is_function)
            self._reached[block] += (*scenes, subject)
            self.parts[name].append(subject)
            for index, each in enumerate(instructions_of(block)):
                self._add_options(each, block.trail_of(index), subject)
                self._add_hazards(each, block.trail_of(index), subject)
        if is_function and (name not in self.facts.called or self.facts.effects(name).is_recursive):
            # The first has a warning of its own. The second, like `print_number`, is written for any argument.
            self.optional.update(each for each in self.parts[name] if each.kind == "text")

    def _subject_of(self, block: Block, is_function: bool) -> Subject:
        place = block.place or ""
        choice = self.linked.choices[place.removeprefix(CHOICE)] if place.startswith(CHOICE) else None
        lines = {
            each: Wording(block.trail_of(index), text, choice is not None and each.at == choice.offer.at)
            for index, each in enumerate(block.steps)
            if isinstance(each, model.Say) and (text := own_words(self._template(each)))
        }
        if choice is not None and choice.offer.label is not None:
            subject = self._declare(self.choices[choice.offer.id], choice.trail, self.words([choice.offer]))
        elif place and choice is None and not is_function:
            subject = self._declare(Subject("node", place), block.trail, self._text_of(block))
        else:
            first = next(iter(lines), None)
            subject = self._new_subject(first, lines[first].trail if first else block.trail)
        self.lines[subject] += lines.values()
        return subject

    def _new_subject(self, saying: Instruction | None, trail: Trail) -> Subject:
        if saying is None:
            subject = Subject("step", str(len(self.trails)))
            self.optional.add(subject)
        else:
            where = self.linked.program.where(saying.at)
            self._names[where] += 1
            subject = Subject("text", where + f"/{self._names[where]}" * (self._names[where] > 1))
        self.trails[subject] = trail
        return subject

    def _template(self, instruction: Instruction) -> Template:
        wording = wording_of(instruction) or model.Wording()
        return parse_template(self._texts.get(wording.key) if wording.key else wording.text)

    def _add_options(self, instruction: Instruction, trail: Trail, around: Subject) -> None:
        wording = wording_of(instruction)

        def options_in(template: Template, outer: Subject) -> Iterator[Option]:
            for part in (each for each in template if isinstance(each, Placeholder)):
                selector = wording.args.get(part.name) if wording else None
                for position, text in enumerate(part.options or () if selector is not None else ()):
                    words = own_words(text)
                    if not words and not any(isinstance(each, Placeholder) and each.options for each in text):
                        continue
                    subject = self._new_subject(instruction if words else None, trail)
                    self.lines[subject] += [Wording((*trail, part.name, position), words)] * bool(words)
                    self.parts[self.procedure_of(instruction)].append(subject)
                    self._at_line[instruction.at].append(subject)
                    way = Way(outer, subject, "turn", trail)
                    if not self.facts.is_a_turn(self.procedure_of(instruction), selector):
                        sort: Any = "unless" if position else "if"
                        test = self._test(instruction, selector)
                        way = Way(outer, subject, sort, (*trail, part.name), written(selector), test)
                    self.link(way)
                    yield Option(subject, selector, position, list(options_in(text, subject)), way.test)

        if wording is not None and wording.args and (found := list(options_in(self._template(instruction), around))):
            self.options[instruction] = found

    def _add_hazards(self, instruction: Instruction, trail: Trail, around: Subject) -> None:
        parts = list(parts_of([instruction]))
        is_roll = isinstance(instruction, model.Roll) and instruction not in self.facts.rolls_for_items
        kinds: dict[Any, list[Any]] = {
            "division": list(unguarded_divisions(instruction)),
            "range": [["RANDOM", *model.expressions_of(instruction)]] * is_roll,
            "overflow": [each for each in parts if each[0] in GROWING][:1],
        }
        for kind, own in ((kind, own) for kind, own in kinds.items() if own):
            subject = Subject(kind, self.linked.program.where(instruction.at))
            self.labels[subject] = " or ".join(filter(None, (self.labels.get(subject), *map(written, own))))
            self.trails.setdefault(subject, trail)
            self.hazards[subject].append(instruction)
            self.parts[self.procedure_of(instruction)].append(subject)
            self.link(Way(around, subject, "if"))

    def _test(self, instruction: Instruction, expression: Any) -> Subject:
        subject = Subject("test", str(len(self.conditions)))
        self.conditions[subject] = instruction, expression
        return subject

    def _link(self, block: Block) -> None:
        linked, here, way = self.linked, self.at[block], block.exit
        trail, onward = block.trail_of(len(block.steps)), [self.at[each] for each in linked.destinations(block)]
        for other in (each for each in self._reached[block] if each != here):
            self.link(Way(here, other))
        for offer in (each for each in block.steps if isinstance(each, model.Offer)):
            choice, words = linked.choices[offer.id], "" if offer.test is True else written(offer.test)
            test = self.tests.setdefault((offer, True), self._test(offer, offer.test)) if words else None
            sort: Any = "last" if offer.label is None else "choice"
            self.link(Way(here, self.at[choice.body], sort, choice.trail, words, test))
        after = [] if block.after is None else [self.at[block.after]]
        if isinstance(way, model.Unless):
            for truth, [target] in ((True, after), (False, onward)):
                test = self.tests[way, truth] = self._test(way, way.test)
                self.link(Way(here, target, "if" if truth else "unless", trail, written(way.test), test))
            return
        to = getattr(way, "to", None)
        sort = "turn" if isinstance(way, model.Pick) else "value" if isinstance(to, list) else "on"
        for target in onward:
            self.link(Way(here, target, sort, trail, written(to) if sort == "value" else ""))
        for target in after:
            name = written(to) if isinstance(to, list) else to or ""
            self.link(Way(here, target, "return" if to else sort, trail, name))
        if (ending := getattr(way, "ending", None)) is not None:
            self.link(Way(here, Subject("ending", ending), "on" if isinstance(way, model.End) else "last", trail))

    def _add_claims(self, assertions: Iterable[Assertion]) -> None:
        places: dict[object, list[Subject]] = defaultdict(list)
        for block, each in self.linked.instructions():
            if isinstance(each, model.Earn | model.Mark):
                places[each.achievement if isinstance(each, model.Earn) else each.assertion].append(self.at[block])
        for number, achievement in enumerate(self.linked.program.achievements):
            subject, trail = Subject("achievement", achievement.id), (*CONTENT, "achievements", number)
            self.trails[subject] = trail
            for source in places[achievement.id]:
                self.link(Way(source, subject))
            if achievement.test is not None:
                self.link(Way(START, subject, "claim", trail, test=subject))
        for number, assertion in enumerate(assertions):
            subject, trail = Subject("assertion", str(number + 1)), ("assertions", number)
            self.trails[subject] = trail
            anywhere = START if assertion.ending is None else Subject("ending", assertion.ending)
            for source in [anywhere] if assertion.node is None else places[number]:
                self.link(Way(source, subject, "claim", trail, test=subject))

    def _add_excuses(self) -> None:
        """A tag speaks for the conditional text on its own line, or else for the stretch that it stands in."""

        def before(subject: Subject) -> list[Subject]:
            ways = self.ways_in[subject]
            is_same_stretch = subject.kind in ("text", "step") and len(ways) == 1 and ways[0].sort in ("on", "return")
            return [ways[0].source] if is_same_stretch and ways[0].source in own else []

        for block, note, trail in self.linked.notes("unreachable"):
            own = set(self.parts[block.procedure])
            self.excused |= dict.fromkeys(self._at_line.get(note.at) or closure([self.at[block]], before), trail)

    def _text_of(self, block: Block) -> str:
        return self.words([step for step in block.steps if isinstance(step, model.Say)])

    def _declare(self, subject: Subject, trail: Trail, text: str) -> Subject:
        self.trails.setdefault(subject, trail)
        self.labels.setdefault(subject, text)
        return subject


def _is_active(step: model.Step) -> bool:
    """Whether it changes anything, or works out something that can go wrong."""
    is_worked_out = (part[0] not in ("var", "temp", "$", "heard") for part in parts_of([step]))
    return isinstance(step, _CHANGING) or any(is_worked_out)
