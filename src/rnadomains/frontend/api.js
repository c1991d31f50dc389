// Requests to the server, with progress, cancelling and errors.
"use strict";

class Cancelled extends Error {}

const server = {
  running: new Map(), // by topic: a new request replaces the one before it

  post(topic, label, path, body, responseType = "json") {
    this.running.get(topic)?.request.abort();
    const request = new XMLHttpRequest(), job = { request, label, since: Date.now() };
    this.running.set(topic, job);
    return new Promise((resolve, reject) => {
      request.open("POST", `api/${path}`);
      request.responseType = responseType;
      request.upload.onprogress = ({ loaded, total }) => { job.share = loaded < total ? loaded / total : undefined; };
      request.onabort = () => reject(new Cancelled());
      request.onerror = () => reject(new Error("The server did not answer. Check that it is still running."));
      request.onloadend = () => this.running.get(topic) === job && this.running.delete(topic);
      request.onload = async () => {
        if (request.status < 400) return resolve(request);
        const answer = request.response instanceof Blob ? await new Response(request.response).json().catch(() => null) : request.response;
        const message = answer?.message ?? `the server failed (status ${request.status})`;
        reject(Object.assign(new Error(`${message[0].toUpperCase()}${message.slice(1)}.`), { parameter: answer?.parameter }));
      };
      if (body instanceof FormData) return request.send(body);
      request.setRequestHeader("Content-Type", "application/json");
      request.send(JSON.stringify(body));
    });
  },

  cancel(...topics) { topics.forEach((topic) => this.running.get(topic)?.request.abort()); },

  /** Quick answers come and go without the bar. */
  showProgress() {
    const [job] = [...this.running.values()].filter(({ since }) => Date.now() - since > 300);
    $("busy").hidden = !job;
    if (!job) return;
    $("busy-text").textContent = `${job.label}… ${Math.round((Date.now() - job.since) / 1000)} s`;
    if (job.share === undefined) $("progress").removeAttribute("value");
    else $("progress").value = job.share;
  },
};

/** Run `work`, and put its error beside the field that caused it, or else in `place`. */
async function attempt(place, work) {
  $(place).textContent = "";
  try {
    await work();
  } catch (error) {
    if (error instanceof Cancelled) return;
    const field = $(`parameter-${error.parameter}`);
    field?.setAttribute("aria-invalid", "true");
    field?.closest("details")?.setAttribute("open", "");
    $(field ? `error-${field.id}` : place).textContent = error.message;
  }
}

setInterval(() => server.showProgress(), 150);
