// The domain table and the list of alternatives.
"use strict";

const MEASURES = [
  ["size", "Size", 0], ["confidence", "Confidence", 2], ["radius_of_gyration", "Rg (Å)", 1],
  ["plddt", "pLDDT", 1], ["pae", "PAE (Å)", 1],
];

class DomainTable {
  constructor() {
    this.rows = [];
    pointer.on((target) => {
      const lit = target?.positions?.map((position) => this.labels[position]) ?? [target?.label];
      this.rows.forEach((row, label) => row.classList.toggle("lit", lit.includes(label)));
    });
  }

  show({ record, labels }) {
    this.labels = labels;
    const shown = MEASURES.filter(([key]) => record.domains.some((domain) => domain[key] !== null));
    const number = (tag, text) => element(tag, { className: "number" }, text);
    this.rows = record.domains.map((domain, label) => {
      const enter = () => pointer.set({ label }), leave = () => pointer.set(null);
      return element("tr", { tabIndex: 0, onpointerenter: enter, onfocus: enter, onpointerleave: leave, onblur: leave },
        element("td", {}, element("span", { className: "swatch", style: { background: domain.colour } }), String(domain.number)),
        element("td", { className: "ranges" }, ...domain.ranges.split(/(?=\+)/).map((piece) => element("span", { style: { display: "inline-block" } }, piece))),
        ...shown.map(([key, , digits]) => number("td", domain[key].toFixed(digits))));
    });
    const header = element("tr", {}, element("th", {}, "No."), element("th", {}, "Residues"), ...shown.map(([, title]) => number("th", title)));
    $("domains").replaceChildren(element("thead", {}, header), element("tbody", {}, ...this.rows));
    $("facts").textContent = facts(record).join(" ");
  }
}

function facts(record) {
  const some = (items) => items.slice(0, 8).join(", ") + (items.length > 8 ? ` and ${items.length - 8} more` : "");
  const figure = (value) => typeof value === "object"
    ? `(${Object.entries(value).map(([key, item]) => `${key}: ${figure(item)}`).join(", ")})`
    : String(Number(value.toFixed(3)));
  return Object.entries({
    Contacts: some(record.contacts.map(({ domains, count }) => `${count} between ${domains.join(" and ")}`)),
    Boundaries: some(record.boundaries.filter((b) => b.uncertainty).map((b) => `${b.before}|${b.after} ±${b.uncertainty.toFixed(0)}`)),
    Linkers: record.linkers,
    Breaks: some(record.breaks.map((pair) => pair.join("|"))),
    Atoms: Object.entries(record.atoms).map(([atom, count]) => `${atom} (${count})`).join(", "),
    Figures: Object.entries(record.details).map(([key, value]) => `${key.replaceAll("_", " ")} ${figure(value)}`).join(", "),
    Note: record.notes.join("; "),
  }).filter(([, text]) => text).map(([name, text]) => `${name}: ${text}.`);
}

/** `original` is the method's own record; `chosen` is 0 for it, or an alternative's rank. */
function showAlternatives(original, chosen, colourOf, onChoose) {
  const hadFocus = $("alternatives").contains(document.activeElement);
  const rows = [original, ...original.alternatives].map((partition, rank) => element("button", {
    className: "row", type: "button", title: partition.ranges, onclick: () => onChoose(rank),
    attributes: { "aria-pressed": rank === chosen },
  }, rank ? `Alternative ${rank}` : "Best", plainStrip(partition.labels, colourOf),
  element("span", { className: "muted" }, rank ? `${Math.round(100 * partition.probability) || "<1"}%` : "")));
  $("alternatives-card").hidden = rows.length < 2;
  $("alternatives").replaceChildren(...rows);
  if (hadFocus) rows[chosen].focus();
}
