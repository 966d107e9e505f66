// The component: it shows what Python sent, or the nearest frame while a slider is away from it.

import { element, setText } from "./dom.js";
import { Films } from "./films.js";
import { Painter } from "./paint.js";
import { Player } from "./player.js";
import { listen } from "./pointer.js";
import { saveMenu } from "./saving.js";
import { Hand, isInView, thumbOf } from "./sliders.js";
import { savePng } from "./snapshot.js";

const QUIET_MILLISECONDS = 300; // The rest of the page comes before any film.
const MAX_IDLE_MILLISECONDS = 5000;
const NEIGHBOURS = 2;

/** @type {Map<string, View>} */
const views = new Map();

/** @param {Component} component */
export default function render({ data, parentElement, setStateValue }) {
  let view = views.get(data.token);
  if (!view) {
    for (const [token, old] of views) if (old.wasDetached) views.delete(token);
    views.set(data.token, (view = new View(data)));
  }
  if (data.mount) view.attach(parentElement, setStateValue);
  view.receive(data);
  // Streamlit also cleans up after a call that a newer one overtook, so this looks before it acts.
  return data.mount ? () => setTimeout(() => view.detach(parentElement)) : undefined;
}

/** @param {Slider} slider How far its thumb is from where a message had it. */
const away = (slider) => Math.abs((thumbOf(slider) ?? slider.position) - slider.position);
/** @param {Slider} slider A link's value may lie between two steps. */
const hasMoved = (slider) => away(slider) > 0.51;

class View {
  /** The last message with an exact picture. @type {Message | undefined} */
  exact;
  /** @type {Frame | undefined} */
  preview;
  /** @type {Hand | undefined} */
  hand;
  /** Those that Python has not confirmed. @type {(Gesture & {id: number, token: string})[]} */
  gestures = [];
  /** @type {Map<number, HTMLElement>} */
  dabs = new Map();
  lastId = 0;
  isQuiet = false;
  timer = 0;
  isDue = false;
  wasDetached = false;
  /** @type {Component["setStateValue"]} */
  send = () => {};

  badge = element("span", "badge");
  refit = element("button", "button", "Refit colours");
  tools = element("div", "tools", this.badge, this.refit);
  player = new Player(() => this.update());
  painter = new Painter((panel, index) =>
    listen(
      panel,
      () => this.latest,
      (x, y, dab) => this.dabs.set(this.report({ kind: "point", panel: index, x, y }), dab),
    ),
  );
  root = element("div", "maps", this.painter.root, this.player.root, this.tools);

  /** @param {Message} first */
  constructor(first) {
    this.latest = first;
    this.films = new Films(
      first.token,
      () => this.wanted(),
      () => this.update(),
    );
    Object.assign(this.root, { role: "group", ariaLabel: `Maps: ${first.name}` });
    this.refit.title = "The colour scale holds still while sliders move. Fit it to this picture.";
    this.refit.onclick = () => this.report({ kind: "refit" });
    const png = { "PNG, as on screen": () => savePng(this.painter.root, first.name) };
    this.tools.append(...saveMenu(first.token, first.name, () => this.player.position, png));
  }

  /** @param {HTMLElement} parent @param {Component["setStateValue"]} send */
  attach(parent, send) {
    this.send = send;
    this.wasDetached = false;
    if (this.root.parentElement !== parent) parent.replaceChildren(this.root);
    this.hand ??= new Hand(
      () => this.latest.sliders,
      () => this.update(),
      (gesture) => this.report(gesture),
    );
  }

  /** @param {HTMLElement} parent */
  detach(parent) {
    if (this.root.parentElement !== parent || parent.isConnected) return;
    this.hand?.stop();
    this.hand = undefined;
    this.wasDetached = true;
    this.player.stop();
    this.root.remove();
  }

