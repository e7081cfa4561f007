"""Guests who have a cookie, as a browser does, and a server on each database for them to visit."""

import pytest

from tests.server.local import id_of, running
from tests.server.process import Guest

DAY = 24 * 60 * 60


class Visitor(Guest):
    def __init__(self, local, name=None):
        self.url, self.http = local.url, local.browser()
        self.id = self.post("/guests", **({"name": name} if name else {}))["me"]["id"]

    @property
    def me(self):
        return self.get("/me")["me"]

    def credentials(self):
        return {"Cookie": "; ".join(map("=".join, self.http.cookies.items())), "Origin": self.url}


@pytest.fixture(scope="module", name="local", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def on_each_database(request, engine, tmp_path_factory):
    is_file = request.param == "sqlite"
    url = (
        tmp_path_factory.mktemp("play") / "games.db" if is_file else request.getfixturevalue("postgres").new_database()
    )
    with running(engine, url) as started:
        yield started


def played(guest, *actions, game="harbour"):
    table = guest.open(game)
    for action in actions:
        guest.act(table, action)
    return table


def switch(guest, table, how, **body):
    return guest.post(f"{table}/{how}", sceneSeq=guest.snapshot(table)["sceneSeq"], **body)


def link_to(guest, table):
    return {"tableId": id_of(table), "grant": guest.post(f"{table}/grants")["grant"]}


def key_of(guest, **body):
    return guest.post("/me/recovery-key", **body)["key"]


def games_of(guest):
    return guest.get("/sessions")["games"]


def count(local, table, where="1 = 1"):
    query = f"SELECT count(*) FROM fateline_{table} WHERE {where}"
    return local.store.database.read_blocking(lambda connection: connection.exec_driver_sql(query).scalar())
