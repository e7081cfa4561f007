"""JSON as Fateline reads and writes it: strict on the way in, RFC 8785 on the way out."""

import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import msgspec

from fateline.core.errors import FatelineError
from fateline.core.pacing import give_way

Json: TypeAlias = Any
Scalar: TypeAlias = str | int | float | bool
Trail: TypeAlias = tuple[str | int, ...]
"""The keys and indexes that lead from a document's root to one of its values."""

MAX_INTEGER = 2**53 - 1
MAX_DOCUMENT_BYTES = 64 * 1024 * 1024
MAX_NESTING = 64
MAX_MARKS = 8_000_000
"""Commas, and opening brackets and braces: about one for each value, which takes far more memory than its text."""

_encode_sorted = msgspec.json.Encoder(order="sorted").encode
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_FLOAT = re.compile(rb"(?:^|[:,\[])-?\d+[.e]")
_SEPARATORS_ALIKE = bytes.maketrans(b":[", b",,")
_ASTRAL = re.compile(rb"[\xf0-\xf4]")
_TOP_OF_PLANE = re.compile(rb"[\xee\xef]")


class JsonError(FatelineError, ValueError):
    """Data that is not JSON, or that lies outside Fateline's limits."""

    def __init__(self, code: str, message: str, trail: Trail = (), position: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.trail = trail
        self.position = position


def canonical_bytes(value: Json) -> bytes:
    """RFC 8785 bytes of a value whose numbers are finite and whose text is well formed."""
    encoded = _encode_sorted(value)
    # msgspec differs from the RFC in two ways only: how it prints floats, and how it orders keys that mix
    # astral characters with U+E000..U+FFFF. The exact encoder is slow, so it runs only when one may apply.
    mixed_planes = not encoded.isascii() and _ASTRAL.search(encoded) and _TOP_OF_PLANE.search(encoded)
    if mixed_planes or (_may_hold_float(encoded) and _FLOAT.search(encoded) and _holds_float(encoded)):
        import rfc8785

        return rfc8785.dumps(msgspec.json.decode(encoded))
    return encoded


def _may_hold_float(encoded: bytes) -> bool:
    """A quick test for long runs of integers. Without its digits, a float is a separator and then `.` or `e`."""
    rest = b"," + encoded.translate(_SEPARATORS_ALIKE, b"-0123456789")
    return b",." in rest or b",e" in rest


def _holds_float(encoded: bytes) -> bool:
    """The exact test, since text such as "$1,200.00" passes the quick ones."""
    floats: list[str] = []
    msgspec.json.Decoder(float_hook=floats.append).decode(encoded)
    return bool(floats)


def canonical(value: Json) -> str:
    return canonical_bytes(value).decode()


def hash_of(value: Json) -> str:
    """SHA-256 of the canonical form, in lower-case hex."""
    return hashlib.sha256(canonical_bytes(value)).hexdigest()


def digest_of(value: Json) -> str:
    """The hash as a manifest writes it."""
    return f"sha-256:{hash_of(value)}"


def is_well_formed(text: str) -> bool:
    """Whether text can be written as UTF-8, which a lone surrogate cannot."""
    return text.isascii() or not _SURROGATE.search(text)


def parse_json(text: str) -> Json:
    """Read JSON that came from outside, refusing what `plain` refuses and duplicate keys."""
    check_size(text)
    return parse_any_size(text)


def check_size(text: str) -> None:
    """Raises `JsonError` for JSON that is past the limits, without building any of it."""
    if len(text) > MAX_DOCUMENT_BYTES:
        raise too_large()
    check_values(text)


def check_values(text: str) -> None:
    # Prose has commas too. A text with more strings than are left out here has too many marks anyway.
    if len(text) > MAX_MARKS and _marks(text) > MAX_MARKS and _marks(_STRING.sub("", text, 2 * MAX_MARKS)) > MAX_MARKS:
        raise JsonError("document_too_large", f"it has over {MAX_MARKS:,} values")


def _marks(text: str) -> int:
    return sum(map(text.count, "[{,"))


def parse_any_size(text: str) -> Json:
    try:
        return plain(json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_duplicates))
    except JsonError:
        raise
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")  # The position is given apart.
        raise JsonError("invalid_json", f"not valid JSON: {cause}", (), (error.lineno, error.colno)) from None
    except RecursionError:
        raise _too_deep(()) from None
    except ValueError:
        raise JsonError("invalid_number", "a number has thousands of digits") from None


def plain(value: object, trail: Trail = ()) -> Json:
    """A copy of outside data as plain JSON values, with `1.0` as `1`; raises `JsonError` for anything else."""
    if isinstance(value, str):
        if not is_well_formed(value):
            raise JsonError("invalid_text", "text holds half of a surrogate pair", trail)
        return value
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return _plain_number(value, trail)
    if len(trail) >= MAX_NESTING:
        raise _too_deep(trail[:4])
    if isinstance(value, list | tuple):
        return [plain(item, (*trail, index)) for index, item in enumerate(value)]
    if isinstance(value, Mapping):
        give_way()
        return {_plain_key(key, trail): plain(item, (*trail, key)) for key, item in value.items()}
    raise JsonError("invalid_json", f"a {type(value).__name__} is not JSON data", trail)


def walk_json(data: Json) -> Iterator[Json]:
    """`data` and every value inside it, in document order."""
    stack = [data]
    while stack:
        yield (value := stack.pop())
        if isinstance(value, dict | list | tuple):
            stack += reversed(value.values() if isinstance(value, dict) else value)


def too_large(most: int = MAX_DOCUMENT_BYTES) -> JsonError:
    return JsonError("document_too_large", f"larger than the limit of {most // 2**20} MB")


def _too_deep(trail: Trail) -> JsonError:
    return JsonError("nesting_too_deep", f"nested deeper than the limit of {MAX_NESTING} levels", trail)


def _plain_number(number: int | float, trail: Trail) -> int | float:
    if abs(number) > MAX_INTEGER or math.isnan(number):
        raise JsonError("invalid_number", f"numbers must be finite and within ±{MAX_INTEGER}", trail)
    return int(number) if number == int(number) else number


def _plain_key(key: object, trail: Trail) -> str:
    if not isinstance(key, str) or not is_well_formed(key):
        raise JsonError("invalid_json", f"the key {key!r} is not well-formed text", trail)
    return key


def _without_duplicates(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    give_way()
    mapping: dict[str, Json] = {}
    for key, value in pairs:
        if key in mapping:
            raise JsonError("duplicate_key", f"the key {json.dumps(key)} appears twice in one object")
        mapping[key] = value
    return mapping
