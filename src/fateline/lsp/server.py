"""The protocol's methods, and the server's life."""

import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, BinaryIO

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from fateline.core.version import VERSION
from fateline.desk.examination import Examiner
from fateline.lsp import colouring, editing, navigation, playing
from fateline.lsp.checks import Checks
from fateline.lsp.client import Client
from fateline.lsp.documents import Document
from fateline.lsp.requests import Requests
from fateline.lsp.workspace import Workspace

_PARENT_SECONDS = 1.0
_QUESTIONS: dict[str, tuple[Callable[[Document, Any], object], object]] = {
    types.TEXT_DOCUMENT_DEFINITION: (navigation.definition, None),
    types.TEXT_DOCUMENT_REFERENCES: (navigation.references, None),
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: (navigation.highlights, None),
    types.TEXT_DOCUMENT_FOLDING_RANGE: (navigation.folds, None),
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: (colouring.tokens, colouring.LEGEND),
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: (colouring.tokens_in, colouring.LEGEND),
    types.TEXT_DOCUMENT_COMPLETION: (editing.completions, types.CompletionOptions(editing.TRIGGERS)),
    types.TEXT_DOCUMENT_PREPARE_RENAME: (editing.prepare_rename, None),
}
"""The requests that a document alone answers, with their options."""


def serve(new_examiner: Callable[[], Examiner], opener: playing.Opener) -> int:
    """On standard input and output, until the editor leaves. Returns the exit code."""
    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    logging.getLogger().handlers[0].addFilter(_is_a_surprise)
    sys.setswitchinterval(0.001)  # A message is passed on promptly while the language's thread is busy.
    server = _Server(new_examiner, opener)
    server.start_io(*_own_streams())
    return 0 if server.was_shut_down else 1


def _own_streams() -> tuple[BinaryIO, BinaryIO]:
    """After this, nothing that is printed, by this process or by a child, can reach the protocol."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return streams


def _is_a_surprise(record: logging.LogRecord) -> bool:
    """A refusal is in its reply, and needs no traceback."""
    return not record.exc_info or type(record.exc_info[1]) is not JsonRpcException


class _Protocol(LanguageServerProtocol):
    """pygls's own documents break lines at form feeds and the like, as no editor does, so `Workspace` keeps them."""

    _server: "_Server"

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.files.open(params.text_document)
        self._server.checks.look_again()

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        for text, change in self._server.files.change(params):
            self._server.checks.edited(text, change)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._server.files.close(params.text_document.uri)
        self._server.checks.look_again()


class _Server(LanguageServer):
    def __init__(self, new_examiner: Callable[[], Examiner], opener: playing.Opener) -> None:
        super().__init__("fateline", VERSION, protocol_cls=_Protocol)
        self.was_shut_down = False
        self.files, client = Workspace(), Client(self)
        self.checks = Checks(self.files, client, new_examiner)
        self._requests = requests = Requests(self.files, self.checks, client, opener)
        self._life: asyncio.Task[None] | None = None
        kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix, playing.PLAY_KIND])
        for method, (question, options) in _QUESTIONS.items():
            self._answer(method, self._asking(question), options)
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, requests.outline)
        self._answer(types.WORKSPACE_SYMBOL, requests.workspace_symbols)
        self._answer(types.TEXT_DOCUMENT_HOVER, requests.hover)
        self._answer(types.TEXT_DOCUMENT_RENAME, requests.rename)
        self._answer(types.TEXT_DOCUMENT_CODE_ACTION, requests.actions, kinds)
        self._answer(types.TEXT_DOCUMENT_CODE_LENS, requests.lenses)
        self._answer(types.SHUTDOWN, self._shut_down)
        self._obey(playing.PLAY, requests.play)
        self._obey(playing.VERDICT, requests.verdict)
        self.feature(types.INITIALIZE)(lambda params: self._begin(params))
        self.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(lambda _: self._take_folders())
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda _: self.checks.look_again())
        self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda _: self.checks.look_again())

    def _answer(self, method: str, handler: Callable[[Any], Awaitable[object]], options: object = None) -> None:
        async def answer(params: Any) -> object:  # pygls sets attributes on a handler, which a method can't take.
            return await handler(params)

        self.feature(method, options)(answer)

    def _obey(self, command: str, handler: Callable[..., Awaitable[None]]) -> None:
        async def obey(ls: LanguageServer, *arguments: object) -> None:
            await handler(*arguments)

        self.command(command)(obey)

    def _asking(self, question: Callable[[Document, Any], object]) -> Callable[[Any], Awaitable[object]]:
        return lambda params: self._requests.about(params.text_document.uri, lambda file: question(file, params))

    def _begin(self, params: types.InitializeParams) -> None:
        self.files.use_encoding(self.workspace.position_encoding or types.PositionEncodingKind.Utf16)
        self._take_folders()
        self._life = self._life or asyncio.create_task(self._live(params.process_id))

    def _take_folders(self) -> None:
        uris = [each.uri for each in self.workspace.folders.values()]
        self.files.addresses.set_roots(uris or list(filter(None, [self.workspace.root_uri])))
        self.checks.look_again()

    async def _live(self, editor: int | None) -> None:
        async with asyncio.TaskGroup() as tasks:
            checking = tasks.create_task(self.checks.run())
            await _end_of(editor)
            checking.cancel()
        os._exit(1)  # Whoever inherited the editor's pipe may hold it open, and a read of that can't be interrupted.

    async def _shut_down(self, _: None) -> None:
        self.was_shut_down = True
        if self._life is not None:
            self._life.cancel()
            await asyncio.wait([self._life])


async def _end_of(process_id: int | None) -> None:
    """Never, for a process that can't be seen from here, as from a container."""
    try:
        process = psutil.Process(process_id or -1)
    except (psutil.Error, ValueError):
        await asyncio.Event().wait()
    with suppress(psutil.NoSuchProcess):
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            await asyncio.sleep(_PARENT_SECONDS)
