// The page's side of worker.js. The worker keeps no work, so it can be replaced at any time.
// Events: "ready" when the runtime has started, and "failed" (detail: a message) when it cannot.

import { manifest, showProgress } from "./page.js";

// A request that is not sampling cannot be asked to stop, so after this its worker is ended.
const CANCEL_MILLISECONDS = 2500;
// Quicker answers than this show no progress, which would only flash.
const QUIET_MILLISECONDS = 500;

export class Cancelled extends Error {}

/** A fault in the visitor's input, in the words of the command. */
export class Refusal extends Error {}

/**
 * @typedef {object} Job
 * @property {string} request
 * @property {string} label
 * @property {string} ticket
 * @property {number} passes How many the sampler has finished.
 * @property {boolean} isCancelled
 * @property {(result: any) => void} resolve
 * @property {(error: Error) => void} reject
 */

export class Engine extends EventTarget {
  /** @type {Worker | null} */
  #worker = null;
  #isReady = false;
  /** @type {Job[]} The first is under way. */
  #jobs = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  start() {
    if (this.#worker) return;
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#hear(data);
    this.#worker.onerror = ({ message }) => this.#fail(message ?? "its script did not arrive");
    this.#worker.postMessage({ manifest });
    showProgress("Loading the studio");
  }

  /**
   * @param {Record<string, unknown>} request See generator/studio/requests.py.
   * @param {string} [label] Shown at once, for a request that is known to take a while.
   * @returns {Promise<any>}
   */
  call(request, label = "") {
    return new Promise((resolve, reject) => {
      const ticket = URL.createObjectURL(new Blob(["."]));
      this.#jobs.push({ request: JSON.stringify(request), label, ticket, passes: 0, isCancelled: false, resolve, reject });
      this.start();
      if (this.#jobs.length === 1) this.#send();
    });
  }

  cancel() {
    const [job] = this.#jobs;
    if (!job || job.isCancelled) return;
    job.isCancelled = true;
    URL.revokeObjectURL(job.ticket);
    job.reject(new Cancelled());
    showProgress("");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#stop();
      this.#jobs.shift();
      this.start();
    }, CANCEL_MILLISECONDS);
  }

  #send() {
    const [job] = this.#jobs;
    if (!this.#isReady) return;
    showProgress(job?.label ?? "", undefined, true);
    if (!job) return;
    this.#timer = setTimeout(() => showProgress(job.label || "Working", undefined, true), QUIET_MILLISECONDS);
    this.#worker?.postMessage({ request: job.request, ticket: job.ticket });
  }

  /** @param {Record<string, any>} news */
  #hear({ loaded, total, ready, share, answer, failed }) {
    if (failed) this.#fail(failed);
    else if (answer) this.#finish(JSON.parse(answer));
    else if (share) this.#advance(share);
    else if (loaded === 1) showProgress("Starting the studio");
    else if (loaded) showProgress(`Loading the studio (${Math.round(total / 1e6)} MB, only once)`, loaded);
    else if (ready) {
      this.#isReady = true;
      this.#send();
      this.dispatchEvent(new Event("ready"));
    }
  }

  /** @param {number} share */
  #advance(share) {
    const [job] = this.#jobs;
    if (job.isCancelled) return;
    clearTimeout(this.#timer);
    showProgress(job.passes ? `${job.label}: try ${job.passes + 1}` : job.label, share, true);
    if (share === 1) job.passes++;
  }

  /** @param {{ result?: unknown, error?: string }} answer */
  #finish({ result, error }) {
    const job = /** @type {Job} */ (this.#jobs.shift());
    clearTimeout(this.#timer);
    URL.revokeObjectURL(job.ticket);
    if (error) job.reject(new Refusal(error));
    else job.resolve(result);
    this.#send();
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#worker?.terminate();
    [this.#worker, this.#isReady] = [null, false];
    showProgress("");
  }

  /** @param {string} cause */
  #fail(cause) {
    const last = cause.trim().split("\n").at(-1);
    const text = this.#isReady
      ? `The studio could not do that (${last}). Your work is as it was; try something else.`
      : `The studio could not be loaded (${last}). Check the connection and try again.`;
    this.#stop();
    const jobs = this.#jobs.splice(0);
    for (const { reject } of jobs) reject(new Error(text));
    if (!jobs.length) this.dispatchEvent(new CustomEvent("failed", { detail: text }));
  }
}
