// Goes from step to step. The address's fragment names the step that is shown.

import { dark } from "./charts.js";
import { part, unpack } from "./packed.js";
import { Step } from "./step.js";

/** @type {Record<string, number | undefined>} */
const KEYS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };

const templates = [...document.querySelectorAll("template")];
const names = templates.map((template) => template.dataset.step ?? "");
const main = part(document, "main");
const contents = /** @type {HTMLSelectElement} */ (part(document, "#contents"));
const [back, next] = ["#back", "#next"].map((selector) => part(document, selector));

/** @type {Step | undefined} */
let step;
let place = -1;

/** A lesson's name alone means its first step. */
function placeInAddress() {
  const asked = [...new URLSearchParams(location.hash.slice(1)).keys()][0];
  const found = [asked, `${asked}-1`, document.body.dataset.opening].map((name) =>
    names.indexOf(name ?? ""),
  );
  return found.find((at) => at >= 0) ?? 0;
}

async function open() {
  const at = (place = placeInAddress());
  step?.stage.close();
  step = undefined;
  contents.selectedIndex = at;
  back.toggleAttribute("disabled", at === 0);
  next.toggleAttribute("disabled", at === names.length - 1);
  const film = await unpack(part(templates[at].content, ".film"));
  if (at !== place) return;
  main.replaceChildren(document.importNode(templates[at].content, true));
  main.dataset.step = names[at];
  step = new Step(main, film);
  scrollTo(0, 0);
}

/** @param {number} to */
function go(to) {
  if (to in names) location.hash = encodeURIComponent(names[to]);
}

back.onclick = () => go(place - 1);
next.onclick = () => go(place + 1);
contents.onchange = () => go(contents.selectedIndex);
dark.onchange = () => step?.stage.frame && step.stage.show(step.stage.frame);
onhashchange = open;

// A clicker sends Page Down and Page Up, or arrows. The arrows belong to a control in focus.
onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
  const isInControl = /** @type {Element} */ (event.target).matches("[type=range], select");
  const key = isInControl && event.key.startsWith("Arrow") ? "" : event.key;
  const by = KEYS[key];
  if (!by) return;
  event.preventDefault();
  if (!step || event.repeat) return;
  // Forward reveals the answer before it moves on, and back hides it first.
  if (step.isRevealed === by > 0) go(place + by);
  else step.reveal(by > 0);
};

open();
