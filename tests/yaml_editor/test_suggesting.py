"""Completion and quick fixes."""

import pytest

import fateline
from fateline.authoring import build
from fateline.authoring.unsaved import unsaved
from tests.yaml_editor.support import (
    CURSOR,
    HARBOUR,
    PACKAGE,
    PROJECT,
    apply,
    completions,
    faults_of,
    index_of,
    played,
    text_of,
    write,
)

PICTURES = {"art/gull.png": "", "art/sea.ogg": "", "cover.JPG": "", ".hidden/secret.png": ""}
SIMULATION, WORLD = (
    (PACKAGE / "kinds" / kind / "starters/starter.yaml").read_text(encoding="utf-8") for kind in ("simulation", "world")
)


@pytest.mark.parametrize(
    ("old", "typed", "offered", "withheld"),
    [
        ("goto: deep", "goto: ‸", {"quay", "room-14", "tower"}, {"coins", "stairs"}),
        ("goto: deep}", "goto: de‸", {"deep"}, set()),
        ("text: Room.", "text: Room.\n    ‸", {"picture: ", "do: "}, {"text: ", "choices: ", "needs: "}),
        ("text: Room.", "te‸\n    do: seen = 1", {"text: "}, {"do: "}),
        ("text: Room.", "te‸: Room.", {"text"}, {"text: "}),
        ("  sea: {", "  new:\n    ‸\n  sea: {", {"text: ", "choices: "}, set()),
        ("  seen:", "  seen:\n    ‸", {"start: ", "label: "}, set()),
        ("{text: Down,", "{text: Down, ‸,", {"needs: "}, {"goto: "}),
        ("start: quay", "‸", {"start: ", "theme: "}, {"scenes: "}),
        ("  - reachable: sea", "  - ‸", {"reachable: "}, set()),
        ("ending: win", "ending: ‸", {"win", "loss", "neutral"}, {"sea"}),
        ("once: true}", "once: ‸}", {"true", "false"}, set()),
        ("coins > 7", "coins > 7 and (‸", {"mood", "visited", "turn"}, {"quay", "bag"}),
        ("coins > 7", "mood == ‸", {"calm", '"very sad"'}, {"wild"}),
        ("turn > 12", "weather in [calm, ‸", {"wild"}, {"angry"}),
        ("coins > 7", "ending == ‸", {"sea", "rest"}, {"bed", "quay"}),
        ("needs: turn > 12", "needs: visited(‸", {"quay", "tower"}, {"coins"}),
        ("needs: turn > 12", "needs: visited(quay.dice.‸)", {"won", "lost"}, {"quay"}),
        ("needs: turn > 12", "needs: achieved(tower::‸)", {"keeper"}, {"rich"}),
        ("- shown = mood", "- seen += 1; ‸", {"coins"}, {"quay"}),
        ("- shown = mood", "- shown = a‸", {"angry"}, set()),
        ("text: Room.", "text: You have {co‸ left.", {"coins"}, set()),
        ("jingle|calm}", "jingle {‸}|calm}", {"coins"}, set()),
        ("text: Room.", "text: Ro‸", set(), {"coins", "text: "}),
        ("start: quay", "start: quay # ‸", set(), {"quay"}),
        ("text: Room.", "picture: ‸", {"art/gull.png", "cover.JPG"}, {"art/sea.ogg", ".hidden/secret.png"}),
        ("text: Room.", "music: art/‸", {"art/sea.ogg"}, {"art/gull.png"}),
        ("text: Room.", 'text: A <img src="‸">', {"art/gull.png"}, set()),
        ("file: _lighthouse.yaml", "file: ‸", {"_lighthouse.yaml"}, {"cover.JPG"}),
        ("{done: quay, fell: sea}", "{done: quay, ‸}", {"fell"}, {"done", "stairs"}),
        ("outputs: {purse", "outputs: {‸", {"purse"}, {"sky"}),
    ],
)
def test_completion_offers_what_can_stand_at_the_cursor(folder, old, typed, offered, withheld):
    found = completions(folder, PROJECT | PICTURES | {"harbour.yaml": HARBOUR.replace(old, typed, 1)}).keys()
    assert found >= offered
    assert found.isdisjoint(withheld)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        (SIMULATION.replace("job == baker", "job == ‸"), "washer_up"),
        (SIMULATION.replace("do: skill.baking", "do: skill.‸"), "baking"),
        (SIMULATION.replace("when: savings", "when: ‸"), "savings"),
        (SIMULATION.replace("    pay: 190", "    ‸"), "pay: "),
        (WORLD.replace("sells: lemonade", "sells: ‸"), "boat_ride"),
        (WORLD.replace("staff: {attendant: 1}", "staff: ‸"), "sweeper"),
        (WORLD.replace("guests.fun", "guests.‸"), "thirst"),
        (WORLD.replace("severity: info", "severity: ‸"), "info"),
        ("pack: p\nattachments:\n  a:\n    game: harbour\n    scene: ‸\n", "cellar"),
        ("pack: p\nstrings:\n  harbour.choice.quay.‸: Go\n", "sulk"),
        ("pack: p\nstrings:\n‸\n", "depends_on: "),
    ],
    ids=lambda each: each[:12],
)
def test_other_kinds_and_packs_are_completed_too(folder, text, offered):
    assert offered in completions(folder, {"a.yaml": text} | PROJECT)


def test_a_completion_replaces_only_the_last_part_of_what_is_typed(folder):
    line = "        needs: visited(quay.di‸)"
    files = PROJECT | {"harbour.yaml": HARBOUR.replace("        needs: turn > 12", line)}
    assert completions(folder, files)["dice"].column == line.index(CURSOR) - len("di") + 1


