"""From a game's name, file or document to what its environments share."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fateline.agents.encoding import Encoding
from fateline.authoring import build
from fateline.content.bundled import bundled_games
from fateline.content.files import ContentSource, is_source
from fateline.content.registry import Registry, load_registry
from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine
from fateline.core.findings import did_you_mean
from fateline.core.ids import CountingIds
from fateline.kinds.simulation.agents.encoding import SimulationEncoding
from fateline.kinds.simulation.rules.runtime import SimulationRules
from fateline.kinds.story.agents.encoding import StoryEncoding
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.world.agents.encoding import WorldEncoding
from fateline.kinds.world.rules.runtime import WorldRules


class Stage(NamedTuple):
    engine: PureEngine
    campaign: Campaign
    encoding: Encoding
    content: str | list[ContentSource]
    """What gives this stage again, from any folder and after its source files have been edited."""


def stage_of(game: ContentSource | Sequence[ContentSource], campaign_id: str | None) -> Stage:
    sources = [game] if isinstance(game, str | os.PathLike | Mapping) else game
    if isinstance(game, str) and game in bundled_games() and not Path(game).exists():
        content: str | list[ContentSource] = game
        registry = _bundled(game)
    else:
        content = [_portable(source) for source in sources]
        registry = load_registry(content)
    campaigns = {campaign.id: campaign for campaign in registry.campaigns()}
    if campaign_id is None and len(campaigns) == 1:
        [campaign_id] = campaigns
    if campaign_id not in campaigns:
        raise ValueError(f"campaign_id must be one of: {', '.join(campaigns)}")
    engine = PureEngine(registry, ids=CountingIds())
    return Stage(engine, campaigns[campaign_id], _encoding(engine, campaigns[campaign_id]), content)


@cache
def _bundled(name: str) -> Registry:
    return load_registry(_portable(name))


def _portable(source: ContentSource) -> ContentSource:
    if isinstance(source, Mapping):
        return source
    path, games = Path(source), bundled_games()
    if not path.exists():
        if str(source) not in games:
            hint = did_you_mean(str(source), games)
            raise FileNotFoundError(f"{source}: there is no such file, folder or bundled game.{hint}")
        path = games[str(source)]
    return build(path) if is_source(path) else path.absolute()


def _encoding(engine: PureEngine, campaign: Campaign) -> Encoding:
    rules = campaign.rules
    if isinstance(rules, StoryRules):
        return StoryEncoding(rules)
    if isinstance(rules, SimulationRules):
        return SimulationEncoding(campaign, rules.catalog)
    assert isinstance(rules, WorldRules)
    return WorldEncoding(rules.catalog, engine.view(engine.create_game(campaign.id).state).kind_view)
