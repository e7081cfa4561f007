"""The public Python names, read from the source so that every version of Python describes them alike."""

import ast
import importlib
import importlib.util
import re
from functools import cache
from pathlib import Path

from tests.surface.snapshot import REQUIRED

MODULES = [
    "fateline",
    *(f"fateline.{name}" for name in ("authoring", "storage", "observability", "testing", "gym", "extensions")),
]
MADE_BY_FATELINE = {
    *("Action", "ActionResult", "Catalog", "GameState", "MoveResult", "Outcome", "Passage", "PlayerView", "Registry"),
    *("SaveSummary", "Scene", "SessionHandle", "ContentError", "GameError", "SessionError", "storage.StorageError"),
    *("observability.Event", "observability.Record", "testing.ContractError", "testing.DeterminismError"),
}
"""Classes whose constructors are not promised."""
_OF_CONTENT = "campaigns epoch texts locales"
_OF_ARCHIVES = f"{_OF_CONTENT} latest offered_to assignments"
INTERNAL = {
    "ActionResult": "texts said told",
    "Archive": _OF_ARCHIVES,
    "Engine": "content ids campaign",
    "Engine.create_game": "version profile_data game_id",
    "Engine.save": "replay_compatible",
    "GameState": "game_id kind_id campaign_id campaign_version seed status kind_state log format_version",
    "Registry": f"{_OF_CONTENT} experiments translations of epochs offers locate with_documents",
    "SessionError": "args",
    "Sessions.submit_action": "join",
    "extensions.Registry": "get",
    "extensions.Registry.register": "call",
    "storage.SqlArchive": f"{_OF_ARCHIVES} host history",
    "storage.SqlStore": "database",
    "storage.StorageError": "args",
}
"""Members and arguments that lack an underscore only because another layer uses them. They are not promised."""
ONLY = {"Campaign": "version digest", "Loaded": "state", "Finding": "code path message file line column"}
"""All that is promised of these classes, which are not exported but are handed out."""
_SPECIAL = {"__call__", "__enter__", "__exit__", "__aenter__", "__aexit__"}


def names():
    """Each exported name, and then each class that is not exported but is named by a promised result or field."""
    exported = {
        f"{module}.{name}".removeprefix("fateline."): definition(module, name)
        for module in MODULES
        for name in sorted(importlib.import_module(module).__all__)
    }
    queue = [*exported.items(), ("Finding", definition("fateline.core.findings", "Finding"))]
    seen = {node for _, node in exported.values()}
    for title, (module, node) in queue:
        for subject, facts in _described(title, module, node, is_exported=title in exported):
            yield subject, facts
            handed_out = " ".join(fact for fact in facts if fact.startswith((".", "->")))
            for name in re.findall(r"\b[A-Z]\w+", handed_out):
                homes = (home for home, _ in _lineage(module, node))
                found = next(filter(None, (definition(home, name) for home in homes)), None)
                if found and isinstance(found[1], ast.ClassDef) and found[1] not in seen:
                    seen.add(found[1])
                    queue.append((name, found))


def _described(title, module, node, is_exported):
    if isinstance(node, ast.ClassDef):
        yield from _class(title, [each for _, each in _lineage(module, node)], is_exported)
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        yield f"alias {title}", [ast.unparse(node.value)]
    else:
        yield f"def {title}", _signature(node)


@cache
def _tree(module):
    return ast.parse(Path(importlib.util.find_spec(module).origin).read_bytes())


def definition(module, name):
    """The module that defines a name, and the statement that does. None for a name that is not Fateline's."""
    for node in _tree(module).body:
        if _defined_by(node) == name:
            return module, node
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("fateline"):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return definition(node.module, alias.name)
    return None


def _defined_by(node):
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return getattr(node, "name", None)


def _lineage(module, node):
    """Fateline's own classes among its ancestors, the oldest first, and then itself."""
    for base in getattr(node, "bases", ()):
        if found := definition(module, ast.unparse(base).partition("[")[0]):
            yield from _lineage(*found)
    yield module, node


