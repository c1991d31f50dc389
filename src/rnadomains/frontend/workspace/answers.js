// Fetches what the work calls for, and keeps an answer only while it still does.

import { watchFor } from "../store.js";
import { offerFile } from "../views/common.js";
import { keepOrigin, originOf } from "./memory.js";
import { Refused, Replaced, Server } from "./server.js";
import { isSameBase, settingsKey } from "./workspace.js";

const TYPING = 250; // milliseconds in which a setting may still change
const FOLLOWING = ["silhouettes", "comparison", "scores", "assessment", "superposition"];

/** @param {Work} work */
const placeOf = ({ file, model, assembly }) => ({ file, model, assembly });
/** @param {Work} work */
const chainOf = (work) => ({
  ...placeOf(work),
  molecule: work.molecule,
  chain: work.chain.trim() || "longest",
  atom: work.atom.trim() || null,
});
/** @param {Work} [work] */
const structureOf = (work) => JSON.stringify([work?.checksum, work?.file, work?.chain]);
const isSame = (of, one, other) =>
  other && JSON.stringify([one.upload, of(one)]) === JSON.stringify([other.upload, of(other)]);

/** @param {Work} work */
function requestOf(work) {
  const { task, method, level, alternative, edits } = work;
  const given = Object.entries(work.parameters[settingsKey(work)] ?? {}).filter(([, value]) =>
    String(value).trim(),
  );
  return {
    ...chainOf(work),
    method: task === "motion" ? task : method,
    parameters: Object.fromEntries(given),
    level,
    alternative,
    edits,
  };
}

export class Answers {
  /** @type {Work | null} the work that the state's contents are of */
  #listed = null;
  /** @type {Map<string, Promise<string>>} by expired id, the upload that takes its place */
  #revivals = new Map();
  #waiting = 0;
  /** What the typed reference is for. */
  #scored = "";

  /** @param {Store<State>} store @param {import("./workspace.js").Workspace} workspace */
  constructor(store, workspace) {
    this.store = store;
    this.workspace = workspace;
    this.server = new Server(store);
    watchFor(
      store,
      ({ work }) => [work],
      ({ work }) => {
        clearTimeout(this.#waiting);
        const typing = document.activeElement?.matches(".settings input[type=text]");
        if (work)
          this.#waiting = setTimeout(
            () => this.#attempt(() => this.#follow(work)),
            typing ? TYPING : 0,
          );
      },
    );
    watchFor(
      store,
      ({ compared }) => [compared],
      () => this.#compare(),
    );
  }

