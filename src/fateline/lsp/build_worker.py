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
from fateline.core.findings import ContentError
from fateline.lsp.builder import Build

_MOST_UNCOLLECTED = 1_000_000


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

    gc.disable()
    gc.freeze()
    sys.setswitchinterval(0.001)
    signal.signal(signal.SIGINT, give_way)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        # A collection takes a fifth of a build's time, so it comes after the answer, and seldom between two keys.
        if requests.empty() or gc.get_count()[0] > _MOST_UNCOLLECTED:
            gc.collect()
        line = requests.get()
        if requests.empty() and line.endswith(b"\n"):
            number, file, sources = json.loads(line)
            try:
                answer = [number, msgspec.to_builtins(_built(file, sources))]
                answers.write(json.dumps(answer).encode() + b"\n")
                answers.flush()
            except KeyboardInterrupt:
                continue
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
