"""Fateline works from its wheel alone: outside the checkout, with no extras, no Node and no ../shared."""

import importlib.metadata
import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

from tests.mcp_tools.support import call, over_stdio
from tests.server.process import Server, wait_until
from tests.shipping import container
from tests.shipping.conftest import run
from tests.storage.postgres import PASSWORD, find_programs, postgres  # noqa: F401
from tests.storage.relay import Relay
from tests.storage.support import sql
from tests.support import ROOT

pytestmark = pytest.mark.slow

PACKAGE = ROOT / "src" / "fateline"
GAMES = sorted(folder.name for folder in (PACKAGE / "games").iterdir() if folder.is_dir())
LITTER = re.compile(r"(^|/)(__pycache__|node_modules|\.(?!ci/|gitignore$|dockerignore$))|\.(pyc|orig|log|db|zip)$")


def files_in(folder):
    named = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path for name, path in named.items() if not LITTER.search(name)}


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_wheel_holds_the_package_and_its_licence_and_nothing_else(wheel):
    names = contents(wheel).keys()
    assert {name for name in names if ".dist-info/" not in name} == {f"fateline/{name}" for name in files_in(PACKAGE)}
    assert any(name.endswith("/LICENSE") for name in names)


def test_the_sdist_holds_no_stray_file(distributions):
    with tarfile.open(*distributions.glob("*.tar.gz")) as archive:
        names = [name.partition("/")[2] for name in archive.getnames()]
    assert {name.partition("/")[0] for name in names} == {
        *(".ci", ".gitignore", "CHANGELOG.md", "LICENSE", "Makefile", "PKG-INFO", "README.md"),
        *("constraints.txt", "pyproject.toml", "benchmarks", "docs", "editors", "examples", "src", "tests"),
        *(".dockerignore", "Dockerfile", "compose.yaml"),
    }
    assert [name for name in names if LITTER.search(name)] == []


def test_a_git_url_gives_the_same_wheel(distributions, wheel, tmp_path):
    """The repository is made of the sdist, so that it has what is not committed yet."""
    run("tar", "--extract", "--strip-components=1", "--file", *distributions.glob("*.tar.gz"), cwd=tmp_path)
    (tmp_path / "PKG-INFO").unlink()
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for step in (["init"], ["add", "."], ["commit", "--no-verify", "--message", "All"]):
        run(*git, *step, cwd=tmp_path)
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", tmp_path / "dist")
    run(sys.executable, "-m", "pip", "wheel", *options, f"git+{tmp_path.as_uri()}")
    theirs, ours = contents(tmp_path / "dist" / wheel.name), contents(wheel)
    assert [name for name in theirs | ours if theirs.get(name) != ours.get(name)] == []


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_every_dependency_has_a_wheel_for_glibc_2_28(environment, machine, tmp_path):
    """Pure Python fits anywhere, so only the installed wheels that were made for a platform are asked for."""
    folders = list(map(str, environment.parent.glob("lib/*/site-packages")))
    installed = importlib.metadata.distributions(path=folders)
    native = [f"{each.name}=={each.version}" for each in installed if "-none-any" not in each.read_text("WHEEL")]
    assert any(name.startswith("oxidd==") for name in native)
    tags = [f"manylinux2014_{machine}", *(f"manylinux_2_{minor}_{machine}" for minor in range(17, 29))]
    options = ("--no-deps", "--only-binary=:all:", "--dest", tmp_path, *(f"--platform={tag}" for tag in tags))
    run(sys.executable, "-m", "pip", "download", *options, *native)


