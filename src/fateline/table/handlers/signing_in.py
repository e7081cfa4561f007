"""Guests and their cookies, and signing a browser in by a handoff link or a recovery key."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from fateline.table.calls import Call
from fateline.table.guests import holds_anything, merge
from fateline.table.inputs import name_text
from fateline.table.naming import generated_name
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Done, Grant, Holder, Identity, SignInCheck
from fateline.table.recovery_keys import typed_key
from fateline.table.store.records import Credential, Principal
from fateline.table.store.signals import SignedOut
from fateline.table.store.store import Reader, Writer
from fateline.table.tokens import COOKIE_SECONDS, Claims, digest_of, issue_grant, new_id, new_token, read_grant

_MOST_COOKIES = 200
_RETRY_SECONDS = 1800
"""How long after a grant expires the attempt that spent it may be repeated. Spent grants are kept for longer."""


class Proved(NamedTuple):
    """Whose key or grant it is. `unspent` is a grant that signing in must spend."""

    guest: Principal
    unspent: Claims | None = None


async def create_guest(call: Call) -> Identity:
    is_program: bool = call.body.bearer
    if not is_program:
        _require_this_site(call, 'A program sends {"bearer": true}.')
        if call.cookie and call.credential:
            return Identity(call.principal.person, None)
    principal, token = Principal(new_id(), name_text(call.body.name or generated_name())), new_token()
    expires_at = None if is_program else call.deps.timing.time() + COOKIE_SECONDS

    def work(writer: Writer) -> None:
        writer.put_principal(principal)
        writer.put_credential(Credential(digest_of(token), principal, expires_at))

    await call.deps.store.write(work)
    call.new_cookie = None if is_program else token
    return Identity(principal.person, token if is_program else None)


async def grant(call: Call) -> Grant:
    call.check(call.table)
    if call.principal.table_id is not None:
        raise refusal("forbidden")
    table_id, now = call.table.table_id, await call.deps.store.read(lambda reader: grant_time(call, reader))
    issued = issue_grant(call.deps.signing_key, table_id, call.principal.id, now)
    return Grant(issued, f"/tables/{table_id}#grant={issued}")


def grant_time(call: Call, reader: Reader) -> int:
    """The second that a grant made now is dated, which is after those of the caller's void ones."""
    return max(int(call.deps.timing.time()), reader.guests.grants_void_until(call.principal.id) + 1)


async def check_sign_in(call: Call) -> SignInCheck:
    asked = call.body
    if (asked.key is None) == (asked.grant is None) or (asked.grant is None) != (asked.table_id is None):
        raise refusal("invalid_request", "Give key, or else tableId and grant.")
    prove = _by_grant(call) if asked.key is None else _by_key(call)

    def work(reader: Reader) -> SignInCheck:
        guest, current = reader.guests.holder(prove(reader).guest.id), _current_guest(call, reader)
        if guest is None:
            raise refusal("invalid_grant" if asked.key is None else "invalid_key")
        return SignInCheck(guest, current, current is not None and current.id != guest.id and holds_anything(current))

    return await call.deps.store.read(work)


async def handoff(call: Call) -> Identity:
    _require_this_site(call)
    return await _sign_in(call, _by_grant(call))


async def recover(call: Call) -> Identity:
    _require_this_site(call)
    return await _sign_in(call, _by_key(call))


async def logout(call: Call) -> Done:
    if credential := call.credential:
        end_sockets(call, await call.deps.store.write(lambda writer: writer.delete_credential(credential.digest)))
    call.new_cookie = "" if call.cookie else None
    return Done()


async def carry_over(call: Call, digest: str) -> None:
    """Make one guest of this browser's, and the one whose credential the same browser holds under another host name."""
    token, now = new_token(), call.deps.timing.time()

    def work(writer: Writer) -> tuple[str | None, Sequence[str]]:
        writer.guests.lock()
        other, current = writer.guests.credential(digest), _current_guest(call, writer)
        if other is None:
            return None, ()
        if current is None or call.cookie is None:
            _put_cookie(writer, token, other.principal, now)
            writer.guests.link_credential(digest, digest_of(token))
            return token, ()
        writer.guests.link_credential(digest, digest_of(call.cookie))
        if current.id == other.principal.id:
            return None, ()
        here = Principal(current.id, current.name)
        old, new = (other.principal, here) if holds_anything(current) else (here, other.principal)
        return None, _merge(call, writer, old.id, new)

    call.new_cookie, replaced = await call.deps.store.write(work)
    end_sockets(call, replaced)


