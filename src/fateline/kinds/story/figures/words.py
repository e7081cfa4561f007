"""What counts as a word, and how long words take to read."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from fateline.core.markup import spans_of
from fateline.core.templates import GLUE, HARD_SPACE, Template
from fateline.core.text import Span, is_heading

WORDS_PER_MINUTE = 240

_ONE_EACH = "\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
"""Chinese characters and kana. Each is a word, as in a word processor."""
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
"""Thai, Lao, Burmese and Khmer."""
_UNSPACED_WORD_LETTERS = 3
_BREAKS = "\\s\u200b\u2014\u2015\u2026\u0f0b\u1361\u3001\u3002\uff0c"
_RUN = re.compile(f"([{_UNSPACED}]+)|[{_ONE_EACH}]|[^{_BREAKS}{_ONE_EACH}{_UNSPACED}]+")
_TYPED_BREAKS = re.compile(r"--+|\.\.\.+")
_NO_LETTERS = re.compile(r"(?:[^\w\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]|_)+")


@lru_cache(maxsize=16384)
def words_of(text: str) -> tuple[str, ...]:
    """The words of plain text, without their punctuation. Each has a letter, a digit or an emoji."""
    words: list[str] = []
    for run in _RUN.finditer(_TYPED_BREAKS.sub(" ", unicodedata.normalize("NFC", text))):
        if letters := _NO_LETTERS.sub("", run[0]):
            size = _UNSPACED_WORD_LETTERS if run[1] else len(letters)
            words += (letters[start : start + size] for start in range(0, len(letters), size))
    return tuple(words)


def words_shown(text: str, spans: Sequence[Span]) -> tuple[str, ...]:
    """Without markup or pictures."""
    if not spans:
        return words_of(text)
    parts, was_heading = [], False
    for span in spans:
        parts += [" " * (span.kind != "text" or is_heading(span) != was_heading), span.text]
        was_heading = is_heading(span)
    return words_of("".join(parts))


def words_written(template: Template) -> tuple[str, ...]:
    """Every alternative counts, and a value that is printed does not."""
    text = "".join(_spelt_out(template)).replace(GLUE, "").replace(HARD_SPACE, " ")
    return words_shown(text, spans_of(text))


def repeated(label: Sequence[str], reply: Sequence[str]) -> int:
    """How many of a choice's first words its reply begins with."""
    pairs = enumerate(zip(label, reply, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(label), len(reply)))


def minutes(words: int) -> float:
    return round(words / WORDS_PER_MINUTE, 1)


def _spelt_out(template: Template) -> Iterator[str]:
    follows_options = False
    for part in template:
        if isinstance(part, str):
            yield part
        elif part.options:
            yield " " * follows_options + " ".join("".join(_spelt_out(each)) for each in part.options if each)
        follows_options = not isinstance(part, str)
