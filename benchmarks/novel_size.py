"""Time, memory and the program's size when `fateline build` compiles generated ink stories of up to 300,000 words.

    python -m benchmarks.novel_size

One story is mostly prose. The other is mostly choices, of a few words each. A word may cost at most half as much again
in the longest as in the shortest, and a program may be three times its source.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

LENGTHS = (75_000, 150_000, 300_000)
MOST_GROWTH, MOST_SIZE = 1.5, 3
WORDS = """
    the a of and to in was he she it you that had with for not but at on from door window letter morning evening
    river garden captain stranger remember answered quietly nothing perhaps through against looked turned small old
""".split()  # noqa: SIM905
PROSE = """\
=== chapter_{n} ===
{long} {long}
{long} {{coins > 3: {short}|{short}}} {long}
{{{short}|{short}|{short}}} {long}
* [{short}] {long}
    {long}
    ~ coins += 1
* {{bag ? rope}} {short}[] {long}
    {long} {{coins}}
- {long}
{long}
-> chapter_{onward}
"""
CHOICES = """\
=== chapter_{n} ===
{long}
* [{short}] {short}
* {short}
    * * [{short}] {short}
    * * {short}[.] {short}
        ~ coins += 1
* {{coins > 2}} [{short}] -> chapter_{onward}
+ [{short}]
- {short}
* {short}
* [{short}] {short}
- -> chapter_{onward}
"""


class Sentence:
    """Gives other words each time that it is formatted."""

    def __init__(self, chance: random.Random, words: int) -> None:
        self._chance, self._words = chance, words

    def __format__(self, _: str) -> str:
        return " ".join(self._chance.choices(WORDS, k=self._words)).capitalize() + "."


def story(chapter: str, words: int) -> str:
    chance, chapters = random.Random(0), []
    while words > 0:
        n = len(chapters)
        chapters.append(chapter.format(n=n, onward=n + 1, long=Sentence(chance, 16), short=Sentence(chance, 5)))
        words -= sum(word.strip("{}[].").lower() in WORDS for word in chapters[-1].split())
    head = "VAR coins = 0\nLIST bag = (rope), lamp\n-> chapter_0\n"
    return f"{head}{''.join(chapters)}=== chapter_{len(chapters)} ===\n-> END\n"


def measured(text: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "novel.ink").write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "fateline", "build", "novel.ink"]
        environment = os.environ | {"XDG_CACHE_HOME": folder}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("The build failed.")
        return {
            "cpuSeconds": round(usage.ru_utime + usage.ru_stime, 2),
            "peakMegabytes": usage.ru_maxrss // 1024,
            "sourceBytes": len(text),
            "timesSource": round(next(Path(folder).rglob("novel.json")).stat().st_size / len(text), 2),
        }


def main() -> int:
    is_met = True
    for name, chapter in {"prose": PROSE, "choices": CHOICES}.items():
        runs = {words: measured(story(chapter, words)) for words in LENGTHS}
        for words, figures in runs.items():
            print(json.dumps({"story": name, "words": words} | figures))
        shortest, longest = runs[LENGTHS[0]], runs[LENGTHS[-1]]
        growth = max(longest[key] / shortest[key] for key in ("cpuSeconds", "peakMegabytes")) * LENGTHS[0] / LENGTHS[-1]
        is_met &= growth <= MOST_GROWTH and longest["timesSource"] <= MOST_SIZE
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
