"""The stages of compiling a story, in order."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from fateline.authoring.draft import Draft
from fateline.authoring.faults import Faults
from fateline.authoring.shapes import Fields
from fateline.authoring.source import BuiltDocument, SourcePosition
from fateline.authoring.tree import MapNode, Scalar
from fateline.core.canonical import Json
from fateline.core.findings import Finding
from fateline.core.kind import CONTENT
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.blocks import Block, Menu, reachable, roots_in_use
from fateline.kinds.story.ink.declarations import declare
from fateline.kinds.story.ink.directives import Directives, Tagged
from fateline.kinds.story.ink.emitting import Emitter
from fateline.kinds.story.ink.glue import glue_beside_tags
from fateline.kinds.story.ink.identities import identify, name_menus
from fateline.kinds.story.ink.lock_file import Lock, lock_path, read_lock, write_lock
from fateline.kinds.story.ink.lowering import Lowering
from fateline.kinds.story.ink.menus import Menus
from fateline.kinds.story.ink.packing import pack
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.ink.ranges import bound_counters, string_values
from fateline.kinds.story.ink.renames import renamed_places, write_migration
from fateline.kinds.story.ink.scope import Scope
from fateline.kinds.story.ink.terms import Term
from fateline.kinds.story.ink.tunnels import Tunnels

_MAX_PASSES = 24
_MAX_ID = 100


def compile_ink(path: Path) -> BuiltDocument:
    """The portable document of an ink story, not yet validated or stamped. Raises `ContentError`.

    The lock file beside the source is brought up to date.
    """
    faults = Faults()
    try:
        return _Compilation(path, faults).run()
    except ast.InkError as error:
        faults.add(error.code, error.place, error.message)
        raise faults.error() from None


class _Compilation:
    def __init__(self, path: Path, faults: Faults) -> None:
        self._path = path
        self._faults = faults
        self._program = Source(path, faults)
        self._scope = Scope(self._program)
        declare(self._scope)
        faults.raise_any()
        self._tags = Directives(self._scope)
        faults.raise_any()
        self._conditions: dict[ast.Directive, Term] = {}
        self._warnings: list[Finding] = []

    def run(self) -> BuiltDocument:
        variables, tags = self._scope.variables, self._tags
        locked = read_lock(lock_path(self._path))
        lock = identify(self._program, locked, renamed_places(tags.renames, self._program))
        lowering = self._lowered()
        Tunnels(lowering).resolve()
        Menus(lowering.roots, variables)
        roots = roots_in_use(lowering.roots)
        pack(roots, variables)
        blocks = reachable(roots)
        menus = [block.exit for block in blocks if isinstance(block.exit, Menu) and block.exit.offers]
        lock = name_menus(sorted(menus, key=lambda menu: menu.place[:3]), lock)
        bound_counters(blocks, self._conditions.values(), variables)

        draft = self._draft()
        emitter = Emitter(draft, variables, string_values(blocks, variables))
        emitter.nodes(roots, self._program.files, tags.outcomes)
        draft.content["achievements"] = [
            self._achievement(tag, index, draft, emitter) for index, tag in enumerate(tags.achievements.values())
        ]
        self._write_assertions(lowering, draft, emitter)
        emitter.declarations()
        write_migration(tags.renames, self._program, draft)
        self._faults.raise_any()
        self._warn_of_dead_ends(roots[0])
        self._warn_of_text(roots[0])
        if lock != locked:
            self._save(lock)
        return replace(draft.finish(), warnings=tuple(self._warnings))

    def _lowered(self) -> Lowering:
        """Lower the story until nothing more is learnt of its variables."""
        scope, tags = self._scope, self._tags
        for _ in range(_MAX_PASSES):
            scope.variables.is_stale, scope.expanded = False, 0
            lowering = Lowering(scope, tags)
            for tag in (*tags.achievements.values(), *tags.assertions):
                try:
                    if tag.parts["when"]:
                        self._conditions[tag.directive] = tags.condition(tag)
                except ast.InkError as error:
                    lowering.errors.append(error)
            if not scope.variables.is_stale:
                break
        else:
            message = f"the types of the variables are still not known after {_MAX_PASSES} readings of the story."
            raise ast.too_large(self._program.root.place, message)
        for fault in lowering.errors:
            self._faults.add(fault.code, fault.place, fault.message)
        self._faults.raise_any()
        for directive in lowering.unused_endings:
            self._faults.add("ink_invalid", directive.place, 'no "-> END" follows this tag in its choice or knot.')
        for place in lowering.unreachable:
            self._warn("ink_unreachable", place, "this text follows a divert, so it is never shown.")
        return lowering

    def _draft(self) -> Draft:
        top, stem = self._program.root.place, self._path.stem
        written = {word.replace("notice", "content_notice"): tag for word, tag in self._tags.head.items() if tag.text}
        head = Fields({"id": _id_from(stem), "title": stem} | {key: tag.text for key, tag in written.items()})
        head.node = MapNode(top, {key: Scalar(tag.place, tag.text) for key, tag in written.items()}, {})
        draft = Draft("story-graph", head, self._faults, compile_ink)
        draft.format_version = 3
        draft.content["descriptionKey"] = draft.description_key
        for index, file in enumerate(self._program.files):
            draft.mark(("files", index), SourcePosition(file, 1, 1))
        return draft

    def _achievement(self, tag: Tagged, index: int, draft: Draft, emitter: Emitter) -> Json:
        name, place = tag.parts["id"], tag.directive.place
        draft.mark((*CONTENT, "achievements", index), place)
        earned = self._conditions.get(tag.directive) or self._scope.variables[self._tags.flags[tag.directive]].term
        return {
            "id": name,
            "nameKey": draft.text(f"achievement.{name}.name", tag.parts["name"].strip(), place),
            "descriptionKey": draft.text(f"achievement.{name}.description", tag.parts["about"].strip(), place),
            "condition": emitter.condition(earned),
            "hidden": tag.parts["hidden"] is not None,
        }

    def _write_assertions(self, lowering: Lowering, draft: Draft, emitter: Emitter) -> None:
        for directive, _, parts in self._tags.assertions:
            assertion: dict[str, Json] = {"claim": parts["claim"] or "always", "text": directive.text}
            if parts["ending"]:
                assertion["ending"] = parts["ending"]
            elif not directive.in_header:
                if (node := emitter.ids.get(lowering.pinned[directive])) is None:
                    raise ast.invalid(directive.place, "no way leads to this assertion.")
                assertion["node"] = node
            if directive in self._conditions:
                assertion["condition"] = emitter.condition(self._conditions[directive])
            assertions = draft.extras.setdefault("assertions", [])
            draft.mark(("assertions", len(assertions)), directive.place)
            assertions.append(assertion)

    def _warn_of_dead_ends(self, start: Block) -> None:
        for block in reachable([start]):
            if isinstance(block.exit, Menu) and not block.exit.offers:
                self._warn("ink_dead_end", block.place, "the story can run out here. Add a divert, a choice or -> END.")

    def _warn_of_text(self, start: Block) -> None:
        used = {type(node) for _, node in self._program.everything()}
        if used.isdisjoint((ast.Words, ast.Print)):
            self._warn("ink_empty", self._program.root.place, "the story has no text.")
        if used >= {ast.Glue, ast.Tag}:
            for place in glue_beside_tags(start):
                message = "glue can meet a tag here, and Inky then breaks lines differently. Put the tag after words."
                self._warn("ink_glue_at_tag", place, message)

    def _save(self, lock: Lock) -> None:
        path = lock_path(self._path)
        try:
            write_lock(path, lock)
        except OSError as error:
            message = f"cannot write the lock file: {error.strerror}. Without it, rewording a choice changes its id."
            self._warn("ink_lock_not_saved", SourcePosition(str(path)), message)

    def _warn(self, code: str, place: SourcePosition, message: str) -> None:
        self._warnings.append(Finding(code, "", message, "warning", (), place.file, place.line, place.column))


def _id_from(stem: str) -> str:
    """`TheIntercept` and `the intercept` both give `the-intercept`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem)
    plain = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain[:_MAX_ID])) or "story"
