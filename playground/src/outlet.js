// Passes what `pat` prints to the page, no faster and no more than the page can draw while it still answers Cancel.

/** So many writes go out at once. After that they are gathered, and go out at intervals. */
const PROMPT_WRITES = 1000;
const INTERVAL_MS = 50;
/** Of a very long output, so many characters are shown from the start and from the end, where a verdict is. */
const HEAD = 200_000;
const TAIL = 20_000;

export class Outlet {
  #decoder = new TextDecoder();
  #send;
  #held = "";
  #writes = 0;
  #due = 0;
  #room = HEAD;
  #dropped = 0;

  /** @param {(text: string) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {Uint8Array} bytes */
  write(bytes) {
    this.#held += this.#decoder.decode(bytes, { stream: true });
    const isDue = ++this.#writes <= PROMPT_WRITES || performance.now() >= this.#due;
    if (this.#room > 0 && (isDue || this.#held.length >= this.#room)) {
      const shown = this.#held.slice(0, this.#room);
      this.#send(shown);
      this.#held = this.#held.slice(shown.length);
      this.#room -= shown.length;
      this.#due = performance.now() + INTERVAL_MS;
    }
    if (this.#room === 0 && this.#held.length > 2 * TAIL) {
      this.#dropped += this.#held.length - TAIL;
      this.#held = this.#held.slice(-TAIL);
    }
  }

  close() {
    if (this.#dropped > 0) this.#send(`\n[${this.#dropped.toLocaleString("en")} characters are left out]\n`);
    this.#send(this.#held + this.#decoder.decode());
  }
}
