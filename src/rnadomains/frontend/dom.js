// Building elements, and the pointer that links the views.
"use strict";

const $ = (id) => document.getElementById(id);
const LINKER_COLOUR = "#BBBBBB";

/** Strings become text nodes, so a name from a file is never read as markup. */
function element(tag, { style = {}, attributes = {}, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.style, style);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function setOptions(select, options, chosen) {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  if (options.some(([value]) => String(value) === String(chosen))) select.value = chosen;
}

/** [start, stop) of every stretch of equal labels, for drawing. */
function runsOf(labels) {
  const runs = [];
  labels.forEach((label, position) => {
    if (position && label === labels[position - 1]) runs.at(-1).stop += 1;
    else runs.push({ label, start: position, stop: position + 1 });
  });
  return runs;
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** What is pointed at: {positions, label}, either of them optional, or null. */
const pointer = {
  listeners: [],
  on(listener) { this.listeners.push(listener); },
  set(target, source) { this.listeners.forEach((listener) => listener(target, source)); },
  /** Point at whatever `find(x, y)` gives for the place in `node`, each from 0 to 1. */
  follow(node, find) {
    node.addEventListener("pointermove", (event) => {
      const box = node.getBoundingClientRect();
      const x = clamp((event.clientX - box.left) / box.width, 0, 0.999999);
      this.set(find(x, clamp((event.clientY - box.top) / box.height, 0, 0.999999)));
    });
    node.addEventListener("pointerleave", () => this.set(null));
  },
};
