// Reads what Python packed into the page.

import { bytesOf } from "../live/dom.js";

/** @param {Element} holder Its text is gzipped JSON, in base64. */
export function unpack(holder) {
  const packed = new Blob([bytesOf(holder.textContent ?? "")]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** An element that the template is known to have. @param {ParentNode} root @param {string} selector */
export const part = (root, selector) => /** @type {HTMLElement} */ (root.querySelector(selector));
