// The domains along the sequence, with a handle on each boundary, above the levels.

import { html, nothing } from "../lit.js";
import { show } from "../store.js";
import { boxes, choiceRow, clamp, colourOf, INK, percent, runsOf, ticksOf } from "./common.js";
import { saveSlide } from "./slide.js";

const MOST_HANDLES = 60;
const LEAST_DRAG = 4; // pixels

/** @param {HTMLElement} root @param {Viewing} viewing */
export function strips(root, viewing) {
  const { store, pointer } = viewing;
  show(
    root,
    store,
    ({ shown }) => (shown ? template(shown, viewing) : nothing),
    ({ shown }) => [shown],
  );
  pointer.watch(({ pointed }) => {
    const [position, length] = [pointed?.positions?.[0], store.state.shown?.result.labels.length];
    root.style.setProperty(
      "--pointed",
      position === undefined ? "-100vw" : percent(position + 0.5, length),
    );
    for (const run of root.querySelectorAll(".main .run")) {
      run.classList.toggle(
        "dim",
        pointed?.label !== undefined && run.getAttribute("data-label") !== String(pointed.label),
      );
    }
  });
}

/** @param {Shown} shown @param {Viewing} viewing */
function template(shown, viewing) {
  const { labels, boundaries, level, alternative, edited } = shown.result;
  const count = labels.length;
  const point = (event) =>
    viewing.pointer.set({
      pointed: {
        positions: [Math.min(count - 1, Math.floor(along(event, event.currentTarget) * count))],
      },
    });
  const doubts = boundaries.map(({ position, uncertainty }) => {
    if (!uncertainty) return nothing;
    const [low, high] = [
      Math.max(0, position - uncertainty),
      Math.min(count, position + uncertainty),
    ];
    return html`<span class="doubt" style="left:${percent(low, count)};width:${percent(high - low, count)}"></span>`;
  });
  const movable = viewing.move && boundaries.length <= MOST_HANDLES;
  return html`
    <div class="row">
      <b>On view</b>
      <div class="main">
        <div class="strip" @pointermove=${point} @pointerdown=${point}
          @pointerleave=${(event) => event.pointerType === "mouse" && viewing.pointer.set({ pointed: null })}>
          ${boxes(shown, labels, true)}${doubts}<span class="cursor"></span>
          ${movable ? boundaries.map((_, index) => handle(shown, index, viewing)) : nothing}
        </div>
        <div class="ticks">${ticksOf(count, 6).map((at) => html`<span style="--at:${percent(at, Math.max(1, count - 1))}">${shown.view.names[at]}</span>`)}</div>
      </div>
      <span class="tools"><button type="button" aria-label="Save the strips" @click=${() => saveSlide(shown, "strips", (...at) => draw(shown, ...at))}>Save</button></span>
    </div>
    ${
      shown.levels.length > 1
        ? shown.levels.map((choice, index) =>
            choiceRow(shown, choice, level === index + 1 && !alternative && !edited, () =>
              viewing.choose(index + 1, 0),
            ),
          )
        : nothing
    }`;
}

function along({ clientX }, bar) {
  const box = bar.getBoundingClientRect();
  return clamp((clientX - box.left) / box.width, 0, 1);
}

/** A handle rests where the result has its boundary. A drag only shifts it for the while.
 * @param {Shown} shown @param {number} index @param {Viewing} viewing */
function handle({ result: { boundaries }, view: { names } }, index, { move, pointer }) {
  const boundary = boundaries[index];
  const [low, high] = [
    boundaries[index - 1]?.position ?? 0,
    (boundaries[index + 1]?.position ?? names.length) - 1,
  ];
  const grab = ({ currentTarget: node, pointerId, clientX: grabbed }) => {
    const unit = node.parentElement.clientWidth / names.length;
    const placed = ({ clientX }) =>
      Math.abs(clientX - grabbed) < LEAST_DRAG
        ? boundary.position
        : clamp(boundary.position + Math.round((clientX - grabbed) / unit), low, high);
    node.setPointerCapture(pointerId);
    node.onpointermove = (event) =>
      node.style.setProperty("translate", `${(placed(event) - boundary.position) * unit}px`);
    node.onpointerup = (event) =>
      placed(event) !== boundary.position && move?.(boundary, () => placed(event));
    node.onlostpointercapture = () => {
      node.onpointermove = node.onpointerup = null;
      node.style.removeProperty("translate");
    };
  };
  const press = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    move?.(boundary, (now) => {
      const position = clamp(now + step * (event.shiftKey ? 10 : 1), low, high);
      pointer.set({ pointed: { positions: [position] } });
      return position;
    });
  };
  return html`<span class="handle" role="slider" tabindex="0" title="Drag, or use the arrow keys"
    aria-label="Boundary ${index + 1}" aria-valuemin=${low} aria-valuemax=${high}
    aria-valuenow=${boundary.position} aria-valuetext="before residue ${boundary.after}"
    style="left:${percent(boundary.position, names.length)}" @pointerdown=${grab} @keydown=${press}></span>`;
}

/** @param {Shown} shown @param {CanvasRenderingContext2D} pen */
function draw(shown, pen, width, height) {
  const rows = [
    { name: "Domains", labels: shown.result.labels },
    ...(shown.levels.length > 1 ? shown.levels : []),
  ];
  const [left, top, unit] = [
    70,
    (height - 60 * rows.length) / 2,
    (width - 90) / shown.result.labels.length,
  ];
  rows.forEach(({ name, labels }, row) => {
    pen.fillStyle = INK;
    pen.fillText(name, 0, top + 60 * row + 20);
    for (const { label, start, stop } of runsOf(labels)) {
      pen.fillStyle = colourOf(shown, label);
      pen.fillRect(
        left + start * unit,
        top + 60 * row + (label < 0 ? 15 : 0),
        (stop - start) * unit,
        label < 0 ? 10 : 40,
      );
    }
  });
  Object.assign(pen, { fillStyle: INK, textAlign: "center" });
  for (const at of ticksOf(shown.view.names.length, 8))
    pen.fillText(shown.view.names[at], left + (at + 0.5) * unit, top + 60 * rows.length);
}
