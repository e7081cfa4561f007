"""Lowers a line of text to one template with arguments, so that it stays one unit for a translator."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json
from fateline.core.templates import escaped
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.glue import ends_in_glue
from fateline.kinds.story.ink.lowering_values import ValueLowering, is_settled
from fateline.kinds.story.ink.writing import Block, Typed

_PLACEHOLDER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_TRUTHS = ("==", "!=", "<", ">", "<=", ">=", "?", "!?", "&&", "||")


class _Line:
    """A line in the making."""

    def __init__(self, calls: Iterable[ast.Call]) -> None:
        self.arguments: dict[str, Json] = {}
        self.typed: Typed = {}
        self.tags: list[str] = []
        self.has_words = False
        self.within: list[str] = []
        """How each alternative that the part in hand lies in opens, such as `{time:||`."""
        self.calls_left = set(calls)
        self.firm: set[ast.Words] = set()
        """The words whose last space outlasts the trimming of a function's text."""
        self._uses: Counter[str] = Counter()

    def name(self, wish: str, value: Json) -> str:
        name = wish
        while name in self.arguments:
            self._uses[wish] += 1
            name = f"{wish}{self._uses[wish] + 1}"
        self.arguments[name] = value
        return name


class TextLowering(ValueLowering):
    def wording(
        self, say: ast.Say, later: Iterable[ast.Expression] = (), *, is_label: bool = False
    ) -> tuple[Json, Typed]:
        """A line, and its conditions as they were typed.

        `later` is worked out after the line's parts, and before the instruction that uses them.
        """
        logic = [each for each in (*say.parts, *later) if not isinstance(each, ast.Words)]
        line = _Line(self.names.calls_in(logic) if logic else ())
        if self.flow.is_function:
            line.firm = {each for each in _last_words(say.parts) if each.text.endswith((" ", "\t"))}
        template = self._template(say.parts, line)
        key = say.id if line.has_words and say.id else None
        if line.tags and not is_label:
            self.source.line_tags += [(tag, say.place) for tag in line.tags]
        return self._written(line, template, key, say.place, is_open=not say.ends_line and not is_label), line.typed

    def string(self, node: ast.Quoted) -> Json:
        if all(isinstance(part, ast.Words) for part in node.parts):
            return "".join(part.text for part in node.parts if isinstance(part, ast.Words))
        line = _Line(self.names.calls_in(node.parts))
        template = self._template(node.parts, line)
        # A string has no place of its own, so it is known by its words.
        key = f"string.{sha256(template.encode()).hexdigest()[:12]}" if line.has_words else None
        register = self.writer.register()
        wording = self._written(line, template, key, node.place, is_open=True)
        self.writer.emit(node.place, "compose", register, wording, typed=line.typed)
        return ["$", register]

    def position(self, node: ast.Vary | ast.Sequence) -> Json:
        register, manner = self.writer.register(), " ".join(sorted(node.manner))
        self.writer.emit(node.place, "next", register, self.writer.short(node.id), manner, len(node.options))
        return ["$", register]

    def _written(self, line: _Line, template: str, key: str | None, place: SourcePosition, *, is_open: bool) -> Json:
        key = key and self.writer.key(key, template, place)
        fields = {
            "key": key,
            "text": "" if key else template,
            "args": line.arguments,
            "tags": line.tags,
            "open": is_open,
        }
        wording = {name: value for name, value in fields.items() if value}
        return key if list(wording) == ["key"] else wording

    def _template(self, parts: list[ast.Part], line: _Line) -> str:
        return "".join([self._piece(part, line) for part in parts])

    def _piece(self, part: ast.Part, line: _Line) -> str:
        match part:
            case ast.Words(text=words):
                line.has_words |= bool(words.strip())
                if part not in line.firm:
                    return escaped(words)
                if words.strip():
                    return escaped(words.rstrip(" \t")) + "\\ "
                return f"{{{line.name('space', False)}: |\\ }}"
            case ast.Tag(parts=parts):
                had_words = line.has_words
                tag = self._template([each for each in parts if not isinstance(each, ast.Glue)], line).strip()
                line.tags.append("".join(line.within) + tag + "}" * len(line.within))
                line.has_words = had_words
                return "<>" if ends_in_glue(part) else ""
            case ast.Print(value=expression):
                said, value = self._heard(expression, line, prints_value=True)
                return f"{{{line.name(_wish(expression, 'value'), said or self._held(value, line, part.place))}}}"
            case ast.Either(test=expression, options=options):
                said, value = self._heard(expression, line, prints_value=False)
                aside = f"{{{line.name('said', said)}}}" if said else ""
                is_truth = isinstance(value, list) and value[0] in _TRUTHS
                test = self._held(value if is_truth else ["truth", value], line, part.place)
                name = line.name(_wish(expression, "if"), test)
                texts, blocks = self._options(name, options, line)
                line.typed[name,] = ast.typed(expression)
                self._steer(part, ["!", test], blocks)
                return f"{aside}{{{name}:{texts}}}"
            case ast.Vary(options=options):
                position = self.position(part)
                name = line.name("time", position)
                texts, blocks = self._options(name, options, line)
                self._steer(part, position, blocks)
                return f"{{{name}:{texts}}}"
        return "<>"

    def _held(self, value: Json, line: _Line, place: SourcePosition) -> Json:
        """An argument is worked out when its line is said, unless a call comes first, or it might fail unseen."""
        return self.kept(value, place) if line.calls_left or (line.within and not _is_safe(value)) else value

    def _heard(self, expression: ast.Expression, line: _Line, *, prints_value: bool) -> tuple[Json, Json]:
        """What working out an expression says, if it can say anything, and its value."""
        register = self.writer.register() if self.names.may_print(expression) else None
        if register is not None:
            self.writer.emit(expression.place, "listen", register)
        value = self.value(expression)
        line.calls_left.difference_update(self.names.calls_in([expression]) if line.calls_left else ())
        if register is None:
            return None, value
        if prints_value:
            self.writer.emit(expression.place, "say", {"text": "{value}", "args": {"value": value}, "open": True})
        self.writer.emit(expression.place, "heard", register)
        return ["heard", register], value

    def _options(self, name: str, options: list[list[ast.Part]], line: _Line) -> tuple[str, list[tuple[Block, Block]]]:
        """Their templates, and for each the first and last block of whatever it has to do."""
        writer, outside, texts, blocks = self.writer, self.writer.block, [], []
        for index, option in enumerate(options):
            first = writer.block = writer.new_block()
            line.within.append(f"{{{name}:{'|' * index}")
            texts.append(self._template(option, line))
            line.within.pop()
            if option:
                line.typed[name, index] = option[0].place
            blocks.append((first, writer.block))
        writer.block = outside
        return "|".join(texts), blocks

    def _steer(self, part: ast.Either | ast.Vary, value: Json, blocks: list[tuple[Block, Block]]) -> None:
        if not any(first.instructions for first, _ in blocks):
            return
        writer, join = self.writer, self.writer.new_block()
        for _, last in blocks:
            last.then = join
        if isinstance(part, ast.Either):
            writer.emit(part.place, "unless", value, blocks[0][0], typed={(): f"not ({ast.typed(part.test)})"})
            writer.block.then = blocks[1][0] if len(blocks) > 1 else join
        else:
            writer.emit(part.place, "pick", value, tuple(first for first, _ in blocks))
            writer.block.then = join
        writer.block = join


