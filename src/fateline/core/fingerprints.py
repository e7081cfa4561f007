"""What a version of a game is known by when its id is not enough: its identity, and hashes of its text and names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from zlib import crc32

import msgspec

from fateline.core.canonical import Json
from fateline.core.decoding import Model
from fateline.core.starter_text import STARTER_SENTENCES

SAMPLE = 48
"""A stored fingerprint keeps the lowest hashes of each sort, so that any two have sampled alike."""

_WEIGHT = 63
_A_LABEL = 12
_A_SMALL_WORD = 3
_STOCK_NAMES = frozenset({"start", "main", "intro", "end", "ending", "continue", "next", "back", "yes", "no"})
_LABEL_KEY = re.compile(r"[^.]*\.(choice|var|stat)\..*|.*\.(name|label|choices\.[^.]+\.text)")
_WIDE = re.compile("[\u2e80-\ud7ff]")
_PLACEHOLDER = re.compile(r"\{[^{}:|]*[:}]")
_SENTENCE = re.compile(r"[^.!?\u3002\uff01\uff1f|\n]+")
_WORD = re.compile(r"\w+")


class Identity(Model, frozen=True):
    """What a source's lock file adds to its document. It is no part of the version."""

    token: str = ""
    was: tuple[str, ...] = ()
    """The ids that the game has had."""
    is_untitled: bool = False
    folder: str = ""
    """A hash of the name of the source's folder."""
    directory: str = ""
    """A hash of the whole path of the folder in which the token was given."""


NO_IDENTITY = Identity()


class Fingerprint(Model, frozen=True):
    """Each hash has its weight in its low bits. They are in order."""

    id: str
    version: str
    title: str = ""
    token: str = ""
    is_written: bool = False
    """Whether the source itself gives the token."""
    was: tuple[str, ...] = ()
    folder: str = ""
    directory: str = ""
    sentences: tuple[int, ...] = ()
    """Of its prose. Labels are among its names, unless it has nothing else to say."""
    borrowed: tuple[int, ...] = ()
    """The sentences that come from a starter or the tutorial, and are not among the others."""
    words: tuple[int, ...] = ()
    """The longer words of its sentences, if they are so few that an edit may leave no sentence whole."""
    names: tuple[int, ...] = ()

    def sampled(self) -> "Fingerprint":
        sorts = ("sentences", "borrowed", "names")
        return msgspec.structs.replace(self, **{sort: getattr(self, sort)[:SAMPLE] for sort in sorts})


def fingerprint_of(document: Mapping[str, Json], identity: Identity = NO_IDENTITY) -> Fingerprint:
    block, title, written = document["campaign"], document["catalog"]["title"], document.get("identity")
    texts = {key: text for key, text in document["strings"].items() if key != block["titleKey"]}
    labels = set(sentences_in([texts.pop(key) for key in list(texts) if _LABEL_KEY.fullmatch(key)]))
    said = {weighed(each): each for each in set(sentences_in(texts.values())) or labels}
    own = said.keys() - STARTER_SENTENCES
    words = {word for each in own for word in said[each].split() if len(word) > _A_SMALL_WORD}
    names = {*_names_in(block["content"]), *labels} - _STOCK_NAMES
    return Fingerprint(
        id=block["id"],
        version=block["version"],
        title="" if identity.is_untitled or title == block["id"] else title,
        token=written or identity.token,
        is_written=bool(written),
        was=identity.was,
        folder=identity.folder,
        directory=identity.directory,
        sentences=tuple(sorted(own)),
        borrowed=tuple(sorted(said.keys() - own)),
        words=tuple(sorted(_hashed(each, 1) for each in words)) if len(words) < SAMPLE else (),
        names=tuple(sorted({_hashed(each, 1) for each in names})),
    )


def sentences_in(texts: Iterable[str]) -> Iterator[str]:
    """Their words alone, so that neither punctuation nor the way that a value is printed makes a difference."""
    for sentence in _SENTENCE.findall(_PLACEHOLDER.sub(" ", "\n".join(texts)).casefold()):
        if words := _WORD.findall(sentence):
            yield " ".join(words)


def weighed(sentence: str) -> int:
    """A long sentence counts for more, since any game may say "Hello". A Chinese character says about three letters."""
    size = len(sentence) + 2 * len(_WIDE.findall(sentence))
    return _hashed(sentence, min(size, _WEIGHT) if size > _A_LABEL else 1 + size // 4)


def weight_of(hashes: Iterable[int]) -> int:
    return sum(each & _WEIGHT for each in hashes)


def _hashed(text: str, weight: int) -> int:
    return crc32(text.encode()) << _WEIGHT.bit_length() | weight


def _names_in(content: Json) -> Iterator[str]:
    """The names of a game's scenes, variables, jobs and the like, whatever its kind calls them."""
    for part in content.values() if isinstance(content, dict) else ():
        if isinstance(part, dict):
            yield from (name for name, value in part.items() if isinstance(value, dict) and name[:1].isalnum())
        elif isinstance(part, list):
            yield from (each["id"] for each in part if isinstance(each, dict) and isinstance(each.get("id"), str))
