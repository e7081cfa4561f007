// Examples of the generic screen.

import { ACHIEVEMENT } from "../catalog/fixtures.js";
import { exampleState, mounted } from "../catalog/harness.js";
import * as screen from "./index.js";

/** @import { Example } from "../types/screen.js" */

const view = {
  coinsLeft: 2,
  lampLit: true,
  tides: [3, 15],
  cargo: [],
  passengers: [
    { nameKey: "bo.name", name: "Bo", paid: false },
    { nameKey: "cyd.name", name: "Cyd", paid: true },
  ],
};
const body = { textKey: "", text: "The ferry is still here.\n\nThe ferryman looks at his watch." };
const actions = [
  { id: "row", labelKey: "", label: "Row", available: true },
  { id: "pay", labelKey: "", label: "Pay", available: false, reason: "The fare is four coins." },
  {
    id: "sign",
    labelKey: "",
    label: "Sign the book",
    available: true,
    input: { param: "text", maxLength: 20, default: "Nobody" },
  },
];
const ended = exampleState(view, { scene: { body, status: "ended" }, snapshot: { achievements: [ACHIEVEMENT] } });

/** @type {Example[]} */
export const examples = [
  { title: "A game under way", draw: () => mounted(screen, exampleState(view, { scene: { body, actions } })) },
  { title: "An ending", draw: () => mounted(screen, ended) },
];
