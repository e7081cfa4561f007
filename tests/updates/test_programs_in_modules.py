"""A story that is a program takes no part in modules, but a pack may replace its text."""

import json

import pytest

import fateline
from fateline.authoring import build
from tests.updates.support import HARBOUR, harbour, pack, write, write_quest


@pytest.fixture
def program(folder):
    write("harbour.ink", "-> quay\n=== quay\nA ferry.\n+ [Board] -> END")
    document = build("harbour.ink")
    write("program.json", json.dumps(document))
    return document


def refusal_of(read, source):
    with pytest.raises(fateline.ContentError) as refusal:
        read(source)
    (finding,) = refusal.value.findings
    assert '"harbour" is a program' in finding.message
    assert "Only graph stories (YAML) take part in modules" in finding.message
    return finding


def test_a_story_cannot_include_a_program(program):
    host = HARBOUR.replace("id: harbour", "id: host").replace("goto: inn", "goto: trip")
    write("host.yaml", host + "includes:\n  trip:\n    file: program.json\n    exits: {sea: inn}\n")
    finding = refusal_of(build, "host.yaml")
    assert (finding.code, finding.line) == ("include_not_module", host.count("\n") + 3)


def test_a_program_cannot_include_a_module(program):
    program["campaign"]["includes"] = [{"alias": "trip", "ref": {"id": "lighthouse", "version": "1.0.0"}}]
    assert refusal_of(fateline.load_registry, program).path == "campaign.includes"


def test_a_pack_cannot_attach_a_module_to_a_program(program):
    finding = refusal_of(fateline.load_registry, [program, build(write_quest())])
    assert (finding.code, finding.trail) == ("pack_kind_mismatch", ("pack", "attachments", 0, "hostCampaignId"))


def test_a_pack_cannot_attach_a_program(program):
    quest = build(write_quest({"game: harbour": "game: host", "_lighthouse.yaml": "program.json"}))
    host = harbour({"id: harbour": "id: host"})
    assert refusal_of(fateline.load_registry, [host, quest]).code == "include_not_module"


def test_a_pack_may_replace_the_text_of_a_program(program):
    [key] = [key for key, text in program["strings"].items() if "A ferry." in text]
    loud = pack("loud", strings={key: "FERRY!"})
    for documents in ([program, loud], [pack("base", campaigns=[program]), loud]):
        assert fateline.load_registry(documents).latest("harbour").texts.get(key) == "FERRY!"
