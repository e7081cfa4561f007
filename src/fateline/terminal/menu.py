"""Choosing a game."""

from fateline.sessions.results import CampaignSummary
from fateline.terminal.context import Player
from fateline.terminal.lines import line_or_edit, plain_label, print_reload, print_warnings
from fateline.terminal.terminal import Span, Terminal, number_in, suggestion
from fateline.words import later, t

_QUIT = ("q", "quit", "exit")
_USAGE = later("Type the number of a game, or quit.")


async def choose_game(player: Player) -> CampaignSummary | None:
    """The game that the player picks; None if they would rather quit."""
    terminal = player.terminal
    games, listed = await _show(player)
    while True:
        line = await line_or_edit(player)
        if line is None:
            assert player.watch is not None
            print_reload(terminal, await player.watch.reload(None))
            games, listed = await _show(player)
        elif line.lower() in _QUIT:
            return None
        elif (index := number_in(line, len(listed))) is not None:
            return listed[index]
        elif named := [game for game in games if line == game.campaign_id or _is_title(line, game)]:
            return named[0]
        else:
            terminal.note(t(_USAGE) + suggestion(line, [game.title for game in listed]))


async def next_build(player: Player) -> bool:
    """Wait until the watched sources are edited and build. Returns False if the author would rather quit."""
    assert player.watch is not None
    while True:
        line = await line_or_edit(player)
        if line is None:
            print_reload(player.terminal, reload := await player.watch.reload(None))
            if not reload.faulty:
                return True
        elif line.lower() in _QUIT:
            return False


def _is_title(line: str, game: CampaignSummary) -> bool:
    return plain_label(line) == plain_label(game.title) != ""


async def _show(player: Player) -> tuple[list[CampaignSummary], list[CampaignSummary]]:
    """Print the menu. Returns every game on offer, and those that it lists."""
    terminal, catalog = player.terminal, await player.catalog()
    by_id = {game.campaign_id: game for game in catalog.campaigns}
    games = [by_id[campaign_id] for campaign_id in player.games if campaign_id in by_id]
    listed = sorted((game for game in games if not game.hidden), key=lambda game: not game.featured)
    terminal.heading("Fateline")
    for number, game in enumerate(listed, 1):
        resumable: Span = ("  " + t("in progress") if game.resume_session_id else "", "green")
        terminal.say((game.title, "bold"), resumable, lead=(f"{number:>3}. ", "bold cyan"))
        for text, style in ((game.description, ""), (_facts(terminal, game), "dim")):
            if text:
                terminal.say((text, style), lead=" " * 5)
        terminal.gap()
    print_warnings(terminal, catalog.warnings)
    if games:
        terminal.note(t(_USAGE) if listed else t("Every game here is hidden. Type the id of one, or quit."))
    else:
        terminal.note(t("No game here is on offer to this profile. Type quit."))
    return games, listed


def _facts(terminal: Terminal, game: CampaignSummary) -> str:
    facts = [game.duration]
    if game.progress is not None and game.progress.total:
        facts.append(t("endings {part}/{whole}", part=game.progress.discovered, whole=game.progress.total))
    if game.achievement_count:
        facts.append(t("achievements {part}/{whole}", part=len(game.achievements), whole=game.achievement_count))
    return f" {terminal.glyphs.dot} ".join(filter(None, facts))
