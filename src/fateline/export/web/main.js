// An export's entry module. It starts the worker before it loads the client, since that takes the longest.

import { WorkerBackend } from "./backend.js";
import { Database } from "./database.js";
import { Engine } from "./engine.js";
import { show, uncover } from "./status.js";

/** @import { Opening, Plan } from "./messages.js" */

const TABLE = "/tables/game";

/** @type {{ plan: Plan, openings: Record<string, Opening> }} */
const { plan, openings } = JSON.parse(document.getElementById("export")?.textContent ?? "");

/** @type {WorkerBackend | undefined} */
let backend;
const engine = new Engine(plan, (status) => {
  show(status);
  if (status.type === "ready") backend?.catchUp();
});

async function hasPlayed() {
  const database = await Database.open(plan.storage);
  return database !== null && (await database.read("played/", "played0").catch(() => "{}")) !== "{}";
}

const [{ start }, { KINDS }, { hashNavigation, realTimers, storedPreferences }, isBack] = await Promise.all([
  import("../../web/app.js"),
  import("../../web/kinds.js"),
  import("../../web/transport/browser.js"),
  hasPlayed(),
]);

backend = new WorkerBackend(engine, isBack ? {} : openings, new BroadcastChannel(plan.storage));
const navigation = hashNavigation(window);
const [{ contentNotice, kindId }] = openings[""].shelf.campaigns;
// A new player must see the content notice first, on the shelf unless the game's screen shows it.
const needsShelf = !isBack && contentNotice && !KINDS[kindId].showsContentNotice;
if (!location.hash && !needsShelf) navigation.set(TABLE, "replace");

const root = /** @type {HTMLElement} */ (document.getElementById("game"));
await start(root, { backend, navigation, preferences: storedPreferences(window), timers: realTimers });
uncover();
