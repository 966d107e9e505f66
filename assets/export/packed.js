// Reads what Python packed into the page.

import { bytesOf } from "../live/dom.js";

/** @param {Element} holder Its text is gzipped lines of JSON, in base64. */
export async function unpack(holder) {
  const packed = new Blob([bytesOf(holder.textContent ?? "")]).stream();
  const text = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).text();
  const lines = text.split("\n");
  return JSON.parse(lines[0], (_, value) =>
    value?.$line ? lines[value.$line].slice(1, -1) : value,
  );
}

/** An element that the template is known to have. @param {ParentNode} root @param {string} selector */
export const part = (root, selector) => /** @type {HTMLElement} */ (root.querySelector(selector));
