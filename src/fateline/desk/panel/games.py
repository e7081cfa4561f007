"""A watched game as it was last built, and what the panel asks about a session of it."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from fateline.authoring.source import BuiltDocument
from fateline.content.kinds import load_part
from fateline.core.campaign import Campaign
from fateline.core.canonical import parse_json
from fateline.core.engine import PureEngine
from fateline.core.envelope import assemble_state, split_state
from fateline.core.kind import Context
from fateline.core.state import GameState
from fateline.desk.examination import Examination, NoAnswer, Place
from fateline.desk.inspection import Inspector, PlayedTurn, Variable, full_name
from fateline.desk.panel.protocol import Inspection, PassageQuery, WatchedGame
from fateline.sessions.looking_back import Retrospect, current_state, look_back
from fateline.sessions.service import Sessions

_NOT_FOUND = "That text is no longer in the source."


class Game:
    def __init__(self, built: BuiltDocument, campaign: Campaign, engine: PureEngine, sessions: Sessions) -> None:
        self.campaign = campaign
        self._engine = engine
        self._sessions = sessions
        self.files = list(dict.fromkeys(map(full_name, _files_of(built))))
        """The main one first."""
        make: Callable[[BuiltDocument, Campaign], Inspector[Any, Any]] | None = load_part(campaign.kind.inspector, None)
        self._inspector = make(built, campaign) if make else None

    def listed(self, examination: Examination | None) -> WatchedGame:
        return replace(self._listed, examination=examination)

    @cached_property
    def _listed(self) -> WatchedGame:
        campaign, sections = self.campaign, self._inspector.sections() if self._inspector else None
        if sections:
            order = {file: number for number, file in enumerate(self.files)}
            sections.sort(key=lambda each: (order[each.place.file], each.place.line) if each.place else (0, 0))
        return WatchedGame(campaign.id, campaign.kind.id, campaign.listing.title, self.files, sections, None)

    async def inspect(self, session_id: str) -> Inspection:
        state = await current_state(self._sessions, session_id)
        inspector, rules = self._inspector_of(state), self._engine.campaign(state).rules
        variables = inspector.variables(rules, state.kind_state)
        before = (await look_back(self._sessions, session_id, state.log.length)).before
        if before is not None and type(earlier := self._engine.campaign(before).rules) is type(rules):
            variables = _compared(inspector.variables(earlier, before.kind_state), variables)
        section = inspector.section_at(rules, state.kind_state)
        is_current = state.campaign_version == self.campaign.version
        return Inspection(session_id, state.log.length, section, variables, is_current)

    async def place_of_choice(self, session_id: str, action_id: str) -> Place:
        return self._place_of_action(await current_state(self._sessions, session_id), action_id)

    async def places(self, session_id: str, asked: PassageQuery, sources: Mapping[str, Sequence[str]]) -> list[Place]:
        """The lines of a passage, or of the choice that a turn began with."""
        state = await current_state(self._sessions, session_id)
        inspector, past = self._inspector_of(state), await look_back(self._sessions, session_id, asked.turn)
        if asked.passage is None:
            return [self._place_of_action(past.before, past.turn.action.action_id if past.turn.action else None)]
        played = self._played(state, past)
        passages = await asyncio.to_thread(inspector.passages, past.turn.told, played)
        passages += inspector.passages([past.body], None) if past.body else ()
        if not (places := passages[asked.passage] if 0 <= asked.passage < len(passages) else []):
            raise NoAnswer(_NOT_FOUND)
        extents = ((at.file, inspector.extent(at, sources.get(at.file, ()), asked.paragraph)) for at in places)
        return [Place(file, line) for file, lines in extents for line in lines]

    def state_in(self, save: str) -> GameState:
        """The check builds the same sources, but a database may hold them under another id or version."""
        head, log = split_state(parse_json(save)["state"], None)
        head = replace(head, campaign_id=self.campaign.id, campaign_version=self.campaign.version)
        return assemble_state(self.campaign, head, log)

    def _place_of_action(self, state: GameState | None, action_id: str | None) -> Place:
        if state is not None and action_id is not None:
            choices = self._inspector_of(state).choices(self._engine.campaign(state).rules, state.kind_state)
            if place := choices.get(action_id):
                return place
        raise NoAnswer(_NOT_FOUND)

    def _played(self, state: GameState, past: Retrospect) -> PlayedTurn | None:
        if past.turn.version != self.campaign.version:
            return None
        if (entry := past.turn.action) is None:
            return PlayedTurn(None, None, Context(state.seed, 0, None, "system:start:0"))
        return PlayedTurn(past.before.kind_state, entry, Context(state.seed, entry.seq)) if past.before else None

    def _inspector_of(self, state: GameState) -> Inspector[Any, Any]:
        if self._inspector is None:
            raise NoAnswer("The panel can't look inside this kind of game.")
        if type(self._engine.campaign(state).rules) is not type(self.campaign.rules):
            raise NoAnswer("This game began on a source in another language. Start it again.")
        return self._inspector


def _compared(before: Sequence[Variable], after: Sequence[Variable]) -> list[Variable]:
    held = {(each.scope, each.name, each.is_count): each.value for each in before}
    olds = (held.get((each.scope, each.name, each.is_count), "") for each in after)
    return [each if old == each.value else replace(each, before=old) for each, old in zip(after, olds, strict=True)]


def _files_of(built: BuiltDocument) -> Iterator[str]:
    yield from filter(None, (built.file, *built.source_map.files))
    for module in built.modules:
        yield from _files_of(module)
