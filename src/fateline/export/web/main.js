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
/** @type {(hasPlayed: boolean) => void} */
let settle;
/** @type {Promise<boolean>} */
const hasPlayed = new Promise((resolve) => (settle = resolve));
const engine = new Engine(plan, (status) => {
  show(status);
  if (status.type !== "ready") return;
  settle(status.hasPlayed);
  backend?.catchUp();
});

/** Whether any game here has one of this game's names. Only Python can tell whether it is this game. */
async function mayHavePlayed() {
  const database = await Database.open();
  if (database === null) return false;
  const under = async (/** @type {Database} */ records, /** @type {string} */ sort) =>
    Object.entries(JSON.parse(await records.read(`${sort}/`, `${sort}0`).catch(() => "{}")));
  const names = [...plan.ids, plan.token].filter(Boolean).map((name) => JSON.stringify(name));
  const games = await under(database, "game");
  if (games.some(([key, text]) => names.some((name) => `${key}${text}`.includes(name)))) return true;
  const played = await Promise.all(plan.ids.map((id) => under(Database.earlier(id), "played")));
  return played.some((sessions) => sessions.length > 0);
}

const [{ start }, { KINDS }, { hashNavigation, realTimers, storedPreferences }, mayBeBack] = await Promise.all([
  import("../../web/app.js"),
  import("../../web/kinds.js"),
  import("../../web/transport/browser.js"),
  mayHavePlayed(),
]);

backend = new WorkerBackend(engine, mayBeBack ? {} : openings, new BroadcastChannel(plan.storage));
const navigation = hashNavigation(window);
const [{ contentNotice, kindId }] = openings[""].shelf.campaigns;
// A new player must see the content notice first, on the shelf unless the game's screen shows it.
const needsShelf = contentNotice && !KINDS[kindId].showsContentNotice && !(mayBeBack && (await hasPlayed));
if (!location.hash && !needsShelf) navigation.set(TABLE, "replace");

const root = /** @type {HTMLElement} */ (document.getElementById("game"));
await start(root, { backend, navigation, preferences: storedPreferences(window), timers: realTimers });
uncover();
