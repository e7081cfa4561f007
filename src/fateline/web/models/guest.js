// What a guest has, in words.

import { byteSize, count, counted, listed } from "./text.js";

/** @import { Account, Holder } from "../types/protocol.js" */

/** @param {Holder} holder */
export function holdingsOf({ games, tables, saves, hasProgress }) {
  const held = [
    games > 0 && counted(games, "game"),
    saves > 0 && counted(saves, "save"),
    tables > 0 && counted(tables, "open table"),
    hasProgress && "endings or achievements",
  ].filter((each) => each !== false);
  return held.length > 0 ? `Has ${listed(held)}.` : "Has no games yet.";
}

/** @param {Account} account */
export function usageOf({ usage, quota }) {
  return [
    `${count(usage.games)} of ${counted(quota.games, "game")}`,
    `${count(usage.tables)} of ${counted(quota.tables, "table")}`,
    `${count(usage.saves)} of ${counted(quota.saves, "save")}`,
    `${byteSize(usage.bytes)} of ${byteSize(quota.bytes)}`,
  ];
}
