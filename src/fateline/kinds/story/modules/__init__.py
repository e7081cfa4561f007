"""Stories that include other stories, and the choices that packs attach to them."""

from collections.abc import Sequence

from fateline.content.modules import INCLUDES, Attachment, AttachResult, Modules
from fateline.core.canonical import Json, Trail
from fateline.core.decoding import decode
from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT, MIGRATION
from fateline.core.results import to_wire
from fateline.kinds.story.modules.composition import merge, refusal
from fateline.kinds.story.modules.prefixing import scoped, with_aliases
from fateline.kinds.story.rules.model import Story
from fateline.kinds.story.rules.renames import SCOPE, Migration


class StoryModules(Modules):
    refusal = staticmethod(refusal)

    def is_well_formed(self, document: Json, report: Report) -> bool:
        block = document["campaign"]
        migration = block.get("migration")
        steps = migration is None or decode(migration, list[Migration] | Migration, MIGRATION, report) is not None  # type: ignore[arg-type]
        return decode(block["content"], Story, CONTENT, report) is not None and steps

    merge = staticmethod(merge)

    def attach(self, document: Json, attachment: Attachment, trail: Trail, report: Report) -> AttachResult | None:
        block, node_id = document["campaign"], attachment.payload.host_node_id
        nodes, where = block["content"]["nodes"], (*trail, "payload", "hostNodeId")
        if not report.require("dangling_reference", where, "scene", node_id, nodes):
            return None
        node, choice = nodes[node_id], attachment.payload.choice | {"goto": attachment.include.alias}
        if node["kind"] != "choice":
            message = f"the scene {quoted(node_id)} offers no choices to add to."
            report.error("attachment_node_not_choice", where, message)
            return None
        if any(each.get("id") == choice.get("id") for each in node["choices"]):
            message = f"the scene {quoted(node_id)} already has a choice called {quoted(choice.get('id'))}."
            report.error("attachment_choice_collision", (*trail, "payload", "choice", "id"), message)
            return None
        includes = block.get("includes") or []
        origins: dict[Trail, Trail] = {
            (*INCLUDES, len(includes)): ("include",),
            (*CONTENT, "nodes", node_id, "choices", len(node["choices"])): ("payload", "choice"),
        }
        content = block["content"] | {"nodes": nodes | {node_id: node | {"choices": [*node["choices"], choice]}}}
        block = block | {"content": content, "includes": [*includes, to_wire(attachment.include)]}
        if attachment.was:
            aliases = dict.fromkeys(attachment.was, attachment.include.alias)
            block["migration"] = with_aliases(aliases, block.get("migration"))
            origins |= {(*MIGRATION, len(block["migration"]) - 1, "aliasMap", old): () for old in aliases}
        return AttachResult(document | {"campaign": block}, origins)

    def entry_trail(self, alias: str) -> Trail:
        return (*CONTENT, "nodes", alias)

    def trail_in_host(self, trail: Trail, alias: str, earlier: Sequence[Json]) -> Trail | None:
        match trail:
            case ("campaign", "content", "nodes" | "variables" as part, str(name), *rest):
                return (*CONTENT, part, scoped(alias, name), *rest)
            case ("campaign", "content", "achievements", int(index), *rest):
                offset = sum(len(each["campaign"]["content"].get("achievements", ())) for each in earlier)
                return (*CONTENT, "achievements", offset + index, *rest)
            case ("strings", _):
                return trail
        return None

    def trail_in_module(self, trail: Trail, alias: str) -> Trail | None:
        match trail:
            case ("campaign", "content", "nodes" | "variables" as part, str(name), *rest):
                owner, _, inner = name.partition(SCOPE)
                if owner == alias and inner:
                    return (*CONTENT, part, inner, *rest)
        return None


MODULES = StoryModules()
