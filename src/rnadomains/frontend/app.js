// The app: load a structure, ask for its result, keep the views in step.
"use strict";

class App {
  constructor(catalogue) {
    this.catalogue = catalogue;
    this.form = new SettingsForm(catalogue, () => this.run());
    this.tools = new Tools(this, catalogue);
    $("file").onchange = () => this.loadFile($("file").files[0]);
    $("example").onclick = () => this.load("error-pdb", "example", "true");
    onSubmit("fetch", () => this.load("error-pdb", "pdb_id", $("pdb-id").value));
    $("cancel").onclick = () => {
      if (server.running.has("result")) $("error-settings").textContent = "Cancelled. Change a setting to try again.";
      server.cancel(...server.running.keys());
    };
    for (const type of ["dragover", "dragleave", "drop"]) {
      // Captured here, so that the viewer does not open a file that is dropped on it.
      window.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        document.body.classList.toggle("dragging", type === "dragover");
        if (type === "drop") this.loadFile(event.dataTransfer.files[0]);
      }, true);
    }
  }

  loadFile(file) {
    const limit = this.catalogue.upload_bytes;
    if (file?.size > limit) $("error-file").textContent = `The file is larger than ${limit / 1e6} MB. Gzip it, or use the command line.`;
    else if (file) this.load("error-file", "file", file);
    $("file").value = "";
  }

  load(place, field, value) {
    $("error-file").textContent = $("error-pdb").textContent = "";
    attempt(place, async () => {
      const body = new FormData();
      body.append(field, value);
      this.upload = (await server.post("upload", "Reading the structure", "uploads", body)).response;
      $("file-name").textContent = this.upload.name;
      $("reference").value = "";
      $("layout").classList.remove("empty");
      this.form.describe(this.upload);
      await this.run();
    });
  }

  /** The form's settings, afresh. Until they have a result, what is on view is marked as stale. */
  run() {
    const main = document.querySelector("main"), upload = this.upload.id, question = this.form.question();
    this.form.clearErrors();
    main.classList.add("stale");
    main.inert = true;
    this.results ??= new Results({
      palette: this.catalogue.palette,
      onChoose: (alternative) => this.revise({ alternative, edits: [] }),
      onMove: (start, to) => this.edit({ action: "move", start, to }),
    });
    return attempt("error-settings", async () => {
      const chain = JSON.stringify([upload, this.form.selection()]);
      const [answer, view] = await Promise.all([
        server.post("result", "Splitting", `uploads/${upload}/result`, question),
        chain === this.shown?.chain ? this.shown.view
          : server.post("view", "Drawing", `uploads/${upload}/view`, question).then((request) => request.response),
      ]);
      main.classList.remove("stale");
      main.inert = false;
      this.show({ upload, chain, view, original: answer.response.result }, question, answer.response);
    });
  }

  /** The same run, with another alternative or other edits. */
  revise(changes) {
    return attempt("error-edit", async () => {
      const question = { ...this.shown.question, ...changes };
      const answer = await server.post("result", "Applying", `uploads/${this.shown.upload}/result`, question);
      this.show(this.shown, question, answer.response);
    });
  }

  edit(edit) { return this.revise({ edits: [...this.shown.question.edits, edit] }); }

  ask(topic, label, extra = {}, type = "json") {
    return server.post(topic, label, `uploads/${this.shown.upload}/${topic}`, { ...this.shown.question, ...extra }, type);
  }

  show(context, question, { result: record, command }) {
    this.shown = { ...context, question, record, command };
    this.results.show(context.view, record, context.original, question.alternative);
    this.tools.show(this.shown);
    server.cancel("silhouettes");
    if (record.domains.length < 2) return;
    this.ask("silhouettes", "Computing the silhouette").then(
      (request) => this.results.showSilhouette(request.response),
      (error) => { if (this.shown.record === record) $("silhouette-note").textContent = error.message || "Cancelled."; });
  }
}

const app = fetch("api/methods").then((response) => response.json()).then((catalogue) => {
  const started = new App(catalogue);
  document.body.dataset.ready = "true";
  return started;
});
