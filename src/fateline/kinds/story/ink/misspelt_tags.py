"""Warns of an ordinary tag that was probably meant as one of Fateline's.

Stories have many tags of their own, so the word is never enough: the value has to read as that tag's too.
"""

import re
from enum import IntEnum

from fateline.core.assets import TYPES
from fateline.core.findings import quoted
from fateline.core.markup import is_link
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.directives import FORMS, Directives
from fateline.kinds.story.ink.head_tags import tags_of_header
from fateline.kinds.story.ink.parser import HEAD_TAGS, own_tag
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.rules.cues import MAX_FILE_NAME, PICTURES, SOUNDS, is_file, read_tag

_TAG = re.compile(r"(?P<word>[A-Za-z][A-Za-z_-]{1,14}+)(?:\s*+(?P<colon>:)|\s*+[=;]|\s)\s*+(?P<value>.+)")
_ADDRESS = re.compile(r"https?:|www\.", re.IGNORECASE)
_TEST = re.compile(r"[\w)\"]\s*+(?:[<>]=?+|[=!]=|&&|\|\|)\s*+[\w(\"-]")
_WRAPPING = r"\"'“”‘’`()\[\]<>="
WRAPPED_FILE = re.compile(
    rf"(?:^|(?<=[{_WRAPPING}]))([^{_WRAPPING}]+?(?:{'|'.join(map(re.escape, TYPES))}))(?![\w.])", re.IGNORECASE
)
_PRINTED = "{…}"
_ORDINARY_WORDS = {
    "stat": ("state", "start", "status", "star", "stay", "stab", "stag", "seat", "slat", "spat", "sat", "swat"),
    "bounds": ("bound", "bonds", "bounce"),
    "ending": ("end", "ends", "ended", "sending"),
    "assert": ("asset", "assets", "assent", "assort"),
    "locked": ("lock", "looked", "licked", "locker", "locket", "lacked"),
    "proof": ("prof", "prove", "roof"),
    "title": ("tile", "tithe"),
    "notice": ("novice", "noticed"),
}
"""Words near ours that a story may well use for itself."""
_OTHER_FORMS = {"assertion": "assert", "assertions": "assert", "achieve": "achievement", "boundary": "bounds"}


class _Fit(IntEnum):
    """How well a value reads as that of one of our tags."""

    NOT = 0
    COULD_BE = 1
    SURELY = 2


def warn_of_misspelt_tags(source: Source, tags: Directives) -> None:
    written = [node for _, node in source.everything() if isinstance(node, ast.Tag)]
    header = set(tags_of_header(source))
    choices = (node for _, node in source.everything() if written and isinstance(node, ast.Choice))
    choice_of = {tag: each for each in choices for tag in ast.walk([each.shown, each.body[0]])}
    for tag in written:
        _warn_of_wrapped_file(tag, source, is_in_header=tag in header)
        if own_tag(tag) or (found := _TAG.fullmatch(ast.text_of_tag(tag) or "")) is None:
            continue
        word, value = found["word"].lower(), found["value"]
        if _warn_of_cue(found, tag, source):
            continue
        unset = (each for each in HEAD_TAGS if tag in header and each not in tags.head and each != "id")
        for ours in (*FORMS, "locked", *unset):
            is_ordinary = word in _ORDINARY_WORDS.get(ours, ())
            if is_ordinary or _is_near(_OTHER_FORMS.get(word, word), ours):
                is_doubtful = is_ordinary or not found["colon"] or (ours == "was" and word != ours)
                if _fit(ours, value, choice_of.get(tag), source) >= (_Fit.SURELY if is_doubtful else _Fit.COULD_BE):
                    _suggest(found, ours, tag, source)
                    break


def _warn_of_wrapped_file(tag: ast.Tag, source: Source, *, is_in_header: bool) -> None:
    """Quotes, `url()` and the like are taken for part of the name, here as in Inky."""
    text = "".join(part.text if isinstance(part, ast.Words) else _PRINTED for part in tag.parts).strip()
    word, _, value = (each.strip() for each in text.partition(":"))
    if word.lower() not in (*PICTURES, *SOUNDS, *(("cover", "stylesheet") if is_in_header else ())):
        return
    if len(value) <= MAX_FILE_NAME and not is_file(value) and (name := WRAPPED_FILE.search(value)):
        meant = f"# {word}: {name[1].strip()}"
        message = f"this tag does nothing, as it takes a file's name alone. Did you mean {quoted(meant)}?"
        source.warn("ink_misspelt_tag", tag.place, message)


def _warn_of_cue(found: re.Match[str], tag: ast.Node, source: Source) -> bool:
    """Of a link that will not be offered, or a file that will not be used."""
    word, value = read_tag(found[0])
    if word in ("link", "linkopen") and _ADDRESS.match(value) and not is_link(value):
        why = "only an https address is offered. Write it as https:\\/\\/example.org, since // starts a comment."
        source.warn("ink_tag_not_ours", tag.place, f"this stays an ordinary tag: {why}")
        return True
    near = (each for each in (*PICTURES, *SOUNDS) if _is_near(found["word"].lower(), each))
    if word or not is_file(found["value"]) or (ours := next(near, None)) is None:
        return False
    _suggest(found, ours.upper(), tag, source)
    return True


def _suggest(found: re.Match[str], ours: str, tag: ast.Node, source: Source) -> None:
    written, meant = f"# {found[0]}", f"# {ours}: {found['value']}"
    message = f"Fateline does not read the tag {quoted(written)}. Did you mean {quoted(meant)}?"
    source.warn("ink_misspelt_tag", tag.place, message)


def _is_near(word: str, ours: str) -> bool:
    """The same, or but for one letter that is added, missing, wrong or swapped. A long word may have two such."""

    def within(left: str, right: str, slips: int) -> bool:
        while left and right and left[0] == right[0]:
            left, right = left[1:], right[1:]
        if left == right or not slips:
            return left == right
        mended = [(left[1:], right), (left, right[1:]), (left[1:], right[1:]), (left[1::-1] + left[2:], right)]
        return any(within(*pair, slips - 1) for pair in mended)

    # Another first letter mostly makes another word: "sounds", "pending", "blocked".
    return word == ours[1:] or (ours[0] in word[:2] and word[1:] != ours and within(word, ours, 1 + (len(ours) > 9)))


def _fit(ours: str, value: str, choice: ast.Choice | None, source: Source) -> _Fit:
    if ours in HEAD_TAGS:
        return _Fit.COULD_BE
    if ours == "locked":
        return _Fit.NOT if choice is None or not choice.conditions else _Fit.COULD_BE
    if (found := re.fullmatch(FORMS[ours][0], value)) is None:
        return _Fit.NOT
    parts = found.groupdict()
    is_variable = any(parts.get("name", value) in each for each in (source.declarations, source.lists))
    could_be, surely = {
        "stat": (is_variable, parts.get("range")),
        "ending": (True, parts.get("outcome")),
        "input": (False, is_variable and choice is not None),
        "assert": (True, parts.get("claim") or parts.get("ending") or _TEST.search(value)),
        "was": (True, parts.get("new") or parts.get("dropped")),
    }.get(ours, (True, True))
    return _Fit.SURELY if surely else _Fit.COULD_BE if could_be else _Fit.NOT
