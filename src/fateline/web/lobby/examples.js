// Examples of the components for signing in.

import { MEMBERS } from "../catalog/fixtures.js";
import { askingForm } from "../ui/asking.js";
import { h } from "../ui/dom.js";
import { keyCard } from "./recovery.js";
import { signInChoices } from "./signing-in.js";

/** @import { SignInCheck } from "../types/protocol.js" */
/** @import { Example } from "../types/screen.js" */

const guest = { ...MEMBERS[0], games: 12, tables: 3, saves: 4, hasProgress: true };
const current = { ...MEMBERS[1], games: 1, tables: 1, saves: 0, hasProgress: false };
const TAKEN = "Someone at the table has that name. Choose another.";

/** @type {(check: SignInCheck, by: "link" | "key") => HTMLElement} */
const question = (check, by) =>
  h("div", { class: "sign-in stack" }, signInChoices(check, { by }, { choose() {}, cancel() {} }));

/** @type {Example[]} */
export const examples = [
  {
    title: "A name that is refused",
    draw: () =>
      askingForm(
        { label: "Name", verb: "Join", input: { value: "Ada", autofocus: false }, problem: TAKEN },
        async () => TAKEN,
      ).element,
  },
  {
    title: "A recovery key",
    draw: () => keyCard("7Q2M-X9KD-4TRB-H8WN-C3VF-6ZJP", guest, "https://games.example.org/"),
  },
  { title: "Signing in a new browser", draw: () => question({ guest, current: null, needsChoice: false }, "key") },
  { title: "Signing in a browser that has games", draw: () => question({ guest, current, needsChoice: true }, "link") },
];
