// The page's shell: it signs in, turns each address into a page, and swaps one page for the next.

import { handoffPage, pendingLink } from "./lobby/handoff.js";
import { acceptInvitation } from "./lobby/invitation.js";
import { applyLanguage } from "./lobby/language.js";
import { messagePage, waitingPage } from "./lobby/messages.js";
import { GuestNotes } from "./lobby/notes.js";
import { applyAppearance } from "./lobby/settings.js";
import { openKeySignIn } from "./lobby/signing-in.js";
import { isBrandNew } from "./models/guest.js";
import { QUOTA_TABS, openLibrary } from "./shelf/library.js";
import { openShelf } from "./shelf/page.js";
import { routeOf, tableAddress } from "./state/route.js";
import { openTable } from "./table/page.js";
import { Api, GUEST_GONE, ServiceError, asServiceError, UNREACHABLE } from "./transport/api.js";
import { GameHost } from "./transport/host.js";
import { closeDialogs } from "./ui/dialog.js";
import { prepareToasts, toast } from "./ui/toast.js";
import { t } from "./ui/words.js";

/** @import { Route } from "./state/route.js" */
/** @import { Call, Ports } from "./types/ports.js" */
/** @import { NewTable, Person, Proof, Routes } from "./types/protocol.js" */
/** @import { Props } from "./ui/dom.js" */

/**
 * A page does nothing that needs undoing until `start`, when it is in the document.
 * @typedef {{ element: HTMLElement, title: string, start?(): void, refresh?(): unknown, destroy?(): void }} Page
 * @typedef {{ invite?: boolean, followed?: boolean }} Intent Whether to invite someone on arriving, and whether the
 *   page opens because another tab changed the guest.
 */

/** How long a page stays while the next one loads, and how long to wait before trying an unreachable server again. */
const LOADING_DELAY_MS = 1000;
const RETRY_MS = 3000;

/**
 * @param {HTMLElement} root
 * @param {Ports} ports
 */
export async function start(root, ports) {
  await applyLanguage(ports.preferences);
  applyAppearance(ports.preferences);
  const app = new App(root, ports);
  prepareToasts();
  ports.navigation.listen(() => app.reopen());
  ports.tab?.listen((guest) => (app.signedIn && guest === app.api.guest) || app.follow());
  if (ports.desk) await ports.desk.begin(app);
  return app.reopen();
}

export class App {
  /** @type {Page} */
  #page;
  #visits = 0;
  #shown = false;
  #isOpeningTable = false;
  /** @type {Page | null} */
  #signedOutPage = null;
  /** @type {Promise<Person> | null} */
  #signingIn = null;
  /** Stops the wait to show that a page is slow, or to try it again. */
  #cancel = () => {};

