// What can be done with the result on view: correct, download, compare, score.

import { html, nothing } from "../lit.js";
import { show, watchFor } from "../store.js";
import { choiceRow, copyable, optionsOf } from "../views/common.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */

/** What is typed or picked but not yet applied. It is in the state, so that nothing resets it.
 * @param {Store<State>} store */
function draftsOf(store) {
  const put = (changes) => store.set({ drafts: { ...store.state.drafts, ...changes } });
  const get = (name) => store.state.drafts[name] ?? "";
  const changed =
    (name) =>
    ({ target }) =>
      put({ [name]: target.value });
  return {
    put,
    get,
    text: (
      name,
      label,
      placeholder,
      otherwise = "",
    ) => html`<input id=${name} aria-label=${label} placeholder=${placeholder}
      .value=${store.state.drafts[name] ?? otherwise} required autocomplete="off" spellcheck="false" @input=${changed(name)}>`,
    /** @param {[unknown, string][]} options @param {unknown} [chosen] */
    pick: (name, label, options, chosen = undefined) =>
      html`<select id=${name} aria-label=${label} @change=${changed(name)}>${optionsOf(options, chosen ?? get(name))}</select>`,
  };
}

/** The first of these positions that has a boundary; else it was dragged, and is the nearest.
 * @param {Boundary[]} boundaries @param {string} positions */
function chosenBoundary(boundaries, positions) {
  const wanted = positions.split(" ").map(Number);
  const gap = ({ position }) => Math.abs(position - wanted[0]);
  const exact = wanted.flatMap((at) => boundaries.filter(({ position }) => position === at));
  return exact[0] ?? boundaries.toSorted((one, other) => gap(one) - gap(other))[0];
}

const submitted = (action) => (event) => {
  event.preventDefault();
  action(event.target.elements);
};

/** @param {HTMLElement} root @param {Store<State>} store @param {Workspace} workspace */
export function editing(root, store, workspace) {
  const { put, get, text, pick } = draftsOf(store);
  // Typed ranges stay until another result is on view.
  watchFor(
    store,
    ({ shown }) => [shown?.result.ranges],
    () => put({ ranges: undefined }),
  );
  show(
    root,
    store,
    ({ shown }) => {
      if (!shown) return nothing;
      const { boundaries, domains, ranges } = shown.result;
      /** @type {[unknown, string][]} */
      const numbers = [
        ["", "…"],
        ...domains.map(({ number }) => /** @type {[number, string]} */ ([number, String(number)])),
      ];
      const boundary = chosenBoundary(boundaries, get("boundary"));
      const move = () => {
        const to = shown.view.names.indexOf(get("to").trim());
        if (to < 0) store.set({ problem: { message: `There is no residue ${get("to")}.` } });
        else {
          put({ boundary: `${to} ${boundary.position}` });
          workspace.move(boundary, () => to);
        }
      };
      const merge = () => {
        const [one, other] = ["one", "other"].map(
          (name) => domains[Number(get(name)) - 1].pieces[0].start,
        );
        // The numbers now mean other domains, so a second click must not use them.
        put({ one: "", other: "" });
        workspace.edit({ action: "join", one, other });
      };
      const split = () => {
        workspace.edit({ action: "split", start: get("at").trim() });
        put({ at: "" });
      };
      return html`<div class="editing">
      <form @submit=${submitted(move)}>${pick(
        "boundary",
        "Boundary",
        boundaries.map(({ before, after, position }) => [position, `${before}|${after}`]),
        boundary?.position,
      )}
        ${text("to", "Residue that it is to lie before", "to before")}<button ?disabled=${!boundaries.length}>Move</button></form>
      <form @submit=${submitted(merge)}>${pick("one", "Domain", numbers)}+${pick("other", "Other domain", numbers)}
        <button ?disabled=${!domains[Number(get("one")) - 1] || !domains[Number(get("other")) - 1]}>Merge</button></form>
      <form @submit=${submitted(split)}>${text("at", "Residue that begins a new domain", "at residue")}<button>Split</button></form>
      <form class="retype" @submit=${submitted((fields) => workspace.edit({ action: "ranges", ranges: fields.ranges.value }))}>
        <input id="ranges" aria-label="Ranges" .value=${store.state.drafts.ranges ?? ranges} required autocomplete="off" spellcheck="false"
          @input=${({ target }) => put({ ranges: target.value })}><button>Apply</button></form></div>`;
    },
    ({ shown, drafts }) => [shown, drafts],
  );
}

