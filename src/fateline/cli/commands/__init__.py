"""One module for each command. It exposes `command`: a typer function, or a `typer.Typer` for a group."""
