"""Decides whether a world can move to other content and be right there, and derives what it needs to be."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from fateline.core.canonical import Json
from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.kind import History
from fateline.core.reasons import GameError
from fateline.core.renames import check_undeclared_renames, rename_advice
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.saving.records import Stored, parse_stored
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.updates import ground, timeline
from fateline.kinds.world.rules.updates.fitting import fit_to_content
from fateline.kinds.world.rules.updates.ground import A_WHILE
from fateline.kinds.world.rules.updates.hindsight import Hindsight
from fateline.kinds.world.rules.updates.outline import Epoch, Outline
from fateline.kinds.world.rules.updates.payouts import check_unmoved
from fateline.kinds.world.rules.updates.prospects import countdowns, lost_objectives
from fateline.kinds.world.rules.updates.references import DOMAINS, missing
from fateline.kinds.world.rules.updates.renaming import SECTION_OF, rename_world

_LASTING = ("objective", "achievement")
"""A game never stops naming a thing of these domains."""


def adopt_game(new: Epoch, old: Outline | None, data: Json, history: History) -> Stored:
    """Raises `Pinned`. `old` is None for a save that has neither its epoch nor an outline."""
    return _Adoption(new, old, history).run(parse_stored(data, "invalid_state"))


class _Adoption:
    def __init__(self, new: Epoch, old: Outline | None, history: History) -> None:
        self._new, self._old, self._history, self._catalog = new, old, history, new.catalog
        self._ancestry = old.ancestry if old else None
        self._renames = new.lineage.since(self._ancestry, history.versions)
        self._before = parse_stored(history.stored, "invalid_state")
        self._hindsight = Hindsight(new, old, self._before, self._renames, history)

    def run(self, stored: Stored) -> Stored:
        old, catalog, lineage = self._old, self._catalog, self._new.lineage
        rename_world(stored, lineage.after_migration(self._ancestry))
        if stored.resolution:
            return self._fitted(stored)
        # With no outline, a save that a migration converts gets what it lacks, and no refusal.
        is_judged = old is not None or not any(map(lineage.migrates, self._history.versions))
        if is_judged:
            self._check_limit(stored)
            self._check_names(stored)
            self._check_meters(stored)
        if old:
            self._check_schedule(old, stored)
            ground.turn_buildings(old.ground, catalog, self._renames, stored)
            ground.add_new_buildings(old.ground, catalog, self._renames, stored)
        self._fitted(stored)
        if old is None or ground.is_redrawn(old.ground, catalog):
            ground.bring_back_the_marooned(catalog, stored)
        self._set_switches(stored)
        doubts = [*(self._set_newly_recurring(old, stored) if old else ()), *self._set_progress(stored)]
        self._refresh_copies(stored)
        if is_judged:
            ground.check_ground(old.ground if old else None, catalog, self._renames, stored)
            self._check_sites(stored)
            if old:
                done = _done(self._before), _done(stored)
                check_undeclared_renames(old.likenesses, self._new.likenesses, self._renames, done, A_WHILE)
                check_unmoved(old.payouts, catalog, self._unreset(stored), self._new.met_at_start, self._renames)
            self._check_countdowns(stored)
            self._check_objectives(stored)
            if doubts:
                raise doubts[0]
        return stored

    def _unreset(self, stored: Stored) -> Stored:
        """An objective that the author's migration has set back is meant to be earned again."""
        reset = {
            name: progress
            for name, progress in self._before.objectives.items()
            if name in stored.objectives and self._renames("objective", name) is None
        }
        return replace(stored, objectives=stored.objectives | reset)

    def _fitted(self, stored: Stored) -> Stored:
        try:
            return fit_to_content(self._catalog, stored, "content_incompatible")
        except GameError as error:
            raise Pinned(error.detail, advice=ground.ADVICE, wait=A_WHILE) from None

    # What the game holds

    def _check_limit(self, stored: Stored) -> None:
        limit = self._catalog.scenario.time_limit_ticks
        if limit is not None and stored.tick >= limit:
            raise Pinned("the game is already past the new time limit", advice='raise "days"', wait=FOREVER)
        if self._old and limit == stored.tick + 1 and limit != self._old.time_limit:
            raise Pinned("the game has reached the new time limit", advice='raise "days"', wait=FOREVER)

    def _check_names(self, stored: Stored) -> None:
        catalog, old = self._catalog, self._old
        # A failure that is gone and is not counting down holds no progress.
        stored.failures = {k: v for k, v in stored.failures.items() if k in catalog.failures or v.since is not None}
        gone: list[tuple[str, str]] = [
            (domain, name) for domain in DOMAINS for name in missing(catalog, stored, domain)
        ]
        for ref in (*stored.unlocked, *stored.locked):
            if ref.id not in self._new.lineage.names[ref.kind] and not (old and ref in old.strays):
                gone.append((ref.kind, ref.id))
        for domain, name in gone:
            why = f"the {domain.replace('_', ' ')} {quoted(name)} does not exist"
            advice = rename_advice(SECTION_OF.get(domain, domain), name)
            raise Pinned(why, advice=advice, wait=FOREVER if domain in _LASTING else A_WHILE)

    def _check_meters(self, stored: Stored) -> None:
        for (kind, name), meter in self._catalog.meters.definitions.items():
            levels = [level for level in stored.guests.meters.get(kind, {}).get(name, ()) if level is not None]
            if levels and not meter.minimum <= min(levels) <= max(levels) <= meter.maximum:
                why = f"some guests' {quoted(name)} is outside its new range"
                raise Pinned(why, advice='keep its "range", or give it a new id and drop the old', wait=A_WHILE)

    def _check_sites(self, stored: Stored) -> None:
        for site in stored.sites:
            if not self._catalog.buildings[site.definition_id].construction_work:
                why = f"a {quoted(site.definition_id)} is being built, and would wait for work that it no longer takes"
                raise Pinned(why, advice='keep its "work" above 0', wait=A_WHILE)

    def _refresh_copies(self, stored: Stored) -> None:
        """No site has more work left than it takes, and no incident outlasts the most that it can last."""
        catalog, incidents = self._catalog, stored.incidents
        for site in stored.sites:
            site.work_remaining = min(site.work_remaining, catalog.buildings[site.definition_id].construction_work)
        litter = {each.litter.incident_definition_id for each in catalog.products.entries if each.litter}
        for row, name in enumerate(incidents.definition_id):
            lasts, expires = catalog.incidents[name].duration_ticks, incidents.expires_at[row]
            if lasts and incidents.resolved_at[row] == NONE and (expires != NONE or name not in litter):
                latest = saturate(incidents.started_at[row] + lasts.max)
                incidents.expires_at[row] = latest if expires == NONE else min(expires, latest)

    # What has happened once

    def _check_schedule(self, old: Outline, stored: Stored) -> None:
        schedule = timeline.schedule_at(self._catalog, stored.tick)
        if moved := timeline.moved_across(old.schedule, schedule, self._renames):
            is_repeated, tick = moved
            why = f"a scheduled change has been moved, and would {'happen again' if is_repeated else 'be skipped'}"
            wait = (tick - stored.tick) // max(1, old.most_ticks)
            raise Pinned(why, advice="leave it where it was", wait=wait)

    def _set_switches(self, stored: Stored) -> None:
        """Unlock, lock, enact and repeal as this content would have by now, where that has changed and can be told."""
        old, catalog = self._old, self._catalog
        now = timeline.past_switches(catalog, stored, self._new.met_at_start)
        was: dict[timeline.Switch, list[timeline.Setting]] = {}
        if old:
            was = {switch.renamed(self._renames): list(settings) for switch, settings in old.switches}
        else:
            was = {timeline.Switch(True, lang.Ref("policy", name)): [] for name in stored.policies}
        # Where a sale, an incident or a policy could set a switch, the game knows better than the timeline does.
        recurring = old.recurring if old else timeline.recurring_switches(catalog)
        unknown = {switch.renamed(self._renames) for switch in recurring}
        for switch in sorted({*now, *was} - unknown, key=lambda each: (each.is_policy, each.ref.kind, each.ref.id)):
            settings, before = now.get(switch, []), was.get(switch, [])
            is_earned = not settings and any(tick is None for _, tick, _ in before)
            if is_earned or (old and settings == before):
                continue
            if (is_on := timeline.outcome_of(settings)) is not None:
                self._switch(stored, switch, is_on)
            elif old and all(tick == -1 for _, tick, _ in before):
                raise _unknown(switch)

    def _set_newly_recurring(self, old: Outline, stored: Stored) -> Iterator[Pinned]:
        """The same for what a sale, an incident or a policy switches now and did not. Yields what cannot be told."""
        known = {switch.renamed(self._renames) for switch in old.recurring}
        on = timeline.switches_on(self._catalog, stored)
        for switch in timeline.recurring_switches(self._catalog):
            if switch not in known and self._hindsight.may_have_had(stored, partial(_flips, switch, switch in on)):
                if twin := self._hindsight.twin_of(stored):
                    is_on = switch.ref.id in twin.policies if switch.is_policy else switch.ref in twin.unlocked
                    self._switch(stored, switch, is_on)
                else:
                    yield _unknown(switch)

    def _switch(self, stored: Stored, switch: timeline.Switch, is_on: bool) -> None:
        ref = switch.ref
        if ref.id not in self._new.lineage.names[ref.kind]:
            return
        if switch.is_policy:
            stored.policies = sorted({*stored.policies, ref.id} if is_on else set(stored.policies) - {ref.id})
            return
        stored.unlocked, stored.locked = ([e for e in refs if e != ref] for refs in (stored.unlocked, stored.locked))
        if is_on != (ref in self._catalog.scenario.unlocked_content):
            (stored.unlocked if is_on else stored.locked).append(ref)

    def _set_progress(self, stored: Stored) -> Iterator[Pinned]:
        """An objective that counts its own progress, and did not before, has what the past would have added to it."""
        measured = self._old.measured if self._old else ()
        counted = {
            self._renames("objective", name)
            for name, progress in self._before.objectives.items()
            if progress.state != "active" or name not in measured
        }
        for name, progress in stored.objectives.items():
            if name in counted or self._catalog.objectives[name].progress_metric is not None:
                continue
            past = timeline.past_effects(self._catalog, stored, self._new.met_at_start)
            steps = [(_added(name, each.effect), each.is_sure) for each in past]
            value = saturate(sum(step for step, is_sure in steps if is_sure))
            is_open = any(step and not is_sure for step, is_sure in steps)
            if is_open or self._hindsight.may_have_had(stored, partial(_added, name)):
                if twin := self._hindsight.twin_of(stored):
                    value = twin.objectives[name].value
                else:
                    why = f"there is no telling how much progress the objective {quoted(name)} would have made by now"
                    yield Pinned(why, advice='measure it by a figure that games keep, such as "served"', wait=FOREVER)
            stored.objectives[name] = replace(progress, value=value)

    # The end of the game

    def _check_countdowns(self, stored: Stored) -> None:
        """No ending whose condition holds already is new, or nearer than it was."""
        for ending, ticks in countdowns(self._new.compiled, stored).items():
            if self._is_sudden(ending, ticks):
                why = f"be lost to {quoted(ending)}" if ending else "be won"
                when = "at the next tick" if ticks == 1 else f"in {ticks} ticks, as things stand"
                advice = 'make that failure\'s "when" false for games that have come this far'
                advice = advice if ending else "keep the objectives as they were"
                raise Pinned(f"the game would {why} {when}", advice=advice, wait=A_WHILE)

    def _is_sudden(self, ending: str, ticks: int) -> bool:
        if self._old:
            before = (left for name, left in self._old.countdowns.items() if self._renames("failure", name) == ending)
            return all(ticks < left for left in before)
        known = {"", *(self._renames("failure", name) for name in self._before.failures)}
        return (ticks == 1 or ending not in known) and self._hindsight.replayed is None

    def _check_objectives(self, stored: Stored) -> None:
        """With no outline, only a new objective is known not to have been lost by the player."""
        lost = lost_objectives(self._catalog, stored)
        if self._old is None:
            pursued = {self._renames("objective", name) for name in self._before.objectives}
            lost = [name for name in lost if name not in pursued]
        if lost and not (self._old and self._old.is_lost):
            why = f"the objective {quoted(lost[0])} could no longer be met"
            raise Pinned(why, advice="add a way to meet it that is still open this late", wait=FOREVER)


def _done(stored: Stored) -> dict[str, set[str]]:
    met = {name for name, progress in stored.objectives.items() if progress.state == "met"}
    return {"objective": met, "achievement": set(stored.achievements)}


def _flips(switch: timeline.Switch, is_on: bool, effect: lang.Effect) -> bool:
    return timeline.switched_by(effect) == (switch, not is_on)


def _unknown(switch: timeline.Switch) -> Pinned:
    why = f"there is no telling whether {quoted(switch.ref.id)} would be switched on by now"
    return Pinned(why, advice='switch it in a scheduled change with no "if"', wait=FOREVER)


def _added(objective: str, effect: lang.Effect) -> int:
    return effect.delta if isinstance(effect, lang.ObjectiveDelta) and effect.objective_id == objective else 0
