"""`fateline build`: sources as portable documents, with their manifest."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fateline.cli.content import read_content, registry_of
from fateline.cli.support import CommandError, JsonOption, complain, exit_code_for, say, say_json
from fateline.content.files import MANIFEST, manifest_of
from fateline.core.canonical import Json
from fateline.core.findings import ContentError
from fateline.core.results import to_wire


def command(
    content: Annotated[
        list[str] | None, typer.Argument(metavar="CONTENT...", help="Source files, folders or bundled ids.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write.")] = Path("build"),
    schema: Annotated[
        str | None, typer.Option(metavar="KIND", help="Print the JSON Schema of one kind's YAML, and build nothing.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Validate sources, and write portable JSON and a manifest."""
    if schema is not None:
        _print_schema(schema)
        return
    if not content:
        raise CommandError("Name what to build, as in: fateline build my-story.yaml")
    try:
        built = read_content(content)
        registry = registry_of(built)
    except ContentError as error:
        if not as_json:
            raise
        say_json({"files": [], "findings": error.findings})
        raise typer.Exit(exit_code_for(error)) from None
    documents = {_file_for(campaign.id): campaign.document for campaign in registry.campaigns()}
    files = documents | {MANIFEST: to_wire(manifest_of(documents))}
    output.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        _write(output / name, data)
    warnings = [warning for each in built for warning in each.warnings]
    if as_json:
        say_json({"files": [str(output / name) for name in files], "findings": warnings})
        return
    for warning in warnings:
        complain(str(warning))
    for name, document in documents.items():
        say(f"Wrote {output / name}, version {document['campaign']['version']}.")


def _print_schema(kind: str) -> None:
    from fateline.authoring.building import FRONT_ENDS, schema_of

    if kind not in FRONT_ENDS:
        raise CommandError(f"--schema is one of {', '.join(FRONT_ENDS)}.")
    say_json(schema_of(kind))


def _file_for(campaign_id: str) -> str:
    name = f"{campaign_id}.json"
    return f"{campaign_id}.game.json" if name == MANIFEST else name


def _write(path: Path, data: Json) -> None:
    """Written beside the file and moved over it, so that a host never reads half of one."""
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(json.dumps(data, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")
    draft.replace(path)
