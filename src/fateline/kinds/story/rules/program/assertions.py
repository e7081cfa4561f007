"""What an author claims of a program."""

from collections.abc import Mapping

from fateline.core.canonical import Json
from fateline.core.decoding import decode
from fateline.core.findings import Report
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.validation import check_test


def read_program_assertions(document: Mapping[str, Json], linked: Linked, report: Report) -> tuple[Assertion, ...]:
    """They are sound only if no error was reported."""
    assertions = decode(document.get("assertions", []), tuple[Assertion, ...], ("assertions",), report) or ()
    for index, each in enumerate(assertions):
        trail = ("assertions", index)
        if each.condition is not None or (each.ending is not None and each.node is not None):
            report.error("invalid_assertion", trail, 'this has a "test" and no "condition", and at most one place.')
        if each.ending is not None:
            report.require("invalid_assertion", (*trail, "ending"), "ending", each.ending, linked.all_endings)
        if each.node is not None:
            report.require("invalid_assertion", (*trail, "node"), "procedure", each.node, linked.program.procedures)
        if each.test is not None:
            check_test(each.test, linked.program, (*trail, "test"), report)
        elif each.claim == "always" or (each.ending is None and each.node is None):
            report.error("invalid_assertion", trail, "this assertion needs a condition.")
    return assertions
