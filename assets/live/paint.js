// Lays a picture out: its maps, headings, axes, colour bars and legend.

import { paintLayers } from "./canvas.js";
import { element, setText } from "./dom.js";

/** One map or plot. Its elements outlive a picture, so that focus, a drag and scrolling do too. */
export class Panel {
  /** @type {Cell | undefined} */
  cell;
  side = 0;
  onNewCell = () => {};
  heading = element("span", "heading");
  subheading = element("span", "subheading");
  canvas = element("canvas", "canvas");
  message = element("div", "message");
  map = element("div", "map", this.canvas, this.message);
  strip = element("div", "strip");
  footer = element("span", "range-text");
  axes = [element("div", "x-axis"), element("div", "y-axis")];
  bars = element("div", "bars");
  legend = element("div", "legend");
  root = element(
    "div",
    "panel",
    element("div", "headings", this.heading, this.subheading),
    this.map,
    element("div", "footer", this.strip, this.footer),
    ...this.axes,
    this.bars,
    this.legend,
  );

  /** @param {Cell} cell */
  describe(cell) {
    this.cell = cell;
    for (const part of /** @type {const} */ (["heading", "subheading", "message", "footer"]))
      setText(this[part], cell[part]);
    this.root.style.setProperty("--aspect", String(cell.aspect));
    this.strip.hidden = !cell.strip.length;
    colour(this.strip, cell.strip);
    const name = [cell.heading, cell.subheading, cell.readouts[0]?.label, cell.footer];
    this.canvas.role = "img";
    this.canvas.ariaLabel = `Map: ${[...new Set(name.filter(Boolean))].join(", ")}`;
    this.canvas.style.visibility = cell.message ? "hidden" : "";
    this.axes.forEach((place, at) => {
      const axis = cell.axes?.[at];
      fill(place, axis, () =>
        axis ? [ticks(axis.ticks), element("div", "title", axis.title)] : [],
      );
    });
    showKeys(this.bars, this.legend, cell.keys);
    this.onNewCell();
  }
}

export class Painter {
  /** @type {Panel[]} */
  panels = [];
  /** @type {Picture | undefined} */
  picture;
  grid = element("div", "panels");
  bars = element("div", "bars");
  legend = element("div", "legend");
  root = element("div", "picture", this.grid, element("div", "keys", this.legend, this.bars));

  /** @param {(panel: Panel, index: number) => void} onNewPanel */
  constructor(onNewPanel) {
    this.onNewPanel = onNewPanel;
    this.resizes = new ResizeObserver(() => this.#paintPanels(false));
    this.resizes.observe(this.grid);
  }

  /** @param {Picture | undefined} picture */
  paint(picture) {
    if (picture === this.picture) return;
    this.picture = picture;
    const cells = picture?.cells ?? [];
    for (const spare of this.panels.splice(cells.length)) spare.root.remove();
    while (this.panels.length < cells.length) {
      const panel = new Panel();
      this.grid.append(panel.root);
      this.onNewPanel(panel, this.panels.push(panel) - 1);
    }
    cells.forEach((cell, at) => this.panels[at].describe(cell));
    showKeys(this.bars, this.legend, picture?.keys);
    this.root.classList.toggle("ppu-large", Boolean(cells[0]?.axes));
    this.root.classList.toggle("ppu-plots", Boolean(picture?.plots));
    this.root.style.setProperty("--columns", String(picture?.columns));
    this.root.style.setProperty("--side", String(picture?.side));
    // What the first row holds, from which the style sheet gives all its cells one height.
    const row = cells.slice(0, picture?.columns);
    this.root.style.setProperty("--aspects", String(row.reduce((sum, one) => sum + one.aspect, 0)));
    this.root.style.setProperty("--barred", String(row.filter((one) => one.keys?.bars[0]).length));
    this.#paintPanels(true);
  }

  /** @param {boolean} isNew Otherwise, only a map whose size has changed is painted. */
  #paintPanels(isNew) {
    const sides = this.panels.map((panel) => panel.map.clientWidth);
    this.panels.forEach((panel, at) => {
      if (this.picture && panel.cell && sides[at] && (isNew || sides[at] !== panel.side))
        paintLayers(panel.canvas, sides[at], panel.cell, this.picture);
      panel.side = sides[at];
    });
  }
}

/** @type {WeakMap<HTMLElement, string>} */
const contents = new WeakMap();

/** @param {HTMLElement} place @param {unknown} content @param {() => Node[]} build */
function fill(place, content, build) {
  const spelled = JSON.stringify(content ?? null);
  if (contents.get(place) !== spelled) place.replaceChildren(...build());
  contents.set(place, spelled);
}

/** @param {HTMLElement} strip @param {string[]} colours */
function colour(strip, colours) {
  if (strip.dataset.colours === colours.join(";")) return;
  strip.style.setProperty("--colours", colours.join());
  strip.dataset.colours = colours.join(";");
}

/** @param {Tick[]} marks */
function ticks(marks) {
  const made = marks.map(([share, text]) => {
    const tick = element("span", "tick", text);
    tick.style.setProperty("--at", `${100 * share}%`);
    return tick;
  });
  return element("div", "ticks", ...made);
}

/** @param {HTMLElement} bars @param {HTMLElement} legend @param {Keys | null | undefined} keys */
function showKeys(bars, legend, keys) {
  fill(bars, keys?.bars, () =>
    (keys?.bars ?? []).map((bar) => {
      const strip = element("div", "strip");
      colour(strip, bar.colours);
      return element("div", "bar", strip, ticks(bar.ticks), element("div", "title", bar.title));
    }),
  );
  fill(legend, keys?.legend, () =>
    (keys?.legend ?? []).map((entry) => {
      const swatch = element("span", `swatch ppu-${entry.shape}`);
      swatch.style.color = entry.colour;
      return element("span", "entry", swatch, entry.label);
    }),
  );
}
