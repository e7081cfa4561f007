"""Which game a save is of. Its id alone does not say: unrelated games share ids, and a game may change its own."""

from fateline.core.campaign import Campaign, Content, authored_version
from fateline.core.envelope import Head
from fateline.core.fingerprints import Fingerprint
from fateline.core.kinship import closeness, kinship
from fateline.core.reasons import GameError

_SHARED_FORMAT = 2
"""Other engines write the saves of such a document to the same bytes."""


def fingerprint_to_save(campaign: Campaign) -> Fingerprint | None:
    """What a save records of its game."""
    is_plain = campaign.document["formatVersion"] == _SHARED_FORMAT and campaign.id == campaign.own_id
    return None if is_plain and not campaign.has_identity else campaign.fingerprint.sampled()


def owner_of(content: Content, head: Head, saved: Fingerprint | None) -> str:
    """The id under which `content` has the game of a save. Raises `GameError` if it has only an unrelated one."""
    epoch = content.epoch(head.campaign_id, head.campaign_version)
    if epoch and not (saved and saved.token and epoch.has_identity and not kinship(epoch.fingerprint, saved)):
        return epoch.id
    named = content.latest(head.campaign_id)
    if saved is None:
        renamed = (each for each in content.campaigns() if head.campaign_id in each.identity.was)
        found = named or next(renamed, None)
        return found.id if found else head.campaign_id
    kin = {each.id: rank for each in content.campaigns() if (rank := closeness(each.fingerprint, saved))}
    if not kin and epoch and authored_version(epoch.version) != epoch.version:
        return epoch.id  # Whatever became of the lock file, this is the very text that was played.
    if not kin and (named or content.latest(saved.id)):
        title = f', "{saved.title}",' if saved.title else ""
        raise GameError("unknown_campaign", f"it is a save of another game{title} that is called {saved.id} too")
    return max(kin, key=kin.__getitem__, default=head.campaign_id)
