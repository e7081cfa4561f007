"""What a name is, and what the check knows of it."""

import asyncio
import re
from typing import NamedTuple

from lsprotocol import types

from fateline.desk.examination import Examiner, NoAnswer, Place
from fateline.desk.language import Symbol
from fateline.lsp.checks import Checks
from fateline.lsp.documents import Document
from fateline.lsp.navigation import full_name
from fateline.lsp.snapshots import Snapshot, is_declared

_VALUES_SECONDS, _ROUTE_SECONDS = 5.0, 2.0
_MOST_LABELS, _LONGEST_LABEL = 8, 40


class Subject(NamedTuple):
    snapshot: Snapshot
    symbol: Symbol
    place: Place
    range: types.Range
    uses: str


def subject_at(document: Document, params: types.HoverParams) -> Subject | None:
    if (found := document.mention_at(params.position)) is None:
        return None
    snapshot, (span, symbol, *_) = found
    uses = [each for each in snapshot.mentions_of(symbol) if not each.is_declaration and not each.is_former]
    writes = sum(each.is_write for each in uses)
    if symbol.sort in ("variable", "parameter"):
        counted = f"{_times('read', len(uses) - writes)}, {_times('set', writes)}"
    else:
        counted = _times("used", len(uses)) if is_declared(symbol) else ""
    return Subject(snapshot, symbol, Place(span.file, span.line), document.text.stretch(span).as_range(), counted)


async def hover(subject: Subject, checks: Checks, *, is_markdown: bool) -> types.Hover:
    symbol = subject.symbol
    name = full_name(symbol) if symbol.sort in ("place", "label", "item") else symbol.name
    head = f"{symbol.noun} {name}" + (f": {subject.uses}" if subject.uses else "")
    paragraphs = [each for each in (head, await _known(subject, checks), symbol.about) if each]
    if not is_markdown:
        plain = "\n\n".join(filter(None, (symbol.detail, *paragraphs)))
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, plain), subject.range)
    fence = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", symbol.detail))])
    code = [f"{fence}\n{symbol.detail}\n{fence}"] if symbol.detail else []
    markdown = "\n\n".join([*code, *map(_escaped, paragraphs)])
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, markdown), subject.range)


async def _known(subject: Subject, checks: Checks) -> str:
    is_variable = subject.symbol.sort in ("variable", "parameter", "list")
    if not is_variable and subject.symbol.sort not in ("place", "label"):
        return ""
    try:
        async with asyncio.timeout(_VALUES_SECONDS if is_variable else _ROUTE_SECONDS):
            examiner = await checks.examiner_of(subject.snapshot)
            return await (_values if is_variable else _route)(subject, examiner)
    except TimeoutError:
        return "Its values are still being worked out. Try again shortly." if is_variable else ""
    except NoAnswer as error:
        return f"Its values here are not known. {error}" if subject.symbol.sort in ("variable", "parameter") else ""


async def _values(subject: Subject, examiner: Examiner) -> str:
    values = await examiner.values(subject.place, subject.symbol.name)
    heading = "Values here:" if values.is_of_the_line else "Values in the whole game:"
    return heading + ("\n" if "\n" in values.text else " ") + values.text


async def _route(subject: Subject, examiner: Examiner) -> str:
    arrival = await examiner.arrive(Place(subject.symbol.span.file, subject.symbol.span.line))
    if arrival.note:
        return arrival.note.partition(". ")[0].rstrip(".") + "."
    if not arrival.labels:
        return "Play comes here before any choice."
    labels = [each if len(each) <= _LONGEST_LABEL else f"{each[: _LONGEST_LABEL - 1]}…" for each in arrival.labels]
    shown = ["…", *labels[-_MOST_LABELS:]] if len(labels) > _MOST_LABELS else labels
    return f"One way here, in {len(labels):,} choice{'s' * (len(labels) > 1)}: {' › '.join(shown)}"


def _times(verb: str, count: int) -> str:
    return {0: f"never {verb}", 1: f"{verb} once", 2: f"{verb} twice"}.get(count, f"{verb} {count:,} times")


def _escaped(text: str) -> str:
    """Only what Markdown would act on, since some editors show the backslashes."""
    marks = r"[\\`*\[\]<>&~|$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=\d)[.)](?=\s|$)|:(?=//)|(?<=www)\.|@"
    return "  \n".join(re.sub(marks, r"\\\g<0>", line.strip()) for line in text.splitlines())
