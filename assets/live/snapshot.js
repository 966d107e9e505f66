// Saves what is on screen as a PNG.

import { contextOf } from "./canvas.js";
import { saveAs } from "./saving.js";

const SCALE = 2;
const MARGIN = 10;

/** @param {HTMLElement} root @param {string} name */
export function savePng(root, name) {
  const sheet = document.createElement("canvas");
  const parts = [
    ...root.querySelectorAll(
      "canvas, .ppu-title, .ppu-tick, .ppu-keys, .ppu-legend, .ppu-headings, .ppu-footer",
    ),
  ];
  const boxes = parts.map((part) => part.getBoundingClientRect()).filter((box) => box.width);
  const left = Math.min(...boxes.map((box) => box.left)) - MARGIN;
  const top = Math.min(...boxes.map((box) => box.top)) - MARGIN;
  sheet.width = SCALE * (Math.max(...boxes.map((box) => box.right)) + MARGIN - left);
  sheet.height = SCALE * (Math.max(...boxes.map((box) => box.bottom)) + MARGIN - top);
  const pen = contextOf(sheet);
  pen.fillStyle = "white";
  pen.fillRect(0, 0, sheet.width, sheet.height);
  pen.scale(SCALE, SCALE);
  pen.translate(-left, -top);
  for (const part of root.querySelectorAll("*"))
    if (part instanceof HTMLElement && part.checkVisibility({ visibilityProperty: true }))
      copy(pen, part);
  saveAs(sheet.toDataURL(), `${name}.png`);
}

/** @param {CanvasRenderingContext2D} pen @param {HTMLElement} part */
function copy(pen, part) {
  const { x, y, width, height } = part.getBoundingClientRect();
  const style = getComputedStyle(part);
  if (part instanceof HTMLCanvasElement) pen.drawImage(part, x, y, width, height);
  else if (part.dataset.colours) {
    const colours = part.dataset.colours.split(";");
    const fade =
      width > height
        ? pen.createLinearGradient(x, y, x + width, y)
        : pen.createLinearGradient(x, y + height, x, y);
    colours.forEach((colour, at) => fade.addColorStop(at / (colours.length - 1), colour));
    pen.fillStyle = fade;
    pen.fillRect(x, y, width, height);
  } else if (part.matches(".ppu-swatch")) {
    const isLine = part.matches(".ppu-line, .ppu-dotted");
    pen.fillStyle = style.color;
    pen.beginPath();
    pen.roundRect(x, y, width, height, part.matches(".ppu-dot") ? width / 2 : 0);
    if (!isLine) pen.fill();
    for (let at = 0; isLine && at < width; at += part.matches(".ppu-dotted") ? 5 : 1)
      pen.fillRect(x + at, y + height / 2 - 1, 2, 2);
  } else if (!part.matches(".ppu-tip"))
    for (const node of part.childNodes) if (node instanceof Text) words(pen, node, style);
}

/** Word by word, since a heading may wrap. @param {CanvasRenderingContext2D} pen @param {Text} node @param {CSSStyleDeclaration} style */
function words(pen, node, style) {
  const range = new Range();
  for (const word of node.data.matchAll(/[^\s-]+-?|-/g)) {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    const box = range.getBoundingClientRect();
    pen.save();
    pen.translate(box.x + box.width / 2, box.y + box.height / 2);
    if (style.writingMode !== "horizontal-tb") pen.rotate(-Math.PI / 2);
    pen.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    Object.assign(pen, { fillStyle: "black", textAlign: "center", textBaseline: "middle" });
    pen.fillText(word[0], 0, 0);
    pen.restore();
  }
}
