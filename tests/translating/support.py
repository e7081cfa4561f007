import json

from babel.messages.pofile import read_po, write_po

import fateline
from tests.commands import run_fateline


def translate(*arguments, code=0):
    run = run_fateline("translate", *arguments, "--json")
    assert run.returncode == code, run.stderr
    return json.loads(run.stdout)["files"]


def entries(path):
    with path.open("rb") as file:
        return {message.context: message for message in read_po(file) if message.id}


def fill_in(path, translations):
    """What a translator does in a PO editor."""
    with path.open("rb") as file:
        catalog = read_po(file)
    for message in catalog:
        if message.context in translations:
            given = translations[message.context]
            message.string = given if isinstance(given, str) else (given + given[-1:] * 5)[: catalog.num_plurals]
            message.flags.discard("fuzzy")
    with path.open("wb") as file:
        write_po(file, catalog)


def engine_beside(path):
    registry = fateline.load_registry([path], translations=path.parent / "locales")
    return fateline.Engine(registry, ids=fateline.CountingIds())
