// The AI players' reasoning, turn by turn.

import { clockTime } from "../models/words.js";
import { badge, button, empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { TraceFeed } from "../transport/traces.js" */
/** @import { AiTrace, Member } from "../types/protocol.js" */

const STATUSES = /** @type {const} */ ({
  running: ["Thinking", "info"],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
});

/**
 * @param {Pick<TraceFeed, "traces" | "hasOlder" | "fetch" | "loadOlder">} feed
 * @param {readonly Member[]} members
 */
export function tracesPanel(feed, members) {
  /**
   * @param {AiTrace} trace
   * @param {number} index
   */
  const drawn = ({ turn, entries }, index) => {
    const [status, tone] = STATUSES[turn.status];
    const name = members.find(({ runs }) => runs.includes(turn.run))?.name ?? turn.mind;
    const tokens = turn.usage && `${turn.usage.inputTokens} tokens in, ${turn.usage.outputTokens} out`;
    const facts = [clockTime(turn.startedAt), turn.mind, turn.model, tokens].filter(Boolean).join(" · ");
    const lines = entries.map(({ number, kind, text, truncated }) =>
      h(
        "li",
        { key: number },
        h("span", { class: "eyebrow" }, kind),
        h("pre", null, text),
        truncated && button("Show all of it", { small: true, onclick: () => feed.fetch(turn.id) }),
      ),
    );
    const onclick = () => entries.length > 0 || feed.fetch(turn.id);
    return h(
      "details",
      { class: "trace", key: turn.id, open: index === 0 },
      h("summary", { onclick }, h("strong", null, name), " ", badge(status, tone), h("small", null, facts)),
      h("ol", { class: "stack" }, lines),
    );
  };
  return h(
    "div",
    { class: "drawer-page stack", tabindex: 0 },
    feed.traces.length > 0
      ? feed.traces.map(drawn)
      : empty("What an AI player is told, and what it thinks, shows here."),
    feed.hasOlder && button("Earlier turns", { look: "quiet", onclick: () => feed.loadOlder() }),
  );
}
