"""A destination: which story file to play, and how to tell that it has been won."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fateline.extensions import Ending

_SETTINGS = ("story", "won", "dfrotz")
_HEADER_BYTES = 64
_LAST_QUESTION = re.compile(r"\bRESTART, RESTORE\b.{0,200}\bQUIT\b[^.]{0,80}$")
_BANNER = re.compile(r"\*{3,} ?([^*]{1,80}?) ?\*{3,}")
_VERDICTS = {"You have won": Ending("won", "win"), "You have died": Ending("died", "loss")}


@dataclass(frozen=True)
class Story:
    path: Path
    won: str | None
    dfrotz: str | None

    def ending_in(self, screen: str, has_exited: bool) -> Ending | None:
        """The Z-machine has no notion of an ending, so this goes by the question that stories ask after one."""
        text = " ".join(screen.split())
        if not (has_exited or _LAST_QUESTION.search(text)):
            return None
        if self.won is not None:
            return Ending("won", "win") if self.won in text else Ending("lost", "loss")
        banner = _BANNER.search(text)
        return _VERDICTS.get(banner[1], Ending(banner[1])) if banner else Ending()


def parse(pairs: Mapping[str, str]) -> Story:
    if unknown := [key for key in pairs if key not in _SETTINGS]:
        raise ValueError(f"there is no setting named {unknown[0]}. It takes story, won and dfrotz.")
    path = Path(pairs.get("story", ""))
    if not path.is_absolute():
        raise ValueError("give the story file by its absolute path, as in story=/games/lamp.z5.")
    if not path.is_file():
        raise ValueError(f"{path} is not a file.")
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
    except OSError as error:
        raise ValueError(f"{path} can't be read: {error.strerror}.") from None
    if len(header) < _HEADER_BYTES or not (1 <= header[0] <= 8 or header.startswith(b"FORM")):
        raise ValueError(f"{path} is not a Z-machine story. Compile Inform source first.")
    return Story(path, " ".join(pairs.get("won", "").split()) or None, pairs.get("dfrotz"))