  /**
   * @param {HTMLElement} root
   * @param {Ports} ports
   */
  constructor(root, ports) {
    this.ports = ports;
    /** Replaced whenever the guest changes. */
    this.api = new Api(ports);
    this.notes = new GuestNotes(ports.preferences);
    this.gameHost = new GameHost(ports);
    this.solo = ports.backend.solo;
    this.signedIn = this.solo;
    this.#page = waitingPage(ports);
    root.append(this.#page.element);
    this.#page.start?.();
  }

  /** Whether this guest has chosen a name. */
  get named() {
    return this.notes.has("named", this.api.guest ?? "");
  }

  /**
   * @param {string} address
   * @param {Intent} [intent]
   */
  go(address, intent) {
    this.ports.navigation.set(address, "push");
    return this.reopen(intent);
  }

  /** The table that the address names, if any. */
  get tableId() {
    const route = routeOf(this.ports.navigation.current());
    return route.page === "table" ? route.tableId : null;
  }

  /**
   * Opens a table and goes to it, unless another is being opened.
   * @param {NewTable} body
   * @param {() => unknown} onRefused Called once the player has been told why.
   * @param {Intent} [intent]
   */
  async play(body, onRefused, intent) {
    if (this.#isOpeningTable) return;
    this.#isOpeningTable = true;
    const table = await this.ask("open_table", { body }).finally(() => (this.#isOpeningTable = false));
    await (table ? this.go(tableAddress(table.tableId), intent) : onRefused());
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
    return this.api.call(name, call).catch((error) => (this.report(asServiceError(error)), null));
  }

  /** @param {{ code: string, message: string }} problem */
  report(problem) {
    if (!this.explain(problem)) toast(problem.message, { tone: "bad" });
  }

  /**
   * Deals with a refusal that needs more than its message, and says whether it was one.
   * @param {{ code: string, message: string }} problem
   */
  explain({ code, message }) {
    const tab = QUOTA_TABS.get(code);
    if (tab && !this.solo) {
      openLibrary(this, { tab, refusal: message }).then(() => this.#page.refresh?.());
    } else if (code === "outcome_unknown") {
      const detail = t("The server lost touch with its storage. Check before you do it again.");
      toast(t("That may or may not have gone through."), { tone: "warn", detail });
    } else if (GUEST_GONE.has(code)) {
      toast(t("That was not done."), {
        tone: "warn",
        detail: t("This browser is no longer the guest who asked for it."),
      });
    } else return false;
    return true;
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

  /** Lets the player sign in with a recovery key. */
  askForKey() {
    return openKeySignIn(this);
  }

  /**
   * Says whose a link or key is. From here on, requests are made for the guest that the reply calls `current`.
   * @param {Proof} proof
   */
  async checkSignIn(proof) {
    const check = await this.api.briefly("check_sign_in", { body: proof });
    if (check.current && !this.signedIn) this.#become(check.current);
    else if (check.current && check.current.id !== this.api.guest) this.follow();
    return check;
  }

  /**
   * This tab has signed the browser in by a link or a key.
   * @param {Person} me
   */
  signedInAs(me) {
    this.notes.add("named", me.id);
    this.#switchTo(me);
    return this.reopen();
  }

  /** This tab has signed the browser out. */
  startAfresh() {
    this.#switchTo(null);
    return this.go("/");
  }

  /** Asks who the browser is now, since another tab may have changed that, and goes on as them. */
  async follow() {
    await this.#signingIn?.catch(() => {});
    const { api } = this;
    const account = await new Api(this.ports)
      .call("account")
      .catch((error) => (asServiceError(error).status === 401 ? null : undefined));
    const me = account?.me ?? null;
    if (account === undefined || api !== this.api || (this.signedIn ? api.guest : null) === (me?.id ?? null)) return;
    const followed = api.guest !== null && api.guest !== me?.id;
    // The tab that signs out goes on as a new guest, whose name would mean nothing here.
    const isAfresh = account && isBrandNew(account) && (followed || this.#page === this.#signedOutPage);
    this.#switchTo(me);
    if (!me || isAfresh) return this.show((this.#signedOutPage = messagePage(this, "signed_out")));
    if (followed) toast(t("This browser is now signed in as {name}.", { name: me.name }));
    await this.reopen({ followed });
  }

  /**
   * Takes down all that was shown to the guest before, so that none of it can act for the next.
   * @param {Person | null} me
   */
  #switchTo(me) {
    this.#become(me);
    this.#visits++;
    this.#cancel();
    closeDialogs();
    this.show(waitingPage(this.ports));
  }

  /** @param {Person | null} me */
  #become(me) {
    this.api = new Api(this.ports, me?.id, () => this.follow());
    this.signedIn = me !== null;
    if (!me) return;
    this.notes.adopt(me.id);
    this.ports.tab?.tell(me.id);
  }

  /**
   * @param {Route} route
   * @param {Intent} intent
   * @returns {Promise<Page>}
   */
  async #open(route, intent) {
    const link = pendingLink(this, route);
    const question = link && (await handoffPage(this, link));
    if (question) return question;
    if (route.page === "unknown") return messagePage(this, "nowhere");
    try {
      if (route.page === "invite") return await this.#accept(route.code);
      if (!this.signedIn) await this.#signIn();
      return await (route.page === "shelf" ? openShelf(this) : openTable(this, route.tableId, intent));
    } catch (error) {
      const { status, code } = asServiceError(error);
      if (status === 401) this.signedIn = this.solo;
      if (code === "not_found" && intent.followed) return messagePage(this, "left_behind");
      throw error;
    }
  }

  /** As whoever the browser is, or else as a new guest. */
  #signIn() {
    this.#signingIn ??= new Api(this.ports)
      .call("create_guest", { body: {} })
      .then(({ me }) => (this.#become(me), me))
      .finally(() => (this.#signingIn = null));
    return this.#signingIn;
  }

  /** @param {string} code */
  async #accept(code) {
    const visit = this.#visits;
    const outcome = await acceptInvitation(this, await this.#signIn(), code);
    if (typeof outcome !== "string") return outcome;
    if (visit === this.#visits) this.ports.navigation.set(tableAddress(outcome), "replace");
    return openTable(this, outcome, {});
  }
}
