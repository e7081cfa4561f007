"""Small portable stories, written as Python data."""

import json
from pathlib import Path

import fateline

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "tests" / "samples"
_TEXT_FIELDS = {"text": "textKey", "label": "labelKey", "why": "requirementFailKey", "name": "nameKey"}


def story(nodes, variables=None, achievements=(), *, id="tale", version="1.0.0", **campaign):
    """A document that starts at its first node. `text`, `label`, `why` and `name` are lifted into its strings."""
    strings = {f"{id}.title": "A Tale", f"{id}.about": "A short tale."}

    def lifted(value, path):
        if isinstance(value, list | tuple):
            return [
                lifted(item, f"{path}.{item.get('id', n) if isinstance(item, dict) else n}")
                for n, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            return value
        strings.update({f"{path}.{name}": value[name] for name in _TEXT_FIELDS if name in value})
        return {
            _TEXT_FIELDS.get(name, name): f"{path}.{name}" if name in _TEXT_FIELDS else lifted(item, f"{path}.{name}")
            for name, item in value.items()
        }

    content = {
        "descriptionKey": f"{id}.about",
        "startNodeId": next(iter(nodes)),
        "variables": {name: lifted(each, f"{id}.var.{name}") for name, each in (variables or {}).items()},
        "nodes": {name: lifted({"id": name, **each}, f"{id}.{name}") for name, each in nodes.items()},
        "achievements": lifted([{"descriptionKey": f"{id}.about", **each} for each in achievements], f"{id}.award"),
    }
    block = {"id": id, "kindId": "story-graph", "version": version, "titleKey": f"{id}.title", "content": content}
    catalog = {"title": "A Tale", "description": "", "duration": "", "contentNotice": "", "featured": False}
    return {"formatVersion": 2, "catalog": catalog, "campaign": block | campaign, "strings": strings}


def menu(text, *choices):
    return {"kind": "choice", "text": text, "choices": list(choices)}


def choice(id, goto, **rest):
    return {"id": id, "label": id.capitalize(), "goto": goto, **rest}


def auto(text, goto, *effects):
    return {"kind": "auto", "text": text, "goto": goto, "effects": list(effects)}


def ending(text, ending_id, outcome="neutral"):
    return {"kind": "ending", "text": text, "endingId": ending_id, "outcome": outcome}


def add(name, by):
    return {"op": "increment", "var": name, "by": by}


def when(field, operator, value):
    return {"field": field, "operator": operator, "value": value}


def harbour(**overrides):
    """A gate, a secret, a loop, three automatic scenes and a roll. Everything a player must not see says MARKER."""
    nodes = {
        "quay": menu(
            "The quay. You have {coins} coins.",
            choice("work", "quay", effects=[add("coins", 2), {"op": "set", "var": "plot", "value": "MARKER-late"}]),
            choice("wander", "lane"),
            choice("sail", "sea", requirements=when("var.coins", "greater_or_equal", 4), why="The fare is 4 coins."),
            choice("tunnel", "cave", showWhen=when("var.coins", "greater_or_equal", 90), label="MARKER secret"),
        ),
        "lane": auto("A lane, and a coin.", "yard", add("coins", 1)),
        "yard": auto("A yard. Now {coins}.", "steps", add("coins", 1)),
        "steps": auto("Steps.", "dice"),
        "dice": {
            "kind": "random",
            "text": "Dice roll.",
            "transitions": [{"weight": 1, "goto": "quay", "effects": [add("coins", n)]} for n in range(1, 7)],
        },
        "sea": ending("You sail.", "sailed", "win"),
        "cave": ending("MARKER unread", "MARKER-ending"),
    }
    variables = {
        "coins": {"type": "int", "initial": 0, "min": 0, "max": 99, "visible": True, "label": "Coins"},
        "plot": {"type": "enum", "initial": "MARKER-early", "values": ["MARKER-early", "MARKER-late"]},
    }
    achievements = [
        {"id": "earner", "name": "Earner", "condition": when("var.coins", "greater_than", 0), "hidden": False},
        {"id": "miner", "name": "MARKER award", "condition": when("visited.cave", "equals", 1), "hidden": True},
    ]
    return story(nodes, variables, achievements, **{"id": "harbour"} | overrides)


def engine_of(*documents, **ports):
    return fateline.Engine(fateline.load_registry(documents), **{"ids": fateline.CountingIds()} | ports)


def play(engine, campaign_id, *actions, seed="s"):
    """The last result of a game in which every action is accepted."""
    result = engine.create_game(campaign_id, seed=seed)
    for action in actions:
        result = engine.submit_action(result.state, action)
        assert result.ok, result.error
    return result


def write_json(path, document):
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


class Recorder(list):
    """An emitter and a record sink."""

    emit = write = list.append

    def named(self, suffix):
        return [event for event in self if event.name.endswith(suffix)]
