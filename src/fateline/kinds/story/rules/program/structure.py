"""Warnings about shapes of a program that are legal but probably unintended. Conditions are not considered."""

from collections import defaultdict

from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Linked, lineage
from fateline.kinds.story.rules.traversal import closure, components


def warn_of_structure(linked: Linked, report: Report) -> None:
    reached = linked.reached()
    accounted_for = reached | _set_aside(linked, reached)
    used = {each for block in accounted_for for each in (block.procedure, block.procedure.partition(".")[0])}
    for name, procedure in linked.program.procedures.items():
        if name not in used and not procedure.function:
            report.warn("unreachable_node", (*CONTENT, "procedures", name), f"nothing leads to {quoted(name)}.")
    for block in linked.blocks:
        runs_out = isinstance(block.exit, model.Wait) and block.exit.ending is None
        if runs_out and block in reached and block in linked.without_choices:
            message = "the story can run out here. Add a divert, a choice or -> END."
            report.warn("ink_dead_end", block.trail_of(len(block.steps)), message)
    _warn_of_tunnels(linked, reached, report)
    start = (*CONTENT, "procedures", model.TOP)
    menus = {choice.source for choice in linked.choices.values() if choice.offer.label is not None}
    if menus and menus.isdisjoint(reached):
        report.warn("no_reachable_choice", start, "the story never offers a choice.")
    is_noted = any(block in reached for block, _, _ in linked.notes("ending"))
    if not is_noted and not any(getattr(block.exit, "ending", None) for block in reached):
        report.warn("no_reachable_ending", start, "the story never reaches an ending.")


def _set_aside(linked: Linked, reached: set[Block]) -> set[Block]:
    """The knots and stitches that are meant to be out of reach, and all that they lead to."""
    noted = (block for block, _, _ in linked.notes("unreachable") if block not in reached)
    names = {block.procedure for block in noted if block is linked.first_block(block.procedure)}
    within = (name for name in linked.program.procedures if not names.isdisjoint(lineage(name)))
    return closure(map(linked.first_block, within), linked.near)


def _warn_of_tunnels(linked: Linked, reached: set[Block], report: Report) -> None:
    """Once for each tunnel, at its first call. One that ends the story is in order where nothing waits for it."""
    calls = {
        block: way.to
        for block in linked.tunnels.values()
        if isinstance(way := block.exit, model.Tunnel) and isinstance(way.to, str)
        if block in reached and not linked.may_return(block)
    }
    if not calls:
        return
    loop_of = {block: index for index, group in enumerate(components(calls, linked.near)) for block in group}
    lost = [
        block
        for block, name in calls.items()
        if loop_of[block] == loop_of[linked.places[name]] or not _only_stops(linked, block.after)
    ]
    held_up = _before_a_leave(linked)
    first_calls: dict[str, Block] = {}
    # One that has its "->->", behind a call that never returns, is not the cause.
    for block in [each for each in lost if linked.places[calls[each]] not in held_up] or lost:
        first_calls.setdefault(calls[block], block)
    for name, block in first_calls.items():
        message = f'{quoted(name)} is called as a tunnel and never returns. End it with "->->", or divert to it.'
        report.warn("ink_tunnel_never_returns", block.trail_of(len(block.steps)), message)


def _only_stops(linked: Linked, block: Block | None) -> bool:
    """Whether the story stops here with nothing more said or done."""
    if block is not None and isinstance(block.exit, model.Jump) and isinstance(block.exit.to, int) and not block.steps:
        block = linked.numbered(block, block.exit.to)
    if block is None:
        return True
    is_silent = all(isinstance(step, model.Say) and step.words == model.Wording() for step in block.steps)
    return is_silent and isinstance(block.exit, model.End | model.Wait)


def _before_a_leave(linked: Linked) -> set[Block]:
    """The blocks that could come to a `leave` of their own tunnel, if every call on the way returned."""
    before: dict[Block, list[Block]] = defaultdict(list)
    for block in (*linked.blocks, linked.any_target):
        onward = linked.near(block)
        if isinstance(block.exit, model.Tunnel):
            offers = (linked.choices[step.id].body for step in block.steps if isinstance(step, model.Offer))
            onward = [*offers, *filter(None, [block.after])]
        for each in onward:
            before[each].append(block)
    return closure((block for block in linked.blocks if isinstance(block.exit, model.Leave)), before.__getitem__)
