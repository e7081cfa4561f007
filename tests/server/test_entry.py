"""Signing in, the handoff, invitations, and what is refused before a handler runs."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from fateline.table.tokens import issue_grant
from fateline.web.files import PACKAGE
from tests.server.local import SECURE, code_of, id_of, running

WEB = PACKAGE / "web"
DAY = 24 * 60 * 60
JSON = {"Content-Type": "application/json"}


def signed_in(local):
    browser = local.browser()
    return browser, browser.post("/guests", json={}).json()["me"]


def test_a_browser_gets_a_guarded_cookie_and_keeps_its_identity(local):
    browser = local.browser()
    first, again = browser.post("/guests", json={"name": " Zoë "}), browser.post("/guests")

    assert first.json() == again.json() == {"me": {"id": first.json()["me"]["id"], "name": "Zoë"}, "token": None}
    token, *attributes = first.headers["set-cookie"].partition("=")[2].split("; ")
    assert (len(token), set(attributes)) == (43, {f"Max-Age={400 * DAY}", "Path=/", "HttpOnly", "SameSite=Lax"})
    with sqlite3.connect(local.store.database.name) as database:
        assert token not in "".join(database.iterdump())


def test_the_cookie_is_secure_at_an_https_origin(local):
    reply = local.browser(SECURE).post("/guests", headers={"Host": "games.example.org"})
    assert reply.headers["set-cookie"].endswith("; Secure")
    assert "strict-transport-security" in reply.headers


def test_logging_out_ends_the_cookie_and_not_only_the_browsers_copy(local):
    browser, _ = signed_in(local)
    cookie = {"Cookie": "=".join(*browser.cookies.items())}
    browser.post("/logout")
    assert (dict(browser.cookies), browser.get("/shelf", headers=cookie).status_code) == ({}, 401)


def test_a_grant_makes_another_browser_the_same_member(local, ann, table):
    granted, browser = ann.post(f"{table}/grants"), local.browser()
    browser.post("/handoff", json={"tableId": id_of(table), "grant": granted["grant"]})

    assert granted["url"] == f"{table}#grant={granted['grant']}"
    assert browser.get(f"{table}/bootstrap").json()["me"]["id"] == ann.id


def test_every_bad_grant_gets_one_answer_and_leaves_the_cookie(local, ann, bo, table):
    browser, me = signed_in(local)
    key, now = local.service.deps.signing_key, local.timing.now
    good, used, removed = (guest.post(f"{table}/grants")["grant"] for guest in (ann, ann, bo))
    assert local.browser().post("/handoff", json={"tableId": id_of(table), "grant": used}).status_code == 200
    ann.http.delete(f"{table}/members/{bo.id}")

    def tried(grant, at=table):
        reply = browser.post("/handoff", json={"tableId": id_of(at), "grant": grant})
        return reply.status_code, reply.text, reply.headers.get("set-cookie")

    altered = [good[:n] + ("A" if good[n] != "A" else "B") + good[n + 1 :] for n in (0, 40, len(good) - 1)]
    forged = [issue_grant(b"k" * 32, id_of(table), ann.id, now), issue_grant(key, id_of(table), ann.id, now + 32)]
    answers = {*map(tried, [used, removed, *altered, *forged, "", "é\0"]), tried(good, ann.open("harbour"))}
    local.advance(120)
    answers.add(tried(good))

    assert [(status, cookie) for status, _, cookie in answers] == [(401, None)]
    assert browser.get("/shelf").json()["me"] == me
    assert tried(issue_grant(key, id_of(table), ann.id, local.timing.now + 30))[0] == 200


def test_an_invitation_admits_as_many_as_it_says_until_it_expires_or_is_withdrawn(local, ann, table):
    def accepts(guest, invite):
        return guest.http.post("/invites/accept", json={"code": invite["code"]}).status_code

    twice = ann.post(f"{table}/invites", role="spectator", uses=2)
    brief, withdrawn = ann.post(f"{table}/invites", expiresInSeconds=60), ann.post(f"{table}/invites")
    guests = [local.guest() for _ in range(6)]
    assert accepts(ann, twice) == 200
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(accepts, guests, [twice] * 6)) == [200] * 2 + [404] * 4
    assert ann.get(f"{table}/invites") == {
        "invites": [{k: each[k] for k in list(each)[:4]} for each in (brief, withdrawn)]
    }
    ann.http.delete(f"{table}/invites/{withdrawn['id']}")
    local.advance(60)

    assert [accepts(local.guest(), each) for each in (brief, withdrawn)] == [404, 404]
    assert [member["role"] for member in ann.snapshot(table)["members"]] == ["owner", "spectator", "spectator"]


def test_a_new_name_reaches_the_table(ann, bo, table):
    bo.http.put("/me", json={"name": "<b>Bea</b>"})
    found = ann.get(f"{table}/bootstrap")
    assert found["snapshot"]["members"][1]["name"] == "<b>Bea</b>"
    assert found["history"]["entries"][-1]["event"]["change"] == "renamed"

    with ann.socket(table) as socket:
        socket.next("ready")
        ann.http.put("/me", json={"name": "Annie"})
        ann.post(f"{table}/settings", allowPreview=True)
        assert socket.next("entry", lambda entry: entry["event"]["kind"] == "settings")["author"]["name"] == "Annie"


@pytest.mark.parametrize(
    ("content", "headers", "answer"),
    [
        (b'{"name": "A"}', {"Content-Type": "text/plain"}, (415, "not_json")),
        (b'{"name": "A", "role": "owner"}', JSON, (400, "invalid_request")),
        (b'{"name": "  "}', JSON, (400, "invalid_request")),
        (b'{"name": "\\ud800"}', JSON, (400, "invalid_request")),
        (b'{"name": "\xff"}', JSON, (400, "invalid_request")),
        (b'{"name": ' + b"[" * 30_000, JSON, (400, "invalid_request")),
        (b" " * 65_537, JSON, (413, "too_large")),
        ([b" " * 40_000] * 2, JSON, (413, "too_large")),
    ],
    ids=["text", "unknown field", "blank", "surrogate", "not UTF-8", "deep", "large", "large in chunks"],
)
def test_a_bad_body_is_refused(ann, content, headers, answer):
    sent = iter(content) if isinstance(content, list) else content
    assert code_of(ann.http.put("/me", content=sent, headers=headers)) == answer


def test_other_names_paths_and_methods_are_refused(ann):
    assert code_of(ann.http.get("/shelf", headers={"Host": "elsewhere.example"})) == (400, "unknown_host")
    assert code_of(ann.http.get("/nothing")) == code_of(ann.http.get("/tables/%00/story")) == (404, "not_found")
    preflight = ann.http.options("/tables", headers={"Origin": "https://elsewhere.example"})
    assert (code_of(preflight), preflight.headers["allow"]) == ((405, "method_not_allowed"), "GET, POST")
    assert not [name for name in preflight.headers if name.startswith("access-control")]


def test_head_is_answered_as_get_and_a_path_must_match_exactly(local, ann):
    got, head = ann.http.get("/shelf"), ann.http.head("/shelf")
    assert (head.status_code, head.content, head.headers["content-length"]) == (200, b"", str(len(got.content)))
    assert code_of(ann.http.get("/shelf/")) == code_of(ann.http.get("/shelf%0A")) == (404, "not_found")
    assert ann.http.post(f"{local.url}/static/web/index.html").headers["allow"] == "GET"
    assert ann.http.get("/shelf?locale=").status_code == 200


def test_the_catalog_is_found_at_its_short_address(local, ann):
    moved = ann.http.get(f"{local.url}/static/catalog.html?theme=dark")
    assert (moved.status_code, moved.headers["location"]) == (307, "/static/web/catalog.html?theme=dark")
    assert "content-security-policy" in moved.headers


def test_a_cookie_is_found_in_any_of_several_headers(local):
    browser, me = signed_in(local)
    headers = [("Cookie", "other=1"), ("Cookie", "=".join(*browser.cookies.items()))]
    assert local.browser().get("/shelf", headers=headers).json()["me"] == me


def test_pages_files_and_replies_carry_a_strict_policy(local):
    script = next(WEB.rglob("*.js")).relative_to(WEB.parent).as_posix()
    with httpx2.Client(base_url=local.url, trust_env=False, verify=False) as client:
        replies = [client.get(path) for path in ("/", "/tables/any", f"/static/{script}", "/up", "/v1/shelf")]
        again = client.get(f"/static/{script}", headers={"If-None-Match": replies[2].headers["etag"]})
        outside = [client.get(f"/static/{path}").status_code for path in ("%2e%2e/serving.py", "%00", "", "x" * 5000)]

    assert [each.status_code for each in (*replies, again)] == [200, 200, 200, 200, 401, 304]
    assert replies[0].content == replies[1].content == (WEB / "index.html").read_bytes()
    assert replies[2].headers["content-type"].startswith("text/javascript")
    assert [each.headers["cache-control"] for each in replies] == ["no-cache"] * 3 + ["no-store"] * 2
    assert outside == [404] * 4
    for reply in replies:
        policy = reply.headers["content-security-policy"]
        assert {word for part in policy.split(";") for word in part.split()[1:]} == {
            "'none'",
            "'self'",
            "data:",
            "'script'",
        }
        assert reply.headers["x-content-type-options"] == "nosniff"


def test_writes_are_limited_for_each_principal_and_signing_in_for_each_address(engine, tmp_path):
    with running(engine, tmp_path / "games.db", writes_per_second=10, members=2) as local:
        ann, bo, cy = (local.guest() for _ in range(3))
        signing_in = [local.browser().post("/guests").status_code for _ in range(8)]
        table = ann.open("harbour")
        writes = [ann.http.post(f"{table}/invites") for _ in range(10)]
        joining = [each.http.post("/invites/accept", json={"code": writes[0].json()["code"]}) for each in (bo, cy)]
        local.advance(0.11)
        later = [ann.http.post(f"{table}/invites").status_code for _ in range(2)]

    assert signing_in == [200] * 7 + [429]
    assert [each.status_code for each in writes] == [200] * 9 + [429]
    assert (writes[-1].json()["error"]["retryable"], writes[-1].headers["retry-after"]) == (True, "1")
    assert (joining[0].status_code, code_of(joining[1]), later) == (200, (409, "table_full"), [200, 429])
