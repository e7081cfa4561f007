// What a guest can do about being one: their name, their key, signing in and out, and erasing themselves.

import { asServiceError } from "../transport/api.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { toast } from "../ui/toast.js";
import { askName } from "./identity.js";
import { confirmWithKey, openRecoveryKey } from "./recovery.js";

/** @import { App } from "../app.js" */
/** @import { Person } from "../types/protocol.js" */
/** @import { IconName } from "../ui/icons.js" */

/**
 * @param {App} app
 * @param {Person} me
 * @param {{ library(): unknown, refresh(): unknown }} on
 */
export function openAccount(app, me, on) {
  /** @type {[IconName, label: string, hint: string, run: () => unknown][]} */
  const items = [
    ["people", "Change your name", "Others at a table see it.", () => askName(app, me).then(on.refresh)],
    ["bookmark", "Games and saves", "Open, download, import or delete them.", on.library],
    ["key", "Recovery key", "It signs any browser in as you.", () => openRecoveryKey(app, me).then(on.refresh)],
    ["device", "Sign in with a key", "Bring your games here from another browser.", () => app.askForKey()],
    ["back", "Sign out", "Your key brings you back.", () => signOut(app, me)],
    ["trash", "Erase everything", "Removes you and your games from this server.", () => erase(app, me)],
  ];
  openDialog({ title: me.name }, ({ close }) =>
    h(
      "div",
      { class: "account" },
      items.map(([name, label, hint, run]) =>
        h(
          "button",
          { type: "button", onclick: () => (close(), run()) },
          icon(name),
          h("span", { class: "grow" }, h("strong", null, label), h("small", null, hint)),
        ),
      ),
    ),
  );
}

/**
 * @param {App} app
 * @param {Person} me
 */
async function signOut(app, me) {
  const text = "Your games stay on the server. A guest has no password, so this key is your way back to them.";
  if (!(await confirmWithKey(app, me, { title: "Sign out of this browser?", text, verb: "Sign out" }))) return;
  await leave(app, app.api.call("logout", { body: {} }), "Signed out.");
}

/**
 * @param {App} app
 * @param {Person} me
 */
async function erase(app, me) {
  const text = `All the games, saves, endings and achievements of ${me.name} are deleted, on every device. The tables
    that you host go too, for everyone at them. Nothing brings them back, not even your recovery key.`;
  if (!(await confirm({ title: `Erase ${me.name} for good?`, text, verb: "Erase everything", danger: true }))) return;
  await leave(app, app.api.call("erase_me"), `${me.name} has been erased.`);
}

/**
 * @param {App} app
 * @param {Promise<unknown>} request
 * @param {string} said
 */
async function leave(app, request, said) {
  const refused = await request.then(() => null, asServiceError);
  // If only the reply was lost, the browser is nobody now, and the page must say so.
  if (refused) return (app.report(refused), app.follow());
  toast(said, { tone: "good" });
  await app.startAfresh();
}
