"""The claims that an author wants `fateline check` to prove."""

from fateline.authoring.shapes import Fields
from fateline.core.canonical import Json, Trail
from fateline.kinds.story.yaml.logic import Logic

_FORMS = (
    {"reachable"},
    {"always"},
    {"never"},
    {"at", "always"},
    {"at", "never"},
    {"ending", "implies"},
)
_CLAIMS = {"always": "always", "never": "never", "implies": "always"}


def lower_assertions(source: Fields, logic: Logic) -> None:
    draft = logic.draft
    # A claim is not played, so the form of its condition does not decide the story's format.
    format_version = draft.format_version
    assertions: list[Json] = []
    for fields in source.get("assertions", ()):
        if set(fields) in _FORMS:
            assertions.append(_assertion(fields, logic, ("assertions", len(assertions))))
        elif fields.is_sound:
            message = 'an assertion is "reachable", or "at" with "always" or "never", or "ending" with "implies".'
            draft.faults.add("invalid_content", fields.node.position, message)
    draft.format_version = format_version
    if assertions:
        draft.extras["assertions"] = assertions


def _assertion(fields: Fields, logic: Logic, trail: Trail) -> Json:
    logic.draft.mark(trail, fields.node.position)
    assertion: dict[str, Json] = {"claim": "reachable"}
    for key, value in fields.items():
        if key in _CLAIMS:
            assertion |= {"claim": _CLAIMS[key], "condition": logic.condition(value, (*trail, "condition"))}
        else:
            where = "node" if key == "at" else "ending"
            assertion[where] = value
            logic.draft.mark((*trail, where), fields.at(key))
    if "at" in fields:
        logic.counted.add(fields["at"])
    written = (f"{key} {value.text if key in _CLAIMS else value}" for key, value in sorted(fields.items(), key=_order))
    return assertion | {"text": " ".join(" ".join(written).split())}


def _order(entry: tuple[str, object]) -> bool:
    return entry[0] in _CLAIMS
