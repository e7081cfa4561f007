"""Decides whether a world can move to other content and be right there, and derives what it needs to be."""

from collections.abc import Mapping
from functools import cached_property, partial

from msgspec.structs import replace

from fateline.core.canonical import Json
from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.kind import Context, History, Rejected
from fateline.core.reasons import GameError
from fateline.core.renames import Definitions, Lineage, displaced, rename_advice
from fateline.core.state import ActionEntry
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.actions import VERBS
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.compiled import CompiledContent
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.new_game import new_world
from fateline.kinds.world.rules.saving import ground, timeline
from fateline.kinds.world.rules.saving.prospects import lost_objectives
from fateline.kinds.world.rules.saving.reading import read_world
from fateline.kinds.world.rules.saving.records import Stored, parse_stored
from fateline.kinds.world.rules.saving.references import DOMAINS, missing
from fateline.kinds.world.rules.saving.renaming import SECTION_OF, rename_world
from fateline.kinds.world.rules.saving.updating import fit_to_content
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.tick import TickContext

_LASTING = ("objective", "achievement")
"""A game never stops naming a thing of these domains."""
_A_WHILE = 5
"""The moves to wait, where a later one may change the answer. Reading a busy world costs more than a tick does."""
_DOMAIN_OF_PARAM = {"productId": "product", "zoneId": "zone"}


class Epoch:
    def __init__(self, compiled: CompiledContent, strings: Mapping[str, str], lineage: Lineage) -> None:
        self.compiled, self.catalog, self.lineage, self._strings = compiled, compiled.catalog, lineage, strings

    @cached_property
    def met_at_start(self) -> set[str]:
        objectives = new_world(self.compiled, Context("", 0)).objectives
        return {name for name, progress in objectives.items() if progress.state == "met"}

    def definitions(self, domain: str) -> Definitions:
        return Definitions(
            self.catalog.objectives if domain == "objective" else self.catalog.achievements, self._strings
        )


def adopt_game(new: Epoch, old: Epoch | None, data: Json, history: History) -> Stored:
    """Raises `Pinned`. `old` is None for a save whose epoch is missing."""
    return _Adoption(new, old, history).run(parse_stored(data, "invalid_state"))


