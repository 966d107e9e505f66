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

export default function listen() {
  // One listener for the life of the tab, which acts only while a lecture is on the page.
  if (document.body.dataset.ppuKeys) return;
  document.body.dataset.ppuKeys = "on";
  addEventListener(
    "keydown",
    (event) => document.querySelector(".st-key-ppu-lecture") && press(event),
    { capture: true },
  );
}
