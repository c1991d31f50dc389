// The one owner of the user's work. Every change makes a new Work, which Undo can take back.

import { putInAddress, recalled, remember, workInAddress } from "./memory.js";

const HISTORY = 200;
const PLAIN = { level: 1, alternative: 0, edits: [] };
const SET_ASIDE = "Your edits are set aside. Undo brings them back.";

/** @param {Work} work */
export const settingsKey = ({ task, method, molecule }) =>
  task === "motion" ? task : `${method} ${molecule}`;

/** Whether two works differ in their edits at most. @param {Work} [one] @param {Work | null} [other] */
export const isSameBase = (one, other) =>
  JSON.stringify({ ...one, edits: 0 }) === JSON.stringify({ ...other, edits: 0 });

export class Workspace {
  /** What was last typed into, since a word is one step of Undo and not one for each letter. */
  #typing = "";

  /** @param {Store<State>} store */
  constructor(store) {
    this.store = store;
  }

  /** Take up the work that the address holds. */
  resume() {
    const [work, { work: left }] = [workInAddress(), this.store.state];
    const past = left ? [...this.store.state.past, left] : (recalled("session", "past") ?? []);
    this.store.set({
      work,
      past,
      future: left ? [] : (recalled("session", "future") ?? []),
      problem: null,
      notice: "",
    });
  }