class _Adoption:
    def __init__(self, new: Epoch, old: Epoch | None, history: History) -> None:
        self._new, self._old, self._history, self._catalog = new, old, history, new.catalog
        self._renames = new.lineage.since(old.lineage) if old else new.lineage.since_missing(history.versions)

    @cached_property
    def _before(self) -> Stored:
        return parse_stored(self._history.stored, "invalid_state")

    def run(self, stored: Stored) -> Stored:
        old, catalog, lineage = self._old, self._catalog, self._new.lineage
        rename_world(stored, lineage.after_migration(old.lineage if old else None))
        if stored.resolution:
            return self._fitted(stored)
        # A save that only its migration can open is the author's to decide: it gets what it lacks, and no refusal.
        is_judged = old is not None or not any(map(lineage.migrates, self._history.versions))
        if is_judged:
            self._check_limit(stored)
            self._check_names(stored)
            self._check_meters(stored)
        if old:
            self._check_schedule(old, stored)
            ground.turn_buildings(old.catalog, catalog, self._renames, stored)
            ground.add_new_buildings(old.catalog, catalog, self._renames, stored)
        self._fitted(stored)
        if old is None or ground.is_redrawn(old.catalog.tiles, catalog.tiles):
            ground.bring_back_the_marooned(catalog, stored)
        self._set_switches(stored)
        self._set_progress(stored)
        self._refresh_copies(stored)
        if is_judged:
            ground.check_ground((old.catalog, self._before) if old else None, catalog, self._renames, stored)
            self._check_sites(stored)
            if old:
                self._check_identities(old, stored)
            self._check_next_tick(stored)
            self._check_objectives(stored)
        return stored

    def _fitted(self, stored: Stored) -> Stored:
        try:
            return fit_to_content(self._catalog, stored, "content_incompatible")
        except GameError as error:
            raise Pinned(error.detail, advice=ground.ADVICE, wait=_A_WHILE) from None

    # What the game holds

    def _check_limit(self, stored: Stored) -> None:
        limit = self._catalog.scenario.time_limit_ticks
        if limit is not None and stored.tick >= limit:
            raise Pinned("the game is already past the new time limit", advice='raise "days"', wait=FOREVER)
        if self._old and limit == stored.tick + 1 and limit != self._old.catalog.scenario.time_limit_ticks:
            raise Pinned("the game has reached the new time limit", advice='raise "days"', wait=FOREVER)

    def _check_names(self, stored: Stored) -> None:
        catalog, old = self._catalog, self._old
        # A failure that is gone and is not counting down holds no progress.
        stored.failures = {k: v for k, v in stored.failures.items() if k in catalog.failures or v.since is not None}
        gone: list[tuple[str, str]] = [
            (domain, name) for domain in DOMAINS for name in missing(catalog, stored, domain)
        ]
        for ref in (*stored.unlocked, *stored.locked):
            if ref.id not in self._new.lineage.names[ref.kind] and (not old or ref.id in old.lineage.names[ref.kind]):
                gone.append((ref.kind, ref.id))
        for domain, name in gone:
            why = f"the {domain.replace('_', ' ')} {quoted(name)} does not exist"
            advice = rename_advice(SECTION_OF.get(domain, domain), name)
            raise Pinned(why, advice=advice, wait=FOREVER if domain in _LASTING else _A_WHILE)

    def _check_meters(self, stored: Stored) -> None:
        for (kind, name), meter in self._catalog.meters.definitions.items():
            levels = [level for level in stored.guests.meters.get(kind, {}).get(name, ()) if level is not None]
            if levels and not meter.minimum <= min(levels) <= max(levels) <= meter.maximum:
                why = f"some guests' {quoted(name)} is outside its new range"
                raise Pinned(why, advice='keep its "range", or give it a new id and drop the old', wait=_A_WHILE)

    def _check_sites(self, stored: Stored) -> None:
        for site in stored.sites:
            if not self._catalog.buildings[site.definition_id].construction_work:
                why = f"a {quoted(site.definition_id)} is being built, and would wait for work that it no longer takes"
                raise Pinned(why, advice='keep its "work" above 0', wait=_A_WHILE)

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

    def _check_schedule(self, old: Epoch, stored: Stored) -> None:
        if moved := timeline.moved_across(old.catalog, self._catalog, self._renames, stored.tick):
            is_repeated, tick = moved
            why = f"a scheduled change has been moved, and would {'happen again' if is_repeated else 'be skipped'}"
            wait = (tick - stored.tick) // old.catalog.content.max_ticks_per_action
            raise Pinned(why, advice="leave it where it was", wait=wait)

    def _set_switches(self, stored: Stored) -> None:
        """Unlock, lock, enact and repeal as this content would have by now, where that has changed and can be told."""
        old, catalog = self._old, self._catalog
        now = timeline.past_switches(catalog, stored, self._new.met_at_start)
        was: dict[timeline.Switch, list[timeline.Setting]] = {}
        if old:
            earlier = timeline.past_switches(old.catalog, self._before, old.met_at_start)
            was = {switch.renamed(self._renames): settings for switch, settings in earlier.items()}
        else:
            was = {timeline.Switch(True, lang.Ref("policy", name)): [] for name in stored.policies}
        # Where a sale, an incident or a policy could set a switch, the game knows better than the timeline does.
        recurring = map(timeline.switched_by, timeline.recurring_effects((old or self._new).catalog))
        unknown = {switched[0].renamed(self._renames) for switched in recurring if switched}
        for switch in sorted({*now, *was} - unknown, key=lambda each: (each.is_policy, each.ref.kind, each.ref.id)):
            settings, before = now.get(switch, []), was.get(switch, [])
            is_earned = not settings and any(tick is None for _, tick, _ in before)
            if is_earned or (old and settings == before):
                continue
            if (is_on := timeline.outcome_of(settings)) is not None:
                self._switch(stored, switch, is_on)
            elif old and all(tick == -1 for _, tick, _ in before):
                why = f"there is no telling whether {quoted(switch.ref.id)} would be switched on by now"
                raise Pinned(why, advice='switch it in a scheduled change with no "if"', wait=FOREVER)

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

    def _set_progress(self, stored: Stored) -> None:
        """An objective that counts its own progress, and did not before, has what was surely added to it."""
        old, catalog = self._old, self._catalog
        counted = {
            self._renames("objective", name)
            for name, progress in self._before.objectives.items()
            if old is None or progress.state != "active" or old.catalog.objectives[name].progress_metric is None
        }
        for name, progress in stored.objectives.items():
            if name not in counted and catalog.objectives[name].progress_metric is None:
                past = timeline.past_effects(catalog, stored, self._new.met_at_start)
                sure = (each.effect for each in past if each.is_sure)
                steps = (e.delta for e in sure if isinstance(e, lang.ObjectiveDelta) and e.objective_id == name)
                stored.objectives[name] = replace(progress, value=saturate(sum(steps)))

    def _check_identities(self, old: Epoch, stored: Stored) -> None:
        """What has happened must not come back under another id, nor its mark pass to something else."""
        was_done, is_done = _done(self._before), _done(stored)
        for domain in is_done:
            before, after = old.definitions(domain), self._new.definitions(domain)
            for name, now in displaced(before, after, partial(self._renames, domain)):
                if (name in was_done[domain]) != (now in is_done[domain]):
                    why = f"the {domain} {quoted(name)} seems to be called {quoted(now)} now"
                    raise Pinned(why, advice=f'give it an id that is new, and add "was: {name}"', wait=_A_WHILE)

    # The end of the game

    def _check_next_tick(self, stored: Stored) -> None:
        ending = _ending(self._new, stored)
        if ending is None:
            return
        if self._old:
            was = _ending(self._old, self._before)
            is_new = was is None or (was == "") != (ending == "")
        else:
            is_new = not self._replays()
        if is_new:
            why = f"be lost to {quoted(ending)}" if ending else "be won"
            advice = 'give that failure a longer "for"' if ending else "keep the objectives as they were"
            raise Pinned(f"the game would {why} at the next tick", advice=advice, wait=_A_WHILE)

    def _replays(self) -> bool:
        """Whether the same moves can be made on this content without ending the game. It is slow, and seldom asked."""
        compiled, seed = self._new.compiled, self._history.seed
        world = new_world(compiled, Context(seed, 0))
        for entry in self._history.log:
            if isinstance(entry, ActionEntry) and (verb := VERBS.get(entry.action_id)):
                domains = {
                    **_DOMAIN_OF_PARAM,
                    "definitionId": "building" if entry.action_id == "build" else "staff_role",
                }
                params = dict(entry.params or {})
                params |= {k: self._renames(domains[k], str(v)) or v for k, v in params.items() if k in domains}
                if world.resolution or isinstance(arguments := verb.arguments(params), Rejected):
                    return False
                ctx = TickContext(compiled, world, Context(seed, entry.seq), Audit())
                if isinstance(verb.run(ctx, *arguments), Rejected):
                    return False
        return world.resolution is None

    def _check_objectives(self, stored: Stored) -> None:
        """Without the old content, only a new objective is known not to have been lost by the player."""
        lost = lost_objectives(self._catalog, stored)
        if self._old is None:
            pursued = {self._renames("objective", name) for name in self._before.objectives}
            lost = [name for name in lost if name not in pursued]
        if lost and not (self._old and lost_objectives(self._old.catalog, self._before)):
            why = f"the objective {quoted(lost[0])} could no longer be met"
            raise Pinned(why, advice="add a way to meet it that is still open this late", wait=FOREVER)


def _done(stored: Stored) -> dict[str, set[str]]:
    met = {name for name, progress in stored.objectives.items() if progress.state == "met"}
    return {"objective": met, "achievement": set(stored.achievements)}


def _ending(epoch: Epoch, stored: Stored) -> str | None:
    """The failure that would end the game if the next tick changed nothing, "" for a win, or None if it would go on."""
    catalog, compiled, tick = epoch.catalog, epoch.compiled, stored.tick
    ctx = TickContext(compiled, read_world(catalog, stored, "invalid_state"), Context("", 0), Audit())

    def has_lasted(since: int | None, ticks: int) -> bool:
        return tick - (tick if since is None else since) + 1 >= ticks

    for name, failure in stored.failures.items():
        if has_lasted(failure.since, catalog.failures[name].required_duration_ticks) and compiled.fails_when[name](ctx):
            return name
    unmet = [
        name
        for name, progress in stored.objectives.items()
        if progress.state != "met"
        if not (
            has_lasted(progress.since, catalog.objectives[name].required_duration_ticks)
            and compiled.completion[name](ctx)
        )
    ]
    return "" if stored.objectives and not unmet else None
