// The side panel: the files, what to do with them, and the method's parameters.

import { html, nothing } from "../lit.js";
import { show } from "../store.js";
import { optionsOf } from "../views/common.js";
import { settingsKey } from "./workspace.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */

const TASKS = { split: "Split", assess: "Assess", motion: "Motion" };
const ABOUT = {
  assess: "Scores the other files as models of this one, on the domains that you see.",
  motion: "Finds the rigid parts in every model, copy, file and trajectory that is loaded.",
};
const WHOLE = { kind: "int", unit: "", words: [], allowed: "a whole number", shared: false };
/** @type {Parameter[]} */
const OF_MOTION = [
  {
    ...WHOLE,
    name: "domains",
    default: null,
    protein: null,
    help: "The number of parts. Unless given, as many as move.",
  },
  {
    ...WHOLE,
    name: "stride",
    default: 1,
    protein: 1,
    help: "Take every Nth conformation. Higher is quicker.",
  },
];

/** @param {HTMLElement} root @param {Store<State>} store @param {import("./answers.js").Answers} answers */
export function files(root, store, answers) {
  const chosen =
    (adding) =>
    ({ target }) => {
      if (target.files.length) answers.load([...target.files], {}, adding);
      target.value = "";
    };
  const fetchEntry = (event) => {
    event.preventDefault();
    answers.load([], { pdb_id: event.target.elements.entry.value });
  };
  show(
    root,
    store,
    ({ work, contents }) => html`
    <label class="drop"><b>${work?.name ?? "Drop structure files here"}</b>
      <span class="muted">${work ? "Drop or choose other files" : "or click to choose them"}</span>
      <span class="muted intro">PDB, mmCIF, BinaryCIF or .gro. A model may bring its PAE, a reference its models, and a structure its trajectory.</span>
      <input id="file" type="file" multiple @change=${chosen(false)}></label>
    ${
      work
        ? html`<label class="add"><span class="link">Add models, PAE or a trajectory</span>
      <input id="more" type="file" multiple @change=${chosen(true)}></label>`
        : nothing
    }
    ${work && contents?.extras.length ? html`<p class="muted">With ${contents.extras.join(", ")}</p>` : nothing}
    <form class="line" @submit=${fetchEntry}>
      <input name="entry" aria-label="PDB id" placeholder="PDB id" autocomplete="off" spellcheck="false" required>
      <button>Fetch</button>
      <button type="button" @click=${() => answers.load([], { example: "true" })}>Example</button></form>
    <button type="button" class="narrow" @click=${() => root.nextElementSibling?.scrollIntoView()}>Task, chain and method ↓</button>`,
    ({ work, contents }) => [work?.name, contents],
  );
}

/** @param {HTMLElement} root @param {Store<State>} store @param {Workspace} workspace */
export function settings(root, store, workspace) {
  show(
    root,
    store,
    ({ work, contents, catalogue, problem }) => {
      root.hidden = !work;
      if (!work) return nothing;
      const method = catalogue.methods.find(({ name }) => name === work.method);
      const parameters = work.task === "motion" ? OF_MOTION : (method?.parameters ?? []);
      const fields = (shared) =>
        parameters
          .filter((own) => own.shared === shared)
          .map((own) => field(own, work, problem, workspace));
      const methods = catalogue.methods.map(
        ({ name }) =>
          /** @type {[string, string]} */ ([
            name,
            name === catalogue.default ? `${name} (default)` : name,
          ]),
      );
      const typed = (name, title, value, placeholder) => html`<label class="field">${title}
      <input type="text" id=${`typed-${name}`} .value=${value} placeholder=${placeholder} autocomplete="off" spellcheck="false"
        @input=${({ target }) => workspace.change({ [name]: target.value }, name)}></label>`;
      return html`
      <div class="tabs">${Object.entries(TASKS).map(
        ([task, title]) => html`
        <button type="button" aria-pressed=${task === work.task} @click=${() => workspace.setTask(task)}>${title}</button>`,
      )}</div>
      ${ABOUT[work.task] ? html`<p class="muted">${ABOUT[work.task]}</p>` : nothing}
      <div class="fields">${contents ? selection(work, contents, workspace) : nothing}
        ${work.task === "motion" ? nothing : choice("method", "Method", methods, work.method, (name) => workspace.change({ method: name }))}</div>
      ${work.task === "motion" ? nothing : html`<p class="muted">${method?.summary} <a href="help#${work.method}" target="_blank">More</a></p>`}
      ${fields(false)}
      <details><summary>More settings</summary>
        ${typed("chain", "Chains as one", work.chain === "longest" ? "" : work.chain, "A+B")}
        ${typed("atom", "Atom for each residue", work.atom, "default")}${fields(true)}</details>
      <button type="button" @click=${() => workspace.reset()}>Reset to defaults</button>`;
    },
    ({ work, contents, problem }) => [work, contents, problem],
  );
}

