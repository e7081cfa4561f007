"""Minds on a real host, playing a module's game."""

import asyncio
import json
from dataclasses import replace

from fateline.host.minds import create_mind, save_endpoint
from tests.agents.service import FakeService, stream, tool_call
from tests.host.support import Home, host_of

KEY = "sk-planted-0123456789"


def test_a_model_uses_a_modules_tool_and_its_owner_reads_its_reasoning_without_the_key(tmp_path):
    home = Home(tmp_path)
    home.install()

    async def play():
        async with host_of(home) as owner:
            run = await owner.wins(mind="bot", script=None)
            return await owner.ok("GET", f"/runs/{run['runId']}/turns")

    replies = (tool_call("probe_peek", '{"name": "mind-bot"}'), stream(f"Patience, {KEY}.\nMOVE: 1"), "MOVE: win")
    with FakeService(*replies) as service:
        save_endpoint(home.folder, "bot", {"url": service.url, "model": "hosted"}, KEY)
        turns = json.dumps(asyncio.run(play()))
    assert "Wait, then win." in service.asked[0].body["messages"][0]["content"]
    assert "Error" not in service.asked[1].body["messages"][-1]["content"]
    assert all(each in turns for each in ("Patience, [key].", "probe_peek", '"inputTokens": 200'))
    assert KEY not in turns + service.asked[1].prompt


def test_a_minds_seed_repeats_with_the_games_but_cannot_be_worked_out_from_it(tmp_path):
    async def seeds_given(name):
        (tmp_path / name).mkdir()
        home, seeds = Home(tmp_path / name), []
        home.install()

        def spy(name, **options):
            seeds.append(options["seed"])
            return create_mind(name, **options)

        async with host_of(home) as owner:
            owner.election.host._deps = replace(owner.election.deps, create_mind=spy)
            for _ in range(2):
                await owner.wins(seed="1")
        return set(seeds)

    [here], [elsewhere] = (asyncio.run(seeds_given(name)) for name in ("here", "elsewhere"))
    assert here != elsewhere
