"""How games came out of updates. Each position of a game counts twice: through an archive, and from a save."""

import re
from collections import Counter
from dataclasses import dataclass, field

VERDICTS = ("right", "pinned", "wrong")


@dataclass
class Tally:
    updates: int = 0
    edits: int = 0
    verdicts: Counter = field(default_factory=Counter)  # By heading, row and verdict.
    failures: dict = field(default_factory=dict)  # The first of each seed, in full.

    def count_update(self, edits):
        self.updates += 1
        self.edits += len(edits)

    def count(self, verdict, edits, case, reason=None):
        reason = reason and re.sub(r'"[^"]*"|\S*\d\S*', "_", reason)[:120]
        rows = [("games", "all"), ("case", case), ("reason", reason), *(("edit", each) for each in set(edits))]
        self.verdicts.update((heading, row, verdict) for heading, row in rows if row)

    def add(self, other):
        self.updates += other.updates
        self.edits += other.edits
        self.verdicts.update(other.verdicts)
        self.failures |= other.failures

    def of(self, verdict, heading="games", row="all"):
        return self.verdicts[heading, row, verdict]

    def summary(self):
        counts = ", ".join(f"{self.of(verdict):,} {verdict}" for verdict in VERDICTS)
        return f"{self.edits:,} edits in {self.updates:,} updates: {counts}"

    def report(self, shown, listed):
        """Some failures in full, the first line of more, and the tally."""
        failures = list(self.failures.values())
        lines = [*failures[:shown], *(each.partition("\n")[0] for each in failures[shown:listed])]
        for heading in ("edit", "reason", "case"):
            rows = {
                row: [self.of(each, heading, row) for each in VERDICTS] for h, row, _ in self.verdicts if h == heading
            }
            lines += ["", "".join(f"{each:>9}" for each in VERDICTS) + f"  by {heading}"]
            for row in sorted(rows, key=lambda row: (-rows[row][2], -rows[row][1], row))[:60]:
                lines.append("".join(f"{count:9,}" for count in rows[row]) + f"  {row}")
        return "\n".join([*lines, "", self.summary()])
