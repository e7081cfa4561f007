"""A story's achievements."""

from fateline.authoring.shapes import Fields
from fateline.core.kind import CONTENT
from fateline.kinds.story.yaml.history import History
from fateline.kinds.story.yaml.logic import Logic


def lower_achievements(source: Fields, logic: Logic, history: History) -> None:
    draft, written = logic.draft, source.section("achievements")
    draft.content["achievements"] = achievements = []
    for index, name in enumerate(written.written):
        fields, trail = written.section(name), (*CONTENT, "achievements", index)
        draft.mark(trail, written.key_at(name))
        history.renamed("achievementMap", name, fields)
        keys = {
            f"{part}Key": draft.text(f"achievement.{name}.{part}", fields.get(part, ""), fields.at(part))
            for part in ("name", "description")
        }
        condition = logic.condition(fields["when"], (*trail, "condition")) if "when" in fields else {"all": []}
        achievements.append({"id": name, **keys, "condition": condition, "hidden": fields.get("hidden", False)})
