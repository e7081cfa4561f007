"""Tokens, invitation codes and grants. Only a digest of a token or a code is ever stored."""

import base64
import hashlib
import hmac
import secrets

import msgspec

from fateline.table.protocol.problems import refusal

COOKIE_SECONDS = 7 * 24 * 60 * 60
_GRANT_SECONDS, _CLOCK_SKEW = 120, 30
_ISSUER, _AUDIENCE = "fateline-lobby", "fateline-play"


class Claims(msgspec.Struct, frozen=True, array_like=True):
    id: str
    issuer: str
    audience: str
    table_id: str
    principal_id: str
    issued_at: int
    expires_at: int


def new_id() -> str:
    return secrets.token_hex(12)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue_grant(key: bytes, table_id: str, principal_id: str, now: float) -> str:
    claims = Claims(new_id(), _ISSUER, _AUDIENCE, table_id, principal_id, int(now), int(now) + _GRANT_SECONDS)
    return _signed(key, _encoded(msgspec.json.encode(claims)))


def read_grant(key: bytes, grant: str, table_id: str, now: float) -> Claims:
    payload = grant.partition(".")[0]
    if not hmac.compare_digest(_signed(key, payload).encode(), grant.encode()):
        raise refusal("invalid_grant")
    claims = msgspec.json.decode(base64.urlsafe_b64decode(f"{payload}=="), type=Claims)
    is_meant = (claims.issuer, claims.audience, claims.table_id) == (_ISSUER, _AUDIENCE, table_id)
    if not (is_meant and claims.issued_at - _CLOCK_SKEW <= now < claims.expires_at):
        raise refusal("invalid_grant")
    return claims


def _signed(key: bytes, payload: str) -> str:
    return f"{payload}.{_encoded(hmac.digest(key, payload.encode(), 'sha256'))}"


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
