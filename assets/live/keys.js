// A clicker's keys press the lecture view's two buttons. Python decides what they do.

/** @type {Record<string, string | undefined>} */
const BUTTONS = {
  PageDown: "next",
  ArrowRight: "next",
  ArrowDown: "next",
  " ": "next",
  PageUp: "back",
  ArrowLeft: "back",
  ArrowUp: "back",
};
const USES_ARROWS = "input, textarea, canvas, [role=radiogroup], [role=listbox], [role=grid]";
const USES_SPACE = "input:not([type=range]), textarea, canvas, button, summary, [role=listbox]";

/** A clicker sends the page keys, so those work wherever the focus is. @param {KeyboardEvent} event */
function belongsToFocus({ key, target }) {
  if (key.startsWith("Page") || !(target instanceof Element)) return false;
  return Boolean(target.closest(key === " " ? USES_SPACE : USES_ARROWS));
}

/** @param {KeyboardEvent} event */
function press(event) {
  const name = BUTTONS[event.key];
  const isChord = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!name || isChord || belongsToFocus(event)) return;
  event.preventDefault();
  event.stopPropagation();
  const button = document.querySelector(`.st-key-ppu-lecture .st-key-${name} button`);
  if (!event.repeat && button instanceof HTMLElement) button.click();
}

/** @param {{data: string}} component Its data names the step, and a new step starts at its top. */
export default function listen({ data }) {
  const before = document.body.dataset.ppuStep;
  document.body.dataset.ppuStep = data;
  if (before !== data) document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
  // One listener for the life of the tab, which acts only while a lecture is on the page.
  if (before) return;
  addEventListener(
    "keydown",
    (event) => document.querySelector(".st-key-ppu-lecture") && press(event),
    { capture: true },
  );
}
