"""Scenes as nodes.

A scene is the node with its id. A choice, outcome or case gets a node of its own, `scene.choice`, only if it says
something, forks, or has its visits counted. Every id comes from the author's ids, so an edit elsewhere changes none.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fateline.authoring.conditions import leaf
from fateline.authoring.shapes import Fields
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json, Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.yaml.history import History
from fateline.kinds.story.yaml.logic import Logic
from fateline.kinds.story.yaml.prose import Wording

_ONWARD = ("choices", "goto", "chance", "branch", "ending")
_ARRIVAL = "{}..arrive"
"""The node that applies a scene's own effects. No id of an author's has an empty part."""


class _Spot(NamedTuple):
    """A scene or a way out of one: its node's id, the ids that it used to have, and what was written."""

    id: str
    old_ids: tuple[str, ...]
    fields: Fields
    position: SourcePosition
    scene: str

    @property
    def trail(self) -> Trail:
        return (*CONTENT, "nodes", self.id)

    def inner(self, ways: Fields, name: str) -> "_Spot":
        names = (name, *ways[name].get("was", ()))
        own, *old = [f"{outer}.{each}" for outer in (self.id, *self.old_ids) for each in names]
        return _Spot(own, tuple(old), ways[name], ways.key_at(name), self.scene)


class Scenes:
    def __init__(self, source: Fields, logic: Logic, history: History) -> None:
        self.draft = logic.draft
        self._source, self._logic, self._history = source, logic, history
        self._scenes = source.section("scenes")
        self._nodes: dict[str, Json] = {}
        self._direct: dict[str, tuple[_Spot, Json]] = {}
        """The ways that have no node so far, each with the edge that one would be put into."""
        self._wordings = {name: Wording(each["text"], logic) for name, each in self._scenes.items() if "text" in each}
        self._has_arrival = {name for name, each in self._scenes.items() if self._arrives_first(name, each)}
        self._aliases = source.section("includes").written

    def lower(self) -> None:
        self.draft.content["nodes"] = self._nodes
        for name in self._scenes.written:
            if name in self._scenes:
                self._scene(name, self._scenes[name])
            else:
                self.stand_in(name)
        if not self._nodes:
            if "scenes" in self._source:
                self.draft.faults.add("missing_field", self._source.at("scenes"), "a story needs at least one scene.")
            self.stand_in("start")
        first = next(iter(self._scenes.written), "start")
        start = self.target(self._source.get("start", first), self._source.at("start"))
        self.draft.content["startNodeId"] = start
        self.draft.mark((*CONTENT, "startNodeId"), self._source.at("start"))

    def finish(self) -> None:
        """Give a node to each way whose visits turned out to be counted."""
        for name, (spot, edge) in self._direct.items():
            if name in self._logic.counted:
                self._add(spot, self._silence() | {"kind": "auto", "goto": edge["goto"]})
                edge["goto"] = name

    def target(self, scene: str, position: SourcePosition) -> str:
        """The node that leads into a scene or an include."""
        if scene in self._has_arrival:
            return _ARRIVAL.format(scene)
        if scene in self._scenes.written or scene in self._aliases:
            return scene
        if self._scenes.written:
            guess = self.draft.faults.suggest(scene, [*self._scenes.written, *self._aliases])
            self.draft.faults.add("dangling_reference", position, f'no scene "{scene}".{guess}')
        return next(iter(self._scenes.written), "start")

    def _arrives_first(self, name: str, fields: Fields) -> bool:
        """Only an automatic node with plain text applies effects before its text is read."""
        wording = self._wordings.get(name)
        reads_early = wording is not None and wording.varies and (wording.plain is None or bool(fields.get("tags")))
        return bool(fields.get("do")) and ("goto" not in fields or reads_early)

    def _scene(self, name: str, fields: Fields) -> None:
        spot = _Spot(name, tuple(fields.get("was", ())), fields, self._scenes.key_at(name), name)
        onward = self._onward(spot, "a scene")
        if onward is None and fields.is_sound:
            message = f'the scene "{name}" leads nowhere. Give it "choices", "goto", "chance", "branch" or "ending".'
            self.draft.faults.add("missing_field", spot.position, message)
        if "ending_id" in fields and "ending" not in fields.written:
            self.draft.faults.add("missing_field", fields.key_at("ending_id"), 'an "ending_id" needs "ending" too.')
        node = self._words(spot, self._wordings.get(name), fields.get("tags", ()))
        if onward == "choices":
            node |= self._menu(spot)
        elif onward in ("ending", None):
            node |= self._ending(spot)
        else:
            node |= self._passing(spot, onward)
        if name in self._has_arrival:
            arrival = spot._replace(id=_ARRIVAL.format(name), old_ids=tuple(map(_ARRIVAL.format, spot.old_ids)))
            self._add(arrival, self._silence() | {"kind": "auto", "goto": name} | self._effects(fields, arrival.trail))
        else:
            node |= self._effects(fields, spot.trail)
        self._add(spot, node)

    def _onward(self, spot: _Spot, noun: str) -> str | None:
        """The one key that says what comes next."""
        keys = [key for key in spot.fields if key in _ONWARD]
        if len(keys) > 1:
            message = f'{noun} has "{keys[0]}" or "{keys[1]}", not both.'
            self.draft.faults.add("invalid_content", spot.fields.key_at(keys[1]), message)
        for key in keys:
            if isinstance(ways := spot.fields[key], Fields) and not ways.written:
                self.draft.faults.add("missing_field", spot.fields.key_at(key), f'"{key}" is empty.')
        return keys[0] if keys else None

    def _ending(self, spot: _Spot) -> Json:
        if "ending_id" not in spot.fields:
            self._history.renamed("endingMap", spot.id, spot.fields)
        ending_id = spot.fields.get("ending_id", spot.id)
        return {"kind": "ending", "endingId": ending_id, "outcome": spot.fields.get("ending", "neutral")}

    def _menu(self, spot: _Spot) -> Json:
        ways = spot.fields["choices"]
        trails = ((*spot.trail, "choices", index) for index in range(len(ways)))
        choices = [self._choice(name, spot.inner(ways, name), trail) for name, trail in zip(ways, trails, strict=True)]
        return {"kind": "choice", "choices": choices}

    def _choice(self, name: str, spot: _Spot, trail: Trail) -> Json:
        fields, draft = spot.fields, self.draft
        choice = self._edge(spot, trail, "a choice")
        choice["id"] = name
        wording = Wording(fields["text"], self._logic) if "text" in fields else None
        if wording is None or not (wording.varies or wording.plain is None or fields.get("tags")):
            text = (wording and wording.plain) or ""
            choice["labelKey"] = draft.text(f"choice.{spot.id}", text, fields.at("text"))
        else:
            choice["label"] = wording.line(f"choice.{spot.id}", fields.get("tags", ()))
        if "text" in fields and not fields["text"].text.strip():
            draft.faults.add("invalid_value", fields.key_at("text"), "a choice needs some text.")
        shown = [self._logic.condition(fields["if"], (*trail, "showWhen"))] if "if" in fields else []
        if fields.get("once"):
            self._logic.counted.add(spot.id)
            shown.append(leaf(f"visited.{spot.id}", "==", 0))
        if shown:
            choice["showWhen"] = shown[0] if len(shown) == 1 else {"all": shown}
        if "needs" in fields:
            choice["requirements"] = self._logic.condition(fields["needs"], (*trail, "requirements"))
        if "locked" in fields:
            choice["requirementFailKey"] = draft.text(f"locked.{spot.id}", fields["locked"], fields.at("locked"))
            if "needs" not in fields.written and fields.is_sound:
                draft.faults.add("missing_field", fields.key_at("locked"), '"locked" explains a "needs", so add one.')
        if "ask" in fields and self._logic.variables.get(fields["ask"], {}) is not None:
            choice["input"] = fields["ask"]
            draft.mark((*trail, "input"), fields.at("ask"))
        return choice

    def _edge(self, spot: _Spot, trail: Trail, noun: str) -> Json:
        """The effects and the target of a choice, an outcome or a case."""
        self.draft.mark(trail, spot.position)
        onward = self._onward(spot, noun)
        if onward is None and spot.fields.is_sound and "choices" not in self._scenes[spot.scene].written:
            self.draft.faults.add("missing_field", spot.position, f'{noun} needs "goto", the scene that comes next.')
        edge = self._effects(spot.fields, trail)
        node = self._passing(spot, onward)
        if "reply" in spot.fields or node["kind"] != "auto":
            wording = Wording(spot.fields["reply"], self._logic) if "reply" in spot.fields else None
            self._add(spot, self._words(spot, wording, ()) | node)
            edge["goto"] = spot.id
        else:
            edge["goto"] = node["goto"]
            self._direct[spot.id] = spot, edge
        return edge

    def _passing(self, spot: _Spot, onward: str | None) -> Json:
        """The part of a node that does not wait. With nothing `onward`, it returns to the scene's menu."""
        ways = spot.fields.get(onward or "")
        if not (isinstance(ways, Fields) and ways):
            goto = self.target(ways, spot.fields.at("goto")) if onward == "goto" and ways else spot.scene
            return {"kind": "auto", "goto": goto}
        key, noun = ("transitions", "an outcome") if onward == "chance" else ("cases", "a case")
        edges = [self._edge(spot.inner(ways, name), (*spot.trail, key, n), noun) for n, name in enumerate(ways)]
        self.draft.mark((*spot.trail, key), spot.fields.key_at(str(onward)))
        for index, (name, edge) in enumerate(zip(ways, edges, strict=True)):
            if onward == "chance":
                edge["weight"] = ways[name].get("weight", 1)
            else:
                edge.update(self._when(ways, name, (*spot.trail, key, index), index == len(ways) - 1))
        if onward == "branch":
            self.draft.format_version = 3
        return {"kind": "random" if onward == "chance" else "branch", key: edges}

    def _when(self, cases: Fields, name: str, trail: Trail, is_last: bool) -> Json:
        case = cases[name]
        when = self._logic.condition(case["if"], (*trail, "when")) if "if" in case else {"all": []}
        if is_last == ("if" in case.written) and case.is_sound and cases.is_sound:
            message = (
                'add a last case with no "if", for when none holds.' if is_last else 'only the last case has no "if".'
            )
            self.draft.faults.add("invalid_content", cases.key_at(name), message)
        return {} if is_last else {"when": when}

    def _effects(self, fields: Fields, trail: Trail) -> Json:
        effects = self._logic.effects(fields["do"], (*trail, "effects")) if "do" in fields else ()
        return {"effects": effects} if effects else {}

    def _words(self, spot: _Spot, wording: Wording | None, tags: Sequence[str]) -> Json:
        if wording is None:
            if tags:
                self.draft.faults.add("missing_field", spot.fields.key_at("tags"), 'tags belong to a "text".')
            return self._silence()
        position = spot.fields.at("text" if spot.id == spot.scene else "reply")
        # A fork's plain text would be rendered after the effects of the way that it takes.
        is_forked = wording.varies and ("chance" in spot.fields or "branch" in spot.fields)
        if wording.plain is None or tags or is_forked:
            self.draft.mark((*spot.trail, "lines"), position)
            return {"lines": [wording.line(f"scene.{spot.id}", tags)]}
        return {"textKey": self.draft.text(f"scene.{spot.id}", wording.plain, position)}

    def _silence(self) -> Json:
        return {"textKey": self.draft.text("silence", "", self._source.node.position)}

    def stand_in(self, name: str) -> None:
        """Take the place of something at fault, so that what leads to it is not blamed too."""
        self._nodes[name] = {"id": name, "kind": "ending", "endingId": name} | self._silence()

    def _add(self, spot: _Spot, node: Json) -> None:
        self._nodes[spot.id] = {"id": spot.id} | node
        self.draft.mark(spot.trail, spot.position)
        self._history.add("nodeMap", spot.id, spot.old_ids, spot.fields.at("was"))
