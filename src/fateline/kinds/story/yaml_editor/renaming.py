"""Renames a thing in every story and pack that can use it. The edit is tried out before it is offered."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from fateline.authoring.building import build_source
from fateline.authoring.draft import ID
from fateline.authoring.unsaved import unsaved
from fateline.core.findings import ContentError, Finding, quoted
from fateline.desk.language import Edit, Refused, Symbol
from fateline.desk.yaml.document import Items, Table, entries_of, leaves_of, text_at, value_at
from fateline.desk.yaml.edits import added, added_under, edited, scalar, with_former, with_was
from fateline.desk.yaml.index import span_of
from fateline.desk.yaml.language import PACK, included_by, kind_of, root_of
from fateline.desk.yaml.reading import Mention, Reading
from fateline.desk.yaml.sources import Sources
from fateline.kinds.story.modules.composition import ALIAS
from fateline.kinds.story.yaml.shape import NAME, VARIABLE
from fateline.kinds.story.yaml.variables import RESERVED
from fateline.kinds.story.yaml_editor.names import Project, ids_of, neighbours, source_called
from fateline.kinds.story.yaml_editor.stories import Enum, group_of, modules_in

_OF_A_MODULE = (ALIAS, 'a name in lower-case letters, digits, "_" and "-"')
_FORMS = {
    "variable": (NAME.pattern, NAME.expected),
    "include": _OF_A_MODULE,
    "attachment": _OF_A_MODULE,
    "value": (re.compile(r"\S(?:.*\S)?"), "one line of text"),
}


def users_of(main: Path, files: Iterable[str]) -> list[Path]:
    """`main`, and the stories and packs nearby that include one of these files or name one of their games."""
    wanted = set(map(Path, files))
    roots = {each: root_of(each) for file in sorted(wanted) for each in neighbours(file)}
    kinds = {each: kind_of(root) for each, root in roots.items()}
    near = [each for each in roots if kinds[each] in ("story", PACK)]
    hosts = [each for each in near if not wanted.isdisjoint(included_by(each, modules_in))]
    wanted.update(hosts)
    ids = set[str]().union(*map(ids_of, wanted))
    packs = (
        each
        for each in near
        if kinds[each] == PACK
        and any(source_called(name, each) in wanted for name in ids.intersection(_games_named_by(each)))
    )
    return list(dict.fromkeys((main, *hosts, *packs)))


def _games_named_by(pack: Path) -> Iterator[str]:
    root = root_of(pack)
    yield from (key.partition(".")[0] for key in entries_of(value_at(root, "strings")))
    yield from filter(
        None, (text_at(each.value, "game") for each in entries_of(value_at(root, "attachments")).values())
    )


class Renaming:
    """`symbol` may be from another reading of the same text."""

    def __init__(self, mains: Sequence[Path], symbol: Symbol, name: str) -> None:
        if symbol.noun == "ending":
            raise Refused('An "ending_id" has no "was". Rename it by hand, and list it under "migrations".')
        if symbol.sort in ("key", "file"):
            raise Refused(f"A {symbol.noun} cannot be renamed here.")
        self._mains, self._new = mains, name
        self._project = Project(Sources(), mains)
        self._readings = list(self._project.sources.readings.values())
        self._mentions = _mentions_in(self._project)
        found = (each.meaning for each in self._mentions if each.text == symbol.name and span_of(each) == symbol.span)
        if (same := next((each for each in found if isinstance(each, Symbol)), None)) is None:
            raise Refused(f"The file that declares {quoted(symbol.name)} has changed. Rename it there.")
        self._symbol = same
        self._uses = [each for each in self._mentions if each.meaning is self._symbol]
        self._enums = _enums_with(self._project, same)

    def edits(self) -> list[Edit]:
        """All of them, the declaration's too. Raises `Refused`."""
        if self._new == self._symbol.name:
            return []
        self._require_a_free_name()
        self._require_every_use()
        documents = [each.document for each in self._readings]
        names = list(dict.fromkeys(Edit(span_of(each), self._new) for each in self._uses))
        self._require_the_same_meanings(Project(Sources(edited(documents, names)), self._mains))
        edits = [*names, *declared(self._project, self._symbol, self._symbol.name, self._new)]
        before = Counter(each.code for each in self._faults(edited(documents, ())))
        for fault in self._faults(edited(documents, edits)):
            before[fault.code] -= 1
            if before[fault.code] < 0:
                raise Refused(f"The story would not build after that: {fault.message}")
        return edits

    def _require_a_free_name(self) -> None:
        symbol, name = self._symbol, self._new
        pattern, expected = _FORMS.get(symbol.noun, (ID.pattern, ID.expected))
        if not pattern.fullmatch(name):
            raise Refused(f"Give the {symbol.noun} {expected}.")
        if symbol.noun == "variable" and name in RESERVED:
            raise Refused(f"{quoted(name)} is a reserved word.")
        scopes = [each.names for each in self._uses if each.role == "declaration"]
        scopes += (each.values for enum in self._enums for each in group_of(enum))
        for story in self._project.stories:
            scopes += (each for each in (story.places, story.endings) if each.get(symbol.name) is symbol)
        for scope in scopes:
            if isinstance(other := scope.get(name), Symbol):
                raise Refused(f"The {other.noun} on line {other.span.line} is already called {quoted(name)}.")
        for each in (each for reading in self._readings for each in reading.mentions if each.text == name):
            other = each.meaning if each.role == "former" and each.slot.path[-1] == "was" else None
            if isinstance(other, Symbol) and other is not symbol and any(s.get(other.name) is other for s in scopes):
                raise Refused(f"The {other.noun} {quoted(other.name)} was {quoted(name)}, so a save could mean either.")

    def _require_every_use(self) -> None:
        name = self._symbol.name
        word = re.compile(r"(?<![^\W_])" + r"[\W_]+".join(map(re.escape, re.split(r"[\W_]+", name))) + r"(?![^\W_])")
        for reading in self._readings:
            unknown = (each for each in reading.mentions if each.role in ("use", "write") and each.meaning is None)
            texts = (*reading.unread, *((each.start, each.text) for each in unknown))
            doubts = (reading.document.broken_at, *(at for at, text in texts if word.search(text)))
            for at in (each for each in doubts if each is not None):
                raise Refused(f"{quoted(name)} may be used in {reading.document.where(at)}, which is not understood.")
        for enum in self._enums:
            if enum.fixed_by:
                raise Refused(f"The values of {quoted(enum.variable.name)} must stay: it {enum.fixed_by}.")
        if any(each.endings_are_searched and each.endings.get(name) is self._symbol for each in self._project.stories):
            raise Refused('The names of endings must stay: a condition searches them with "contains".')
        slots, leaves = {each.slot for each in self._uses}, {each.slot.leaf for each in self._uses}
        for reading in self._readings:
            for slot in (each for each in reading.slots if each.leaf in leaves and each not in slots):
                where = reading.document.where(slot.leaf.body)
                raise Refused(f"An alias repeats {where} in a place where {quoted(name)} means something else.")

    def _require_the_same_meanings(self, after: Project) -> None:
        """A new name can be hidden by another, or fall apart inside an expression or a bracket."""
        later = _mentions_in(after)
        meanings: dict[object, object] = {}
        for number, each in enumerate(self._mentions):
            now = later[number] if number < len(later) else None
            text = self._new if each.meaning is self._symbol else each.text
            was, meaning = each.meaning, now and now.meaning
            is_same = type(was) is type(meaning) and (
                not isinstance(was, Symbol) or meanings.setdefault(meaning, was) is was
            )
            if now is None or now.text != text or not is_same or (now.role, now.is_bare) != (each.role, each.is_bare):
                where = each.document.where(each.start)
                raise Refused(f"With the name {quoted(self._new)}, {where} would no longer mean what it does.")

    def _faults(self, texts: dict[str, str]) -> list[Finding]:
        faults: list[Finding] = []
        with unsaved(texts):
            for main in self._mains:
                try:
                    build_source(main)
                except ContentError as error:
                    faults += error.findings
        return faults


