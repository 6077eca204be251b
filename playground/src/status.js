// The line under the output: whether a run is under way, how it is going, and how it ended.

import { find } from "./dom.js";

const TICK_MS = 100;

/** A tone and a wording for each of `pat`'s exit codes. A script may give others. */
const ENDINGS = [
  ["passed", "Success"], ["failed", "Finding or error"], ["warning", "Could not run"], ["unknown", "No verdict"],
];

export class Status {
  #started = 0;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #ticker;

  /**
   * @param {string} tone
   * @param {string} state
   */
  show(tone, state, detail = "") {
    clearInterval(this.#ticker);
    find("footer", "status").className = tone;
    find("strong", "state").textContent = state;
    find("span", "time").textContent = "";
    find("button", "cancel").disabled = tone !== "running";
    this.detail(detail);
  }

  /** @param {string} text */
  detail(text) {
    find("span", "detail").textContent = text;
  }

  start() {
    this.show("running", "Running");
    this.#started = performance.now();
    this.#ticker = setInterval(() => this.#showTime(), TICK_MS);
  }

  /** @param {number} code */
  exit(code) {
    const [tone, state] = ENDINGS[code] ?? ["failed", "Failed"];
    this.end(tone, state, `exit code ${code}`);
  }

  /**
   * @param {string} tone
   * @param {string} state
   * @param {string} detail
   */
  end(tone, state, detail) {
    this.show(tone, state, detail);
    this.#showTime();
  }

  /** What is on the screen must not pass for a verdict on text that has changed since. */
  outdate() {
    if (!find("footer", "status").matches(".running, .idle")) this.show("idle stale", "Edited", "run it again");
  }

  #showTime() {
    const ms = performance.now() - this.#started;
    find("span", "time").textContent = ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(1)} s`;
  }
}
