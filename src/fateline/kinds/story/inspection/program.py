"""The variables and the sources of a story that is a program."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT, Step
from fateline.core.text import Line, Texts
from fateline.desk.examination import Place
from fateline.desk.inspection import Inspector, PlayedTurn, Section, Variable, literal
from fateline.kinds.story.inspection.keys import keys_in
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.state import ProgramState, Temps
from fateline.kinds.story.rules.program.values import Items, Ref, Target, Value, spelt


class ProgramInspector(Inspector[ProgramRules, ProgramState]):
    def sections(self) -> list[Section]:
        linked, spelling = self.rules.linked, _Spelling(self.rules.linked)
        places = (name for name, at in linked.places.items() if not linked.program.procedures[at.procedure].function)
        return [Section(name, self._start_of(each)) for each in places if (name := spelling.name_of(each))]

    def variables(self, rules: ProgramRules, state: ProgramState) -> list[Variable]:
        spelling = _Spelling(rules.linked)
        found = [
            Variable(name, spelling.of(value), "", self.place_at((*CONTENT, "variables", name)))
            for name, value in state.variables.items()
        ]
        # Threads may each hold their own value of one temp.
        temps: dict[tuple[str, str], dict[str, None]] = {}
        for procedure, name, value in _temps_in_scope(rules.linked, state):
            temps.setdefault((procedure, name), {})[spelling.of(value)] = None
        for (procedure, name), values in temps.items():
            place = self._declarations.get((procedure, name)) or self._section(procedure).place
            found.append(Variable(name, " | ".join(values), procedure or model.TOP_NAME, place))
        for visited, (count, _) in state.visits.items():
            if label := spelling.name_of(visited):
                found.append(Variable(label, str(count), "", self._start_of(visited), is_count=True))
        return found

    def section_at(self, rules: ProgramRules, state: ProgramState) -> Section:
        return self._section(state.place)

    def choices(self, rules: ProgramRules, state: ProgramState) -> dict[str, Place]:
        named = zip(rules.menu.action_ids(state.choices), state.choices, strict=True)
        places = {name: self._start_of(CHOICE + each.id) for name, each in named}
        return {name: place for name, place in places.items() if place}

    def passages(self, lines: Sequence[Line], turn: PlayedTurn | None) -> list[list[Place]]:
        """A stored line with no words of its own has no key, so the turn is played again with a key for every line."""
        rules, texts, trails = self._keyed
        step = turn and (
            rules.start(turn.context, None)
            if turn.entry is None
            else rules.advance(turn.state, turn.entry.action_id, turn.entry.params, turn.context)
        )
        said = [rules.render(line, texts).text for line in step.lines] if isinstance(step, Step) else None
        if not isinstance(step, Step) or said != [rules.render(line, self.campaign.texts).text for line in lines]:
            return [self.places_of(keys_in(line)) for line in lines]
        found = ([self.place_at(trails.get(key) or ("strings", key)) for key in keys_in(line)] for line in step.lines)
        return [list(dict.fromkeys(filter(None, places))) for places in found]

    @cached_property
    def _keyed(self) -> tuple[ProgramRules, Texts, dict[str, Trail]]:
        """The same rules, but with a key of its own for each instruction that has text. Also their texts and trails."""
        linked, strings = Linked(self.rules.program), dict(self.campaign.texts.table)
        trails: dict[str, Trail] = {}
        for block in linked.blocks:
            for index, step in enumerate(block.steps):
                if isinstance(step, model.Say | model.Compose) and (wording := model.wording_of(step)):
                    text = wording.text if wording.key is None else strings[wording.key]
                    if text.strip():
                        key = f"@{len(trails)}"
                        strings[key], trails[key] = text, block.trail_of(index)
                        block.steps[index] = replace(step, words=replace(wording, key=key))
        return ProgramRules(linked, strings, self.rules.updater.renames), Texts(strings), trails

    @cached_property
    def _declarations(self) -> dict[tuple[str, str], Place | None]:
        found: dict[tuple[str, str], Place | None] = {}
        for block in self.rules.linked.blocks:
            for index, step in enumerate(block.steps):
                if isinstance(step, model.Assign) and step.holder[0] == "new":
                    found.setdefault((block.procedure, str(step.holder[1])), self.place_at(block.trail_of(index)))
        return found

    def _section(self, procedure: str) -> Section:
        return Section(procedure, self.place_at((*CONTENT, "procedures", procedure)))

    def _start_of(self, place: str) -> Place | None:
        linked = self.rules.linked
        if place in linked.program.procedures:
            return self._section(place).place
        found = linked.choices.get(place.removeprefix(CHOICE)) if place.startswith(CHOICE) else linked.places.get(place)
        return self.place_at(found.trail) if found else None


class _Spelling:
    """Values as they are written in ink."""

    def __init__(self, linked: Linked) -> None:
        self._linked = linked
        self._items_named = Counter(item.name for item in linked.lists.by_id.values())

    def of(self, value: Value | Ref) -> str:
        match value:
            case Items():
                names = (item.name if self._items_named[item.name] == 1 else item.id for item in value.in_order)
                return f"({', '.join(names)})"
            case Target():
                return f"-> {self.name_of(value.place) or value.place}"
            case Ref():
                return f"ref {value.name}"
            case float():
                return spelt(value) + ".0" * (value.is_integer())
            case None:
                return "nothing"
        return literal(value)

    def name_of(self, place: str) -> str | None:
        """None for a choice that has no label."""
        if not place.startswith(CHOICE):
            return place
        choice = self._linked.choices[place.removeprefix(CHOICE)]
        return choice.offer.name and ".".join(filter(None, (choice.source.procedure, choice.offer.name)))


def _temps_in_scope(linked: Linked, state: ProgramState) -> Iterator[tuple[str, str, Value | Ref]]:
    """Those of each choice's knot or stitch, and of each that waits for a tunnel to return."""
    frames: dict[tuple[str, int], Temps] = {}
    for choice in state.choices:
        frames[linked.choices[choice.id].source.procedure, id(choice.temps)] = choice.temps
        for frame in reversed(choice.stack):
            frames[linked.tunnels[frame.call].procedure, id(frame.temps)] = frame.temps
    for (procedure, _), temps in frames.items():
        yield from ((procedure, name, value) for name, value in temps.items() if name in linked.temps(procedure))
