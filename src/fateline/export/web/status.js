// What the page says about loading, failure and storage. The elements are in page.html.

/** @import { News } from "./messages.js" */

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

/** @param {News} news */
export function show(news) {
  if (news.type === "progress") {
    const isStarting = news.percent === 100;
    part("loading-text").textContent = isStarting ? "Starting the game…" : `Loading the game… ${news.percent}%`;
    if (isStarting) part("loading-bar").removeAttribute("value");
    else part("loading-bar").setAttribute("value", String(news.percent));
  } else if (news.type === "ready") {
    part("loading").hidden = true;
  } else if (news.type === "storage") {
    part("storage").hidden = !news.trouble;
    part("storage-text").textContent = news.trouble && STORAGE_MESSAGES[news.trouble];
  } else if (!hasFailed) {
    hasFailed = true;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    part("failure-text").textContent = news.message;
    part("failure-detail").textContent = news.detail;
    part("failure").hidden = part("cover").hidden = false;
    part("loading").hidden = part("game").hidden = true;
  }
}
