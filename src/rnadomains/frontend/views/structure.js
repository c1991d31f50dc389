// The 3D view.

import { html } from "../lit.js";
import { frame, watchFor } from "../store.js";
import { colourOf, runsOf } from "./common.js";
import { Molecule } from "./molecule.js";
import { fullScreen } from "./plot.js";
import { PICTURE, saveSlide } from "./slide.js";

/** @param {Overlay} overlay */
const captionOf = ({ caption }) => `${caption}, over the pale chain.`;

/** @param {HTMLElement} root @param {Viewing} viewing */
export function structure(root, { store, pointer }) {
  /** @type {Molecule | undefined} */
  let molecule;
  /** @type {{view?: ChainView, overlay?: Overlay | null}} */
  let drawn = {};
  const parts = frame(
    root,
    html`
    <div class="card-head"><h2>3D</h2><span class="tools">
      <button type="button" @click=${() => drawn.view && molecule?.frame()}>Centre</button>${fullScreen(root)}
      <button type="button" aria-label="Save the 3D view" @click=${save}>Save</button></span></div>
    <div class="canvas"><div class="molecule" data-part="viewer"></div></div>
    <p class="muted" data-part="status" role="status">Loading the 3D view…</p>`,
  );
  const say = (message) => parts.status.replaceChildren(message);
  let hovered;
  const onHover = (position) => {
    hovered = position === undefined ? null : { positions: [position] };
    pointer.set({ pointed: hovered });
  };
  /** @type {Promise<unknown> | undefined} */
  let work;

  async function draw() {
    const { shown } = store.state;
    if (!shown?.view.structure) return say("This chain has no atoms to draw.");
    const overlay = store.state.overlay ?? shown.overlay;
    const colours = (labels) => labels.map((label) => colourOf(shown, label));
    const before = drawn;
    drawn = {};
    if (before.view !== shown.view)
      await molecule?.load(shown.view.structure, colours(shown.result.labels));
    if (before.view === shown.view || overlay)
      await molecule?.recolour(colours(shown.result.labels), overlay ? 0.35 : 1);
    if (before.view !== shown.view || before.overlay !== overlay)
      await molecule?.layOver(overlay?.structure, overlay && colours(overlay.labels));
    drawn = { view: shown.view, overlay };
    root.dataset.drawn = shown.result.ranges;
    say(overlay ? captionOf(overlay) : "Drag to turn, and scroll to zoom.");
  }

  async function save() {
    const { shown } = store.state;
    const image = await molecule?.picture(
      PICTURE.width * PICTURE.zoom,
      PICTURE.height * PICTURE.zoom,
    );
    if (shown && image)
      saveSlide(shown, "3d", (pen, width, height) => {
        pen.drawImage(image, 0, 0, width, height);
        if (drawn.overlay) pen.fillText(captionOf(drawn.overlay), 0, height - 6, width);
      });
  }

  watchFor(
    store,
    ({ shown, overlay }) => [shown, overlay],
    ({ shown, overlay }) => {
      if (!shown) return;
      work ??= Molecule.create(parts.viewer, onHover).then(
        (created) => {
          molecule = created;
          Object.assign(root, { molecule }); // for the console, and for tests
        },
        () => say("The 3D view needs WebGL, which this browser has turned off."),
      );
      // Only the latest state is drawn, and never two at once.
      const isLatest = () => store.state.shown === shown && store.state.overlay === overlay;
      work = work
        .then(() => (molecule && isLatest() ? draw() : undefined))
        .catch(() => say("This chain could not be drawn in 3D."));
    },
  );
  pointer.watch(({ pointed }) => {
    const labels = store.state.shown?.result.labels;
    if (!drawn.view || !labels || (pointed && pointed === hovered)) return;
    const points = pointed?.positions?.map((start) => ({ start, stop: start + 1 }));
    molecule?.highlight(points ?? runsOf(labels).filter((run) => run.label === pointed?.label));
  });
}
