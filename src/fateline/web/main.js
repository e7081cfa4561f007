// The entry module of `fateline serve`.

import { start } from "./app.js";
import { IS_WATCHED } from "./kinds.js";
import { browserTab, pathNavigation, realTimers, storedPreferences } from "./transport/browser.js";
import { serverBackend } from "./transport/server.js";

const ports = {
  backend: serverBackend,
  navigation: pathNavigation(window),
  preferences: storedPreferences(window),
  timers: realTimers,
  tab: browserTab(window),
};

/** An author's key, or an editor's ticket for one. */
function passInAddress() {
  const secrets = new URLSearchParams(window.location.hash.slice(1));
  const [key, ticket] = [secrets.get("author"), secrets.get("play")];
  return key || ticket ? { key, ticket } : null;
}

const pass = passInAddress();
if (pass) ports.navigation.set(window.location.pathname, "replace");
// An address that differs only in its fragment does not load the page again.
addEventListener("hashchange", () => passInAddress() && window.location.reload());

if (IS_WATCHED && (pass || ports.preferences.get("author")))
  import("./desk/index.js")
    .then(({ openDesk }) => openDesk(ports, pass))
    .then((desk) => start(document.body, { ...ports, desk }));
else start(document.body, ports);
