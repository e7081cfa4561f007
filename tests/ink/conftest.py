import json
import shutil
import subprocess
from pathlib import Path

import pytest

INKJS = "inkjs@2.4.0"


@pytest.fixture(scope="session")
def inkjs(tmp_path_factory):
    if not (shutil.which("npm") and shutil.which("node")):
        pytest.skip("node and npm are not here")
    folder = tmp_path_factory.mktemp("inkjs")
    options = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline"]
    subprocess.run([shutil.which("npm"), "install", "--prefix", folder, *options, INKJS], check=True, timeout=300)
    driver = shutil.copy(Path(__file__).with_name("inkjs_driver.cjs"), folder)

    def play(jobs):
        done = subprocess.run(["node", driver], input=json.dumps(jobs), capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return play
