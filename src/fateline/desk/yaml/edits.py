"""Edits that add to YAML in the style of what is there, and leave its comments alone."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from fateline.authoring.shapes import Shorthand
from fateline.desk.language import Edit
from fateline.desk.yaml.document import Document, Entry, Items, Leaf, Node, Table, entries_of, leaves_of

_PLAIN = re.compile(r"\w(?:[\w .-]|::)*(?<! )")


def scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def insertion(document: Document, offset: int, text: str) -> Edit:
    return Edit(document.span(offset, offset), text)


def indent_of(document: Document, offset: int) -> str:
    return " " * (offset - document.line_start(offset))


def added(document: Document, table: Table, text: str, *, is_first: bool = False) -> Edit:
    """One more entry, as `key: value`."""
    if table.is_flow:
        last = table.written[-1] if table.written else None
        return insertion(document, last.end if last else table.end - 1, ", " * bool(last) + text)
    start = table.written[0].key.start
    line_break = "\n" + indent_of(document, start)
    text = text.replace("\n", line_break)
    if is_first:
        return insertion(document, start, text + line_break)
    return insertion(document, document.line_end(table.end), line_break + text)


def added_under(document: Document, entry: Entry, text: str, key_of_the_rest: str = "") -> list[Edit]:
    """One more entry in a value. With `key_of_the_rest`, all that it holds now goes under that key."""
    value = entry.value
    if isinstance(value, Table) and not key_of_the_rest:
        return [added(document, value, text, is_first=True)]
    if isinstance(value, Leaf) and value.is_blank and not entry.is_alias:
        return [insertion(document, entry.end, f" {{{text}}}")]
    if entry.is_alias or not isinstance(value, Items | Table) or value.is_flow:
        return [
            insertion(document, entry.start, f"{{{key_of_the_rest}: "),
            insertion(document, entry.end, f", {text}}}"),
        ]
    colon, indent = document.text.index(":", entry.key.end), indent_of(document, entry.key.start) + "  "
    lines = range(document.position(colon)[0], document.position(entry.end)[0])
    starts = (at for at in map(document.line_starts.__getitem__, lines) if document.text[at] != "\n")
    head = insertion(document, colon + 1, f"\n{indent}{text}\n{indent}{key_of_the_rest}:")
    return [head, *(insertion(document, at, "  ") for at in starts)]


def with_former(document: Document, former: Entry, old: str, new: str) -> list[Edit]:
    """Puts `old` among the former names in an entry. If `new` is one, `old` takes its place."""
    value, leaves, text = former.value, leaves_of(former.value), scalar(old)
    if former.is_alias:
        return [Edit(document.span(former.start, former.end), former_names(value, old, new))]
    if same := next((leaf for leaf in leaves if leaf.text == new), None):
        return [Edit(document.span(same.start, same.end), text)]
    if not (isinstance(value, Items) and leaves):
        return [Edit(document.span(former.start, former.end), " " * _is_blank(value) + former_names(value, old, new))]
    last = leaves[-1]
    if value.is_flow:
        return [insertion(document, last.end, f", {text}")]
    dash = document.text.rindex("-", 0, last.start)
    return [insertion(document, document.line_end(last.end), f"\n{indent_of(document, dash)}- {text}")]


def former_names(former: Node | None, old: str, new: str) -> str:
    names = [scalar(name) for name in (*(leaf.text for leaf in leaves_of(former)), old) if name != new]
    return names[0] if len(names) == 1 else f"[{', '.join(names)}]"


def with_was(document: Document, entry: Entry, old: str, new: str, short: Shorthand) -> list[Edit]:
    """Declares an entry's former name. Where an alias repeats its value, the others are left as they are."""
    value = entry.value
    was = entries_of(value).get("was")
    if was is not None and was.holder is value and not value.is_shared:
        return with_former(document, was, old, new)
    rest = (
        "<<" * value.is_shared
        if isinstance(value, Table)
        else short.for_list
        if isinstance(value, Items)
        else short.for_one
    )
    return added_under(document, entry, f"was: {former_names(was.value if was else None, old, new)}", rest)


def edited(documents: Iterable[Document], edits: Iterable[Edit]) -> dict[str, str]:
    """The text of each file afterwards."""
    by_file: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_file[edit.span.file].append(edit)
    return {each.file: "".join(_pieces(each.typed, by_file[each.file])) for each in documents}


def _pieces(text: str, edits: Iterable[Edit]) -> Iterator[str]:
    starts, done = [0, 0, *(each.end() for each in re.finditer("\n", text))], 0
    for span, new in sorted(edits, key=lambda edit: edit.span):
        yield text[done : starts[span.line] + span.column - 1] + new
        done = starts[span.end_line] + span.end_column - 1
    yield text[done:]


def _is_blank(node: Node) -> bool:
    return isinstance(node, Leaf) and node.is_blank
