// Streamlit's sliders tell Python only when they are let go. This watches them all the time.

const REST_MILLISECONDS = 200;

/** @param {Slider} slider */
function selector(slider) {
  return `.st-key-${slider.widget.replace(/[^a-zA-Z0-9_-]/g, "-")}`;
}

/** Where its thumb is now, if it can be seen. @param {Slider} slider */
export function thumbOf(slider) {
  const input = document.querySelector(`${selector(slider)} input[type=range]`);
  if (!(input instanceof HTMLInputElement)) return undefined;
  return Math.round((Number(input.value) - Number(input.min)) / Number(input.step));
}

/** @param {Slider} slider */
export const isInView = (slider) =>
  Boolean(document.querySelector(selector(slider))?.checkVisibility());

export class Hand {
  /** The key of the slider that the pointer is over, or that was last used. */
  near = "";
  /** @type {{slider: Slider, start?: number, rested?: number} | undefined} */
  drag;
  #timer = 0;
  #listening = new AbortController();

  /**
   * @param {() => Slider[]} sliders
   * @param {() => void} onChange
   * @param {(gesture: Gesture) => void} report
   */
  constructor(sliders, onChange, report) {
    this.report = report;
    /** @param {EventTarget | null} target */
    const sliderAt = (target) =>
      sliders().find((slider) => target instanceof Element && target.closest(selector(slider)));
    const options = { capture: true, passive: true, signal: this.#listening.signal };

    /** @param {Event} event */
    const approach = (event) => {
      const slider = sliderAt(event.target);
      const key = this.drag?.slider.key ?? slider?.key ?? "";
      if (event.type === "pointerdown" && slider) this.drag = { slider, start: thumbOf(slider) };
      if (key === this.near && event.type !== "pointerdown") return;
      this.near = key;
      onChange();
    };
    for (const kind of ["pointerover", "pointerdown", "focusin", "keydown"])
      addEventListener(kind, approach, options);
    for (const kind of ["pointerup", "pointercancel"])
      addEventListener(kind, () => this.#letGo(), options);

    this.moves = new MutationObserver(() => {
      this.#awaitRest();
      onChange();
    });
    this.moves.observe(document.body, { subtree: true, attributeFilter: ["aria-valuetext"] });
  }

  stop() {
    clearTimeout(this.#timer);
    this.#listening.abort();
    this.moves.disconnect();
  }

  #awaitRest() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const position = this.drag && thumbOf(this.drag.slider);
      if (
        !this.drag ||
        position === undefined ||
        position === (this.drag.rested ?? this.drag.start)
      )
        return;
      this.drag.rested = position;
      this.report({ kind: "rest", key: this.drag.slider.key, position });
    }, REST_MILLISECONDS);
  }

  #letGo() {
    const { drag } = this;
    this.drag = undefined;
    // Let go where it began, a slider reports nothing, so a rest on the way would stand.
    if (
      drag?.rested !== undefined &&
      drag.start !== undefined &&
      thumbOf(drag.slider) === drag.start
    )
      this.report({ kind: "rest", key: drag.slider.key, position: drag.start });
  }
}
