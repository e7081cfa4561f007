"""Describes the Python names that some modules export, with all their members and arguments."""

import importlib
import inspect
import re
import typing
from contextlib import suppress

from tests.surface.promises import Subject, requires

_CONTEXT_MANAGERS = {"__enter__": "(a context manager)", "__aenter__": "(an async context manager)"}


def described(modules, ports):
    for module in modules:
        with suppress(ModuleNotFoundError):
            exports = _exports(module)
            yield Subject("python", module), set()
            for name, value in exports.items():
                yield from _described(f"{module}.{name}", value, name in ports)


def needed_to_implement(exports, ports):
    """The subjects that whoever implements a port depends on: the port, its methods and the records that they pass."""
    subjects = set()
    for module in exports:
        values = _exports(module)
        for port in ports & values.keys():
            methods = _methods(values[port])
            annotations = re.findall(r"\w+", " ".join(str(inspect.signature(each)) for each in methods.values()))
            names = [port, *(f"{port}.{method}" for method in methods), *(values.keys() & annotations)]
            subjects.update(Subject("python", f"{module}.{name}") for name in names)
    return subjects


def _exports(module):
    loaded = importlib.import_module(module)
    return {name: getattr(loaded, name) for name in loaded.__all__ if hasattr(loaded, name)}


def _described(name, value, is_port):
    if not inspect.isclass(value):
        yield Subject("python", name), _call(value) if inspect.isfunction(value) else set()
        return
    methods = _methods(value)
    facts = _members(value) - methods.keys()
    facts |= {f"(a {base.__name__})" for base in value.__mro__[1:] if base.__name__.endswith("Error")}
    facts |= {fact for method, fact in _CONTEXT_MANAGERS.items() if hasattr(value, method)}
    yield Subject("python", name), facts | ({requires(len(methods))} if is_port else _constructor(value))
    for method, function in methods.items():
        call = _call(function, skip=int(inspect.isfunction(inspect.getattr_static(value, method))))
        if is_port:  # Fateline makes these calls, so even a new optional argument breaks an implementation.
            call |= {f"(called with {len(inspect.signature(function).parameters) - 1})"}
        yield Subject("python", f"{name}.{method}"), call


def _own_bases(cls):
    return [base for base in cls.__mro__ if base.__module__.startswith("fateline")]


def _methods(cls):
    names = {name for base in _own_bases(cls) for name in vars(base) if not name.startswith("_")}
    found = {name: getattr(cls, name) for name in names}
    return {name: each for name, each in found.items() if inspect.isfunction(each) or inspect.ismethod(each)}


def _members(cls):
    names = set()
    for base in _own_bases(cls):
        names.update(vars(base), inspect.get_annotations(base))
        for function in filter(inspect.isfunction, vars(base).values()):
            with suppress(OSError):  # A generated method has no source.
                names.update(re.findall(r"\bself\.(\w+)", inspect.getsource(function)))
    return {name for name in names if not name.startswith("_")}


def _constructor(cls):
    with suppress(ValueError):  # It is a built-in one.
        return _arguments(inspect.signature(cls).parameters.values())
    return set()


def _call(function, skip=0):
    signature = inspect.signature(function)
    facts = _arguments(list(signature.parameters.values())[skip:])
    facts.add("(async)" if inspect.iscoroutinefunction(function) else "(sync)")
    for result in (signature.return_annotation, *typing.get_args(signature.return_annotation)):
        if inspect.isclass(result) and not _is_exported(result):
            facts |= _members(result)  # Such a class has no public name, so its members belong to the call.
    return facts


def _is_exported(cls):
    packages = ("fateline", ".".join(cls.__module__.split(".")[:2]))
    return any(cls.__name__ in getattr(importlib.import_module(each), "__all__", ()) for each in packages)


def _arguments(parameters):
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    facts = {requires(sum(each.default is each.empty for each in named))}
    facts |= {f"{each.name}=" for each in named}
    return facts | {f"{each.name}= at {n}" for n, each in enumerate(named, 1) if each.kind != each.KEYWORD_ONLY}
