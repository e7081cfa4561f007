"""Running the `fateline` command from a test."""

import asyncio
import contextlib
import gc
import logging
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from fateline.cli.app import main


def run_fateline(*arguments, process=False, **options):
    """The finished command, as `subprocess.run` gives it. It runs in this process, which saves most of a second.

    Where the process is the point, give `process=True`. Options other than `input`, `cwd` and `encoding` need a
    process, and so does a command that runs beside another.
    """
    is_alone = threading.current_thread() is threading.main_thread()
    if process or not is_alone or not options.keys() <= {"input", "cwd", "encoding"}:
        return _run_process(*arguments, **options)
    arguments = list(map(str, arguments))
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        if arguments[:1] == ["games"]:  # These set signal handlers, which only the main thread may.
            return _run_process(*arguments, **options)
        with ThreadPoolExecutor(1) as pool:  # A command starts an event loop, and this thread has one.
            return pool.submit(_run_here, arguments, **options).result()
    return _run_here(arguments, **options)


def _run_process(*arguments, **options):
    command = [sys.executable, "-m", "fateline", *map(str, arguments)]
    return subprocess.run(command, **{"capture_output": True, "encoding": "utf-8", "timeout": 120} | options)


def _run_here(arguments, input=None, cwd=None, encoding="utf-8"):
    with contextlib.ExitStack() as stack:
        stdin, stdout, stderr = (stack.enter_context(tempfile.TemporaryFile("w+", encoding=encoding)) for _ in range(3))
        stdin.write(input or "")
        stdin.seek(0)
        stack.enter_context(contextlib.chdir(cwd or "."))
        argv = ["fateline", *arguments]
        stack.enter_context(mock.patch.multiple(sys, argv=argv, stdin=stdin, stdout=stdout, stderr=stderr))
        # The command tunes the garbage collector and sets up logging, as if the process were its own.
        stack.enter_context(mock.patch.object(logging.root, "handlers", []))
        stack.callback(gc.set_threshold, *gc.get_threshold())
        stack.callback(gc.unfreeze)
        try:
            main()
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        for output in (stdout, stderr):
            output.seek(0)
            output.reconfigure(errors="replace")  # A file that a command prints is UTF-8 in any encoding.
        return subprocess.CompletedProcess(arguments, code, stdout.read(), stderr.read())
