// The page's end of the worker. WebAssembly cannot be interrupted, so to cancel a run is to replace the worker.

/** @import { Files, Job, News } from "./types.d.ts" */

const startWorker = () => new Worker("worker.js", { type: "module" });

export class Runner {
  /** It is compiled once, so what the browser optimises in one run serves the next. */
  ready = WebAssembly.compileStreaming(fetch("pat.wasm"));
  #worker = startWorker();
  /** @type {((news: News) => void) | undefined} */
  #listener;

  get isRunning() {
    return this.#listener !== undefined;
  }

  /**
   * Cancels any run that is under way.
   * @param {string[]} words
   * @param {Files} files
   * @param {(news: News) => void} listen
   */
  async run(words, files, listen) {
    this.cancel();
    /** @param {News} news */
    const hear = (news) => {
      if (this.#listener !== hear) return;
      if ("exit" in news || "crash" in news) this.#listener = undefined;
      listen(news);
    };
    this.#listener = hear;
    this.#worker.onmessage = ({ data }) => hear(data);
    this.#worker.onerror = () => hear({ crash: "the worker did not start" });
    try {
      const job = /** @satisfies {Job} */ ({ module: await this.ready, words, files });
      if (this.#listener === hear) this.#worker.postMessage(job);
    } catch (error) {
      hear({ crash: `pat.wasm did not load: ${error}` });
    }
  }

  cancel() {
    if (!this.isRunning) return;
    this.#listener = undefined;
    this.#worker.terminate();
    this.#worker = startWorker();
  }
}
