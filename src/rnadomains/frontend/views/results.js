// All the views of one result. The app and the report differ only in where results come from.

import { html } from "../lit.js";
import { frame, show, watchFor } from "../store.js";
import { COMPONENTS, CONTACTS, SECONDARY, SILHOUETTE } from "./pictures.js";
import { plot } from "./plot.js";
import { strips } from "./strips.js";
import { structure } from "./structure.js";
import { assessment, domains, heading, sequences } from "./tables.js";

/** Gives the place for editing tools. @param {HTMLElement} root @param {Viewing} viewing */
export function results(root, viewing) {
  const parts = frame(
    root,
    html`
    <section class="card"><div class="card-head" data-part="heading"></div>
      <div class="strips" data-part="strips"></div><div data-part="editing"></div></section>
    <div class="pair viewers">
      <section class="card picture" data-part="structure"></section>
      <section class="card picture" data-part="secondary"></section></div>
    <section class="card" data-part="assessment"></section>
    <section class="card" data-part="domains"></section>
    <section class="card" data-part="sequences"></section>
    <div class="trio"><section class="card picture" data-part="contacts"></section>
      <section class="card picture" data-part="components"></section>
      <section class="card picture" data-part="silhouette"></section></div>`,
  );
  // A position means another residue in another chain.
  watchFor(
    viewing.store,
    ({ shown }) => [shown?.view],
    () => viewing.pointer.set({ pointed: null }),
  );
  show(parts.heading, viewing.store, ({ shown }) => shown && heading(shown));
  for (const [name, view] of Object.entries({ strips, structure, assessment, domains, sequences }))
    view(parts[name], viewing);
  for (const picture of [SECONDARY, CONTACTS, COMPONENTS, SILHOUETTE])
    plot(parts[picture.name], viewing, picture);
  return parts.editing;
}
