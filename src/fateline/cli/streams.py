"""Output in whatever encoding it has, and printed commands that can be typed back into any shell.

What the encoding lacks is spelt in plain letters where that is possible. A command has it as `<U+0141>`, which no file
name on Windows can hold, and which `fateline` reads back from its arguments.
"""

import codecs
import io
import os
import re
import shlex
import sys
import unicodedata
from collections.abc import Callable, Sequence

_PLAINLY = "fateline.plainly"
_PLAIN = dict(zip("ŁłĐđĦħØøıŦŧ‘’‚‹›′“”„«»″‐‑‒–−─·•×÷\ufffd", 'LlDdHhOoiTt\'\'\'<>\'""""""------.*x/?', strict=True))
_PLAIN |= {"—": "--", "―": "--", "→": "->", "←": "<-", "ß": "ss", "ẞ": "SS", "Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe"}
_PLAIN |= {"Þ": "Th", "þ": "th", "Ð": "D", "ð": "d", "¡": "!", "¿": "?"}
_CODE = re.compile(r"<U\+(?!0+>)((?:10|[0-9A-F])?[0-9A-F]{4})>")
_BARE_ON_WINDOWS = re.compile(r"[\w./:=+-]+")
_READ_BY_WINDOWS_SHELLS = '"%!$`“”„'
"""Even between double quotes."""


def prepare_streams() -> None:
    """On Windows, redirected output is UTF-8 like the console's, unless `PYTHONIOENCODING` asks for another."""
    codecs.register_error(_PLAINLY, _spelt_plainly)
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors=_PLAINLY)


def say_file(text: str) -> None:
    """Print what another program is to read as a file, which is UTF-8 whatever the output's encoding."""
    if sys.stdout.isatty():
        sys.stdout.write(text)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="replace"))


def in_plain_letters(letter: str) -> str | None:
    """None if it has no likeness in ASCII."""
    parts = (each for each in unicodedata.normalize("NFKD", letter) if unicodedata.category(each) not in ("Mn", "Cf"))
    plain = "".join(_PLAIN.get(each, each) for each in parts)
    return plain if plain.isascii() else None


def command_line(*arguments: str | os.PathLike[str], is_windows: bool = sys.platform == "win32") -> str:
    """`fateline` with these arguments. On Windows, it suits cmd.exe and PowerShell alike."""
    quote: Callable[[str], str] = _quoted_for_windows if is_windows else shlex.quote
    spelt = (_CODE.sub(lambda code: _code("<") + code[0][1:], os.fspath(each)) for each in arguments)
    return " ".join(["fateline", *(quote(_coded(each, _is_unprintable)) for each in spelt)])


def as_meant(arguments: Sequence[str]) -> list[str]:
    """With the codes of a printed command turned back into their letters."""
    return [
        each if os.path.lexists(each) else _CODE.sub(lambda code: chr(int(code[1], 16)), each) for each in arguments
    ]


def _quoted_for_windows(argument: str) -> str:
    if _BARE_ON_WINDOWS.fullmatch(argument):
        return argument
    text = _coded(argument, _READ_BY_WINDOWS_SHELLS.__contains__)
    return '"' + (text[:-1] + _code("\\") if text.endswith("\\") else text) + '"'


def _is_unprintable(letter: str) -> bool:
    encoding = getattr(sys.stdout, "encoding", None) or "ascii"
    return not letter.isprintable() or letter.encode(encoding, "ignore").decode(encoding) != letter


def _coded(text: str, needs_it: Callable[[str], bool]) -> str:
    return "".join(_code(each) if needs_it(each) else each for each in text)


def _code(letter: str) -> str:
    return f"<U+{ord(letter):04X}>"


def _spelt_plainly(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_stand_in, error.object[error.start : error.end])), error.end


def _stand_in(letter: str) -> str:
    if (plain := in_plain_letters(letter)) is not None:
        return plain
    name = unicodedata.name(letter, "").lower()
    return f"[{name}]" if name and unicodedata.category(letter) in ("So", "Sc") else _code(letter)
