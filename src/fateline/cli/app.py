"""The entry point. Only the command that was asked for is imported, so each starts quickly."""

import gc
import importlib
import os
import pkgutil
import sys
from typing import Annotated

import typer

from fateline.cli import commands
from fateline.cli.streams import as_meant, prepare_streams
from fateline.cli.support import BAD_INPUT, CommandError, complain, exit_code_for
from fateline.content.garbage_collection import collect_less, collector_paused
from fateline.core.findings import ContentError
from fateline.core.reasons import GameError
from fateline.core.version import VERSION


def main() -> None:
    _leave_the_c_locale()
    # Nothing here uses linear algebra, yet importing NumPy would start a busy OpenBLAS thread on each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_less()
    prepare_streams()
    sys.argv[1:] = as_meant(sys.argv[1:])
    try:
        with collector_paused():
            application = _application(sys.argv[1:2])
            gc.freeze()  # Imported modules are never freed, so the collector need not scan them.
        application(prog_name="fateline")
    except ContentError as error:
        complain(str(error))
        sys.exit(exit_code_for(error))
    except GameError as error:
        complain(f"{error} [{error.code}]")
        sys.exit(BAD_INPUT)
    except CommandError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        sys.exit(BAD_INPUT)
    except UnicodeEncodeError as error:
        name = error.object[max(0, error.start - 40) : error.end + 40]
        complain(f"{name}: this system can't spell that name. Rename it, or set PYTHONUTF8=1 if it is UTF-8.")
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # Garbage collection at exit would take a fifth of a short command's time.


def _leave_the_c_locale() -> None:
    """Python does so by itself unless it was told not to, and could then open no file with an accent in its name."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})


def _application(asked: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in asked] or names:
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"fateline {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and stop.")
    ] = False,
) -> None:
    """Write, prove, play and host narrative games."""
