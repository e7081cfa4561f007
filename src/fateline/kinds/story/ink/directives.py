"""Fateline's own features, read from the tags that an author writes them as."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from fateline.authoring.draft import CAMPAIGN_ID, IDENTITY, VERSION
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import MAX_INTEGER
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.endings import tags_played_past
from fateline.kinds.story.ink.parser import HEAD_TAGS, own_tag
from fateline.kinds.story.ink.scanner import LETTER, NAME
from fateline.kinds.story.ink.scopes import qualified
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.ink.tag_values import read_condition, starting_value
from fateline.kinds.story.rules.model import MAX_TEXT_LENGTH

MAX_ID = 100

ID = r"\w[\w-]{0,99}"
_PATH = rf"{LETTER}(?:{LETTER}|[.-]){{0,199}}"
_RANGE = r"(?P<range>(?P<low>-?[0-9]{1,16})?\s*+\.\.\s*+(?P<high>-?[0-9]{1,16})?)"
_IF = r"\s*+;\s*+if\b"
FORMS = {
    "stat": (
        rf"(?P<name>{NAME})(?:\s++{_RANGE})?(?:\s++(?P<label>(?!{_IF}).+?))??(?:{_IF}(?P<when>.+))?",
        "coins 0..99 Coins",
    ),
    "bounds": (rf"(?P<name>{NAME})\s++{_RANGE}", "trust -3..3"),
    "ending": (rf"(?P<id>{ID})(?:\s++(?P<outcome>win|loss|neutral))?", "home win"),
    "input": (rf"(?P<name>{NAME})(?:\s++(?P<length>[0-9]{{1,4}}))?", "name 20"),
    "achievement": (
        rf"(?P<id>{ID})(?P<hidden>\s++hidden)?\s*+;(?P<name>[^;]++);(?P<about>[^;]++)(?:;(?P<when>.+))?",
        "rich; Rich; Hold ten coins.; coins >= 10",
    ),
    "assert": (
        rf"(?:(?P<claim>always|never|reachable)\b\s*+)?(?:ending\s++(?P<ending>{_PATH})\s*+(?::|$))?(?P<when>.*)",
        "always coins >= 0",
    ),
    "was": (rf"(?P<old>{_PATH})(?:\s++now\s++(?P<new>{_PATH})|\s++(?P<dropped>dropped))?", "gold now coins"),
    "midgame": (rf"(?P<name>{NAME})\s*+=\s*+(?P<when>.+)", "has_ticket = true"),
    "proof": (r"(?P<what>entry|unreachable)\b.*", 'entry" or "# proof: unreachable'),
}


class Tagged(NamedTuple):
    """A tag, the flow that it stands in, and its parts by name."""

    directive: ast.Directive
    flow: ast.Flow
    parts: re.Match[str]
    condition: ast.Expression | None = None


@dataclass
class Stat:
    """What the `stat`, `bounds` and `input` tags say of one variable."""

    place: SourcePosition
    low: int | None = None
    high: int | None = None
    label: str | None = None
    max_length: int | None = None


class Directives:
    def __init__(self, source: Source) -> None:
        """Takes the tags that it can read out of the text. Any other stays an ordinary tag, with a warning."""
        self.head: dict[str, ast.Directive] = {}
        self.stats: dict[str, Stat] = {}
        self.shown: dict[str, Tagged] = {}
        """The `stat` tag of each variable that has one, in the order written."""
        self.outcomes: dict[str, str] = {}
        self.achievements: dict[str, Tagged] = {}
        self.earns: dict[ast.Directive, str] = {}
        """The achievement that passing a tag earns."""
        self.notes: dict[ast.Directive, tuple[str, ...]] = {}
        """The fields of the `note` instruction that a tag becomes."""
        self.assertions: list[Tagged] = []
        self.renames: list[Tagged] = []
        self.midgame: list[Tagged] = []
        """Each with its value as its `condition`."""
        self.renamed_places: dict[str, str] = {}
        """Old id to new, for the knots, stitches and labels among the renames."""
        self._source = source
        self._asked: dict[ast.Directive, str] = {}
        self._endings: dict[ast.Directive, Tagged] = {}
        self._ending_ids: set[str] = set()
        self._refused: set[ast.Directive] = set()
        for tag in _with_chains_followed(self._read_all(), cache(self._is_present)):
            with self._reading(tag.directive):
                (self._read_assertion if tag.directive.word == "assert" else self._read_rename)(tag)
        self._prune()

    @property
    def typed(self) -> set[str]:
        """The variables that a player types into."""
        return set(self._asked.values())

    def of_choice(self, choice: ast.Choice) -> tuple[ast.Directive | None, str | None]:
        """Why it is locked while its conditions fail, and the variable that it asks the player for."""
        reason = next((each for each in choice.directives if each.word == "locked"), None)
        return reason, next((self._asked[each] for each in choice.directives if each in self._asked), None)

    @contextmanager
    def _reading(self, directive: ast.Directive) -> Iterator[None]:
        try:
            yield
        except ast.InkError as error:
            self._refuse(directive, error.message)

    def _refuse(self, directive: ast.Directive, why: str) -> None:
        self._refused.add(directive)
        self._source.warn("ink_tag_not_ours", directive.place, f"this stays an ordinary tag: {why}")

    def _read_all(self) -> list[Tagged]:
        """Returns the assertions and renames, which can be read only once everything else is known."""
        choices: dict[ast.Directive, ast.Choice] = {}
        for _, node in self._source.everything():
            if isinstance(node, ast.Choice):
                choices.update(dict.fromkeys(node.directives, node))
            elif isinstance(node, ast.Tag) and (found := own_tag(node)):
                if node.directive is not None and len(node.parts) > 1:
                    self._refuse(node.directive, f'the tag "{found[1]}" takes plain text, without braces or glue.')
                elif node.directive is None and found[1] not in HEAD_TAGS:
                    why = f'the tag "{found[1]}" cannot stand in braces within a line. Give it a line in a block.'
                    self._refuse(ast.Directive(node.place, found[1], found[2]), why)
        later: list[Tagged] = []
        for flow, node in self._source.everything():
            if isinstance(node, ast.Directive) and node not in self._refused:
                with self._reading(node):
                    self._read(node, flow, choices.get(node), later)
        self._settle_endings()
        return later

    def _read(self, directive: ast.Directive, flow: ast.Flow, choice: ast.Choice | None, later: list[Tagged]) -> None:
        word, place = directive.word, directive.place
        if word in HEAD_TAGS:
            self._read_head(directive)
            return
        if word in ("locked", "input") and (choice is None or _is_blank(choice)):
            raise ast.invalid(place, f'the tag "{word}" belongs on the line of a choice that has text.')
        if word == "locked":
            if choice is not None and not choice.conditions:
                raise ast.invalid(place, "a locked choice needs a condition that opens it: * {coins > 2} [Pay].")
            return
        if flow.is_function and word in ("ending", "assert", "achievement"):
            raise ast.invalid(place, f'the tag "{word}" cannot stand in a function.')
        pattern, example = FORMS[word]
        if not directive.text or (parts := re.fullmatch(pattern, directive.text)) is None:
            raise ast.invalid(place, f'Fateline\'s own is written like "# {word}: {example}".')
        when = parts.groupdict().get("when")
        tag = Tagged(directive, flow, parts, read_condition(when, place, flow, self._source) if when else None)
        readers = {
            "stat": self._read_stat, "bounds": self._read_stat, "ending": self._read_ending, "input": self._read_input,
            "achievement": self._read_achievement, "assert": later.append, "was": later.append,
            "midgame": self._read_midgame, "proof": self._read_proof,
        }  # fmt: skip
        readers[word](tag)

    def _read_head(self, directive: ast.Directive) -> None:
        if directive.word in self.head:
            raise ast.invalid(directive.place, f'the story already has the tag "{directive.word}".')
        shape = {"id": CAMPAIGN_ID, "identity": IDENTITY, "version": VERSION}.get(directive.word)
        if shape is not None and not (shape.pattern.fullmatch(directive.text) and len(directive.text) <= MAX_ID):
            raise ast.invalid(directive.place, f"expected {shape.expected}, but found {quoted(directive.text)}.")
        self.head[directive.word] = directive

    def _variables(self) -> list[str]:
        declared = self._source.declarations
        return [*(name for name, each in declared.items() if not each.is_constant), *self._source.lists]

    def _start_of(self, tag: Tagged) -> object:
        name, source = tag.parts["name"], self._source
        if name in source.lists:
            return None
        if name not in source.declarations or source.declarations[name].is_constant:
            hint = source.faults.suggest(name, self._variables())
            raise ast.invalid(tag.directive.place, f"no VAR is called {quoted(name)}.{hint}")
        return starting_value(source.declarations[name].value, source)

    def _read_stat(self, tag: Tagged) -> None:
        start, parts, place, name = self._start_of(tag), tag.parts, tag.directive.place, tag.parts["name"]
        low, high = (None if text is None else int(text) for text in (parts["low"], parts["high"]))
        if parts["range"]:
            if isinstance(start, bool) or not isinstance(start, int | float):
                raise ast.invalid(place, f"{quoted(name)} is not a number, so it cannot have bounds.")
            lowest, highest = -MAX_INTEGER if low is None else low, MAX_INTEGER if high is None else high
            if not -MAX_INTEGER <= lowest <= start <= highest <= MAX_INTEGER:
                raise ast.invalid(place, f"{quoted(name)} starts at {start}, outside these bounds.")
        stat = self.stats.setdefault(name, Stat(place))
        if parts["range"]:
            stat.low, stat.high = low, high
        if tag.directive.word == "stat":
            stat.label = parts["label"] or name.replace("_", " ").capitalize()
            self.shown[name] = tag

    def _read_input(self, tag: Tagged) -> None:
        name, length, place = tag.parts["name"], tag.parts["length"], tag.directive.place
        if not isinstance(self._start_of(tag), str):
            raise ast.invalid(place, f'declare what is typed in as a string: VAR {name} = "…"')
        if length and not 1 <= int(length) <= MAX_TEXT_LENGTH:
            raise ast.invalid(place, f"what is typed in may be from 1 to {MAX_TEXT_LENGTH:,} characters long.")
        stat = self.stats.setdefault(name, Stat(place))
        stat.max_length = int(length) if length else stat.max_length
        self._asked[tag.directive] = name

    def _read_proof(self, tag: Tagged) -> None:
        if tag.parts["what"] == "entry" and (tag.flow is self._source.root or tag.directive not in tag.flow.body):
            raise ast.invalid(tag.directive.place, "it belongs under the heading of a knot, a stitch or a function.")
        self.notes[tag.directive] = (tag.parts["what"],)

    def _read_ending(self, tag: Tagged) -> None:
        self._endings[tag.directive] = tag

    def _settle_endings(self) -> None:
        """An ending tag names each END and DONE after it, in its choice or knot. Where play can go on, it is a note."""
        used = {directive for _, _, directive in self._ends()}
        played_on = tags_played_past(self._source.flows) if self._endings else set()
        for directive, tag in list(self._endings.items()):
            name, outcome = tag.parts["id"], tag.parts["outcome"]
            if directive not in used and directive not in played_on:
                self._refuse(directive, 'no "-> END" follows it in its choice or knot, and play does not go on.')
            elif outcome and self.outcomes.setdefault(name, outcome) != outcome:
                self._refuse(directive, f"the ending {quoted(name)} is a {self.outcomes[name]} elsewhere.")
            elif directive in played_on:
                self.notes[directive] = ("ending", name)
                self._ending_ids.add(name)
        for flow, divert, found in self._ends():
            divert.ending = None if found is None else self._endings[found].parts["id"]
            self._ending_ids.add(divert.ending or flow.id or "end")

    def _ends(self) -> Iterator[tuple[ast.Flow, ast.Divert, ast.Directive | None]]:
        for flow in self._source.flows:
            yield from ((flow, *end) for end in self._ends_in(flow.body, None))

    def _ends_in(
        self, body: Iterable[ast.Statement], ending: ast.Directive | None
    ) -> Iterator[tuple[ast.Divert, ast.Directive | None]]:
        for statement in body:
            last = statement.onward if isinstance(statement, ast.TunnelReturn) else statement
            if isinstance(last, ast.Divert) and last.path in (("END",), ("DONE",)):
                yield last, ending
            elif isinstance(last, ast.Directive) and last in self._endings and last not in self._refused:
                ending = last
            elif isinstance(last, ast.Choice):
                yield from self._ends_in([*last.directives, *last.body], ending)
            else:
                for inner in ast.bodies(statement):
                    yield from self._ends_in(inner, ending)

    def _read_achievement(self, tag: Tagged) -> None:
        name, place = tag.parts["id"], tag.directive.place
        if tag.condition is None and tag.directive.in_header:
            raise ast.invalid(place, "give this achievement a condition, or move it to where it is earned.")
        if not tag.parts["name"].strip() or not tag.parts["about"].strip():
            raise ast.invalid(place, "an achievement needs a name and a description.")
        if self.achievements.setdefault(name, tag).directive.text != tag.directive.text:
            raise ast.invalid(place, f"the achievement {quoted(name)} is described differently elsewhere.")
        if tag.condition is None:
            self.earns[tag.directive] = name

    def _read_assertion(self, tag: Tagged) -> None:
        ending = tag.parts["ending"]
        if ending and ending not in self._ending_ids:
            hint = self._source.faults.suggest(ending, self._ending_ids)
            raise ast.invalid(tag.directive.place, f"no ending is called {quoted(ending)}.{hint}")
        is_everywhere = tag.directive.in_header and not ending
        if tag.condition is None and (is_everywhere or tag.parts["claim"] in (None, "always")):
            raise ast.invalid(tag.directive.place, "this assertion needs a condition.")
        self.assertions.append(tag)

    def _read_midgame(self, tag: Tagged) -> None:
        name = tag.parts["name"]
        if name not in self._source.temporaries[tag.flow]:
            self._start_of(tag)
        self.midgame.append(tag)

    def _is_present(self, name: str, flow: ast.Flow) -> bool:
        return name in self._ending_ids or name in self.achievements or self._source.has(name, flow)

    def _read_rename(self, tag: Tagged) -> None:
        old, new, place = tag.parts["old"], tag.parts["new"], tag.directive.place
        known = (*self._variables(), *self._ending_ids, *self.achievements)
        is_temp, pair = is_of_a_temp(tag, self._source), place_renamed(tag, self._source)
        items = None if pair or new in known else item_renamed(tag, self._source)
        if is_temp or items or (tag.parts["dropped"] and "." in old):
            was = tuple((items[0] if items else old).split("."))
            if old in self._source.temporaries[tag.flow] if is_temp else self._source.item(was, place):
                raise ast.invalid(place, f"{quoted(old)} is still in use, so a save could mean either.")
            self.renames.append(tag)
            return
        if pair is not None:
            if self._source.is_place(pair[0]):
                raise ast.invalid(place, f"{quoted(old)} is still in use, so a save could mean either.")
        elif not tag.parts["dropped"] and new not in known:
            message = f"the story has nothing called {quoted(new)}." if new else 'outside a knot, write "OLD now NEW".'
            raise ast.invalid(place, message)
        named = (self._variables(), self.achievements, () if pair else self._ending_ids)
        if any(old in names and (new in names or (tag.parts["dropped"] and names is not named[2])) for names in named):
            raise ast.invalid(place, f"{quoted(old)} is still in use, so a save could mean either.")
        self.renamed_places.update([pair] if pair else ())
        self.renames.append(tag)

    def _prune(self) -> None:
        """Keep the directive of each tag that was read, and the text of any other. Ink's players expect a title."""
        nodes = [*self._source.flows, *(node for _, node in self._source.everything())]
        tags = {node: node.directive for node in nodes if isinstance(node, ast.Tag) and node.directive}
        taken = {tag for tag, each in tags.items() if each not in self._refused and each.word != "title"}
        emptied: set[ast.Node] = set()
        for node in nodes:
            if isinstance(node, ast.Say) and not taken.isdisjoint(node.parts):
                node.parts = [part for part in node.parts if part not in taken]
                if not node.parts:
                    emptied.add(node)
            elif isinstance(node, ast.Either | ast.Vary) and taken:
                node.options = [[part for part in option if part not in taken] for option in node.options]
        for node in nodes:
            if isinstance(node, ast.Choice):
                node.directives = [each for each in node.directives if each not in self._refused]
                echo = node.body[0]
                if isinstance(echo, ast.Say) and node.shown in emptied and not echo.parts:
                    node.shown = None
                emptied.discard(echo)
        gone = self._refused | {say for say in emptied if isinstance(say, ast.Say) and not say.ends_line}
        for node in nodes if gone else ():
            for body in ast.bodies(node):
                body[:] = [statement for statement in body if statement not in gone]
        for tag in tags:
            tag.directive = None
        if tags:
            self._source.survey()


