"""A guest's own account: what it uses, its recovery key, and erasing it."""

import secrets
from collections.abc import Sequence

from fateline.table.calls import Call
from fateline.table.guests import erase
from fateline.table.handlers.games import close_for_removal
from fateline.table.handlers.signing_in import end_sockets, grant_time
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Account, Done, RecoveryKey
from fateline.table.quotas import quota_of
from fateline.table.recovery_keys import key_from
from fateline.table.store.store import Reader, Writer
from fateline.table.tokens import digest_of


async def account(call: Call) -> Account:
    def work(reader: Reader) -> Account:
        me = call.principal
        if (usage := reader.guests.usage(me.id)) is None:
            raise refusal("guest_changed")
        return Account(me.person, reader.guests.key_salt(me.id) is not None, usage, quota_of(call.deps.limits))

    return await call.deps.store.read(work)


async def recovery_key(call: Call) -> RecoveryKey:
    """Replacing it ends every other way in, since any of them could have come by the old key, or show the new one."""
    guest_id, new_salt, secret = call.principal.id, secrets.token_bytes(16), call.deps.signing_key

    def work(writer: Writer) -> tuple[bytes, Sequence[str]]:
        _lock_guest(call, writer)
        if not call.body.replace and (salt := writer.guests.key_salt(guest_id)):
            return salt, ()
        writer.guests.replace_keys(guest_id, digest_of(key_from(secret, new_salt)), new_salt)
        if not call.body.replace:
            return new_salt, ()
        writer.guests.void_grants(guest_id, grant_time(call, writer))
        return new_salt, writer.guests.end_other_credentials(guest_id, own_digest)

    own_digest = call.credential.digest if call.credential else ""
    salt, ended = await call.deps.store.write(work)
    end_sockets(call, ended)
    return RecoveryKey(key_from(secret, salt))


async def erase_me(call: Call) -> Done:
    guest_id = call.principal.id

    def work(writer: Writer) -> Sequence[str]:
        _lock_guest(call, writer)
        digests = writer.guests.digests_of(guest_id)
        erase(writer, guest_id, call.deps.now())
        return digests

    for table in await call.deps.store.read(lambda reader: reader.tables_of(guest_id)):
        if table.owner.id == guest_id and len(table.members) > 1:
            await close_for_removal(call, table)
    end_sockets(call, await call.deps.store.write(work))
    call.deps.spawn(call.live_tables.poll())
    call.new_cookie = "" if call.cookie else None
    return Done()


def _lock_guest(call: Call, writer: Writer) -> None:
    writer.guests.lock()
    if writer.principal(call.principal.id) is None:
        raise refusal("guest_changed")
    if call.credential and writer.guests.credential(call.credential.digest) is None:
        raise refusal("unauthenticated")
