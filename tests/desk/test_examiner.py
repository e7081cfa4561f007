"""The check in its own process."""

import asyncio
import json
import subprocess
import sys

import psutil
import pytest

from fateline.cli.examining import BackgroundExaminer
from fateline.core.findings import ContentError
from fateline.desk.examination import NoAnswer, Place
from tests.commands import run_fateline

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

WELL = "VAR rope = false\nA well.\n* {rope} [Climb] Down you go.\n  -> END\n* [Wait] -> pit\n* [Go] -> END\n"
WELL += "=== pit\n+ [Shout] -> pit\n"


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [each for each in children if each.status() != "zombie" and "examining_worker" in " ".join(each.cmdline())]


@pytest.fixture
async def examiner():
    examiner = BackgroundExaminer()
    yield examiner
    await examiner.close()
    assert not workers()


async def test_unsaved_text_gets_the_findings_of_the_command_and_writes_nothing(examiner, tmp_path):
    path = tmp_path / "well.ink"
    with pytest.raises(NoAnswer, match="not been checked"):
        await examiner.arrive("trap:1")
    [found] = await examiner.examine([str(path)], {str(path): WELL})
    assert not list(tmp_path.iterdir())
    path.write_text(WELL)
    report = json.loads(run_fateline("check", path, "--json").stdout)
    assert [(each.finding.code, each.finding.line) for each in found.remarks] == [
        (each["code"], each["line"]) for each in report["findings"]
    ]
    assert (found.status, [each.grade for each in found.remarks]) == ("faults", ["failure", "fault"])
    assert [(each.line, each.message) for each in found.lost] == [(3, "Climb")]
    assert (await examiner.arrive(found.remarks[0].witness)).labels == ("Wait",)
    assert (await examiner.values(Place(str(path), 3), "rope")).text == "false"

    with pytest.raises(ContentError) as broken:
        await examiner.examine([str(path)], {str(path): "-> nowhere"})
    assert [(each.file, each.line) for each in broken.value.findings] == [(str(path), 1)]
    with pytest.raises(NoAnswer, match="does not build"):
        await examiner.arrive(Place(str(path), 1))


async def test_the_next_edit_ends_a_check_and_a_worker_that_died_is_replaced(examiner, tmp_path):
    path = str(tmp_path / "well.ink")
    first = asyncio.create_task(examiner.examine([path], {path: WELL}))
    await asyncio.sleep(0)
    [found] = await examiner.examine([path], {path: "The end."})
    assert found.status == "passed"
    with pytest.raises(NoAnswer, match="has changed"):
        await first
    [worker] = workers()
    worker.kill()
    with pytest.raises(NoAnswer, match="stopped"):
        await examiner.arrive(Place(path, 1))
    assert (await examiner.examine([path], {path: WELL}))[0].status == "faults"


def test_a_worker_ends_with_a_parent_that_is_killed():
    program = "from fateline.cli.examining import BackgroundExaminer as B; B(); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        [worker] = workers(parent.pid)
        parent.kill()
    for _ in range(600):
        if not psutil.wait_procs([worker], 0.1)[1] or worker.status() == "zombie":
            return
    pytest.fail("it is still running")
