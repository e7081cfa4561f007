"""A small editor that talks to a real `fateline lsp`. It shares no code with the server, and counts in UTF-16."""

import json
import re
import subprocess
import sys
import tempfile
import threading
from functools import lru_cache
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

PATIENCE = 120
MODERN = {
    "workspace": {
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]},
        "codeLens": {"refreshSupport": True},
        "semanticTokens": {"refreshSupport": True},
    },
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}
_BREAK = re.compile(r"\r\n|\r|\n")


class Refusal(Exception):
    pass


class Editor:
    def __init__(self, root=None, capabilities=MODERN, process_id=None):
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-m", "fateline", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors)
        self.heard, self.diagnostics, self.buffers = [], {}, {}
        self._replies, self._numbers, self._noise = {}, count(1), None
        self._news, self._writing = threading.Condition(), threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        start = {"processId": process_id, "rootUri": root and root.as_uri(), "capabilities": capabilities}
        self.capabilities = self.ask("initialize", start)["capabilities"]
        self.tell("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        for stream in (self.process.stdin, self.process.stdout, self._errors):
            stream.close()

    @property
    def log(self):
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")

    def tell(self, method, params):
        self._send({"method": method, "params": params})

    def begin(self, method, params):
        self._send({"id": (number := next(self._numbers)), "method": method, "params": params})
        return number

    def reply_to(self, number):
        self.until(lambda: number in self._replies)
        if "error" in (reply := self._replies.pop(number)):
            raise Refusal(reply["error"]["message"], reply["error"]["code"], reply["error"].get("data"))
        return reply["result"]

    def ask(self, method, params):
        return self.reply_to(self.begin(method, params))

    def until(self, holds):
        with self._news:
            found = self._news.wait_for(lambda: holds() or self._noise, PATIENCE)
            assert found, f"It never happened. {self.heard[-5:]}\n{self.log}"
            assert holds(), f"{self._noise}\n{self.log}"
            return found

    def said(self, method, since=0):
        return [params for each, params in self.heard[since:] if each == method]

    def open(self, file, text=None, language=None):
        """`file` is a path, or a URI as some editor would spell it."""
        uri = file if isinstance(file, str) else file.as_uri()
        text = path_of(uri).read_bytes().decode("utf-8-sig") if text is None else text
        self.buffers[uri] = buffer = Buffer(self, uri, text)
        language = language or uri.rpartition(".")[2]
        self.tell(
            "textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": language, "version": 1, "text": text}}
        )
        return buffer

    def apply(self, edit):
        """To the open files, and to the others on the disk."""
        changes = edit.get("changes", {})
        for each in edit.get("documentChanges", ()):
            if each.get("kind") == "create":
                path_of(each["uri"]).touch()
                continue
            uri = each["textDocument"]["uri"]
            assert each["textDocument"].get("version") == (self.buffers[uri].version if uri in self.buffers else None)
            changes[uri] = each["edits"]
        for uri, edits in changes.items():
            buffer = self.buffers.get(uri) or Buffer(None, uri, path_of(uri).read_bytes().decode("utf-8-sig"))
            found = sorted((*buffer.offsets(each["range"]), each["newText"]) for each in edits)
            assert all(before[1] <= after[0] for before, after in zip(found, found[1:], strict=False)), found  # noqa: RUF007
            buffer.splice(*reversed(found))
            if uri not in self.buffers:
                buffer.save()

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def _read(self):
        output = self.process.stdout
        while header := re.fullmatch(rb"Content-Length: (\d+)\r\n", line := output.readline()):
            while output.readline().strip():
                pass
            message = json.loads(output.read(int(header[1])))
            with self._news:
                self._hear(message)
                self._news.notify_all()
        with self._news:
            self._noise = f"This is not the protocol: {line!r}" if line else "The server has gone."
            self._news.notify_all()

    def _hear(self, message):
        if "method" not in message:
            self._replies[message["id"]] = message
            return
        method, params = message["method"], message.get("params")
        self.heard.append((method, params))
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params
        if "id" in message:
            answer = {"id": message["id"], "result": {"success": True} if method == "window/showDocument" else None}
            threading.Thread(target=self._answer, args=[answer], daemon=True).start()

    def _answer(self, answer):
        try:  # noqa: SIM105
            self._send(answer)
        except (OSError, ValueError):
            pass


