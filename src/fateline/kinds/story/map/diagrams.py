"""A chart as DOT or Mermaid. Boxes are numbered and labels escaped, so an author's text is never syntax."""

import re
from collections.abc import Iterator

from fateline.kinds.story.map.chart import Arrow, Box, Chart

_LABEL_LENGTH = 48
_COLOURS = {"unreachable": "#c62828", "trap": "#e65100", "undecided": "#6a1b9a"}
_DOT_SHAPES = {"choice": "box", "auto": "ellipse", "random": "hexagon", "branch": "diamond", "ending": "doubleoctagon"}
_MERMAID_SHAPES = {"choice": "[]", "auto": "()", "random": "{{}}", "branch": "{}", "ending": "([])"}
_MERMAID_SYNTAX = re.compile(r"[^\w ,.'?!-]|(?<![^\W_])[_-]|(?<=\d)\.|(?<=www)\.", re.IGNORECASE)
"""Mermaid reads a label as Markdown too, so this also takes in what would start emphasis, a list or a link."""


def dot(chart: Chart) -> Iterator[str]:
    def text(*lines: str) -> str:
        escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    def style(status: str) -> str:
        return f', color="{_COLOURS[status]}", style=dashed, penwidth=2' if status in _COLOURS else ""

    numbers = {name: index for index, name in enumerate(chart.boxes)}
    yield f"digraph {text(_plain(chart.report.outline.title))} {{"
    yield f"  start [shape=point]; start -> n{numbers[chart.start]};"
    for name, box in chart.boxes.items():
        yield f"  n{numbers[name]} [label={text(*_box_lines(box))}, shape={_DOT_SHAPES[box.kind]}{style(box.status)}];"
        for way in box.ways:
            yield f"  n{numbers[name]} -> n{numbers[way.to]} [label={text(*_way_lines(way))}{style(way.status)}];"
    yield "}"


def mermaid(chart: Chart) -> Iterator[str]:
    def text(lines: list[str]) -> str:
        escaped = (_MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)
        return '"' + ("<br>".join(escaped) or " ") + '"'

    numbers = {name: index for index, name in enumerate(chart.boxes)}
    yield "flowchart TD"
    yield f'  start((" ")) --> n{numbers[chart.start]}'
    for name, box in chart.boxes.items():
        shape, mark = _MERMAID_SHAPES[box.kind], f":::{box.status}" if box.status in _COLOURS else ""
        yield f"  n{numbers[name]}{shape[: len(shape) // 2]}{text(_box_lines(box))}{shape[len(shape) // 2 :]}{mark}"
        for way in box.ways:
            arrow, lines = "-->" if way.status == "fine" else "-.->", _way_lines(way)
            yield f"  n{numbers[name]} {arrow}{f'|{text(lines)}|' if lines else ''} n{numbers[way.to]}"
    yield from (f"  classDef {name} stroke:{colour},stroke-width:3px" for name, colour in _COLOURS.items())


def _box_lines(box: Box) -> list[str]:
    ending = f"ending: {box.ending}" if box.ending else ""
    return _short(box.id, ending, "" if box.status == "fine" else f"({box.status})")


def _way_lines(way: Arrow) -> list[str]:
    return _short(way.label, f"if {way.needs}" if way.needs else "")


def _short(*lines: str) -> list[str]:
    return [
        line if len(line) <= _LABEL_LENGTH else f"{line[: _LABEL_LENGTH - 1]}…" for line in map(_plain, lines) if line
    ]


def _plain(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
