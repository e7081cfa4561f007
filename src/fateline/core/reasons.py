"""The core's reason codes, each with the message a person reads."""

from collections.abc import Mapping

from fateline.core.errors import FatelineError

CORE_REASONS: Mapping[str, str] = {
    # Play
    "action_not_available": "You can't do that right now.",
    "unknown_action": "That is not one of your options.",
    "requirement_unmet": "You don't have what that takes yet.",
    "invalid_params": "That action came with details the game can't read.",
    "session_ended": "This game is over.",
    "achievement_unlocked": "Achievement unlocked.",
    # Sessions and saves
    "unknown_campaign": "There is no game with that id.",
    "unknown_kind": "This version of Fateline can't play that kind of game.",
    "unknown_session": "There is no session with that id.",
    "unknown_save": "There is no save with that id.",
    "invalid_argument": "One of the values given is not allowed.",
    "invalid_state": "The saved game is damaged or has been altered.",
    "invalid_branch_point": "The game has no such point to go back to.",
    "not_replay_compatible": "This game was converted from other content, so its past can't be replayed.",
    "session_sealed": "That is not allowed in a sealed game.",
    "save_requires_migration": "The save comes from a version that this one can't convert.",
    "migration_failed": "The save could not be converted to this version. It has been left as it was.",
    "storage_failure": "Storage is not answering. Try again.",
    "outcome_unknown": "Storage stopped answering, and it is not known whether this was stored.",
    "concurrent_modification": "Something else changed this first. Look again, then retry.",
    "profile_missing": "No progress is stored for this player yet.",
    "profile_unavailable": "This player's stored progress can't be reached just now.",
    "profile_corrupt": "This player's stored progress can't be read.",
    "profile_write_failed": "The move counts, but the player's progress is not stored yet.",
    "profile_data_too_large": "The progress that this game carries between plays is too large to store.",
    "profile_data_unreadable": "Progress carried over from another version was left out of this game.",
    # Epochs
    "content_kind_changed": "The update is another kind of game.",
    "content_not_adoptable": "Games of this kind can't take an update while they are being played.",
    "content_incompatible": "The update does not fit the place this game has reached.",
    "content_version_conflict": "That version has already been published with other content.",
    # Content
    "invalid_json": "The file is not valid JSON.",
    "invalid_text": "Some text is not valid Unicode.",
    "invalid_number": "A number is out of range.",
    "invalid_content": "Part of the content has the wrong shape.",
    "duplicate_key": "A key appears twice.",
    "document_too_large": "The file is too large.",
    "nesting_too_deep": "The content is nested too deeply.",
    "unreadable_file": "A file can't be read.",
    "unsupported_format": "The file's format is not one this version of Fateline reads.",
    "digest_mismatch": "A file differs from what its manifest says.",
    "string_conflict": "One key has two different texts.",
    "protected_string_key": "Content may not replace the engine's own messages.",
    "duplicate_campaign_id": "Two games have the same id.",
    "invalid_identifier": "An id is not well formed.",
    "invalid_loc_key": "A text key is not well formed.",
    "missing_string_key": "A text key has no text.",
    "missing_kind_reason_message": "A reason code has no message.",
    "invalid_translation": "A translation is not valid.",
    "read_only_field": "That value can be read but not changed.",
    # Packs and modules
    "pack_kind_mismatch": "A pack holds a game of another kind.",
    "duplicate_campaign_id_in_pack": "A pack holds two games with the same id.",
    "pack_dependency_missing": "A pack needs another that is not here.",
    "pack_dependency_version_conflict": "Packs need different versions of the same pack.",
    "pack_dependency_cycle": "Packs depend on each other in a circle.",
    "pack_override_unexpected": "A pack overrides something that no earlier pack supplies.",
    "include_cycle": "Stories include each other in a circle.",
    "include_not_module": "An included story is not a module.",
    "exit_unmapped": "An ending of a module leads nowhere in its host.",
    "binding_undeclared": "A binding names a variable that is not offered.",
    "binding_type_mismatch": "A binding joins variables of different types.",
    "attachment_node_not_choice": "An attachment's scene offers no choices.",
    "attachment_choice_collision": "An attachment's choice has the id of an existing one.",
}
CORE_PREFIX = "core.reason."
CORE_STRINGS: Mapping[str, str] = {CORE_PREFIX + code: message for code, message in CORE_REASONS.items()}


class GameError(FatelineError):
    """A game that cannot be created, loaded or converted. `code` is a reason code and `detail` names the cause."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        message = CORE_REASONS.get(self.code)
        if message is None:  # A kind's own code, whose message is the detail.
            return self.detail or self.code
        return f"{message} ({self.detail})" if self.detail else message
