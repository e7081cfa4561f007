"""The form of `public.txt`: subjects, each with the facts that are promised of it."""

from pathlib import Path

FILE = Path(__file__).with_name("public.txt")
REQUIRED = " (required)"
_HEAD = """\
# Fateline's public surface. Once released, a line is never changed or removed.
# `python -m tests.surface` records additions.
# Python names are under `fateline.`, and a numbered argument may be given by position.
"""


def written(surface):
    blocks = ("".join([f"{subject}\n", *(f"    {fact}\n" for fact in facts)]) for subject, facts in surface.items())
    return f"{_HEAD}\n{''.join(blocks)}"


def recorded():
    surface = {}
    for line in FILE.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith(("#", " ")):
            facts = surface[line] = []
        elif line.startswith(" "):
            facts.append(line.strip())
    return surface


def compared(old, new):
    """What would break a user of `old`, and what is only added."""
    breaks = [f"{subject}: gone" for subject in old if subject not in new]
    additions = [subject for subject in new if subject not in old]
    for subject in (subject for subject in old if subject in new):
        gone = [fact for fact in old[subject] if fact not in new[subject]]
        came = [fact for fact in new[subject] if fact not in old[subject]]
        breaks += [f"{subject}: no longer {fact}" for fact in gone if not any(_relaxes(each, fact) for each in came)]
        breaks += [f"{subject}: now {fact}" for fact in came if fact.endswith(REQUIRED)]
        additions += [f"{subject}: {fact}" for fact in came if not fact.endswith(REQUIRED)]
    return breaks, additions


def _relaxes(new, old):
    """Whether something that was required has only become optional."""
    return old.endswith(REQUIRED) and new.partition(" = ")[0] == old.removesuffix(REQUIRED)


def report(breaks, additions):
    return "\n".join([*(f"BREAK  {each}" for each in breaks), *(f"added  {each}" for each in additions)])
