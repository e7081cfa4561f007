import pytest

import fateline
from fateline.sessions.memory import MemoryStore
from tests.support import engine_of, harbour


@pytest.fixture(params=["live", "stored", "uncached"])
def sessions(request):
    ports = {
        "live": {},
        "stored": {"persistence": MemoryStore()},
        "uncached": {"persistence": MemoryStore(), "cache_limit": 0},
    }
    return fateline.Sessions(engine_of(harbour()), **ports[request.param])
