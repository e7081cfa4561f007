"""Tokens, invitation codes and grants. Only a digest of a token or a code is ever stored."""

import base64
import hashlib
import hmac
import secrets

import msgspec

from fateline.table.protocol.problems import refusal

COOKIE_SECONDS = 400 * 24 * 60 * 60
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


def derived_key(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, f"for {purpose}".encode(), "sha256")


def issue_grant(key: bytes, table_id: str, principal_id: str, now: float) -> str:
    claims = Claims(new_id(), _ISSUER, _AUDIENCE, table_id, principal_id, int(now), int(now) + _GRANT_SECONDS)
    return _signed(key, _encoded(msgspec.json.encode(claims)))


def read_grant(key: bytes, grant: str, table_id: str, now: float, grace: float) -> Claims:
    """Refuses a grant that is not this server's, or that expired more than `grace` seconds ago."""
    payload = grant.partition(".")[0]
    if not hmac.compare_digest(_signed(key, payload).encode(), grant.encode()):
        raise refusal("invalid_grant")
    claims = msgspec.json.decode(base64.urlsafe_b64decode(f"{payload}=="), type=Claims)
    is_meant = (claims.issuer, claims.audience, claims.table_id) == (_ISSUER, _AUDIENCE, table_id)
    if not (is_meant and claims.issued_at - _CLOCK_SKEW <= now < claims.expires_at + grace):
        raise refusal("invalid_grant")
    return claims


def issue_ticket(key: bytes, digest: str, nonce: str, now: float) -> str:
    """Shows, to whoever also has the nonce, that a browser holds the credential with this digest."""
    return _signed(derived_key(key, f"ticket {nonce}"), f"{digest}-{int(now) + _GRANT_SECONDS}")


def read_ticket(key: bytes, ticket: str, nonce: str, now: float) -> str | None:
    payload = ticket.partition(".")[0]
    if not hmac.compare_digest(_signed(derived_key(key, f"ticket {nonce}"), payload).encode(), ticket.encode()):
        return None
    digest, _, expires_at = payload.partition("-")
    return digest if now < int(expires_at) else None


def _signed(key: bytes, payload: str) -> str:
    return f"{payload}.{_encoded(hmac.digest(key, payload.encode(), 'sha256'))}"


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
