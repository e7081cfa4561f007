"""What may be typed at the cursor. The parser says what belongs there, by how it reads a made-up name in its place."""

import re
from collections.abc import Iterable, Iterator, Mapping

from fateline.desk.language import Completion, Sort, Symbol
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.directives import FORMS
from fateline.kinds.story.ink.names import BUILT_INS
from fateline.kinds.story.ink.parser import HEAD_TAGS
from fateline.kinds.story.ink.scanner import LETTER
from fateline.kinds.story.ink_editor.candidates import candidates, candidates_after
from fateline.kinds.story.ink_editor.files import File, names_beside, real_path
from fateline.kinds.story.ink_editor.sections import STOPS, Section
from fateline.kinds.story.ink_editor.story import Story
from fateline.kinds.story.ink_editor.tags import FILE_TAGS, IMG_START
from fateline.kinds.story.rules.cues import LASTING

_PROBE = "_at_the_cursor_"
_PATH_BACKWARDS = re.compile(rf"(?:{LETTER}|[.\u0300-\u036f])*+")
_TAG_VALUE = re.compile(r"\s*+(\w++)\s*+:\s*+(.*)")
_IMG = re.compile(rf"""{IMG_START}([^"'<>]*+)$""")
_SPECIAL = re.compile(r"[#{}|\\]")
_KEYWORDS = ("VAR", "CONST", "LIST", "EXTERNAL", "INCLUDE", "TODO")
_OUR_TAGS = {word: example.partition('"')[0] for word, (_, example) in FORMS.items()} | {"locked": "Why not."}
_CUES = {
    "IMAGE": "door.png", "alt": "A door", "speaker": "Ann", "portrait": "ann.png", "BACKGROUND": "sky.jpg",
    "AUDIO": "knock.ogg", "AUDIOLOOP": "rain.ogg", "CLASS": "aside", "LINK": "address", "LINKOPEN": "address",
    "CLEAR": "", "RESTART": "", "UNCLICKABLE": "",
}  # fmt: skip
_HEADER = (*HEAD_TAGS, "author", "theme", "cover", "stylesheet")
# For each tag: what has been typed of its value before the word in hand, and then the role or the words that fit.
_VALUES: Mapping[str, tuple[tuple[str, str | tuple[str, ...]], ...]] = {
    "stat": (("", "stat"), (r".*;\s*", ("if",)), (r".*;\s*if\b.*", "value")),
    "bounds": (("", "stat"),),
    "input": (("", "stat"),),
    "ending": ((r"\S+\s+", ("win", "loss", "neutral")),),
    "achievement": ((r"[\w-]+\s+", ("hidden",)), (r"(?:[^;]*;){3}.*", "value")),
    "assert": (
        ("", ("always", "never", "reachable")),
        (r"(?:(?:always|never|reachable)\s+)?", ("ending",)),
        (r"(?:\w+\s+)?ending\s+", "ending_named"),
        (r"(?!(?:\w+\s+)?ending\s+[^:]*$).*", "value"),
    ),
    "was": ((r"\S+\s+", ("now", "dropped")), (r"\S+\s+now\s+", "present")),
    "midgame": (("", "assign"), (r".*=.*", "value")),
    "proof": (("", ("entry", "unreachable")),),
    "theme": (("", ("dark", "light")),),
}


