"""The process behind `BackgroundExaminer`. It ends when its input does, so it never outlives whoever started it."""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    replies, sys.stdout = sys.stdout.buffer, sys.stderr

    import psutil

    from fateline.cli.examinations import Sitting, warm_up
    from fateline.content.garbage_collection import collect_less

    with suppress(psutil.Error):  # Whatever answers the author's keystrokes comes first.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
    collect_less()
    warm_up()
    reply = partial(_reply, replies, threading.Lock())
    # Each sort of question has a thread, so that a slow map does not hold up a hover.
    lanes: dict[str, ThreadPoolExecutor] = defaultdict(partial(ThreadPoolExecutor, 1))
    sitting = Sitting.of_nothing()
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            number, question, *arguments = pickle.load(sys.stdin.buffer)
            if question == "examine":
                sitting = Sitting(*arguments)
                arguments = [partial(reply, number, "so far")]
            work = partial(getattr(sitting, question), *arguments)
            lanes[question].submit(_answer, work, sitting, partial(reply, number))
            if question == "examine":  # Left to itself, the collector would one day hold up a check for seconds.
                lanes[question].submit(gc.collect)
    os._exit(0)


def _answer(work: Callable[[], object], sitting: Any, reply: Callable[[str, object], None]) -> None:
    from fateline.core.findings import ContentError
    from fateline.desk.examination import NoAnswer

    try:
        answer = work()
        reply("spent" if sitting.was_cut_short else "answer", answer)
    except (ContentError, NoAnswer) as error:
        reply("error", error)
    except Exception as error:
        traceback.print_exc()
        reply("error", NoAnswer(f"The check failed: {error!r}. Please report this."))


def _reply(replies: BinaryIO, lock: threading.Lock, *message: object) -> None:
    data = pickle.dumps(message)
    with lock, suppress(OSError):
        replies.write(data)
        replies.flush()


if __name__ == "__main__":
    main()
