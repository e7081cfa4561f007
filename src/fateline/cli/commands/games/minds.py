from typing import Annotated

import typer

from fateline.cli.commands.games._input import database_of, read_secret
from fateline.cli.support import CommandError, DatabaseOption, JsonOption, complain, say, say_json
from fateline.core.results import to_wire

command = typer.Typer(rich_markup_mode=None)
_Name = Annotated[str, typer.Argument(metavar="NAME", help="What --mind will call it.")]

_ABOUT = {
    "scripted": "plays the lines of --script",
    "random": "picks among the moves on offer",
    "search": "looks ahead, where the game allows it",
}


@command.callback(invoke_without_command=True)
def names(context: typer.Context, as_json: JsonOption = False, database: DatabaseOption = None) -> None:
    """List the minds, and add or remove language models."""
    if context.invoked_subcommand is not None:
        return
    from fateline.host.folder import HostFolder
    from fateline.host.minds import endpoint_named, endpoint_names

    folder = HostFolder.of(database)
    models = {name: endpoint_named(folder, name) for name in endpoint_names(folder)}
    if as_json:
        rows = [{"name": name, **to_wire(each), "hasKey": key is not None} for name, (each, key) in models.items()]
        say_json({"minds": [*({"name": name} for name in _ABOUT), *rows]})
        return
    about = _ABOUT | {name: f"{e.model} at {e.url}" + ", with a key" * bool(key) for name, (e, key) in models.items()}
    say("\n".join(f"{name:<{max(map(len, about))}}  {text}" for name, text in about.items()))


@command.command()
def add(
    context: typer.Context,
    name: _Name,
    url: Annotated[str, typer.Option("--url", metavar="URL", help="The endpoint, up to /chat/completions.")],
    model: Annotated[str, typer.Option("--model", metavar="ID", help="The model, as the endpoint names it.")],
    key: Annotated[bool, typer.Option("--key", help="Read an API key from standard input.")] = False,
    max_calls: Annotated[int | None, typer.Option(metavar="N", help="Calls in one run. Default: 500.")] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="Tokens in one run. Default: 1000000.")] = None,
    reply_tokens: Annotated[int | None, typer.Option(metavar="N", help="Tokens in one reply. Default: 1024.")] = None,
    prompt_characters: Annotated[
        int | None, typer.Option(metavar="N", help="The size of one prompt. Default: 16000.")
    ] = None,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="For one call. Default: 120.")] = None,
    retries: Annotated[int | None, typer.Option(metavar="N", help="After a failed call. Default: 4.")] = None,
    calls_per_minute: Annotated[
        int | None, typer.Option(metavar="N", help="For all runs together. Default: as the service allows.")
    ] = None,
    temperature: Annotated[float | None, typer.Option(metavar="T", help="Default: the service's.")] = None,
    no_tools: Annotated[bool, typer.Option("--no-tools", help="For a model that can't call tools.")] = False,
    database: DatabaseOption = None,
) -> None:
    """Name a model on an OpenAI-compatible endpoint as a mind. Replaces any of that name, and its key."""
    from fateline.host.folder import HostFolder
    from fateline.host.minds import save_endpoint

    given = {
        "url": url, "model": model, "maxCalls": max_calls, "maxTokens": max_tokens, "replyTokens": reply_tokens,
        "promptCharacters": prompt_characters, "timeout": timeout, "retries": retries,
        "callsPerMinute": calls_per_minute, "temperature": temperature, "tools": not no_tools,
    }  # fmt: skip
    settings: dict[str, object] = {field: value for field, value in given.items() if value is not None}
    folder = HostFolder.of(database_of(context, database))
    try:
        endpoint = save_endpoint(folder, name, settings, read_secret(name) if key else None)
    except ValueError as error:
        raise CommandError(str(error)) from None
    if key and not (endpoint.is_local or endpoint.url.lower().startswith("https:")):
        complain("This address is not https, so the key will cross the network unencrypted.")
    say(f"Added {name}. Try it with: fateline games eval telling-the-bees --mind {name} --seeds 1")


@command.command()
def remove(context: typer.Context, name: _Name, database: DatabaseOption = None) -> None:
    """Forget a model and its key."""
    from fateline.host.folder import HostFolder
    from fateline.host.minds import remove_endpoint

    if not remove_endpoint(HostFolder.of(database_of(context, database)), name):
        raise CommandError(f"No model has been added as {name}.")
    say(f"Removed {name}.")
