"""Composition for built sources: the document becomes self-contained, and its source map covers its modules."""

from collections.abc import Iterator
from dataclasses import replace

from fateline.authoring.faults import in_reading_order
from fateline.authoring.source import Built, SourceMap, SourcePosition
from fateline.content.composition import INCLUDES, Ref, compose, has_includes
from fateline.core.canonical import Json, Trail
from fateline.core.findings import ContentError, Report
from fateline.core.kind import CONTENT
from fateline.kinds.story.modules.prefixing import scoped


def composed(built: Built) -> Built:
    """`built` with its `modules`, which are already validated, merged in. Raises `ContentError`, located."""
    if not has_includes(built.document):
        return built
    report = Report()
    listed = built.document["campaign"]["includes"]
    used: list[Built] = []

    def find(ref: Ref, trail: Trail) -> Json | None:
        names = [module.document["campaign"]["id"] for module in built.modules]
        if not report.require("dangling_reference", trail, "game to include called", ref.id, names):
            return None
        # Two files may share an id, so an include takes the module in its own position where that fits.
        index = int(trail[len(INCLUDES)])
        in_place = len(names) == len(listed) and names[index] == ref.id
        used.append(built.modules[index if in_place else names.index(ref.id)])
        return used[-1].document

    document = compose(built.document, find, report)
    if document is None:
        raise ContentError(in_reading_order(map(built.source_map.locate, report.findings)))
    source_map = SourceMap(built.source_map.places)
    achievements = len(built.document["campaign"]["content"].get("achievements", ()))
    for index, (include, module) in enumerate(zip(listed, used, strict=True)):
        source_map.add(
            (*CONTENT, "nodes", include["alias"]), built.source_map.find((*INCLUDES, index)) or SourcePosition()
        )
        # Nothing lies at this trail, but it keeps the module's file among those that are watched.
        source_map.add((*INCLUDES, index, "file"), module.source_map.find(()) or SourcePosition())
        for trail, place in _moved(module.source_map, include["alias"], achievements):
            source_map.places.setdefault(trail, place)
        achievements += len(module.document["campaign"]["content"].get("achievements", ()))
    return replace(built, document=document, source_map=source_map, modules=())


def _moved(source_map: SourceMap, alias: str, earlier_achievements: int) -> Iterator[tuple[Trail, SourcePosition]]:
    for trail, place in source_map.places.items():
        match trail:
            case ("campaign", "content", "nodes" | "variables" as part, str(name), *rest):
                yield (*CONTENT, part, scoped(alias, name), *rest), place
            case ("campaign", "content", "achievements", int(index), *rest):
                yield (*CONTENT, "achievements", earlier_achievements + index, *rest), place
            case ("strings", _):
                yield trail, place
