"""Runs `python -m fateline` in a fork of a process that has already imported its libraries, which is most of its cost.

Each command is still a process of its own, and imports Fateline itself. This file is also that first process's script.
"""

import atexit
import functools
import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

LIBRARIES = """asyncio babel.messages.pofile lark msgspec numpy platformdirs pydantic.type_adapter pydantic.types
    rich.console sqlalchemy sqlalchemy.dialects.sqlite typer yaml"""
PIPE_BYTES = 16_384

_busy = threading.Lock()


def forked(arguments, typed, folder, seconds):
    """The finished command, or None if only a new interpreter would do."""
    if not hasattr(os, "fork") or len(typed.encode()) > PIPE_BYTES or not _busy.acquire(blocking=False):
        return None
    try:
        if _read_at_start() != _FIRST_ENVIRONMENT:
            return None
        with tempfile.TemporaryDirectory() as scratch:
            outputs = [f"{scratch}/stdout", f"{scratch}/stderr"]
            code = _ask([arguments, typed, str(Path(folder).absolute()), dict(os.environ), outputs, seconds])
            if code == -signal.SIGALRM:
                raise subprocess.TimeoutExpired(arguments, seconds)
            return subprocess.CompletedProcess(arguments, code, *(Path(each).read_text("utf-8") for each in outputs))
    finally:
        _busy.release()


def _read_at_start():
    return {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


_FIRST_ENVIRONMENT = _read_at_start()


@functools.cache
def _parent():
    process = subprocess.Popen([sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return process


def _ask(job):
    _parent().stdin.write(json.dumps(job).encode() + b"\n")
    _parent().stdin.flush()
    return int(_parent().stdout.readline())


def _next_job():
    """Returns only in a child, with its job."""
    with os.fdopen(os.dup(0), "rb") as jobs:
        for line in jobs:
            if not (child := os.fork()):
                return json.loads(line)
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


def _become(arguments, typed, folder, environment, outputs, seconds):
    reading, writing = os.pipe()
    os.write(writing, typed.encode())
    os.close(writing)
    for number, opened in enumerate((reading, *(os.open(path, os.O_WRONLY | os.O_CREAT) for path in outputs))):
        os.dup2(opened, number)
        os.close(opened)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    signal.alarm(seconds)
    sys.argv[1:] = arguments
    runpy.run_module("fateline", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    for library in LIBRARIES.split():
        importlib.import_module(library)
    gc.freeze()
    _become(*_next_job())
