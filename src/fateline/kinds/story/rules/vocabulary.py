"""The formats, reason codes and events of stories."""

from collections.abc import Mapping

from fateline.core.events import Severity

PROGRAM_FORMAT = 4
"""The `formatVersion` of a program. Earlier formats are graphs."""

REASONS: Mapping[str, str] = {
    "unexpected_params": "A choice takes no details.",
    "invalid_input": "That text is too long, or has characters that cannot be shown.",
    "settle_guard_tripped": "The story would run in circles that way, and never come to a choice or an ending.",
    "story_fault": "The story cannot go on that way. At {where}, {cause}.",
    "consequence_applied": "That had consequences.",
    "dangling_reference": "Something points to a scene that does not exist.",
    "duplicate_id": "Two things have the same id.",
    "undeclared_variable": "A variable is used but not declared.",
    "invalid_variable": "A variable's declaration contradicts itself.",
    "invalid_consequence_value": "An effect does not fit its variable.",
    "unknown_condition_field": "A condition reads something that does not exist.",
    "invalid_condition_value": "A condition compares things that cannot be compared.",
    "invalid_expression": "An expression is malformed or mixes types.",
    "invalid_template": "A line of text has a placeholder that cannot be filled.",
    "missing_label_key": "A visible variable has no label.",
    "non_visible_variable_in_text": "Text prints a variable that is hidden.",
    "invalid_transition_weight": "A chance has a weight that is not allowed.",
    "unreachable_node": "Nothing leads to this scene.",
    "unreachable_cycle": "Scenes lead to each other for ever, with no choice or ending.",
    "no_reachable_choice": "The story never offers a choice.",
    "no_reachable_ending": "The story never ends.",
}

EVENTS: Mapping[str, Severity] = {
    "settle.step": "trace",
    "requirement.evaluated": "trace",
    "node.entered": "debug",
    "random.picked": "debug",
    "choice.submitted": "debug",
    "consequence.applied": "debug",
    "choice.rejected": "info",
    "achievement.unlocked": "info",
    "ending.reached": "info",
    "settle.guard_tripped": "error",
}
