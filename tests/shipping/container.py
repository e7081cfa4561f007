"""Carries out the Dockerfile and reads the Compose file without an engine. A folder stands for each file system."""

import json
import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.shipping.conftest import run
from tests.support import ROOT

_OWN_FOLDERS = re.compile(r"(?<![\w./])/(?=(build|opt/fateline|data|games)\b)")
_VARIABLE = re.compile(r"\$\{(\w+):([-?])([^${}]*)\}")


@dataclass
class Image:
    root: Path
    folder: Path
    environment: dict
    settings: dict = field(default_factory=dict)

    def inside(self, text):
        return _OWN_FOLDERS.sub(f"{self.root}/", text)


def build(root, ready_made):
    """`ready_made` is a folder of installed packages, which spares pip from fetching them again."""
    context, stages = _context(root / "context"), {}
    text = re.sub(r"(?m)^#.*|\\\n", "", (ROOT / "Dockerfile").read_text())
    for instruction, argument in (line.split(maxsplit=1) for line in text.splitlines() if line):
        if instruction == "FROM":
            # Every stage is built at the same place, since programs that it installs record their own path.
            for earlier in list(stages.values())[-1:]:
                earlier.root = earlier.root.rename(root / f"stage-{len(stages)}")
            image = stages[argument.partition(" AS ")[2]] = Image(root / "image", root / "image", {"PATH": os.defpath})
            image.root.mkdir()
        elif instruction == "WORKDIR":
            image.folder = Path(image.inside(argument))
            image.folder.mkdir(parents=True)
        elif instruction == "ENV":
            for name, value in (pair.split("=", 1) for pair in shlex.split(image.inside(argument))):
                image.environment[name] = value.replace("$PATH", image.environment["PATH"])
        elif instruction == "COPY":
            _copy(image, argument.split(), context, stages)
        elif instruction == "RUN":
            _run(image, argument, ready_made)
        else:
            assert instruction in ("USER", "VOLUME", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD")
            image.settings[instruction] = json.loads(argument[argument.index("[") :]) if "[" in argument else argument
    return image


def _context(folder):
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    assert rules[0] == "*"
    ignore = shutil.ignore_patterns(*(rule.removeprefix("**/") for rule in rules if rule.startswith("**/")))
    folder.mkdir()
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def _copy(image, words, context, stages):
    origin = stages[words.pop(0).removeprefix("--from=")].root if words[0].startswith("--from=") else context
    target = image.folder / image.inside(words.pop())
    assert image.root in target.parents
    for source in (origin / name.lstrip("/") for name in words):
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy(source, target)


def _run(image, command, ready_made):
    words = shlex.split(re.sub(r"-o \d+ -g \d+ ", "", image.inside(command)))  # Only root can give a folder away.
    assert all(str(image.root) in word for word in words if word.startswith("/"))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    program = sys.executable if words[0] == "python" else words[0]
    run(program, *words[1:], cwd=image.folder, env=environment | image.environment)
    if ready_made:
        for packages in image.root.glob("opt/*/lib/*/site-packages"):
            (packages / "ready-made.pth").write_text(str(ready_made))


def services(**settings):
    """The Compose file's services, with `settings` as its `.env`. Raises `KeyError` for one that it requires."""

    def value(match):
        name, rule, default = match.groups()
        return settings[name] if name in settings or rule == "?" else default

    text = (ROOT / "compose.yaml").read_text()
    while _VARIABLE.search(text):
        text = _VARIABLE.sub(value, text)
    return yaml.safe_load(text)["services"]
