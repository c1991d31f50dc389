// The settings form. Its fields come from the methods' declarations.
"use strict";

class SettingsForm {
  constructor(catalogue, onChange) {
    this.methods = new Map(catalogue.methods.map((method) => [method.name, method]));
    setOptions($("method"), catalogue.methods.map(({ name }) => [name, name === catalogue.default ? `${name} (default)` : name]), catalogue.default);
    const changed = (delay) => {
      clearTimeout(this.typing);
      this.typing = setTimeout(onChange, delay);
    };
    $("settings").addEventListener("input", ({ target }) => {
      if (target.id === "molecule") this.listChains();
      if (target.id === "chain") $("joined").value = "";
      if (["molecule", "method"].includes(target.id)) this.listParameters();
      changed(target.type === "text" ? 350 : 0);
    });
    $("settings").onsubmit = (event) => { event.preventDefault(); changed(0); };
    $("defaults").onclick = () => { this.listParameters(); changed(0); };
  }

  describe(upload) {
    this.upload = upload;
    setOptions($("molecule"), Object.keys(upload.chains).map((key) => [key, key === "rna" ? "RNA" : "Protein"]));
    setOptions($("model"), upload.models.map((model) => [model, model]));
    $("model-field").hidden = upload.models.length < 2;
    this.listChains();
    this.listParameters();
  }

  listChains() {
    const chains = this.upload.chains[$("molecule").value];
    const longest = chains.reduce((best, chain) => (chain.length > best.length ? chain : best));
    setOptions($("chain"), chains.map(({ name, length }) => [name, `${name || "_"} (${length})`]), longest.name);
    $("joined").value = $("atom").value = "";
  }

  listParameters() {
    const method = this.methods.get($("method").value);
    $("method-summary").textContent = method.summary;
    $("method-help").href = `help#${method.name}`;
    for (const [id, shared] of [["parameters", false], ["shared-parameters", true]]) {
      $(id).replaceChildren(...method.parameters.filter((p) => p.shared === shared).map((p) => this.field(p)));
    }
  }

  field(parameter) {
    const { name, kind, words, unit, help, allowed } = parameter, id = `parameter-${name}`;
    const initial = $("molecule").value === "protein" ? parameter.protein : parameter.default;
    const common = { id, name, title: `Takes ${allowed}`, attributes: { "aria-describedby": `help-${id} error-${id}` } };
    const options = words.map((word) => new Option(word, word, word === initial, word === initial));
    // Numbers are typed as text and checked by the server, whose messages say what is allowed.
    const control = kind === "bool" ? element("input", { ...common, type: "checkbox", checked: initial })
      : kind === "str" ? element("select", common, ...options)
        : element("input", { ...common, value: initial ?? "", placeholder: initial ?? "none", autocomplete: "off", inputMode: words.length ? "text" : "decimal" });
    const title = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ").replace("plddt", "pLDDT").replace("pae", "PAE");
    return element("div", { className: "field" },
      element("label", { htmlFor: id }, title, element("span", { className: "muted" }, unit && ` (${unit})`)), control,
      element("p", { className: "muted", id: `help-${id}` }, help.replaceAll("`", ""), kind !== "str" && words.length ? ` Takes ${allowed}.` : ""),
      element("p", { className: "error", id: `error-${id}`, attributes: { role: "alert" } }));
  }

  clearErrors() {
    $("settings").querySelectorAll(".error").forEach((node) => { node.textContent = ""; });
    $("settings").querySelectorAll("[aria-invalid]").forEach((node) => node.removeAttribute("aria-invalid"));
  }

  selection() {
    return {
      molecule: $("molecule").value, chain: $("joined").value.trim() || $("chain").value,
      model: Number($("model").value), atom: $("atom").value.trim() || null,
    };
  }

  question() {
    const values = [...$("settings").querySelectorAll("[name]")]
      .map((control) => [control.name, control.type === "checkbox" ? control.checked : control.value.trim()]);
    return { ...this.selection(), method: $("method").value, parameters: Object.fromEntries(values.filter(([, value]) => value !== "")), alternative: 0, edits: [] };
  }
}
