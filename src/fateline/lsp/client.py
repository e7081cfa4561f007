"""Telling the editor things, in whatever way it understands."""

import asyncio
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from fateline.core.plain_text import terminal_safe

STATUS = "fateline/status"


@dataclass
class Progress:
    outcome: str | None = None
    """What to say when it ends."""


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._tasks: set[asyncio.Task[None]] = set()

    def capability(self, name: str) -> Any:
        """By its path, such as `window.show_document.support`. None if the editor lacks it."""
        part: Any = self._server.client_capabilities
        for key in name.split("."):
            part = getattr(part, key, None)
        return part

    def publish(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None) -> None:
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    def status(self, uri: str, files: list[str], state: str, summary: str) -> None:
        self._server.protocol.notify(STATUS, {"uri": uri, "files": files, "state": state, "summary": summary})

    def refresh_lenses(self) -> None:
        if self.capability("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    def refresh_colours(self) -> None:
        if self.capability("workspace.semantic_tokens.refresh_support"):
            self._server.workspace_semantic_tokens_refresh(None)

    def tell(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(level, inert(message)))

    async def open_page(self, url: str) -> None:
        if self.capability("window.show_document.support"):
            with suppress(JsonRpcException):
                shown = await self._server.window_show_document_async(types.ShowDocumentParams(url, external=True))
                if shown and shown.success:
                    return
        self.tell(f"To play, open {url}")

    @contextmanager
    def progress(self, title: str) -> Iterator[Progress]:
        """The work does not wait for the editor to agree to show it."""
        progress, ended = Progress(), asyncio.Event()
        if self.capability("window.work_done_progress"):
            task = asyncio.create_task(self._show(title, progress, ended))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        try:
            yield progress
        finally:
            ended.set()

    async def _show(self, title: str, progress: Progress, ended: asyncio.Event) -> None:
        token = str(uuid.uuid4())
        with suppress(JsonRpcException):
            await self._server.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
            self._server.progress(types.ProgressParams(token, types.WorkDoneProgressBegin(inert(title))))
            await ended.wait()
            outcome = progress.outcome and inert(progress.outcome)
            self._server.progress(types.ProgressParams(token, types.WorkDoneProgressEnd(message=outcome)))


def inert(message: str) -> str:
    """VS Code makes a link, even to a command, of `[words](address)` in a plain message."""
    return re.sub(r"\]\(", "] (", terminal_safe(message))
