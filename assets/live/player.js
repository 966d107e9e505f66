// A play button and a slider, for stepping through several finished pictures.

import { element } from "./dom.js";

const FRAME_MILLISECONDS = 700;

export class Player {
  button = element("button", "button", "Play");
  range = element("input", "range");
  root = element("div", "player", this.button, this.range);
  #timer = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    Object.assign(this.range, { type: "range", min: 0, value: 0, ariaLabel: "Value shown" });
    this.range.oninput = () => {
      this.stop();
      onChange();
    };
    this.button.onclick = () => {
      if (this.#timer) return this.stop();
      this.button.textContent = "Pause";
      this.#timer = setInterval(() => {
        this.range.valueAsNumber = (this.position + 1) % (Number(this.range.max) + 1);
        onChange();
      }, FRAME_MILLISECONDS);
    };
  }

  get position() {
    return this.range.valueAsNumber;
  }

  /** The one to show now. @param {Picture[]} pictures */
  choose(pictures) {
    this.root.hidden = pictures.length < 2;
    this.range.max = String(Math.max(0, pictures.length - 1));
    const picture = pictures.at(this.position);
    this.range.title = picture?.cells[0].heading ?? "";
    return picture;
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = 0;
    this.button.textContent = "Play";
  }
}
