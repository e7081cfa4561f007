"""One browser, and the several servers and host names that it may meet on one machine."""

import httpx2
import pytest

from tests.server.local import running
from tests.server.visitors import DAY, Visitor, games_of, played

PAGE = {"Accept": "text/html"}


def at_alias(local, name=None):
    """A guest whose cookie is for `localhost`."""
    visitor = Visitor(local, name)
    ((cookie, token),) = visitor.http.cookies.items()
    visitor.http.cookies.clear()
    visitor.http.cookies.set(cookie, token, domain="localhost.local")
    visitor.http.base_url = f"http://localhost:{local.port}/v1"
    return visitor


def test_a_cookie_lasts_400_days_from_any_visit(local):
    ann = Visitor(local)
    for path in ("/shelf", "/saves"):
        local.advance(399 * DAY)
        assert f"Max-Age={400 * DAY}" in ann.http.get(path).headers["set-cookie"]
    assert "set-cookie" not in ann.http.get("/shelf").headers
    local.advance(400 * DAY)
    assert ann.http.get("/shelf").status_code == 401


def test_two_servers_on_one_host_keep_their_guests(local, engine, tmp_path):
    ann = Visitor(local)
    with running(engine, tmp_path / "other.db") as other:
        there = ann.http.post(f"{other.url}/v1/guests", headers={"Origin": other.url}).json()["me"]
        assert (ann.me["id"], ann.http.get(f"{other.url}/v1/me").json()["me"]) == (ann.id, there)


def test_a_cookie_with_the_shared_name_moves_if_it_is_known_and_is_otherwise_left(local):
    ann, stranger = Visitor(local), local.browser()
    ((name, token),) = ann.http.cookies.items()
    ann.http.cookies.clear()
    ann.http.cookies.set("fateline_play", token, domain="127.0.0.1")
    stranger.cookies.set("fateline_play", "of-another-server", domain="127.0.0.1")
    stranger.post("/guests"), stranger.post("/logout")

    assert (ann.me["id"], dict(ann.http.cookies)) == (ann.id, {name: token})
    assert dict(stranger.cookies) == {"fateline_play": "of-another-server"}


@pytest.mark.parametrize("alias", ["localhost", "[::1]"])
def test_a_page_at_an_alias_is_sent_to_the_main_origin(local, alias):
    host = {"Host": f"{alias}:{local.port}"}
    reply = local.browser().get(f"{local.url}/tables/abc?locale=fr", headers=host | PAGE)
    assert (reply.status_code, reply.headers["location"]) == (307, f"{local.url}/tables/abc?locale=fr")
    assert local.browser().post("/guests", json={"bearer": True}, headers=host).status_code == 200


@pytest.mark.parametrize("here", [None, 0, 1], ids=["no guest", "an empty guest", "a guest with a game"])
def test_a_guest_at_an_alias_is_carried_over(local, here):
    away = at_alias(local, "Away")
    played(away, "work")
    if here is not None:
        home = Visitor(local, "Home")
        [played(home) for _ in range(here)]
        away.http.cookies.update(home.http.cookies)

    for _ in range(2):
        page = away.http.get(f"http://localhost:{local.port}/tables/abc?x=1", headers=PAGE, follow_redirects=True)
        assert (page.status_code, str(page.url)) == (200, f"{local.url}/tables/abc?x=1")

    assert away.http.get(f"{local.url}/v1/me").json()["me"] == away.me
    assert (away.me["name"], len(games_of(away))) == (("Home", 2) if here else ("Away", 1))
    away.http.post(f"{local.url}/v1/logout")
    assert away.http.get("/me").status_code == 401


def test_a_carrying_link_does_nothing_in_another_browser(local):
    away, other = at_alias(local), Visitor(local)
    played(away), played(other)
    trail = away.http.get(f"http://localhost:{local.port}/", headers=PAGE, follow_redirects=True).history

    for step in trail:
        assert other.http.get(step.url, headers=PAGE, follow_redirects=True).url == httpx2.URL(f"{local.url}/")
    assert (other.me["id"], len(games_of(other)), len(games_of(away))) == (other.id, 1, 1)
    elsewhere = other.http.get(f"{local.url}/carry", params={"alias": "games.example.org", "page": "/"})
    assert elsewhere.status_code == 404
