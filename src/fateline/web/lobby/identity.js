// Who the player is: their avatar, their name, and signing out.

import { hashOf } from "../models/text.js";
import { button, field, form } from "../ui/controls.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

/** @import { App } from "../app.js" */
/** @import { Person } from "../types/protocol.js" */

/**
 * @param {Person} person
 * @param {boolean} [present]
 */
export function avatar({ id, name }, present) {
  const props = { class: ["avatar", present && "present"], style: { "--hue": hashOf(id) % 360 }, "aria-hidden": true };
  return h("span", props, [...name.trim()][0]?.toUpperCase());
}

/**
 * Resolves when the dialog has closed, with a new name or without.
 * @param {App} app
 * @param {Person} me
 */
export function askName(app, me) {
  return openDialog({ title: "Your name" }, ({ close }) => nameForm(app, me, "Save", close)).closed;
}

/**
 * Left empty, it keeps the name that the service gave.
 * @param {App} app
 * @param {Person} me
 * @param {string} verb
 * @param {() => void} done
 */
export function nameForm(app, me, verb, done) {
  const { preferences } = app.ports;
  /** @param {Record<string, string>} fields */
  const submit = async ({ name }) => {
    if (name.trim() && !(await app.ask("rename", { body: { name: name.trim() } }))) return;
    preferences.set("named", "yes");
    done();
  };
  const props = { name: "name", value: preferences.get("named") ? me.name : "", placeholder: me.name, maxlength: 40 };
  return form(
    { class: "inline-form" },
    submit,
    field("What should the table call you?", h("input", { ...props, autocomplete: "nickname", autofocus: true })),
    button(verb, { type: "submit", look: "primary" }),
  );
}

/** @param {App} app */
export async function signOut(app) {
  const text =
    "A guest has no password. Your games and saves are lost, unless another device is still signed in as you.";
  if (!(await confirm({ title: "Sign out of this browser?", text, verb: "Sign out", danger: true }))) return;
  if (!(await app.ask("logout", { body: {} }))) return;
  app.signedIn = false;
  app.ports.preferences.set("named", null);
  await app.go("/");
}
