"""The distributions, and the wheel installed as a stranger would have it."""

import os
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", timeout=600, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="session")
def distributions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "--directory", folder, cwd=ROOT)
    return folder


@pytest.fixture(scope="session")
def wheel(distributions):
    [path] = distributions.glob("*.whl")
    return path


@pytest.fixture(scope="session")
def environment(tmp_path_factory, wheel):
    """The `bin` folder of an environment that holds the wheel, with no extras and nothing built from source."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    options = ("--only-binary=:all:", "--no-compile", "--constraint", ROOT / "constraints.txt")
    run(sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install", *options, wheel, cwd=folder)
    return folder / "bin"


@pytest.fixture
def installed(environment, tmp_path, monkeypatch):
    """From here on, every process is that environment's, finds no other program, and starts in an empty folder."""
    for name in [name for name in os.environ if name.startswith("PYTHON") or name in ("VIRTUAL_ENV", "FATELINE_DB")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(environment))
    monkeypatch.setattr(sys, "executable", str(environment / "python"))
    monkeypatch.chdir(tmp_path)
    return environment
