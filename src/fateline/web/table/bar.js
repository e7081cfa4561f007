// The top of the table: its title and buttons, and the banners under them.

import { avatar } from "../lobby/identity.js";
import { membersOf, permissionsOf } from "../models/table.js";
import { badge, button, iconButton, notice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { t, tc, tn } from "../ui/words.js";

/** @import { TableState } from "../state/table.js" */
/** @import { Child, Props } from "../ui/dom.js" */
/** @import { Tab } from "./drawer.js" */

/** @param {TableState} state */
export function titleOf({ campaign, snapshot }) {
  return campaign?.title ?? snapshot.campaignId;
}

/**
 * @param {TableState} state
 * @param {Props} shelfLink
 * @param {{ tab: Tab | null, unread: number, toggle(tab: Tab): void, invite(): void } | null} drawer Null if solo.
 */
export function tableBar(state, shelfLink, drawer) {
  const back = { class: "button quiet square", "aria-label": t("Back to the shelf"), title: t("Back to the shelf") };
  return [
    h("a", { ...back, ...shelfLink }, icon("back")),
    h("h1", { tabindex: -1, dir: "auto" }, titleOf(state)),
    state.snapshot.closed
      ? badge([icon("lock"), tc("a table", "Closed")])
      : state.me.role === "spectator" && badge([icon("eye"), t("Watching")], "info"),
    h("div", { class: "bar-members" }, drawer && drawerButtons(state, drawer)),
    iconButton("menu", t("Menu"), { key: "open-menu", popovertarget: "table-menu" }),
  ];
}

/**
 * @param {TableState} state
 * @param {NonNullable<Parameters<typeof tableBar>[2]>} drawer
 */
function drawerButtons(state, { tab, unread, toggle, invite }) {
  const members = membersOf(state).sort((one, other) => Number(other.present) - Number(one.present));
  const faces = members.slice(0, 3).map((member) => avatar(member, member.present && members.length > 1));
  const others = members.length > 3 && h("span", { "aria-hidden": true }, `+${members.length - 3}`);
  /**
   * @param {Tab} which
   * @param {string} label
   * @param {Child} picture
   */
  const opener = (which, label, picture) => {
    const props = {
      key: which,
      id: `open-${which}`,
      class: `bar-${which}`,
      title: label,
      "aria-expanded": tab === which,
    };
    return button([picture, h("span", { class: "unseen" }, label)], {
      look: "quiet",
      ...props,
      onclick: () => toggle(which),
    });
  };
  const count = unread > 0 && h("span", { class: "unread", "aria-hidden": true }, unread);
  return [
    permissionsOf(state).hosts &&
      button(t("Invite"), { key: "invite", class: "bar-invite", look: "quiet", icon: "invite", onclick: invite }),
    opener("people", t("People ({n})", { n: members.length }), [h("span", { class: "avatars" }, faces), others]),
    opener("chat", unread ? tn("Chat ({n} unread)", "Chat ({n} unread)", unread) : t("Chat"), [icon("chat"), count]),
  ];
}

/**
 * @param {Pick<TableState, "link" | "watch" | "snapshot" | "me">} state
 * @param {() => void} reconnect
 * @param {Props} shelfLink
 */
export function banners({ link, watch, snapshot, me }, reconnect, shelfLink) {
  const shelf = h("a", { class: "button small", ...shelfLink }, t("Your games"));
  const now = button(t("Try now"), { small: true, onclick: reconnect });
  const closed =
    me.role === "owner"
      ? t("This table is closed. Its game is still on your shelf.")
      : t("This table is closed, and has left your shelf. You can still read it at this address.");
  return [
    link === "lost" &&
      !snapshot.closed &&
      notice("warn", "alert", h("span", null, t("The connection is lost. Reconnecting…")), now),
    snapshot.closed && notice("info", "lock", h("span", null, closed), shelf),
    watch?.faulty && notice("bad", "alert", h("span", { role: "alert" }, watch.message)),
  ];
}
