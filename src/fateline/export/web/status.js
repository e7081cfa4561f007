// What the page says about loading, failure and storage. The elements are in page.html.

/** @import { WorkerStatus } from "./messages.js" */

const STORAGE_MESSAGES = {
  full: "This browser's storage is full, so your progress is not being saved. You can play on. Free some room, or delete a save, and saving will resume.",
  unavailable:
    "This browser is not letting the game store anything. You can play on, but your progress will be lost when you close the page.",
};

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

let hasFailed = false;

part("storage-dismiss").onclick = () => {
  part("storage").hidden = true;
};

/** The cover hides the client until it has something to show, and again if the game fails. */
export function uncover() {
  part("cover").hidden = !hasFailed;
}

/** @param {WorkerStatus} status */
export function show(status) {
  if (status.type === "progress") {
    const isStarting = status.percent === 100;
    part("loading-text").textContent = isStarting ? "Starting the game…" : `Loading the game… ${status.percent}%`;
    if (isStarting) part("loading-bar").removeAttribute("value");
    else part("loading-bar").setAttribute("value", String(status.percent));
  } else if (status.type === "ready") {
    part("loading").hidden = true;
  } else if (status.type === "storage") {
    part("storage").hidden = !status.trouble;
    part("storage-text").textContent = status.trouble && STORAGE_MESSAGES[status.trouble];
  } else if (!hasFailed) {
    hasFailed = true;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    part("failure-text").textContent = status.message;
    part("failure-detail").textContent = status.detail;
    part("failure").hidden = part("cover").hidden = false;
    part("loading").hidden = part("game").hidden = true;
  }
}
