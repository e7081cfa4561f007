"""The commands that work in a game of any kind."""

from datetime import datetime
from pathlib import Path

from fateline.core.findings import quoted
from fateline.core.results import Message
from fateline.sessions.results import CampaignSummary, SaveSummary
from fateline.sessions.undoing import go_back
from fateline.terminal.context import Command, Context, Next
from fateline.terminal.prose import inline, print_passage
from fateline.terminal.terminal import number_in, suggestion
from fateline.words import later, t, tn
from fateline.words.choosing import best_locale

SOURCE_LANGUAGE = "source"


async def _undo(context: Context, argument: str) -> Next:
    terminal = context.terminal
    wanted = number_in(argument or "1", 10**9)
    if wanted is None:
        terminal.warn(t("Say how many moves to take back, as in: undo 3"))
        return Next.ASK
    if context.handle.undo_at is None:
        terminal.warn(t("There is no move that can be taken back."))
        return Next.ASK
    count, point = 1, context.handle.undo_at
    if wanted:
        session_id = context.handle.session_id
        context.handle = await context.sessions.resume_session(session_id, transcript=True, locale=context.locale)
        turns = context.handle.transcript or ()
        count = min(wanted + 1, len(turns) - 1)
        point = turns[-1 - count].action_count
    context.handle = await go_back(context.sessions, context.handle.session_id, point, context.locale)
    terminal.note(tn("Took back {n} move.", "Took back {n} moves.", count))
    return Next.SHOW


async def _save(context: Context, name: str) -> Next:
    await context.sessions.save_game(context.handle.session_id, name or None)
    context.terminal.note(t("Saved as {name}.", name=quoted(name)) if name else t("Saved."))
    return Next.ASK


async def _saves(context: Context, _: str) -> Next:
    _print_saves(context, await _saves_of(context))
    return Next.ASK


async def _load(context: Context, which: str) -> Next:
    save = await _choose_save(context, which, t("Load which? (Enter for none)"))
    if save is None:
        return Next.ASK
    loaded = await context.sessions.load_game(save.save_id, locale=context.locale)
    context.handle = await context.player.caught_up(loaded)
    context.terminal.note(t("Loaded {save}.", save=_describe(save)))
    return Next.SHOW


async def _delete(context: Context, which: str) -> Next:
    save = await _choose_save(context, which, t("Delete which? (Enter for none)"))
    if save is not None and await context.terminal.confirm(t("Delete {save} for good?", save=_describe(save))):
        await context.sessions.delete_save(context.player.profile_id, save.save_id, save.saved_at)
        context.terminal.note(t("Deleted."))
    return Next.ASK


async def _choose_save(context: Context, which: str, question: str) -> SaveSummary | None:
    """The newest save with that name, or else the one with that number. With neither, the player is asked."""
    saves = await _saves_of(context)
    if not which or not saves:
        _print_saves(context, saves)
        which = await context.terminal.ask(question) if saves else ""
    if not which:
        return None
    named = [save for save in saves if (save.name or "").casefold() == which.casefold()]
    if named:
        return named[0]
    index = number_in(which, len(saves))
    if index is None:
        hint = suggestion(which, [save.name for save in saves if save.name]) or " " + t("Type saves to list them.")
        context.terminal.warn(t("There is no save {name}.", name=quoted(which)) + hint)
    return None if index is None else saves[index]


async def _saves_of(context: Context) -> list[SaveSummary]:
    """The player's saves of this game, newest first."""
    saves = await context.sessions.list_saves(context.player.profile_id)
    return [save for save in saves if save.campaign_id == context.handle.campaign_id]


def _print_saves(context: Context, saves: list[SaveSummary]) -> None:
    terminal = context.terminal
    if not saves:
        terminal.note(t("You have no saves of this game. Make one with: save NAME"))
    for number, save in enumerate(saves, 1):
        moves = tn("after {n} move", "after {n} moves", save.move_count)
        details = f"  {moves} {terminal.glyphs.dot} {_saved_at(save)}"
        terminal.say(save.name or t("(no name)"), (details, "dim"), lead=(f"{number:>3}. ", "cyan"))


def _describe(save: SaveSummary) -> str:
    return quoted(save.name) if save.name else t("the save of {time}", time=_saved_at(save))


def _saved_at(save: SaveSummary) -> str:
    return datetime.fromisoformat(save.saved_at).astimezone().strftime("%Y-%m-%d %H:%M")


async def _export(context: Context, typed: str) -> Next:
    path = _path(typed)
    if path.is_dir():
        path /= f"{context.handle.campaign_id}.save.json"
    if not path.exists() or await context.terminal.confirm(t("{path} exists. Replace it?", path=path)):
        await context.player.save_files.export_file(context.handle.session_id, path)
        context.terminal.note(t("Wrote {path}.", path=path))
    return Next.ASK


async def _import(context: Context, typed: str) -> Next:
    if not typed:
        context.terminal.warn(t("Name the save file, as in: import harbour.save.json"))
        return Next.ASK
    save = await context.player.save_files.import_file(_path(typed), context.player.profile_id)
    loaded = await context.sessions.load_game(save.save_id, locale=context.locale)
    context.handle = await context.player.caught_up(loaded)
    context.terminal.note(t("Imported and loaded {save}.", save=_describe(save)))
    return Next.SHOW