  /** @param {Message} message */
  receive(message) {
    if (message.exact && message.serial >= (this.exact?.serial ?? 0)) this.exact = message;
    if (message.serial >= this.latest.serial) {
      if (message.subject !== this.latest.subject) this.films.idleMilliseconds = 0;
      if (message.subject !== this.latest.subject || message.preview)
        this.preview = message.preview;
      this.latest = message;
    }
    this.gestures = this.gestures.filter((gesture) => gesture.id > message.taken);
    for (const [id, dab] of this.dabs)
      if (id <= (this.exact?.taken ?? 0) && this.dabs.delete(id)) dab.remove();
    this.isQuiet = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => ((this.isQuiet = true), this.update()), QUIET_MILLISECONDS);
    this.update();
  }

  /** @param {Gesture} gesture */
  report(gesture) {
    const id = (this.lastId = Math.max(this.lastId, this.latest.taken) + 1);
    this.gestures.push({ ...gesture, id, token: this.latest.token });
    this.send("gestures", this.gestures);
    this.update();
    return id;
  }

  get isExact() {
    const { exact, latest } = this;
    return (
      exact?.subject === latest.subject &&
      exact.taken >= this.lastId &&
      !exact.sliders.some(hasMoved)
    );
  }

  /** At most once a screen frame. */
  update() {
    if (!this.isDue) requestAnimationFrame(() => this.show());
    this.isDue = true;
    this.films.fetchWanted();
  }

  show() {
    this.isDue = false;
    const { isExact, latest, root } = this;
    const atEnd = Boolean(this.exact?.concludes && !this.exact.withheld);
    const finished = this.player.choose(this.exact?.exact ?? [], atEnd);
    const frame = isExact ? undefined : this.bestFrame();
    if (frame || isExact || !this.painter.picture) this.painter.paint(frame?.picture ?? finished);
    else if (!this.movedSlider()) this.painter.paint(finished);
    if (frame || isExact || this.painter.picture === finished)
      setText(this.badge, isExact ? "" : (frame?.note ?? "Updating…"));
    this.badge.classList.toggle("ppu-late", this.painter.picture === finished);
    this.refit.hidden = !(isExact && this.exact?.refittable);
    if (this.painter.picture) root.dataset.ppuMap = isExact ? "exact" : "preview";
    else delete root.dataset.ppuMap;
    root.dataset.pointer = latest.brush ? "brush" : latest.clickable ? "click" : "";
    root.style.setProperty("--brush", String(latest.brush));
  }

  /** The slider that is away from the exact picture, which is the hand's if several are. */
  movedSlider() {
    const moved = this.exact?.sliders.filter(hasMoved) ?? [];
    const key = (moved.find((slider) => slider.key === this.hand?.near) ?? moved.at(0))?.key;
    return this.latest.sliders.find((slider) => slider.key === key);
  }

  /** Never one that is farther from the thumb than the exact picture is. */
  bestFrame() {
    if (this.preview && !this.latest.sliders.some(hasMoved)) return this.preview;
    const slider = this.movedSlider();
    const before = this.exact?.sliders.find((one) => one.key === slider?.key);
    if (!slider || !before) return undefined;
    const { frame, gap } = this.films.nearest(slider, thumbOf(slider) ?? slider.position);
    return gap < away(before) ? frame : undefined;
  }

  /**
   * The hand's film comes first, then each slider's next steps, then the rest.
   * @returns {{slider: Slider, near: number, idle: boolean} | undefined}
   */
  wanted() {
    if (!this.root.isConnected || document.hidden || !this.exact?.exact?.length) return undefined;
    const all = this.latest.sliders.filter(isInView).map((slider) => ({
      slider,
      near: thumbOf(slider) ?? 0,
      idle: slider.key !== this.hand?.near,
    }));
    const lacking = all.filter(({ slider, near }) => this.films.lacks(slider, near));
    const atHand = lacking.find(({ idle }) => !idle);
    const isCalm = this.isQuiet && this.isExact;
    if (atHand && (isCalm || this.hand?.drag)) return atHand;
    if (!isCalm || this.hand?.drag || this.films.idleMilliseconds > MAX_IDLE_MILLISECONDS)
      return undefined;
    return (
      lacking.find(({ slider, near }) => this.films.lacks(slider, near, NEIGHBOURS)) ??
      lacking.at(0)
    );
  }
}
