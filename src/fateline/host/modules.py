"""Imports a module that the owner has installed. It is trusted code: nothing here is a sandbox."""

import importlib.util
import secrets
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path

from fateline.extensions import ExtensionError, GameExtension, Projection, Runtime
from fateline.extensions.descriptor import validated

API = 1
_LONGEST_SKILL = 64 * 1024


@dataclass(frozen=True)
class Module:
    """An extension that is ready to register, whether installed or bundled. `folder` is where its skill is."""

    extension: GameExtension
    project: Callable[[Runtime], Projection] | None
    folder: Path

    def instructions(self) -> str:
        name = self.extension.skill.path
        try:
            with (self.folder / name).open(encoding="utf-8-sig") as file:
                text = file.read(_LONGEST_SKILL + 1)
        except (OSError, UnicodeDecodeError):
            raise _invalid(f"Its skill, {name}, must be a UTF-8 file in the module's folder.") from None
        if len(text) > _LONGEST_SKILL:
            raise _invalid(f"Its skill, {name}, is over {_LONGEST_SKILL:,} characters.")
        return text


class ModuleImport:
    """Imports a file, or a folder with an `__init__.py`, under a unique name. Relative imports work in either."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._name = f"fateline_module_{secrets.token_hex(6)}"

    def run(self) -> Module:
        file = self._path / "__init__.py" if self._path.is_dir() else self._path
        if not file.is_file():
            raise _invalid(f"{file} is not there.")
        loader = SourceFileLoader(self._name, str(file))
        spec = importlib.util.spec_from_file_location(
            self._name, file, loader=loader, submodule_search_locations=[str(file.parent)]
        )
        assert spec is not None
        module = sys.modules[self._name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        for name in ("GAME_EXTENSION_APIS", "game_extension", "project_game_extension"):
            if not hasattr(module, name):
                raise _invalid(f"It does not export {name}.")
        apis = module.GAME_EXTENSION_APIS
        if not (isinstance(apis, list | tuple | set | frozenset) and any(type(n) is int and n == API for n in apis)):
            raise _invalid(f"GAME_EXTENSION_APIS must contain {API}, the module API of this release.")
        if not callable(module.project_game_extension):
            raise _invalid("project_game_extension must be a function.")
        return Module(validated(module.game_extension), module.project_game_extension, file.parent)

    def undo(self) -> None:
        for name in list(sys.modules):
            if name.partition(".")[0] == self._name:
                del sys.modules[name]


def _invalid(message: str) -> ExtensionError:
    return ExtensionError("invalid_module", message)
