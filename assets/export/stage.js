// Shows one frame. Its maps and charts outlive it, so that nothing flickers while a slider moves.

import { element } from "../live/dom.js";
import { Painter } from "../live/paint.js";
import { Player } from "../live/player.js";
import { drawChart } from "./charts.js";

class Maps {
  /** @type {Picture[]} */
  pictures = [];
  atEnd = false;
  player = new Player(() => this.paint());

  /** @param {(panel: import("../live/paint.js").Panel) => void} onNewPanel */
  constructor(onNewPanel) {
    this.painter = new Painter(onNewPanel);
    this.root = element("div", "maps", this.painter.root, this.player.root);
    this.root.role = "group";
    this.root.dataset.ppuMap = "exact";
  }

  paint() {
    const picture = this.player.choose(this.pictures, this.atEnd);
    this.root.classList.toggle("one-row", picture?.cells.length === picture?.columns);
    this.painter.paint(picture);
  }
}

export class Stage {
  /** @type {Maps[]} */
  #maps = [];
  /** @type {HTMLElement[]} */
  #charts = [];
  /** @type {StoredFrame | undefined} */
  frame;
  #isRevealed = false;

  /** @param {HTMLElement} root @param {(panel: import("../live/paint.js").Panel) => void} onNewPanel */
  constructor(root, onNewPanel) {
    this.root = root;
    this.onNewPanel = onNewPanel;
  }

  /** @param {StoredFrame} frame */
  show(frame) {
    this.frame = frame;
    const { root } = this;
    const wereOpen = [...root.querySelectorAll("details")].map((details) => details.open);
    const scrolled = this.#maps.map((maps) => maps.painter.grid.scrollLeft);
    const focused = document.activeElement;
    root.innerHTML = frame.html; // Python has escaped every text in it.
    root.querySelectorAll("details").forEach((details, at) => (details.open = wereOpen[at]));
    root.querySelectorAll(".maps-place").forEach((place, at) => {
      const maps = (this.#maps[at] ??= new Maps(this.onNewPanel));
      place.append(maps.root);
      maps.root.ariaLabel = `Maps: ${frame.maps[at].name}`;
      maps.pictures = frame.maps[at].pictures;
      maps.atEnd = this.#isRevealed && frame.maps[at].concludes;
      maps.paint();
      maps.painter.grid.scrollLeft = scrolled[at] ?? 0;
    });
    root.querySelectorAll(".chart-place").forEach((place, at) => {
      place.append((this.#charts[at] ??= element("div", "chart")));
      drawChart(this.#charts[at], frame.charts[at]);
    });
    if (focused instanceof HTMLElement && root.contains(focused))
      focused.focus({ preventScroll: true });
  }

  /** Pictures that lead to a result show it with the answer. @param {boolean} shown */
  reveal(shown) {
    this.#isRevealed = shown;
    if (this.frame?.maps.some((maps) => maps.concludes)) this.show(this.frame);
  }

  close() {
    for (const maps of this.#maps) maps.player.stop();
    for (const chart of this.#charts) if (chart.hasChildNodes()) Plotly.purge(chart);
  }
}
