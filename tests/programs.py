"""Outside programs, and the `slow` mark that keeps their tests out of `make test-fast`. It is a pytest plug-in."""

import shutil
import subprocess

import pytest

_SLOW_FIXTURES = {"browser", "distributions", "inkjs", "node_modules", "postgres"}
_is_fast_test = False


def program(name):
    """Where the program is. A test that needs it is skipped if it is absent, and fails unless it is marked `slow`."""
    require_slow_mark(name)
    return shutil.which(name) or pytest.skip(f"{name} is not here")


def require_slow_mark(name):
    if _is_fast_test:
        pytest.fail(f"This test needs {name}, so mark it `slow`.")


def npm_install(folder, *packages):
    """Installs outside the tree, and returns the folder of modules."""
    options = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline"]
    subprocess.run([program("npm"), "install", "--prefix", folder, *options, *packages], check=True, timeout=300)
    return folder / "node_modules"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    global _is_fast_test
    _is_fast_test = not item.get_closest_marker("slow")
