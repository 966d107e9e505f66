// Hovering, clicking and brushing on one map, by mouse, finger or keyboard.

import { element, floatsOf, setText } from "./dom.js";

const KEY_STEP = 0.02;
const CLICK_PIXELS = 8;
/** @type {Record<string, Pair>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {WeakMap<object, Float32Array>} */
const decoded = new WeakMap();

/** @param {number} share */
const onMap = (share) => Math.min(1, Math.max(0, share));
/** @param {number} value @param {number} digits */
const short = (value, digits) => String(Number(value.toPrecision(digits)));

/** @param {Cell} cell @param {Pair} place */
function pointAt(cell, [across, down]) {
  return [across, 1 - down].map((share, axis) => {
    const [low, high] = cell.ranges[axis];
    const step = cell.precision[axis];
    return Number(short(Math.round((low + share * (high - low)) / step) * step, 12));
  });
}

/** The values at the nearest point of the grid. @param {Cell} cell @param {Pair} place */
function reading(cell, place) {
  if (!cell.readouts.length) return `(${pointAt(cell, place).join(", ")})`;
  const last = cell.resolution - 1;
  const [column, row] = place.map((share) => Math.round(share * last));
  const values = cell.readouts.map((readout) => {
    if (!decoded.has(readout)) decoded.set(readout, floatsOf(readout.values));
    const value = decoded.get(readout)?.[row * cell.resolution + column] ?? NaN;
    return `${readout.label}: ${readout.names[value] ?? short(value, 3)}`;
  });
  return [`(${pointAt(cell, [column / last, row / last]).join(", ")})`, ...values].join("\n");
}

/**
 * @param {import("./paint.js").Panel} panel
 * @param {() => {clickable: boolean, brush: number}} mode
 * @param {(x: number, y: number, dab: HTMLElement) => void} report The dab shows the point meanwhile.
 */
export function listen(panel, mode, report) {
  const { canvas, map } = panel;
  const tip = element("div", "tip");
  const cursor = element("div", "cursor");
  /** @type {Pair} */
  let place = [0.5, 0.5];
  /** @type {Pair | undefined} */
  let anchor;
  /** Where the map was when a stroke began. The page may shift under it. @type {DOMRect} */
  let box;
  map.append(cursor, tip);
  canvas.tabIndex = 0;
  canvas.ariaDescription = "The arrow keys move a cursor, and Enter clicks.";

  /** @param {Pair} to @param {"pointer" | "keys"} by */
  function moveTo(to, by) {
    place = to;
    map.style.setProperty("--across", String(to[0]));
    map.style.setProperty("--down", String(to[1]));
    map.dataset.pointing = by;
    tip.ariaLive = by === "keys" ? "polite" : "off";
    tip.classList.toggle("ppu-below", to[1] < 0.5);
    read();
  }

  function read() {
    if (panel.cell && map.dataset.pointing) setText(tip, reading(panel.cell, place));
  }
  panel.onNewCell = read;

  /** @param {PointerEvent} event */
  function follow(event) {
    if (!anchor) box = canvas.getBoundingClientRect();
    moveTo(
      [onMap((event.clientX - box.x) / box.width), onMap((event.clientY - box.y) / box.height)],
      "pointer",
    );
  }

  /** @param {Pair} at */
  function click(at) {
    if (!panel.cell || !mode().clickable) return;
    const dab = element("div", "cursor ppu-dab");
    dab.style.setProperty("--across", String(at[0]));
    dab.style.setProperty("--down", String(at[1]));
    map.append(dab);
    const [x, y] = pointAt(panel.cell, at);
    report(x, y, dab);
  }

  /** As a share of the width. @param {Pair} from */
  const distance = (from) =>
    Math.hypot(place[0] - from[0], (place[1] - from[1]) / (panel.cell?.aspect ?? 1));

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    follow(event);
    anchor = place;
    if (!mode().brush) return;
    canvas.setPointerCapture(event.pointerId);
    click(place);
  };
  /** @param {PointerEvent} event */
  function stroke(event) {
    follow(event);
    const { brush } = mode();
    // However fast the hand, the dabs lie one radius apart.
    while (anchor && brush && distance(anchor) >= brush) {
      const share = brush / distance(anchor);
      anchor = [
        anchor[0] + share * (place[0] - anchor[0]),
        anchor[1] + share * (place[1] - anchor[1]),
      ];
      click(anchor);
    }
  }
  canvas.onpointermove = stroke;
  canvas.onpointerup = (event) => {
    stroke(event); // A busy browser may have skipped the last move.
    if (anchor && !mode().brush && distance(anchor) * panel.side < CLICK_PIXELS) click(place);
    anchor = undefined;
  };
  canvas.onblur = () => delete map.dataset.pointing;
  canvas.onpointercancel = canvas.onpointerleave = (event) => {
    anchor = undefined;
    // A finger cannot hover, so a tap's values stay until the focus goes elsewhere.
    const wasTap = event.type === "pointerleave" && event.pointerType === "touch";
    if (wasTap && !mode().brush) canvas.focus({ preventScroll: true });
    else delete map.dataset.pointing;
  };
  canvas.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // Such as the browser's Back.
    const arrow = ARROWS[event.key];
    const step = KEY_STEP * (event.shiftKey ? 5 : 1);
    if (arrow)
      moveTo([onMap(place[0] + step * arrow[0]), onMap(place[1] + step * arrow[1])], "keys");
    else if (event.key === "Enter" || event.key === " ") click(place);
    else return;
    event.preventDefault();
  };
}
