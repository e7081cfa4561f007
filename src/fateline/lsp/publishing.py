"""Sends each file's diagnostics when they change, and each game's verdict."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lsprotocol import types

from fateline.lsp.addresses import key_of
from fateline.lsp.client import Client
from fateline.lsp.marks import Mark
from fateline.lsp.results import Results
from fateline.lsp.workspace import Workspace


class Publisher:
    def __init__(self, workspace: Workspace, client: Client, results: Mapping[str, Results]) -> None:
        self._workspace, self._client, self._results = workspace, client, results
        self._sent: dict[str, list[object]] = {}
        """By URI."""
        self._edited: set[str] = set()

    def edited(self, path: str) -> None:
        """An editor moves or drops what it shows as the text changes, so it is told again even what is the same."""
        self._edited.add(key_of(path))

    def publish(self) -> None:
        addresses, versions = self._workspace.addresses, self._workspace.versions
        holders = defaultdict[str, list[Results]](list)
        for results in self._results.values():
            for key in (key for key, text in results.texts.items() if text):
                holders[key].append(results)
        uris = {addresses.uri_of(text.path): key for key, games in holders.items() if (text := games[0].texts[key])}
        for uri in self._sent.keys() - uris.keys():
            if self._sent.pop(uri):
                self._client.publish(uri, [], None)
        for uri, key in uris.items():
            if not all(each.build and self._is_about_the_editors_text(each, key) for each in holders[key]):
                continue
            marks = [mark for _, mark in marks_in(key, holders[key])]
            shown: list[object] = [(*each.identity, each.message, each.causes) for each in marks]
            if shown != self._sent.get(uri, None if key in versions else []) or key in self._edited:
                self._sent[uri] = shown
                self._edited.discard(key)
                self._client.publish(uri, [each.as_diagnostic(addresses) for each in marks], versions.get(key))

    def announce(self, results: Results, state: str | None = None) -> None:
        uri_of = self._workspace.addresses.uri_of
        files = [uri_of(text.path) for text in results.texts.values() if text]
        self._client.status(uri_of(results.snapshot.main), files, state or results.state, results.summary)
        self._client.refresh_lenses()

    def _is_about_the_editors_text(self, results: Results, key: str) -> bool:
        held, known = self._workspace.texts.get(key), results.texts[key]
        return held is None or (known is not None and held.lines == known.lines)


def marks_in(key: str, games: Sequence[Results]) -> list[tuple[Results, Mark]]:
    """Of a file that all these games include, each with a game that has it."""
    built = list(_agreed(key, [(each, each.built) for each in games]))
    checked = list(_agreed(key, [(each, each.checked) for each in games if not (each.build and each.build.is_pack)]))
    explained = {mark.identity for _, mark in checked}
    unexplained = [(game, mark) for game, mark in built if mark.identity not in explained]
    return unexplained + [(game, mark) for game, mark in checked if not mark.is_withdrawn]


def _agreed(key: str, found: Sequence[tuple[Results, list[Mark] | None]]) -> Iterator[tuple[Results, Mark]]:
    """What stops one game is shown. Text is unused only if no game uses it."""
    own = [(game, [each for each in marks or () if key_of(each.file) == key]) for game, marks in found]
    voters = [{each.identity for each in marks} for game, marks in own if game.state != "broken"]
    seen: set[object] = set()
    for game, marks in own:
        for mark in (each for each in marks if each.identity not in seen):
            if all(mark.identity in each for each in voters):
                yield game, mark
            elif mark.severity == types.DiagnosticSeverity.Error or mark.witness:
                yield game, replace(mark, message=f"In {game.snapshot.name}: {mark.message}")
        seen.update(each.identity for each in marks)
