// The catalog page: every component on fixtures, with no server behind it. `?only=ID` shows one section.

import { KINDS } from "../kinds.js";
import { segmented } from "../ui/controls.js";
import { h, loadStylesheet } from "../ui/dom.js";
import { prepareToasts } from "../ui/toast.js";
import { stateful } from "./harness.js";

/** @import { Example } from "../types/screen.js" */

/** @type {Record<string, () => Promise<{ examples: Example[] }>>} */
const sections = {
  base: () => import("./base.js"),
  lobby: () => import("../lobby/examples.js"),
  shelf: () => import("../shelf/examples.js"),
  table: () => import("../table/examples.js"),
};
const screens = {
  generic: { screen: () => import("../generic/index.js"), examples: () => import("../generic/examples.js") },
};
for (const [id, { screen, examples }] of Object.entries({ ...screens, ...KINDS })) {
  if (examples) sections[id] = async () => (await loadStylesheet((await screen()).stylesheet), examples());
}

const themes = ["system", "light", "dark"].map((value) => ({ value, label: value }));
const theme = stateful("system", (selected, onselect) => {
  document.documentElement.dataset.theme = selected;
  return segmented({ label: "Theme", options: themes, selected, onselect });
});
const links = Object.keys(sections).map((id) => h("a", { href: `?only=${id}` }, id));
const head = h("header", { class: "row" }, h("h1", null, "Components"), h("nav", { class: "row" }, links), theme);
const page = h("main", { class: "catalog", "aria-busy": true }, head);
document.body.append(page);
prepareToasts();

const only = new URLSearchParams(location.search).get("only");
for (const [id, load] of Object.entries(sections)) {
  if (only && only !== id) continue;
  const drawn = (await load()).examples.map(({ title, draw }) =>
    h("article", { class: "example stack" }, h("h3", { class: "eyebrow" }, title), h("div", null, draw())),
  );
  page.append(h("section", { class: "stack" }, h("h2", null, id), drawn));
}
page.removeAttribute("aria-busy");