  /** @param {Partial<State> & {work: Work}} changes */
  #keep(changes) {
    this.store.set(changes);
    const [{ work }, { past, future }] = [changes, this.store.state];
    putInAddress(work);
    for (const [key, value] of Object.entries({ work, past, future }))
      remember("session", key, value);
    if (work.edits.length) remember("local", `edited ${work.checksum}`, work);
  }

  /** @param {Work} work */
  #step(work, typing = "") {
    const { work: before, past } = this.store.state;
    if (JSON.stringify(work) === JSON.stringify(before)) return;
    const continued = typing !== "" && typing === this.#typing;
    this.#typing = typing;
    const notice =
      before?.edits.length && !work.edits.length
        ? SET_ASIDE
        : continued
          ? this.store.state.notice
          : "";
    this.#keep({
      work,
      past: before && !continued ? [...past, before].slice(-HISTORY) : past,
      future: [],
      problem: null,
      notice,
    });
  }

  /** Anything but an edit starts again from the method's answer. @param {Partial<Work>} changes */
  change(changes, typing = "") {
    const { work } = this.store.state;
    if (work) this.#step({ ...work, ...PLAIN, ...changes }, typing);
  }

  /** The domains on view stay. Motion has its own, so going there or back resumes the last seen. */
  setTask(task) {
    const { work, past } = this.store.state;
    if (!work) return;
    const next = { ...work, task };
    if (settingsKey(next) === settingsKey(work)) return this.#step(next);
    const base = (own) => ({
      ...own,
      ...PLAIN,
      task: 0,
      parameters: own.parameters[settingsKey(own)],
    });
    const { level, alternative, edits } =
      past.findLast(
        (own) => settingsKey(own) === settingsKey(next) && isSameBase(base(own), base(next)),
      ) ?? PLAIN;
    this.#step({ ...next, level, alternative, edits });
  }

  setParameter(name, value) {
    const { work } = this.store.state;
    if (!work) return;
    const key = settingsKey(work);
    this.change(
      { parameters: { ...work.parameters, [key]: { ...work.parameters[key], [name]: value } } },
      name,
    );
  }

  reset() {
    const { work } = this.store.state;
    if (!work) return;
    const chain = work.chain.includes("+") ? "longest" : work.chain;
    this.change({ atom: "", chain, parameters: { ...work.parameters, [settingsKey(work)]: {} } });
  }

  /** The method and its parameters carry over. So does all else, if the structure is the same.
   * @param {Contents} contents */
  open({ id, checksum, name, chains, files, extras }, adding = false) {
    const { work, catalogue } = this.store.state;
    const moving = extras.some((extra) => !/\.(json|np[yz])(\.\w+)?$/i.test(extra));
    const task = moving
      ? "motion"
      : files.length > 1 && work?.task !== "motion"
        ? "assess"
        : files.length > 1
          ? "motion"
          : "split";
    if (work?.checksum === checksum && (adding || !work.file)) {
      this.#step({ ...work, upload: id, name: adding ? work.name : name });
      return this.setTask(
        work.task === "split" && !(moving && work.edits.length) ? task : work.task,
      );
    }
    const molecule = "rna" in chains ? "rna" : "protein";
    const carried = {
      method: work?.method ?? catalogue.default,
      parameters: work?.parameters ?? {},
    };
    const place = { file: 0, model: null, assembly: null, molecule, chain: "longest", atom: "" };
    this.#step({ upload: id, checksum, name, task, ...place, ...carried, ...PLAIN });
  }

  /** The corrections last made to this structure, in any tab or on any day. @returns {Work | null} */
  get earlierEdits() {
    const { work, past } = this.store.state;
    if (
      !work ||
      work.edits.length ||
      past.some((own) => own.checksum === work.checksum && own.edits.length)
    )
      return null;
    const saved = recalled("local", `edited ${work.checksum}`);
    return saved && !saved.file ? { ...saved, upload: work.upload } : null;
  }

  restore() {
    const saved = this.earlierEdits;
    if (saved) this.#step(saved);
  }

  /** An edit joins the work at once, so none is lost while an answer is on its way. The first
   * also notes what it began from, so that the address outlives a change in the method.
   * @param {Edit} edit */
  edit(edit) {
    const { work, shown } = this.store.state;
    if (!work || !shown || !isSameBase(shown.work, work)) return;
    /** @type {Edit[]} */
    const start =
      !work.edits.length && !shown.result.edited
        ? [{ action: "ranges", ranges: shown.result.ranges }]
        : [];
    this.#step({ ...work, edits: [...start, ...work.edits, edit] });
  }

  /** A boundary on view may already have moved on. @param {Boundary} boundary
   * @param {(now: number) => number} position */
  move(boundary, position) {
    const { work, shown } = this.store.state;
    if (!work || !shown) return;
    const waiting = work.edits.filter((edit) => !shown.work?.edits.includes(edit));
    const start = waiting.reduce(
      (at, edit) => (edit.action === "move" && edit.start === at ? edit.to : at),
      boundary.after,
    );
    const to = shown.view.names[position(shown.view.names.indexOf(start))];
    if (to !== start) this.edit({ action: "move", start, to });
  }

  /** The server has refused this edit, so it never happened. The others stand. */
  withdraw(index) {
    const { work, past } = this.store.state;
    if (!work) return;
    const [refused, { shown }] = [work.edits[index], this.store.state];
    const edits = work.edits.filter((edit) => edit !== refused);
    const unchanged = edits.length === 1 && !shown?.work?.edits.length;
    const kept = { ...work, edits: unchanged ? [] : edits };
    const before = past.filter((own) => !own.edits.includes(refused));
    this.#keep({
      work: kept,
      past: JSON.stringify(before.at(-1)) === JSON.stringify(kept) ? before.slice(0, -1) : before,
    });
  }

  /** Once they are answered, any number of edits come down to the ranges that they gave. */
  settle(ranges) {
    const { work, shown } = this.store.state;
    if (!work || !shown || work.edits.length < 20) return;
    /** @type {Work} */
    const settled = { ...work, edits: [{ action: "ranges", ranges }] };
    this.#keep({ work: settled, shown: { ...shown, work: settled } });
  }

  undo() {
    const { work, past, future } = this.store.state;
    this.#travel(past.at(-1), past.slice(0, -1), work ? [...future, work] : future);
  }

  redo() {
    const { work, past, future } = this.store.state;
    this.#travel(future.at(-1), work ? [...past, work] : past, future.slice(0, -1));
  }

  #travel(work, past, future) {
    this.#typing = "";
    if (work) this.#keep({ work, past, future, problem: null, notice: "" });
  }
}
