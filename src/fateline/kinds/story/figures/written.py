"""The words that an author wrote for a reader: lines, alternatives and choices, whether or not play comes to them."""

from collections.abc import Iterator
from typing import NamedTuple

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.core.templates import Template, parse_template
from fateline.core.text import Texts, placeholders
from fateline.kinds.story.figures.words import repeated, words_written
from fateline.kinds.story.prover.causes import Quote
from fateline.kinds.story.prover.graph.scenes import Scenes
from fateline.kinds.story.rules.model import Argument, ChoiceNode, Story, TextLine
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Choice, Linked
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.renames import SCOPE
from fateline.kinds.story.rules.runtime import StoryRules


class Writing(NamedTuple):
    """Some words in a procedure or a scene. Those of a module that was included before are a copy."""

    place: str
    trail: Trail
    words: int
    is_copy: bool = False

    @property
    def knot(self) -> str:
        """Of a scene in a module, the name that the module is included under."""
        return self.place.partition("." if self.trail[2] == "procedures" else SCOPE)[0]


class Echo(NamedTuple):
    """What is said on a choice's own line, which starts with the part of its label that stands before any brackets."""

    say: model.Say
    most_words: int | None
    """Those of that part, if the source tells. A reply may go on with the words in the brackets by chance."""


def writings(campaign: Campaign, quote: Quote) -> list[Writing]:
    rules = campaign.rules
    if isinstance(rules, ProgramRules):
        return list(_in_program(rules.linked, campaign.texts, quote))
    assert isinstance(rules, StoryRules)
    return list(_in_graph(rules.story, campaign.texts))


def template_of(instruction: model.Instruction, texts: Texts) -> Template:
    wording = model.wording_of(instruction) or model.Wording()
    return parse_template(texts.get(wording.key) if wording.key else wording.text)


def echo_of(choice: Choice, quote: Quote) -> Echo | None:
    block: Block | None = choice.body
    while block is not None:
        if says := [each for each in block.steps if isinstance(each, model.Say)]:
            if says[0].at != choice.offer.at:
                return None
            echoed = quote((*choice.trail, model.ECHOED))
            return Echo(says[0], None if echoed is None else len(words_written((echoed,))))
        block = block.after if isinstance(block.exit, model.Call) else None
    return None


def _in_program(linked: Linked, texts: Texts, quote: Quote) -> Iterator[Writing]:
    labels = {
        echo.say: words_written(template_of(choice.offer, texts))[: echo.most_words]
        for choice in linked.choices.values()
        if (echo := echo_of(choice, quote))
    }
    for block in linked.blocks:
        for index, step in enumerate(block.steps):
            if isinstance(step, model.Say | model.Offer) and (words := words_written(template_of(step, texts))):
                label = labels.get(step, ()) if isinstance(step, model.Say) else ()
                yield Writing(block.procedure, block.trail_of(index), len(words) - repeated(label, words))


def _in_graph(story: Story, texts: Texts) -> Iterator[Writing]:
    def count(key: str | None, lines: tuple[TextLine, ...], printed: bool = True) -> int:
        text = texts.get(key) if key else ""
        for name in placeholders(text) if printed else ():
            text = text.replace(f"{{{name}}}", "")
        total = len(words_written((text,)))
        for line in lines:
            total += len(words_written(line_template(line, texts)))
            total += sum(count(None, each.lines or ()) for each in line.args.values() if isinstance(each, Argument))
        return total

    scenes, seen = Scenes(story, texts.table), set[tuple[object, ...]]()
    for name, node in story.nodes.items():
        trail, scene = (*CONTENT, "nodes", name), scenes.of(name)
        parts: list[tuple[Trail, str | None, tuple[TextLine, ...]]] = [((), node.text_key, node.lines)]
        for index, choice in enumerate(node.choices if isinstance(node, ChoiceNode) else ()):
            parts.append((("choices", index), choice.label_key, (choice.label,) if choice.label else ()))
        for inside, key, lines in parts:
            same = (name.rpartition(SCOPE)[2], inside, key, *(line.key or line.text for line in lines))
            if words := count(key, lines, printed=not inside):
                yield Writing(scene, (*trail, *inside), words, same in seen)
            seen.add(same)


def line_template(line: TextLine, texts: Texts) -> Template:
    return parse_template(texts.get(line.key) if line.key else line.text or "")
