"""What a story's source may hold. The sentences here are also what an editor shows."""

import re

from fateline.authoring.draft import HEAD, ID, VERSION
from fateline.authoring.shapes import (
    Boolean,
    Code,
    Integer,
    Key,
    ListOf,
    MapOf,
    Pattern,
    Prose,
    Record,
    Shorthand,
    Text,
    Word,
)
from fateline.core.rng import MAX_DRAW
from fateline.kinds.story.rules.model import MAX_SETTLE_LIMIT, MAX_TEXT_LENGTH, SETTLE_LIMIT
from fateline.kinds.story.yaml.cues import CUE_KEYS

NAME = Pattern(re.compile(r"[^\W\d]\w{0,99}"), 'a name made of letters, digits and "_", starting with a letter')
_PATH = Pattern(re.compile(r"\w[\w.:-]{0,299}"), "an id")

_WAS = Key(ListOf(_PATH, or_one=True), "What this used to be called, so that old saves follow the rename.")
_DO = Key(ListOf(Code(), or_one=True), 'Effects, such as "coins -= 2; bribed = true".')
_GOTO = Key(_PATH, "The scene that comes next.")
_REPLY = Key(Prose(), "Text shown on the way.")
_TAGS = Key(ListOf(Text(), or_one=True), "Labels for a client, delivered with the text and never translated.")
_MISTAKES = {
    **dict.fromkeys(("next", "to", "target", "divert"), "goto"),
    **dict.fromkeys(("effects", "effect", "set"), "do"),
    **dict.fromkeys(("label", "body"), "text"),
    "random": "chance",
    "image": "picture",
    "audio": "sound",
    "audioloop": "music",
}

_VARIABLE = Record(
    "a variable",
    {
        "start": Key(Code(), "Its value when a game begins."),
        "type": Key(Word(("int", "bool", "enum", "text")), "Needed only for text, which a player types in."),
        "min": Key(Integer(), "It is never lower than this."),
        "max": Key(Integer(), "It is never higher than this."),
        "values": Key(ListOf(Text()), "The words that it can be. It starts as the first."),
        "max_length": Key(Integer(1, MAX_TEXT_LENGTH), "How many characters a player may type."),
        "label": Key(Text(), "Shows it to the player, under this name. Without a label it is hidden."),
        "if": Key(Code(), "Hides it from the player unless this holds."),
        "items": Key(
            MapOf(Text(), NAME), "Makes it an inventory: the words for each variable, shown while it is true."
        ),
        "midgame": Key(Code(), "Its value in the games that were in progress when it was added."),
        "was": _WAS,
        "values_were": Key(MapOf(ListOf(Text(), or_one=True)), "Renamed values, each as new: old, or a list."),
    },
    {"initial": "start", "default": "start", "value": "start", "visible": "label"},
)
VARIABLE = Shorthand(_VARIABLE, "start", "values")

_CHANCE = Key(
    MapOf(
        Record(
            "an outcome",
            {
                "weight": Key(Integer(1, MAX_DRAW), "How likely it is, against the others. 1 if left out."),
                "do": _DO,
                "reply": _REPLY,
                **CUE_KEYS,
                "goto": _GOTO,
                "was": _WAS,
            },
            _MISTAKES | {"text": "reply"},
        ),
        ID,
    ),
    "Outcomes by id, of which the dice pick one.",
)

_BRANCH = Key(
    MapOf(
        Record(
            "a case",
            {
                "if": Key(Code(), "When this case is taken. The last case has none."),
                "do": _DO,
                "reply": _REPLY,
                **CUE_KEYS,
                "goto": _GOTO,
                "was": _WAS,
            },
            _MISTAKES | {"text": "reply", "when": "if"},
        ),
        ID,
    ),
    "Cases by id. The first whose condition holds is taken.",
)

_CHOICE = Record(
    "a choice",
    {
        "text": Key(Prose(), "What the player reads in the menu.", required=True),
        "if": Key(Code(), "Hides the choice unless this holds."),
        "needs": Key(Code(), "Shows the choice locked unless this holds."),
        "locked": Key(Text(), "Why it is locked."),
        "once": Key(Boolean(), "Hides the choice once it has been taken."),
        "ask": Key(NAME, "A text variable that the player types in on taking this choice."),
        "do": _DO,
        "reply": _REPLY,
        **CUE_KEYS,
        "unclickable": Key(Boolean(), "Shows the choice, but never lets it be taken."),
        "goto": Key(_PATH, "The scene that comes next. Without one, the player stays in this scene."),
        "chance": _CHANCE,
        "branch": _BRANCH,
        "tags": _TAGS,
        "was": _WAS,
    },
    _MISTAKES | {"when": "if", "condition": "if", "requires": "needs", "reason": "locked", "input": "ask"},
)

