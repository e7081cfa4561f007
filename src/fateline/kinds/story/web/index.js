// The story player: the story so far, the choices, the stats and the timeline.

import { button, notice } from "../../../web/ui/controls.js";
import { confirm, openDialog } from "../../../web/ui/dialog.js";
import { h, isShortcut, prefersReducedMotion, render, reusing } from "../../../web/ui/dom.js";
import { announce } from "../../../web/ui/toast.js";
import { t, tn } from "../../../web/ui/words.js";
import { directionOfLocale, directionOfText, languageTag } from "./model/direction.js";
import { statRowsOf } from "./model/stats.js";
import { sinceClear, textOf, turnsOf } from "./model/turns.js";
import { Pane } from "./pane.js";
import { choiceList, statList, theEnd, timeline, titlePage, turnOf } from "./parts.js";
import { Pictures, holding } from "./pictures.js";
import { Sound } from "./sound.js";
import { endingAt, withEarlier, withLatest } from "./timeline.js";

/** @import { Direction } from "./model/direction.js" */
/** @import { Turn } from "./model/turns.js" */
/** @import { Action, Move, Snapshot, Story } from "../../../web/types/protocol.js" */
/** @import { Controls, Screen, ScreenState } from "../../../web/types/screen.js" */
/** @import { Stat, StoryView } from "./view.js" */

export const stylesheet = new URL("./story.css", import.meta.url);

/** Enough turns to overlap what the page has, when it is only a move or two behind. */
const OVERLAP = 4;
/** Enough turns to tell which way a story's text runs. */
const SAMPLE = 12;

/** @param {Snapshot} snapshot */
const viewOf = (snapshot) => /** @type {StoryView} */ (snapshot.scene.view.kindView);
/** @param {Snapshot} snapshot */
const versionOf = ({ sessionId, actionCount, sceneSeq }) => `${sessionId} ${actionCount} ${sceneSeq}`;

/** @param {Controls} controls */
export function mount(controls) {
  return new StoryScreen(controls);
}

