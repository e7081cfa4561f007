"""A chart as one HTML file that needs no network. The story is embedded as data, and only ever shown as text."""

import base64
import hashlib
import html
import json
import re
from pathlib import Path
from string import Template

from fateline.core.canonical import Json
from fateline.web.files import PACKAGE

_HERE = Path(__file__).parent
_DRAWING = _HERE.parent / "web" / "desk" / "map"
_STYLES = (
    *(PACKAGE / "web" / "styles" / f"{name}.css" for name in ("tokens", "base", "components")),
    _DRAWING / "map.css",
)
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:function|const|class) (\w+))", re.MULTILINE)
_FONT = re.compile(r'url\("(\.\./fonts/[\w.-]+)"\)')
_ITALIC_FACE = re.compile(r"@font-face \{[^}]*italic[^}]*\}")


def page(chart: Json) -> str:
    modules: dict[Path, str] = {}
    _gather(_DRAWING / "page.js", modules)
    script = "\n".join(['"use strict";', *modules.values()])
    return Template(_text(_HERE / "map.html")).substitute(
        title=html.escape(chart["title"]),
        style="\n".join(map(_stylesheet, _STYLES)),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(chart, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _gather(path: Path, modules: dict[Path, str]) -> str:
    """Adds a module after those that it imports, as a function that gives its exports. Returns the name they get."""
    if path not in modules:
        source = _IMPORT.sub(
            lambda found: f"const {found[1]} = {_gather((path.parent / found[2]).resolve(), modules)};", _text(path)
        )
        exports, body = ", ".join(name for _, name in _EXPORT.findall(source)), _EXPORT.sub(r"\1", source)
        modules[path] = f"const module{len(modules)} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();"
    return f"module{list(modules).index(path)}"


def _stylesheet(path: Path) -> str:
    def embedded(found: re.Match[str]) -> str:
        return f'url("data:font/woff2;base64,{base64.b64encode((path.parent / found[1]).read_bytes()).decode()}")'

    return _FONT.sub(embedded, _ITALIC_FACE.sub("", _text(path)))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