def _is_safe(value: Json) -> bool:
    """Whether working it out can never be a fault."""
    if is_settled(value) or value[0] in ("var", "temp", "turns", "choices"):
        return True
    if value[0] in ("visits", "since"):
        return isinstance(value[1], str)
    return value[0] in ("truth", "!", "&&", "||") and all(map(_is_safe, value[1:]))


def _last_words(parts: list[ast.Part], *, before_tag: bool = False) -> Iterator[ast.Words]:
    """The runs of words that a line may end in, and that ink keeps whole: it trims only those that are blank."""
    for part in reversed(parts):
        before_tag |= isinstance(part, ast.Tag)
        if isinstance(part, ast.Either | ast.Vary):
            for option in part.options:
                yield from _last_words(option, before_tag=before_tag)
        elif isinstance(part, ast.Words) and (before_tag or part.text.strip()):
            yield part
        if isinstance(part, ast.Words) and part.text.strip():
            return
        if isinstance(part, ast.Print) and not isinstance(part.value, ast.Call):
            return


def _wish(expression: ast.Expression, fallback: str) -> str:
    """A placeholder's name, taken from the source so that it tells a translator what it stands for."""
    if isinstance(expression, ast.Items) and len(expression.names) == 1:
        expression = expression.names[0]
    name = expression.path[-1] if isinstance(expression, ast.Name) else ""
    name = expression.name if isinstance(expression, ast.Call) else name
    return name if _PLACEHOLDER.fullmatch(name) else fallback