def declared(project: Project, symbol: Symbol, old: str, new: str) -> list[Edit]:
    """What tells saves of a rename. The symbol has one of the two names. Raises `Refused`."""
    edits: list[Edit] = []
    for enum in _enums_with(project, symbol):
        edits += _values_were(enum.story.reading, enum.variable, old, new)
    for reading in project.sources.readings.values():
        entry = reading.entries.get(symbol)
        if entry and not (symbol.noun == "variable" and "items" in entries_of(entry.value)):
            edits += with_was(reading.document, entry, old, new, VARIABLE)
    return list(dict.fromkeys(edits))


def _enums_with(project: Project, value: Symbol) -> list[Enum]:
    return [enum for story in project.stories for enum in story.enums.values() if enum.values.get(value.name) is value]


def _values_were(reading: Reading, variable: Symbol, old: str, new: str) -> list[Edit]:
    document, entry = reading.document, reading.entries[variable]
    renames, pair = entries_of(entry.value).get("values_were"), f"{scalar(new)}: {scalar(old)}"
    if renames is None:
        return added_under(document, entry, f"values_were: {{{pair}}}", "values" * isinstance(entry.value, Items))
    for name, each in entries_of(renames.value).items():
        if name not in (old, new) and any(leaf.text == new for leaf in leaves_of(each.value)):
            raise Refused(f"The value {quoted(name)} was {quoted(new)}, so a save could mean either.")
    if former := entries_of(renames.value).get(old) or entries_of(renames.value).get(new):
        return with_former(document, former, old, new)
    if isinstance(renames.value, Table):
        return [added(document, renames.value, pair)]
    return added_under(document, renames, pair)


def _mentions_in(project: Project) -> list[Mention]:
    mentions = (each for reading in project.sources.readings.values() for each in reading.mentions)
    return [each for each in mentions if each.role != "former"]
