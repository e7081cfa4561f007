"""Fateline's own features, read from the tags that an author writes them as."""

import re
from typing import NamedTuple

from fateline.authoring.draft import CAMPAIGN_ID, VERSION
from fateline.core.canonical import MAX_INTEGER
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.blocks import Ending
from fateline.kinds.story.ink.evaluator import Evaluator
from fateline.kinds.story.ink.parser import HEAD_TAGS, Parser
from fateline.kinds.story.ink.scanner import NAME
from fateline.kinds.story.ink.scope import Scope
from fateline.kinds.story.ink.terms import Term
from fateline.kinds.story.ink.variables import Variable

_ID = r"\w[\w-]{0,99}"
_PATH = r"\w[\w.-]{0,199}"
_RANGE = r"(?P<range>(?P<low>-?[0-9]{1,16})?\s*+\.\.\s*+(?P<high>-?[0-9]{1,16})?)"
_FORMS = {
    "stat": (rf"(?P<name>{NAME})(?:\s++{_RANGE})?(?:\s++(?P<label>.+))?", "coins 0..99 Coins"),
    "bounds": (rf"(?P<name>{NAME})\s++{_RANGE}", "trust -3..3"),
    "ending": (rf"(?P<id>{_ID})(?:\s++(?P<outcome>win|loss|neutral))?", "home win"),
    "input": (rf"(?P<name>{NAME})(?:\s++(?P<length>[0-9]{{1,4}}))?", "name 20"),
    "achievement": (
        rf"(?P<id>{_ID})(?P<hidden>\s++hidden)?\s*+;(?P<name>[^;]++);(?P<about>[^;]++)(?:;(?P<when>.+))?",
        "rich; Rich; Hold ten coins.; coins >= 10",
    ),
    "assert": (
        rf"(?:(?P<claim>always|never|reachable)\b\s*+)?(?:ending\s++(?P<ending>{_PATH})\s*+(?::|$))?(?P<when>.*)",
        "always coins >= 0",
    ),
    "was": (rf"(?P<old>{_PATH})(?:\s++now\s++(?P<new>{_PATH})|\s++(?P<dropped>dropped))?", "gold now coins"),
}


class Tagged(NamedTuple):
    """A tag, the flow that it stands in, and its parts by name."""

    directive: ast.Directive
    flow: ast.Flow
    parts: re.Match[str]


