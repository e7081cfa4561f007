// Keeps what Python compiled on the first visit, which is most of the time that a start takes.
// It is only a cache: every failure here is ignored.

/** @typedef {import("./unzip.js").Bytes} Bytes */

const SPARE_BYTES = 100e6;

export class Bytecode {
  #name;
  #key;

  /** @param {string} name The game's storage name. @param {string} build Changes whenever any source does. */
  constructor(name, build) {
    this.#name = name;
    // Not the page's own address, which some hosts change at every upload.
    this.#key = new URL(`/bytecode/${build}`, location.href).href;
  }

  /** @returns {Promise<[string, Bytes][]>} */
  async load() {
    try {
      const response = await (await caches.open(this.#name)).match(this.#key);
      if (!response) return [];
      const bytes = new Uint8Array(await response.arrayBuffer());
      let at = bytes.indexOf(0) + 1;
      /** @type {[string, number][]} */
      const sizes = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at - 1)));
      return sizes.map(([path, size]) => [path, bytes.subarray(at, (at += size))]);
    } catch {
      return [];
    }
  }

  /** @param {[string, Bytes][]} files */
  async keep(files) {
    try {
      await this.forget();
      const { quota = 0, usage = 0 } = await navigator.storage.estimate();
      if (quota - usage < SPARE_BYTES) return; // The room is for saves first.
      const sizes = JSON.stringify(files.map(([path, bytes]) => [path, bytes.length]));
      const packed = new Blob([sizes, "\0", ...files.map(([, bytes]) => bytes)]);
      await (await caches.open(this.#name)).put(this.#key, new Response(packed));
    } catch {}
  }

  async forget() {
    try {
      await caches.delete(this.#name);
    } catch {}
  }
}
