"""`fateline new`: a small game to start from."""

import json
import re
import unicodedata
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from fateline.cli.streams import command_line, in_plain_letters
from fateline.cli.support import CommandError, say
from fateline.content.files import YAML_SUFFIXES, is_source
from fateline.content.kinds import default_kind, kind_choices
from fateline.core.findings import did_you_mean

_SCHEMAS = ".fateline"
_ID_LINE = re.compile(r"^(.*)id: starter-id$", re.MULTILINE)
_DEFAULT_KIND = default_kind().name


def command(
    name: Annotated[
        Path, typer.Argument(metavar="NAME", help="The file to write: NAME or NAME.yaml for YAML, NAME.ink for ink.")
    ],
    kind: Annotated[str, typer.Option(metavar="KIND", help=f"{kind_choices()}.")] = _DEFAULT_KIND,
) -> None:
    """Write a starter that plays at once."""
    from fateline.authoring.building import schema_of
    from fateline.authoring.identity_records import new_identity
    from fateline.authoring.yaml_format import yaml_kinds

    kinds = yaml_kinds()
    if kind not in kinds:
        raise CommandError(f"--kind is one of {', '.join(kinds)}.{did_you_mean(kind, kinds)}")
    path = name if is_source(name) else Path(f"{name}.yaml")
    suffix = path.suffix.lower()
    is_yaml = suffix in YAML_SUFFIXES
    if not is_yaml and suffix not in kinds[kind].languages:
        owners = " or ".join(each.name for each in kinds.values() if suffix in each.languages)
        raise CommandError(f"Only a {owners} can be written in {suffix[1:]}. Give the file a name that ends in .yaml.")
    if path.exists():
        raise CommandError(f"{path} is already there, and was left as it is. Choose another name.")
    starter = resources.files(kinds[kind].package) / "starters" / f"starter{'.yaml' if is_yaml else suffix}"
    text = _ID_LINE.sub(rf"\1id: {_id_for(path.stem)}\n\1identity: {new_identity()}", starter.read_text("utf-8"))
    text = text.replace("Starter Title", _title_for(path.stem))
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_yaml:
        schema = f"{_SCHEMAS}/{kind}.schema.json"
        (path.parent / _SCHEMAS).mkdir(exist_ok=True)
        (path.parent / schema).write_text(json.dumps(schema_of(kind), indent=1), encoding="utf-8")
        text = f"# yaml-language-server: $schema={schema}\n{text}"
    path.write_text(text, encoding="utf-8")
    say(f"Wrote {path}.\n")
    say(f"  Play it as you edit:  {command_line('serve', path, '--watch')}")
    say(f"  Or in the terminal:   {command_line('play', path, '--watch')}")
    say(f"  Check it:             {command_line('check', path)}")
    if ".ink" in kinds[kind].languages and path != name:
        say(f"\nFor long prose, write in ink instead: {command_line('new', f'{name}.ink')}")


def _id_for(stem: str) -> str:
    letters = "".join(in_plain_letters(each) or "" for each in stem).lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters)[:20]) or "my-game"


def _title_for(stem: str) -> str:
    """Only letters and digits, which mean nothing to YAML or ink."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", stem))
    return " ".join(word[0].upper() + word[1:] for word in words) or "My Game"
