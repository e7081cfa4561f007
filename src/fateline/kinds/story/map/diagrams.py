"""A chart as DOT or Mermaid. Boxes are numbered and labels escaped, so an author's text is never syntax."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fateline.kinds.story.map.chart import Box, Chart, Row, Status

_LABEL_LENGTH = 48
_COLOURS = {"unreachable": "#c62828", "trap": "#e65100", "undecided": "#6a1b9a"}
_MERMAID_SYNTAX = re.compile(r"[^\w ,.'?!-]|(?<![^\W_])[_-]|(?<=\d)\.|(?<=www)\.", re.IGNORECASE)
"""Mermaid reads a label as Markdown too, so this also takes in what would start emphasis, a list or a link."""


class _Arrow(NamedTuple):
    to: int
    lines: list[str]
    status: Status


class _Node(NamedTuple):
    lines: list[str]
    status: Status
    is_ending: bool
    arrows: list[_Arrow]


def dot(chart: Chart) -> Iterator[str]:
    def text(*lines: str) -> str:
        escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    def style(status: str) -> str:
        return f', color="{_COLOURS[status]}", style=dashed, penwidth=2' if status in _COLOURS else ""

    start, nodes = _diagram(chart)
    yield f"digraph {text(_plain(chart.report.outline.title))} {{"
    yield f"  start [shape=point]; start -> n{start};"
    for number, node in enumerate(nodes):
        shape = "doubleoctagon" if node.is_ending else "box"
        yield f"  n{number} [label={text(*node.lines)}, shape={shape}{style(node.status)}];"
        yield from (f"  n{number} -> n{to} [label={text(*lines)}{style(status)}];" for to, lines, status in node.arrows)
    yield "}"


def mermaid(chart: Chart) -> Iterator[str]:
    def text(lines: list[str]) -> str:
        escaped = (_MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)
        # Not "<br>": in a label with a tag, Mermaid undoes the escapes before it reads the Markdown.
        return '"' + (" · ".join(escaped) or " ") + '"'

    start, nodes = _diagram(chart)
    yield "flowchart TD"
    yield f'  start((" ")) --> n{start}'
    for number, node in enumerate(nodes):
        shape = f"([{text(node.lines)}])" if node.is_ending else f"[{text(node.lines)}]"
        yield f"  n{number}{shape}{f':::{node.status}' if node.status in _COLOURS else ''}"
        for to, lines, status in node.arrows:
            yield f"  n{number} {'-->' if status == 'fine' else '-.->'}{f'|{text(lines)}|' if lines else ''} n{to}"
    yield from (f"  classDef {name} stroke:{colour},stroke-width:3px" for name, colour in _COLOURS.items())


def _diagram(chart: Chart) -> tuple[int, list[_Node]]:
    boxes = [box for box in chart.boxes if box.kind != "function"]
    numbers = {each.id: number for number, box in enumerate(boxes) for each in (box, *box.parts)}
    return numbers[chart.start], [_node(box, numbers) for box in boxes]


def _node(box: Box, numbers: dict[str, int]) -> _Node:
    """A scene has an arrow for each choice. A knot has one for each other knot that it leads to."""
    rows = [row for leaf in box.leaves for row in leaf.rows]
    leading: dict[tuple[int, str, int], list[Row]] = defaultdict(list)
    for index, row in enumerate(rows):
        for way in row.ways:
            if box.kind == "scene" or (numbers[way.to] != numbers[box.id] and way.kind != "return"):
                leading[numbers[way.to], way.kind, index * (box.kind == "scene")].append(row)
    arrows = []
    for (to, kind, _), (row, *others) in leading.items():
        words = () if others else (row.title, f"if {row.needs}" if row.needs else "")
        status = row.status if all(each.status == row.status for each in others) else "fine"
        arrows.append(_Arrow(to, _short(*words, "" if kind == "divert" else f"({kind})"), status))
    endings = dict.fromkeys(f"ending: {row.title}" for row in rows if row.kind == "ending")
    size, status_line = f"{box.words:,} word{'s' * (box.words != 1)}", "" if box.status == "fine" else f"({box.status})"
    return _Node(_short(box.name, size, *endings, status_line), box.status, bool(endings), arrows)


def _short(*lines: str) -> list[str]:
    return [
        line if len(line) <= _LABEL_LENGTH else f"{line[: _LABEL_LENGTH - 1]}…" for line in map(_plain, lines) if line
    ]


def _plain(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
