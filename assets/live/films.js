// Fetches the frames of each slider's film, one answer at a time, nearest to the thumb first.

const MAX_FILMS = 12;
const RETRY_MILLISECONDS = 300;

export class Films {
  /** A frame is null where the server refuses its value. @type {Map<string, Map<number, Frame | null>>} */
  #films = new Map();
  #isFetching = false;
  /** Time spent on frames that no hand was near, since this was last reset. */
  idleMilliseconds = 0;

  /**
   * @param {string} token
   * @param {() => {slider: Slider, near: number, idle: boolean} | undefined} next What to fetch.
   * @param {() => void} onFrames
   */
  constructor(token, next, onFrames) {
    this.token = token;
    this.next = next;
    this.onFrames = onFrames;
  }

  /** @param {Slider} slider */
  #framesOf(slider) {
    const frames = this.#films.get(slider.film) ?? new Map();
    this.#films.delete(slider.film);
    this.#films.set(slider.film, frames);
    for (const old of [...this.#films.keys()].slice(0, -MAX_FILMS)) this.#films.delete(old);
    return /** @type {Map<number, Frame | null>} */ (frames);
  }

  /** Whether a frame within `reach` is missing. @param {Slider} slider @param {number} near */
  lacks(slider, near, reach = Infinity) {
    const frames = this.#films.get(slider.film);
    for (let at = Math.max(0, near - reach); at < Math.min(slider.count, near + reach + 1); at++)
      if (!frames?.has(at)) return true;
    return false;
  }

  /** @param {Slider} slider @param {number} position */
  nearest(slider, position) {
    let best = { frame: /** @type {Frame | undefined} */ (undefined), gap: Infinity };
    for (const [at, frame] of this.#framesOf(slider))
      if (frame && Math.abs(at - position) < best.gap)
        best = { frame, gap: Math.abs(at - position) };
    return best;
  }

  async fetchWanted() {
    if (this.#isFetching) return;
    this.#isFetching = true;
    for (let wanted; (wanted = this.next());) {
      const start = performance.now();
      const arrived = await this.#fetch(wanted).catch(() => false);
      if (arrived) this.onFrames();
      else await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      if (wanted.idle) this.idleMilliseconds += performance.now() - start;
    }
    this.#isFetching = false;
  }

  /** @param {{slider: Slider, near: number, idle: boolean}} wanted */
  async #fetch({ slider, near, idle }) {
    const frames = this.#framesOf(slider);
    const known = Array.from({ length: slider.count }, (_, at) => Number(frames.has(at))).join("");
    const path = `../film/${this.token}/${slider.film}?near=${near}&known=${known}${idle ? "&ahead" : ""}`;
    const answer = await fetch(new URL(path, import.meta.url));
    if (!answer.ok) return false;
    for (const [at, frame] of Object.entries(await answer.json())) frames.set(Number(at), frame);
    return true;
  }
}
