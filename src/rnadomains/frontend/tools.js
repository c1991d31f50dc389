// What can be done with the result on view: edit, download, compare, score.
"use strict";

function onSubmit(id, action) {
  $(id).onsubmit = (event) => { event.preventDefault(); action(); };
}

class Tools {
  constructor(app, catalogue) {
    this.app = app;
    const value = (id) => $(id).value.trim();
    onSubmit("move", () => app.edit({ action: "move", start: value("move-from"), to: value("move-to") }));
    onSubmit("merge", () => app.edit({ action: "merge", one: Number(value("merge-one")), other: Number(value("merge-other")) }));
    onSubmit("split", () => app.edit({ action: "split", start: value("split-at") }));
    onSubmit("retype", () => app.edit({ action: "ranges", ranges: value("ranges") }));
    onSubmit("download", () => this.download());
    onSubmit("score", () => this.score());
    $("undo").onclick = () => app.revise({ edits: app.shown.question.edits.slice(0, -1) });
    $("copy").onclick = () => this.copy();
    $("compared").append(...catalogue.methods.map(({ name }) => element("label", { className: "inline" },
      element("input", { type: "checkbox", value: name, onchange: () => this.compare() }), name)));
  }

  show({ record, command, question }) {
    const numbers = record.domains.map(({ number }) => [number, number]);
    setOptions($("move-from"), record.boundaries.map(({ before, after }) => [after, `${before}|${after}`]));
    setOptions($("merge-one"), numbers, 1);
    setOptions($("merge-other"), numbers, 2);
    $("move").querySelector("button").disabled = !record.boundaries.length;
    $("merge").querySelector("button").disabled = numbers.length < 2;
    $("undo").disabled = !question.edits.length;
    $("ranges").value = record.ranges;
    $("command").textContent = command;
    $("command-note").textContent = record.edited || question.alternative
      ? "The command repeats the method's own result. The download has what you see."
      : "This command repeats the run.";
    this.compare();
    this.score();
  }

  download() {
    attempt("error-download", async () => {
      const options = { figures: $("figures").value || null, report: $("report").checked, domain_format: $("domain-format").value };
      const request = await this.app.ask("download", "Preparing the download", options, "blob");
      const [, download] = request.getResponseHeader("Content-Disposition").match(/filename="(.*)"/);
      const link = element("a", { href: URL.createObjectURL(request.response), download });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    });
  }

  async copy() {
    // Over plain HTTP on a network there is no clipboard API; the selection still works.
    getSelection().selectAllChildren($("command"));
    await (navigator.clipboard?.writeText($("command").textContent) ?? document.execCommand("copy"));
    $("copy").textContent = "Copied";
    setTimeout(() => { $("copy").textContent = "Copy"; }, 1500);
  }

  compare() {
    const methods = [...$("compared").querySelectorAll(":checked")].map((box) => box.value);
    server.cancel("comparison");
    $("comparison").replaceChildren();
    attempt("error-compare", async () => {
      if (!methods.length) return;
      const { rows, agreement } = (await this.app.ask("comparison", "Comparing", { methods })).response;
      $("comparison").replaceChildren(...rows.map((row, index) => element("div", { className: "row", title: row.ranges },
        index ? row.method : "On view", plainStrip(row.labels, this.app.results.colourOf),
        element("span", { className: "muted" }, index ? `IoU ${agreement[0][index].toFixed(2)}` : ""))));
    });
  }

  score() {
    const reference = $("reference").value.trim();
    $("scores").replaceChildren();
    attempt("error-score", async () => {
      if (!reference) return;
      const { iou, ndo, csd, dbd, count } = (await this.app.ask("scores", "Scoring", { reference })).response;
      const shown = { IoU: iou.toFixed(3), NDO: ndo.toFixed(3), CSD: csd.toFixed(3), DBD: dbd.toFixed(3), "Domain count": count ? "right" : "wrong" };
      $("scores").replaceChildren(...Object.entries(shown).map(([name, text]) => element("div", {},
        element("dt", { className: "muted" }, name), element("dd", {}, text))));
    });
  }
}
