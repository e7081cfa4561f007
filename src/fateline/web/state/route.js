// What an address asks for.

/**
 * @typedef {{ page: "shelf" } | { page: "invite", code: string } | { page: "unknown" }
 *   | { page: "table", tableId: string, grant: string | null }} Route
 */

/**
 * @param {string} address
 * @returns {Route}
 */
export function routeOf(address) {
  const [path, fragment] = address.split("#");
  const secrets = new URLSearchParams(fragment);
  const code = secrets.get("invite");
  if (path === "/") return code ? { page: "invite", code } : { page: "shelf" };
  const table = /^\/tables\/([\w.:-]+)\/?$/.exec(path);
  return table ? { page: "table", tableId: table[1], grant: secrets.get("grant") } : { page: "unknown" };
}

/** @param {string} tableId */
export function tableAddress(tableId) {
  return `/tables/${tableId}`;
}
