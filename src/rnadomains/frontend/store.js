// One state, and the views that render it.

import { render } from "./lit.js";

/** @template T @param {T} state @returns {Store<T>} */
export function createStore(state) {
  /** @type {((state: T) => void)[]} */
  const listeners = [];
  return {
    get state() {
      return state;
    },
    set(changes) {
      state = { ...state, ...changes };
      for (const listener of listeners) listener(state);
    },
    watch(listener) {
      listeners.push(listener);
      listener(state);
    },
  };
}

/** Call `listener` when one of the values that `pick` takes from the state has changed.
 * @template T @param {Store<T>} store @param {(state: T) => unknown[]} pick
 * @param {(state: T) => void} listener */
export function watchFor(store, pick, listener) {
  /** @type {unknown[] | undefined} */
  let before;
  store.watch((state) => {
    const now = pick(state);
    if (before && now.every((value, index) => value === before?.[index])) return;
    before = now;
    listener(state);
  });
}

/** @template T @param {HTMLElement} root @param {Store<T>} store
 * @param {(state: T) => unknown} template @param {(state: T) => unknown[]} [pick] */
export function show(root, store, template, pick = (state) => [state]) {
  watchFor(store, pick, (state) => render(template(state), root));
}

/** Lay out `template` once, and give its elements by their data-part.
 * @param {HTMLElement} root @returns {Record<string, HTMLElement>} */
export function frame(root, template) {
  render(template, root);
  const parts = /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-part]"));
  return Object.fromEntries([...parts].map((part) => [part.dataset.part, part]));
}

/** @type {Scene} */
export const EMPTY_SCENE = {
  shown: null,
  silhouettes: null,
  assessment: null,
  overlay: null,
  sequence: 1,
  assessed: 0,
};
