// The labels along the sequence.
"use strict";

const percent = (position, count) => `${(100 * position) / count}%`;

function plainStrip(labels, colourOf, numbered = false) {
  const boxes = runsOf(labels).filter((run) => run.label > -2).map(({ label, start, stop }) => {
    const wide = numbered && label >= 0 && stop - start > labels.length / 40;
    return element("div", {
      className: label < 0 ? "run linker" : "run",
      attributes: { "data-label": label },
      style: { left: percent(start, labels.length), width: percent(stop - start, labels.length), background: colourOf(label) },
    }, wide ? String(label + 1) : "");
  });
  return element("div", { className: "strip" }, ...boxes);
}

class Strip {
  /** `onMove(from, to)` gets residue names; without it the boundaries have no handles. */
  constructor(onMove) {
    this.onMove = onMove;
    pointer.follow($("strip"), (x) => ({ positions: [Math.floor(x * this.scene.labels.length)] }));
    pointer.on((target) => this.point(target));
  }

  show(scene) {
    this.scene = scene;
    const { labels, view, record } = scene, count = labels.length;
    const focused = [...$("strip").querySelectorAll(".handle")].indexOf(document.activeElement);
    this.cursor = element("div", { className: "cursor", hidden: true });
    this.bar = plainStrip(labels, scene.colourOf, true);
    const doubts = record.boundaries.filter((b) => b.uncertainty).map(({ position, uncertainty }) => {
      const low = Math.max(0, position - uncertainty), high = Math.min(count, position + uncertainty);
      return element("div", { className: "doubt", style: { left: percent(low, count), width: percent(high - low, count) } });
    });
    const movable = this.onMove && record.boundaries.length <= 60;
    const handles = movable ? record.boundaries.map((_, index) => this.handle(index)) : [];
    this.bar.append(...doubts, this.cursor, ...handles);
    const ticks = [0, 1, 2, 3, 4, 5, 6, 7, 8].map((step) => element("span", {
      style: { left: percent(step, 8), transform: `translateX(${step ? (step < 8 ? -50 : -100) : 0}%)` },
    }, view.names[Math.round((step * (count - 1)) / 8)]));
    $("strip").replaceChildren(this.bar, element("div", { className: "ticks" }, ...ticks));
    handles[focused]?.focus();
    $("sequence").hidden = /^N+$/.test(view.sequence);
    $("sequence").replaceChildren(element("div", { className: "hint" }, "Point at a residue in any view to read the sequence around it."));
  }

  handle(index) {
    const { record: { boundaries }, view: { names } } = this.scene, count = names.length;
    const { position, after } = boundaries[index];
    const low = boundaries[index - 1]?.position ?? 0, high = (boundaries[index + 1]?.position ?? count) - 1;
    const node = element("div", {
      className: "handle", tabIndex: 0, title: "Drag, or use the arrow keys",
      attributes: { role: "slider", "aria-label": `Boundary ${index + 1}`, "aria-valuemin": low, "aria-valuemax": high },
    });
    let at = position;
    const place = (wanted) => {
      at = clamp(wanted, low, high);
      node.style.left = percent(at, count);
      node.setAttribute("aria-valuenow", at);
      node.setAttribute("aria-valuetext", `before residue ${names[at]}`);
    };
    const commit = () => at !== position && this.onMove(after, names[at]);
    node.onpointerdown = (event) => node.setPointerCapture(event.pointerId);
    node.onpointermove = (event) => {
      const box = this.bar.getBoundingClientRect();
      if (node.hasPointerCapture(event.pointerId)) place(Math.round(((event.clientX - box.left) / box.width) * count));
    };
    node.onpointerup = commit;
    node.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      place(at + step * (event.shiftKey ? 10 : 1));
      pointer.set({ positions: [at] });
      clearTimeout(this.typing);
      this.typing = setTimeout(commit, 350);
    };
    place(position);
    return node;
  }

  point(target) {
    if (!this.scene) return;
    const position = target?.positions?.[0];
    this.cursor.hidden = position === undefined;
    if (position !== undefined) {
      this.cursor.style.left = percent(position + 0.5, this.scene.labels.length);
      this.spell(position);
    }
    for (const run of this.bar.querySelectorAll(".run")) {
      run.classList.toggle("dim", target?.label !== undefined && Number(run.dataset.label) !== target.label);
    }
  }

  /** The bases around a position. */
  spell(position) {
    const { view, labels, colourOf } = this.scene, fit = Math.floor($("strip").clientWidth / 12);
    const first = clamp(position - (fit >> 1), 0, Math.max(0, labels.length - fit));
    $("sequence").replaceChildren(...[...view.sequence.slice(first, first + fit)].map((letter, i) => element("span", {
      className: first + i === position ? "here" : "", style: { borderColor: colourOf(labels[first + i]) },
    }, letter)));
  }
}