class Completer:
    def __init__(self, story: Story, file: File, line: int, column: int) -> None:
        self._story, self._file, self._line = story, file, line
        self._flow = story.flow_at(file.path, line)
        self._typed = file.line(line)[: column - 1]
        path = _PATH_BACKWARDS.match(self._typed[::-1])
        self._path = path[0][::-1] if path else ""
        self._lead = self._typed.removesuffix(self._path)

    def completions(self) -> Iterator[Completion]:
        role, is_in_a_tag = self._role(":")
        role = self._role(")")[0] if role is None else role
        if role == "include":
            yield from self._includes()
        elif role in ("divert", "target"):
            yield from self._names(role)
        elif role in ("value", "member", "call", "assign") and not (is_in_a_tag and "{" not in self._tag):
            yield from self._expression("member" if role == "member" else "value")
        elif is_in_a_tag:
            yield from self._in_a_tag()
        elif role and (found := _IMG.search(self._typed)):
            yield from self._files("picture", found[1])
        elif role and not self._lead.strip() and len(self._path) > 1 and self._path.isupper():
            yield from self._words(_KEYWORDS)

    def _role(self, closer: str) -> tuple[str | None, bool]:
        """Of the innermost thing at the cursor, and whether that lies in a tag."""
        before, section = self._file.section_at(self._line)
        at = self._line - before - 1
        probed = Section("\n".join([*section.lines[:at], self._typed + _PROBE + closer, *section.lines[at + 1 :]]))
        roles = [each.role for each in probed.pieces if _PROBE in probed.text_of(each)]
        return roles[-1] if roles else None, "tag" in roles

    @property
    def _tag(self) -> str:
        return re.split(r"(?<!\\)#", self._typed)[-1]

    def _offer(self, text: str, sort: Sort, replaced: str, detail: str = "") -> Completion:
        return Completion(text, sort, len(self._typed) - len(replaced) + 1, detail)

    def _words(self, words: Iterable[str]) -> Iterator[Completion]:
        return (self._offer(each, "keyword", self._path) for each in words if "." not in self._path)

    def _symbols(self, found: Mapping[str, Symbol]) -> Iterator[Completion]:
        last = self._path.rpartition(".")[2]
        for text, symbol in found.items():
            has_parameters = symbol.sort in ("function", "place") and "(" in symbol.detail
            yield self._offer(text, symbol.sort, last, symbol.detail.strip("= ") if has_parameters else symbol.noun)

    def _names(self, role: str) -> Iterator[Completion]:
        if "." in self._path:
            yield from self._symbols(candidates_after(self._story, role, tuple(self._path.split(".")[:-1]), self._flow))
            return
        found = candidates(self._story, role, self._flow)
        yield from self._symbols({text: each for text, each in found.items() if "." not in text})
        yield from self._words(STOPS if role == "divert" else ())
        yield from self._symbols({text: each for text, each in found.items() if "." in text})

    def _expression(self, role: str) -> Iterator[Completion]:
        names = list(self._names(role))
        if "." in self._path:
            yield from names
            return
        yield from (each for each in names if each.sort not in ("place", "label"))
        functions = candidates(self._story, "call", self._flow)
        yield from self._symbols({text: each for text, each in functions.items() if each.sort == "function"})
        for name, parameters in BUILT_INS.items():
            yield self._offer(name, "function", self._path, f"{name}({', '.join(parameters)})")
        is_first = self._lead.rstrip().endswith("~")
        yield from self._words(("temp", *["return"] * self._flow.is_function) if is_first else ("true", "false", "not"))
        yield from (each for each in names if each.sort in ("place", "label"))

    def _includes(self) -> Iterator[Completion]:
        main, typed = self._story.main, self._typed.partition("INCLUDE")[2].lstrip()
        own = {
            each.symbols[0].span.file for each in self._story.on_line(self._file.path, self._line) if each.symbols[0]
        }
        for name in names_beside(main, "include"):
            if (path := str(real_path(main.parent / name))) in own or path not in self._story.files:
                yield self._offer(name, "file", typed)

    def _files(self, role: str, typed: str) -> Iterator[Completion]:
        return (self._offer(escaped(each), "file", typed, role) for each in names_beside(self._story.main, role))

    def _in_a_tag(self) -> Iterator[Completion]:
        if (found := _TAG_VALUE.fullmatch(self._tag)) is None:
            yield from self._tag_words(self._tag.lstrip())
            return
        word, value = found.groups()
        if word.lower() in FILE_TAGS:
            yield from self._files(FILE_TAGS[word.lower()], value)
            yield from [self._offer("false", "keyword", value)] * (word.lower() in (*LASTING, "stylesheet"))
        for pattern, fitting in _VALUES.get(word, ()):
            if re.fullmatch(pattern, value.removesuffix(self._path)):
                if isinstance(fitting, tuple):
                    yield from self._words(fitting)
                else:
                    yield from self._expression(fitting) if fitting == "value" else self._names(fitting)
        if word in ("ending", "achievement") or (word not in _VALUES and word.lower() not in (*FILE_TAGS, "alt")):
            written = (each.partition(":") for each in self._written_tags())
            values = dict.fromkeys(rest.strip() for other, _, rest in written if other.strip().lower() == word.lower())
            yield from (self._offer(escaped(each), "other", value) for each in values if each)

    def _tag_words(self, typed: str) -> Iterator[Completion]:
        is_top = self._flow is self._story.scopes.root and self._file.path == str(self._story.main)
        known = dict.fromkeys(_HEADER if is_top else (), "…") | _OUR_TAGS | _CUES
        for word, example in known.items():
            yield self._offer(f"{word}: " if example else word, "key", typed, example and f"# {word}: {example}")
        taken = {word.lower() for word in known}
        for word, colon in dict.fromkeys(each.partition(":")[:2] for each in self._written_tags()):
            if word and word.strip().lower() not in taken:
                yield self._offer(escaped(word) + ": " * bool(colon), "key", typed, "this story's own tag")

    def _written_tags(self) -> Iterator[str]:
        """But for those on the line in hand."""
        for file in self._story.files.values():
            for before, section in file.sections:
                for tag in (each.node for each in section.pieces if each.role == "tag" and each.node):
                    if (file, before + (tag.place.line or 0)) != (self._file, self._line):
                        yield ast.text_of_tag(tag) or ""


def escaped(text: str) -> str:
    """As it has to be written in a tag."""
    return _SPECIAL.sub(r"\\\g<0>", text).replace("//", r"\/\/")
