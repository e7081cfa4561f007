"""The story at a table that watches a game played elsewhere. A table needs a session; the game appears in its chat."""

from typing import Any

_STRINGS = {
    "fateline-stage.title": "A game played elsewhere",
    "fateline-stage.about": "A place to watch an AI player.",
    "fateline-stage.text": "An AI is playing a game elsewhere. What it sees appears in the chat, turn by turn.",
    "fateline-stage.watch": "Keep watching",
    "fateline-stage.leave": "Finish watching",
    "fateline-stage.over": "The game goes on until its run ends or is stopped.",
}
_CHOICES = [
    {"id": "watch", "labelKey": "fateline-stage.watch", "goto": "stage"},
    {"id": "leave", "labelKey": "fateline-stage.leave", "goto": "over"},
]
_NODES = {
    "stage": {"id": "stage", "kind": "choice", "textKey": "fateline-stage.text", "choices": _CHOICES},
    "over": {
        "id": "over",
        "kind": "ending",
        "textKey": "fateline-stage.over",
        "endingId": "over",
        "outcome": "neutral",
    },
}
PLACEHOLDER_ID = "fateline-stage"
PLACEHOLDER: dict[str, Any] = {
    "formatVersion": 2,
    "catalog": {
        "title": _STRINGS["fateline-stage.title"],
        "description": _STRINGS["fateline-stage.about"],
        "duration": "",
        "contentNotice": "",
        "featured": False,
    },
    "campaign": {
        "id": PLACEHOLDER_ID,
        "kindId": "story-graph",
        "version": "1.0.0",
        "titleKey": "fateline-stage.title",
        "content": {
            "descriptionKey": "fateline-stage.about",
            "startNodeId": "stage",
            "variables": {},
            "nodes": _NODES,
            "achievements": [],
        },
    },
    "strings": _STRINGS,
}
