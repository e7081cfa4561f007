"""Putting the report together, for every game and every variant."""

from collections.abc import Iterator, Mapping

from fateline.authoring.diffing.likeness import lookalikes
from fateline.authoring.diffing.parts import Renamer, changes_between, parts_of, renames_between
from fateline.authoring.diffing.places import Forecast
from fateline.authoring.diffing.report import Comparison, GameDiff, Side, Suspect
from fateline.authoring.diffing.trials import sampled
from fateline.content.experiments import Offer
from fateline.content.registry import Registry
from fateline.core.campaign import Campaign, Content
from fateline.core.canonical import Json
from fateline.kinds.story_graph.rules import StoryRules


def compare(old: Content, offers: Mapping[str, Offer], new: Registry) -> list[GameDiff]:
    """`offers` say which epochs of `old` to compare."""
    arriving, nothing = new.offers(), Offer(())
    return [
        GameDiff(name, tuple(_variants(name, old, offers.get(name, nothing), new, arriving.get(name, nothing))))
        for name in {**arriving, **offers}
    ]


def _variants(name: str, old: Content, before: Offer, new: Registry, after: Offer) -> Iterator[Comparison]:
    seen = set()
    for variant in (*after.variants, *before.variants):
        versions = before.version_for(variant.assignments), after.version_for(variant.assignments)
        if versions in seen:
            continue
        seen.add(versions)
        source, target = (
            side.epoch(name, each) if each else None for side, each in zip((old, new), versions, strict=True)
        )
        if source is None or target is None or source.digest == target.digest:
            yield Comparison(*versions, variant.assignments, (), ())
        else:
            sides = Side(source, old if isinstance(old, Registry) else None), Side(target, new)
            yield _compared(sides, variant.assignments)


def _compared(sides: tuple[Side, Side], assignments: dict[str, str]) -> Comparison:
    source, target = (side.campaign for side in sides)
    if isinstance(source.rules, StoryRules) and isinstance(target.rules, StoryRules):
        forecast = Forecast(sides[0], source.rules, target.rules)
        renamer: Renamer = forecast.renamed
        places, sample = forecast.spots(), None
    else:
        renamer, places, sample = _declared_in(target), None, sampled(source, target)
    old, new = parts_of(source), parts_of(target)
    renames = renames_between(old, new, renamer)
    dropped_on_purpose = {name for name in old if name not in new and renamer(*name) is None}
    guessed = lookalikes({name: old[name] for name in old if name not in dropped_on_purpose}, new, renames)
    suspects = [
        Suspect(noun, was, now, sides[1].location(new[noun, now].trail)) for (noun, was), now in guessed.items()
    ]
    changes = changes_between(sides, old, new, renames)
    return Comparison(source.version, target.version, assignments, tuple(changes), tuple(suspects), places, sample)


def _declared_in(campaign: Campaign) -> Renamer:
    """Whatever its kind, a migration holds its renames as maps from old ids to new."""
    renames = dict(_pairs(campaign.document["campaign"].get("migration")))
    return lambda _, name: renames.get(name, name)


def _pairs(data: Json) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        yield from ((key, value) for key, value in data.items() if isinstance(value, str))
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _pairs(item)
