"""Exports, the games that they are made of, and browsers that reach no other machine."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout

import platformdirs

from fateline.cli.commands.export import command

HARBOUR = """\
id: harbour
title: The Harbour
description: A fare to earn.
variables:
  coins: {start: 3, min: 0, max: 900, label: Coins}
scenes:
  quay:
    text: The ferry waits. You have {coins} coins.
    choices:
      work: {text: Carry crates, do: coins += 2}
      sail: {text: Pay the fare, needs: coins >= 5, goto: sea}
  sea: {text: You sail., ending: win}
achievements:
  earner: {name: Earner, description: Earn a fare., when: coins >= 5}
"""
RENAMED = (
    HARBOUR.replace("coins: {start", "money: {was: coins, start")
    .replace("{coins}", "{money}")
    .replace("coins +=", "money +=")
    .replace("coins >=", "money >=")
    .replace("  quay:\n", "  pier:\n    was: quay\n")
    .replace("The ferry waits.", "The new ferry waits.")
)


def written(folder, text=HARBOUR):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "harbour.yaml").write_text(text, encoding="utf-8")
    return folder / "harbour.yaml"


def export(content, output=None, **options):
    """The command's report. It runs in this process, which saves each test a second."""
    with redirect_stdout(io.StringIO()) as printed, ThreadPoolExecutor() as apart:  # Playwright has this thread's loop.
        apart.submit(command, [str(content)], output, as_json=True, **options).result()
    return json.loads(printed.getvalue())


def cache():
    return platformdirs.user_cache_path("fateline", appauthor=False) / "export"


def plan_of(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    return json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])


def offline(host):
    """Options for a browser profile that can reach no other machine: its proxy is `host`, which is none."""
    return {"proxy": {"server": host, "bypass": "127.0.0.1,localhost"}}


def confine(context, hosts, runtime=None):
    """Lets a browser reach `hosts` alone, and returns the list of its other requests.

    Those for a file in the folder `runtime` are answered from there, as Pyodide's CDN would.
    """
    foreign = []

    def handle(route):
        foreign.append(route.request.url)
        file = runtime and runtime / route.request.url.rpartition("/")[2]
        if file and file.is_file():
            route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})
        else:
            route.abort()

    context.route(lambda url: not url.startswith((*(f"{host}/" for host in hosts), "blob:")), handle)
    return foreign
