"""The names that could be written at a place in a story, the likeliest first."""

from collections.abc import Iterator

from fateline.desk.language import Symbol
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.scopes import Constant, Item, Spot, Variable
from fateline.kinds.story.ink_editor.story import Story

_NOUNS = {
    "divert": ("label", "stitch", "knot", "parameter", "temp", "variable", "constant"),
    "target": ("label", "stitch", "knot", "function"),
    "assign": ("parameter", "temp", "variable", "list"),
    "stat": ("variable", "list"),
    "call": ("function", "external function", "list"),
    "value": ("parameter", "temp", "variable", "list", "constant", "list item", "label", "stitch", "knot"),
    "member": ("list item", "parameter", "temp", "variable", "list", "constant", "label", "stitch", "knot"),
    "ending_named": ("ending", "stitch", "knot"),
    "present": (
        "parameter",
        "temp",
        "variable",
        "list",
        "list item",
        "label",
        "stitch",
        "knot",
        "ending",
        "achievement",
    ),
}


def candidates(story: Story, role: str, flow: ast.Flow) -> dict[str, Symbol]:
    """Each by the shortest path that means it there."""
    nouns = _NOUNS.get(role, ())
    holders = set(_divert_holders(story)) if role == "divert" else None
    found = []
    for key, symbol in story.symbols.items():
        is_variable = isinstance(key, Variable | Constant)
        if symbol.noun in nouns and (holders is None or not is_variable or symbol in holders):
            whole = key.path if isinstance(key, Spot) else key.id if isinstance(key, Item) else symbol.name
            steps = (*whole.split(".")[:-1], symbol.name)
            paths = (steps[start:] for start in reversed(range(len(steps))))
            if path := next((each for each in paths if story.meant(role, each, flow)[-1] is symbol), None):
                is_far = isinstance(key, Spot) and key.flow is not flow
                found.append(((path != steps[-1:], nouns.index(symbol.noun), is_far), ".".join(path), symbol))
    return {text: symbol for _, text, symbol in sorted(found, key=lambda each: each[0])}


def candidates_after(story: Story, role: str, path: tuple[str, ...], flow: ast.Flow) -> dict[str, Symbol]:
    """For the step that follows a path and a dot."""
    outer = story.meant(role, (*path, ""), flow)[-2]
    inner = (each for each in story.symbols.values() if each.parent and outer in (each.parent, each.parent.parent))
    return {each.name: each for each in inner if outer and story.meant(role, (*path, each.name), flow)[-1] is each}


def _divert_holders(story: Story) -> Iterator[Symbol]:
    """The variables that are given a divert or diverted to, and any parameter."""
    before = None
    for mention in story.mentions:
        symbol, role = mention.symbols[0], mention.name.role
        if symbol and role in ("divert", "parameter"):
            yield symbol
        if role == "target" and before and before.line == mention.line and before.symbols[0]:
            yield from [before.symbols[0]] * (before.declares or before.is_write)
        before = mention
