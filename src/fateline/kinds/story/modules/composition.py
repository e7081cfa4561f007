"""Merging modules into the story that includes them, so that play sees one campaign."""

import re
from collections.abc import Mapping, Sequence

from fateline.content.modules import INCLUDES, FindModule, Include, Ref
from fateline.content.versions import is_pinned_by
from fateline.core.campaign import authored_version
from fateline.core.canonical import Json, Trail
from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.modules.prefixing import prefixed, reads_ending, scoped, with_renames_of
from fateline.kinds.story.rules.renames import SCOPE
from fateline.kinds.story.rules.stats import in_order

MAX_COMPOSED_PARTS = 200_000
"""Nodes, variables and achievements. Nested includes multiply, so a few small files could otherwise fill memory."""

ALIAS = re.compile(r"[a-z0-9_-]{1,64}")
_TEXT_FIELDS = ("id", "textKey", "lines")
_PROGRAM_FORMAT = 4


def refusal(document: Json) -> str | None:
    if document.get("formatVersion") != _PROGRAM_FORMAT:
        return None
    name = quoted(document["campaign"].get("id"))
    return f"{name} is a program, as ink builds to. Only graph stories (YAML) take part in modules."


def merge(document: Json, includes: Sequence[Include], find: FindModule, report: Report) -> Json | None:
    errors = report.error_count
    host = _MergedStory(document, report)
    merged = [host.merge(include, find, (*INCLUDES, index)) for index, include in enumerate(includes)]
    if not all(merged):
        return None
    # Only now, since an exit may lead into a module that is included later.
    for index, include in enumerate(includes):
        for ending, target in include.binding.exits.items():
            report.require(
                "dangling_reference", (*INCLUDES, index, "binding", "exits", ending), "scene", target, host.nodes
            )
    return host.document if report.error_count == errors else None


