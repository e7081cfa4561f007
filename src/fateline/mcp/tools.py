"""The thirteen tools. Each class is a tool's arguments, and its docstring is what the model reads."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar

import msgspec

from fateline.core.reasons import GameError
from fateline.sessions.service import Sessions


def _about(description: str) -> msgspec.Meta:
    return msgspec.Meta(description=description)


SessionId = Annotated[str, _about("From start_game, load_game or branch_session.")]
ProfileId = Annotated[str, _about("Any stable name for the player. It keeps endings, achievements and saves.")]
SaveId = Annotated[str, _about("From save_game or list_saves.")]
ActionId = Annotated[str, _about("The `id` of one of the current scene's actions, not its label or number.")]
Params = Annotated[
    dict[str, str | int | float | bool], _about("A flat object. Leave it out unless the action needs details.")
]


class Tool(msgspec.Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    tool_name: ClassVar[str]
    read_only: ClassVar[bool] = False
    destructive: ClassVar[bool] = False

    locale: Annotated[str, _about("The language of the text, such as `fr`. Default: the game's own.")] | None = None

    @abstractmethod
    async def run(self, sessions: Sessions) -> Any: ...


class ListCampaigns(Tool, frozen=True, kw_only=True):
    """List the games that can be played. Call this first, then start_game with a `campaignId`.

    With a `profileId`, each game also has the endings found so far, the achievements earned, and a
    `resumeSessionId` for continue_game if one is under way. A game marked `hidden` is playable but not advertised.
    """

    tool_name = "list_campaigns"
    read_only = True
    profile_id: ProfileId | None = None

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.list_campaigns(self.profile_id, locale=self.locale)


class StartGame(Tool, frozen=True, kw_only=True):
    """Start a new game, and keep the `sessionId` it returns.

    Read `passages` and then `scene.body.text`: together they are the opening. Then call choose with the `id` of one
    of `scene.actions` whose `available` is true, and repeat until `scene.status` is `ended`.
    """

    tool_name = "start_game"
    campaign_id: Annotated[str, _about("From list_campaigns.")]
    seed: Annotated[str, _about("The same seed and moves give the same game. Refused on a sealed server.")] | None = (
        None
    )
    profile_id: ProfileId | None = None

    async def run(self, sessions: Sessions) -> Any:
        if sessions.sealed and self.seed is not None:
            raise GameError("session_sealed", "this server chooses the seed")
        return await sessions.create_session(
            self.campaign_id, self.seed, profile_id=self.profile_id, audience="ai", locale=self.locale
        )


class ContinueGame(Tool, frozen=True, kw_only=True):
    """Pick a game up again: its last turn's text, its scene and its `revision`. Every move is stored as it is made."""

    tool_name = "continue_game"
    session_id: SessionId
    transcript: Annotated[bool, _about("Also return the whole story so far.")] = False

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.resume_session(self.session_id, transcript=self.transcript, locale=self.locale)


class GetScene(Tool, frozen=True, kw_only=True):
    """The current scene: its text, the actions on offer (a locked one has its `reason`) and the player's view."""

    tool_name = "get_scene"
    read_only = True
    session_id: SessionId

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.get_scene(self.session_id, locale=self.locale)


class GetState(Tool, frozen=True, kw_only=True):
    """What a player can see of the game, in `kindView`: stats, goals, the map and so on. Nothing hidden is in it."""

    tool_name = "get_state"
    read_only = True
    session_id: SessionId

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.get_view(self.session_id, locale=self.locale)


class GetStrings(Tool, frozen=True, kw_only=True):
    """The text of each key that this game has reached, and the message of each reason code.

    Play does not need it: every result has the text beside each key.
    """

    tool_name = "get_strings"
    read_only = True
    session_id: SessionId

    async def run(self, sessions: Sessions) -> Any:
        return {"strings": await sessions.get_strings(self.session_id, locale=self.locale)}


class Choose(Tool, frozen=True, kw_only=True):
    """Make a move. If `ok` is true, read `passages`, `messages` and the new `scene`. If it is false, nothing changed,
    and `error` has a `code` and a `message`: pick another move.
    """

    tool_name = "choose"
    session_id: SessionId
    action_id: ActionId
    params: Params | None = None
    expected_revision: (
        Annotated[int, _about("The last `revision` you saw. With it, a repeated call cannot make the move twice.")]
        | None
    ) = None

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.submit_action(
            self.session_id, self.action_id, self.params, expected_revision=self.expected_revision, locale=self.locale
        )


class PreviewAction(Tool, frozen=True, kw_only=True):
    """See what choose would return, without making the move. A sealed game says only whether the move is legal."""

    tool_name = "preview_action"
    read_only = True
    session_id: SessionId
    action_id: ActionId
    params: Params | None = None

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.preview_action(self.session_id, self.action_id, self.params, locale=self.locale)


class SaveGame(Tool, frozen=True, kw_only=True):
    """Keep the game as it stands, as a point to come back to with load_game. Returns its `saveId` and `savedAt`."""

    tool_name = "save_game"
    session_id: SessionId
    name: Annotated[str, _about("A name to know the save by.")] | None = None

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.save_game(self.session_id, self.name)


class LoadGame(Tool, frozen=True, kw_only=True):
    """Open a save as a new session, and use the new `sessionId` from then on. Refused in sealed games."""

    tool_name = "load_game"
    save_id: SaveId

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.load_game(self.save_id, locale=self.locale)


class ListSaves(Tool, frozen=True, kw_only=True):
    """The saves of games that were started with this `profileId`, newest first, each after `moveCount` moves."""

    tool_name = "list_saves"
    read_only = True
    profile_id: ProfileId

    async def run(self, sessions: Sessions) -> Any:
        return {"saves": await sessions.list_saves(self.profile_id)}


class BranchSession(Tool, frozen=True, kw_only=True):
    """Start a new session from an earlier point of this one, which is left as it is. Refused in sealed games.

    To undo the last move, pass the `undoAt` of the last result.
    """

    tool_name = "branch_session"
    session_id: SessionId
    at_action_count: Annotated[int, _about("An `undoAt`, the `actionCount` of an earlier result or turn, or 0.")]

    async def run(self, sessions: Sessions) -> Any:
        return await sessions.branch_session(self.session_id, self.at_action_count, locale=self.locale)


class DeleteSave(Tool, frozen=True, kw_only=True):
    """Delete one of a profile's saves for good."""

    tool_name = "delete_save"
    destructive = True
    profile_id: ProfileId
    save_id: SaveId
    expected_saved_at: Annotated[str, _about("The save's `savedAt`, exactly as save_game or list_saves gave it.")]

    async def run(self, sessions: Sessions) -> Any:
        await sessions.delete_save(self.profile_id, self.save_id, self.expected_saved_at)
        return {"deleted": self.save_id}


TOOLS: dict[str, type[Tool]] = {tool.tool_name: tool for tool in Tool.__subclasses__()}