/** @param {[unknown, string][]} options @param {(value: string) => void} onChange */
const choice = (id, title, options, chosen, onChange) => html`
  <label>${title}<select id=${id} autocomplete="off" @change=${({ target }) => onChange(target.value)}>${optionsOf(options, chosen)}</select></label>`;

/** @param {Work} work @param {Contents} contents @param {Workspace} workspace */
function selection(work, { files: names, models, assemblies, chains, paired }, workspace) {
  const own = chains[work.molecule] ?? [];
  const listed = work.molecule === "rna" ? [...own, ...paired] : own;
  const longest = own.reduce(
    (best, chain) => (chain.length > best.length ? chain : best),
    own[0],
  )?.name;
  const current = ["longest", ""].includes(work.chain) ? longest || "_" : work.chain;
  /** @type {[string, string][]} */
  const options = listed.map(({ name, length }) => [
    name || "_",
    `${name || "_"} (${length}${name.includes("+") ? ", paired" : ""})`,
  ]);
  if (!options.some(([name]) => name === current)) options.push([current, current]);
  const anew = { chain: "longest", atom: "" };
  /** @param {[unknown, string][]} offered @param {(value: string) => Partial<Work>} changes */
  const ifSeveral = (id, title, offered, chosen, changes) =>
    offered.length > 1
      ? choice(id, title, offered, chosen, (value) => workspace.change(changes(value)))
      : nothing;
  return html`
    ${ifSeveral(
      "structure",
      work.task === "assess" ? "Reference" : "File",
      names.map((name, index) => [index, name]),
      work.file,
      (file) => ({ ...anew, file: Number(file), name: names[file], model: null, assembly: null }),
    )}
    ${ifSeveral(
      "molecule",
      "Molecule",
      Object.keys(chains).map((kind) => [kind, kind === "rna" ? "RNA" : "Protein"]),
      work.molecule,
      (molecule) => ({ ...anew, molecule }),
    )}
    ${ifSeveral(
      "model",
      "Model",
      models.map((model) => [model, String(model)]),
      work.model ?? models[0],
      (model) => ({ model: Number(model) }),
    )}
    ${ifSeveral(
      "assembly",
      "Assembly",
      ["", ...assemblies].map((id) => [id, id || "as in the file"]),
      work.assembly ?? "",
      (assembly) => ({ ...anew, assembly: assembly || null }),
    )}
    ${choice("chain", "Chain", options, current, (chain) => workspace.change({ chain }))}
    ${"rna" in chains ? nothing : html`<p class="notice">This file has no RNA, so its protein is split.</p>`}`;
}

/** Numbers are typed as text and checked by the server, whose messages say what is allowed.
 * @param {Parameter} parameter @param {Work} work @param {Problem | null} problem @param {Workspace} workspace */
function field(parameter, work, problem, workspace) {
  const { name, kind, words, unit, help, allowed } = parameter;
  const usual = work.molecule === "protein" ? parameter.protein : parameter.default;
  const [value, id] = [
    work.parameters[settingsKey(work)]?.[name] ?? usual ?? "",
    `parameter-${name}`,
  ];
  const set = ({ target }) =>
    workspace.setParameter(name, kind === "bool" ? target.checked : target.value);
  const controls = {
    bool: () => html`<input id=${id} type="checkbox" .checked=${value} @change=${set}>`,
    str: () =>
      html`<select id=${id} @change=${set}>${optionsOf(
        words.map((word) => [word, word]),
        value,
      )}</select>`,
    number:
      () => html`<input id=${id} type="text" .value=${String(value)} placeholder=${usual ?? "none"} title="Takes ${allowed}"
      autocomplete="off" aria-invalid=${problem?.parameter === name} @input=${set}>`,
  };
  const title =
    name[0].toUpperCase() +
    name.slice(1).replaceAll("_", " ").replace("plddt", "pLDDT").replace("pae", "PAE");
  return html`<label class="field"><span>${title}${unit && html` <span class="muted">(${unit})</span>`}</span>
    ${(controls[kind] ?? controls.number)()}
    <span class="muted">${help.replaceAll("`", "")}${kind !== "str" && words.length ? ` Takes ${allowed}.` : ""}</span></label>`;
}
