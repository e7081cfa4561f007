"""Answers the editor's requests about one document."""

from collections.abc import Callable
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from fateline.desk.examination import Place
from fateline.desk.language import Refused
from fateline.lsp import editing, hovering, navigation, playing
from fateline.lsp.addresses import key_of
from fateline.lsp.checks import Checks
from fateline.lsp.client import Client, inert
from fateline.lsp.documents import Document
from fateline.lsp.finder import Finder
from fateline.lsp.quick_fixes import quick_fixes
from fateline.lsp.texts import Stretch
from fateline.lsp.workspace import Workspace

T = TypeVar("T")


class Requests:
    def __init__(self, workspace: Workspace, checks: Checks, client: Client, opener: playing.Opener) -> None:
        self._workspace, self._checks, self._client, self._opener = workspace, checks, client, opener

    async def about(self, uri: str, question: Callable[[Document], T], *, rescan: bool = False) -> T | None:
        """None for a file that is part of no game."""
        if (text := self._workspace.text_at(uri)) is None:
            return None

        def answer(finder: Finder) -> T | None:
            if rescan:
                finder.rescan()
            for snapshot in finder.snapshots_of(text.path):
                if file := snapshot.indexed_name(text.path):
                    return question(Document(finder, self._workspace.addresses, snapshot, text, file))
            return None

        return await self._workspace.ask(answer)

    async def outline(
        self, params: types.DocumentSymbolParams
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        if self._client.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
            return await self.about(params.text_document.uri, navigation.outline)
        return await self.about(params.text_document.uri, navigation.flat_outline)

    async def workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        addresses = self._workspace.addresses
        return await self._workspace.ask(lambda finder: navigation.workspace_symbols(finder, addresses, params.query))

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        subject = await self.about(params.text_document.uri, lambda document: hovering.subject_at(document, params))
        is_markdown = types.MarkupKind.Markdown in (self._client.capability("text_document.hover.content_format") or ())
        return subject and await hovering.hover(subject, self._checks, is_markdown=is_markdown)

    async def rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        versions = self._workspace.versions

        def renamed(document: Document) -> types.WorkspaceEdit | None:
            return editing.workspace_edit(editing.renaming(document, params), document, versions, self._client)

        try:
            return await self.about(params.text_document.uri, renamed, rescan=True)
        except Refused as refusal:
            raise JsonRpcException(inert(str(refusal)), types.LSPErrorCodes.RequestFailed) from None

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction] | None:
        uri, stretch, versions = params.text_document.uri, Stretch.of(params.range), self._workspace.versions
        text = self._workspace.text_at(uri)
        marks = self._checks.fresh_marks(key_of(text.path)) if text else []

        def offered(document: Document) -> list[types.CodeAction]:
            actions = quick_fixes(document, marks, stretch, versions, self._client)
            if document.finder.is_playable(document.snapshot):
                command = playing.play_command("Play from here", uri, stretch.start.line)
                actions.append(types.CodeAction(command.title, playing.PLAY_KIND, command=command))
            return actions

        actions, only = await self.about(uri, offered), params.context.only
        return actions and [each for each in actions if only is None or any(_is_of(each, kind) for kind in only)]

    async def lenses(self, params: types.CodeLensParams) -> list[types.CodeLens] | None:
        uri = params.text_document.uri
        found = await self.about(uri, lambda document: (document.snapshot.key, playing.lenses(document, uri)))
        if found is None:
            return None
        results = self._checks.results.get(found[0])
        return [playing.verdict_lens(uri, results.summary), *found[1]] if results else found[1]

    async def play(self, *arguments: object) -> None:
        match arguments:
            case (str(uri), int(line), *rest) if line >= 0 and (file := self._workspace.addresses.path_of(uri)):
                target = rest[0] if rest and isinstance(rest[0], str) else Place(file, line + 1)
                await playing.play(self._workspace, self._checks, self._client, self._opener, file, target)
            case _:
                raise JsonRpcException(f"{playing.PLAY} takes a file's URI and a line.", types.ErrorCodes.InvalidParams)

    async def verdict(self, *arguments: object) -> None:
        match arguments:
            case (str(uri),) if file := self._workspace.addresses.path_of(uri):
                summaries = [each.summary for each in self._checks.results.values() if key_of(file) in each.texts]
                self._client.tell(" ".join(summaries) or "This file is not part of a game that is open.")
            case _:
                raise JsonRpcException(f"{playing.VERDICT} takes a file's URI.", types.ErrorCodes.InvalidParams)


def _is_of(action: types.CodeAction, kind: str) -> bool:
    own, asked = (getattr(each, "value", each) for each in (action.kind, kind))
    return not asked or f"{own}.".startswith(f"{asked}.")
