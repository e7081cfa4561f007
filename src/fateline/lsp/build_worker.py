"""The process behind `Builder`. It ends as soon as its input does, even in the middle of a build."""

import gc
import json
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from types import FrameType

import msgspec

from fateline.authoring.building import build_source
from fateline.authoring.files.stamps import stamp_of
from fateline.authoring.lock_files import lock_path
from fateline.authoring.unsaved import unsaved
from fateline.content.garbage_collection import collect_less
from fateline.core.findings import ContentError
from fateline.lsp.builder import Build


def main() -> None:
    requests = SimpleQueue[bytes]()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr

    def listen() -> None:
        with suppress(OSError):
            for line in sys.stdin.buffer:
                requests.put(line)
                signal.raise_signal(signal.SIGINT)
        os._exit(0)

    def give_way(_: int, frame: FrameType | None) -> None:
        for each, _line in traceback.walk_stack(frame):
            if "importlib" in each.f_code.co_filename:  # An import that is cut short could leave a module half made.
                return
            if each.f_code is _built.__code__ and not requests.empty():
                raise KeyboardInterrupt

    collect_less()
    sys.setswitchinterval(0.001)
    signal.signal(signal.SIGINT, give_way)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        line = requests.get()
        if requests.empty() and line.endswith(b"\n"):
            number, file, sources = json.loads(line)
            try:
                build = _built(file, sources)
            except KeyboardInterrupt:
                gc.enable()
                continue
            try:
                answers.write(json.dumps([number, msgspec.to_builtins(build)]).encode() + b"\n")
                answers.flush()
            except OSError:
                os._exit(0)


def _built(main: str, sources: dict[str, str]) -> Build:
    lock = str(lock_path(Path(main)))
    looked_at = {lock: stamp_of(lock)}
    try:
        with unsaved(sources):
            built = build_source(Path(main))
    except ContentError as error:
        return Build(list(error.findings), looked_at=looked_at)
    except Exception as error:
        traceback.print_exc()
        return Build.failed(main, type(error).__name__)
    return Build(list(built.warnings), "campaign" not in built.document, looked_at | built.source_map.looked_at)


if __name__ == "__main__":
    main()
