// The story player: the story so far, the choices, the stats and the timeline.

import { button, notice } from "../../../web/ui/controls.js";
import { confirm, openDialog } from "../../../web/ui/dialog.js";
import { h, isShortcut, prefersReducedMotion, render, reusing } from "../../../web/ui/dom.js";
import { announce } from "../../../web/ui/toast.js";
import { statRowsOf, turnsOf } from "./model.js";
import { choiceList, statList, theEnd, timeline, titlePage, turnOf } from "./parts.js";
import { endingAt, withEarlier, withLatest } from "./timeline.js";

/** @import { Turn } from "./model.js" */
/** @import { Action, Move, Snapshot, Story } from "../../../web/types/protocol.js" */
/** @import { Controls, Screen, ScreenState } from "../../../web/types/screen.js" */
/** @import { Stat, StoryView } from "./view.js" */

export const stylesheet = new URL("./story.css", import.meta.url);

/** Enough turns to overlap what the page has, when it is only a move or two behind. */
const OVERLAP = 4;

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
    { class: "story-rail", "aria-label": "Timeline" },
    h("div", null, h("h2", { class: "eyebrow" }, "Timeline"), this.#timeline),
  );
  #side = h("div", { class: "story-side" });
  #book = h("div", { class: "book" });
  element = h("div", { class: "story" }, this.#nav, this.#side, this.#book);
  /** @type {ScreenState | null} The newest. What is drawn lags behind it while the story is being fetched. */
  #latest = null;
  /** @type {{ screenState: ScreenState, story: Story, shownTurns: Turn[], statsBefore: readonly Stat[] } | null} */
  #shown = null;
  /** @type {Action | null} The choice on its way. */
  #pending = null;

  /** @param {Controls} controls */
  constructor(controls) {
    this.controls = controls;
    document.addEventListener("keydown", this.#onKey);
  }

  destroy() {
    document.removeEventListener("keydown", this.#onKey);
    this.#latest = null;
  }

  /** @param {ScreenState} screenState */
  update(screenState) {
    const before = this.#latest;
    const shown = this.#shown;
    const { snapshot } = (this.#latest = screenState);
    if (shown && versionOf(shown.screenState.snapshot) === versionOf(snapshot))
      return this.#show(screenState, shown.story, null);
    const isNextEntry = shown?.screenState.snapshot.actionCount === snapshot.actionCount - 1;
    if (shown && this.#pending && isNextEntry && this.#stepsTo(snapshot) === 1)
      return this.#show(screenState, shown.story, this.#pending.label);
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
    if (!this.#latest || versionOf(this.#latest.snapshot) !== versionOf(snapshot)) return;
    const story = this.#shown?.story ?? null;
    this.#show(this.#latest, page ? withLatest(story, page) : story, null);
  }

  /**
   * @param {ScreenState} screenState
   * @param {Story | null} past
   * @param {string | null} label
   */
  #show(screenState, past, label) {
    const before = this.#shown;
    const { snapshot } = screenState;
    const moved = !before || versionOf(before.screenState.snapshot) !== versionOf(snapshot);
    const steps = this.#stepsTo(snapshot);
    const onward = steps > 0;
    const story = endingAt(past, snapshot, label);
    const statsBefore = !before
      ? []
      : !moved
        ? before.statsBefore
        : onward
          ? viewOf(before.screenState.snapshot).stats
          : [];
    if (moved) this.#pending = null;
    this.#shown = { screenState, story, shownTurns: turnsOf(story, snapshot.moveCount), statsBefore };
    this.#draw();
    if (moved) this.#focusLatest(onward);
    if (onward) this.#tellOfCalls(story.turns.slice(-steps));
    else if (steps !== 0 && snapshot.moveCount === 0) this.#tellOfCalls(story.turns);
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
    const { snapshot, campaign, locale } = screenState;
    const goBack = screenState.canBranch ? this.#goBack : null;
    const translated = locale && campaign?.locales?.includes(locale);
    const lang = translated ? locale.replaceAll("_", "-") : "";
    // Even the same value would restyle every turn.
    if (this.#book.getAttribute("lang") !== lang) this.#book.lang = lang;
    const past = reusing(this.#book);
    render(
      this.#book,
      story.hasMore &&
        button("Read from earlier", { key: "earlier", class: "earlier", onclick: () => this.#readEarlier() }),
      !story.hasMore && campaign && titlePage(campaign),
      shownTurns.map((each) =>
        each === shownTurns.at(-1)
          ? turnOf(each, true, goBack, this.#choicesOrEnding(screenState))
          : past(each.actionCount, [each, goBack], () => turnOf(each, false, goBack)),
      ),
    );
    const { stats } = viewOf(snapshot);
    render(
      this.#side,
      stats.length > 0
        ? statList(statRowsOf(stats, statsBefore))
        : h("p", { class: "eyebrow" }, `Turn ${snapshot.moveCount + 1}`),
      button("Timeline", {
        look: "quiet",
        icon: "timeline",
        class: "open-timeline",
        onclick: () => this.#openTimeline(),
      }),
    );
    timeline(shownTurns, { scrollToTurn: this.#scrollToTurn, goBack }, this.#timeline);
  }

  /** @param {ScreenState} screenState */
  #choicesOrEnding(screenState) {
    const { snapshot, canAct, canBranch, role, hasNewChoices } = screenState;
    const { actions, status } = snapshot.scene;
    const { undoAt } = snapshot;
    const { restart, leave } = this.controls;
    const undo = canBranch && undoAt !== null ? () => this.#goBack(undoAt) : null;
    if (status !== "active") return theEnd(viewOf(snapshot).ending, screenState, { restart, undo, leave });
    const hint = snapshot.closed
      ? "The story stood here when the table was closed."
      : role === "spectator" && "You are watching. The players make the choices.";
    return [
      choiceList(actions, {
        enabled: canAct,
        isNew: hasNewChoices,
        pendingId: this.#pending?.id ?? null,
        choose: this.#choose,
      }),
      hint && h("p", { class: "story-hint" }, hint),
      !snapshot.closed &&
        !actions.some(({ available }) => available) &&
        notice("warn", "alert", "The story offers no way on from here. Go back, load a save or start again."),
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
    const text = `This takes back your last ${lost} choices. Achievements and endings that you have found stay found.`;
    if (lost > 1 && !(await confirm({ title: "Go back and choose again?", text, verb: "Go back" }))) return;
    await this.controls.branch(to, seen);
  };

  async #readEarlier() {
    const first = this.#shown?.story.turns[0].actionCount;
    const page = await this.controls.story({ beforeActionCount: first });
    if (!page || !this.#shown || first === undefined) return;
    this.#show(this.#shown.screenState, withEarlier(this.#shown.story, page), null);
    this.#scrollToTurn(first);
  }

  #openTimeline() {
    const shown = this.#shown;
    if (!shown) return;
    /** @param {(turn: number) => void} then */
    const closing = (then) => (/** @type {number} */ turn) => (dialog.close(), then(turn));
    const on = {
      scrollToTurn: closing(this.#scrollToTurn),
      goBack: shown.screenState.canBranch ? closing(this.#goBack) : null,
    };
    const dialog = openDialog({ title: "Timeline" }, () => timeline(shown.shownTurns, on));
    /** @type {HTMLElement | null} */ (document.querySelector("dialog [aria-current]"))?.focus();
  }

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
      top: turn.classList.contains("opening") ? 0 : top,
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
    this.#scrollToTurn(current.actionCount, { smooth, focus });
    this.#nav.scrollTop = 0;
    if (!focus) announce(current.paragraphs.join(" "));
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
