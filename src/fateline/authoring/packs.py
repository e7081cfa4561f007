"""Packs written in YAML, or as the same shapes in Python data."""

from collections.abc import Callable
from pathlib import Path

from fateline.authoring.conditions import ConditionLowering, leaf
from fateline.authoring.draft import CAMPAIGN_ID, ID, VERSION, Draft
from fateline.authoring.expressions import Call, Expression, ExpressionError, Name, parse_expression
from fateline.authoring.faults import Faults, in_reading_order
from fateline.authoring.shapes import Boolean, Code, Fields, Integer, Key, ListOf, MapOf, Record, Text, Word
from fateline.authoring.source import Built, SourceMap
from fateline.authoring.tree import MapNode, Node, Scalar
from fateline.content.files import Sourced
from fateline.content.packs import read_pack
from fateline.content.versions import stamped
from fateline.core.canonical import Json, Trail
from fateline.core.findings import ContentError, Finding
from fateline.kinds.story.yaml.includes import include_of, included_module
from fateline.kinds.story.yaml.shape import INCLUDE_KEYS

_KIND_IDS = {"story": "story-graph", "simulation": "simulation", "world-graph": "world-graph"}

_EXPERIMENT = Record(
    "an experiment",
    {
        "id": Key(ID, "The experiment's name.", required=True),
        "variant": Key(ID, "The variant whose players get this pack.", required=True),
        "percent": Key(Integer(0, 100), "How many players in a hundred are in that variant."),
    },
)

_ATTACHMENT = Record(
    "an attachment",
    {
        "game": Key(CAMPAIGN_ID, "The id of the story to add to.", required=True),
        "scene": Key(Text(), "The scene of that story that gets one more choice.", required=True),
        "text": Key(Text(), "What the player reads in the menu.", required=True),
        "if": Key(Code(), "Hides the choice unless this holds."),
        "needs": Key(Code(), "Shows the choice locked unless this holds."),
        "locked": Key(Text(), "Why it is locked."),
        "once": Key(Boolean(), "Hides the choice once it has been taken."),
        **INCLUDE_KEYS,
        "was": Key(ListOf(ID, or_one=True), "What this used to be called, so that old saves follow the rename."),
    },
    {"host": "game", "story": "game", "node": "scene", "label": "text", "module": "file", "when": "if"},
)

SHAPE = Record(
    "a pack",
    {
        "pack": Key(CAMPAIGN_ID, "The pack's id.", required=True),
        "kind": Key(Word(tuple(_KIND_IDS)), "The kind of game that it is for. That of its first game, or else story."),
        "version": Key(VERSION, "Your own version number; 1.0.0 if left out. A build adds a digest of the content."),
        "depends_on": Key(MapOf(VERSION, CAMPAIGN_ID), "Packs and games that must be loaded too, each as id: version."),
        "experiment": Key(_EXPERIMENT, "Gives the pack only to the players in one variant of an experiment."),
        "games": Key(ListOf(Text(), or_one=True), "Files of games, each replacing any earlier one of its id."),
        "strings": Key(MapOf(Text()), "Text that replaces a game's, by key."),
        "attachments": Key(MapOf(_ATTACHMENT, ID), "Modules to add to stories, each under the id of its new choice."),
    },
    {"id": "pack", "campaigns": "games", "requires": "depends_on"},
)


def build_pack(tree: Node, faults: Faults, build_game: Callable[[Path], Built]) -> Built:
    """What can be checked only against other games and packs is checked when they are loaded together."""
    source = SHAPE.read(tree, faults)
    if source is None:
        raise faults.error()
    pack = _Pack(source, Draft("", source, faults, build_game))
    document = {"formatVersion": 2, "pack": pack.lower()}
    found: list[Finding] = faults.findings
    if not found:
        read_pack(Sourced(document, None, pack.draft.source_map.locate), found)
    if found:
        raise ContentError(in_reading_order(found))
    return Built(stamped(document), pack.draft.source_map, tuple(pack.warnings))