  /** Any failure is shown, with a way to try again. @param {() => Promise<unknown>} action */
  async #attempt(action, about = "") {
    try {
      await action();
    } catch (error) {
      if (error instanceof Replaced) return;
      if (!(error instanceof Refused)) throw error;
      const edit = error.parameter?.match(/^edits\.(\d+)$/);
      if (edit) this.workspace.withdraw(Number(edit[1]));
      const retry = () => {
        this.store.set({ problem: null });
        this.#attempt(action, about);
      };
      const passing = !error.status || error.status >= 500 || error.status === 404;
      this.store.set({
        problem: {
          message: about + error.message,
          parameter: error.parameter,
          retry: passing ? retry : undefined,
        },
      });
    }
  }

  /** The error may have covered that of an edit which is still without its answer. */
  dismiss() {
    const { work, shown } = this.store.state;
    this.store.set({ problem: null });
    if (work && work !== shown?.work && isSameBase(shown?.work, work))
      this.#attempt(() => this.#follow(work));
  }

  /** @param {File[]} files @param {Record<string, string>} fields @returns {Promise<Contents>} */
  async #send(topic, files, fields) {
    const body = new FormData();
    for (const file of files) body.append("file", file);
    for (const [name, value] of Object.entries(fields)) body.append(name, value);
    return (await this.server.post(topic, "Reading", "uploads", body)).response;
  }

  /** With `adding`, the files join those that are loaded. @param {File[]} files */
  load(files, fields = {}, adding = false) {
    const { work, catalogue } = this.store.state;
    const name =
      files
        .map((file) => file.name)
        .join(", ")
        .slice(0, 80) || Object.values(fields)[0];
    this.#attempt(
      async () => {
        const earlier = adding && work ? await originOf(work.upload) : undefined;
        if (adding && !earlier)
          throw new Refused(
            "this browser no longer has the loaded files; choose them all together",
            400,
          );
        const origin = {
          files: [...(earlier?.files ?? []), ...files],
          fields: earlier?.fields ?? fields,
        };
        if (origin.files.reduce((sum, file) => sum + file.size, 0) > catalogue.upload_bytes) {
          throw new Refused(
            `that is more than ${catalogue.upload_bytes / 1e6} MB. Gzip it, or use the command line`,
            413,
          );
        }
        const contents = await this.#send("upload", origin.files, origin.fields);
        keepOrigin(contents.id, { ...origin, id: contents.id, used: Date.now() });
        this.workspace.open(contents, adding);
      },
      `Not loaded: ${name === "true" ? "the example" : name}. `,
    );
  }

  /** An expired upload is made again from the files that this browser kept. @param {Work} work */
  async #ask(work, topic, label, body, type = "json") {
    const origin = await originOf(work.upload);
    const id = origin?.id ?? work.upload;
    const post = (own) =>
      this.server.post(topic, label, `uploads/${encodeURIComponent(own)}/${topic}`, body, type);
    try {
      return await post(id);
    } catch (error) {
      if (!(error instanceof Refused) || error.status !== 404) throw error;
      if (!origin)
        throw new Refused(
          `the server no longer has ${work.name}. Load that file again: your settings and edits are kept`,
          400,
        );
      const revival =
        this.#revivals.get(id) ??
        this.#send("revival", origin.files, origin.fields).then((own) => own.id);
      this.#revivals.set(id, revival);
      const revived = await revival.finally(() => this.#revivals.delete(id));
      keepOrigin(work.upload, { ...origin, id: revived, used: Date.now() });
      return post(revived);
    }
  }

  /** @param {Work} work */
  async #follow(work) {
    const ask = async (topic, label, body) => {
      const stale = () => this.store.state.work !== work;
      const { response } = await this.#ask(work, topic, label, body).catch((error) =>
        Promise.reject(stale() ? new Replaced() : error),
      );
      if (stale()) throw new Replaced();
      return response;
    };
    const { shown } = this.store.state;
    for (const topic of ["contents", "result", "view"]) this.server.drop(topic);
    if (!isSame(placeOf, work, this.#listed)) {
      this.store.set({ contents: await ask("contents", "Reading", placeOf(work)) });
      this.#listed = work;
    }
    if (JSON.stringify(shown?.work) === JSON.stringify(work) && shown)
      return this.store.set({ shown: { ...shown, work } });
    const [answer, view] = await Promise.all([
      ask("result", "Splitting", requestOf(work)),
      isSame(chainOf, work, shown?.work) ? shown?.view : ask("view", "Drawing", chainOf(work)),
    ]);
    for (const topic of FOLLOWING) this.server.drop(topic);
    this.store.set({
      shown: { ...answer, view, work },
      silhouettes: null,
      assessment: null,
      overlay: null,
      comparison: null,
      scores: null,
    });
    this.workspace.settle(answer.result.ranges);
    if (answer.result.domains.length > 1) this.#about("silhouettes", "silhouettes", "Measuring");
    if (work.task === "assess") this.#about("assessment", "assessment", "Assessing");
    this.#compare();
    if (this.#scored === structureOf(work)) this.score();
  }

  /** Ask about the result on view, and keep the answer under `key`. */
  #about(key, topic, label, more = {}) {
    const { shown } = this.store.state;
    const work = shown?.work;
    if (!work) return;
    this.#attempt(async () => {
      const { response } = await this.#ask(work, topic, label, { ...requestOf(work), ...more });
      if (this.store.state.shown?.result === shown.result) this.store.set({ [key]: response });
    });
  }

  #compare() {
    const { compared } = this.store.state;
    this.server.drop("comparison");
    if (compared.length)
      this.#about("comparison", "comparison", "Comparing", { methods: compared });
  }

  score() {
    const reference = this.store.state.drafts.reference?.trim();
    this.#scored = structureOf(this.store.state.shown?.work);
    if (reference) this.#about("scores", "scores", "Scoring", { reference });
  }

  superpose(table, index) {
    const model = this.store.state.assessment?.assessment.models[index];
    const other = model?.file.replace(/ #\d+$/, "");
    this.#about("overlay", "superposition", "Superposing", {
      other,
      other_model: model?.model,
      domain: table || null,
    });
  }

  download(options) {
    const work = this.store.state.shown?.work;
    if (!work) return;
    this.#attempt(async () => {
      const request = await this.#ask(
        work,
        "download",
        "Preparing the download",
        { ...requestOf(work), ...options },
        "blob",
      );
      offerFile(
        request.response,
        request.getResponseHeader("Content-Disposition")?.match(/filename="(.*)"/)?.[1],
      );
    });
  }
}
