"""Lines in and styled text out, on a terminal or a pipe."""

import asyncio
import sys
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from typing import IO, NamedTuple, TypeAlias

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fateline.core.findings import nearest, quoted
from fateline.core.plain_text import terminal_safe
from fateline.words import t, tc

Span: TypeAlias = str | tuple[str, str]
"""Text, or text and a rich style. The text is never read as markup."""

MAX_WIDTH = 88
"""The widest line of prose. Longer ones are tiring to read."""
MAX_INPUT_BYTES = 8192


class Glyphs(NamedTuple):
    rule: str
    prompt: str
    star: str
    dot: str
    full: str
    empty: str


_UNICODE = Glyphs("─", "›", "★", "·", "█", "░")
_ASCII = Glyphs("-", ">", "*", "|", "#", ".")


class Terminal:
    """Everything printed passes through `terminal_safe`, so no author or player can send control codes."""

    def __init__(self, source: IO[bytes], output: IO[str], encoding: str = "utf-8") -> None:
        """`encoding` is that of a line that is not UTF-8."""
        self._source, self._encoding = source, encoding
        self._reading: Future[bytes] | None = None
        self._after_gap = False
        self.console = Console(file=output, markup=False, emoji=False, highlight=False)
        self.glyphs = _ASCII if self.console.options.ascii_only else _UNICODE
        self.interactive = source.isatty() and output.isatty()

    @classmethod
    def standard(cls) -> "Terminal":
        # Unbuffered: a thread that waits inside the buffered `sys.stdin` holds a lock that Python needs at exit.
        return cls(open(sys.stdin.fileno(), "rb", buffering=0, closefd=False), sys.stdout, sys.stdin.encoding)

    @property
    def width(self) -> int:
        return max(20, min(self.console.width, MAX_WIDTH))

    def can_print(self, text: str) -> bool:
        try:
            text.encode(self.console.encoding)
        except UnicodeError:
            return False
        return True

    def say(self, *spans: Span, lead: Span = "") -> None:
        """Print wrapped text. `lead` starts the first line, and the others are indented to match."""
        first = styled(lead)
        lines = styled(*spans).wrap(self.console, max(10, self.width - first.cell_len), overflow="fold")
        for number, line in enumerate(lines):
            shown = (Text(" " * first.cell_len) if number else first.copy()).append_text(line)
            shown.rstrip()
            self.console.print(shown, soft_wrap=True)
        self._after_gap = False

    def gap(self) -> None:
        """One blank line, however often it is asked for."""
        if not self._after_gap:
            self.console.print()
        self._after_gap = True

    def paragraph(self, text: str, style: str = "") -> None:
        """Prose between gaps. Text that marks no paragraphs with blank lines has one on each line, as ink does."""
        text = text.strip("\n")
        for part in filter(str.strip, [text] if "\n\n" in text else text.split("\n")):
            self.gap()
            self.say((part, style))
            self.gap()

    def heading(self, title: str) -> None:
        rule = self.glyphs.rule
        self.gap()
        self.say((f"{rule * 2} ", "dim"), (title, "bold"), (f" {rule * (self.width - cell_len(title) - 4)}", "dim"))
        self.gap()

    def note(self, text: str) -> None:
        self.say((text, "dim"))

    def warn(self, text: str) -> None:
        self.say((text, "yellow"))

    def row(self, cells: Iterable[Sequence[Span]]) -> None:
        """Print cells side by side, breaking lines only between them."""
        line: list[Span] = []
        for cell in cells:
            if line and styled(*line, "   ", *cell).cell_len > self.width:
                self.say(*line)
                line = []
            line += ["   ", *cell] if line else cell
        if line:
            self.say(*line)

    def bar(self, part: float, whole: int, width: int = 8) -> str:
        """A bar that is empty only when `part` is 0, and full only when it reaches `whole`."""
        filled = 0 if part <= 0 else width if part >= whole else max(1, int(part * width // whole))
        return self.glyphs.full * filled + self.glyphs.empty * (width - filled)

    async def ask(self, question: str = "") -> str:
        """The next line, trimmed. Raises `EOFError` when input ends. Cancelling the wait loses no line."""
        prompt = f"{question} {self.glyphs.prompt} ".lstrip()
        self.console.print(styled((prompt, "bold cyan")), end="", soft_wrap=True)
        self._after_gap = False
        if self._reading is None:
            self._reading = Future()
            self._reading.set_running_or_notify_cancel()
            threading.Thread(target=self._read_line, args=(self._reading,), daemon=True).start()
        try:
            data = await asyncio.wrap_future(self._reading)
        except asyncio.CancelledError:
            self.console.print()
            raise
        self._reading = None
        try:
            line = data.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            line = data.decode(self._encoding, errors="replace").strip()
        if not data or not self.interactive:
            self.console.print(styled(line), soft_wrap=True)
        if not data:
            raise EOFError
        return line

    async def confirm(self, question: str) -> bool:
        typed = await self.ask(t("{question} (y/n)", question=question))
        return typed.casefold() in ("y", "yes", *tc("the answers that agree", "y yes").casefold().split())

    def _read_line(self, reading: Future[bytes]) -> None:
        try:
            line = rest = self._source.readline(MAX_INPUT_BYTES)
            while len(rest) == MAX_INPUT_BYTES and not rest.endswith(b"\n"):
                rest = self._source.readline(MAX_INPUT_BYTES)
        except OSError:
            line = b""  # The terminal has hung up.
        reading.set_result(line)


def number_in(typed: str, count: int) -> int | None:
    """The index that `2` or `2.` picks from a list numbered from 1."""
    digits = typed.rstrip(".)")
    return int(digits) - 1 if digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= count else None


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def padded(text: str, width: int) -> str:
    """With spaces to fill that many columns, of which some letters take two and some none."""
    return text + " " * (width - cell_len(text))


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A question that names the nearest known word, after a space. It is empty if none is near."""
    near = nearest(typed, known)
    return "" if near is None else " " + t("Did you mean {name}?", name=quoted(near))


def styled(*spans: Span) -> Text:
    """Text that is never read as markup, and holds no control codes."""
    pairs = ((span, "") if isinstance(span, str) else span for span in spans)
    return Text.assemble(*((terminal_safe(text), style) for text, style in pairs))
