"""What one story declares, and the modules that it includes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fateline.desk.language import Sort, Symbol
from fateline.desk.yaml.document import Document, Node, entries_of, leaves_of, text_at, value_at
from fateline.desk.yaml.reading import Names, Reading, Slot, either
from fateline.kinds.story.yaml.shape import SHAPE

SORTS: Mapping[str, Sort] = {
    "scene": "place",
    **dict.fromkeys(("choice", "outcome", "case", "attachment"), "label"),
    "variable": "variable",
    "achievement": "constant",
    "include": "function",
}
_WAYS = ("choices", "chance", "branch")


@dataclass(eq=False)
class Enum:
    """A variable that is one of some words. Those that are `linked` pass values between them, and so share them."""

    story: "Story"
    variable: Symbol
    slots: dict[str, Slot] = field(default_factory=dict)
    values: dict[str, Symbol] = field(default_factory=dict)
    """Empty until every link is known."""
    linked: list["Enum"] = field(default_factory=list)
    fixed_by: str = ""
    """Why the words must stay as they are, if they must."""

    def link(self, other: "Enum") -> None:
        self.linked.append(other)
        other.linked.append(self)


class Story:
    """`story_in` gives the story in a file that this one names."""

    def __init__(self, document: Document, story_in: Callable[[Path, str], "Story | None"]) -> None:
        self.reading = reading = Reading(document, SHAPE, SORTS)
        self.file, self.id = Path(document.file), text_at(reading.root, "id")
        self._story_in = story_in
        self.scenes, self.includes = reading.names["scenes",], reading.names["includes",]
        self.achievements, self.stats = reading.names["achievements",], reading.names["variables",]
        self.variables = {name: each for name, each in self.stats.items() if "items" not in self.keys_of(each)}
        self.attachments: dict[str, Symbol] = {}
        self.targets: Names = either(self.scenes, self.includes)
        self.places: Names = either(self.scenes, self.includes, self.attachments)
        self.ways: dict[Symbol, dict[str, Symbol]] = {}
        """The choices, outcomes or cases of each scene, choice, outcome or case."""
        for path, ways in reading.names.items():
            if path[0] == "scenes" and path[-1] in _WAYS and (owner := reading.names.get(path[:-2], {}).get(path[-2])):
                self.ways.setdefault(owner, {}).update(ways)
        self.endings = {name: each for name, each in self.scenes.items() if self._is_its_own_ending(each)}
        self.endings_are_searched = False
        self.enums: dict[str, Enum] = {}
        for slot in reading.slots:
            self._declare(slot)

    def keys_of(self, symbol: Symbol) -> Mapping[str, object]:
        return entries_of(self.reading.entries[symbol].value)

    def module(self, alias: str) -> "Story | None":
        return self._story_in(self.file, text_at(self.reading.root, "includes", alias, "file"))

    def offered(self, side: str) -> Names:
        """The variables that it has among its `inputs` or `outputs`."""
        listed = (leaf.text for leaf in leaves_of(value_at(self.reading.root, "module", side)))
        return {name: self.variables[name] for name in listed if name in self.variables}

    def _is_its_own_ending(self, scene: Symbol) -> bool:
        return "ending" in (keys := self.keys_of(scene)) and "ending_id" not in keys

    def _declare(self, slot: Slot) -> None:
        word = slot.leaf.text.rstrip()
        match slot.path:
            case ("scenes", _, "ending_id") if word not in self.endings:
                self.endings[word] = self.reading.declare(slot, "constant", "ending", None)
            case ("variables", name, "values") if name in self.variables:
                self.enums.setdefault(name, Enum(self, self.variables[name])).slots.setdefault(word, slot)


def declare_values(stories: Iterable[Story]) -> None:
    """A word is one symbol in all the variables that it can pass between."""
    enums = [each for story in stories for each in story.enums.values()]
    first_with: dict[Node, Enum] = {}
    for enum in enums:
        for slot in enum.slots.values():
            enum.link(first_with.setdefault(slot.leaf, enum))
    for enum in enums:
        shared: dict[str, Symbol] = {}
        for each in group_of(enum) if not enum.values else ():
            for word, slot in each.slots.items():
                if word not in shared:
                    shared[word] = each.story.reading.declare(slot, "item", "value", each.variable)
                each.values[word] = shared[word]


def group_of(enum: Enum) -> list[Enum]:
    group, seen = [enum], {enum}
    for each in group:
        fresh = [other for other in dict.fromkeys(each.linked) if other not in seen]
        seen.update(fresh)
        group += fresh
    return group


def modules_in(root: Node | None) -> Iterator[str]:
    """The files of a story's includes, or of a pack's attachments."""
    for section in ("includes", "attachments"):
        yield from (text_at(each.value, "file") for each in entries_of(value_at(root, section)).values())
