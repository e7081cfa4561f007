"""What the manual has shown keeps working, unless the changelog announces the break. Nothing else is pinned."""

import importlib
import re
import typing

import pytest

import fateline
from fateline.authoring import build
from tests.support import harbour
from tests.surface import interfaces, promises
from tests.surface.__main__ import other_interfaces, python_names
from tests.surface.manual import Manual, read_pages, table_under
from tests.surface.promises import Subject, breaks, unannounced

PAGES = read_pages()
MANUAL = Manual(PAGES)
RECORDED = promises.recorded()


@pytest.fixture(scope="module")
def product():
    return python_names(MANUAL, RECORDED) | other_interfaces()


def broken_in_python():
    promised = {subject: facts for subject, facts in RECORDED.items() if subject.category == "python"}
    return {each.name for each in breaks(promised, python_names(MANUAL, RECORDED))}


@pytest.fixture(scope="module")
def newly_broken():
    """Gives the Python breaks that a test has made, apart from any that the changelog already has."""
    before = broken_in_python()
    return lambda: broken_in_python() - before


def test_every_recorded_promise_is_kept_or_its_break_announced(product):
    found = unannounced(breaks(RECORDED, product))
    assert not found, "\n".join([*map(str, found), promises.ADVICE])


def test_every_sort_of_promise_is_derived_from_the_manual(product):
    derived = MANUAL.promises(product)
    for category, name, fact in [
        ("python", "fateline.Game", "seed="),
        ("python", "fateline.Sessions", "clock="),
        ("python", "fateline.Sessions.get_scene", "locale="),
        ("python", "fateline.MoveResult", "undo_at"),
        ("python", "fateline.SessionError", "(a GameError)"),
        ("python", "fateline.storage.SessionRecord", "log_length"),
        ("command", "fateline check", "--timeout VALUE"),
        ("route", "POST /v1/tables/{table}/actions", "sceneSeq integer in the body"),
        ("client_frame", "play.connect", "lastSeq integer"),
        ("socket", "/v1/tables/{table}/realtime", "4409"),
        ("tool", "choose", "expectedRevision integer"),
        ("view", "simulation", "plan.forecast.cashCents integer"),
    ]:
        assert fact in derived[category, name]
    assert {each.category for each in derived} == {each.category for each in product}


def test_what_the_manual_does_not_show_is_not_promised(product):
    added = {Subject("command", "fateline frobnicate"): set(), Subject("route", "GET /v1/frobs"): set()}
    check = Subject("command", "fateline check")
    derived = MANUAL.promises(product | added | {check: {"--frob", "--json"}})
    assert derived.keys().isdisjoint(added)
    assert derived[check] == {"--json"}
    assert derived["python", "fateline.GameState"] == set()
    assert "join=" not in derived["python", "fateline.Sessions.submit_action"]


def test_a_promise_begins_when_the_manual_shows_it():
    check = Subject("command", "fateline check")
    manual = Manual(PAGES | {"checking.md": PAGES["checking.md"] + "\nTry `--frob`.\n"})
    assert manual.promises({check: {"--frob"}}) == {check: {"--frob"}}


@pytest.mark.parametrize(
    ("owner", "name", "replacement", "broken"),
    [
        (fateline.Game, "clone", None, "fateline.Game.clone"),
        (fateline.Game, "text", None, "fateline.Game.text"),
        (fateline, "Game", None, "fateline.Game"),
        (fateline.Game, "__init__", lambda self, document, dice=None: None, "fateline.Game(seed=)"),
        (fateline.Game, "__init__", lambda self, document, *, seed=None: None, "fateline.Game(seed=)"),
        (fateline.Game, "undo", lambda self, count: None, "fateline.Game.undo"),
        (fateline.Clock, "today", lambda self: None, "fateline.Clock"),
        (fateline.Clock, "now", lambda self, zone=None: None, "fateline.Clock.now"),
    ],
)
def test_a_real_break_is_found(monkeypatch, newly_broken, owner, name, replacement, broken):
    if replacement is None:
        monkeypatch.delattr(owner, name)
    else:
        monkeypatch.setattr(owner, name, replacement, raising=False)
    assert newly_broken() == {broken}


def test_an_addition_is_no_break(monkeypatch, newly_broken):
    monkeypatch.setattr(fateline.Game, "redo", lambda self, count: None, raising=False)
    monkeypatch.setattr(fateline.Game, "undo", lambda self, count=1: None)
    monkeypatch.setattr(fateline, "build", build, raising=False)
    monkeypatch.setattr(fateline, "__all__", [*fateline.__all__, "build"])
    assert newly_broken() == set()


