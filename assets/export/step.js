// One step: its control chooses among the frames of its film.

import { listen } from "../live/pointer.js";
import { part } from "./packed.js";
import { Stage } from "./stage.js";

export class Step {
  /** @param {HTMLElement} root Holds a copy of the step's template. @param {StoredFilm} film */
  constructor(root, film) {
    this.root = root;
    this.film = film;
    this.stage = new Stage(part(root, ".frame"), (panel) => this.#listen(panel));
    this.input = /** @type {HTMLInputElement | HTMLSelectElement | null} */ (
      root.querySelector("#control")
    );
    this.others = [...root.querySelectorAll(".shows-other")];
    this.others.forEach((button, at) =>
      button.addEventListener("click", () => {
        this.show(button.ariaPressed === "true" ? undefined : film.others[at][1]);
        part(root, ".stage").scrollIntoView({ block: "nearest" }); // A phone has it far above.
      }),
    );
    this.answer = part(root, "#answer");
    part(root, ".reveal").onclick = () => this.reveal(!this.isRevealed);
    root.querySelector(".reset")?.addEventListener("click", () => this.show());
    part(root, ".control").oninput = () => this.show();
    this.position = film.control?.opening ?? 0;
    this.show();
  }

  get position() {
    const { input } = this;
    if (input instanceof HTMLSelectElement) return input.selectedIndex;
    return Number(input?.type === "checkbox" ? input.checked : (input?.value ?? 0));
  }

  set position(at) {
    const { input } = this;
    if (input instanceof HTMLSelectElement) input.selectedIndex = at;
    else if (input) Object.assign(input, { value: at, checked: at > 0 });
  }

  get isRevealed() {
    return !this.answer.hidden;
  }

  /** @param {boolean} shown */
  reveal(shown) {
    this.answer.hidden = !shown;
    this.stage.reveal(shown);
    const look = { ariaExpanded: String(shown), textContent: shown ? "Hide the answer" : "Reveal" };
    Object.assign(part(this.root, ".reveal"), look);
    if (!shown && this.others.some((button) => button.ariaPressed === "true")) this.show();
  }

  #chosenFrame() {
    const { film, position } = this;
    return (
      (this.root.querySelector("#refit:checked") && film.refitted[position]) ??
      film.frames[position]
    );
  }

  /** @param {StoredFrame} frame By default, the control's. */
  show(frame = this.#chosenFrame()) {
    const other = this.film.others.findIndex(([, one]) => one === frame);
    const output = this.root.querySelector("output");
    if (output && this.input)
      output.value = this.input.ariaValueText = this.film.control?.labels[this.position] ?? "";
    this.others.forEach((button, at) => (button.ariaPressed = String(at === other)));
    part(this.root, ".other").textContent = this.film.others[other]?.[0] ?? "";
    part(this.root, ".control").classList.toggle("set-aside", other >= 0 && Boolean(this.input));
    this.stage.show(frame);
  }

  /** @param {import("../live/paint.js").Panel} panel */
  #listen(panel) {
    const { clicks } = this.film;
    if (!clicks.length) return;
    const side = Math.sqrt(clicks.length);
    /** @param {number} value @param {Pair} span */
    const square = (value, [from, to]) =>
      Math.max(0, Math.min(side - 1, Math.floor((side * (value - from)) / (to - from))));
    panel.root.dataset.pointer = "click";
    listen(
      panel,
      () => ({ clickable: true, brush: 0 }),
      (x, y, dab) => {
        dab.remove();
        const [across, [bottom, top]] = /** @type {Cell} */ (panel.cell).ranges;
        this.show(clicks[side * square(y, [top, bottom]) + square(x, across)]);
      },
    );
  }
}
