"""Which games a file is part of. Everything that was read is kept until it changes."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fateline.authoring.unsaved import exists
from fateline.content.files import read_bytes, source_suffixes
from fateline.content.kinds import known_kinds, load_part
from fateline.core.canonical import JsonError
from fateline.desk.language import Language
from fateline.lsp.addresses import key_of, real
from fateline.lsp.snapshots import Snapshot
from fateline.lsp.texts import Text

_MOST_PARENTS = 6
_MOST_FOLDERS = 500
_MOST_ENTRIES = 20_000
_MOST_GAMES_OF_A_FILE = 4
_MOST_UNOPENED = 300
_MOST_KEPT = 30
_NOT_SEARCHED = {"node_modules", "site-packages", "__pycache__"}


class _Game(NamedTuple):
    main: str
    language: Language
    is_playable: bool
    files: dict[str, str]
    """The paths of the main file and its parts, by key."""


class _Listing(NamedTuple):
    sources: list[str]
    folders: list[Path]


def languages_of(path: str) -> list[str]:
    """The parts of kinds that may know the file, not yet imported."""
    suffix = os.path.splitext(path)[1].lower()  # noqa: PTH122
    return [kind.editors[suffix] for kind in known_kinds().values() if suffix in kind.editors]


class Finder:
    """A main file is sought among the open files, beside and above its part, and in the workspace's folders."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._roots: Sequence[Path] = ()
        self._open: Mapping[str, Text] = {}
        self._packs = frozenset[str]()
        self._stamps: dict[str, object] = {}
        self._listings: dict[Path, _Listing] = {}
        self._saved: dict[str, Text | None] = {}
        self._games: dict[str, _Game | None] = {}
        self._snapshots: dict[str, Snapshot] = {}
        self._in_workspace: list[str] | None = None
        self._includers: dict[str, bool] = {}
        self._around: dict[str, list[str]] = {}
        self._of_file: dict[str, list[Snapshot]] = {}

    def update(self, texts: Mapping[str, Text], roots: Sequence[Path], packs: frozenset[str]) -> None:
        changed = {key for key in {*texts, *self._open} if texts.get(key) is not self._open.get(key)}
        if roots != self._roots or texts.keys() != self._open.keys():
            self._in_workspace, self._around, self._of_file = None, {}, {}
        self._open, self._roots, self._packs = texts, roots, packs
        self._forget(changed)

    def rescan(self) -> None:
        """Notices what has changed on the disk."""
        changed = {path for path, stamp in self._stamps.items() if _stamp_of(path) != stamp}
        for path in changed:
            del self._stamps[path]
            self._saved.pop(key_of(path), None)
            if (listing := self._listings.pop(Path(path), None)) is not None and listing != self._listing(Path(path)):
                # An include may now find a file whose name is in other letters.
                self._games = {key: game for key, game in self._games.items() if game is None}
                self._in_workspace, self._around, self._of_file = None, {}, {}
            if self._includers.pop(path, None) is not None:
                self._around = {}
        self._forget({key_of(path) for path in changed if Path(path) not in self._listings})

    def snapshots_of(self, file: str) -> list[Snapshot]:
        """The game with the most files is first, and packs are last."""
        key = key_of(file)
        if key not in self._of_file:
            games = _outermost([game for game in self._games_at(self._candidates(file)) if key in game.files])
            self._of_file[key] = [self._snapshot(game) for game in games[:_MOST_GAMES_OF_A_FILE]]
        return sorted(self._of_file[key], key=lambda each: each.key in self._packs)

    def is_playable(self, snapshot: Snapshot) -> bool:
        """From a line."""
        return snapshot.is_playable and snapshot.key not in self._packs

    def open_snapshots(self) -> list[Snapshot]:
        found = {each.key: each for text in self._open.values() for each in self.snapshots_of(text.path)}
        for key in [each for each in self._snapshots if each not in found][:-_MOST_KEPT]:
            del self._snapshots[key]
        return list(found.values())

    def every_snapshot(self) -> Iterator[Snapshot]:
        """Those of the open files, and then the workspace's other games, as far as its nearest sources go."""
        seen = {each.key: each for each in self.open_snapshots()}
        yield from seen.values()
        for game in _outermost(self._games_at(self._workspace_sources()[:_MOST_UNOPENED])):
            if key_of(game.main) not in seen:
                yield self._snapshot(game)

    def unsaved_in(self, snapshot: Snapshot) -> list[str]:
        held = (text for key, text in self._open.items() if key in snapshot.texts)
        return [text.path for text in held if not _is_same(text, self._on_disk(text.path))]

    def _forget(self, changed: set[str]) -> None:
        if changed:
            self._of_file = {}
            self._games = {
                key: game
                for key, game in self._games.items()
                if key not in changed and (game is None or changed.isdisjoint(game.files))
            }

    def _candidates(self, file: str) -> list[str]:
        """The file, and those that may include it."""
        if file not in self._around:
            near = (each for folder in Path(file).parents[:_MOST_PARENTS] for each in self._listing(folder).sources)
            languages, held = set(languages_of(file)), [text.path for text in self._open.values()]
            alike = {each for each in (*near, *self._workspace_sources()) if languages.intersection(languages_of(each))}
            self._around[file] = [file, *held, *sorted(filter(self._may_include, alike))]
        return self._around[file]

    def _may_include(self, path: str) -> bool:
        """Most YAML in a workspace is another tool's, and one that names no source need not be parsed."""
        if path not in self._includers:
            self._watch(path)
            try:
                data = read_bytes(Path(path)).lower()
            except (JsonError, OSError):
                data = b""
            self._includers[path] = any(suffix.encode() in data for suffix in source_suffixes())
        return self._includers[path]

    def _games_at(self, paths: Iterable[str]) -> list[_Game]:
        by_key = {key_of(path): path for path in paths}
        for key in by_key.keys() - self._games.keys():
            self._games[key] = self._game(by_key[key])
        return [game for key in by_key if (game := self._games[key])]

    def _game(self, main: str) -> _Game | None:
        self._watch(main)
        if not exists(Path(main)):
            return None
        for kind in known_kinds().values():
            language: Language | None = load_part(kind.editors.get(Path(main).suffix.lower()), None)
            if language is not None and language.is_game(Path(main)):
                files = {key_of(path): path for path in (*sorted(map(str, language.parts(Path(main)))), main)}
                for path in files.values():
                    self._watch(path)
                return _Game(main, language, kind.inspector is not None, files)
        return None

    def _snapshot(self, game: _Game) -> Snapshot:
        """The very same one for as long as its text is the same, however often a file is opened or saved."""
        texts = {key: self._text(path) for key, path in game.files.items()}
        old = self._snapshots.get(key_of(game.main))
        if old and old.language is game.language and _lines(old.texts) == _lines(texts):
            others = {path: self._text(path) for path in old.others}
            if _lines(old.others) == _lines(others):
                return old
        new = self._snapshots[key_of(game.main)] = Snapshot(
            game.main, game.language, game.is_playable, texts, self._text
        )
        return new

    def _text(self, path: str) -> Text | None:
        return self._open.get(key_of(path)) or self._on_disk(path)

    def _on_disk(self, path: str) -> Text | None:
        if (key := key_of(path)) not in self._saved:
            self._watch(path)
            self._saved[key] = _read(path, self._encoding)
        return self._saved[key]

    def _workspace_sources(self) -> list[str]:
        if self._in_workspace is None:
            self._in_workspace, folders = [], list(self._roots)
            for folder in islice(folders, _MOST_FOLDERS):  # The list grows as it is read, so the nearest come first.
                listing = self._listing(folder)
                self._in_workspace += listing.sources
                folders += listing.folders
        return self._in_workspace

    def _listing(self, folder: Path) -> _Listing:
        if folder not in self._listings:
            self._watch(str(folder))
            sources, folders = [], []
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in islice(entries, _MOST_ENTRIES):
                    if entry.name.startswith(".") or entry.name in _NOT_SEARCHED:
                        continue
                    with suppress(OSError):
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(Path(entry.path))
                        elif languages_of(entry.name) and entry.is_file():
                            sources.append(real(entry.path))
            self._listings[folder] = _Listing(sorted(sources), sorted(folders))
        return self._listings[folder]

    def _watch(self, path: str) -> None:
        if path not in self._stamps:
            self._stamps[path] = _stamp_of(path)


def _outermost(games: list[_Game]) -> list[_Game]:
    """Without those that another includes. Of some that include each other, one stays, for its build to say so."""
    kept, included = [], set[str]()
    for game in sorted(games, key=lambda game: (-len(game.files), len(game.main), game.main)):
        if key_of(game.main) not in included:
            kept.append(game)
            included.update(game.files)
    parts = {key for game in kept for key in game.files if key != key_of(game.main)}
    return [game for game in kept if key_of(game.main) not in parts] or kept[:1]


def _read(path: str, encoding: str) -> Text | None:
    try:
        return Text.of(path, read_bytes(Path(path)).decode("utf-8-sig"), encoding) if Path(path).is_file() else None
    except (JsonError, OSError, ValueError):
        return None


def _is_same(held: Text, saved: Text | None) -> bool:
    """Some editors add a last line break when they save, and others give one that the file does not have."""
    return saved is not None and held.source.rstrip("\n") == saved.source.rstrip("\n")


def _lines(texts: Mapping[str, Text | None]) -> dict[str, object]:
    return {key: text and text.lines for key, text in texts.items()}


def _stamp_of(path: str) -> object:
    try:
        found = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
