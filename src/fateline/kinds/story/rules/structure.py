"""Warnings about shapes of a story's graph that are legal but probably unintended. Conditions are not considered."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.rules.model import ChoiceNode, EndingNode, Story, exits


def warn_of_structure(story: Story, report: Report) -> None:
    onward = {node_id: [way.goto for way, _ in exits(node)] for node_id, node in story.nodes.items()}
    backward: dict[str, list[str]] = defaultdict(list)
    for node_id, targets in onward.items():
        for target in targets:
            backward[target].append(node_id)
    entry = story.module.entry_node_id if story.module else None
    reached = _reachable([story.start_node_id, entry or story.start_node_id], onward)
    settling = _reachable((n.id for n in story.nodes.values() if isinstance(n, ChoiceNode | EndingNode)), backward)
    for node_id in story.nodes:
        trail = (*CONTENT, "nodes", node_id)
        if node_id not in reached:
            report.warn("unreachable_node", trail, f"nothing leads to the scene {quoted(node_id)}.")
        if node_id not in settling:
            report.warn(
                "unreachable_cycle", trail, f"from {quoted(node_id)} the story never gets to a choice or ending."
            )
    start = (*CONTENT, "startNodeId")
    if not any(isinstance(story.nodes[node_id], ChoiceNode) for node_id in reached):
        report.warn("no_reachable_choice", start, "the story never offers a choice.")
    if not any(isinstance(story.nodes[node_id], EndingNode) for node_id in reached):
        report.warn("no_reachable_ending", start, "the story never reaches an ending.")


def _reachable(starts: Iterable[str], neighbours: Mapping[str, list[str]]) -> set[str]:
    found = set(starts)
    frontier = list(found)
    while frontier:
        new = set(neighbours.get(frontier.pop(), ())) - found
        found |= new
        frontier += new
    return found
