// All the views of one result. The app and the report differ only in where records come from.
"use strict";

class Results {
  /** `palette` has the colour of each label that any shown partition may use. */
  constructor({ palette, onChoose, onMove }) {
    this.colourOf = (label) => (label < 0 ? LINKER_COLOUR : palette[label % palette.length]);
    this.onChoose = onChoose;
    this.structure = new StructureView();
    this.silhouette = new Silhouette("silhouette");
    this.views = [new Strip(onMove), new DomainTable(), new ContactMap("contacts"), new Components("components"), this.structure];
    pointer.on((target) => this.describe(target));
  }

  /** `record` is what to show; `original` the method's own; `chosen` which alternative it began as. */
  show(view, record, original, chosen) {
    this.scene = { view, record, labels: record.labels, colourOf: this.colourOf };
    const count = record.domains.length, unit = record.molecule === "rna" ? "nt" : "residues";
    $("headline").textContent = `${count} domain${count === 1 ? "" : "s"}`;
    $("subline").textContent = `${record.file.split(/[\\/]/).pop()} · chain ${record.chain || "_"} · model ${record.model} · `
      + `${record.labels.length} ${unit} · ${record.method}`;
    $("badge").textContent = record.edited ? "edited" : `alternative ${chosen}`;
    $("badge").hidden = !record.edited && !chosen;
    this.views.forEach((each) => each.show(this.scene));
    showAlternatives(original, chosen, this.colourOf, this.onChoose);
    this.showSilhouette();
  }

  showSilhouette(values = {}) {
    const record = Object.assign(this.scene.record, values);
    this.silhouette.show(this.scene);
    $("silhouette-note").textContent = record.domains.length < 2 ? "A silhouette needs two domains or more."
      : typeof record.silhouette === "number" ? `Mean ${record.silhouette.toFixed(2)} (dashed). Higher is better separated.` : "Computing…";
  }

  describe(target) {
    $("pointed").textContent = (target?.positions ?? []).map((position) => {
      const { view, labels } = this.scene;
      return `${view.sequence[position]} ${view.names[position]}, ${labels[position] < 0 ? "linker" : `domain ${labels[position] + 1}`}`;
    }).join("  ×  ");
  }
}
