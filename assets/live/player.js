// A play button and a slider, for stepping through several finished pictures.

import { element } from "./dom.js";

const FRAME_MILLISECONDS = 700;

export class Player {
  button = element("button", "button", "Play");
  range = element("input", "range");
  root = element("div", "player", this.button, this.range);
  #timer = 0;
  #atEnd = false;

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
      if (this.#isOver) this.range.valueAsNumber = 0;
      this.#timer = setInterval(() => {
        this.range.stepUp();
        if (this.#isOver) this.stop();
        onChange();
      }, FRAME_MILLISECONDS);
      onChange();
    };
  }

  get position() {
    return this.range.valueAsNumber;
  }

  get #isOver() {
    return this.position >= Number(this.range.max);
  }

  /**
   * The one to show now.
   * @param {Picture[]} pictures
   * @param {boolean} atEnd When this changes, the player goes to the last picture, or the first.
   */
  choose(pictures, atEnd) {
    this.root.hidden = pictures.length < 2;
    if (!pictures.length) return undefined; // A refusal does not lose the place.
    this.range.max = String(pictures.length - 1);
    if (atEnd !== this.#atEnd) {
      this.stop();
      this.range.value = atEnd ? this.range.max : "0";
      this.#atEnd = atEnd;
    }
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
