import os
import pty
import select
import subprocess
import sys
import time

from tests.commands import run_fateline


def played(*arguments, typing=(), **options):
    """What `fateline play` prints when these lines are piped in."""
    run = run_fateline("play", *arguments, input="".join(f"{line}\n" for line in typing), **options)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout + run.stderr
    return run.stdout


def last_turn(output):
    """What was printed after the last line typed."""
    return output.split("› ")[-2]


class Seated:
    """`fateline play` on a real terminal."""

    def __init__(self, *arguments, **environment):
        self._terminal, theirs = pty.openpty()
        command = [sys.executable, "-m", "fateline", "play", *map(str, arguments)]
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "100"} | environment
        self._process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)

    def type(self, line):
        os.write(self._terminal, f"{line}\n".encode())

    def read_to(self, text):
        deadline = time.monotonic() + 90
        while text.encode() not in self._unread:
            assert select.select([self._terminal], [], [], max(0, deadline - time.monotonic()))[0], (
                self._unread.decode()
            )
            self._unread += os.read(self._terminal, 65536)
        before, found, self._unread = self._unread.partition(text.encode())
        return (before + found).decode()