def _class(title, lineage, is_exported):
    own = {each.name for each in lineage}
    bases = [name for each in lineage for base in each.bases if (name := ast.unparse(base)) not in own]
    members = {_defined_by(member): member for each in lineage for member in each.body if _defined_by(member)}
    constructor = members.get("__init__")
    shown = {name: member for name, member in (_attributes(lineage) | members).items() if _is_promised(title, name)}
    methods = {name: member for name, member in shown.items() if _is_method(member)}
    # Whoever implements a protocol must supply all of it, so anything new there is a break.
    is_port = is_exported and "Protocol" in bases
    mark = REQUIRED * is_port
    facts = [f"is {name}" for name in bases if name.endswith(("Error", "Exception", "Protocol")) or "Env" in name]
    facts += [f"is {each.name}" for each in lineage[:-1] if each.name.endswith("Error")]
    facts += [_field(name, member) + mark for name, member in shown.items() if name not in methods]
    facts += [f".{name}(){mark}" for name in methods if is_port]
    if is_exported and not is_port and title not in MADE_BY_FATELINE:
        facts += _signature(constructor, is_bound=True)[:-1] if constructor else _record_arguments(lineage)
    yield f"{'class' if is_exported else 'unexported class'} {title}", facts
    for name, method in methods.items():
        signature = _signature(method, is_bound="staticmethod" not in map(ast.unparse, method.decorator_list))
        facts = [fact for fact in signature if _is_promised(f"{title}.{name}", fact.partition(":")[0])]
        yield f"def {title}.{name}", [fact.removesuffix(mark) + mark for fact in facts[:-1]] + facts[-1:]


def _is_promised(owner, name):
    if owner in ONLY:
        return name in ONLY[owner].split()
    return (not name.startswith("_") or name in _SPECIAL) and name not in INTERNAL.get(owner, "").split()


def _attributes(lineage):
    """What methods set on `self`."""
    return {
        node.attr: node
        for each in lineage
        for node in ast.walk(each)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
    }


def _is_method(node):
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    return is_function and not any(ast.unparse(each).endswith("property") for each in node.decorator_list)


def _field(name, node):
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    return f".{name}: {_text(annotation)}" if annotation else f".{name}"


def _record_arguments(lineage):
    """The constructor that a struct or a dataclass makes of its fields."""
    options = [keyword for each in lineage for keyword in each.keywords]
    options += [
        keyword for each in lineage for call in each.decorator_list for keyword in getattr(call, "keywords", ())
    ]
    is_named = any(keyword.arg == "kw_only" for keyword in options)
    fields = [
        node
        for each in lineage
        for node in each.body
        if isinstance(node, ast.AnnAssign) and "ClassVar" not in ast.unparse(node.annotation)
    ]
    return [
        _argument("" if is_named else f"{position}. ", node.target.id, None, node.value)
        for position, node in enumerate(fields, 1)
    ]


def _signature(node, is_bound=False):
    given = node.args
    ordered = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(ordered) - len(given.defaults)) + given.defaults
    pairs = list(zip(ordered, defaults, strict=True))[is_bound:]
    facts = [_argument(f"{n}. ", each.arg, each.annotation, default) for n, (each, default) in enumerate(pairs, 1)]
    named = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    facts += [_argument("", each.arg, each.annotation, default) for each, default in named]
    facts += [stars + ast.unparse(each) for stars, each in (("*", given.vararg), ("**", given.kwarg)) if each]
    return [*facts, f"-> {'awaitable ' if isinstance(node, ast.AsyncFunctionDef) else ''}{_text(node.returns)}"]


def _argument(position, name, annotation, default):
    typed = f"{name}: {_text(annotation)}" if annotation else name
    return position + typed + (REQUIRED if default is None else f" = {ast.unparse(default)}")


def _text(annotation):
    is_quoted = isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)
    return annotation.value if is_quoted else ast.unparse(annotation)
