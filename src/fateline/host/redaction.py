"""Keeps stored secrets out of whatever the host shows, stores or logs."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from fateline.host.folder import FolderError, HostFolder

HIDDEN = "[secret]"


class Redactor:
    """It never forgets a secret, since an extension may still hold one that has been replaced."""

    def __init__(self, folder: HostFolder) -> None:
        self._folder = folder
        self._known: frozenset[str] = frozenset()
        self._forms: tuple[str, ...] = ()
        self.refresh()

    def refresh(self) -> None:
        with suppress(FolderError, OSError):
            self.learn(*self._folder.secrets())

    def learn(self, *secrets: str) -> None:
        known = self._known | {secret for secret in secrets if isinstance(secret, str) and secret}
        if known != self._known:
            forms = {form for each in known for form in (each, json.dumps(each)[1:-1], repr(each)[1:-1], quote(each))}
            self._known, self._forms = known, tuple(sorted(forms, key=len, reverse=True))

    def text(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, HIDDEN)
        return text

    def data(self, value: Any) -> Any:
        """Redact every string in JSON data."""
        if isinstance(value, dict):
            return {self.data(key): self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def storable(self, text: object, limit: int) -> str:
        """Redact, then truncate, then replace the characters that a database refuses."""
        return self.text(str(text))[:limit].replace("\0", "\ufffd").encode(errors="replace").decode()

    @contextmanager
    def redacting_logs(self) -> Iterator[None]:
        """Redact the records of every logger in the process, since a module may use any."""
        original = logging.getLogRecordFactory()

        def redacted(*arguments: Any, **named: Any) -> logging.LogRecord:
            record = original(*arguments, **named)
            with suppress(Exception):  # If the record can't be formatted, its handler reports that.
                text = record.getMessage()
                if record.exc_info and record.exc_info[1]:
                    text += "\n" + "".join(traceback.format_exception(record.exc_info[1])).rstrip()
                if (clean := self.text(text)) != text:
                    record.msg, record.args, record.exc_info = clean, None, None
            return record

        logging.setLogRecordFactory(redacted)
        try:
            yield
        finally:
            if logging.getLogRecordFactory() is redacted:
                logging.setLogRecordFactory(original)
