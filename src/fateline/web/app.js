// The page's shell: it signs in, turns each address into a page, and swaps one page for the next.

import { applyAppearance } from "./lobby/settings.js";
import { invitationPage, messagePage, waitingPage } from "./lobby/messages.js";
import { openShelf } from "./shelf/page.js";
import { routeOf, tableAddress } from "./state/route.js";
import { openTable } from "./table/page.js";
import { Api, ServiceError, asServiceError, UNREACHABLE } from "./transport/api.js";
import { GameHost } from "./transport/host.js";
import { closeDialogs } from "./ui/dialog.js";
import { prepareToasts, toast } from "./ui/toast.js";

/** @import { Route } from "./state/route.js" */
/** @import { Call, Ports } from "./types/ports.js" */
/** @import { Routes } from "./types/protocol.js" */
/** @import { Props } from "./ui/dom.js" */

/**
 * A page does nothing that needs undoing until `start`, when it is in the document.
 * @typedef {{ element: HTMLElement, title: string, start?(): void, destroy?(): void }} Page
 * @typedef {{ invite?: boolean }} Intent What to do on arriving.
 */

/** How long a page stays while the next one loads, and how long to wait before trying an unreachable server again. */
const LOADING_DELAY_MS = 1000;
const RETRY_MS = 3000;

/**
 * @param {HTMLElement} root
 * @param {Ports} ports
 */
export function start(root, ports) {
  applyAppearance(ports.preferences);
  const app = new App(root, ports);
  prepareToasts();
  ports.navigation.listen(() => app.reopen());
  return app.reopen();
}

export class App {
  /** @type {Page} */
  #page;
  #visits = 0;
  #shown = false;
  /** Stops the wait to show that a page is slow, or to try it again. */
  #cancel = () => {};

  /**
   * @param {HTMLElement} root
   * @param {Ports} ports
   */
  constructor(root, ports) {
    this.ports = ports;
    this.api = new Api(ports);
    this.gameHost = new GameHost(ports);
    this.solo = ports.backend.solo;
    this.signedIn = this.solo;
    this.#page = waitingPage(ports);
    root.append(this.#page.element);
    this.#page.start?.();
  }

  /** Whether this guest has chosen a name. */
  get named() {
    return Boolean(this.ports.preferences.get("named"));
  }

  /**
   * @param {string} address
   * @param {Intent} [intent]
   */
  go(address, intent) {
    this.ports.navigation.set(address, "push");
    return this.reopen(intent);
  }

  /**
   * Shows what the address now asks for.
   * @param {Intent} [intent]
   */
  reopen(intent = {}) {
    closeDialogs();
    this.#cancel();
    if (this.#visits > 0)
      this.#cancel = this.ports.timers.after(LOADING_DELAY_MS, () => this.show(waitingPage(this.ports)));
    return this.#visit(intent);
  }

  /** @param {Intent} intent */
  async #visit(intent) {
    const visit = ++this.#visits;
    let away = false;
    const page = await this.#open(routeOf(this.ports.navigation.current()), intent).catch((error) => {
      if (error instanceof ServiceError) {
        away = error.code === UNREACHABLE.error.code;
        return messagePage(this, error.code, error.message);
      }
      reportError(error);
      return messagePage(this, "broken");
    });
    if (visit !== this.#visits) return;
    this.#cancel();
    this.show(page);
    if (away) this.#cancel = this.ports.timers.after(RETRY_MS, () => this.#visit(intent));
  }

  /** @param {Page} page */
  show(page) {
    const first = !this.#shown;
    this.#shown = true;
    this.#page.destroy?.();
    this.#page.element.replaceWith(page.element);
    this.#page = page;
    document.title = page.title;
    document.documentElement.scrollTop = 0;
    if (!first) page.element.querySelector("h1")?.focus({ preventScroll: true });
    page.start?.();
  }

  /**
   * A request that the player asked for. A refusal is shown, and gives null.
   * @template {keyof Routes} Name
   * @param {Name} name
   * @param {Call<Name>} [call]
   */
  ask(name, call) {
    return this.api.call(name, call).catch((error) => (toast(asServiceError(error).message, { tone: "bad" }), null));
  }

  /**
   * Props that make an `a` lead to one of these pages.
   * @param {string} address
   * @returns {Props}
   */
  linkTo(address) {
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(address);
    };
    return { href: this.ports.navigation.url(address), onclick };
  }

  /**
   * @param {Route} route
   * @param {Intent} intent
   * @returns {Promise<Page>}
   */
  async #open(route, intent) {
    if (route.page === "unknown") return messagePage(this, "nowhere");
    if (route.page === "table" && route.grant) await this.#handOver(route.tableId, route.grant);
    if (route.page === "invite") return this.#accept(route.code);
    if (!this.signedIn) await this.#signIn();
    try {
      return await (route.page === "shelf" ? openShelf(this) : openTable(this, route.tableId, intent));
    } catch (error) {
      if (asServiceError(error).status === 401) this.signedIn = this.solo;
      throw error;
    }
  }

  async #signIn() {
    const { me } = await this.api.call("create_guest", { body: {} });
    this.signedIn = true;
    return me;
  }

  /**
   * @param {string} tableId
   * @param {string} grant
   */
  async #handOver(tableId, grant) {
    this.ports.navigation.set(tableAddress(tableId), "replace");
    if (await this.ask("handoff", { body: { tableId, grant } })) this.ports.preferences.set("named", "yes");
  }

  /** @param {string} code */
  async #accept(code) {
    const visit = this.#visits;
    const me = await this.#signIn();
    if (!this.ports.preferences.get("named")) return invitationPage(this, me);
    const { tableId } = await this.api.call("accept_invite", { body: { code } });
    if (visit === this.#visits) this.ports.navigation.set(tableAddress(tableId), "replace");
    return openTable(this, tableId, {});
  }
}
