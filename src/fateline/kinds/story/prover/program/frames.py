"""Turns the sketches of arcs into writes of slots, and keeps the temps that a thread or a choice comes back to."""

from collections import defaultdict
from collections.abc import Iterable

from fateline.kinds.story.prover.machine import Arc
from fateline.kinds.story.prover.program.expansion import Sketch, Threads, Values
from fateline.kinds.story.prover.program.storage import Storage
from fateline.kinds.story.prover.program.symbols import ZERO, Holder
from fateline.kinds.story.rules.terms import Term, get


class Frames:
    def __init__(self, storage: Storage, sketches: list[Sketch]) -> None:
        self._storage = storage
        self._copies = 0
        storage.declare_read()
        temps: dict[int | str, dict[str, None]] = defaultdict(dict)
        for sketch in sketches:
            for holder in (each for each in sketch.values if each.sort == "temp"):
                temps[holder.scope][holder.name] = None
        every_name = {name: None for names in temps.values() for name in names}
        for sketch in sketches:
            writes = sketch.arc.writes
            if sketch.cleared is not None:
                writes |= self._writes({Holder("temp", name, sketch.cleared): ZERO for name in temps[sketch.cleared]})
            for name in every_name if sketch.moved is not None else ():
                pairs = (storage.declare(Holder("temp", name, depth or 0)) for depth in (0, sketch.moved))
                writes |= {slot: get(source) for slot, source in zip(*pairs, strict=True)}
            writes |= self._writes(sketch.values)
        self._keep_for_threads(sketches)

    def written(self, arcs: Iterable[Arc]) -> list[str]:
        """The slots of temps that these arcs write."""
        holders = self._storage.holders
        names = dict.fromkeys(name for arc in arcs for name in arc.writes)
        return [name for name in names if name in holders and holders[name].sort == "temp"]

    def keep(self, slots: Iterable[str], depth: int, saves: Iterable[tuple[Arc, Values]]) -> dict[str, str]:
        """Copy those slots that lie in frames up to `depth`, each arc as they stood after some of its writes.

        Returns the name of each one's copy.
        """
        storage, self._copies = self._storage, self._copies + 1
        copies = {name: f"kept.{self._copies}.{name}" for name in slots if int(storage.holders[name].scope) <= depth}
        storage.slots |= {copy: storage.slots[name]._replace(is_copy=True) for name, copy in copies.items()}
        for arc, values in saves if copies else ():
            then = self._writes({holder: value for holder, value in values.items() if holder.sort == "temp"})
            arc.writes |= {copy: then.get(name) or get(name) for name, copy in copies.items()}
        return copies

    def _writes(self, values: Values) -> dict[str, Term]:
        return {name: term for each in values.items() for name, term in self._storage.writes(*each).items()}

    def _keep_for_threads(self, sketches: list[Sketch]) -> None:
        inside: dict[Threads, list[Sketch]] = defaultdict(list)
        for sketch in sketches:
            for length in range(len(sketch.threads)):
                inside[sketch.threads[: length + 1]].append(sketch)
        written = {threads: self.written(each.arc for each in own) for threads, own in inside.items()}
        for threads, own in inside.items():
            own = [each for each in own if each.threads == threads]
            forks = [(each.arc, each.forked) for each in own if each.forked is not None]
            copies = self.keep(written[threads], len(threads[-1][1]), forks)
            for sketch in (each for each in own if each.ends_thread):
                sketch.arc.writes |= {name: get(copy) for name, copy in copies.items()}
