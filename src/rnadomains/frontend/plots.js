// The contact map, the principal components and the silhouette. Each draws in a unit square.
"use strict";

class Plot {
  constructor(id) {
    this.canvas = $(id);
    this.base = document.createElement("canvas");
    pointer.follow(this.canvas, (x, y) => this.scene && this.find(x, y));
    pointer.on((target) => this.paint(target));
    new ResizeObserver(() => this.scene && this.show(this.scene)).observe(this.canvas);
  }

  show(scene) {
    this.scene = scene;
    const size = Math.round(this.canvas.clientWidth * devicePixelRatio) || 1;
    this.canvas.width = this.canvas.height = this.base.width = this.base.height = size;
    this.draw(this.pen(this.base));
    this.paint(null);
  }

  pen(canvas) {
    const pen = canvas.getContext("2d");
    pen.setTransform(canvas.width, 0, 0, canvas.height, 0, 0);
    this.pixel = 1 / (this.canvas.clientWidth || 1);
    return Object.assign(pen, { globalAlpha: 1, lineWidth: this.pixel, strokeStyle: "#17212b" });
  }

  paint(target) {
    if (!this.scene) return;
    const pen = this.pen(this.canvas);
    pen.clearRect(0, 0, 1, 1);
    pen.drawImage(this.base, 0, 0, 1, 1);
    if (target?.label !== undefined) {
      pen.fillStyle = "#ffffffc0";
      pen.fillRect(0, 0, 1, 1);
      this.draw(pen, target.label);
    }
    if (target?.positions) this.mark(pen, target.positions);
  }

  text(pen, words, x, y, align = "left") {
    pen.save();
    pen.translate(x, y);
    pen.scale(this.pixel, this.pixel);
    Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: "#566270", textAlign: align, textBaseline: "middle" });
    pen.fillText(words, 0, 0);
    pen.restore();
  }
}

class ContactMap extends Plot {
  static EDGE = 0.03; // for the strips along two sides

  place(position) { return ContactMap.EDGE + ((1 - ContactMap.EDGE) * position) / this.scene.labels.length; }

  draw(pen, only) {
    const { labels, colourOf, view: { contacts: { size, cells } } } = this.scene;
    const step = labels.length / size, side = Math.max(this.place(step) - this.place(0), this.pixel);
    for (const { label, start, stop } of runsOf(labels)) {
      if (only !== undefined && label !== only) continue;
      const from = this.place(start), length = this.place(stop) - from;
      pen.fillStyle = colourOf(label);
      pen.fillRect(from, 0, length, 0.02);
      pen.fillRect(0, from, 0.02, length);
    }
    for (const cell of cells) {
      const row = Math.floor(cell / size) * step, column = (cell % size) * step;
      const one = labels[Math.floor(row + step / 2)], other = labels[Math.floor(column + step / 2)];
      if (only !== undefined && one !== only && other !== only) continue;
      pen.fillStyle = one === other ? colourOf(one) : "#17212b";
      pen.fillRect(this.place(row), this.place(column), side, side);
      pen.fillRect(this.place(column), this.place(row), side, side);
    }
  }

  find(x, y) {
    const count = this.scene.labels.length, edge = ContactMap.EDGE;
    return { positions: [x, y].map((v) => Math.floor((Math.max(0, v - edge) / (1 - edge)) * count)) };
  }

  mark(pen, [column, row = column]) {
    pen.fillStyle = "#17212b90";
    pen.fillRect(this.place(column + 0.5), 0, this.pixel, 1);
    pen.fillRect(0, this.place(row + 0.5), 1, this.pixel);
  }
}

class Components extends Plot {
  draw(pen, only) {
    const { labels, colourOf, view: { plane } } = this.scene;
    const [across, up] = [0, 1].map((axis) => plane.reduce(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]));
    const scale = 0.92 / Math.max(across[1] - across[0], up[1] - up[0], 30);
    this.points = plane.map(([x, y]) => [0.5 + scale * (x - (across[0] + across[1]) / 2), 0.5 - scale * (y - (up[0] + up[1]) / 2)]);
    const radius = clamp(2.2 * scale, this.pixel, 4 * this.pixel);
    this.points.forEach(([x, y], position) => {
      if (only !== undefined && labels[position] !== only) return;
      pen.fillStyle = colourOf(labels[position]);
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    });
    const length = 10 ** Math.floor(Math.log10(0.3 / scale));
    pen.fillStyle = "#566270";
    pen.fillRect(0, 0.98, length * scale, 2 * this.pixel);
    this.text(pen, `${length} Å`, length * scale + 0.015, 0.98);
  }

  find(x, y) {
    const gaps = this.points.map((point) => Math.hypot(point[0] - x, point[1] - y));
    const nearest = gaps.reduce((best, gap, i) => (gap < gaps[best] ? i : best), 0);
    return gaps[nearest] < 0.04 ? { positions: [nearest] } : null;
  }

  mark(pen, positions) {
    pen.lineWidth = 2 * this.pixel;
    for (const position of positions) {
      pen.beginPath();
      pen.arc(...this.points[position], 6 * this.pixel, 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}

class Silhouette extends Plot {
  static LEFT = 0.11; // for the axis

  draw(pen, only) {
    const { labels, colourOf, record: { silhouettes, silhouette } } = this.scene, left = Silhouette.LEFT;
    this.order = [...labels.keys()].filter((position) => typeof silhouettes?.[position] === "number")
      .sort((a, b) => labels[a] - labels[b] || silhouettes[b] - silhouettes[a]);
    if (!this.order.length) return;
    const lowest = this.order.reduce((low, position) => Math.min(low, silhouettes[position]), 0);
    const floor = Math.floor(2 * lowest) / 2, y = (value) => 0.03 + (0.94 * (1 - value)) / (1 - floor);
    this.width = (1 - left) / this.order.length;
    for (let tick = floor; tick <= 1; tick += 0.5) {
      pen.fillStyle = "#d9dfe6";
      pen.fillRect(left, y(tick), 1, this.pixel);
      this.text(pen, tick.toFixed(1), left - 0.015, y(tick), "right");
    }
    this.order.forEach((position, rank) => {
      if (only !== undefined && labels[position] !== only) return;
      pen.fillStyle = colourOf(labels[position]);
      pen.fillRect(left + rank * this.width, y(0), this.width + this.pixel, y(silhouettes[position]) - y(0));
    });
    pen.fillStyle = "#17212b";
    for (let x = left; x < 1; x += 0.03) pen.fillRect(x, y(silhouette), 0.015, this.pixel);
  }

  find(x) {
    const position = this.order[Math.floor((x - Silhouette.LEFT) / this.width)];
    return position === undefined ? null : { positions: [position] };
  }

  mark(pen, [position]) {
    const rank = this.order.indexOf(position);
    pen.fillStyle = "#17212b";
    if (rank >= 0) pen.fillRect(Silhouette.LEFT + (rank + 0.5) * this.width, 0.03, this.pixel, 0.94);
  }
}
