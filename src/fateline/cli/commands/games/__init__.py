"""`fateline games`. Each public module here has a `command`: a function, or a `typer.Typer` of subcommands."""

import importlib
import pkgutil

import typer

command = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run automated players, and the host they use.")

for _name in (module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")):
    _command = importlib.import_module(f"{__name__}.{_name}").command
    if isinstance(_command, typer.Typer):
        command.add_typer(_command, name=_name)
    else:
        command.command(_name)(_command)