class _MergedStory:
    """A copy of the including story, to which the modules are added."""

    def __init__(self, document: Json, report: Report) -> None:
        content = document["campaign"]["content"]
        self.report = report
        self.nodes: dict[str, Json] = dict(content["nodes"])
        self.variables: dict[str, Json] = dict(content["variables"])
        self.achievements: list[Json] = list(content.get("achievements", ()))
        self.content = content | {"nodes": self.nodes, "variables": self.variables, "achievements": self.achievements}
        self.block = document["campaign"] | {"content": self.content}
        del self.block["includes"]
        self.strings: dict[str, str] = dict(document["strings"])
        self.document = document | {"campaign": self.block, "strings": self.strings}
        for trail, name in _ids_with_colons(document):
            report.error("invalid_identifier", trail, f'the id {quoted(name)} has a ":", which is kept for includes.')

    def merge(self, include: Include, find: FindModule, trail: Trail) -> bool:
        errors = self.report.error_count
        self._check_alias(include.alias, (*trail, "alias"))
        module = find(include.ref, (*trail, "ref"))
        if module is None or not self._is_includable(module, include.ref, (*trail, "ref")):
            return False
        content = module["campaign"]["content"]
        self._check_exits(include.binding.exits, content, (*trail, "binding", "exits"))
        for side, pairs in (("inputs", include.binding.inputs), ("outputs", include.binding.outputs)):
            for theirs, ours in pairs.items():
                self._check_binding(side, theirs, ours, content, (*trail, "binding", side, theirs))
        for key, text in module["strings"].items():
            if self.strings.setdefault(key, text) != text:
                message = f"the key {quoted(key)} has other text in {quoted(include.ref.id)}."
                self.report.error("string_conflict", trail, message)
        if module.get("files"):
            self.document["files"] = module["files"] | self.document.get("files", {})
        for name, file in module.get("files", {}).items():
            if self.document["files"][name] != file:
                message = f"{quoted(include.ref.id)} has another file called {quoted(name)}. Rename one of them."
                self.report.error("file_conflict", trail, message)
        if self.report.error_count == errors:
            self._add(include, module)
        return self.report.error_count == errors

    def _check_alias(self, alias: str, trail: Trail) -> None:
        if not ALIAS.fullmatch(alias):
            message = f'the alias {quoted(alias)} must be lower-case letters, digits, "_" and "-".'
            self.report.error("invalid_identifier", trail, message)
        elif alias in self.nodes:
            self.report.error("duplicate_id", trail, f"a scene or another include is already called {quoted(alias)}.")

    def _is_includable(self, module: Json, ref: Ref, trail: Trail) -> bool:
        block, name = module["campaign"], quoted(ref.id)
        content = block["content"]
        if refused := refusal(module):
            fault = "include_not_module", refused
        elif not is_pinned_by(block["version"], ref.version):
            found = authored_version(block["version"])
            fault = "dangling_reference", f"version {ref.version} of {name} is wanted, but {found} is here."
        elif block["kindId"] != self.block["kindId"] or content.get("module") is None:
            fault = "include_not_module", f'{name} is not a module. Give it a "module" block.'
        elif reads_ending([content.get("achievements"), content.get("stats"), *content["nodes"].values()]):
            fault = "include_not_module", f'{name} reads "ending", but the endings of a module do not end the game.'
        elif (colon := next(iter(_ids_with_colons(module)), None)) is not None:
            fault = "invalid_identifier", f'the id {quoted(colon[1])} in {name} has a ":", which is kept for includes.'
        elif _size(self.content) + _size(content) > MAX_COMPOSED_PARTS:
            fault = "document_too_large", f"with {name} the story has more than {MAX_COMPOSED_PARTS:,} parts."
        else:
            return True
        self.report.error(fault[0], trail, fault[1])
        return False

    def _check_exits(self, exits: Mapping[str, str], module: Json, trail: Trail) -> None:
        endings = dict.fromkeys(node["endingId"] for node in module["nodes"].values() if node["kind"] == "ending")
        for ending in endings:
            if ending not in exits:
                message = f"the module's ending {quoted(ending)} leads nowhere. Add it to the exits."
                self.report.error("exit_unmapped", trail, message)
        for ending in exits:
            self.report.require("dangling_reference", (*trail, ending), "ending of the module called", ending, endings)

    def _check_binding(self, side: str, theirs: str, ours: str, module: Json, trail: Trail) -> None:
        offered = [name for name in module["module"].get(side, ()) if name in module["variables"]]
        known = [
            self.report.require("binding_undeclared", trail, f"{side[:-1]} of the module called", theirs, offered),
            self.report.require("binding_undeclared", trail, "variable", ours, self.variables),
        ]
        if not all(known):
            return
        inner, outer = module["variables"][theirs], self.variables[ours]
        source, target = (outer, inner) if side == "inputs" else (inner, outer)
        if inner["type"] != outer["type"]:
            message = f"the module's {quoted(theirs)} is of type {inner['type']}, and {quoted(ours)} {outer['type']}."
            self.report.error("binding_type_mismatch", trail, message)
        elif extra := sorted(set(source.get("values") or ()) - set(target.get("values") or ())):
            message = f"{quoted(theirs)} and {quoted(ours)} differ: the value {quoted(extra[0])} could not cross."
            self.report.error("binding_type_mismatch", trail, message)

    def _add(self, include: Include, module: Json) -> None:
        alias, binding, block = include.alias, include.binding, module["campaign"]
        content = block["content"]
        empty_key = f"{self.block['id']}.{SCOPE}"
        self.strings[empty_key] = ""
        entry = scoped(alias, content["module"].get("entryNodeId") or content["startNodeId"])
        copied_in = [_copy(ours, scoped(alias, theirs)) for theirs, ours in binding.inputs.items()]
        copied_out = [_copy(scoped(alias, theirs), ours) for theirs, ours in binding.outputs.items()]
        self.nodes[alias] = _auto_node({"id": alias, "textKey": empty_key}, copied_in, entry)
        for name, original in content["nodes"].items():
            node = prefixed(alias, original) | {"id": scoped(alias, name)}
            is_exit = node["kind"] == "ending"
            self.nodes[node["id"]] = _auto_node(node, copied_out, binding.exits[node["endingId"]]) if is_exit else node
        if "stats" in content or "stats" in self.content:
            self.content["stats"] = _stats_of(self.content) + prefixed(alias, _stats_of(content))
        if content.get("stage", {}).get("changes"):
            self.content["stage"] = self.content.get("stage", {}) | {"changes": True}
        self.variables |= {scoped(alias, name): variable for name, variable in content["variables"].items()}
        self.achievements += (
            prefixed(alias, each) | {"id": scoped(alias, each["id"])} for each in content.get("achievements", ())
        )
        if "settleLimit" in content:
            self.content["settleLimit"] = max(content["settleLimit"], self.content.get("settleLimit", 0))
        self.document["formatVersion"] = max(self.document["formatVersion"], module["formatVersion"])
        if migration := with_renames_of(alias, block.get("migration"), self.block.get("migration")):
            self.block["migration"] = migration
        self.block["composed"] = True


def _stats_of(content: Json) -> list[Json]:
    listed = {each["var"]: each for each in content.get("stats", ())}
    shown = (name for name, variable in content["variables"].items() if variable.get("visible"))
    return [listed.get(name, {"var": name}) for name in in_order(listed, shown)]


def _auto_node(node: Json, effects: list[Json], goto: str) -> Json:
    return {key: node[key] for key in _TEXT_FIELDS if key in node} | {"kind": "auto", "effects": effects, "goto": goto}


def _copy(source: str, target: str) -> Json:
    return {"op": "copy", "var": target, "from": source}


def _size(content: Json) -> int:
    return len(content["nodes"]) + len(content["variables"]) + len(content.get("achievements", ()))


def _ids_with_colons(document: Json) -> list[tuple[Trail, str]]:
    """The ids in which an author wrote a colon. In a composed document, the colons come from merging."""
    block = document["campaign"]
    if block.get("composed"):
        return []
    content = block["content"]
    ids: list[tuple[Trail, str]] = [((part, name), name) for part in ("nodes", "variables") for name in content[part]]
    ids += ((("achievements", index), each["id"]) for index, each in enumerate(content.get("achievements", ())))
    return [((*CONTENT, *trail), name) for trail, name in ids if ":" in name]
