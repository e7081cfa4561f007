// The map as a page of its own, with its chart in the page.

import { drawMap } from "./map.js";

const main = document.querySelector("main");
if (main) drawMap(main, JSON.parse(document.getElementById("chart")?.textContent ?? ""));
