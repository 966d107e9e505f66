// The Save menu of maps and charts. Python lays each figure out, and Plotly turns it into SVG.

import { element } from "./dom.js";

const GAP = 4;
const FAILED = "It could not be saved. Reload the page, and try again.";

/** @type {Promise<unknown> | undefined} */
let plotlyLoaded;

/**
 * @param {string} token
 * @param {string} name
 * @param {() => number} frame Which of several pictures is shown.
 * @param {Record<string, () => void>} more Other ways to save it, by their labels.
 */
export function saveMenu(token, name, frame = () => 0, more = {}) {
  const button = element("button", "button ppu-save", "Save");
  const menu = element("div", "menu");
  Object.assign(button, { ariaLabel: `Save the figure: ${name}`, popoverTargetElement: menu });
  menu.popover = "auto";

  /** @param {string} kind */
  async function ask(kind) {
    const path = `../figure/${token}/${frame()}/${kind}`;
    const answer = await fetch(new URL(path, import.meta.url));
    if (!answer.ok) throw new Error(answer.statusText);
    return answer.json();
  }

  function fail() {
    fill({});
    menu.prepend(element("span", "failure", FAILED));
  }

  /** @param {string} label @param {() => void | Promise<void>} save */
  function item(label, save) {
    const made = element("button", "item", label);
    made.onclick = () => {
      made.disabled = true;
      Promise.resolve()
        .then(save)
        .then(() => menu.hidePopover(), fail);
    };
    return made;
  }

  /** @param {Record<string, string>} kinds */
  function fill(kinds) {
    menu.replaceChildren(
      ...Object.entries(kinds).map(([kind, label]) => item(label, () => ask(kind).then(saveFile))),
      ...Object.entries(more).map(([label, save]) => item(label, save)),
    );
  }

  menu.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    const box = button.getBoundingClientRect();
    menu.style.right = `${Math.max(GAP, document.documentElement.clientWidth - box.right)}px`;
    menu.style.bottom = `${innerHeight - box.top + GAP}px`;
    menu.replaceChildren();
    ask("menu").then(fill, fail);
  });
  return [button, menu];
}

/** Fills the places that ppu_core/ui/charts.py leaves under Plotly's charts. */
export function addChartMenus() {
  for (const place of document.querySelectorAll(".ppu-chart-tools:empty"))
    if (place instanceof HTMLElement)
      place.append(...saveMenu(place.dataset.token ?? "", place.dataset.name ?? ""));
}

/** @param {string} address @param {string} name */
export function saveAs(address, name) {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}

/** @param {SavedFile} file */
async function saveFile(file) {
  const text = "text" in file ? file.text : await svgOf(file.figure, file.size);
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  saveAs(address, file.name);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** @param {PrintFigure} figure @param {Record<string, string>} size */
async function svgOf(figure, size) {
  await (plotlyLoaded ??= new Promise((onload, reject) => {
    const src = new URL("../plotly.js", import.meta.url);
    const onerror = () => reject((plotlyLoaded = undefined));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
  const { width, height } = figure.layout;
  const text = await Plotly.toImage(figure, { format: "svg", imageDataOnly: true, width, height });
  // Programs disagree about the size of a pixel, so the file states its size in millimetres.
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  for (const [name, length] of Object.entries(size)) svg.setAttribute(name, length);
  return new XMLSerializer().serializeToString(svg);
}
