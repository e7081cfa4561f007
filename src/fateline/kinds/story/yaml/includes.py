"""A story as a module, and the modules that it includes."""

from fateline.authoring.draft import Draft
from fateline.authoring.shapes import Fields
from fateline.authoring.source import BuiltDocument
from fateline.content.modules import INCLUDES
from fateline.core.campaign import authored_version
from fateline.core.canonical import Json, Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.yaml.migrations import MigrationBuilder
from fateline.kinds.story.yaml.scenes import Scenes


def lower_module(source: Fields, scenes: Scenes) -> None:
    if (fields := source.get("module")) is None:
        return
    module: dict[str, Json] = {}
    for side in ("inputs", "outputs"):
        module[side] = list(fields.get(side, ()))
        scenes.draft.mark((*CONTENT, "module", side), fields.at(side))
    if "entry" in fields:
        module["entryNodeId"] = scenes.target(fields["entry"], fields.at("entry"))
    scenes.draft.content["module"] = module


def lower_includes(source: Fields, scenes: Scenes, migrations: MigrationBuilder) -> None:
    draft, written = scenes.draft, source.section("includes")
    includes: list[Json] = []
    for alias in written.written:
        fields, trail = written.section(alias), (*INCLUDES, len(includes))
        exits = fields.section("exits")
        targets = {ending: scenes.target(scene, exits.at(ending)) for ending, scene in exits.items()}
        if (module := draft.included(fields)) is None:
            scenes.add_stub(alias)
            continue
        draft.mark(trail, written.key_at(alias))
        includes.append(include_of(alias, fields, module, targets, draft, trail))
        draft.modules.append(module)
        migrations.renamed("aliasMap", alias, fields)
    if includes:
        draft.campaign["includes"] = includes


def include_of(alias: str, fields: Fields, module: BuiltDocument, exits: Json, draft: Draft, trail: Trail) -> Json:
    block = module.document["campaign"]
    draft.mark((*trail, "ref"), fields.at("version" if "version" in fields else "file"))
    for side in ("exits", "inputs", "outputs"):
        draft.mark((*trail, "binding", side), fields.at(side))
        for name in fields.section(side):
            draft.mark((*trail, "binding", side, name), fields[side].key_at(name))
    return {
        "alias": alias,
        "ref": {"id": block["id"], "version": fields.get("version", authored_version(block["version"]))},
        "binding": {
            "exits": exits,
            "inputs": dict(fields.section("inputs")),
            "outputs": dict(fields.section("outputs")),
        },
    }
