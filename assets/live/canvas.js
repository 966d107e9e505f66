// Paints the layers of one map or plot.

import { bytesOf, floatsOf } from "./dom.js";

const pixels = document.createElement("canvas");

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {HTMLCanvasElement} canvas @param {number} width @param {Cell} cell @param {Picture} picture */
export function paintLayers(canvas, width, cell, picture) {
  /** @type {Pair} */
  const size = [width, width / cell.aspect];
  const [across, down] = size.map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  const pen = contextOf(canvas);
  pen.setTransform(across / size[0], 0, 0, down / size[1], 0, 0);
  pen.fillStyle = picture.paper;
  pen.fillRect(0, 0, ...size);
  for (const layer of cell.layers) {
    pen.save();
    pen.beginPath();
    if (layer.kind === "image") image(pen, size, layer, cell.resolution, picture.palettes);
    else if (layer.kind === "dots") dots(pen, size, layer);
    else if (layer.kind === "lines") lines(pen, size, layer);
    else {
      pen.translate(layer.place[0] * size[0], layer.place[1] * size[1]);
      if (layer.kind === "marker") cross(pen, picture.ink);
      else label(pen, layer.text, picture.ink);
    }
    pen.restore();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Pair} size @param {Layer & {kind: "image"}} layer
 * @param {number} resolution @param {string[]} palettes
 */
function image(pen, size, layer, resolution, palettes) {
  const palette = new Uint32Array(bytesOf(palettes[layer.palette]).buffer);
  const colours = Uint32Array.from(bytesOf(layer.levels), (level) => palette[level]);
  pixels.width = pixels.height = resolution;
  contextOf(pixels).putImageData(
    new ImageData(new Uint8ClampedArray(colours.buffer), resolution),
    0,
    0,
  );
  pen.imageSmoothingEnabled = layer.smooth;
  // The outermost pixels are centred on the map's edges.
  pen.drawImage(pixels, 0.5, 0.5, resolution - 1, resolution - 1, 0, 0, ...size);
}

/** @param {CanvasRenderingContext2D} pen @param {Pair} size @param {Layer & {kind: "dots"}} layer */
function dots(pen, [width, height], layer) {
  const places = floatsOf(layer.places);
  pen.fillStyle = layer.colour;
  for (let at = 0; at < places.length; at += 2) {
    pen.beginPath();
    pen.arc(places[at] * width, places[at + 1] * height, layer.radius * height, 0, 2 * Math.PI);
    pen.fill();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Pair} size @param {Layer & {kind: "lines"}} layer */
function lines(pen, [width, height], layer) {
  const places = floatsOf(layer.places);
  for (let at = 0; at < places.length; at += 2) {
    const starts = at === 0 || Number.isNaN(places[at - 2]);
    // A canvas ignores the NaN that ends a line.
    pen[starts ? "moveTo" : "lineTo"](places[at] * width, places[at + 1] * height);
  }
  if (layer.fill) {
    pen.fillStyle = layer.fill;
    pen.fill();
  }
  pen.setLineDash(layer.dotted ? [3, 3] : []);
  Object.assign(pen, { strokeStyle: layer.colour, lineWidth: layer.width, lineJoin: "round" });
  if (layer.width) pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {string} ink */
function cross(pen, ink) {
  for (const [colour, arm, half] of /** @type {const} */ ([
    [ink, 9, 3.5],
    ["white", 7.5, 2],
  ])) {
    pen.fillStyle = colour;
    pen.fillRect(-arm, -half, 2 * arm, 2 * half);
    pen.fillRect(-half, -arm, 2 * half, 2 * arm);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {string} ink */
function label(pen, text, ink) {
  Object.assign(pen, { font: "14px sans-serif", textAlign: "center", lineJoin: "round" });
  Object.assign(pen, { fillStyle: ink, strokeStyle: "white", lineWidth: 4 });
  pen.strokeText(text, 0, -10);
  pen.fillText(text, 0, -10);
}
