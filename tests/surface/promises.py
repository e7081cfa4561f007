"""What is promised, the file that records it, and the comparison that finds breaks.

A subject is something that a user calls, such as a function, a command or a route. Its facts are what may be relied on:
a member, argument, flag or field, or in brackets a property of the subject itself.
"""

import re
from pathlib import Path
from typing import NamedTuple

from tests.support import ROOT

FILE = Path(__file__).with_name("public.txt")
CHANGELOG = ROOT / "CHANGELOG.md"
ADVICE = 'Put it back, or name it in backticks under "Breaking changes" in CHANGELOG.md, with the upgrade step.'
_HEAD = """\
# What the manual has shown, derived from docs/ by `python -m tests.surface`. Do not edit it by hand.
# `x=` is an argument, `at 2` is its position, and `(requires 2)` counts what a user must supply.
"""
_REQUIRES = re.compile(r"\(requires (\d+)\)")


class Subject(NamedTuple):
    category: str
    name: str


class Break(NamedTuple):
    name: str
    """What the changelog has to call it."""
    problem: str

    def __str__(self):
        return f"`{self.name}` {self.problem}"


def requires(count):
    return f"(requires {count})"


def write(promises):
    lines = []
    for (category, name), facts in promises.items():
        implied = {fact.partition(" at ")[0] for fact in facts if " at " in fact}
        lines.append(f"{category} {name}: {', '.join(sorted(facts - implied))}".strip())
    FILE.write_text(_HEAD + "".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")


def recorded():
    lines = re.findall(r"^(\w+) (.+?):(?: (.*))?$", FILE.read_text(encoding="utf-8"), re.MULTILINE)
    return {Subject(category, name): set(filter(None, facts.split(", "))) for category, name, facts in lines}


def breaks(promises, product):
    """The promises that the product no longer keeps. Whatever else it has is ignored."""
    gone = [subject for subject in promises if subject not in product]
    for subject, facts in promises.items():
        if subject in product:
            yield from dict.fromkeys(filter(None, (_broken(subject, fact, product[subject]) for fact in sorted(facts))))
        elif not any(subject.name.startswith((f"{owner.name}.", f"{owner.name} ")) for owner in gone):
            yield Break(subject.name, "is gone")


def _broken(subject, fact, facts_now):
    if before := _REQUIRES.fullmatch(fact):
        now = max((int(found[1]) for found in map(_REQUIRES.fullmatch, facts_now) if found), default=0)
        return Break(subject.name, f"now requires {now}, up from {before[1]}") if now > int(before[1]) else None
    if fact in facts_now:
        return None
    if fact.startswith("("):
        return Break(subject.name, f"is no longer {fact.strip('()')}")
    part = fact.split()[0]
    if subject.category == "python":
        return Break(subject.name + (f"({part})" if part.endswith("=") else f".{part}"), "is gone or has changed")
    return Break(f"{subject.name} {part}", "is gone or has changed")


def unannounced(found, changelog=CHANGELOG):
    """The breaks that no section headed "Breaking changes" names in backticks."""
    text = changelog.read_text(encoding="utf-8") if changelog.exists() else ""
    named, level = set(), None
    for line in text.splitlines():
        if heading := re.match(r"(#+) +(.*)", line):
            if level is None or len(heading[1]) <= level:
                level = len(heading[1]) if heading[2].strip().lower() == "breaking changes" else None
        elif level is not None:
            named.update(map(_words, re.findall(r"`([^`]+)`", line)))
    return [each for each in found if _words(each.name) not in named]


def _words(name):
    """Punctuation and a leading `fateline` do not matter, so `Game.clone()` names `fateline.Game.clone`."""
    return tuple(re.findall(r"\w+", name.removeprefix("fateline")))