/** @implements {Screen} */
class StoryScreen {
  #timeline = h("ol", { class: "timeline" });
  #nav = h(
    "nav",
    { class: "story-rail", "aria-label": t("Timeline") },
    h("div", null, h("h2", { class: "eyebrow" }, t("Timeline")), this.#timeline),
  );
  #side = h("div", { class: "story-side" });
  #pane = new Pane((name) => this.controls.file(name));
  #book = this.#pane.book;
  element = h("div", { class: "story" }, this.#nav, this.#side, this.#pane.element);
  #pictures = new Pictures(this.element, (name) => this.controls.file(name));
  #sound;
  #hasSound = false;
  #isGoingBack = false;
  /** @type {Direction} */
  #direction = "ltr";
  /** Until the next move, the page shows what the story has cleared from it. */
  #showsCleared = false;
  /** @type {ScreenState | null} The newest. What is drawn lags behind it while the story is being fetched. */
  #latest = null;
  /** @type {{ screenState: ScreenState, story: Story, shownTurns: Turn[], statsBefore: readonly Stat[] } | null} */
  #shown = null;
  /** @type {Action | null} The choice on its way. */
  #pending = null;

  /** @param {Controls} controls */
  constructor(controls) {
    this.controls = controls;
    this.#sound = new Sound(controls.preferences);
    document.addEventListener("keydown", this.#onKey);
  }

  destroy() {
    document.removeEventListener("keydown", this.#onKey);
    this.#latest = this.#shown = null;
    this.#sound.destroy();
    this.#pane.destroy();
  }

  /** @param {ScreenState} screenState */
  update(screenState) {
    const before = this.#latest;
    const shown = this.#shown;
    const { snapshot } = (this.#latest = screenState);
    this.#pane.dress(viewOf(snapshot).stage ?? {});
    if (shown && versionOf(shown.screenState.snapshot) === versionOf(snapshot))
      return this.#show(screenState, shown.story, null);
    const isNextEntry = shown?.screenState.snapshot.actionCount === snapshot.actionCount - 1;
    if (shown && this.#pending && isNextEntry && this.#stepsTo(snapshot) === 1)
      return this.#show(screenState, shown.story, this.#pending);
    if (!before || versionOf(before.snapshot) !== versionOf(snapshot)) return this.#catchUp(snapshot);
  }

  /**
   * How many moves lead from what is drawn to that, or NaN if it is of another session.
   * @param {Snapshot} snapshot
   */
  #stepsTo({ sessionId, moveCount }) {
    const from = this.#shown?.screenState.snapshot;
    return from?.sessionId === sessionId ? moveCount - from.moveCount : NaN;
  }

  /** @param {Snapshot} snapshot */
  async #catchUp(snapshot) {
    const page = await this.controls.story(this.#stepsTo(snapshot) < OVERLAP - 1 ? { limit: OVERLAP } : {});
    await this.#pane.ready;
    if (!this.#latest || versionOf(this.#latest.snapshot) !== versionOf(snapshot)) return;
    const story = this.#shown?.story ?? null;
    this.#show(this.#latest, page ? withLatest(story, page) : story, null);
  }

  /**
   * @param {ScreenState} screenState
   * @param {Story | null} past
   * @param {Action | null} choice
   */
  #show(screenState, past, choice) {
    const before = this.#shown;
    const { snapshot } = screenState;
    const moved = !before || versionOf(before.screenState.snapshot) !== versionOf(snapshot);
    const steps = this.#stepsTo(snapshot);
    const onward = steps > 0;
    const story = endingAt(past, snapshot, choice);
    const statsBefore = !before
      ? []
      : !moved
        ? before.statsBefore
        : onward
          ? viewOf(before.screenState.snapshot).stats
          : [];
    if (moved) [this.#pending, this.#showsCleared] = [null, false];
    const shownTurns = turnsOf(story, snapshot.moveCount);
    this.#shown = { screenState, story, shownTurns, statsBefore };
    this.#hear(snapshot, shownTurns, before?.screenState.snapshot);
    if (moved) this.#isGoingBack = false;
    this.#draw();
    if (moved) this.#focusLatest(onward);
    if (onward) this.#tellOfCalls(story.turns.slice(-steps));
    else if (steps !== 0 && snapshot.moveCount === 0) this.#tellOfCalls(story.turns);
  }

  /**
   * A sound belongs to a move forward, or to the opening of a new game.
   * @param {Snapshot} snapshot
   * @param {readonly Turn[]} turns
   * @param {Snapshot | undefined} before What was shown until now.
   */
  #hear(snapshot, turns, before) {
    const { file, preferences } = this.controls;
    const urlsIn = (/** @type {Turn} */ { sounds }) => sounds.flatMap((name) => file(name) ?? []);
    const { music } = viewOf(snapshot).stage ?? {};
    const tune = music ? file(music) : null;
    this.#sound.loop(tune);
    this.#hasSound ||= tune !== null || turns.some((turn) => urlsIn(turn).length > 0);
    if (!this.#hasSound || (before && versionOf(before) === versionOf(snapshot))) return;
    const { sessionId, tableId, moveCount, scene } = snapshot;
    const isOnward = before?.sessionId === sessionId && moveCount > before.moveCount;
    // The browser remembers an opening that it is showing, so that a reload is not taken for a new game.
    const key = `opening.${snapshot.campaignId}`;
    const isAnother = before ? before.scene.gameId !== scene.gameId : preferences.get(key) !== tableId;
    const opens = moveCount === 0 && isAnother && !this.#isGoingBack;
    preferences.set(key, moveCount === 0 ? tableId : null);
    const sounds = isOnward || opens ? turns.slice(-1).flatMap(urlsIn) : [];
    if (isOnward && sounds.length === 0) this.#sound.finish();
    else this.#sound.play(sounds);
  }

  /**
   * A page's own script can listen for the story's calls of external functions.
   * @param {Story["turns"]} turns
   */
  #tellOfCalls(turns) {
    const passages = turns.flatMap((turn) => turn.passages);
    for (const detail of passages.flatMap(({ calls }) => calls ?? []))
      document.dispatchEvent(new CustomEvent("fateline:call", { detail }));
  }

  #draw() {
    if (!this.#shown) return;
    const { screenState, story, shownTurns, statsBefore } = this.#shown;
    const { snapshot, campaign } = screenState;
    const { stats, stage } = viewOf(snapshot);
    const direction = this.#turnPage(screenState, shownTurns);
    const goBack = screenState.canBranch ? this.#goBack : null;
    const onPage = this.#showsCleared ? shownTurns : sinceClear(shownTurns);
    const clearing = !this.#showsCleared && onPage[0].afterClear && onPage[0];
    const past = reusing(this.#book);
    const earlier = { key: "earlier", class: "earlier", onclick: () => this.#readEarlier() };
    const author = stage?.author ?? campaign?.author;
    this.#pane.showBackground(stage ?? {});
    render(
      this.#book,
      story.hasMore && !clearing && button(t("Read from earlier"), earlier),
      !story.hasMore && onPage[0] === shownTurns[0] && campaign && titlePage({ ...campaign, author }, direction),
      onPage.map((each) => {
        const how = { current: each === onPage.at(-1), cleared: each === clearing, direction, goBack };
        return how.current
          ? turnOf(each, how, this.#choicesOrEnding(screenState, each))
          : past(each.actionCount, [each, how.cleared, direction, goBack], () => turnOf(each, how));
      }),
    );
    this.#pictures.fill();
    render(
      this.#side,
      stats.length > 0
        ? statList(statRowsOf(stats, statsBefore))
        : h("p", { class: "eyebrow" }, t("Turn {n}", { n: snapshot.moveCount + 1 })),
      this.#hasSound && this.#sound.element,
      button(t("Timeline"), {
        look: "quiet",
        icon: "timeline",
        class: "open-timeline",
        onclick: () => this.#openTimeline(),
      }),
    );
    const on = { scrollToTurn: this.#reread, goBack, loadEarlier: () => this.#loadEarlier() };
    timeline(shownTurns, { ...on, direction }, this.#timeline);
  }

  /**
   * Gives the page the language of the translation that is being read, and its direction, or else that of the text.
   * @param {ScreenState} screenState
   * @param {readonly Turn[]} turns
   */
  #turnPage({ locale, campaign, snapshot }, turns) {
    const translation = locale && campaign?.locales?.includes(locale) ? locale : null;
    const labels = turns.length > SAMPLE ? [] : snapshot.scene.actions.map(({ label }) => label);
    const sample = [campaign?.title, campaign?.description, textOf(turns.slice(0, SAMPLE)), ...labels];
    this.#direction = (translation && directionOfLocale(translation)) || directionOfText(sample.join(" "));
    const lang = translation ? languageTag(translation) : "";
    // Even the same value would restyle every turn.
    if (this.#book.getAttribute("lang") !== lang) this.#book.lang = lang;
    if (this.element.dir !== this.#direction) this.element.dir = this.#direction;
    return this.#direction;
  }

  /**
   * @param {ScreenState} screenState
   * @param {Turn} turn
   */
  #choicesOrEnding(screenState, turn) {
    const { snapshot, canAct, canBranch, role, hasNewChoices } = screenState;
    const { actions, status } = snapshot.scene;
    const { undoAt } = snapshot;
    const { restart, leave } = this.controls;
    const undo = canBranch && undoAt !== null ? () => this.#goBack(undoAt) : null;
    if (status !== "active") return theEnd(viewOf(snapshot).ending, screenState, { restart, undo, leave });
    const hint = snapshot.closed
      ? t("The story stood here when the table was closed.")
      : role === "spectator" && t("You are watching. The players make the choices.");
    const stuck = t("The story offers no way on from here. Go back, load a save or start again.");
    const mayRestart = turn.offersRestart && screenState.canRestart;
    return [
      choiceList(actions, {
        enabled: canAct,
        isNew: hasNewChoices,
        pendingId: this.#pending?.id ?? null,
        direction: this.#direction,
        choose: this.#choose,
        beside: this.controls.sourceControl,
      }),
      mayRestart && h("div", { class: "offer" }, button(t("Start again"), { icon: "restart", onclick: restart })),
      hint && h("p", { class: "story-hint" }, h("bdi", null, hint)),
      !snapshot.closed &&
        !mayRestart &&
        !actions.some(({ available }) => available) &&
        notice("warn", "alert", h("bdi", null, stuck)),
    ];
  }

  /** Whether this page has made a move on what is drawn. A choice that lost to someone else's goes on, to be refused. */
  get #hasMoved() {
    if (!this.#shown || !this.#latest) return true;
    return this.#shown.screenState === this.#latest ? this.#pending !== null : !this.#latest.unread;
  }

  /**
   * @param {Action} action
   * @param {Move["params"]} [params]
   */
  #choose = async (action, params) => {
    if (this.#hasMoved) return;
    this.#pending = action;
    const reply = await this.controls.act(action.id, params);
    const guessed = this.#pending !== action;
    if (!guessed) this.#pending = null;
    this.#draw();
    // The turn that came was drawn under this choice's label, but it was someone else's.
    if (guessed && !reply?.ok && this.#latest) await this.#catchUp(this.#latest.snapshot);
  };

  /** @param {number} to */
  #goBack = async (to) => {
    if (!this.#shown || this.#hasMoved || this.#latest?.busy) return;
    const seen = this.controls.seen();
    const lost = this.#shown.shownTurns.filter(({ actionCount }) => actionCount > to).length;
    const text = tn(
      "This takes back your last choice. Achievements and endings that you have found stay found.",
      "This takes back your last {n} choices. Achievements and endings that you have found stay found.",
      lost,
    );
    if (lost > 1 && !(await confirm({ title: t("Go back and choose again?"), text, verb: t("Go back") }))) return;
    this.#isGoingBack = true;
    if (!(await this.controls.branch(to, seen))) this.#isGoingBack = false;
  };

  /** Puts the page of turns before the first into the timeline, and leaves the text in view where it is. */
  async #loadEarlier() {
    const page = await this.controls.story({ beforeActionCount: this.#shown?.story.turns[0].actionCount });
    const [shown, scroller] = [this.#shown, this.element.parentElement];
    if (!page || !shown || !scroller) return;
    holding(scroller, this.#book, () => this.#show(shown.screenState, withEarlier(shown.story, page), null));
  }

  async #readEarlier() {
    const first = this.#shown?.story.turns[0].actionCount;
    this.#showsCleared = true;
    await this.#loadEarlier();
    if (first !== undefined) this.#scrollToTurn(first);
  }

  #openTimeline() {
    if (!this.#shown) return;
    /** @param {(turn: number) => void} then */
    const closing = (then) => (/** @type {number} */ turn) => (dialog.close(), then(turn));
    const on = {
      scrollToTurn: closing(this.#reread),
      goBack: this.#shown.screenState.canBranch ? closing(this.#goBack) : null,
      loadEarlier: async () => {
        await this.#loadEarlier();
        dialog.redraw();
        /** @type {HTMLElement | null} */ (document.querySelector("dialog .timeline button"))?.focus();
      },
    };
    const dialog = openDialog(
      { title: t("Timeline") },
      () => this.#shown && timeline(this.#shown.shownTurns, { ...on, direction: this.#direction }),
    );
    /** @type {HTMLElement | null} */ (document.querySelector("dialog [aria-current]"))?.focus();
  }

  /**
   * Goes to a turn, and brings it back if the story has cleared it from the page.
   * @param {number} actionCount
   */
  #reread = (actionCount) => {
    const isOnPage = this.#book.querySelector(`[data-turn="${actionCount}"]`) !== null;
    const turn = this.#shown?.shownTurns.find((each) => each.actionCount === actionCount);
    const isCut = turn?.afterClear && turn.afterClear.length < turn.blocks.length;
    const returns = !this.#showsCleared && Boolean(!isOnPage || isCut);
    this.#showsCleared ||= returns;
    if (returns) this.#draw();
    this.#scrollToTurn(actionCount, { smooth: !returns });
  };

  /**
   * Brings a turn to the top, and gives its text the focus.
   * @param {number} actionCount
   */
  #scrollToTurn = (actionCount, { smooth = true, focus = true } = {}) => {
    const turn = this.#book.querySelector(`[data-turn="${actionCount}"]`);
    const scroller = this.element.parentElement;
    if (!turn || !scroller) return;
    const margin = parseFloat(getComputedStyle(turn).scrollMarginTop);
    const top = scroller.scrollTop + turn.getBoundingClientRect().top - scroller.getBoundingClientRect().top - margin;
    scroller.scrollTo({
      top: turn.matches(".opening, .cleared") ? 0 : top,
      behavior: smooth && !prefersReducedMotion() ? "smooth" : "instant",
    });
    if (focus) /** @type {HTMLElement} */ (turn.querySelector(".prose")).focus({ preventScroll: true });
  };

  /**
   * The new text takes the focus, unless the player is busy in the chat or a dialog. Then it is read out instead.
   * @param {boolean} smooth
   */
  #focusLatest(smooth) {
    const current = this.#shown?.shownTurns.at(-1);
    if (!current) return;
    const focus = !document.activeElement?.closest("aside, dialog, [popover]");
    this.#scrollToTurn(current.actionCount, { smooth: smooth && !current.afterClear, focus });
    this.#nav.scrollTop = 0;
    if (!focus) announce(textOf([{ ...current, blocks: current.afterClear ?? current.blocks }]));
  }

  /** @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (event.repeat || !isShortcut(event, this.element)) return;
    const key = event.key.toLowerCase();
    const undoAt = this.#shown?.screenState.canBranch ? this.#shown.screenState.snapshot.undoAt : null;
    const choice = /^[1-9]$/.test(event.key) && this.#book.querySelector(`[aria-keyshortcuts="${event.key}"]`);
    if (choice instanceof HTMLElement) {
      choice.focus();
      choice.click();
    } else if (key === "u" && undoAt !== null) this.#goBack(undoAt);
    else if (key === "t") this.#openTimeline();
    else return;
    event.preventDefault();
  };
}
