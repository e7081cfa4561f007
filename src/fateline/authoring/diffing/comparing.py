"""Putting the report together, for every game and every variant."""

from collections.abc import Iterator, Mapping

from fateline.authoring.diffing.likeness import lookalikes
from fateline.authoring.diffing.parts import (
    INVENTED,
    Name,
    Part,
    Renamer,
    changes_between,
    is_implied,
    parts_of,
    renames_between,
)
from fateline.authoring.diffing.report import Comparison, GameDiff, Side, Suspect
from fateline.authoring.diffing.trials import sampled
from fateline.content.experiments import Offer
from fateline.content.registry import Registry
from fateline.core.campaign import Campaign, Content
from fateline.core.canonical import Json
from fateline.kinds.story.diff import Forecast
from fateline.kinds.story.rules.runtime import StoryRules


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
        places, sample, references = forecast.spots(), None, forecast.references
    else:
        renamer, places, sample, references = _declared_in(target), None, sampled(source, target), {}
    old, new = parts_of(source), parts_of(target)
    renames = renames_between(old, new, renamer)
    dropped_on_purpose = {name for name in old if name not in new and renamer(*name) is None}
    guessed = lookalikes({name: old[name] for name in old if name not in dropped_on_purpose}, new, renames)
    suspects = _suspects(guessed, renames, new, sides[1])
    changes = changes_between(sides, old, new, renames, references)
    return Comparison(source.version, target.version, assignments, tuple(changes), tuple(suspects), places, sample)


def _suspects(
    guessed: Mapping[Name, str], declared: Mapping[Name, str], new: Mapping[Name, Part], side: Side
) -> Iterator[Suspect]:
    """One for each rename that the author would have to write."""
    authored: dict[Name, tuple[str, Part]] = {}
    for (noun, was), now in sorted(guessed.items(), key=lambda each: INVENTED in each[1]):
        old_name, new_name = (name.partition(INVENTED)[0] if noun == "scene" else name for name in (was, now))
        authored.setdefault((noun, old_name), (new_name, new[noun, now]))
    renames = {name: now for name, (now, _) in authored.items()} | dict(declared)
    for name, (now, part) in authored.items():
        if name[1] != now and name not in declared and not is_implied(name[1], now, renames):
            yield Suspect(*name, now, side.location(part.trail))


def _declared_in(campaign: Campaign) -> Renamer:
    """Whatever its kind, a migration holds its renames as maps from old ids to new."""
    renames = dict(_pairs(campaign.document["campaign"].get("migration")))
    return lambda _, name: renames.get(name, name)


def _pairs(data: Json) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        yield from ((key, value) for key, value in data.items() if isinstance(value, str))
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _pairs(item)
