import json
import re

from fateline.cli.checking import limits_of
from fateline.cli.one_story import one_story
from fateline.kinds.story.map.charting import chart_data
from tests.commands import run_fateline
from tests.support import choice, ending, menu, story, when

HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    '"]; evil -> x; // \\N \\',
    "a|b --> c `d` %% #35; &amp; $data",
    "<!--<script> Zoë 🎲",
    "1. www.example.com",
    "- a_b_ _c_",
    "__proto__",
    "end",
]

INN = """\
VAR coins = 0
VAR next = -> yard
-> hall
=== hall
A low room.
- (menu)
* [Ask] The landlord shrugs.
    * * Again[.], I say.
    * * [Leave it] -> menu
    - - He polishes a glass.
* (pay) {coins > 0} [Pay] -> cellar
* [Wait] -> clock ->
- Night comes.
* [Stairs] -> upstairs
* [Door] -> next
= upstairs
<- gossip
* [Sleep] -> END
=== clock
It strikes {twice(2)}.
->->
=== gossip
* [Listen] -> yard
=== yard
Rain. # ending: soaked loss
-> END
=== cellar
Barrels. -> END
=== function twice(n)
~ return n * 2
"""


def hostile():
    """Each text is a scene's id, its prose, a choice's id and its label."""
    nodes = {
        text: menu(words, choice(text, onward) | {"label": words}, choice("stop", "last"))
        for text, onward in zip(HOSTILE, [*HOSTILE[1:], HOSTILE[0]], strict=True)
        for words in [text.replace("&", "&amp;")]
    }
    nodes[HOSTILE[-2]]["choices"][0]["showWhen"] = when("turn", "less_than", 0)
    document = story(nodes | {"last": ending("Last.", HOSTILE[1])})
    document["strings"]["tale.title"] = "</title>" + HOSTILE[0]
    keys = {key: f"text.{number}" for number, key in enumerate(document["strings"])}
    text = re.sub(
        r'"(?:[^"\\]|\\.)*"',
        lambda found: json.dumps(keys.get(each := json.loads(found[0]), each)),
        json.dumps(document),
    )
    return json.loads(text)


def saved(folder, source, name="story.ink"):
    """A source, or a portable document."""
    path = folder / (name if isinstance(source, str) else "story.json")
    path.write_text(source if isinstance(source, str) else json.dumps(source), encoding="utf-8")
    return path


def game_of(path):
    return one_story([str(path)], None, "has a map")


def charted(path, games=20, timeout=None):
    game = game_of(path)
    return chart_data(game.campaign, game.proof_report(limits_of(timeout)), game.locate, games)


def drawn(path, name, *options):
    run = run_fateline("map", path, "-o", path.with_name(name), *options)
    assert (run.returncode, run.stderr) == (0, ""), run.stderr
    return path.with_name(name)


def counted(path, *options):
    run = run_fateline("count", path.name, "--json", *options, cwd=path.parent)
    assert (run.returncode, run.stderr) == (0, ""), run.stderr
    return json.loads(run.stdout)
