"""Small stories, and short ways to read what an editor shows of them."""

ERROR, WARNING, HINT = 1, 2, 4

VAULT = """\
// Coins in the purse.
VAR coins = 0
-> hall

=== hall ===
A hall 🏛 with {coins > 5: a butler|nobody} in it.
* [Search the sofa]
    ~ coins += 2
    -> hall
+ {coins > 5} [Pay the guard] -> vault
+ [Leave with {coins}] -> street.corner

=== vault ===
Gold, everywhere.
-> END

=== street ===
= corner
It rains.
-> END
"""
MAIN = "INCLUDE parts/cellar.ink\nVAR lamp = false\nDown you go. -> cellar\n"
CELLAR = "=== cellar ===\n~ lamp = true\nIt is {lamp: lit}.\n-> END\n"
FERRY = """\
id: ferry
title: Ferry
variables:
  coins: {start: 2, min: 0, max: 9}
scenes:
  quay:
    text: The ferry waits.
    choices:
      pay: {text: Pay., if: coins >= 4, goto: across}
      stay: {text: Stay., goto: bench}
  across:
    text: You cross.
    ending: win
  bench:
    text: You sit.
    ending: loss
"""


def marked(buffer, diagnostics, severity):
    return [buffer.under(each["range"]) for each in diagnostics if each["severity"] == severity]


def errors(buffer):
    return marked(buffer, buffer.built(), ERROR)


def shown(editor, path):
    return [each["code"] for each in editor.diagnostics.get(path.as_uri(), {}).get("diagnostics", ())]
