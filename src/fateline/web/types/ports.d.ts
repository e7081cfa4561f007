// All that the client touches outside its own page. An entry module supplies these to `start`.

import type { App } from "../app.js";
import type { TableClient } from "../transport/table.js";
import type { ClientFrame, Routes, ServerFrame } from "./protocol.js";

export interface Call<Name extends keyof Routes = keyof Routes> {
  /** The parts of the route's path, such as `table`. */
  path?: Partial<Record<Routes[Name]["path"], string>>;
  query?: Partial<Routes[Name]["query"]>;
  body?: Routes[Name]["body"];
}

export interface Socket {
  send(frame: ClientFrame): void;
  /** No handler is called after this. */
  close(): void;
}

/** None of these may be called before `connect` has returned. */
export interface SocketHandlers {
  open(): void;
  frame(frame: ServerFrame): void;
  close(code: number): void;
}

/** Whatever answers the table service's requests and frames. */
export interface Backend {
  /** With nobody else to reach, the client shows no name, chat, members or invitations. */
  readonly solo: boolean;
  /** The languages that its games are translated into, if it knows them without being asked. */
  readonly locales?: readonly string[];

  /** Whether what it stores may not last. After a save, it tells the player why and what they can do. */
  readonly isFleeting?: boolean;
  /**
   * From status 400 up, `body` is a `Failure`. Rejects only if no answer came.
   * With `guest`, it is refused if the browser is signed in as anyone else.
   */
  request(name: keyof Routes, call: Call, guest?: string | null): Promise<{ status: number; body: unknown }>;
  /** Likewise for a route of the game host, below /v1/games/, with its owner's token. Left out where there is no host. */
  host?(token: string, method: "GET" | "POST", path: string, body?: object): Promise<{ status: number; body: unknown }>;
  /** `url` is the bootstrap's `socketUrl`. */
  connect(url: string, handlers: SocketHandlers): Socket;
}

/** An address is a path with an optional fragment, such as `/tables/t1` or `/#invite=CODE`. */
export interface Navigation {
  current(): string;
  /** Changes the address without telling the listener. */
  set(address: string, how: "push" | "replace"): void;
  /** The whole URL, for a link. */
  url(address: string): string;
  /** Hears of changes that the browser makes, such as Back. */
  listen(listener: () => void): void;
}

/** Small choices that outlast the page. Never throws. */
export interface Preferences {
  get(key: string): string | null;
  set(key: string, value: string | null): void;
}

/** This page among the browser's others, which all share one guest. */
export interface Tab {
  /** These outlast a reload, and are this tab's alone. */
  notes: Preferences;
  /** Tells the other tabs which guest the browser is. */
  tell(guest: string): void;
  listen(listener: (guest: string) => void): void;
}

export interface Timers {
  /** Milliseconds, never going back. */
  now(): number;
  /** Returns a function that cancels. */
  after(milliseconds: number, run: () => void): () => void;
  /** From 0 up to 1. */
  random(): number;
}

/** The author's panel, which stands beside every page. */
export interface Desk {
  /** Called before the first page opens, whose address it may change. */
  begin(app: App): Promise<void>;
  /** Tells it of the table that is shown, after each change, or that none is. */
  follow(table: TableClient | null): void;
  /** A control that shows where an action on offer was written. */
  sourceControl(actionId: string): Node | null;
}

export interface Ports {
  backend: Backend;
  navigation: Navigation;
  preferences: Preferences;
  timers: Timers;
  /** Left out where the backend is `solo`. */
  tab?: Tab;
  /** Only for the author, under `--watch`. */
  desk?: Desk;
}
