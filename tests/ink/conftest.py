import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.programs import npm_install

INKJS = "inkjs@2.4.0"


@pytest.fixture(scope="session")
def inkjs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inkjs")
    npm_install(folder, INKJS)
    driver = shutil.copy(Path(__file__).with_name("inkjs_driver.cjs"), folder)

    def play(jobs):
        done = subprocess.run(["node", driver], input=json.dumps(jobs), capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return play
