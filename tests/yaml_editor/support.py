"""Asks the kinds' languages about YAML files, as the language server does."""

import random
from pathlib import Path

import fateline
from fateline.authoring import build
from fateline.authoring.unsaved import source_text, unsaved
from fateline.content.kinds import known_kinds, load_part
from fateline.desk.language import Edit
from tests.support import ROOT

PACKAGE = ROOT / "src" / "fateline"
CURSOR = "‸"

HARBOUR = """\
id: harbour
title: The Harbour  # quay and coins are only words here
variables:
  coins: {start: 3, min: 0, max: 20, label: coins}
  bribed: false
  seen:
  mood:
    - calm
    - angry
    - very sad
  shown: {values: [calm, angry, very sad], start: angry, midgame: calm}
  weather: [calm, wild]
  calm_days: 0
  rope: false
  name: {type: text, start: coins}
  bag: {label: Bag, if: coins > 0, items: {rope: rope}}
includes:
  tower:
    file: _lighthouse.yaml
    inputs: {purse: coins, sky: weather}
    outputs: {purse: coins}
    exits: {done: quay, fell: sea}
start: quay
scenes:
  quay:
    text: >  # a comment, with {coins}
      The quay is {mood == angry:loud, and {coins:no|one|some} coins
      jingle|calm}.

      You have {coins} coins, \\{coins\\}, {name}.
    choices:
      work: {text: 'It''s work, for {coins + 2}', do: "coins += 2;\\u0020calm_days\\t+= 1", once: true}
      sign: {text: Sign, ask: name, reply: "\\"Caf\\u00e9\\", {name}? \\
        {visited(quay.sign):|Once|Again}"}
      sulk:
        text: Sulk
        if: &glum mood in [calm, "very sad"] or "angry" == shown
        do:
          - shown = mood
          - |
            mood = if(bribed, "calm", "angry")
            seen += 1
      dice:
        text: Dice
        needs: *glum
        locked: No {coins}.
        chance:
          won: {do: bribed = yes; rope = true}
          lost:
            goto: "room-14"
      beg:
        text: Beg
        branch:
          poor: {if: coins
              < 2, goto: "room-14"}
          rich: {do: 'weather = wild'}
      climb: {text: Climb, if: visited.quay.beg.rich or visited(tower::stairs.help) < 2, goto: tower}
      leave: &leave
        text: Leave
        needs: turn > 12
        goto: sea
  room-14:
    text: Room.
    choices:
      <<: &common
        wait: {text: Wait, once: true, do: seen += 1}
      leave: *leave
      back: {text: Back, if: visited.room-14.wait or visited(room-14) > 1 or achieved(tower::keeper), goto: cellar}
      drown: {text: Drown, if: visited("quay.dice.won") > 1, goto: deep}
  cellar:
    text: Cellar.
    choices:
      <<: *common
      up: {<<: *leave, needs: not achieved.rich, goto: quay}
      down: {text: Down, if: visited(cellar.wait), goto: bed}
      cheat: {text: Cheat, if: coins > 20, goto: bed}
  sea: {text: You sail., ending: win}
  deep: {text: You sink., ending: loss, ending_id: sea}
  bed: {text: You sleep., ending: neutral, ending_id: rest}
achievements:
  rich: {name: rich, when: coins > 7}
  sailor:
    name: Sailor
    when: ending in [sea, rest] and achieved(rich)
assertions:
  - reachable: sea
  - unreachable: cellar.cheat
  - {at: "tower::stairs", always: coins >= 0}
  - {ending: rest, implies: visited(cellar)}
"""

LIGHTHOUSE = """\
id: lighthouse
title: The Lighthouse
module: {entry: stairs, inputs: [purse, sky], outputs: purse}
variables:
  purse: {start: 0, min: 0, max: 20}
  sky: [calm, wild]
scenes:
  stairs:
    text: The keeper needs oil.
    choices:
      help: {text: Carry it up, once: true, do: purse += 1, goto: done}
      lean: {text: Lean out, if: sky == wild, goto: fell}
      go: {text: Go, goto: done}
  done: {text: The lamp is lit., ending: neutral}
  fell: {text: You fall., ending: neutral}
achievements:
  keeper: {name: Keeper, when: purse > 4}
"""

WINTER = """\
pack: winter
strings:
  harbour.scene.cellar: A cold cellar, and {coins} coins.
  harbour.choice.quay.sulk: Shiver
  harbour.item.bag.rope: stiff rope
  harbour.achievement.rich.name: Warm
attachments:
  beacon:
    game: harbour
    scene: cellar
    text: Walk out to the beacon
    if: mood == calm and visited(quay.work) == 1 and visited(beacon) < 2
    file: _lighthouse.yaml
    inputs: {purse: coins}
    exits: {done: quay, fell: sea}
"""
PROJECT = {"harbour.yaml": HARBOUR, "_lighthouse.yaml": LIGHTHOUSE, "winter.yaml": WINTER}


def write(folder, files):
    """The path of the first."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return (folder / next(iter(files))).resolve()


def language_of(path):
    languages = (load_part(kind.editors[".yaml"], None) for kind in known_kinds().values())
    return next((each for each in languages if each.is_game(path)), None)


def index_of(path):
    return language_of(path).index(path)


def named(index, path):
    """A symbol by its name after those of the things that it is in, as in `scenes/quay/work`."""

    def path_of(symbol):
        return f"{path_of(symbol.parent)}/{symbol.name}" if symbol.parent else symbol.name

    return next(each for each in index.symbols if path_of(each) == path)


def offsets(text, span):
    starts = [0, *(at + 1 for at, each in enumerate(text) if each == "\n")]
    return starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1


def text_of(span):
    text = source_text(Path(span.file))
    return text[slice(*offsets(text, span))]


def apply(edits):
    edits = list(edits)
    for file in {each.span.file for each in edits}:
        text = source_text(Path(file))
        own = sorted((each for each in edits if each.span.file == file), key=lambda each: each.span)
        limit = len(text)
        for (start, end), new in reversed([(offsets(text, each.span), each.text) for each in own]):
            assert end <= limit, "edits overlap"
            text, limit = text[:start] + new + text[end:], start
        Path(file).write_bytes(text.encode())


def rename(main, symbol, name):
    """`symbol` is a path for `named`, or a function of the index."""
    with unsaved({}):
        index = index_of(main)
        symbol = named(index, symbol) if isinstance(symbol, str) else symbol(index)
        spans = [symbol.span, *(use.span for use in index.uses if use.symbol is symbol and not use.is_former)]
        edits = [*index.rename(symbol, name), *(Edit(span, name) for span in spans)]
    apply(edits)


def completions(folder, files):
    """By their text, at the cursor in the first file."""
    name, text = next(iter(files.items()))
    before = text.partition(CURSOR)[0]
    main = write(folder, files | {name: text.replace(CURSOR, "")})
    found = index_of(main).complete(str(main), before.count("\n") + 1, len(before) - before.rfind("\n"))
    return {each.text: each for each in found}


def faults_of(main):
    try:
        with unsaved({}):
            build(main)
    except fateline.ContentError as error:
        return list(error.findings)
    return []


def played(content, seed, moves=40):
    """What a player sees and is offered in a random game, whatever the ids are."""
    game, dice, seen = fateline.Game(content, seed=seed), random.Random(seed), []
    while True:
        offered = [each for each in game.scene.actions if each.available]
        seen.append((game.text, [(each.label, each.available) for each in game.scene.actions]))
        if not offered or len(seen) > moves:
            return game, seen
        action = dice.choice(offered)
        game.choose(action.id, {"text": "Ann"} if action.input else None)
