"""Loads a game, given by name, file or document, for an environment."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fateline.agents.encoding import Encoding, GenericEncoding
from fateline.agents.observing import LiveObservation
from fateline.agents.support import support_for
from fateline.authoring import build
from fateline.content.bundled import bundled_games
from fateline.content.files import ContentSource, is_source
from fateline.content.kinds import load_part
from fateline.content.registry import Registry, load_registry
from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine
from fateline.core.findings import did_you_mean
from fateline.core.ids import CountingIds


class LoadedGame(NamedTuple):
    engine: PureEngine
    campaign: Campaign
    encoding: Encoding
    content: str | list[ContentSource]
    """Loads this same game again, from any working folder and even after its source files have been edited."""


def load_game(game: ContentSource | Sequence[ContentSource], campaign_id: str | None) -> LoadedGame:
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
    engine, campaign = PureEngine(registry, ids=CountingIds()), campaigns[campaign_id]
    opening = LiveObservation(campaign, engine.create_game(campaign.id))
    encoding = load_part(support_for(campaign.kind.id).encoding, GenericEncoding)
    return LoadedGame(engine, campaign, encoding(campaign, opening), content)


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