def place_renamed(tag: Tagged, source: Source) -> tuple[str, str] | None:
    """The old id and the new, if a `was` tag speaks of a knot, stitch or label."""
    old, new = tag.parts["old"], tag.parts["new"]
    spot = None if new is None else source.find(tuple(new.split(".")), tag.flow)
    if new is None and not tag.parts["dropped"] and tag.flow.parent is not None:
        return old if "." in old else qualified(tag.flow.parent, old), tag.flow.id
    if spot is not None and (around := spot.flow if spot.point else spot.flow.parent) is not None:
        name = spot.point.label if spot.point else spot.flow.name
        return old if "." in old else qualified(around, old), qualified(around, name or "")
    return None


def _with_chains_followed(tags: list[Tagged], is_present: Callable[[str, ast.Flow], bool]) -> list[Tagged]:
    """After `a now b` and `b now c`, the first says `a now c`, unless there is a `b` where it stands."""
    renames = [tag for tag in tags if tag.directive.word == "was"]
    later = {tag.parts["old"]: tag.parts["new"] for tag in renames if tag.parts["new"] or tag.parts["dropped"]}
    followed = {}
    for tag in renames:
        name, seen = tag.parts["new"], {tag.parts["old"]}
        while name in later and name not in seen and not is_present(name, tag.flow):
            seen.add(name)
            name = later[name]
        text = f"{tag.parts['old']} {f'now {name}' if name else 'dropped'}"
        if len(seen) > 1 and name not in seen and (parts := tag.parts.re.fullmatch(text)):
            followed[tag.directive] = tag._replace(parts=parts)
    return [followed.get(tag.directive, tag) for tag in tags]


def is_of_a_temp(tag: Tagged, source: Source) -> bool:
    """Whether a `was` tag speaks of a temp or parameter of the knot that it stands in."""
    return tag.parts["new"] in source.temporaries[tag.flow] and "." not in tag.parts["old"]


def item_renamed(tag: Tagged, source: Source) -> tuple[str, str] | None:
    """The old `list.item` and the new, if a `was` tag speaks of an item of a list."""
    old, new = tag.parts["old"], tag.parts["new"]
    item = None if new is None else source.item(tuple(new.split(".")), tag.directive.place)
    return None if item is None else (old if "." in old else f"{item.partition('.')[0]}.{old}", item)


def _is_blank(choice: ast.Choice) -> bool:
    """Whether nothing is on its line but tags that look like Fateline's."""
    says = (each for each in (choice.shown, choice.body[0]) if isinstance(each, ast.Say))
    return all(isinstance(part, ast.Tag) and part.directive for say in says for part in say.parts)
