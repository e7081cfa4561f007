"""The commands that work in a game of any kind."""

from datetime import datetime
from pathlib import Path

from fateline.core.findings import did_you_mean, quoted
from fateline.sessions.results import CampaignSummary, SaveSummary
from fateline.sessions.undoing import go_back
from fateline.terminal.context import Command, Context, Next
from fateline.terminal.terminal import counted, number_in

_SOURCE_LANGUAGE = "source"


async def _undo(context: Context, argument: str) -> Next:
    terminal = context.terminal
    wanted = number_in(argument or "1", 10**9)
    if wanted is None:
        terminal.warn("Say how many moves to take back, as in: undo 3")
        return Next.ASK
    if context.handle.undo_at is None:
        terminal.warn("There is no move that can be taken back.")
        return Next.ASK
    count, point = 1, context.handle.undo_at
    if wanted:
        session_id = context.handle.session_id
        context.handle = await context.sessions.resume_session(session_id, transcript=True, locale=context.locale)
        turns = context.handle.transcript or ()
        count = min(wanted + 1, len(turns) - 1)
        point = turns[-1 - count].action_count
    context.handle = await go_back(context.sessions, context.handle.session_id, point, context.locale)
    terminal.note(f"Took back {counted(count, 'move')}.")
    return Next.SHOW


async def _save(context: Context, name: str) -> Next:
    await context.sessions.save_game(context.handle.session_id, name or None)
    context.terminal.note(f"Saved as {quoted(name)}." if name else "Saved.")
    return Next.ASK


async def _saves(context: Context, _: str) -> Next:
    _print_saves(context, await _saves_of(context))
    return Next.ASK


async def _load(context: Context, which: str) -> Next:
    save = await _choose_save(context, which, "Load")
    if save is None:
        return Next.ASK
    context.handle = await context.sessions.load_game(save.save_id, locale=context.locale)
    context.terminal.note(f"Loaded {_describe(save)}.")
    return Next.SHOW


async def _delete(context: Context, which: str) -> Next:
    save = await _choose_save(context, which, "Delete")
    if save is not None and await context.terminal.confirm(f"Delete {_describe(save)} for good?"):
        await context.sessions.delete_save(context.player.profile_id, save.save_id, save.saved_at)
        context.terminal.note("Deleted.")
    return Next.ASK


async def _choose_save(context: Context, which: str, verb: str) -> SaveSummary | None:
    """The newest save with that name, or else the one with that number. With neither, the player is asked."""
    saves = await _saves_of(context)
    if not which or not saves:
        _print_saves(context, saves)
        which = await context.terminal.ask(f"{verb} which? (Enter for none)") if saves else ""
    if not which:
        return None
    named = [save for save in saves if (save.name or "").casefold() == which.casefold()]
    if named:
        return named[0]
    index = number_in(which, len(saves))
    if index is None:
        hint = did_you_mean(which, [save.name for save in saves if save.name]) or " Type saves to list them."
        context.terminal.warn(f"There is no save {quoted(which)}.{hint}")
    return None if index is None else saves[index]


async def _saves_of(context: Context) -> list[SaveSummary]:
    """The player's saves of this game, newest first."""
    saves = await context.sessions.list_saves(context.player.profile_id)
    return [save for save in saves if save.campaign_id == context.handle.campaign_id]


def _print_saves(context: Context, saves: list[SaveSummary]) -> None:
    terminal = context.terminal
    if not saves:
        terminal.note("You have no saves of this game. Make one with: save NAME")
    for number, save in enumerate(saves, 1):
        details = f"  after {counted(save.move_count, 'move')} {terminal.glyphs.dot} {_saved_at(save)}"
        terminal.say(save.name or "(no name)", (details, "dim"), lead=(f"{number:>3}. ", "cyan"))


def _describe(save: SaveSummary) -> str:
    return quoted(save.name) if save.name else f"the save of {_saved_at(save)}"


def _saved_at(save: SaveSummary) -> str:
    return datetime.fromisoformat(save.saved_at).astimezone().strftime("%Y-%m-%d %H:%M")


async def _export(context: Context, typed: str) -> Next:
    path = _path(typed)
    if path.is_dir():
        path /= f"{context.handle.campaign_id}.save.json"
    if not path.exists() or await context.terminal.confirm(f"{path} exists. Replace it?"):
        await context.player.save_files.export_file(context.handle.session_id, path)
        context.terminal.note(f"Wrote {path}.")
    return Next.ASK


