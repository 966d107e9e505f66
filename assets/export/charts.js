// Draws Plotly charts in the page's theme. Plotly is unpacked when the first chart needs it.

import { part, unpack } from "./packed.js";

export const dark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Promise<Record<string, object>> | undefined} */
let templates;

async function load() {
  const { code, templates } = await unpack(part(document, "#plotly"));
  document.head.append(Object.assign(document.createElement("script"), { text: code }));
  return templates;
}

/** @param {HTMLElement} place @param {Chart} chart */
export async function drawChart(place, chart) {
  place.style.height = `${chart.layout.height ?? 450}px`;
  const template = (await (templates ??= load()))[dark.matches ? "dark" : "light"];
  if (!place.isConnected) return;
  // Plotly writes into what it is given.
  const { data, layout } = structuredClone(chart);
  const clear = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
  const config = { displayModeBar: false, responsive: true };
  await Plotly.react(place, data, { template, ...clear, ...layout }, config);
}
