// Pieces that several views are made of.

import { html } from "../lit.js";

export const INK = "#17212b";
export const MUTED = "#566270";
const LINKER = "#BBBBBB";

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const percent = (position, count) => `${(100 * position) / count}%`;

/** @param {Presentation} shown @param {number} label */
export const colourOf = ({ palette }, label) =>
  label < 0 ? LINKER : palette[label % palette.length];

/** [start, stop) of every stretch of equal labels. @param {number[]} labels */
export function runsOf(labels) {
  /** @type {{label: number, start: number, stop: number}[]} */
  const runs = [];
  labels.forEach((label, position) => {
    if (position && label === labels[position - 1]) runs[runs.length - 1].stop += 1;
    else runs.push({ label, start: position, stop: position + 1 });
  });
  return runs;
}

/** Evenly spaced positions from the first to the last. */
export const ticksOf = (length, count) => [
  ...new Set(Array.from({ length: count + 1 }, (_, k) => Math.round((k * (length - 1)) / count))),
];

/** @param {Presentation} shown @param {number[]} labels */
export const boxes = (shown, labels, numbered = false) =>
  runsOf(labels)
    .filter((run) => run.label > -2)
    .map(({ label, start, stop }) => {
      const place = `left:${percent(start, labels.length)};width:${percent(stop - start, labels.length)}`;
      const text = numbered && label >= 0 && stop - start > labels.length / 30 ? label + 1 : "";
      return html`<span class="run ${label < 0 ? "linker" : ""}" data-label=${label}
        style="${place};background:${colourOf(shown, label)}">${text}</span>`;
    });

/** A partition that a click takes. @param {Presentation} shown @param {Choice} choice */
export const choiceRow = (shown, { name, note, labels }, pressed, onClick) => html`
  <button type="button" class="row" aria-pressed=${pressed} @click=${onClick}>
    <span>${name}</span><span class="strip">${boxes(shown, labels)}</span><span class="muted">${note}</span>
  </button>`;

/** @param {Table} table @param {(cell: string, column: number, row: number) => unknown} [cell]
 * @param {(row: number | undefined) => void} [point] */
export const tableOf = ({ headings, rows }, cell = (text) => text, point = () => {}) => html`
  <div class="wide"><table @pointerleave=${() => point(undefined)}>
    <thead><tr>${headings.map(({ title, meaning }) => html`<th title=${meaning}>${title}</th>`)}</tr></thead>
    <tbody>${rows.map(
      (row, index) => html`<tr @pointerenter=${() => point(index)}>
      ${row.map((text, column) => html`<td>${cell(text, column, index)}</td>`)}</tr>`,
    )}</tbody>
  </table></div>`;

/** @param {[unknown, string][]} options */
export const optionsOf = (options, chosen) =>
  options.map(
    ([value, text]) =>
      html`<option value=${value} .selected=${String(value) === String(chosen)}>${text}</option>`,
  );

/** A text with a button that copies it. */
export const copyable = (text, name) => html`
  <div class="line"><code class="copyable" aria-label=${name}>${text}</code>
    <button type="button" aria-label="Copy ${name}" @click=${copy}>Copy</button></div>`;

async function copy({ currentTarget: button }) {
  const code = button.previousElementSibling;
  // Over plain HTTP on a network there is no clipboard API; the selection still works.
  getSelection()?.selectAllChildren(code);
  await navigator.clipboard?.writeText(code.textContent).catch(() => {});
  if (!navigator.clipboard) document.execCommand("copy");
  button.textContent = "Copied";
  setTimeout(() => button.replaceChildren("Copy"), 1500);
}

/** @param {Blob} blob */
export function offerFile(blob, name) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
