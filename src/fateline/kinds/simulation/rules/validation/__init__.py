"""Validation. Every fault is reported in one pass: a malformed entry does not hide the faults of the others."""

import contextlib
from collections.abc import Iterator

import msgspec

from fateline.core.canonical import Json
from fateline.core.decoding import decode
from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT, MIGRATION, CampaignSource
from fateline.core.renames import Renames, read_renames, split_migration
from fateline.kinds.simulation.rules.document import COLLECTIONS, Content, Default, Migration
from fateline.kinds.simulation.rules.tree import Node, walk
from fateline.kinds.simulation.rules.updates.survey import OWNERS, Survey
from fateline.kinds.simulation.rules.validation.checker import Checker
from fateline.kinds.simulation.rules.validation.definitions import check_node, check_weights
from fateline.kinds.simulation.rules.validation.reachability import check_reachability
from fateline.kinds.simulation.rules.validation.tuning import check_tuning

_NATURAL_KEYS = ("npcs", "courses", "jobs")
_DOMAIN_COLLECTIONS = {"job": "jobs", "course": "courses", "housing": "housing", "item": "items", "event": "events"}


def validate(source: CampaignSource, report: Report) -> tuple[Content, Migration | None, Renames] | None:
    """The content, its migration and its declared renames, unless an error was reported."""
    if not isinstance(source.content, dict):
        decode(source.content, Content, CONTENT, report)
        return None
    errors_before = report.error_count
    checker = Checker(source.content, source.strings, report)
    mistuned = check_tuning(checker)
    content = decode({k: v for k, v in source.content.items() if k not in mistuned}, Content, CONTENT, report)
    _check_root(checker)
    nodes = list(walk(content, CONTENT))[1:] if content else list(_well_formed_parts(checker))
    for node, trail in nodes:
        check_node(checker, node, trail)
    if content:
        check_weights(checker, [event.weight for event in content.events], (*CONTENT, "events"))
        check_weights(checker, [offer.weight for offer in content.opportunities], (*CONTENT, "opportunities"))
        check_reachability(checker, content, nodes)
    steps, declared = split_migration(source.migration)
    was = Renames(owners=OWNERS)
    if declared and content and report.error_count == errors_before:
        was = read_renames(declared, Survey(content, source.strings).names, report, OWNERS)
    migration = None if steps is None else _migration(checker, steps, was)
    return (content, migration, was) if content and report.error_count == errors_before else None


def _check_root(checker: Checker) -> None:
    for name in ("descriptionKey", "sceneTemplateKey"):
        if isinstance(key := checker.content.get(name), str):
            checker.text(key, (*CONTENT, name))
    for name, collection in (("scenarioId", "scenarios"), ("difficultyId", "difficulties")):
        if isinstance(named := checker.content.get(name), str):
            checker.reference(named, collection, (*CONTENT, name))
    for collection, what in COLLECTIONS.items():
        ids = [(name, (*CONTENT, collection, index, "id")) for name, index in checker.entry_ids(collection)]
        checker.unique(what, ids)
        for name, trail in ids:
            if not name:
                checker.invalid(trail, "an id cannot be empty.")
            elif collection in _NATURAL_KEYS and name.isascii() and name.isdigit():
                message = f"the id {quoted(name)} would read as a position in a path. Put a letter in it."
                checker.error("numeric_natural_key", name, trail, message)


def _well_formed_parts(checker: Checker) -> Iterator[Node]:
    """Of content that does not decode as a whole, each field and entry that does."""
    for field in msgspec.structs.fields(Content):
        name = field.encode_name
        if name in COLLECTIONS:
            for index, entry in enumerate(checker.entries(name)):
                with contextlib.suppress(msgspec.ValidationError):
                    yield from walk(msgspec.convert([entry], field.type)[0], (*CONTENT, name, index))
        elif name in checker.content:
            with contextlib.suppress(msgspec.ValidationError):
                yield from walk(msgspec.convert(checker.content[name], field.type), (*CONTENT, name))


def _migration(checker: Checker, data: Json, was: Renames) -> Migration | None:
    migration = decode(data, Migration, MIGRATION, checker.report)
    for index, step in enumerate(migration.steps if migration else ()):
        if isinstance(step, Default):
            name = was(step.domain, step.id) or step.id
            checker.reference(name, _DOMAIN_COLLECTIONS[step.domain], (*MIGRATION, "steps", index, "id"))
    return migration
