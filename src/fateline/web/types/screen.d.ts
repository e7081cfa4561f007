// The contract between the table's frame and the screen of a kind of game.

import type { Preferences } from "./ports.js";
import type { ActionReply, CampaignSummary, Member, Move, PreviewReply, Snapshot, Story } from "./protocol.js";

/** What a screen draws. Its kind's view is `snapshot.scene.view.kindView`. */
export interface ScreenState {
  readonly snapshot: Snapshot;
  readonly role: Member["role"];
  /** The role may act, and the table is open. It says nothing of whether the game has ended. */
  readonly canAct: boolean;
  /** The owner of an open table may restart and, unless the session is sealed, branch. */
  readonly canRestart: boolean;
  readonly canBranch: boolean;
  /** One of this page's moves is on its way. */
  readonly busy: boolean;
  /** Someone else changed the scene a moment ago, so only an independent action would count. */
  readonly unread: boolean;
  /** That change replaced the choices, so none counts yet. */
  readonly hasNewChoices: boolean;
  /** The table's socket is connected. */
  readonly connected: boolean;
  /** This page is posting the clock's ticks. */
  readonly driving: boolean;
  readonly campaign: CampaignSummary | null;
  /** The language asked for, or null for the game's own. */
  readonly locale: string | null;
}

/** What a screen may do. Nothing here rejects: a failure gives null or false, and the frame tells the player why. */
export interface Controls {
  /**
   * Moves go one at a time, in order, and are sent again if the reply is lost. The screen is updated before this
   * resolves. The game's own refusal is `ok: false`, and is shown as a toast unless `quiet`.
   */
  act(
    actionId: string,
    params?: Move["params"],
    options?: { quiet?: boolean; seen?: number },
  ): Promise<ActionReply | null>;
  /** The scene that the player is reading. A move that is sent later, as after a question, passes it as `seen`. */
  seen(): number;
  /** For a move that is dropped unsent: if someone else has changed the scene since, the player is told who. */
  dropped(seen: number): void;
  /** Shows no message if it fails. The reply has no `scene`. */
  preview(actionId: string, params?: Move["params"]): Promise<PreviewReply | null>;
  /** A page of past turns. Shows no message if it fails. */
  story(page?: { beforeActionCount?: number; limit?: number }): Promise<Story | null>;
  /**
   * The whole URL of a file that a snapshot or a page of `story` has named, or null if the game has no such file.
   * A URL stays the same for as long as its file does. Each `url()` in a stylesheet is a `data:` URL, a fragment, or
   * `url("NAME")` relative to the sheet's own URL, and a sheet has no `@import`.
   */
  file(name: string): string | null;
  /** Ticks a second, or 0 to pause. The frame posts the ticks. */
  setClock(speed: number): Promise<boolean>;
  /** Pauses, or else plays at `speed`. If someone else did either a moment ago, it only tells the player who. */
  toggleClock(speed: number): Promise<boolean>;
  /** Goes back to a turn's `actionCount`, or to `undoAt`, in a new session. */
  branch(atActionCount: number, seen?: number): Promise<boolean>;
  /** Asks first, unless the game has ended. */
  restart(): Promise<boolean>;
  /** Returns to the shelf. */
  leave(): void;
  readonly preferences: Preferences;
  /** Only for the author: a control to put beside an action on offer, which shows its source. */
  readonly sourceControl?: (actionId: string) => Node | null;
}

export interface Screen {
  /** Goes in a `main` that fills the window under the table's bar, scrolls, and is a CSS container named `screen`. */
  readonly element: HTMLElement;
  /**
   * Called once `element` is in the page, and after each change. A load or branch changes `snapshot.sessionId`.
   * A screen that draws a new scene later returns a promise of that.
   */
  update(screenState: ScreenState): void | Promise<void>;
  /**
   * Whether a control that makes a move, which has `data-choice` naming that move, means the same in both scenes.
   * If this is left out, none does.
   */
  keepsChoices?(before: Snapshot, after: Snapshot): boolean;
  destroy?(): void;
}

/** A kind's `index.js`. The frame loads the stylesheet before it calls `mount`, and owns the page's `h1`. */
export interface ScreenModule {
  readonly stylesheet: URL;
  mount(controls: Controls): Screen;
}

/** What a kind's optional `listing.js` exports as `listing`. Every page loads it, so it imports nothing of the screen. */
export interface Listing {
  /** The shapes on a game's cover, 360 by 160, in the classes of `.cover`. `random` gives numbers from 0 up to 1. */
  coverPattern?(random: () => number): SVGElement[];
  /** The screen shows the game's content notice, so an export need not open at the shelf to show it. */
  readonly showsContentNotice?: boolean;
}

/** One example on the catalog page. A kind's `examples.js` exports a list of them as `examples`. */
export interface Example {
  readonly title: string;
  draw(): Node;
}
