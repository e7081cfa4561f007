"""The stages of compiling a story to a program, in order."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import msgspec

from fateline.authoring.draft import Draft
from fateline.authoring.faults import Faults
from fateline.authoring.identity_records import renewed
from fateline.authoring.lock_files import found_lock, lock_path, save_lock
from fateline.authoring.shapes import Fields
from fateline.authoring.source import BuiltDocument, SourcePosition
from fateline.authoring.tree import MapNode, Scalar
from fateline.authoring.unsaved import may_write, source_text
from fateline.content.bundled import is_bundled
from fateline.core.canonical import Json
from fateline.core.fingerprints import Identity, sentences_in
from fateline.core.kind import CONTENT
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.blank_choices import warn_of_blank_choices
from fateline.kinds.story.ink.directives import MAX_ID, Directives, Stat, Tagged
from fateline.kinds.story.ink.glue import warn_of_glue
from fateline.kinds.story.ink.grouping import warn_of_grouping
from fateline.kinds.story.ink.head_tags import read_head_tags
from fateline.kinds.story.ink.identities import identify
from fateline.kinds.story.ink.lock_file import Lock, lock_text, read_lock
from fateline.kinds.story.ink.lowering import Lowering, gather_heads
from fateline.kinds.story.ink.lowering_text import TextLowering
from fateline.kinds.story.ink.misspelt_tags import warn_of_misspelt_tags
from fateline.kinds.story.ink.names import Names, literal
from fateline.kinds.story.ink.renames import write_migration
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.ink.unused_functions import warn_of_unused_functions
from fateline.kinds.story.ink.writing import Lines, Writer
from fateline.kinds.story.looks import Looks
from fateline.kinds.story.rules.stats import in_order
from fateline.kinds.story.rules.vocabulary import PROGRAM_FORMAT

_START = 24
_MOST_SOUGHT = 100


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
        self._source = Source(path, faults)
        self._tags = Directives(self._source)
        self._lock_file = found_lock(path, [path.suffix.lower()], self._share_of)
        self._locked = read_lock(self._lock_file)
        self._lock = identify(self._source, self._locked, self._tags.renamed_places)
        self._names = Names(self._source)
        faults.raise_any()
        self._lines = Lines(self._source)
        self._draft = self._new_draft()
        self._procedures: dict[str, Json] = {}

    def run(self) -> BuiltDocument:
        source, tags, draft = self._source, self._tags, self._draft
        heads = gather_heads(source)
        for flow in source.flows:
            writer = Writer(flow.id, flow.place, draft)
            Lowering(self._names, tags, heads, flow, writer).lower()
            refs = [name for name, is_ref in flow.parameters.items() if is_ref]
            head = {"parameters": list(flow.parameters), "refs": refs, "function": flow.is_function}
            self._procedures[flow.id] = _given(head) | writer.written(self._lines)
        draft.content |= _given(
            {
                "descriptionKey": draft.description_key,
                "keyPrefix": f"{draft.id}.",
                "files": self._lines.files,
                "lists": self._names.declared_lists,
                "variables": {name: self._variable(name) for name in self._names.variables},
                "outcomes": {tag.parts["ending"]: "neutral" for tag in tags.assertions if tag.parts["ending"]}
                | tags.outcomes,
                "achievements": [self._achievement(tag, index) for index, tag in enumerate(tags.achievements.values())],
                "stats": self._stats(),
                "procedures": self._procedures,
            }
        )
        draft.extras |= _given({"assertions": [self._assertion(tag, n) for n, tag in enumerate(tags.assertions)]})
        self._read_looks()
        self._faults.raise_any()
        write_migration(tags, self._names, self._lock, draft)
        if not any(isinstance(node, ast.Words | ast.Print) for _, node in source.everything()):
            source.warn("ink_empty", source.root.place, "the story has no text.")
        warn_of_glue(source)
        warn_of_blank_choices(source)
        warn_of_grouping(source, tags)
        warn_of_misspelt_tags(source, tags)
        warn_of_unused_functions(source, tags)
        built = draft.finish()
        identity = self._identity(built)
        return replace(built, warnings=(*source.warnings, *built.warnings), identity=identity)

    def _share_of(self, lock_file: Path) -> float:
        """How many of the lines and choices in a lock file begin as something in the source does."""
        try:
            lock = read_lock(lock_file)
        except ast.InkError:
            return 0
        words = " ".join(sentences_in(source_text(Path(file)) for file in self._source.files))
        texts = [each.text for each in (*lock.lines, *lock.choices) if not each.gone]
        starts = [next(sentences_in([text]), "")[:_START] for text in texts[:: 1 + len(texts) // _MOST_SOUGHT]]
        return sum(len(each) for each in starts if each in words) / max(1, sum(map(len, starts)))

    def _identity(self, built: BuiltDocument) -> Identity:
        """Brings the lock file up to date. An identity that can't be kept there is not given."""
        title, kept = self._tags.head.get("title"), self._locked.game
        # A lock file that does not name its game yet still tells, by its own name, what the default id was.
        was = (_id_from(Path(self._lock_file.stem).stem),) if self._lock_file.is_file() else ()
        before, now = ({each.text for each in lock.lines if not each.gone} for lock in (self._locked, self._lock))
        is_rewritten = 2 * len(before & now) < len(before)
        record, warnings = renewed(
            kept, self._path, built, title.text if title else "", is_rewritten=is_rewritten, was=was
        )
        self._source.warnings += warnings
        is_saved = self._save(msgspec.structs.replace(self._lock, game=record))
        if not is_bundled(self._path) and (is_saved or (kept and kept.identity == record.identity)):
            return record.as_identity()
        return Identity(is_untitled=not record.title)

    def _new_draft(self) -> Draft:
        top, stem = self._source.root.place, self._path.stem
        written = {word.replace("notice", "content_notice"): tag for word, tag in self._tags.head.items() if tag.text}
        head = Fields({"id": _id_from(stem), "title": stem} | {key: tag.text for key, tag in written.items()})
        head.node = MapNode(top, {key: Scalar(tag.place, tag.text) for key, tag in written.items()}, {})
        draft = Draft("story-graph", head, self._faults, compile_ink)
        draft.format_version = PROGRAM_FORMAT
        for index, file in enumerate(self._source.files):
            draft.mark(("files", index), SourcePosition(file, 1, 1))
        return draft

    def _variable(self, name: str) -> Json:
        place = (self._source.lists.get(name) or self._source.declarations[name]).place
        self._draft.mark((*CONTENT, "variables", name), place)
        stat = self._tags.stats.get(name) or Stat(place)
        label = stat.label and self._draft.text(f"stat.{name}", stat.label, place)
        fields = {"min": stat.low, "max": stat.high, "labelKey": label, "maxLength": stat.max_length}
        return {"initial": literal(self._names.variables[name])} | {k: v for k, v in fields.items() if v is not None}

    def _stats(self) -> list[Json]:
        """Left out where they are all shown, in the order of their names."""
        shown = self._tags.shown
        stats = [_given({"var": name, "test": self._test(tag, f"stat/{name}")}) for name, tag in shown.items()]
        return stats if any("test" in each for each in stats) or list(shown) != in_order((), shown) else []

    def _read_looks(self) -> None:
        looks = Looks(self._draft)
        if "stylesheet" not in read_head_tags(self._source, looks):
            looks.take_inkys_stylesheet(self._path.parent, self._source.root.place)
        for template, place in self._source.line_tags:
            looks.tag(template, place)
        for _, node in self._source.everything():
            if isinstance(node, ast.Quoted) and all(isinstance(part, ast.Words) for part in node.parts):
                looks.value(ast.plain_text(node.parts), node.place)
        looks.finish()

    def _achievement(self, tag: Tagged, index: int) -> Json:
        name, place, draft = tag.parts["id"], tag.directive.place, self._draft
        draft.mark((*CONTENT, "achievements", index), place)
        return _given(
            {
                "id": name,
                "nameKey": draft.text(f"achievement.{name}.name", tag.parts["name"].strip(), place),
                "descriptionKey": draft.text(f"achievement.{name}.description", tag.parts["about"].strip(), place),
                "test": self._test(tag, f"achievement/{name}"),
                "hidden": tag.parts["hidden"] is not None,
            }
        )

    def _assertion(self, tag: Tagged, index: int) -> Json:
        directive, ending = tag.directive, tag.parts["ending"]
        self._draft.mark(("assertions", index), directive.place)
        fields = {"claim": tag.parts["claim"] or "always", "text": directive.text, "ending": ending}
        where = {} if ending or directive.in_header else {"node": tag.flow.id}
        return _given(fields | {"test": self._test(tag, f"assertion/{index + 1}")}) | where

    def _test(self, tag: Tagged, name: str) -> str | None:
        """Writes a tag's condition as a function."""
        if tag.condition is None:
            return None
        writer = Writer(name, tag.directive.place, self._draft)
        writer.leave(tag.directive.place, "return", TextLowering(self._names, tag.flow, writer).value(tag.condition))
        self._procedures[name] = {"function": True} | writer.written(self._lines)
        return name

    def _save(self, lock: Lock) -> bool:
        try:
            save_lock(self._path, self._lock_file, lock_text(lock) if may_write() and lock != self._locked else None)
        except OSError as error:
            message = f"cannot write the lock file: {error.strerror}. Without it, rewording a choice changes its id."
            self._source.warn("ink_lock_not_saved", SourcePosition(str(lock_path(self._path))), message)
            return False
        return True


def _given(fields: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value}


def _id_from(stem: str) -> str:
    """`TheIntercept` and `the intercept` both give `the-intercept`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem)
    plain = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain[:MAX_ID])) or "story"
