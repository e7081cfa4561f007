"""The ids and versions of documents, and the digest that makes every edit a new version."""

from fateline.core.campaign import authored_version
from fateline.core.canonical import Json, hash_of

_DIGEST_LENGTH = 12


def id_of(document: Json) -> str | None:
    """The id of a game whose document has not been validated, if it has one."""
    block = document.get("campaign") if isinstance(document, dict) else None
    name = block.get("id") if isinstance(block, dict) else None
    return name if isinstance(name, str) else None


def block_of(document: Json) -> Json:
    """The part of a game or a pack that holds its id and version."""
    return document[_block_name(document)]


def with_version(document: Json, version: str) -> Json:
    key = _block_name(document)
    return {**document, key: document[key] | {"version": version}}


def resolved_as(game: Json, resolution_id: str) -> Json:
    """A game under the id of a pack resolution. It remembers its own version, which is what migrations name."""
    return {
        **game,
        "campaign": game["campaign"] | {"version": resolution_id, "ownVersion": game["campaign"].get("version")},
    }


def is_pinned_by(version: str, pin: str) -> bool:
    """Whether a reference to `pin` accepts `version`. It may give all of it, or the part before `+`."""
    return pin in (version, authored_version(version))


def stamped(document: Json) -> Json:
    """A game or a pack under its authored version, `+` and a digest of all it holds. Stamping again changes nothing."""
    authored = authored_version(block_of(document)["version"])
    return with_version(document, f"{authored}+{hash_of(with_version(document, authored))[:_DIGEST_LENGTH]}")


def _block_name(document: Json) -> str:
    return "campaign" if "campaign" in document else "pack"
