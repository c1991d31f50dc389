// The report: the app's views, on results that are stored in the page.

import { html, nothing } from "./lit.js";
import { createStore, EMPTY_SCENE, frame, show } from "./store.js";
import { boxes, optionsOf } from "./views/common.js";
import { results } from "./views/results.js";
import { domainTables, heading, readout } from "./views/tables.js";

/** @type {{entries: {view: ChainView, shown: Record<string, Presentation>, first: string}[],
 *   failures: string[], assessment?: Assessment, overlays?: Record<string, Overlay>}} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const store = createStore({ ...EMPTY_SCENE, assessment: data.assessment ?? null, entry: 0 });

function open(entry, key = data.entries[entry].first) {
  const { view, shown } = data.entries[entry];
  store.set({ entry, shown: { ...shown[key], view }, silhouettes: shown[key].result });
}

/** @type {Viewing} */
const viewing = {
  store,
  pointer: createStore({ pointed: /** @type {Pointed} */ (null) }),
  choose: (level, alternative) => open(store.state.entry, `${level} ${alternative}`),
  superpose: (table, model) => store.set({ overlay: data.overlays?.[`${table} ${model}`] }),
  canSuperpose: (table, model) => Boolean(data.overlays?.[`${table} ${model}`]),
};

const parts = frame(
  /** @type {HTMLElement} */ (document.getElementById("root")),
  html`
  <header class="bar"><span class="brand">rnadomains</span><span data-part="entry"></span>
    <output class="readout" data-part="readout"></output></header>
  <main class="report">
    ${data.failures.map((failure) => html`<p class="card error">Not split: ${failure}</p>`)}
    <div class="stack" data-part="results"></div><div class="stack" data-part="rest"></div></main>`,
);
const firsts = data.entries.map(({ shown, first }) => shown[first]);

results(parts.results, viewing);
readout(parts.readout, viewing);
show(parts.entry, store, ({ entry }) =>
  firsts.length < 2
    ? nothing
    : html`
  <select aria-label="Chain" autocomplete="off" @change=${({ target }) => open(Number(target.value))}>
    ${optionsOf(
      firsts.map(({ subject }, index) => [index, subject]),
      entry,
    )}</select>`,
);
show(
  parts.rest,
  store,
  ({ entry }) => {
    const { method, parameters } = firsts[entry].result;
    const given = Object.entries(parameters).filter(([, value]) => value !== null);
    return html`
    ${given.length ? html`<p class="muted">Parameters of ${method}: ${given.map((pair) => pair.join(" ")).join(", ")}.</p>` : nothing}
    ${firsts
      .filter((_, index) => index !== entry)
      .map(
        (other) => html`
      <section class="card printed"><div class="card-head">${heading(other)}</div>
        <div class="strip">${boxes(other, other.result.labels)}</div>${domainTables(other)}</section>`,
      )}`;
  },
  ({ entry }) => [entry],
);
open(0);
viewing.superpose(0, data.assessment?.order[0][0] ?? 0);
