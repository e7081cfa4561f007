"""The files that make up the web client. The server and exports both publish them under their paths in the package."""

import json
from collections.abc import Iterable
from pathlib import Path

from fateline.core.kind import Kind

PACKAGE = Path(__file__).resolve().parents[1]
GENERIC = "web/generic"
KINDS_MODULE = "web/kinds.js"
"""Where to publish `kinds_module`. It is the only part of the client that is not a file."""
DESK = "desk"
"""The folder, in the client's and in a kind's, of the author's panel. Only `serve --watch` publishes it."""
_SUFFIXES = (".js", ".css", ".html", ".svg", ".woff2", ".txt")


def folder_of(kind: Kind) -> str:
    return f"{kind.package.removeprefix('fateline.').replace('.', '/')}/web"


def screen_folder(kind: Kind) -> str:
    """The folder of the kind's own screen, or else of the generic one."""
    return folder_of(kind) if (PACKAGE / folder_of(kind) / "index.js").is_file() else GENERIC


def web_files(folders: Iterable[str], *, with_desk: bool = False) -> dict[str, Path]:
    """What a browser can use in these folders of the package."""
    found = ((PACKAGE / folder, path) for folder in folders for path in (PACKAGE / folder).rglob("*"))
    paths = (
        path for root, path in found if path.suffix in _SUFFIXES and (with_desk or root / DESK not in path.parents)
    )
    return {path.relative_to(PACKAGE).as_posix(): path for path in sorted(paths) if not path.name.startswith(".")}


def kinds_module(kinds: Iterable[Kind], *, with_desk: bool = False) -> bytes:
    """The JavaScript module that tells the client of these kinds. `kinds.d.ts` declares what it exports."""
    imports, entries = [], []
    modules = {"screen": "index.js", "examples": "examples.js"} | ({"desk": f"{DESK}/index.js"} if with_desk else {})
    for number, kind in enumerate(kinds):
        fields = [f"label: {json.dumps(kind.label)}", f"clockAction: {json.dumps(kind.clock_action)}"]
        fields.append(f"independentActions: {json.dumps(list(kind.independent_actions))}")
        for field, file in modules.items():
            if (PACKAGE / screen_folder(kind) / file).is_file():
                fields.append(f'{field}: () => import("../{screen_folder(kind)}/{file}")')
        if (PACKAGE / folder_of(kind) / "listing.js").is_file():
            imports.append(f'import {{ listing as listing{number} }} from "../{folder_of(kind)}/listing.js";\n')
            fields.append(f"...listing{number}")
        entries.append(f"  {json.dumps(kind.id)}: {{ {', '.join(fields)} }},\n")
    flag = f"export const IS_WATCHED = {json.dumps(with_desk)};\n"
    return f"{''.join(imports)}export const KINDS = {{\n{''.join(entries)}}};\n{flag}".encode()
