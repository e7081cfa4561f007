"""Reads stories and packs with all that they name, and notes what each name in them stands for."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from fateline.authoring import packs, shapes
from fateline.content.files import YAML_SUFFIXES
from fateline.core.assets import FileRole, role_of, type_of
from fateline.desk.yaml.document import Document, leaves_of, text_at, value_at
from fateline.desk.yaml.language import PACK, kind_of, root_of
from fateline.desk.yaml.reading import TRUTHS, Names, Reading, Slot, Term, Unread
from fateline.desk.yaml.sources import FileNames, Sources, beside, files_below
from fateline.kinds.story.yaml_editor.expressions import braces_in, read_code, read_path, read_template
from fateline.kinds.story.yaml_editor.stories import SORTS, Story, declare_values

_FILES: dict[str, FileRole] = {
    **dict.fromkeys(("picture", "portrait", "background", "cover"), "picture"),
    **dict.fromkeys(("music", "sound"), "sound"),
    "stylesheet": "stylesheet",
}
_GAME_SUFFIXES = (*YAML_SUFFIXES, ".json")
_PICTURE = re.compile(r"""<img\b[^<>]{0,300}?\bsrc\s*=\s*["']([^"'<>{}\n]+)""", re.IGNORECASE)
_TEXT_GROUPS = dict.fromkeys(("scene", "choice", "locked", "var", "item", "achievement"), Term("keyword"))


class Project:
    def __init__(self, sources: Sources, mains: Sequence[Path]) -> None:
        self.sources = sources
        self.stories: list[Story] = []
        self._by_file: dict[Path, Story | None] = {}
        self._files: dict[tuple[Path, FileRole], Names] = {}
        readers = []
        for main in mains:
            if (document := sources.document(main)) is not None and value_at(document.root, PACK):
                readers.append(_Pack(self, document))
            else:
                self.story_at(main, is_main=True)
        for reader in readers:
            reader.read()
        for story in self.stories:  # It grows as modules are met.
            for slot in story.reading.slots:
                self._read(story, slot)
        declare_values(self.stories)

    def story_at(self, path: Path | None, *, is_main: bool = False) -> Story | None:
        if path is None:
            return None
        if path not in self._by_file:
            document = self.sources.document(path) if path.suffix.lower() in YAML_SUFFIXES else None
            self._by_file[path] = None
            if document is not None and (is_main or kind_of(document.root) in ("story", None)):
                self.stories.append(story := Story(document, lambda file, name: self.story_at(beside(file, name))))
                self.sources.add(story.reading)
                self._by_file[path] = story
        return self._by_file[path]

    def read_binding(self, host: Story | None, module: Story | None, reading: Reading, slot: Slot) -> None:
        """A slot of an include or an attachment, whose path has its section and its id first."""
        match slot.path[2:]:
            case ("file",):
                self.sources.link(reading, slot, _GAME_SUFFIXES)
            case ("exits", _) if slot.holder and module:
                reading.mention(slot, module.endings)
            case ("exits", _) if not slot.holder and host:
                reading.mention(slot, host.targets)
            case ("inputs" | "outputs" as side, _) if slot.holder and module:
                reading.mention(slot, module.offered(side))
            case ("inputs" | "outputs", theirs) if not slot.holder:
                if host:
                    reading.mention(slot, host.variables)
                sides = ((host, slot.leaf.text), (module, theirs))
                ends = [story.enums[name] for story, name in sides if story and name in story.enums]
                for enum in ends:
                    enum.link(ends[0])
                for enum in ends if not (host and module) else ():
                    enum.fixed_by = (
                        f"is bound to a story with no source at hand, in {reading.document.where(slot.leaf.body)}"
                    )

    def _read(self, story: Story, slot: Slot) -> None:
        reading, word = story.reading, slot.leaf.text.rstrip()
        match slot.path:
            case ("includes", alias, key, *_) if key != "was":
                self.read_binding(story, story.module(alias), reading, slot)
            case ("variables", _, key, *_) if key in ("items", "values", "start", "midgame", "values_were"):
                _read_variable(story, slot)
            case ("migrations", "scenes" | "endings" | "variables" | "achievements" as section, _) if not slot.holder:
                reading.mention(slot, getattr(story, section), "former")
            case ("migrations" | "dropped", *_):
                pass
            case (*outer, name, "was"):
                if symbol := reading.names.get(tuple(outer), {}).get(name):
                    reading.mention(slot, {word: symbol}, "former")
            case ("start",) | ("module", "entry") | (*_, "goto"):
                reading.mention(slot, story.targets)
            case ("module", _) | (*_, "ask"):
                reading.mention(slot, story.variables)
            case ("assertions", "reachable" | "ending") | (*_, "ending_id"):
                reading.mention(slot, story.endings)
            case ("assertions", "unreachable" | "at"):
                read_path(story, reading, slot, 0, len(word))
            case (*_, key) if type(slot.shape) is shapes.Code:
                read_code(story, reading, slot, are_effects=key == "do")
            case (*_, key):
                self._read_text(story, slot, key)

    def _read_text(self, story: Story, slot: Slot, key: str) -> None:
        if type(slot.shape) is shapes.Prose:
            read_template(story, slot, is_read_by_people=key in ("text", "reply", "alt", "speaker"))
        if key in _FILES and "{" not in slot.leaf.text:
            story.reading.mention(slot, self._files_for(story, _FILES[key]), "offer")
        for each in _PICTURE.finditer(slot.leaf.text):
            story.reading.mention(slot, self._files_for(story, "picture"), "offer", each.span(1))

    def _files_for(self, story: Story, role: FileRole) -> Names:
        names = FileNames(story.file.parent, lambda name: bool((media := type_of(name)) and role_of(media) == role))
        return self._files.setdefault((story.file.parent, role), names)


def _read_variable(story: Story, slot: Slot) -> None:
    reading, word, (_, name, key, *rest) = story.reading, slot.leaf.text, slot.path
    if rest and not slot.holder:
        return
    if key == "items":
        reading.mention(slot, story.variables)
    elif enum := story.enums.get(name):
        reading.mention(slot, enum.values, "declaration" if key == "values" else "use")
    elif word in TRUTHS or word.removeprefix("-").isdigit():
        reading.colour(slot.leaf, 0, len(word), "keyword" if word in TRUTHS else "number")


class _Pack:
    def __init__(self, project: Project, document: Document) -> None:
        self._project, self._file = project, Path(document.file)
        self._reading = project.sources.add(Reading(document, packs.SHAPE, SORTS))
        self._games: dict[str, Story | None] = {}
        for alias, symbol in self._reading.names["attachments",].items():
            if host := self._game(self._under(alias, "game")):
                host.attachments[alias] = symbol

    def read(self) -> None:
        project, reading = self._project, self._reading
        for slot in reading.slots:
            match slot.path:
                case ("games",):
                    project.sources.link(reading, slot, (*_GAME_SUFFIXES, ".ink"))
                case ("strings", key):
                    self._read_string(slot, key)
                case ("attachments", alias, "was"):
                    reading.mention(slot, {slot.leaf.text: reading.names["attachments",][alias]}, "former")
                case ("attachments", alias, key, *_):
                    host = self._game(self._under(alias, "game"))
                    if key == "scene" and host:
                        read_path(host, reading, slot, 0, len(slot.leaf.text))
                    elif key in ("if", "needs") and host:
                        read_code(host, reading, slot)
                    else:
                        module = project.story_at(beside(self._file, self._under(alias, "file")))
                        project.read_binding(host, module, reading, slot)

    def _read_string(self, slot: Slot, key: str) -> None:
        """A key is made of ids, and a placeholder of the names in an expression."""
        reading, text = self._reading, slot.leaf.text
        name, group, *rest = (*key.split("."), "")
        if (story := self._game(name)) is None:
            reading.unread += [Unread(slot.leaf.body, text)] * bool(slot.holder)
        elif not slot.holder:
            for start, end, _ in braces_in(text):
                reading.mention(slot, story.variables, "use", (start, end))
        else:
            reading.mention(slot, _TEXT_GROUPS, "offer", (len(name) + 1, (start := len(name) + len(group) + 2) - 1))
            if group in ("scene", "choice", "locked"):
                read_path(story, reading, slot, start, len(text))
            scopes = {"var": [story.stats], "item": [story.stats] * 2, "achievement": [story.achievements]}
            for part, names in zip(rest[:-1], scopes.get(group, ()), strict=False):
                reading.mention(slot, names, "use", (start, start + len(part)))
                start += len(part) + 1

    def _under(self, alias: str, key: str) -> str:
        return text_at(self._reading.root, "attachments", alias, key)

    def _game(self, name: str) -> Story | None:
        if name not in self._games:
            self._games[name] = self._project.story_at(source_called(name, self._file))
        return self._games[name]


def source_called(name: str, pack: Path) -> Path | None:
    """A pack names a game or a pack only by its id, so the nearest source that has it is taken."""
    own = (beside(pack, each.text) for each in leaves_of(value_at(root_of(pack), "games")))
    files = chain(filter(None, own), neighbours(pack)) if name else ()
    return next((each for each in files if name in ids_of(each)), None)


def ids_of(file: Path) -> set[str]:
    root = root_of(file)
    return {text_at(root, "id"), text_at(root, PACK)}


def neighbours(file: Path) -> Iterator[Path]:
    """The YAML files in and below a file's folder, and then in the folder above and its other subfolders."""
    for folder, depth in ((file.parent, 3), (file.parent.parent, 1)):
        yield from (each.resolve() for each in files_below(folder, depth) if each.suffix.lower() in YAML_SUFFIXES)
