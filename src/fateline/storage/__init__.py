"""Sessions, saves and profiles in SQLite or PostgreSQL."""

from fateline.sessions.errors import Conflict
from fateline.sessions.memory import MemoryStore
from fateline.sessions.ports import Persistence, ProfileRecord, ProfileStore, SaveRecord, SessionRecord, TurnRecord
from fateline.storage.archive import SqlArchive
from fateline.storage.errors import StorageError
from fateline.storage.store import SqlStore

__all__ = [
    "Conflict",
    "MemoryStore",
    "Persistence",
    "ProfileRecord",
    "ProfileStore",
    "SaveRecord",
    "SessionRecord",
    "SqlArchive",
    "SqlStore",
    "StorageError",
    "TurnRecord",
]
