// The entry module of `fateline serve`.

import { start } from "./app.js";
import { browserTab, pathNavigation, realTimers, storedPreferences } from "./transport/browser.js";
import { serverBackend } from "./transport/server.js";

start(document.body, {
  backend: serverBackend,
  navigation: pathNavigation(window),
  preferences: storedPreferences(window),
  timers: realTimers,
  tab: browserTab(window),
});