class Directives:
    def __init__(self, scope: Scope) -> None:
        """Reads every tag. Faults go to the program's."""
        self.head: dict[str, ast.Directive] = {}
        self.endings: dict[ast.Directive, Ending] = {}
        self.outcomes: dict[str, str] = {}
        self.achievements: dict[str, Tagged] = {}
        self.flags: dict[ast.Directive, str] = {}
        """The variable that passing an achievement's tag sets."""
        self.assertions: list[Tagged] = []
        self.renames: list[Tagged] = []
        self._scope = scope
        self._asked: dict[ast.Directive, str] = {}
        on_choices = {
            directive: node
            for _, node in scope.program.everything()
            if isinstance(node, ast.Choice)
            for directive in node.directives
        }
        for flow, node in scope.program.everything():
            if isinstance(node, ast.Directive):
                try:
                    self._read(node, flow, on_choices.get(node))
                except ast.InkError as error:
                    scope.program.faults.add(error.code, error.place, error.message)

    def of_choice(self, choice: ast.Choice) -> tuple[ast.Directive | None, str | None]:
        """Why it is locked while its conditions fail, and the variable that it asks the player for."""
        reason = next((each for each in choice.directives if each.word == "locked"), None)
        return reason, next((self._asked[each] for each in choice.directives if each in self._asked), None)

    def condition(self, tag: Tagged) -> Term:
        place = tag.directive.place
        try:
            parser = Parser(tag.parts["when"], str(place.file))
            expression = parser.required_expression("a condition")
            if not parser.is_done:
                raise parser.expected("the end of the condition")
            evaluator = Evaluator(self._scope, tag.flow, place)
            evaluator.ledger.may_spill = False
            test = evaluator.test(expression)
        except ast.InkError as error:
            raise ast.InkError(error.code, place, error.message) from None
        if evaluator.output or evaluator.ledger.first or any(name[:5] != "seen/" for name in evaluator.ledger.stored):
            raise ast.invalid(place, "the condition of a tag cannot print, roll or change anything.")
        return test

    def _read(self, directive: ast.Directive, flow: ast.Flow, choice: ast.Choice | None) -> None:
        word, place = directive.word, directive.place
        if word in HEAD_TAGS:
            self._read_head(directive)
            return
        if word in ("locked", "input") and (choice is None or choice.shown is None):
            raise ast.invalid(place, f'the tag "{word}" belongs on the line of a choice that has text.')
        if word == "locked":
            if choice is not None and not choice.conditions:
                raise ast.invalid(place, "a locked choice needs a condition that opens it: * {coins > 2} [Pay].")
            return
        if flow.is_function and word in ("ending", "assert", "achievement"):
            raise ast.invalid(place, f'the tag "{word}" cannot stand in a function.')
        pattern, example = _FORMS[word]
        if not directive.text or (parts := re.fullmatch(pattern, directive.text)) is None:
            raise ast.invalid(place, f'cannot read this tag. It is written like "# {word}: {example}".')
        tag = Tagged(directive, flow, parts)
        readers = {
            "stat": self._read_stat, "bounds": self._read_stat, "ending": self._read_ending, "input": self._read_input,
            "achievement": self._read_achievement, "assert": self.assertions.append, "was": self.renames.append,
        }  # fmt: skip
        readers[word](tag)

    def _read_head(self, directive: ast.Directive) -> None:
        if directive.word in self.head:
            raise ast.invalid(directive.place, f'the story already has the tag "{directive.word}".')
        shape = {"id": CAMPAIGN_ID, "version": VERSION}.get(directive.word)
        if shape is not None and not shape.pattern.fullmatch(directive.text):
            raise ast.invalid(directive.place, f"expected {shape.expected}, but found {quoted(directive.text)}.")
        self.head[directive.word] = directive

    def _variable(self, tag: Tagged) -> Variable:
        name, variables = tag.parts["name"], self._scope.variables
        if name not in variables:
            hint = self._scope.program.faults.suggest(name, variables)
            raise ast.InkError("ink_unknown_name", tag.directive.place, f"no VAR is called {quoted(name)}.{hint}")
        return variables[name]

    def _read_stat(self, tag: Tagged) -> None:
        variable, parts, place = self._variable(tag), tag.parts, tag.directive.place
        if tag.directive.word == "stat":
            variable.label = parts["label"] or variable.name.replace("_", " ").capitalize()
        if parts["range"]:
            low, high = (None if text is None else int(text) for text in (parts["low"], parts["high"]))
            if variable.kind != "int":
                raise ast.invalid(place, f"{quoted(variable.name)} is not a number, so it cannot have bounds.")
            lowest, highest = -MAX_INTEGER if low is None else low, MAX_INTEGER if high is None else high
            if not -MAX_INTEGER <= lowest <= int(variable.initial) <= highest <= MAX_INTEGER:
                raise ast.invalid(place, f"{quoted(variable.name)} starts at {variable.initial}, outside these bounds.")
            variable.low, variable.high = low, high

    def _read_input(self, tag: Tagged) -> None:
        variable = self._variable(tag)
        if variable.kind not in ("string", "text"):
            raise ast.invalid(tag.directive.place, f'declare what is typed in as a string: VAR {variable.name} = "…"')
        variable.kind = "text"
        variable.max_length = int(tag.parts["length"]) if tag.parts["length"] else variable.max_length
        self._asked[tag.directive] = variable.name

    def _read_ending(self, tag: Tagged) -> None:
        name, outcome = tag.parts["id"], tag.parts["outcome"]
        if outcome and self.outcomes.setdefault(name, outcome) != outcome:
            raise ast.invalid(tag.directive.place, f"the ending {quoted(name)} is a {self.outcomes[name]} elsewhere.")
        self.endings[tag.directive] = Ending(name, tag.directive.place)

    def _read_achievement(self, tag: Tagged) -> None:
        name, place = tag.parts["id"], tag.directive.place
        if self.achievements.setdefault(name, tag).directive.text != tag.directive.text:
            raise ast.invalid(place, f"the achievement {quoted(name)} is described differently elsewhere.")
        if tag.parts["when"] is None:
            if tag.directive.in_header:
                raise ast.invalid(place, "give this achievement a condition, or move it to where it is earned.")
            self.flags[tag.directive] = self._scope.variables.invent(f"earned/{name}", "bool", place).name
