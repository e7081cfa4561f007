"""Validates a world: its types first, then every rule and limit, then whatever depends on the map."""

from msgspec.structs import replace

from fateline.core.canonical import Json
from fateline.core.decoding import decode
from fateline.core.findings import Report
from fateline.core.kind import MIGRATION, CampaignSource
from fateline.core.renames import Renames, read_renames, split_migration
from fateline.kinds.world.rules.content import CATALOGUE_OF, WorldContent
from fateline.kinds.world.rules.updates.migration import Default, Migration, Remap
from fateline.kinds.world.rules.updates.references import DEFAULTABLE
from fateline.kinds.world.rules.updates.renaming import names_of
from fateline.kinds.world.rules.validation.checker import Checker
from fateline.kinds.world.rules.validation.definitions import check_definitions
from fateline.kinds.world.rules.validation.maps import check_maps
from fateline.kinds.world.rules.validation.shape import read_content

_NAMES = {str(kind): name for kind, name in CATALOGUE_OF.items()} | {"achievement": "achievements", "zone": "zones"}


def validate(source: CampaignSource, report: Report) -> tuple[WorldContent, Migration | None, Renames] | None:
    """Report every finding. Returns the content, its migration and its declared renames unless one was an error."""
    earlier = len(report.findings)
    valid = _validate(source, report)
    # A world's paths start at `content`. Trails still start at the document's root.
    report.findings[earlier:] = [replace(f, path=f.path.removeprefix("campaign.")) for f in report.findings[earlier:]]
    return valid


def _validate(source: CampaignSource, report: Report) -> tuple[WorldContent, Migration | None, Renames] | None:
    errors = report.error_count
    if (content := read_content(source.content, report)) is None:
        return None
    checker = Checker(content, source.strings, report)
    check_definitions(checker, content)
    check_maps(checker)
    steps, declared = split_migration(source.migration)
    was = read_renames(declared, names_of(content), report) if declared else Renames()
    migration = None if steps is None else _read_migration(steps, was, checker)
    return (content, migration, was) if report.error_count == errors else None


def _read_migration(data: Json, was: Renames, checker: Checker) -> Migration | None:
    migration = decode(data, Migration, MIGRATION, checker.report, "invalid_migration")
    steps = migration.steps if migration else ()
    for index, step in enumerate(steps):
        trail, catalogue = (*MIGRATION, "steps", index), _NAMES[step.domain]
        if isinstance(step, Default) and step.domain not in DEFAULTABLE:
            message = f"only these have a default: {', '.join(DEFAULTABLE)}."
            checker.report.error("invalid_migration", (*trail, "domain"), message)
        elif isinstance(step, Default):
            checker.refer(catalogue, was(step.domain, step.id) or step.id, (*trail, "id"))
        elif isinstance(step, Remap) and all(later.domain != step.domain for later in steps[index + 1 :]):
            for old, new in step.map.items():
                checker.refer(catalogue, was(step.domain, new) or new, (*trail, "map", old))
    return migration