_SCENE = Record(
    "a scene",
    {
        "text": Key(Prose(), "What the player reads. {name} prints a variable, and {condition: this|that} picks."),
        **CUE_KEYS,
        "do": Key(_DO.shape, "Effects that apply on arriving, before the text."),
        "choices": Key(MapOf(_CHOICE, ID), "What the player can do, by id. Saves and replays remember the ids."),
        "goto": Key(_PATH, "Goes straight on to this scene."),
        "chance": _CHANCE,
        "branch": _BRANCH,
        "ending": Key(Word(("win", "loss", "neutral")), "Ends the game here."),
        "ending_id": Key(ID, "Lets several scenes count as one ending. The scene's own id if left out."),
        "tags": _TAGS,
        "was": _WAS,
    },
    _MISTAKES | {"options": "choices", "end": "ending", "outcome": "ending"},
)

_ACHIEVEMENT = Record(
    "an achievement",
    {
        "name": Key(Text(), "Its title.", required=True),
        "description": Key(Text(), "How it is earned."),
        "when": Key(Code(), "The condition that unlocks it, tested after every move.", required=True),
        "hidden": Key(Boolean(), "Keeps it secret until it is earned."),
        "was": _WAS,
    },
    {"if": "when", "condition": "when", "title": "name"},
)

_ASSERTION = Record(
    "an assertion",
    {
        "reachable": Key(_PATH, "This ending can be reached."),
        "unreachable": Key(_PATH, "This scene, or scene.choice, is meant to be out of reach, with all behind it."),
        "at": Key(_PATH, 'The scene that "always" or "never" is about.'),
        "always": Key(Code(), "This holds whenever the story arrives at the scene."),
        "never": Key(Code(), "This never holds when the story arrives at the scene."),
        "ending": Key(_PATH, 'The ending that "implies" is about.'),
        "implies": Key(Code(), "This holds in every game that has that ending."),
    },
)

_MODULE = Record(
    "a module",
    {
        "entry": Key(_PATH, "Where a story that includes this one comes in. The start, if left out."),
        "inputs": Key(ListOf(NAME, or_one=True), "Variables that the including story may set on the way in."),
        "outputs": Key(ListOf(NAME, or_one=True), "Variables that it may read on the way out."),
    },
)

INCLUDE_KEYS = {
    "file": Key(Text(), "The module's source or portable file, relative to this one.", required=True),
    "version": Key(VERSION, "Refuses any other version of the module."),
    "exits": Key(MapOf(_PATH), "For each of the module's endings, the scene of this story that follows."),
    "inputs": Key(MapOf(NAME), "Copied in, each as the module's variable: this story's."),
    "outputs": Key(MapOf(NAME), "Copied out, each as the module's variable: this story's."),
}

_DROPPED = Record(
    "a list of what was dropped",
    {
        "variables": Key(ListOf(_PATH, or_one=True), "Variables whose values old saves may lose."),
        "achievements": Key(ListOf(_PATH, or_one=True), "Achievements that old saves may lose."),
    },
)

_MIGRATION = Record(
    "a migration",
    {
        "from": Key(Text(), "The version whose saves it converts.", required=True),
        "scenes": Key(MapOf(_PATH), "Scenes, each as old: new."),
        "endings": Key(MapOf(_PATH), "Endings, each as old: new."),
        "variables": Key(MapOf(_PATH), "Variables, each as old: new."),
        "achievements": Key(MapOf(_PATH), "Achievements, each as old: new."),
        "dropped": Key(_DROPPED, "What is gone on purpose."),
    },
)

SHAPE = Record(
    "a story",
    HEAD
    | {
        "author": Key(Text(), "Who wrote it, for the title page."),
        "cover": Key(Text(), "A picture from the story's folder, for the game menu and the title page."),
        "cover_alt": Key(Text(), "Describes the cover, for those who cannot see it."),
        "theme": Key(Word(("dark", "light")), "The page's colours, unless the player has chosen."),
        "stylesheet": Key(Text(), "A CSS file from the story's folder, which styles the story's pane."),
        "variables": Key(MapOf(VARIABLE, NAME), "What the story remembers, by name."),
        "scenes": Key(MapOf(_SCENE, ID), "The scenes, by id.", required=True),
        "start": Key(_PATH, "The scene that a game begins with. The first, if left out."),
        "achievements": Key(MapOf(_ACHIEVEMENT, ID), "What players can earn, by id."),
        "assertions": Key(ListOf(_ASSERTION), "Claims that `fateline check` proves."),
        "settle_limit": Key(Integer(SETTLE_LIMIT, MAX_SETTLE_LIMIT), "How many scenes one move may pass through."),
        "module": Key(_MODULE, "Lets other stories include this one."),
        "includes": Key(
            MapOf(Record("an include", INCLUDE_KEYS | {"was": _WAS}), ID),
            "Modules, each under the id that leads to it.",
        ),
        "dropped": Key(_DROPPED, "What earlier versions had and is gone on purpose."),
        "migrations": Key(ListOf(_MIGRATION), 'Conversions that "was" cannot express, oldest first.'),
    },
    {"nodes": "scenes", "passages": "scenes", "vars": "variables", "stats": "variables", "name": "title"},
)
