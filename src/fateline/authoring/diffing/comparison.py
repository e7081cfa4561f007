"""Putting the report together, for every game and every variant."""

from collections.abc import Iterator, Mapping

from fateline.authoring.diffing.differ import Differ, differ_of
from fateline.authoring.diffing.dry_runs import try_sample_games
from fateline.authoring.diffing.report import EpochComparison, EpochSource, GameDiff
from fateline.content.experiments import Offer
from fateline.content.registry import Registry
from fateline.core.campaign import Content


def compare(old: Content, offers: Mapping[str, Offer], new: Registry) -> list[GameDiff]:
    """`offers` say which epochs of `old` to compare."""
    arriving, nothing = new.offers(), Offer(())
    return [
        GameDiff(name, tuple(_variants(name, old, offers.get(name, nothing), new, arriving.get(name, nothing))))
        for name in {**arriving, **offers}
    ]


def _variants(name: str, old: Content, before: Offer, new: Registry, after: Offer) -> Iterator[EpochComparison]:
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
            yield EpochComparison(*versions, variant.assignments, (), ())
        else:
            sides = EpochSource(source, old if isinstance(old, Registry) else None), EpochSource(target, new)
            yield _compared(*sides, variant.assignments)


def _compared(old: EpochSource, new: EpochSource, assignments: dict[str, str]) -> EpochComparison:
    source, target = old.campaign, new.campaign
    differ = (differ_of(target) if source.kind is target.kind else Differ).between(old, new)
    resume_points = differ.resume_points()
    sample = try_sample_games(source, target, differ.sample_states()) if resume_points is None else None
    return EpochComparison(source.version, target.version, assignments, *differ.compare(), resume_points, sample)