def fixes_in(main):
    index = index_of(main)
    return {fix.title: fix for finding in faults_of(main) for fix in index.fixes(finding)}


@pytest.mark.parametrize(
    ("whole", "right", "wrong"),
    [
        *(
            (HARBOUR, *each)
            for each in [
                ("goto: deep", "goto: depe"),
                ("goto: deep", "next: deep"),
                ("ending: win", "ending: wni"),
                ("calm_days\\t", "clam_days\\t"),
                ("{visited(quay.sign)", "{visited(quay.sing)"),
                ("{coins:no", "{cions:no"),
                ("mood == angry", "mood == angyr"),
                ("achieved(rich)", "acheived(rich)"),
                ("achieved(tower::keeper)", "achieved(tower::keper)"),
                ("{ending: rest,", "{ending: rets,"),
                ("{done: quay", "{dnoe: quay"),
                ("ask: name", "ask: nmae"),
            ]
        ),
        (SIMULATION, "job == baker", "job == bakre"),
        (SIMULATION, "pay: 190", "pya: 190"),
        (WORLD, "sells: lemonade", "sells: lemonaid"),
        (WORLD, "do: thirst", "do: thrist"),
    ],
    ids=lambda each: each[:24],
)
def test_the_first_fix_for_a_misspelling_restores_the_text(folder, whole, right, wrong):
    main = write(folder, PROJECT | {"harbour.yaml": whole.replace(right, wrong, 1)})
    apply(next(iter(fixes_in(main).values())).edits)
    assert main.read_text(encoding="utf-8") == whole


def test_a_fault_is_underlined_at_its_name(folder):
    main = write(folder, PROJECT | {"harbour.yaml": HARBOUR.replace("quay.beg.rich", "quay.bge.rich")})
    assert [text_of(span) for each in faults_of(main) for span in index_of(main).spans_of(each)] == ["bge"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (HARBOUR.replace("goto: deep", "goto: attic"), 'Add the scene "attic"'),
        (HARBOUR.replace("coins > 7", "luck > 7"), 'Declare "luck" as a number'),
        ("id: a\ntitle: A\nscenes:\n  a: {do: lit = true, text: A., ending: win}", 'Declare "lit" as true or false'),
        ("id: a\ntitle: A\nvariables:\nscenes:\n  a: {do: n = 1, text: A., ending: win}", 'Declare "n" as a number'),
        ("id: a\ntitle: A\nscenes: {a: {text: A., goto: b}}", 'Add the scene "b"'),
    ],
    ids=lambda each: each[-20:],
)
def test_what_is_missing_can_be_declared(folder, text, title):
    main = write(folder, PROJECT | {"harbour.yaml": text})
    apply(fixes_in(main)[title].edits)
    assert faults_of(main) == []


@pytest.mark.parametrize(
    ("old", "new", "written", "rewritten"),
    [
        ("cellar", "vault", "\n  cellar:", "\n  vault:"),
        ("bribed", "paid", "\n  bribed:", "\n  paid:"),
        ("sailor", "seafarer", "\n  sailor:", "\n  seafarer:"),
        ("work", "toil", " work: {", " toil: {"),
        ("wild", "rough", "wild", "rough"),
    ],
)
@pytest.mark.parametrize("is_saved", [False, True], ids=["unsaved", "saved"])
def test_a_rename_by_hand_is_noticed_finished_and_declared(folder, old, new, written, rewritten, is_saved):
    main = write(folder, PROJECT)
    with unsaved({}):
        game, _ = played(build(main), "a", 6)
    assert list(index_of(main).warnings()) == []
    edited = {name: PROJECT[name].replace(written, rewritten) for name in ("harbour.yaml", "_lighthouse.yaml")}
    if is_saved:
        write(folder, edited)
    with unsaved({folder / name: text for name, text in edited.items()}):
        index = index_of(main)
        [warning] = index.warnings()
        assert f'seems to be "{old}"' in warning.message
        assert list(map(text_of, index.spans_of(warning))) == [new]
        [fix] = index.fixes(warning)
    write(folder, edited)
    assert all(next(iter(index.fixes(each))) == fix for each in faults_of(main))
    apply(fix.edits)
    assert list(index_of(main).warnings()) == []
    with unsaved({}):
        assert fateline.Game.load(build(main), game.save()).scene.body.text == game.scene.body.text


@pytest.mark.parametrize(
    ("written", "rewritten"),
    [
        ("  bed: {text: You sleep., ending: neutral, ending_id: rest}", "  cave: {reply: Dark and wet, goto: quay}"),
        ("  bribed: false", "  paid: {start: false, was: bribed}"),
        ("  calm_days: 0", "  storms: 0\n  floods: 0"),
        ("  bag: {", "  sack: {"),
    ],
)
def test_other_edits_are_not_taken_for_renames(folder, written, rewritten):
    main = write(folder, PROJECT)
    with unsaved({main: HARBOUR.replace(written, rewritten)}):
        assert list(index_of(main).warnings()) == []


@pytest.mark.parametrize("separator", ["\x85", "\u2028", "\u2029"])
def test_a_pasted_line_separator_shifts_no_fault(folder, separator):
    text = f'id: a\ntitle: "A{separator * 9}B"\nscenes:\n  docks: {{text: "A{separator}B", goto: dokcs, speaker: Ann}}'
    main = write(folder, {"a.yaml": text})
    assert [(each.line, each.column) for each in faults_of(main)] == [(4, 30)]
    apply(fixes_in(main)['Change to "docks"'].edits)
    assert main.read_text(encoding="utf-8") == text.replace("dokcs", "docks")
