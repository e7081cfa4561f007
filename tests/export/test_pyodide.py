"""In Chromium, on the very files of an export: the recorded games, and the storage contract over IndexedDB."""

import json
from pathlib import Path

import fateline.testing
from tests.browsers import static_host
from tests.export.support import export, offline, plan_of
from tests.programs import program

RUN = """async ({ client, parts, added, code }) => {
    const [{ download }, { startPython }, { Database }] = await Promise.all(
        ["downloading", "python", "database"].map((name) => import(`./${client}/export/web/${name}.js`)));
    const files = await download(parts.map((part) => ({ ...part, url: new URL(part.url, location).href })), () => {});
    for (const [path, text] of Object.entries(added)) files.set(path, new TextEncoder().encode(text));
    self.databases = [await Database.open("contract"), await Database.open("contract")];
    const store = IDBObjectStore.prototype, working = { put: store.put, delete: store.delete };
    const refuse = () => { throw new DOMException("", "QuotaExceededError"); };
    self.fill = (full) => Object.assign(store, full ? { put: refuse, delete: refuse } : working);
    return (await startPython(files)).runPythonAsync(code);
}"""

CHECKS = """
import json, sys
from contextlib import contextmanager
from pathlib import Path

import js
import fateline
from fateline.content.engine import Engine
from fateline.core.ids import CountingIds
from fateline.core.results import to_wire
from fateline.export.browser.editions import Edition, Editions
from fateline.export.browser.records import BufferedRecords
from fateline.export.browser.store import BrowserStore
from fateline.export.browser.worker import IndexedRecords
from fateline.testing.contract import check_persistence, check_profile_store
from run_traces import first_difference

@contextmanager
def outage():
    js.fill(True)
    yield
    js.fill(False)

store, second = (BrowserStore(IndexedRecords(each)) for each in js.databases)
await check_persistence(store, second=second, outage=outage)
await check_profile_store(store, second=second, outage=outage)

fateline.Engine, fateline.CountingIds, fateline.to_wire = Engine, CountingIds, to_wire
documents = [json.loads(path.read_text()) for path in Path("/campaigns").iterdir()]
documents.append(json.loads(Path("/game/edition.json").read_text())["document"])
games = {each["campaign"]["id"]: await Editions.open(BufferedRecords(None, id), Edition(each)) for each in documents}
traces = [json.loads(line) for path in Path("/traces").iterdir() for line in path.read_text().splitlines()]
json.dumps([sys.platform, [first_difference(games[trace["campaignId"]], trace) for trace in traces]])
"""


def test_every_recorded_story_gives_the_same_bytes_and_the_store_keeps_the_contract(shared, tabs, tmp_path):
    program("npm")
    recorded, published = shared / "conformance", shared / "campaigns" / "story-graph"
    exported = published / "what-would-lucifer-do.json"
    export(exported, tmp_path / "web", bundle=True)
    others = {*published.glob("*.json"), *recorded.glob("edge/*.json")} - {exported, published / "manifest.json"}
    added = {
        "/campaigns": others,
        "/traces": recorded.glob("traces/*.jsonl"),
        "/python": [recorded / "run_traces.py"],
        "/python/fateline/testing": Path(fateline.testing.__file__).parent.glob("contract*.py"),
    }
    given = {
        "client": next(tmp_path.glob("web/client-*")).name,
        "parts": plan_of(tmp_path / "web")["plan"]["parts"],
        "added": {f"{to}/{path.name}": path.read_text(encoding="utf-8") for to in added for path in added[to]},
        "code": CHECKS,
    }
    tabs.expecting("favicon")
    with static_host(tmp_path) as host:
        platform, differences = json.loads(tabs(f"{host}/web/NOTICE.txt", **offline(host)).evaluate(RUN, given))
    assert len(differences) >= 204
    assert (platform, set(differences)) == ("emscripten", {None})
