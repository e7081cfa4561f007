"""Notifications between processes. One may be lost, so each only speeds up what polling would find."""

import msgspec


class _Signal(msgspec.Struct, frozen=True, rename="camel", tag_field="signal"):
    pass


class TableChanged(_Signal, frozen=True, tag="moved"):
    """Sent by the transaction that changed the table."""

    table_id: str
    seq: int
    stamp: int


class PresenceReport(_Signal, frozen=True, tag="here"):
    """Who is connected to one process, and typing there. `asking` requests the other processes' reports."""

    table_id: str
    process: str
    present: tuple[str, ...]
    typing: tuple[str, ...]
    asking: bool


class SignedOut(_Signal, frozen=True, tag="signedOut"):
    digest: str


class TraceChanged(_Signal, frozen=True, tag="traced"):
    table_id: str
    turn_id: str


class Listening(_Signal, frozen=True, tag="listening"):
    """From the store itself: it has begun to listen, or begun again, so signals may have been missed."""


Signal = TableChanged | PresenceReport | SignedOut | TraceChanged | Listening
