// Any picture as a PNG for a slide, with its title and legend.

import { colourOf, INK, offerFile } from "./common.js";

const [WIDTH, HEIGHT, ZOOM] = [960, 540, 2];
const [TOP, LEGEND, ROW, ROWS] = [44, 230, 20, 23];
export const PICTURE = { width: WIDTH - LEGEND - 30, height: HEIGHT - TOP - 10, zoom: ZOOM };

/** @param {Shown} shown @param {string} name
 * @param {(pen: CanvasRenderingContext2D, width: number, height: number) => void} draw */
export function saveSlide(shown, name, draw) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: WIDTH * ZOOM,
    height: HEIGHT * ZOOM,
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(ZOOM, ZOOM);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  Object.assign(pen, {
    fillStyle: INK,
    font: "16px system-ui, sans-serif",
    textBaseline: "middle",
  });
  pen.fillText(`${shown.subject} · ${shown.origin}`, 16, 22, WIDTH - 32);
  pen.font = "13px system-ui, sans-serif";
  const keys = shown.table.rows.map(([number, ranges], label) => ({
    label,
    text: `${number}: ${ranges}`,
  }));
  if (shown.result.labels.includes(-1)) keys.push({ label: -1, text: "Linker" });
  const columns = Math.ceil(keys.length / ROWS);
  keys.forEach(({ label, text }, index) => {
    const [x, y] = [
      WIDTH - LEGEND + (LEGEND / columns) * Math.floor(index / ROWS),
      TOP + 12 + ROW * (index % ROWS),
    ];
    pen.fillStyle = colourOf(shown, label);
    pen.fillRect(x, y - 6, 12, 12);
    pen.fillStyle = INK;
    const short = text.length > 32 ? `${text.slice(0, 31)}…` : text;
    pen.fillText(columns > 1 ? text.split(":")[0] : short, x + 18, y, LEGEND / columns - 24);
  });
  pen.translate(16, TOP);
  draw(pen, PICTURE.width, PICTURE.height);
  const stem = shown.result.file.split(".")[0];
  canvas.toBlob((blob) => blob && offerFile(blob, `${stem}_${name}.png`));
}
