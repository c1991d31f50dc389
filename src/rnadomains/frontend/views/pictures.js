// The secondary structure, the contact map, the principal components and the silhouette.

import { clamp, colourOf, INK, MUTED, runsOf, ticksOf } from "./common.js";
import { atPoints, fitting, write } from "./plot.js";

const SEVERED = "#E00000";

/** @param {CanvasRenderingContext2D} pen */
function line(pen, from, to, strokeStyle, lineWidth) {
  Object.assign(pen, { strokeStyle, lineWidth, lineCap: "round" });
  pen.beginPath();
  pen.moveTo(from[0], from[1]);
  pen.lineTo(to[0] + 0.01, to[1]); // a line of no length, which is a dot, would not be drawn
  pen.stroke();
}

/** @type {import("./plot.js").Picture} */
export const SECONDARY = {
  title: "Secondary structure",
  name: "secondary",
  note: "Red: a pair that the domains sever. Dashed: a pseudoknot.",
  zooms: true,
  draw(pen, width, height, subject) {
    const { shown } = subject;
    const [{ secondary, names, sequence, breaks }, { labels }] = [shown.view, shown.result];
    if (!secondary) return write(pen, "Drawn for RNA of up to 20,000 nt.", width / 2, height / 2);
    const { scale, place } = fitting(
      [...secondary.places, ...secondary.number_places],
      width,
      height,
      subject,
      18,
    );
    const [points, lettered, gaps] = [secondary.places.map(place), scale >= 9, new Set(breaks)];
    secondary.pairs.forEach(([one, other], index) => {
      const severed = labels[one] !== labels[other];
      pen.setLineDash(secondary.nested[index] ? [] : [3, 3]);
      line(
        pen,
        points[one],
        points[other],
        severed ? SEVERED : "#888",
        clamp(0.12 * scale, severed ? 0.8 : 0.4, 2),
      );
    });
    pen.setLineDash([]);
    points.forEach((point, position) => {
      const next = gaps.has(position + 1) ? point : (points[position + 1] ?? point);
      line(
        pen,
        point,
        next,
        colourOf(shown, labels[position]),
        Math.max(1.5, (lettered ? 0.15 : 0.7) * scale),
      );
    });
    for (const [position, point] of lettered ? points.entries() : []) {
      line(pen, point, point, colourOf(shown, labels[position]), scale);
      line(pen, point, point, "#fff", 0.74 * scale);
      write(pen, sequence[position], point[0], point[1], "center", 0.62 * scale, INK);
    }
    /** @type {number[][]} */
    const written = [];
    secondary.numbered.forEach((position, index) => {
      const [x, y, half] = [...place(secondary.number_places[index]), 3.5 * names[position].length];
      if (written.some(([a, b, own]) => Math.abs(a - x) < own + half + 2 && Math.abs(b - y) < 13))
        return;
      written.push([x, y, half]);
      write(pen, names[position], x, y);
    });
    return atPoints(points);
  },
};