/** @param {HTMLElement} root @param {Store<State>} store @param {Workspace} workspace
 * @param {import("./answers.js").Answers} answers */
export function tools(root, store, workspace, answers) {
  const { text } = draftsOf(store);
  const download =
    (assessment) =>
    ({ domain_format, figures, report, ligands }) =>
      answers.download({
        domain_format: domain_format.value,
        figures: figures.value || null,
        report: report.checked,
        ligands: ligands.checked,
        assessment,
      });
  const toggle =
    (name) =>
    ({ target }) =>
      store.set({
        compared: [
          ...store.state.compared.filter((own) => own !== name),
          ...(target.checked ? [name] : []),
        ],
        comparison: null,
      });
  const adopt = (method) => () => {
    const { work } = store.state;
    if (work)
      workspace.change({
        method,
        task: work.task === "motion" ? "split" : work.task,
        parameters: { ...work.parameters, [`${method} ${work.molecule}`]: {} },
      });
  };
  show(
    root,
    store,
    ({ shown, catalogue, compared, comparison, scores, assessment }) =>
      shown &&
      html`
    <section class="card"><h2>Download</h2>
      <p class="muted">What you see: each domain's structure, sequence and picture, scripts for PyMOL, ChimeraX and Mol*, JSON and TSV.</p>
      <form class="line wrap" @submit=${submitted(download(false))}>
        <select name="domain_format" aria-label="Format of the domain files">${optionsOf(
          [
            ["cif", "mmCIF"],
            ["pdb", "PDB"],
          ],
          "cif",
        )}</select>
        <select name="figures" aria-label="Figures">${optionsOf(
          [
            ["", "No figures"],
            ["svg", "SVG figures"],
            ["png", "PNG figures"],
            ["pdf", "PDF figures"],
          ],
          "",
        )}</select>
        <label class="inline"><input name="ligands" type="checkbox"> Ligands</label>
        <label class="inline"><input name="report" type="checkbox"> Report</label>
        <button class="primary">Download zip</button>
        ${assessment ? html`<button type="button" @click=${({ target }) => download(true)(target.form.elements)}>Download the assessment</button>` : nothing}</form>
      ${copyable(assessment?.command ?? shown.command, "command")}</section>
    <section class="card"><h2>Score against a reference</h2>
      <form class="line" @submit=${submitted(() => answers.score())}>
        ${text("reference", "Reference", "Ranges such as 1-50+90-120;51-89, or a result JSON")}<button>Score</button></form>
      <dl class="scores" aria-live="polite">${Object.entries(scores ?? {}).map(
        ([name, value]) => html`
        <div><dt class="muted">${{ iou: "IoU", count: "Domain count" }[name] ?? name.toUpperCase()}</dt>
          <dd>${name === "count" ? (value ? "right" : "wrong") : value.toFixed(3)}</dd></div>`,
      )}</dl></section>
    <section class="card both"><h2>Compare methods</h2>
      <div class="line wrap">${catalogue.methods.map(
        ({ name }) => html`<label class="inline">
        <input type="checkbox" .checked=${compared.includes(name)} @change=${toggle(name)}> ${name}</label>`,
      )}</div>
      ${comparison?.rows
        .slice(1)
        .map(({ method, labels }, index) =>
          choiceRow(
            shown,
            { name: method, labels, note: `IoU ${comparison.agreement[0][index + 1].toFixed(2)}` },
            false,
            adopt(method),
          ),
        )}
      <p class="muted">Each has its defaults, and its overlap with what is on view. A click takes it.</p></section>`,
    ({ shown, compared, comparison, scores, assessment, drafts }) => [
      shown,
      compared,
      comparison,
      scores,
      assessment,
      drafts,
    ],
  );
}