def _path(typed: str) -> Path:
    if not typed.isprintable():
        raise OSError(t("A file's name can't hold control characters"))
    # A file dragged into a terminal arrives in quotes.
    path = Path(typed.strip("'\""))
    return path.expanduser() if path.parts[:1] == ("~",) else path


async def _achievements(context: Context, _: str) -> Next:
    terminal, game = context.terminal, await context.summary()
    now = {each.id: each for each in context.handle.achievements}
    earned = {each.id: each for each in game.achievements} | now
    total = max(game.achievement_count, len(earned))
    terminal.gap()
    terminal.say(
        (
            t("Achievements: {part} of {whole}", part=len(earned), whole=total)
            if total
            else t("No achievements to show."),
            "bold",
        )
    )
    for each in earned.values():
        earlier = "" if each.id in now else " " + t("(in another game)")
        lead = (f"  {terminal.glyphs.star} ", "yellow")
        terminal.say((each.name, "bold"), f"  {each.description}", (earlier, "dim"), lead=lead)
    if game.progress is not None:
        terminal.say(
            (t("Endings: {part} of {whole}", part=game.progress.discovered, whole=game.progress.total), "bold")
        )
    terminal.gap()
    return Next.ASK


async def _history(context: Context, _: str) -> Next:
    terminal = context.terminal
    handle = await context.sessions.resume_session(context.handle.session_id, transcript=True, locale=context.locale)
    terminal.heading(t("The story so far"))
    turns = handle.transcript or ()
    for turn in turns:
        if turn.action_id is not None:
            label = inline(terminal, turn.label or turn.action_id, turn.label_spans, "cyan")
            terminal.say(*label, lead=(f"{terminal.glyphs.prompt} ", "cyan"))
        # The screen draws the last turn.
        for part in (*turn.passages, *turn.messages, turn.body) if turn is not turns[-1] else ():
            if isinstance(part, Message):
                terminal.paragraph(part.text)
            else:
                print_passage(terminal, part)
    context.handle = handle
    return Next.SHOW


async def _locale(context: Context, locale: str) -> Next:
    player, game = context.player, await context.summary()
    if locale.lower() == SOURCE_LANGUAGE or is_translated(game, locale):
        wanted = None if locale.lower() == SOURCE_LANGUAGE else locale
        context.handle = await context.sessions.resume_session(context.handle.session_id, locale=wanted)
        player.locale, player.is_locale_asked = wanted, True
        player.speak(wanted)
        return Next.SHOW
    if locale:
        if best_locale([locale], ["en", *player.catalogs.locales]):
            player.languages = [locale]
            player.speak(None)
        context.terminal.warn(t("This game has no translation for {name}.", name=quoted(locale)))
    offered = ", ".join((SOURCE_LANGUAGE, *game.locales))
    context.terminal.note(t("Locales: {list}. Now: {locale}.", list=offered, locale=player.locale or SOURCE_LANGUAGE))
    own = [
        t("{name} (model-translated)", name=each) if player.catalogs.is_model_translated(each) else each
        for each in player.catalogs.locales
    ]
    context.terminal.note(t("The menus are also in: {list}.", list=", ".join(["en", *own])))
    return Next.ASK


def is_translated(game: CampaignSummary, locale: str) -> bool:
    """Whether the game has this locale, or its language without the region."""
    wanted, *held = (f"{each.lower().replace('_', '-')}-" for each in (locale, *game.locales))
    return wanted.startswith(tuple(held))


async def _restart(context: Context, _: str) -> Next:
    under_way = context.handle.scene.status == "active" and context.handle.move_count > 0
    if under_way and not await context.terminal.confirm(t("Leave this game and start again?")):
        return Next.ASK
    await context.restart()
    context.terminal.heading((await context.summary()).title)
    return Next.SHOW


def _navigation(where: Next, name: str, help: str, *aliases: str) -> Command:
    async def run(context: Context, argument: str) -> Next:
        return where

    return Command(name, "", help, run, aliases)


COMMON = (
    _navigation(Next.SHOW, "look", later("Show the scene again."), "l"),
    Command("undo", "[N]", later("Take back the last move, or the last N."), _undo, ("u",)),
    Command("save", "[NAME]", later("Keep this point to come back to."), _save, ("s",)),
    Command("load", "[NAME]", later("Go back to a save, by name or number."), _load),
    Command("saves", "", later("List your saves of this game."), _saves),
    Command("delete", "[NAME]", later("Remove a save."), _delete),
    Command("export", "[FILE]", later("Write this game to a save file."), _export),
    Command("import", "FILE", later("Open a save file."), _import),
    Command("achievements", "", later("Show what you have earned."), _achievements, ("a",)),
    Command("history", "", later("Read the story so far."), _history),
    Command("locale", "[CODE]", later("List the languages, or switch to one."), _locale, ("language",)),
    Command("restart", "", later("Start this game again."), _restart, ("new",)),
    _navigation(Next.MENU, "menu", later("Choose another game."), "m"),
    _navigation(Next.QUIT, "quit", later("Stop. Every move is already stored."), "q", "exit"),
)
