import time
from types import SimpleNamespace

import pytest

from fateline.kinds.story.prover import budget


@pytest.fixture
def processor_time(monkeypatch):
    """Makes a proof's budget count processor time, so that a busy machine leaves no more undecided."""
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=time.process_time))


@pytest.fixture
def little_memory(monkeypatch):
    """Leaves a proof 4 MB of the least `--memory`, which a hard story fills quickly."""
    monkeypatch.setattr(budget, "_RESERVED_MEGABYTES", budget.LEAST_MEGABYTES - 4)
