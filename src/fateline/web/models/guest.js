// What a guest has, in words.

import { byteSize, count, counted, listed } from "./text.js";

/** @import { Account, Holder } from "../types/protocol.js" */

/**
 * A game usually has a table, so tables are worth a mention only if there are more of them.
 * @param {Holder} holder
 */
export function holdingsOf({ games, tables, saves, hasProgress }) {
  const held = [
    games > 0 && counted(games, "game"),
    saves > 0 && counted(saves, "save"),
    tables > games && `a seat at ${counted(tables, "table")}`,
    hasProgress && "endings or achievements",
  ].filter((each) => each !== false);
  return held.length > 0 ? `Has ${listed(held)}.` : "Has no games yet.";
}

/**
 * Nobody can have signed in as such a guest: a key or a table would be needed.
 * @param {Account} account
 */
export function isBrandNew({ hasRecoveryKey, usage }) {
  return !hasRecoveryKey && usage.games + usage.tables + usage.saves === 0;
}

/** @param {Account} account */
export function usageOf({ usage, quota }) {
  return [
    `${count(usage.games)} of ${counted(quota.games, "game")}`,
    usage.tables > usage.games && `${count(usage.tables)} of ${counted(quota.tables, "table")}`,
    `${count(usage.saves)} of ${counted(quota.saves, "save")}`,
    `${byteSize(usage.bytes)} of ${byteSize(quota.bytes)}`,
  ].filter((each) => each !== false);
}