class _Pack:
    def __init__(self, source: Fields, draft: Draft) -> None:
        self.draft = draft
        self.warnings: list[Finding] = []
        self._source = source
        self._id: str = source.get("pack", "untitled")
        self._games: list[Json] = []
        self._versions: set[tuple[str, str]] = set()
        self._strings: dict[str, str] = {}
        draft.source_map = SourceMap({(): source.node.place})

    def lower(self) -> Json:
        source, mark = self._source, self.draft.mark
        for index, file in enumerate(files := source.get("games", ())):
            named = Fields(file=file)
            named.node = MapNode(files.at(index), {}, {})
            if game := included_module(named, self.draft):
                self._carry(game, hidden=False)
        strings = source.section("strings")
        for key, text in strings.items():
            self._strings[key] = text
            mark(("pack", "strings", key), strings.key_at(key))
        needs = source.section("depends_on")
        for index, name in enumerate(needs):
            mark(("pack", "dependsOn", index), needs.key_at(name))
        for name, key in (("id", "pack"), ("kindId", "kind"), ("dependsOn", "depends_on")):
            mark(("pack", name), source.at(key))
        attachments = self._attachments()
        first_kind = self._games[0]["campaign"]["kindId"] if self._games else _KIND_IDS["story"]
        block = {
            "id": self._id,
            "version": source.get("version", "1.0.0"),
            "kindId": _KIND_IDS.get(source.get("kind", ""), first_kind),
            "dependsOn": [{"id": name, "version": version} for name, version in needs.items()],
            "campaigns": self._games,
            "strings": self._strings,
            "attachments": attachments,
        }
        if gate := source.get("experiment"):
            mark(("pack", "experimentGate"), gate.at("percent"))
            block["experimentGate"] = {"experimentId" if key == "id" else key: value for key, value in gate.items()}
        return block

    def _attachments(self) -> list[Json]:
        written = self._source.section("attachments")
        attachments: list[Json] = []
        for alias, fields in written.items():
            trail: Trail = ("pack", "attachments", len(attachments))
            self.draft.mark(trail, written.key_at(alias))
            self.draft.mark((*trail, "hostCampaignId"), fields.at("game"))
            self.draft.mark((*trail, "payload", "hostNodeId"), fields.at("scene"))
            choice = self._choice(alias, fields, (*trail, "payload", "choice"))
            if (module := included_module(fields, self.draft)) is None:
                continue
            self._carry(module, hidden=True)
            exits = dict(fields.section("exits"))
            attachment = {
                "hostCampaignId": fields.get("game"),
                "include": include_of(alias, fields, module, exits, self.draft, (*trail, "include")),
                "payload": {"hostNodeId": fields.get("scene"), "choice": choice},
            }
            attachments.append(attachment | ({"was": list(fields["was"])} if "was" in fields else {}))
        return attachments

    def _choice(self, alias: str, fields: Fields, trail: Trail) -> Json:
        choice: dict[str, Json] = {"id": alias}
        for key, name in (("text", "labelKey"), ("locked", "requirementFailKey")):
            if key in fields:
                choice[name] = f"{self._id}.{alias}.{key}"
                self._strings[choice[name]] = fields[key]
                self.draft.mark(("pack", "strings", choice[name]), fields.at(key))
        if "text" in fields and not fields["text"].strip():
            self.draft.faults.add("invalid_value", fields.key_at("text"), "a choice needs some text.")
        if "locked" in fields and "needs" not in fields.written:
            self.draft.faults.add("missing_field", fields.key_at("locked"), '"locked" explains a "needs", so add one.')
        for key, name in (("if", "showWhen"), ("needs", "requirements")):
            if key in fields:
                choice[name] = self._condition(fields[key])
                self.draft.mark((*trail, name), fields.at(key))
        if fields.get("once"):
            unvisited = leaf(f"visited.{alias}", "==", 0)
            choice["showWhen"] = {"all": [choice["showWhen"], unvisited]} if "showWhen" in choice else unvisited
        return choice

    def _condition(self, code: Scalar) -> Json:
        terms = _HostTerms(code.text)
        condition: Json = {"all": []}
        with self.draft.reading(code):
            condition = terms.condition(parse_expression(code.text))
        for error in terms.errors:
            self.draft.report(error, code)
        return condition

    def _carry(self, game: Built, *, hidden: bool) -> None:
        """A module is carried once however often it is attached, and is kept out of menus."""
        document = game.document
        name = (document["campaign"]["id"], document["campaign"]["version"])
        if hidden and name in self._versions:
            return
        self._versions.add(name)
        for trail, place in game.source_map.places.items():
            self.draft.mark(("pack", "campaigns", len(self._games), *trail), place)
        self._games.append(document | {"catalog": document["catalog"] | {"hidden": True}} if hidden else document)
        self.warnings += game.warnings


class _HostTerms(ConditionLowering):
    """A condition on a story that is not at hand, so nothing is known of its variables' types."""

    def field(self, expression: Expression) -> str:
        if isinstance(expression, Call) and expression.function in ("visited", "achieved"):
            return f"{expression.function}.{self.word(self.arguments(expression, 'id')[0])}"
        if not isinstance(expression, Name):
            message = 'an attachment can only compare a name with a fixed value, as in "coins >= 2".'
            raise ExpressionError(message, expression.start)
        is_field = expression.path == "turn" or expression.path.startswith(("visited.", "achieved."))
        return expression.path if is_field else f"var.{expression.path}"

    def truth(self, expression: Expression) -> Json:
        field = self.field(expression)
        return leaf(field, "!=", 0) if field.startswith("visited.") else leaf(field, "==", True)