class Buffer:
    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        self._since = len(editor.heard) if editor else 0

    def position(self, offset):
        lines = _BREAK.split(self.text[:offset])
        return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}

    def offsets(self, where):
        """Of a range, which must be within the text."""
        starts, lines = _lines_of(self.text)
        found = []
        for end in (where["start"], where["end"]):
            units = lines[end["line"]].encode("utf-16-le")
            assert 2 * end["character"] <= len(units), where
            found.append(starts[end["line"]] + len(units[: 2 * end["character"]].decode("utf-16-le")))
        assert found[0] <= found[1], where
        return found

    def under(self, where):
        return self.text[slice(*self.offsets(where))]

    def at(self, marked):
        """The position of the `|` in some of its text, or else of that text's start."""
        return self.position(self.text.index(marked.replace("|", "")) + max(marked.find("|"), 0))

    def splice(self, *edits):
        changes = []
        for start, end, new in edits:
            changes.append({"range": {"start": self.position(start), "end": self.position(end)}, "text": new})
            self.text = self.text[:start] + new + self.text[end:]
        self._changed(changes)

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice((start, start + len(old), new))

    def rewrite(self, text):
        self.text = text
        self._changed([{"text": text}])

    def save(self):
        path_of(self.uri).write_bytes(self.text.encode())
        if self.editor:
            self.editor.tell("textDocument/didSave", {"textDocument": {"uri": self.uri}})

    def close(self):
        del self.editor.buffers[self.uri]
        self.editor.tell("textDocument/didClose", {"textDocument": {"uri": self.uri}})

    def ask(self, what, marked=None, **params):
        at = {} if marked is None else {"position": self.at(marked)}
        return self.editor.ask(f"textDocument/{what}", {"textDocument": {"uri": self.uri}} | at | params)

    def actions(self, marked, **context):
        where = {"start": self.at(marked), "end": self.at(marked)}
        return self.ask("codeAction", range=where, context={"diagnostics": [], **context})

    def hover(self, marked, awaited=""):
        """Without Markdown's escapes. A hover does not wait long for the check, so it may be asked again."""
        for _ in range(PATIENCE // 5):
            text = self.ask("hover", marked)["contents"]["value"].replace("\\", "")
            if "still being worked out" not in text and awaited in text:
                break
        return text

    def built(self):
        """The diagnostics, once they are about this version."""
        shown = self.editor.diagnostics
        self.editor.until(lambda: shown.get(self.uri, {}).get("version") == self.version)
        return shown[self.uri]["diagnostics"]

    def verdict(self):
        """The status of its game, once every game that it is part of has one for this version."""
        self.built()

        def verdicts():
            heard = self.editor.heard[self._since :]
            news = (n for n, (_, each) in enumerate(heard) if each and (each.get("uri"), each.get("version")) == own)
            later = (each for method, each in heard[next(news, 0) :] if method == "fateline/status")
            latest = {each["uri"]: each for each in later if self.uri in each["files"]}
            return all(each["state"] != "checking" for each in latest.values()) and list(latest.values())

        own = self.uri, self.version
        return self.editor.until(verdicts)[0]

    def checked(self):
        self.verdict()
        return self.built()

    def _changed(self, changes):
        self.version += 1
        if self.editor:
            self._since = len(self.editor.heard)
            document = {"uri": self.uri, "version": self.version}
            self.editor.tell("textDocument/didChange", {"textDocument": document, "contentChanges": changes})


@lru_cache(1)
def _lines_of(text):
    return [0, *(each.end() for each in _BREAK.finditer(text))], _BREAK.split(text)


def path_of(uri):
    return Path(url2pathname(unquote(urlparse(uri).path).replace("%", "%25")))
