"""Guests, cookies, and the handoff to another browser."""

import random

from fateline.table.calls import Call
from fateline.table.inputs import name_text
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Done, Grant, Identity
from fateline.table.store.records import Credential, Principal
from fateline.table.store.signals import SignedOut
from fateline.table.store.store import DuplicateKey, Writer
from fateline.table.tokens import COOKIE_SECONDS, digest_of, issue_grant, new_id, new_token, read_grant

LISTED_TABLES = 100
_RENEWAL_SECONDS = 60
_COLOURS = ("Amber", "Copper", "Hazel", "Indigo", "Ivory", "Jade", "Olive", "Russet", "Saffron", "Silver", "Slate")
_CREATURES = ("Badger", "Curlew", "Finch", "Hare", "Heron", "Kestrel", "Lark", "Marten", "Otter", "Plover", "Wren")


async def create_guest(call: Call) -> Identity:
    is_program: bool = call.body.bearer
    if not is_program:
        _require_this_site(call, 'A program sends {"bearer": true}.')
        if call.cookie and call.credential:
            await renew_cookie(call)
            return Identity(call.principal.person, None)
    name = call.body.name or f"{random.choice(_COLOURS)} {random.choice(_CREATURES)}"
    principal, token = Principal(new_id(), name_text(name)), new_token()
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
    table_id = call.table.table_id
    issued = issue_grant(call.deps.signing_key, table_id, call.principal.id, call.deps.timing.time())
    return Grant(issued, f"/tables/{table_id}#grant={issued}")


async def handoff(call: Call) -> Identity:
    _require_this_site(call)
    now, token = call.deps.timing.time(), new_token()
    claims = read_grant(call.deps.signing_key, call.body.grant, call.body.table_id, now)

    def work(writer: Writer) -> Principal:
        table, principal = writer.table(claims.table_id), writer.principal(claims.principal_id)
        if table is None or principal is None or table.member(principal.id) is None:
            raise refusal("invalid_grant")
        writer.spend_grant(claims.id, claims.expires_at)
        writer.put_credential(Credential(digest_of(token), principal, now + COOKIE_SECONDS))
        return principal

    try:
        principal = await call.deps.store.write(work)
    except DuplicateKey:
        raise refusal("invalid_grant") from None
    call.new_cookie = token
    return Identity(principal.person, None)


async def logout(call: Call) -> Done:
    if credential := call.credential:
        await call.deps.store.write(lambda writer: writer.delete_credential(credential.digest))
        call.live_tables.signed_out({credential.digest})
        call.deps.signal(SignedOut(credential.digest))
    call.new_cookie = "" if call.cookie else None
    return Done()


async def renew_cookie(call: Call) -> None:
    credential, expires_at = call.credential, call.deps.timing.time() + COOKIE_SECONDS
    if call.cookie and credential and credential.expires_at and expires_at - credential.expires_at > _RENEWAL_SECONDS:
        await call.deps.store.write(lambda writer: writer.renew_credential(credential.digest, expires_at))
        call.new_cookie = call.cookie


def _require_this_site(call: Call, advice: str = "") -> None:
    if not call.is_from_this_site:
        raise refusal("foreign_origin", advice)