def end_sockets(call: Call, digests: Collection[str]) -> None:
    """Close, on every process, the sockets of credentials that have ended or now belong to another guest."""
    call.live_tables.signed_out(digests)
    for digest in digests:
        call.deps.signal(SignedOut(digest))


async def _sign_in(call: Call, prove: Callable[[Reader], Proved]) -> Identity:
    choice, token, now = call.body.existing, new_token(), call.deps.timing.time()

    def work(writer: Writer) -> tuple[Principal, bool, Sequence[str]]:
        writer.guests.lock()
        (guest, unspent), current = prove(writer), _current_guest(call, writer)
        if unspent:
            attempt = call.body.attempt
            writer.guests.spend_grant(unspent.id, unspent.expires_at, digest_of(attempt) if attempt else "")
        replaced: Sequence[str] = ()
        if current is not None and call.cookie is not None:
            if current.id == guest.id:
                return guest, False, ()
            if call.believed_guest not in (None, current.id):
                raise refusal("guest_changed")
            if choice == "merge":  # The cookie stays as it is, so a lost reply loses nothing.
                return guest, False, _merge(call, writer, current.id, guest)
            if choice is None and holds_anything(current):
                raise refusal("choice_needed")
            replaced = writer.delete_credential(digest_of(call.cookie))
        _put_cookie(writer, token, guest, now)
        return guest, True, replaced

    guest, is_new, replaced = await call.deps.store.write(work)
    end_sockets(call, replaced)
    call.new_cookie = token if is_new else None
    return Identity(guest.person, None)


def _merge(call: Call, writer: Writer, old_id: str, new: Principal) -> Sequence[str]:
    digests = writer.guests.digests_of(old_id)
    merge(writer, old_id, new, call.deps.now())
    return digests


def _put_cookie(writer: Writer, token: str, guest: Principal, now: float) -> None:
    writer.guests.keep_newest_cookies(guest.id, _MOST_COOKIES - 1)
    writer.put_credential(Credential(digest_of(token), guest, now + COOKIE_SECONDS))


def _current_guest(call: Call, reader: Reader) -> Holder | None:
    """Read again, since another tab may have signed in while this request waited."""
    credential = reader.guests.credential(call.credential.digest) if call.cookie and call.credential else None
    return reader.guests.holder(credential.principal.id) if credential else None


def _by_key(call: Call) -> Callable[[Reader], Proved]:
    digest = digest_of(typed_key(call.body.key))

    def prove(reader: Reader) -> Proved:
        if (guest := reader.principal(reader.guests.key_owner(digest) or "")) is None:
            raise refusal("invalid_key")
        return Proved(guest)

    return prove


def _by_grant(call: Call) -> Callable[[Reader], Proved]:
    asked, now = call.body, call.deps.timing.time()
    claims = read_grant(call.deps.signing_key, asked.grant, asked.table_id, now, _RETRY_SECONDS)

    def prove(reader: Reader) -> Proved:
        table, guest = reader.table(claims.table_id), reader.principal(claims.principal_id)
        spent_by = reader.guests.grant_attempt(claims.id)
        is_good = (
            now < claims.expires_at if spent_by is None else asked.attempt and digest_of(asked.attempt) == spent_by
        )
        if not is_good or table is None or guest is None or table.member(guest.id) is None:
            raise refusal("invalid_grant")
        if claims.issued_at <= reader.guests.grants_void_until(guest.id):
            raise refusal("invalid_grant")
        return Proved(guest, claims if spent_by is None else None)

    return prove


def _require_this_site(call: Call, advice: str = "") -> None:
    if not call.is_from_this_site:
        raise refusal("foreign_origin", advice)
