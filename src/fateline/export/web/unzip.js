// Reads the plain zip files that an export holds. Python is not running yet, so it can't.

const END_SIZE = 22;
const STORED = 0;

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** @param {Bytes} zip @returns {Promise<[string, Bytes][]>} */
export function unzip(zip) {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.byteLength);
  const short = (/** @type {number} */ at) => view.getUint16(at, true);
  const long = (/** @type {number} */ at) => view.getUint32(at, true);
  const end = zip.length - END_SIZE;
  /** @type {Promise<[string, Bytes]>[]} */
  const files = [];
  for (let at = long(end + 16), left = short(end + 10); left > 0; left -= 1) {
    const name = new TextDecoder().decode(zip.subarray(at + 46, at + 46 + short(at + 28)));
    const header = long(at + 42);
    const start = header + 30 + short(header + 26) + short(header + 28);
    const data = zip.subarray(start, start + long(at + 20));
    const whole = short(at + 10) === STORED ? Promise.resolve(data) : inflated(data);
    if (!name.endsWith("/")) files.push(whole.then((bytes) => [name, bytes]));
    at += 46 + short(at + 28) + short(at + 30) + short(at + 32);
  }
  return Promise.all(files);
}

/** @param {Bytes} data @returns {Promise<Bytes>} */
async function inflated(data) {
  const stream = new DecompressionStream("deflate-raw");
  const writer = stream.writable.getWriter();
  const [, , whole] = await Promise.all([writer.write(data), writer.close(), new Response(stream.readable).arrayBuffer()]);
  return new Uint8Array(whole);
}
