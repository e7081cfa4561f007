"""Warnings about shapes of a story's graph that are legal but probably unintended. Conditions are not considered."""

from collections import defaultdict

from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.rules.model import ChoiceNode, EndingNode, Story, exits
from fateline.kinds.story.rules.traversal import closure


def warn_of_structure(story: Story, report: Report) -> None:
    onward = {node_id: [way.goto for way, _ in exits(node)] for node_id, node in story.nodes.items()}
    backward: dict[str, list[str]] = defaultdict(list)
    for node_id, targets in onward.items():
        for target in targets:
            backward[target].append(node_id)
    entry = story.module.entry_node_id if story.module else None
    reached = closure([story.start_node_id, entry or story.start_node_id], onward.__getitem__)
    stops = (node.id for node in story.nodes.values() if isinstance(node, ChoiceNode | EndingNode))
    settling = closure(stops, backward.__getitem__)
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
