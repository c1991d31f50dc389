// The app: one state, the workspace that changes it, and the views that render it.

import { html, nothing } from "./lit.js";
import { createStore, EMPTY_SCENE, frame, show } from "./store.js";
import { results } from "./views/results.js";
import { readout } from "./views/tables.js";
import { Answers } from "./workspace/answers.js";
import { files, settings } from "./workspace/settings.js";
import { editing, tools } from "./workspace/tools.js";
import { isSameBase, Workspace } from "./workspace/workspace.js";

const FRAME = html`
  <div class="top"><header class="bar"><span class="brand">rnadomains</span>
    <span class="line" data-part="history"></span><output class="readout" data-part="readout"></output>
    <nav><a href="help" target="_blank">Help</a><a href="api" target="_blank">API</a></nav></header>
    <div data-part="messages"></div></div>
  <div class="layout" data-part="layout">
    <aside>
      <div class="intro"><h1>Find the domains of an RNA structure</h1>
        <p class="muted">From the whole fold down to single arms, in your own residue numbering. Correct them, score models on them, and see which move.</p></div>
      <section class="card" aria-label="Files" data-part="files"></section>
      <section class="card settings" aria-label="Settings" data-part="settings"></section></aside>
    <main data-part="main"><div class="stack" data-part="results"></div><div class="pair" data-part="tools"></div></main>
  </div>`;

/** @param {HTMLElement} root @param {Catalogue} catalogue */
function start(root, catalogue) {
  /** @type {Store<State>} */
  const store = createStore(
    /** @type {State} */ ({
      ...EMPTY_SCENE,
      catalogue,
      work: null,
      past: [],
      future: [],
      contents: null,
      jobs: {},
      problem: null,
      notice: "",
      drafts: {},
      compared: [],
      comparison: null,
      scores: null,
    }),
  );
  const workspace = new Workspace(store);
  const answers = new Answers(store, workspace);
  /** @type {Viewing} */
  const viewing = {
    store,
    pointer: createStore({ pointed: /** @type {Pointed} */ (null) }),
    choose: (level, alternative) => workspace.change({ level, alternative }),
    superpose: (table, model) => answers.superpose(table, model),
    canSuperpose: () => true,
    move: (boundary, position) => workspace.move(boundary, position),
  };
  const parts = frame(root, FRAME);
  store.watch(({ work, shown }) => {
    parts.layout.classList.toggle("empty", !work);
    parts.main.hidden = !work || !shown;
    // Until the settings have their answer, what is on view can be read but not used.
    parts.main.inert = !isSameBase(shown?.work, work);
  });
  files(parts.files, store, answers);
  settings(parts.settings, store, workspace);
  editing(results(parts.results, viewing), store, workspace);
  tools(parts.tools, store, workspace, answers);
  readout(parts.readout, viewing);
  show(parts.history, store, (state) => historyButtons(state, workspace, answers));
  show(
    parts.messages,
    store,
    (state) => messages(state, workspace, answers),
    ({ problem, notice, work }) => [problem, notice, work],
  );
  listen(root, workspace, answers);
  workspace.resume();
  root.dataset.ready = "true";
}

/** @param {State} state @param {Workspace} workspace @param {Answers} answers */
function historyButtons({ past, future, jobs }, workspace, answers) {
  const [job] = Object.values(jobs);
  return html`
    <button type="button" title="Ctrl+Z" ?disabled=${!past.length} @click=${() => workspace.undo()}>Undo</button>
    <button type="button" title="Ctrl+Shift+Z" ?disabled=${!future.length} @click=${() => workspace.redo()}>Redo</button>
    ${
      job
        ? html`<span class="busy line" role="status"><progress value=${job.share ?? nothing}></progress><span>${job.label}…</span>
      <button type="button" @click=${() => answers.server.cancel()}>Cancel</button></span>`
        : nothing
    }`;
}

/** @param {State} state @param {Workspace} workspace @param {Answers} answers */
const messages = ({ problem, notice }, workspace, answers) => html`
  ${
    problem
      ? html`<p class="message error" role="alert"><span>${problem.message}</span>
    ${
      problem.retry
        ? html`<button type="button" @click=${problem.retry}>Try again</button>`
        : html`<button type="button" @click=${() => answers.dismiss()}>Dismiss</button>`
    }</p>`
      : nothing
  }
  ${notice && !problem ? html`<p class="message notice" role="status">${notice}</p>` : nothing}
  ${
    workspace.earlierEdits && !problem
      ? html`<p class="message notice">You corrected this structure before.
    <button type="button" @click=${() => workspace.restore()}>Restore those edits</button></p>`
      : nothing
  }`;

/** @param {HTMLElement} root @param {Workspace} workspace @param {Answers} answers */
function listen(root, workspace, answers) {
  window.addEventListener("popstate", () => workspace.resume());
  window.addEventListener("keydown", (event) => {
    const { target } = event;
    // A field that is being typed in has an undo of its own.
    const typing =
      target instanceof HTMLInputElement &&
      target.type === "text" &&
      target.value !== "" &&
      !target.matches(".settings *, .editing *");
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || typing) return;
    event.preventDefault();
    if (event.shiftKey) workspace.redo();
    else workspace.undo();
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    // Captured here, so that the viewer does not open a file that is dropped on it.
    window.addEventListener(
      type,
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        root.classList.toggle("dragging", type === "dragover");
        if (type === "drop") answers.load([...event.dataTransfer.files]);
      },
      true,
    );
  }
}

start(document.body, await (await fetch("api/methods")).json());