def test_renaming_what_the_manual_does_not_show_is_no_break(monkeypatch, newly_broken):
    monkeypatch.setattr(fateline.Registry, "replaced", fateline.Registry.with_documents, raising=False)
    monkeypatch.delattr(fateline.Registry, "with_documents")
    monkeypatch.setattr(fateline, "to_wire", lambda anything: None)
    assert newly_broken() == set()


def test_a_flag_that_is_taken_away_is_a_break(monkeypatch):
    command = interfaces.root_command()
    promised = {each: facts for each, facts in RECORDED.items() if each.name == "fateline check"}
    before = set(breaks(promised, dict(interfaces.commands(command))))
    [timeout] = [each for each in command.commands["check"].params if "--timeout" in each.opts]
    monkeypatch.setattr(timeout, "opts", ["--seconds"])
    after = set(breaks(promised, dict(interfaces.commands(command))))
    assert [each.name for each in after - before] == ["fateline check --timeout"]


@pytest.mark.parametrize(
    ("facts", "broken"),
    [
        ({"(requires 1)", "name string", "size integer"}, []),
        ({"(requires 0)", "name string"}, []),
        ({"(requires 2)", "name string"}, ["PUT /v1/me"]),
        ({"(requires 1)", "name integer"}, ["PUT /v1/me name"]),
        ({"(requires 1)", "title string"}, ["PUT /v1/me name"]),
    ],
)
def test_a_field_may_be_added_but_not_changed_or_newly_required(facts, broken):
    route = Subject("route", "PUT /v1/me")
    assert [each.name for each in breaks({route: {"(requires 1)", "name string"}}, {route: facts})] == broken


@pytest.mark.parametrize(
    ("text", "is_let_through"),
    [
        (None, False),
        ("## 0.2\n### Breaking changes\n- `Game.clone()` is gone. Use `copy.copy`.", True),
        ("## Breaking changes\n### Python\n| `fateline.Game.clone` | Use `copy.copy` |", True),
        ("## Breaking changes\n- `Game.undo` is gone, and so is `clone`.", False),
        ("## Breaking changes\nNone.\n## Additions\n- `Game.clone` is faster.", False),
    ],
)
def test_a_break_passes_only_if_the_changelog_names_it_as_one(tmp_path, text, is_let_through):
    changelog = tmp_path / "CHANGELOG.md"
    if text is not None:
        changelog.write_text(text, encoding="utf-8")
    found = list(breaks({Subject("python", "fateline.Game.clone"): set()}, {}))
    assert len(found) == 1
    assert unannounced(found, changelog) == ([] if is_let_through else found)


@pytest.mark.parametrize("name", MANUAL.exports)
def test_a_module_exports_what_the_manual_lists(name):
    module = importlib.import_module(name)
    assert [each for each in MANUAL.exports[name] if each not in module.__all__ or not hasattr(module, each)] == []


def test_the_types_have_the_members_that_the_manual_gives_them():
    rows = table_under(PAGES["embedding.md"], "Types")
    assert len(rows) > 10
    registry = fateline.load_registry(harbour())
    for [name], _, members in rows:
        holders = (registry, registry.latest("harbour")) if name == "Registry" else (getattr(fateline, name),)
        for member in members:
            assert any(hasattr(holder, member) for holder in holders), f"{name}.{member}"


def test_the_manual_draws_the_tree_of_the_exported_exceptions():
    exported = {
        name: getattr(importlib.import_module(module), name)
        for module, names in MANUAL.exports.items()
        for name in names
    }
    errors = {name: each for name, each in exported.items() if isinstance(each, type) and issubclass(each, Exception)}
    path, drawn = ["FatelineError"], {}
    for indent, name in re.findall(r"^([│ ]*)[├└]── (\w+)", PAGES["embedding.md"], re.MULTILINE):
        path[len(indent) // 4 + 1 :] = [name]
        drawn[name] = path[-2]
    del errors["FatelineError"]
    assert drawn == {name: each.__bases__[0].__name__ for name, each in errors.items()}


def test_what_an_operation_returns_can_be_named():
    operations = [each for name, each in vars(fateline.Sessions).items() if not name.startswith("_")]
    assert len(operations) == 13
    for operation in operations:
        returned = typing.get_type_hints(operation)["return"]
        for each in (returned, *typing.get_args(returned)):
            assert not getattr(each, "__module__", "").startswith("fateline") or each.__name__ in fateline.__all__
