"""Reports findings in this kind's form: `path` is the offending id, key or field, and `trail` is where it is."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from fateline.core.canonical import Json, Trail
from fateline.core.findings import Report, quoted
from fateline.kinds.simulation.rules.document import COLLECTIONS


class Checker:
    """`ids` come from the raw content, so that one malformed entry does not make every reference to it dangle."""

    def __init__(self, content: Mapping[str, Json], strings: Mapping[str, str], report: Report) -> None:
        self.content = content
        self.strings = strings
        self.report = report
        self.ids = {name: {id_ for id_, _ in self.entry_ids(name)} for name in COLLECTIONS}

    def entries(self, collection: str) -> list[Json]:
        entries = self.content.get(collection)
        return entries if isinstance(entries, list) else []

    def entry_ids(self, collection: str) -> list[tuple[str, int]]:
        found = [(entry.get("id"), n) for n, entry in enumerate(self.entries(collection)) if isinstance(entry, dict)]
        return [(id_, index) for id_, index in found if isinstance(id_, str)]

    def error(self, code: str, subject: str, trail: Trail, message: str) -> None:
        self.report.error(code, trail, message)
        self._about(subject)

    def warn(self, code: str, subject: str, trail: Trail, message: str) -> None:
        self.report.warn(code, trail, message)
        self._about(subject)

    def _about(self, subject: str) -> None:
        if subject:
            self.report.findings[-1] = replace(self.report.findings[-1], path=subject)

    def invalid(self, trail: Trail, message: str) -> None:
        self.report.error("invalid_content", trail, message)

    def absent(self, what: str, name: str, known: Collection[str]) -> str:
        return f"no {what} {quoted(name)}.{self.report.suggest(name, known)}"

    def one_of(self, code: str, name: str, trail: Trail, what: str, known: Collection[str]) -> bool:
        if name not in known:
            self.error(code, name, trail, self.absent(what, name, known))
        return name in known

    def reference(self, name: str, collection: str, trail: Trail) -> None:
        self.one_of("dangling_reference", name, trail, COLLECTIONS[collection], self.ids[collection])

    def text(self, key: str, trail: Trail, *, required: bool = True) -> None:
        if key not in self.strings:
            report = self.error if required else self.warn
            report("missing_string_key", key, trail, self.absent("text for the key", key, self.strings))

    def unique(self, what: str, named: list[tuple[str, Trail]], taken: Collection[str] = ()) -> None:
        seen = set(taken)
        for name, trail in named:
            if name in seen:
                self.error("duplicate_id", name, trail, f"another {what} is already called {quoted(name)}.")
            seen.add(name)
