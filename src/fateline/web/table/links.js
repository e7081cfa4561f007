// Links that let someone in: an invitation for a friend, and a handoff for the player's other device.

import { askName } from "../lobby/identity.js";
import { ROLE_NAMES } from "../models/table.js";
import { counted, relative } from "../models/text.js";
import { button, notice, segmented } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";

/** @import { App } from "../app.js" */
/** @import { TableClient } from "../transport/table.js" */
/** @import { Invite, IssuedInvite } from "../types/protocol.js" */

/** @type {{ value: Invite["role"], label: string }[]} */
const PURPOSES = [
  { value: "player", label: "To play" },
  { value: "spectator", label: "To watch" },
];
/** The service shows a code once, so a page remembers the links that it has made. */
const issued = /** @type {WeakMap<TableClient, Map<Invite["role"], IssuedInvite>>} */ (new WeakMap());

/**
 * @param {App} app
 * @param {TableClient} client
 */
export async function openInvitations(app, client) {
  const links = issued.get(client) ?? new Map();
  issued.set(client, links);
  /** @type {readonly Invite[]} */
  let open = [];
  /** @type {Invite["role"]} */
  let role = "player";
  let making = false;

  const dialog = openDialog({ title: "Invite to the table" }, () => {
    const link = links.get(role);
    const make = button("Make a link", { look: "primary", disabled: making, onclick: () => choose(role) });
    const rename = () => askName(app, client.state.me).then(dialog.redraw);
    return [
      segmented({ label: "Invite them", options: PURPOSES, selected: role, onselect: choose }),
      link ? linkBox("Invitation link", app.ports.navigation.url(link.url)) : make,
      !app.ports.preferences.get("named") &&
        h(
          "p",
          { class: "row muted", key: "name" },
          `They will see you as ${client.state.me.name}.`,
          button("Change name", { small: true, onclick: rename }),
        ),
      open.length > 0 &&
        h("section", null, h("h3", { class: "eyebrow" }, "Open invitations"), invitationList(open, withdraw)),
    ];
  });

  async function list() {
    open = (await client.call("list_invites"))?.invites ?? open;
    for (const [each, link] of links) if (!open.some(({ id }) => id === link.id)) links.delete(each);
    dialog.redraw();
  }

  /** @param {Invite["role"]} chosen */
  async function choose(chosen) {
    if (making) return;
    role = chosen;
    if (!links.has(chosen)) {
      making = true;
      dialog.redraw();
      const link = await client.call("invite", { body: { role } });
      if (link) links.set(chosen, link);
      await list();
      making = false;
    }
    dialog.redraw();
  }

  /** @param {Invite} invite */
  async function withdraw({ id }) {
    await client.call("revoke_invite", { path: { invite: id } });
    await list();
  }

  if (links.size > 0) await list();
  await choose(role);
}

/**
 * @param {App} app
 * @param {TableClient} client
 */
export async function openHandoff(app, client) {
  const grant = await client.call("grant", { body: {} });
  if (!grant) return;
  openDialog({ title: "Continue on another device" }, () => [
    h("p", null, "Open this link there. It works once, within two minutes."),
    linkBox("Link for your other device", app.ports.navigation.url(grant.url)),
    notice("warn", "alert", "Whoever opens it becomes you, with all your games. To play with a friend, invite them."),
  ]);
}

/**
 * @param {readonly Invite[]} invites
 * @param {(invite: Invite) => void} withdraw
 */
export function invitationList(invites, withdraw) {
  const items = invites.map((invite) => {
    const terms = `${counted(invite.usesLeft, "use")} left · expires ${relative(invite.expiresAt, Date.now())}`;
    return h(
      "li",
      { key: invite.id },
      h("div", { class: "grow" }, ROLE_NAMES[invite.role], h("small", null, terms)),
      button("Withdraw", { look: "quiet", small: true, onclick: () => withdraw(invite) }),
    );
  });
  return h("ul", { class: "list" }, items);
}

/**
 * @param {string} label
 * @param {string} url
 */
export function linkBox(label, url) {
  /** @param {Event} event */
  const selectAll = (event) =>
    /** @type {Element} */ (event.currentTarget).parentNode?.querySelector("input")?.select();
  /** @param {Event} event */
  const copy = async (event) => {
    selectAll(event);
    // A page served over plain HTTP has no clipboard object, but may still copy its selection.
    const copied = await (navigator.clipboard?.writeText(url).then(
      () => true,
      () => false,
    ) ?? document.execCommand("copy"));
    toast(copied ? "Link copied." : "The link is selected, for you to copy.", { tone: copied ? "good" : "info" });
  };
  return h(
    "div",
    { class: "inline-form link-box", key: "link" },
    h("input", { readonly: true, "aria-label": label, value: url, onfocus: selectAll }),
    button("Copy", { look: "primary", icon: "copy", onclick: copy }),
    loopbackNote(url),
  );
}

/** @param {string} url */
export function loopbackNote(url) {
  const local = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/.test(url);
  return (
    local && h("small", null, "This address works on this computer only. To reach others, see “fateline serve --help”.")
  );
}