/** @type {import("./plot.js").Picture} */
export const CONTACTS = {
  title: "Contact map",
  name: "contacts",
  note: "Residues that lie close. Black: between two domains.",
  draw(pen, width, height, { shown }) {
    const [{ contacts, names }, { labels }] = [shown.view, shown.result];
    const [left, top, side] = [46, 12, Math.min(width - 62, height - 32)];
    const [unit, step] = [side / labels.length, labels.length / contacts.size];
    for (const { label, start, stop } of runsOf(labels)) {
      pen.fillStyle = colourOf(shown, label);
      pen.fillRect(left + start * unit, top - 8, (stop - start) * unit, 5);
      pen.fillRect(left - 8, top + start * unit, 5, (stop - start) * unit);
    }
    const dot = Math.max(1, step * unit);
    for (const cell of contacts.cells) {
      const [row, column] = [
        Math.floor(cell / contacts.size) * step,
        (cell % contacts.size) * step,
      ];
      const [one, other] = [row, column].map((at) => labels[Math.floor(at + step / 2)]);
      pen.fillStyle = one === other ? colourOf(shown, one) : INK;
      pen.fillRect(left + row * unit, top + column * unit, dot, dot);
      pen.fillRect(left + column * unit, top + row * unit, dot, dot);
    }
    for (const at of ticksOf(labels.length, 4)) {
      write(pen, names[at], left + (at + 0.5) * unit, top + side + 11);
      write(pen, names[at], left - 11, top + (at + 0.5) * unit, "right");
    }
    return {
      find: (x, y) =>
        [x - left, y - top].map((at) => clamp(Math.floor(at / unit), 0, labels.length - 1)),
      mark(marker, [column, row = column]) {
        marker.fillStyle = `${INK}90`;
        marker.fillRect(left + (column + 0.5) * unit, top, 1, side);
        marker.fillRect(left, top + (row + 0.5) * unit, side, 1);
      },
    };
  },
};

/** @type {import("./plot.js").Picture} */
export const COMPONENTS = {
  title: "Principal components",
  name: "components",
  note: "The chain along its two longest axes.",
  draw(pen, width, height, subject) {
    const [{ plane, names }, { labels }] = [subject.shown.view, subject.shown.result];
    const upright = plane.map(([x, y]) => [x, -y]);
    const { scale, place } = fitting(upright, width, height - 12, subject, 8);
    const points = upright.map(place);
    points.forEach((point, position) => {
      line(pen, point, point, colourOf(subject.shown, labels[position]), clamp(4.4 * scale, 2, 9));
    });
    for (const at of ticksOf(points.length, 6))
      write(pen, names[at], points[at][0], points[at][1] - 9, "center", 11, INK);
    const length = 10 ** Math.floor(Math.log10(width / 3 / scale));
    line(pen, [2, height - 7], [2 + length * scale, height - 7], MUTED, 2);
    write(pen, `${length} Å`, 8 + length * scale, height - 7, "left");
    return atPoints(points);
  },
};

/** @type {import("./plot.js").Picture} */
export const SILHOUETTE = {
  title: "Silhouette",
  name: "silhouette",
  note: "Below 0, a residue lies closer to another domain than to its own.",
  draw(pen, width, height, { shown, silhouettes: known }) {
    const [{ labels, domains }, values] = [shown.result, known?.silhouettes];
    if (!values || domains.length < 2) {
      return write(
        pen,
        domains.length < 2 ? "It needs two domains or more." : "Not computed yet.",
        width / 2,
        height / 2,
      );
    }
    const floor =
      Math.floor(2 * values.map(Number).reduce((low, value) => Math.min(low, value), 0)) / 2;
    const [left, unit] = [30, (width - 46) / labels.length];
    const y = (value) => 22 + ((height - 44) * (1 - value)) / (1 - floor);
    for (let tick = floor; tick <= 1; tick += 0.5) {
      line(pen, [left, y(tick)], [width - 16, y(tick)], "#d9dfe6", 1);
      write(pen, tick.toFixed(1), left - 5, y(tick), "right");
    }
    values.forEach((value, position) => {
      pen.fillStyle = colourOf(shown, labels[position]);
      pen.fillRect(left + position * unit, y(0), unit + 0.5, y(value ?? 0) - y(0));
    });
    for (const at of ticksOf(labels.length, 4))
      write(pen, shown.view.names[at], left + (at + 0.5) * unit, height - 9);
    write(pen, `Mean ${known?.silhouette?.toFixed(2)}`, width - 16, 9, "right");
    return {
      find: (x) => [clamp(Math.floor((x - left) / unit), 0, labels.length - 1)],
      mark: (marker, [at]) =>
        line(
          marker,
          [left + (at + 0.5) * unit, y(1)],
          [left + (at + 0.5) * unit, y(floor)],
          INK,
          1,
        ),
    };
  },
};
