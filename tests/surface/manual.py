"""Picks out of the whole product what the manual shows. Names count only in backticks or in a code block."""

import re
from typing import NamedTuple

from tests.support import ROOT
from tests.surface import names

_FENCED = re.compile(r"^```(\w*)[^\n]*\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_WORD = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*|\w+(?:=(?!=))?")
_FOR_DEVELOPERS = ("architecture.md", "benchmarks.md")


class Passage(NamedTuple):
    """A paragraph, a code block or a row of a table, together with its heading and any header row."""

    page: str
    text: str
    spans: list[str]
    words: set[str]


def read_pages():
    paths = (path for path in sorted((ROOT / "docs").glob("*.md")) if path.name not in _FOR_DEVELOPERS)
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


def table_under(page, heading):
    """For each row of the table under a heading, the names in backticks in each of its cells."""
    section = page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = (line.strip("|").split(" | ") for line in section.splitlines() if line.startswith("| "))
    return [[re.findall(r"`([\w.]+)", cell) for cell in row] for row in rows][1:]


class Manual:
    def __init__(self, pages):
        self._passages = [passage for name, text in pages.items() for passage in _passages(name, text)]
        for passage in self._passages:  # A keyword that stands alone, such as `locale=`, applies to its whole page.
            passage.words.update(re.findall(r"`(\w+=)`", pages[passage.page]))
        embedding = pages["embedding.md"]
        self.exports = {module: listed for [module], listed in table_under(embedding, "What is public")}
        self._not_constructed = {f"fateline.{name}" for [name], *_ in table_under(embedding, "Types")}
        self.ports = {name for row in table_under(embedding, "Ports") for name in row[1] if name[0].isupper()}

    def promises(self, product):
        """The subjects that the manual shows, each with the facts whose names are shown near it.

        A port is promised whole, with its records, since the manual tells users to implement it.
        """
        promises, whole = {}, names.needed_to_implement(self.exports, self.ports)
        for subject, facts in product.items():
            if subject in whole:
                promises[subject] = facts
            elif passages := self._passages_about(subject):
                promises[subject] = _shown_facts(subject, facts, passages, subject.name in self._not_constructed)
        return promises

    def _passages_about(self, subject):
        """Python names are common words, so they count only beside their owner. The others count anywhere on a page."""
        category, name = subject
        if category == "python":
            return self._passages_about_python(name)
        if category == "view":
            about_views = (each for each in self._passages if re.search(r"(\b|_)view\b", each.text))
            return [_in_camel_case(each) for each in about_views if each.page.startswith(name)]
        pages = {passage.page for passage in self._passages if _shows(passage, category, name)}
        return [passage for passage in self._passages if passage.page in pages]

    def _passages_about_python(self, name):
        if name in self.exports:
            return self._passages[:1]
        module = max((each for each in self.exports if name.startswith(f"{each}.")), key=len)
        owner, *method = name.removeprefix(f"{module}.").split(".")
        if owner not in self.exports[module]:
            return []
        variable = re.compile(rf"\b{owner.lower()}\.")
        found = (each for each in self._passages if owner in each.words or any(map(variable.search, each.spans)))
        return [each for each in found if each.words.issuperset(method)]


def _shows(passage, category, name):
    if category in ("route", "path") and not any(name in span for span in passage.spans):
        method, _, path = name.rpartition(" ")
        ends = (re.sub(r"^[A-Z]+ |[ ?].*", "", span).removeprefix("/") for span in passage.spans)
        return method in passage.text and any(path.endswith(f"/{end}") for end in ends)
    if category == "command":
        # A table of commands may leave out the program's name, and lists a group's commands by their last word.
        *group, last = name.split()[1:] or ["fateline"]
        return last in passage.words and any(" ".join(group or [name]) in span for span in passage.spans)
    return any(name in span for span in passage.spans)


def _in_camel_case(passage):
    return passage._replace(words={re.sub("_(.)", lambda found: found[1].upper(), word) for word in passage.words})


def _shown_facts(subject, facts, passages, is_not_constructed):
    words = set().union(*(passage.words for passage in passages))
    keywords = {word.removesuffix("=") for word in words}
    last_name = subject.name.rpartition(".")[2]
    is_class = subject.category == "python" and last_name[0].isupper()
    shows_call = any(f"{last_name}(" in each.text or "| Argument" in each.text for each in passages)
    is_called = not is_class or (shows_call and not is_not_constructed)

    def is_shown(fact):
        if fact.startswith("("):
            needed = re.findall(r"\w+Error|(?<=open to )\w+", fact)
            return words.issuperset(needed) and (is_called or not fact.startswith("(requires"))
        name = fact.split()[0]
        if name.endswith("="):
            return is_called and name[:-1] in keywords
        return (words if subject.category == "python" else keywords).issuperset(_WORD.findall(name))

    return set(filter(is_shown, facts))


def _passages(page, text):
    heading = lead_in = ""
    for position, part in enumerate(parts := _FENCED.split(text)):
        if position % 3 == 2:
            yield _passage(page, heading, part, is_python=parts[position - 1] == "python")
        for paragraph in part.strip().split("\n\n") if position % 3 == 0 else ():
            if paragraph.startswith("#"):
                heading = paragraph
            elif paragraph.startswith("|"):
                header, _, *rows = paragraph.splitlines()
                context = lead_in if header.startswith("| Argument") else ""  # It says whose arguments they are.
                yield from (_passage(page, f"{heading}\n{context}\n{header}\n{row}") for row in rows)
            else:
                lead_in = paragraph
                yield _passage(page, f"{heading}\n{paragraph}")


def _passage(page, text, code="", is_python=False):
    spans = re.findall(r"`([^`]+)`", text)
    without_strings = re.sub(r'"[^"\n]*"|#.*', "", code) if is_python else code
    words = {*_WORD.findall(" ".join([*spans, without_strings])), *re.findall(r"\b\d{4}\b", text)}
    return Passage(page, f"{text}\n{code}", [*spans, *code.splitlines()], words)
