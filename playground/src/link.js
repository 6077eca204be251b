// Work as the fragment of a link: JSON, deflated, in URL-safe base64. A browser never sends a fragment to the server.

/** @import { Work } from "./types.d.ts" */

export const PREFIX = "text=";

/**
 * @param {BlobPart} data
 * @param {CompressionStream | DecompressionStream} filter
 */
const through = (data, filter) => new Response(new Blob([data]).stream().pipeThrough(filter));

/** @param {Work} work */
export async function pack(work) {
  const bytes = new Uint8Array(await through(JSON.stringify(work), new CompressionStream("deflate")).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * Rejects if the fragment is damaged.
 * @param {string} fragment
 * @returns {Promise<Work>}
 */
export async function unpack(fragment) {
  const binary = atob(fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (byte) => byte.charCodeAt(0));
  const { command, files } = await through(bytes, new DecompressionStream("deflate")).json();
  const texts = Object.values(files);
  if (texts.length === 0 || ![command, ...texts].every((text) => typeof text === "string")) {
    throw new TypeError("the link holds no work");
  }
  return { command, files };
}
