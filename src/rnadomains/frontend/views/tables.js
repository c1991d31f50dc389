// A result in words and tables. Python has worded them all.

import { html, nothing } from "../lit.js";
import { show } from "../store.js";
import { choiceRow, colourOf, copyable, optionsOf, tableOf } from "./common.js";

/** @param {Presentation} shown */
export const heading = ({ headline, subject, origin, result }) => html`
  <h2 class="headline">${headline}</h2>
  <span class="origin ${result.edited || result.alternative ? "badge" : "muted"}">${origin}</span>
  <span class="subject muted">${subject}</span>`;

/** @param {Presentation} shown @param {(label: number | undefined) => void} [point] */
export function domainTables(shown, point) {
  const cell = (text, column, label) =>
    column
      ? text
      : html`<span class="swatch" style="background:${colourOf(shown, label)}"></span>${text}`;
  return html`
    ${tableOf(shown.table, cell, point)}${shown.motion ? tableOf(shown.motion, cell, point) : nothing}
    <dl class="facts">${Object.entries(shown.facts).map(([name, text]) => html`<div><dt>${name}</dt><dd>${text}</dd></div>`)}</dl>`;
}

/** @param {HTMLElement} root @param {Viewing} viewing */
export function domains(root, { store, pointer, choose }) {
  const point = (label) => pointer.set({ pointed: label === undefined ? null : { label } });
  /** @param {Shown} shown */
  const alternatives = (shown) => {
    const { level, alternative, edited } = shown.result;
    const rows = [{ ...shown.levels[0], name: "Best", note: "" }, ...shown.alternatives];
    return html`<h2>Alternatives to level 1, with their probability</h2>
      ${rows.map((row, rank) => choiceRow(shown, row, !edited && level === 1 && rank === (alternative ?? 0), () => choose(1, rank)))}`;
  };
  show(
    root,
    store,
    ({ shown }) =>
      shown &&
      html`
    <h2>Domains</h2>${domainTables(shown, point)}${shown.alternatives.length ? alternatives(shown) : nothing}`,
    ({ shown }) => [shown],
  );
  pointer.watch(({ pointed }) => {
    const label = pointed?.label ?? store.state.shown?.result.labels[pointed?.positions?.[0] ?? -1];
    for (const row of root.querySelectorAll("tbody tr")) {
      row.classList.toggle(
        "lit",
        /** @type {HTMLTableRowElement} */ (row).sectionRowIndex === label,
      );
    }
  });
}

/** @param {HTMLElement} root @param {Viewing} viewing */
export function sequences(root, { store }) {
  show(
    root,
    store,
    ({ shown, sequence }) => {
      if (!shown) return nothing;
      const index = sequence < shown.sequences.length ? sequence : 0;
      const block = ({ name, sequence: letters, dot_bracket, warning }, own) => {
        const line = (text, label) =>
          own === index
            ? copyable(text, label)
            : html`<p><code class="copyable">${text}</code></p>`;
        return html`<div class=${own === index ? "" : "printed"}><h3 class="printed">${name}</h3>
          ${line(letters, "sequence")}${dot_bracket ? line(dot_bracket, "dot-bracket") : nothing}
          ${warning ? html`<p><strong>Check before you order:</strong> ${warning}.</p>` : nothing}</div>`;
      };
      return html`
      <div class="card-head"><h2>Sequence</h2>
        <select aria-label="Whose sequence" @change=${({ target }) => store.set({ sequence: Number(target.value) })}>
          ${optionsOf(
            shown.sequences.map(({ name }, own) => [own, name]),
            index,
          )}</select></div>
      ${shown.sequences.map(block)}
      <p class="muted">& parts two strands. Lower case is unresolved, and modified residues are their parents.</p>`;
    },
    ({ shown, sequence }) => [shown, sequence],
  );
}

/** @param {HTMLElement} root @param {Viewing} viewing */
export function assessment(root, { store, superpose, canSuperpose }) {
  show(
    root,
    store,
    ({ assessment: found, assessed }) => {
      root.hidden = !found;
      if (!found) return nothing;
      const titles = Object.keys(found.tables);
      const chosen = assessed < titles.length ? assessed : 0;
      const table = (title, index) => {
        const cell = (text, column, row) => {
          const model = found.order[index][row];
          if (column !== 1 || !canSuperpose(index, model)) return text;
          return html`<button type="button" class="link" title="Superpose it in 3D" @click=${() => superpose(index, model)}>${text}</button>`;
        };
        return html`<div class=${index === chosen ? "" : "printed"}><h3 class="printed">${title}</h3>${tableOf(found.tables[title], cell)}</div>`;
      };
      return html`
      <div class="card-head"><h2>Models, best first</h2>
        <select aria-label="Scored on" @change=${({ target }) => store.set({ assessed: Number(target.value) })}>
          ${optionsOf(
            titles.map((title, index) => [index, title]),
            chosen,
          )}</select>
        <span class="muted">Click a model to superpose it.</span></div>
      ${titles.map(table)}
      ${found.assessment.errors.map(({ file, message }) => html`<p class="error">${file}: ${message}</p>`)}`;
    },
    ({ assessment: found, assessed }) => [found, assessed],
  );
}

/** What is pointed at, with the bases around it. @param {HTMLElement} root @param {Viewing} viewing */
export function readout(root, { store, pointer }) {
  show(root, pointer, ({ pointed }) => {
    const { shown } = store.state;
    if (!shown || !pointed?.positions) return nothing;
    const [{ sequence, names }, { labels }, [at]] = [shown.view, shown.result, pointed.positions];
    const described = pointed.positions.map(
      (p) => `${sequence[p]} ${names[p]}, ${labels[p] < 0 ? "linker" : `domain ${labels[p] + 1}`}`,
    );
    return html`${described.join(" × ")}
      <code>${sequence.slice(Math.max(0, at - 8), at)}<mark>${sequence[at]}</mark>${sequence.slice(at + 1, at + 9)}</code>`;
  });
}
