"""A `Statement` does what SQLAlchemy does with the same statement."""

import pytest
from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    bindparam,
    exc,
    func,
    literal,
    select,
    text,
)

from fateline.storage.errors import code_of, is_duplicate
from fateline.storage.statements import Statement

things = Table(
    "things",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("name", Text),
    Column("is_good", Boolean),
    Column("weight", Double),
    Column("secret", LargeBinary),
)
THINGS = [
    {"id": 1, "name": 'Zoë\'s 100% \\ $1 %s ? :id "🐝"\n', "is_good": True, "weight": 0.1, "secret": b"\0\xff'"},
    {"id": 2, "name": "", "is_good": False, "weight": 1e300, "secret": b""},
    {"id": 3, "name": None, "is_good": None, "weight": None, "secret": None},
]
ADD = Statement(things.insert())
RENAME = Statement(things.update().where(things.c.id == bindparam("_id")))


@pytest.fixture
def database(store):
    store.database.write_blocking(things.create)
    assert store.database.write_blocking(lambda connection: ADD.run_each(connection, THINGS))
    return store.database


def stored(database):
    return database.read_blocking(lambda each: [*map(dict, each.execute(things.select().order_by("id")).mappings())])


def test_values_are_stored_as_they_are_given(database):
    assert stored(database) == THINGS


@pytest.mark.parametrize(
    ("query", "values"),
    [
        (things.select().order_by(things.c.id), {}),
        (things.select().where(things.c.name == bindparam("name")), {"name": THINGS[0]["name"]}),
        (select(things.c.is_good, literal("50%")).where(things.c.id > bindparam("n")).limit(1), {"n": 1}),
        (select(func.count()).where(things.c.id >= bindparam("n"), things.c.id <= bindparam("n")), {"n": 2}),
        (text("SELECT '5%', id FROM things WHERE id = :id"), {"id": 3}),
    ],
)
def test_a_query_gives_the_rows_that_sqlalchemy_gives(database, query, values):
    ours = database.read_blocking(lambda each: Statement(query).rows(each, values))
    assert ours
    assert repr(ours) == repr(database.read_blocking(lambda each: [*map(tuple, each.execute(query, values))]))


def test_an_update_sets_the_columns_that_it_is_given_and_says_what_it_changed(database):
    def work(connection):
        return [
            RENAME.run_each(connection, [{"_id": 1, "name": "a"}, {"_id": 2, "name": "b"}]),
            RENAME.run_each(connection, [{"_id": 3, "weight": 2.0}, {"_id": 4, "weight": 3.0}]),
            RENAME.run_each(connection, []),
            Statement(things.update().values(is_good=True)).run(connection),
        ]

    assert database.write_blocking(work) == [True, False, True, 3]
    assert [(row["name"], row["weight"]) for row in stored(database)] == [("a", 0.1), ("b", 1e300), (None, 2.0)]


@pytest.mark.parametrize("rows", [[{"id": 1}], [{"id": 7}, {"id": 1}]])
def test_a_failure_is_the_one_that_sqlalchemy_raises(database, rows):
    with pytest.raises(exc.IntegrityError) as ours:
        database.write_blocking(lambda connection: ADD.run_each(connection, rows))
    with pytest.raises(exc.IntegrityError) as theirs:
        database.write_blocking(lambda connection: connection.execute(things.insert(), rows))

    assert is_duplicate(ours.value)
    assert code_of(ours.value) == code_of(theirs.value)
    assert stored(database) == THINGS
