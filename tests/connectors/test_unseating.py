"""An AI that loses its seat stops calling its model at once, whichever extension plays it."""

import threading
import time

import pytest

from fateline.host.minds import save_endpoint
from tests.agents.service import FakeService, Raw, event
from tests.connectors.support import FarTable
from tests.connectors.test_bundled import ANN
from tests.host.support import eventually, host_of

pytestmark = pytest.mark.anyio


@pytest.fixture
def model(home):
    """It thinks until its caller hangs up, which sets `hung_up`."""

    def thoughts():
        try:
            while not over.is_set():
                yield event({"content": "Hm. "})
                time.sleep(0.05)
        finally:
            service.hung_up.set()

    over = threading.Event()
    with FakeService(lambda _: Raw(200, thoughts(), {"content-type": "text/event-stream"})) as service:
        service.hung_up = threading.Event()
        save_endpoint(home.folder, "paid", {"url": service.url, "model": "small"}, None)
        yield service
        over.set()


async def has_halted(owner, run_id, model):
    run = await owner.reaches(run_id, "ended")
    await eventually(model.hung_up.is_set)
    assert (run["outcome"], len(model.asked)) == ("halted", 1)
    return run["message"]


@pytest.mark.parametrize(
    ("destination", "route", "message"),
    [
        ("native", "end_seat", "ended the player's seat"),
        ("native", "remove_member", "was removed"),
        ("native", "close_table", "was closed"),
        ("native", "delete_game", "The table was"),
        ("probe", "end_seat", "ended the player's seat"),
    ],
)
async def test_a_call_in_flight_ends_with_the_seat(home, harbour_file, model, destination, route, message):
    home.install()
    async with host_of(home, content=harbour_file) as owner:
        session = (await owner.service.deps.sessions.create_session("harbour", profile_id=ANN.id)).session_id
        table = (await owner.service.open_table(ANN, session)).table_id
        run_id = await owner.start(destination=destination, tableId=table, mind="paid")
        await eventually(lambda: model.asked)
        ai = (await owner.service.table(table)).members[1]
        await owner.service.perform(route, ANN, table=table, run=run_id, member=ai.id, session=session)
        assert message in await has_halted(owner, run_id, model)


async def test_so_does_that_of_a_player_from_elsewhere(home, far, model):
    table = FarTable(home, far)
    async with host_of(home) as owner:
        run_id = await owner.start(destination="far", mind="paid")
        await eventually(lambda: model.asked)
        table.ann.post(f"{table.path}/close")
        assert "was closed" in await has_halted(owner, run_id, model)
