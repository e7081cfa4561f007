"""`fateline serve` and two unrelated games of one id."""

import pytest

from tests.server.process import Server
from tests.server.test_command import TALE, text_of
from tests.server.test_socket import ready

pytestmark = pytest.mark.slow

OTHER = """id: tale
title: The Ballroom
scenes:
  hall: {text: Nobody has swept here since the war., choices: {dance: {text: Dance alone.}, go: {text: Go., goto: out}}}
  out: {text: It is snowing outside., ending: win}
"""


def test_a_source_that_is_written_over_while_watched_starts_the_other_game(tmp_path):
    (path := tmp_path / "tale.yaml").write_text(TALE)
    with Server(tmp_path, path, "--watch") as server:
        ann = server.guest()
        table = ann.open("tale")
        ann.act(table, "enter")
        with ready(ann, table) as socket:
            (draft := path.with_suffix(".draft")).write_text(OTHER)
            draft.replace(path)
            assert "another game" in socket.next("watch")["message"]
        assert text_of(ann.get(f"{table}/bootstrap")) == "Nobody has swept here since the war."
        assert 'this is "tale-2"' in server.output


def test_a_table_keeps_its_game_when_the_server_is_started_on_a_namesake(tmp_path):
    (path := tmp_path / "tale.yaml").write_text(TALE)
    with Server(tmp_path, path) as server:
        ann = server.guest()
        table = ann.open("tale")
        ann.act(table, "enter")
        path.write_text(OTHER)
        server.restart()
        assert text_of(ann.get(f"{ann.open('tale')}/bootstrap")) == "Nobody has swept here since the war."
        ann.act(table, "wait")
        refused = ann.http.post(f"{table}/restart", json={"sceneSeq": ann.snapshot(table)["sceneSeq"]})
        assert refused.json()["error"]["code"] == "unknown_campaign"
        assert text_of(ann.get(f"{table}/bootstrap")) == "A yard."
