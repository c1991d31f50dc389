// Requests to the server. Each has a topic, and replaces the one before it on that topic.

export class Replaced extends Error {}

export class Refused extends Error {
  /** @param {number} status 0 where no answer came @param {string | null} [parameter] */
  constructor(message, status, parameter = null) {
    super(`${message[0].toUpperCase()}${message.slice(1)}.`);
    this.status = status;
    this.parameter = parameter;
  }
}

export class Server {
  /** @type {Map<string, {request: XMLHttpRequest, reject: (error: Error) => void}>} */
  #running = new Map();

  /** @param {Store<State>} store */
  constructor(store) {
    this.store = store;
  }

  /** @returns {Promise<XMLHttpRequest>} */
  post(topic, label, path, body, type = "json") {
    this.drop(topic);
    const request = new XMLHttpRequest();
    return new Promise((resolve, reject) => {
      this.#running.set(topic, { request, reject });
      this.#show(topic, { label });
      request.open("POST", `api/${path}`);
      request.responseType = /** @type {XMLHttpRequestResponseType} */ (type);
      request.upload.onprogress = ({ loaded, total }) =>
        this.#show(topic, { label, share: loaded < total ? loaded / total : undefined });
      request.onload = request.onerror = async () => {
        this.#running.delete(topic);
        this.#show(topic);
        if (request.status && request.status < 400) resolve(request);
        else reject(await refusal(request));
      };
      if (body instanceof FormData) return request.send(body);
      request.setRequestHeader("Content-Type", "application/json");
      request.send(JSON.stringify(body));
    });
  }

  /** @param {Error} [why] */
  drop(topic, why = new Replaced()) {
    const running = this.#running.get(topic);
    if (!running) return;
    this.#running.delete(topic);
    running.request.upload.onprogress = null;
    running.request.abort();
    running.reject(why);
    this.#show(topic);
  }

  cancel() {
    for (const topic of [...this.#running.keys()]) this.drop(topic, new Refused("cancelled", 0));
  }

  /** @param {State["jobs"][string]} [job] */
  #show(topic, job) {
    const { [topic]: _, ...jobs } = this.store.state.jobs;
    this.store.set({ jobs: job ? { ...jobs, [topic]: job } : jobs });
  }
}

/** @param {XMLHttpRequest} request */
async function refusal({ status, response }) {
  if (!status) return new Refused("the server did not answer. Check that it is still running", 0);
  const answer =
    response instanceof Blob ? await new Response(response).json().catch(() => null) : response;
  return new Refused(
    answer?.message ?? `the server failed (status ${status})`,
    status,
    answer?.parameter,
  );
}