async def _import(context: Context, typed: str) -> Next:
    if not typed:
        context.terminal.warn("Name the save file, as in: import harbour.save.json")
        return Next.ASK
    save = await context.player.save_files.import_file(_path(typed), context.player.profile_id)
    context.handle = await context.sessions.load_game(save.save_id, locale=context.locale)
    context.terminal.note(f"Imported and loaded {_describe(save)}.")
    return Next.SHOW


def _path(typed: str) -> Path:
    if not typed.isprintable():
        raise OSError("A file's name can't hold control characters")
    # A file dragged into a terminal arrives in quotes.
    path = Path(typed.strip("'\""))
    return path.expanduser() if path.parts[:1] == ("~",) else path


async def _achievements(context: Context, _: str) -> Next:
    terminal, game = context.terminal, await context.summary()
    now = {each.id: each for each in context.handle.achievements}
    earned = {each.id: each for each in game.achievements} | now
    total = max(game.achievement_count, len(earned))
    terminal.gap()
    terminal.say((f"Achievements: {len(earned)} of {total}" if total else "No achievements to show.", "bold"))
    for each in earned.values():
        earlier = "" if each.id in now else " (in another game)"
        lead = (f"  {terminal.glyphs.star} ", "yellow")
        terminal.say((each.name, "bold"), f"  {each.description}", (earlier, "dim"), lead=lead)
    if game.progress is not None:
        terminal.say((f"Endings: {game.progress.discovered} of {game.progress.total}", "bold"))
    terminal.gap()
    return Next.ASK


async def _history(context: Context, _: str) -> Next:
    terminal = context.terminal
    handle = await context.sessions.resume_session(context.handle.session_id, transcript=True, locale=context.locale)
    terminal.heading("The story so far")
    turns = handle.transcript or ()
    for turn in turns:
        if turn.action_id is not None:
            terminal.say((turn.label or turn.action_id, "cyan"), lead=(f"{terminal.glyphs.prompt} ", "cyan"))
        # The screen draws the last turn.
        for part in (*turn.passages, *turn.messages, turn.body) if turn is not turns[-1] else ():
            terminal.paragraph(part.text if part else "")
    context.handle = handle
    return Next.SHOW


async def _locale(context: Context, locale: str) -> Next:
    player, game = context.player, await context.summary()
    if locale.lower() == _SOURCE_LANGUAGE or is_translated(game, locale):
        wanted = None if locale.lower() == _SOURCE_LANGUAGE else locale
        context.handle = await context.sessions.resume_session(context.handle.session_id, locale=wanted)
        player.locale = wanted
        return Next.SHOW
    if locale:
        context.terminal.warn(f"This game has no translation for {quoted(locale)}.")
    context.terminal.note(
        f"Locales: {', '.join((_SOURCE_LANGUAGE, *game.locales))}. Now: {player.locale or _SOURCE_LANGUAGE}."
    )
    return Next.ASK


def is_translated(game: CampaignSummary, locale: str) -> bool:
    """Whether the game has this locale, or its language without the region."""
    wanted, *held = (f"{each.lower().replace('_', '-')}-" for each in (locale, *game.locales))
    return wanted.startswith(tuple(held))


async def _restart(context: Context, _: str) -> Next:
    under_way = context.handle.scene.status == "active" and context.handle.move_count > 0
    if under_way and not await context.terminal.confirm("Leave this game and start again?"):
        return Next.ASK
    await context.restart()
    context.terminal.heading((await context.summary()).title)
    return Next.SHOW


def _navigation(where: Next, name: str, help: str, *aliases: str) -> Command:
    async def run(context: Context, argument: str) -> Next:
        return where

    return Command(name, "", help, run, aliases)


COMMON = (
    _navigation(Next.SHOW, "look", "Show the scene again.", "l"),
    Command("undo", "[N]", "Take back the last move, or the last N.", _undo, ("u",)),
    Command("save", "[NAME]", "Keep this point to come back to.", _save, ("s",)),
    Command("load", "[NAME]", "Go back to a save, by name or number.", _load),
    Command("saves", "", "List your saves of this game.", _saves),
    Command("delete", "[NAME]", "Remove a save.", _delete),
    Command("export", "[FILE]", "Write this game to a save file.", _export),
    Command("import", "FILE", "Open a save file.", _import),
    Command("achievements", "", "Show what you have earned.", _achievements, ("a",)),
    Command("history", "", "Read the story so far.", _history),
    Command("locale", "[CODE]", "List the languages, or switch to one.", _locale, ("language",)),
    Command("restart", "", "Start this game again.", _restart, ("new",)),
    _navigation(Next.MENU, "menu", "Choose another game.", "m"),
    _navigation(Next.QUIT, "quit", "Stop. Every move is already stored.", "q", "exit"),
)
