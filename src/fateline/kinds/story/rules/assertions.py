"""What an author claims of a story. Play ignores these, and `fateline check` proves or refutes them."""

from collections.abc import Mapping
from typing import Literal

from fateline.core.canonical import Json
from fateline.core.conditions import Condition
from fateline.core.decoding import StrictModel, decode
from fateline.core.findings import Report
from fateline.kinds.story.rules.model import EndingNode, Story
from fateline.kinds.story.rules.type_checks import TypeChecker


class Assertion(StrictModel, frozen=True):
    """With neither `ending` nor `node`, it speaks of every choice and ending node.

    In a program, the function `test` stands for the condition, and `node` is the procedure that holds its `mark`.
    """

    claim: Literal["reachable", "always", "never"]
    ending: str | None = None
    node: str | None = None
    condition: Condition | None = None
    text: str | None = None
    test: str | None = None


def read_assertions(document: Mapping[str, Json], story: Story, report: Report) -> tuple[Assertion, ...]:
    """The assertions of a story's document. They are sound only if no error was reported."""
    assertions = decode(document.get("assertions", []), tuple[Assertion, ...], ("assertions",), report) or ()
    endings = {node.ending_id for node in story.nodes.values() if isinstance(node, EndingNode)}
    types = TypeChecker(story, report)
    for index, each in enumerate(assertions):
        trail = ("assertions", index)
        if each.ending is not None and each.node is not None:
            report.error("invalid_assertion", trail, "an assertion is about an ending or a scene, not both.")
        if each.ending is not None:
            report.require("invalid_assertion", (*trail, "ending"), "ending", each.ending, endings)
        if each.node is not None:
            report.require("invalid_assertion", (*trail, "node"), "scene", each.node, story.nodes)
        if each.test is not None:
            report.error("invalid_assertion", trail, 'only an assertion of a program has a "test".')
        if each.condition is not None:
            types.check_condition(each.condition, (*trail, "condition"))
        elif each.claim == "always" or (each.ending is None and each.node is None):
            report.error("invalid_assertion", trail, "this assertion needs a condition.")
    return assertions
