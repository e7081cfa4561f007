"""A pack's attachments: each adds one choice to a story, which leads into a module."""

from fateline.authoring.conditions import ConditionLowering, leaf
from fateline.authoring.draft import CAMPAIGN_ID, ID, PackDraft
from fateline.authoring.expressions import Expression, ExpressionError, FunctionCall, Name
from fateline.authoring.shapes import Boolean, Code, Fields, Key, ListOf, Record, Text
from fateline.core.canonical import Json, Trail
from fateline.kinds.story.yaml.includes import include_of
from fateline.kinds.story.yaml.shape import INCLUDE_KEYS

ATTACHMENT = Record(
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


def lower_attachment(alias: str, fields: Fields, pack: PackDraft, trail: Trail) -> Json:
    draft = pack.draft
    draft.mark((*trail, "hostCampaignId"), fields.at("game"))
    draft.mark((*trail, "payload", "hostNodeId"), fields.at("scene"))
    choice = _choice(alias, fields, pack, (*trail, "payload", "choice"))
    if (module := draft.included(fields)) is None:
        return None
    pack.add_game(module, hidden=True)
    attachment = {
        "hostCampaignId": fields.get("game"),
        "include": include_of(alias, fields, module, dict(fields.section("exits")), draft, (*trail, "include")),
        "payload": {"hostNodeId": fields.get("scene"), "choice": choice},
    }
    return attachment | ({"was": list(fields["was"])} if "was" in fields else {})


def _choice(alias: str, fields: Fields, pack: PackDraft, trail: Trail) -> Json:
    draft = pack.draft
    choice: dict[str, Json] = {"id": alias}
    for key, name in (("text", "labelKey"), ("locked", "requirementFailKey")):
        if key in fields:
            choice[name] = pack.add_text(f"{pack.id}.{alias}.{key}", fields[key], fields.at(key))
    if "text" in fields and not fields["text"].strip():
        draft.faults.add("invalid_value", fields.key_at("text"), "a choice needs some text.")
    if "locked" in fields and "needs" not in fields.written:
        draft.faults.add("missing_field", fields.key_at("locked"), '"locked" explains a "needs", so add one.')
    for key, name in (("if", "showWhen"), ("needs", "requirements")):
        if key in fields:
            choice[name] = _HostConditions(fields[key].text).lower(fields[key], draft)
            draft.mark((*trail, name), fields.at(key))
    if fields.get("once"):
        unvisited = leaf(f"visited.{alias}", "==", 0)
        choice["showWhen"] = {"all": [choice["showWhen"], unvisited]} if "showWhen" in choice else unvisited
    return choice


class _HostConditions(ConditionLowering):
    """A condition on a story that is not loaded, so nothing is known of its variables' types."""

    def field(self, expression: Expression) -> str:
        if isinstance(expression, FunctionCall) and expression.function in ("visited", "achieved"):
            return f"{expression.function}.{self.word(self.arguments(expression, 'id')[0])}"
        if not isinstance(expression, Name):
            message = 'an attachment can only compare a name with a fixed value, as in "coins >= 2".'
            raise ExpressionError(message, expression.start)
        is_field = expression.path == "turn" or expression.path.startswith(("visited.", "achieved."))
        return expression.path if is_field else f"var.{expression.path}"

    def truth(self, expression: Expression) -> Json:
        field = self.field(expression)
        return leaf(field, "!=", 0) if field.startswith("visited.") else leaf(field, "==", True)
