// What outlives the page: the work in the address, Undo's history, and the files themselves.
// A browser may refuse to store things. The work then still lives in the address.

const KEPT_UPLOADS = 8;

/** @typedef {{files: File[], fields: Record<string, string>, id: string, used: number}} Origin */

/** @returns {Work | null} */
export function workInAddress() {
  try {
    const work = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    return typeof work.upload === "string" && Array.isArray(work.edits) && work.parameters
      ? work
      : null;
  } catch {
    return null;
  }
}

/** Another structure is another page, so that Back returns to the last. @param {Work} work */
export function putInAddress(work) {
  const method = workInAddress()?.upload === work.upload ? "replaceState" : "pushState";
  try {
    history[method](null, "", `#${encodeURIComponent(JSON.stringify(work))}`);
  } catch {
    setTimeout(putInAddress, 3000, recalled("session", "work") ?? work); // browsers limit the rate
  }
}

/** @param {"session" | "local"} lifetime */
export function remember(lifetime, key, value) {
  try {
    window[`${lifetime}Storage`].setItem(`rnadomains ${key}`, JSON.stringify(value));
  } catch {}
}

/** @param {"session" | "local"} lifetime */
export function recalled(lifetime, key) {
  try {
    return JSON.parse(window[`${lifetime}Storage`].getItem(`rnadomains ${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function shelf() {
  const opening = indexedDB.open("rnadomains");
  opening.onupgradeneeded = () =>
    opening.result.createObjectStore("uploads").createIndex("used", "used");
  return (await finished(opening)).transaction("uploads", "readwrite").objectStore("uploads");
}

/** @type {Map<string, Origin>} */
const origins = new Map();

/** What an upload was made from, so that it can be made again once it has expired.
 * @param {Origin} origin */
export async function keepOrigin(upload, origin) {
  origins.set(upload, origin);
  try {
    const uploads = await shelf();
    uploads.put(origin, upload);
    for (const key of (await finished(uploads.index("used").getAllKeys())).slice(0, -KEPT_UPLOADS))
      uploads.delete(key);
  } catch {}
}

/** @returns {Promise<Origin | undefined>} */
export async function originOf(upload) {
  try {
    return origins.get(upload) ?? (await finished((await shelf()).get(upload)));
  } catch {
    return undefined;
  }
}