def test_it_stands_alone(installed):
    assert shutil.which("node") is None
    assert installed.parent in Path(run("python", "-c", "import fateline; print(fateline.__file__)").strip()).parents
    assert "export" in run("fateline", "--help")


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("gym", ["python", "-c", "import fateline.gym"]),
        ("postgres", ["fateline", "publish", "--history", "--db", "postgresql:///games?host=/nonexistent"]),
    ],
)
def test_a_missing_extra_is_named(installed, extra, command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode
    assert f"fateline[{extra}]" in done.stderr


@pytest.mark.parametrize("game", GAMES)
def test_play(installed, game):
    opening = run("fateline", "play", game, "--seed", "s", input="")
    assert len(run("fateline", "play", game, "--seed", "s", input="1\n1\n")) > len(opening) > 100


def test_check(installed):
    report = run("fateline", "check", "faithful-rendering", "telling-the-bees", "--timeout", 500)
    assert report.count(": proven.") == 2
    assert "slack-water" in run("fateline", "check", "slack-water", "--playtest", "1", "--max-moves", "20")
    assert "sunny-intervals" in run("fateline", "check", "sunny-intervals", "--playtest", "1", "--max-moves", "2")


def test_serve(installed, tmp_path):
    client = re.compile(r"(kinds/\w+/)?web/.*(?<!\.py)(?<!\.d\.ts)(?<!/package\.json)")
    web = {name: path for name, path in files_in(PACKAGE).items() if client.fullmatch(name)}
    assert {"web/fonts/OFL.txt", "web/fonts/literata.woff2", "kinds/world/web/paint/ground.js"} < web.keys()

    def unserved(http):
        return {name for name, path in web.items() if http.get(f"/static/{name}").content != path.read_bytes()}

    (story := tmp_path / "draft.ink").write_text("A draft.")
    with Server(tmp_path, story, "--watch") as server, httpx2.Client(base_url=server.url, trust_env=False) as http:
        assert unserved(http) == set()
    with Server(tmp_path) as server, httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as http:
        assert Path(server.process.args[0]).parent == installed
        assert http.get("/").content == web["web/index.html"].read_bytes()
        assert unserved(http) == {name for name in web if "/desk/" in name} != set()
        assert "../kinds/story/web/index.js" in http.get("/static/web/kinds.js").text
        ann = server.guest()
        tables = {game: ann.open(game) for game in GAMES}
        story = tables["faithful-rendering"]
        with ann.socket(story) as frames:
            assert ann.act(story, frames.next("ready")["snapshot"]["scene"]["actions"][0]["id"])["ok"]
            assert frames.next("scene")["snapshot"]["actionCount"] == 1


@pytest.mark.anyio
async def test_mcp(installed):
    async with over_stdio(python=installed / "python") as client:
        games = {game: await call(client, "start_game", campaignId=game) for game in GAMES}
        story = games["telling-the-bees"]
        move = await call(client, "choose", sessionId=story["sessionId"], actionId=story["scene"]["actions"][0]["id"])
    assert (move["ok"], move["actionCount"]) == (True, 1)


@pytest.mark.parametrize("game", ["telling-the-bees", "slack-water", "sunny-intervals"])
def test_export(installed, game):
    report = json.loads(run("fateline", "export", game, "--json"))
    files = contents(report["zip"])
    linked = re.findall(r'(?:href|src)="([^":]+)"', files["index.html"].decode())
    assert len(linked) > 5
    assert [name for name in linked if name not in files] == []
    assert any(name.endswith("fonts/OFL.txt") for name in files)


@pytest.fixture(scope="module")
def image(environment, tmp_path_factory):
    """It is tested in this file because each file's worker would install the environment anew."""
    return container.build(tmp_path_factory.mktemp("container"), *environment.parent.glob("lib/*/site-packages"))


@contextmanager
def contained(image, command, variables, origin):
    """Runs the image on a free port of loopback. Yields a browser's view of it at `origin`, and its health check."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    command = [*image.settings["ENTRYPOINT"], *command, "--port", port]
    command[command.index("0.0.0.0")] = "127.0.0.1"
    check = [word.replace(image.settings["EXPOSE"], port) for word in image.settings["HEALTHCHECK"]]
    options = {"cwd": image.folder, "env": image.environment | variables}
    origin = origin or f"http://127.0.0.1:{port}"
    headers = {"Origin": origin, "Host": origin.partition("://")[2]}

    def is_healthy():
        return subprocess.run(check, capture_output=True, timeout=60, **options).returncode == 0

    assert not is_healthy()
    with subprocess.Popen(command, **options) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_healthy())
            with httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False) as http:
                yield http, is_healthy
            server.terminate()
            assert server.wait(60) == 0
        finally:
            server.kill()


def start_a_game(http, game):
    assert http.get("/").status_code == 200
    http.post("/v1/guests", json={}).raise_for_status()
    http.post("/v1/tables", json={"campaignId": game}).raise_for_status()


def test_the_image_serves_the_bundled_games_from_its_volume(image):
    with contained(image, image.settings["CMD"], {}, None) as (http, _):
        start_a_game(http, "telling-the-bees")
    (file,) = image.root.rglob("fateline.db")
    assert Path(image.inside(image.settings["VOLUME"])) in file.parents
    assert sql(f"sqlite:///{file}", "SELECT campaign_id FROM fateline_sessions") == [("telling-the-bees",)]


def test_compose_serves_a_mounted_game_from_postgresql(image, postgres):  # noqa: F811
    both = container.services(FATELINE_DB_PASSWORD=PASSWORD, FATELINE_PORT="9000", FATELINE_ARGS="ferry.yaml")
    server, database = both["server"], both["db"]["environment"]
    assert (database["POSTGRES_USER"], database["POSTGRES_PASSWORD"]) == ("fateline", PASSWORD)
    postgres.execute(f"CREATE DATABASE {database['POSTGRES_DB']}")
    _, ready, *asked = (word.replace("5432", str(postgres.port)) for word in both["db"]["healthcheck"]["test"])
    run(find_programs() / ready, *asked)
    (games,) = (each.split(":")[1] for each in server["volumes"] if each.startswith("./games:"))
    run("fateline", "new", "ferry", cwd=image.inside(games), env=image.environment)

    with Relay(url := postgres.url(database["POSTGRES_DB"])) as relay:
        place = f"127.0.0.1:{httpx2.URL(relay.url).port}"
        variables = {name: value.replace("db:5432", place) for name, value in server["environment"].items()}
        assert place in variables["FATELINE_DB"]
        with contained(image, shlex.split(server["command"]), variables, "http://127.0.0.1:9000") as (http, is_healthy):
            start_a_game(http, "ferry")
            relay.go_down()
            wait_until(lambda: not is_healthy())
            relay.restore()
            wait_until(is_healthy)
    assert sql(url, "SELECT campaign_id FROM fateline_sessions") == [("ferry",)]


def test_compose_is_private_by_default_and_has_no_password_of_its_own(image):
    with pytest.raises(KeyError, match="FATELINE_DB_PASSWORD"):
        container.services()
    both = container.services(FATELINE_DB_PASSWORD=PASSWORD)
    assert (both["server"]["ports"], both["db"].get("ports")) == ([f"127.0.0.1:8765:{image.settings['EXPOSE']}"], None)
    assert f"data:{image.settings['VOLUME']}" in both["server"]["volumes"]
    assert int(image.settings["USER"].partition(":")[0]) > 0
