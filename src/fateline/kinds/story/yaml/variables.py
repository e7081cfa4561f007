"""A story's variables. The type follows from what is written, unless the author names it."""

from fateline.authoring.draft import Draft
from fateline.authoring.expressions import KEYWORDS
from fateline.authoring.faults import Faults
from fateline.authoring.shapes import Boolean, Fields, Integer, Shape, Text, Value
from fateline.core.canonical import Json
from fateline.core.kind import CONTENT
from fateline.kinds.story.yaml.migrations import MigrationBuilder

RESERVED = KEYWORDS | {"turn", "ending", "visited", "achieved"}
_SHAPES: dict[str, Shape] = {"int": Integer(), "bool": Boolean(), "enum": Text(), "text": Text()}
_COPIED = {"values": "values", "min": "min", "max": "max", "max_length": "maxLength"}


def lower_variables(source: Fields, draft: Draft, migrations: MigrationBuilder) -> dict[str, Json]:
    """Every variable that was written, by name. One that is at fault is None, so that its uses are not reported."""
    written = source.section("variables")
    variables: dict[str, Json] = {}
    for name in written.written:
        if name in written and "items" in written[name]:
            continue
        variables[name] = None
        if name in RESERVED:
            draft.faults.add("invalid_identifier", written.key_at(name), f'"{name}" is a reserved word. Rename it.')
        elif name in written and written[name].is_valid:
            draft.mark((*CONTENT, "variables", name), written.key_at(name))
            variables[name] = _variable(name, written[name], draft)
        if variables[name] is not None:
            migrations.renamed("variableMap", name, written[name])
            migrations.values_renamed(name, written[name])
            given = written[name].get("midgame")
            if given is not None and (value := _SHAPES[variables[name]["type"]].read(given, draft.faults)) is not None:
                migrations.midgame(name, value, written[name].at("midgame"))
    draft.content["variables"] = {name: variable for name, variable in variables.items() if variable is not None}
    return variables


def _variable(name: str, fields: Fields, draft: Draft) -> Json:
    if (kind := _type_of(name, fields, draft.faults)) is None:
        return None
    initial = _SHAPES[kind].read(fields["start"], draft.faults) if "start" in fields else _default(kind, fields)
    if initial is None:
        return None
    variable = {"type": kind, "initial": initial}
    draft.mark((*CONTENT, "variables", name, "initial"), fields.at("start"))
    for key, field in _COPIED.items():
        if key in fields:
            variable[field] = list(fields[key]) if key == "values" else fields[key]
            draft.mark((*CONTENT, "variables", name, field), fields.at(key))
    if "label" in fields:
        variable |= {"visible": True, "labelKey": draft.text(f"var.{name}", fields["label"], fields.at("label"))}
    if kind == "text":
        draft.format_version = 3
    return variable


def _type_of(name: str, fields: Fields, faults: Faults) -> str | None:
    if "type" in fields:
        return str(fields["type"])
    if "values" in fields:
        return "enum"
    if "max_length" in fields:
        return "text"
    start = Value().read(fields["start"], faults) if "start" in fields else 0
    if isinstance(start, str):
        message = (
            f'"{name}" is not a number or true or false. List the words that it can be, as in [calm, angry], '
            'or give it "type: text" if the player types it in.'
        )
        faults.add("invalid_variable", fields.at("start"), message)
    return None if start is None or isinstance(start, str) else "bool" if isinstance(start, bool) else "int"


def _default(kind: str, fields: Fields) -> Json:
    if kind == "int":
        nearest_zero = max(0, fields.get("min", 0))
        return min(nearest_zero, fields.get("max", nearest_zero))
    return False if kind == "bool" else next(iter(fields.get("values", ())), "")
