"""The templates of format-3 lines: parsing them, filling them in, and tidying what comes out."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from fateline.core.errors import FatelineError

GLUE = "\0"
"""Stands for `<>` in filled-in text. No value can hold it: see `Template` and `printable`."""
HARD_SPACE = "\1"
"""Stands for an escaped space, which `trimmed` keeps."""
BLANK = f" \t\n{GLUE}{HARD_SPACE}"
MAX_NESTING = 40

_TOKEN = re.compile(r"\\(.)|<>|\{([A-Za-z_][A-Za-z0-9_]*)([:}])|[{}|\\]", re.DOTALL)
_SPECIAL = re.compile(r"[{}|\\]|<(?=>|\Z)|\A>")
_GAP = re.compile(f"[{BLANK}]{{2,}}|[\t{GLUE}{HARD_SPACE}]")


class TemplateError(FatelineError, ValueError):
    """A template that cannot be read. The message says why."""


class Placeholder(NamedTuple):
    """`{name}`, or with `options`, `{name:this|that}`."""

    name: str
    options: "tuple[Template, ...] | None" = None


Template: TypeAlias = "tuple[str | Placeholder, ...]"


@lru_cache(maxsize=8192)
def parse_template(text: str) -> Template:
    """Raises `TemplateError`."""
    parts: list[str | Placeholder] = []
    unclosed: list[tuple[str, list[Template], list[str | Placeholder]]] = []
    text, position = printable(text), 0
    for token in _TOKEN.finditer(text):
        parts.append(text[position : token.start()])
        position = token.end()
        if token[1] is not None or token[0] == "<>":
            parts.append(HARD_SPACE if token[1] == " " else token[1] or GLUE)
        elif token[3] == "}":
            parts.append(Placeholder(token[2]))
        elif token[3] == ":":
            if len(unclosed) >= MAX_NESTING:
                raise TemplateError(f"alternatives are nested more than {MAX_NESTING} deep")
            unclosed.append((token[2], [], parts))
            parts = []
        elif token[0] in "|}" and unclosed:
            unclosed[-1][1].append(tuple(filter(None, parts)))
            parts = []
            if token[0] == "}":
                name, options, parts = unclosed.pop()
                parts.append(Placeholder(name, tuple(options)))
        else:
            raise TemplateError(f'"{token[0]}" is not part of a placeholder; write \\{token[0]} to print it')
    if unclosed:
        raise TemplateError(f'"{{{unclosed[-1][0]}:" is never closed')
    return tuple(filter(None, [*parts, text[position:]]))


def escaped(text: str) -> str:
    """A template that prints exactly this text, whatever is put beside it."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def printable(text: str) -> str:
    return text.replace(GLUE, "").replace(HARD_SPACE, "").replace("\2", "")


def placeholders_in(template: Template) -> Iterator[Placeholder]:
    for part in template:
        if isinstance(part, Placeholder):
            yield part
            for option in part.options or ():
                yield from placeholders_in(option)


def words_in(template: Template) -> Iterator[str]:
    for part in template:
        if isinstance(part, str):
            yield part.replace(HARD_SPACE, " ").replace(GLUE, "")
        else:
            for option in part.options or ():
                yield from words_in(option)


def filled(template: Template, args: Mapping[str, Any], show: Callable[[Any], str]) -> str:
    """The text, with its glue still in it. `show` prints a value. A name with no argument gives nothing."""
    out = []
    for part in template:
        if isinstance(part, str):
            out.append(part)
        elif (value := args.get(part.name)) is None:
            continue
        elif part.options is None:
            out.append(show(value))
        elif isinstance(value, int):
            index = int(not value) if isinstance(value, bool) else value
            if 0 <= index < len(part.options):
                out.append(filled(part.options[index], args, show))
    return "".join(out)


def margins(text: str) -> tuple[str, str, str]:
    """The blanks before the words, the words, and the blanks after them."""
    words = text.strip(BLANK)
    start = len(text) - len(text.lstrip(BLANK))
    return text[:start], words, text[start + len(words) :]


def trimmed(text: str) -> str:
    """Without line breaks before the words or blanks after them. Glue and an escaped space stay."""
    return trimmed_end(trimmed_start(text))


def trimmed_start(text: str) -> str:
    rest = text.lstrip(BLANK)
    return text[: len(text) - len(rest)].replace("\n", "") + rest


def trimmed_end(text: str) -> str:
    words = text.rstrip(BLANK)
    after = text[len(words) :]
    return words + HARD_SPACE * (HARD_SPACE in after) + GLUE * (GLUE in after)


def tidied(text: str) -> str:
    """With glue applied, runs of blanks collapsed and both ends stripped."""
    return _GAP.sub(_collapse_gap, text.strip(BLANK))


def _collapse_gap(gap: re.Match[str]) -> str:
    before, glue, after = gap[0].partition(GLUE)
    if not glue:
        return "\n" if "\n" in before else " "
    # Glue also takes the spaces that stand between it and an earlier line break.
    return " " if (before.partition("\n")[0] + after).strip(f"\n{GLUE}") else ""
