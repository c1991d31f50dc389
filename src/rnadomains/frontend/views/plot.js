// What the flat pictures share: a canvas that follows the result and the pointer, and saves.

import { html, nothing } from "../lit.js";
import { frame, watchFor } from "../store.js";
import { INK, MUTED } from "./common.js";
import { saveSlide } from "./slide.js";

/**
 * @typedef {{shown: Shown, silhouettes: Silhouettes | null, zoom: number, centre: number[]}} Subject
 * @typedef {object} Drawn
 * @property {(x: number, y: number) => number[] | undefined} find the residues at a place
 * @property {(pen: CanvasRenderingContext2D, positions: number[]) => void} mark
 * @typedef {object} Picture
 * @property {string} title
 * @property {string} name
 * @property {string} note
 * @property {boolean} [zooms]
 * @property {(pen: CanvasRenderingContext2D, width: number, height: number, subject: Subject) => Drawn | void} draw
 */

/** @param {HTMLElement} root @param {Viewing} viewing @param {Picture} picture */
export function plot(root, { store, pointer }, picture) {
  const lens = { zoom: 1, centre: [0, 0] };
  const subject = () =>
    store.state.shown && {
      ...lens,
      shown: store.state.shown,
      silhouettes: store.state.silhouettes,
    };
  const save = () => {
    const own = subject();
    if (own)
      saveSlide(own.shown, picture.name, (pen, width, height) =>
        picture.draw(pen, width, height, { ...own, zoom: 1, centre: [0, 0] }),
      );
  };
  const zoomBy = (factor) => () => {
    lens.zoom = Math.max(1, Math.min(32, lens.zoom * factor));
    if (lens.zoom === 1) lens.centre = [0, 0];
    redraw();
  };
  const parts = frame(
    root,
    html`
    <div class="card-head"><h2>${picture.title}</h2><span class="tools">
      ${
        picture.zooms
          ? html`<button type="button" aria-label="Zoom in" @click=${zoomBy(2)}>+</button>
        <button type="button" aria-label="Zoom out" @click=${zoomBy(0.5)}>−</button>${fullScreen(root)}`
          : nothing
      }
      <button type="button" aria-label="Save ${picture.name}" @click=${save}>Save</button></span></div>
    <div class="canvas"><canvas data-part="canvas" role="img" aria-label=${picture.title}></canvas></div>
    <p class="muted">${picture.note}</p>`,
  );
  const canvas = /** @type {HTMLCanvasElement} */ (parts.canvas);
  const base = document.createElement("canvas");
  /** @type {Drawn | void} */
  let drawn;

  function redraw() {
    const [own, width, height] = [subject(), canvas.clientWidth, canvas.clientHeight];
    if (!own || !width || !height) return;
    canvas.width = base.width = Math.round(width * devicePixelRatio);
    canvas.height = base.height = Math.round(height * devicePixelRatio);
    canvas.style.touchAction = lens.zoom > 1 ? "none" : "";
    drawn = picture.draw(penOf(base), width, height, own);
    paint(null);
  }

  /** @param {Pointed} pointed */
  function paint(pointed) {
    if (!base.width || !canvas.clientWidth) return;
    const pen = penOf(canvas);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(base, 0, 0, canvas.clientWidth, canvas.clientHeight);
    if (pointed?.positions && drawn) drawn.mark(pen, pointed.positions);
  }

  canvas.onpointerdown = canvas.onpointermove = (event) => {
    if (event.type === "pointermove" && event.buttons && lens.zoom > 1) {
      lens.centre = [
        lens.centre[0] - event.movementX / lens.zoom,
        lens.centre[1] - event.movementY / lens.zoom,
      ];
      return redraw();
    }
    const positions = drawn?.find(event.offsetX, event.offsetY);
    pointer.set({ pointed: positions ? { positions } : null });
  };
  canvas.onpointerleave = (event) =>
    event.pointerType === "mouse" && pointer.set({ pointed: null });
  watchFor(
    store,
    ({ shown }) => [shown?.view],
    () => Object.assign(lens, { zoom: 1, centre: [0, 0] }),
  );
  watchFor(
    store,
    ({ shown, silhouettes }) => [shown, picture.name === "silhouette" && silhouettes],
    redraw,
  );
  pointer.watch(({ pointed }) => paint(pointed));
  new ResizeObserver(redraw).observe(canvas);
}

/** @param {HTMLElement} card */
export const fullScreen = (card) => html`<button type="button" aria-label="Full screen"
  @click=${() => (document.fullscreenElement ? document.exitFullscreen() : card.requestFullscreen())}>⤢</button>`;

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return pen;
}

/** @param {CanvasRenderingContext2D} pen */
export function write(pen, words, x, y, textAlign = "center", size = 11, fillStyle = MUTED) {
  Object.assign(pen, {
    font: `${size}px system-ui, sans-serif`,
    fillStyle,
    textAlign,
    textBaseline: "middle",
  });
  pen.fillText(words, x, y);
}

/** From a plane's coordinates to the canvas, so that all of `points` is in view.
 * @param {number[][]} points @param {number} width @param {number} height
 * @param {Subject} subject */
export function fitting(points, width, height, { zoom, centre }, largest) {
  const spans = [0, 1].map((axis) =>
    points.reduce(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
      [Infinity, -Infinity],
    ),
  );
  const room = [width - 44, height - 24];
  const scale =
    zoom * Math.min(largest, ...spans.map(([low, high], axis) => room[axis] / (high - low)));
  const place = (point) =>
    spans.map(
      ([low, high], axis) =>
        [width, height][axis] / 2 + scale * (point[axis] - (low + high) / 2) - zoom * centre[axis],
    );
  return { scale, place };
}

/** For a picture that has a point for each residue. @param {number[][]} points @returns {Drawn} */
export const atPoints = (points) => ({
  find(x, y) {
    const gaps = points.map((point) => Math.hypot(point[0] - x, point[1] - y));
    const nearest = gaps.reduce((best, gap, index) => (gap < gaps[best] ? index : best), 0);
    return gaps[nearest] < 16 ? [nearest] : undefined;
  },
  mark(pen, positions) {
    Object.assign(pen, { lineWidth: 2, strokeStyle: INK });
    for (const [x, y] of positions.map((position) => points[position])) {
      pen.beginPath();
      pen.arc(x, y, 8, 0, 2 * Math.PI);
      pen.stroke();
    }
  },
});
