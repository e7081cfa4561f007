"""Tier 1: everything that could make a story raise, or mean something other than it says."""

from collections.abc import Iterable, Mapping

from fateline.core.canonical import Trail
from fateline.core.conditions import ABSENT, ORDERINGS, Condition, is_number, leaves
from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.core.rng import MAX_DRAW
from fateline.core.text import placeholders
from fateline.kinds.story_graph.model import (
    Choice,
    ChoiceNode,
    Copy,
    Effect,
    EndingNode,
    Node,
    RandomNode,
    Set,
    Story,
    Variable,
    exits,
)

_COUNTER = Variable("int", 0)
_FLAG = Variable("bool", False)


def validate(story: Story, strings: Mapping[str, str], report: Report) -> None:
    _Validator(story, strings, report).check_story()


def _described(variable: Variable) -> str:
    if variable.type == "enum":
        return f"one of {', '.join(map(quoted, variable.values or ()))}"
    return "true or false" if variable.type == "bool" else "a whole number"


class _Validator:
    def __init__(self, story: Story, strings: Mapping[str, str], report: Report) -> None:
        self.story = story
        self.strings = strings
        self.report = report
        endings = dict.fromkeys(node.ending_id for node in story.nodes.values() if isinstance(node, EndingNode))
        self.fields: dict[str, tuple[str, Mapping[str, Variable]]] = {
            "var": ("variable", story.variables),
            "visited": ("scene", dict.fromkeys(story.nodes, _COUNTER)),
            "achieved": ("achievement", {achievement.id: _FLAG for achievement in story.achievements}),
        }
        self.bare_fields = {"turn": _COUNTER, "ending": Variable("enum", None, tuple(endings))}

    def check_story(self) -> None:
        story = self.story
        self.check_key(story.description_key, (*CONTENT, "descriptionKey"))
        self.check_target(story.start_node_id, (*CONTENT, "startNodeId"))
        for name, variable in story.variables.items():
            self.check_variable(name, variable, (*CONTENT, "variables", name))
        for node_id, node in story.nodes.items():
            self.check_node(node_id, node, (*CONTENT, "nodes", node_id))
        self.check_unique((each.id for each in story.achievements), "achievement", (*CONTENT, "achievements"))
        for index, achievement in enumerate(story.achievements):
            trail = (*CONTENT, "achievements", index)
            self.check_key(achievement.name_key, (*trail, "nameKey"))
            self.check_key(achievement.description_key, (*trail, "descriptionKey"))
            self.check_condition(achievement.condition, (*trail, "condition"))
        if story.module is not None:
            if story.module.entry_node_id is not None:
                self.check_target(story.module.entry_node_id, (*CONTENT, "module", "entryNodeId"))
            for side, names in (("inputs", story.module.inputs), ("outputs", story.module.outputs)):
                for index, name in enumerate(names):
                    self.declared(name, (*CONTENT, "module", side, index))

    def check_variable(self, name: str, variable: Variable, trail: Trail) -> None:
        low, high = variable.bounds
        fault = None
        if (variable.type == "enum") != bool(variable.values):
            fault = "values", "an enum needs its values, and no other type has any."
        elif variable.type != "int" and (variable.min, variable.max) != (None, None):
            fault = "type", "only a whole number has a min or max."
        elif low > high:
            fault = "min", f"its min, {low}, is above its max, {high}."
        elif not variable.fits(variable.initial):
            fault = "initial", f"it must start as {_described(variable)}, not {quoted(variable.initial)}."
        elif not variable.holds(variable.initial):
            fault = "initial", f"it starts at {variable.initial}, outside its min and max."
        if fault:
            self.report.error("invalid_variable", (*trail, fault[0]), f"the variable {quoted(name)}: {fault[1]}")
        if variable.label_key is not None:
            self.check_key(variable.label_key, (*trail, "labelKey"))
        elif variable.visible:
            self.report.error("missing_label_key", trail, f"the visible variable {quoted(name)} needs a label.")

    def check_node(self, node_id: str, node: Node, trail: Trail) -> None:
        if node.id != node_id:
            message = f"the scene filed under {quoted(node_id)} calls itself {quoted(node.id)}."
            self.report.error("invalid_identifier", (*trail, "id"), message)
        self.check_text(node.text_key, (*trail, "textKey"))
        for way, inside in exits(node):
            self.check_target(way.goto, (*trail, *inside, "goto"))
            for index, effect in enumerate(way.effects):
                self.check_effect(effect, (*trail, *inside, "effects", index))
            if isinstance(way, Choice):
                self.check_choice(way, (*trail, *inside))
        if isinstance(node, ChoiceNode):
            self.check_unique((choice.id for choice in node.choices), "choice", (*trail, "choices"))
        elif isinstance(node, RandomNode):
            self.check_weights(node, (*trail, "transitions"))

    def check_choice(self, choice: Choice, trail: Trail) -> None:
        self.check_key(choice.label_key, (*trail, "labelKey"))
        if choice.requirement_fail_key is not None:
            self.check_key(choice.requirement_fail_key, (*trail, "requirementFailKey"))
        for name, condition in (("showWhen", choice.show_when), ("requirements", choice.requirements)):
            if condition is not None:
                self.check_condition(condition, (*trail, name))

    def check_weights(self, node: RandomNode, trail: Trail) -> None:
        weights = [way.weight for way in node.transitions]
        for index, weight in enumerate(weights):
            if type(weight) is not int or weight < 1:
                message = f"a weight is a whole number from 1 up, not {quoted(weight)}."
                self.report.error("invalid_transition_weight", (*trail, index, "weight"), message)
        if not weights or sum(weight for weight in weights if type(weight) is int) > MAX_DRAW:
            message = f"a random scene needs outcomes, with weights that add up to at most {MAX_DRAW}."
            self.report.error("invalid_transition_weight", trail, message)

    def check_effect(self, effect: Effect, trail: Trail) -> None:
        variable = self.declared(effect.var, (*trail, "var"))
        if variable is None:
            return
        fault = None
        if isinstance(effect, Set):
            if not variable.fits(effect.value):
                fault = "value", f"not {quoted(effect.value)}.{self.nearest(effect.value, variable)}"
        elif isinstance(effect, Copy):
            source = self.declared(effect.from_, (*trail, "from"))
            if source and (source.type != variable.type or not all(map(variable.fits, source.values or ()))):
                fault = "from", f"but {quoted(effect.from_)} is {_described(source)}."
        elif variable.type != "int":
            fault = "var", "so it can't be added to or taken from."
        elif type(effect.by) is not int:
            fault = "by", f"so it can't change by {quoted(effect.by)}."
        if fault:
            message = f"{quoted(effect.var)} is {_described(variable)}, {fault[1]}"
            self.report.error("invalid_consequence_value", (*trail, fault[0]), message)

    def check_condition(self, condition: Condition, trail: Trail) -> None:
        for leaf, at in leaves(condition, trail, self.report):
            if leaf.field is None:
                self.report.error("unknown_condition_field", at, "a story has no collections to search or count.")
            elif variable := self.field_type(leaf.field, (*at, "field")):
                self.check_comparison(leaf, variable, at)

    def field_type(self, field: str, trail: Trail) -> Variable | None:
        scope, _, name = field.partition(".")
        if scope in self.fields:
            what, known = self.fields[scope]
            self.report.require("unknown_condition_field", trail, what, name, known)
            return known.get(name)
        if field not in self.bare_fields:
            message = f"a condition reads var.NAME, visited.SCENE, achieved.ID, turn or ending, not {quoted(field)}."
            self.report.error("unknown_condition_field", trail, message)
        return self.bare_fields.get(field)

    def check_comparison(self, leaf: Condition, variable: Variable, trail: Trail) -> None:
        value, fits = leaf.value, is_number if variable.type == "int" else variable.fits
        if leaf.operator in ORDERINGS:
            sound = variable.type == "int" and is_number(value)
        elif leaf.operator in ("in", "not_in"):
            sound = isinstance(value, list) and all(map(fits, value))
        elif leaf.operator in ("equals", "not_equals"):
            sound = fits(value) or (value is ABSENT and leaf.field == "ending")
        else:
            sound = leaf.operator == "contains" and variable.type == "enum" and isinstance(value, str)
        if not sound:
            test = f"{leaf.operator} {'nothing' if value is ABSENT else quoted(value)}"
            message = f"{leaf.field} is {_described(variable)}, so it can't be tested with {test}."
            self.report.error("invalid_condition_value", trail, message + self.nearest(value, variable))

    def check_text(self, key: str, trail: Trail) -> None:
        self.check_key(key, trail)
        for name in dict.fromkeys(placeholders(self.strings.get(key, ""))):
            variable = self.declared(name, trail)
            if variable is not None and not variable.visible:
                message = f"the text prints {quoted(name)}, which is hidden. Make it visible, or leave it out."
                self.report.error("non_visible_variable_in_text", trail, message)

    def check_key(self, key: str, trail: Trail) -> None:
        self.report.require("missing_string_key", trail, "text for the key", key, self.strings)

    def check_target(self, node_id: str, trail: Trail) -> None:
        self.report.require("dangling_reference", trail, "scene", node_id, self.story.nodes)

    def check_unique(self, ids: Iterable[str], what: str, trail: Trail) -> None:
        seen = set()
        for index, each in enumerate(ids):
            if each in seen:
                self.report.error("duplicate_id", (*trail, index, "id"), f"a second {what} is called {quoted(each)}.")
            seen.add(each)

    def declared(self, name: str, trail: Trail) -> Variable | None:
        self.report.require("undeclared_variable", trail, "variable", name, self.story.variables)
        return self.story.variables.get(name)

    def nearest(self, value: object, variable: Variable) -> str:
        return self.report.suggest(value, variable.values or ()) if isinstance(value, str) else ""
