// What a run prints, in the terminal's colours. A place in one of the files, such as `a.feature:8`, leads there.

import Anser from "anser";

import { create, find } from "./dom.js";

/** @import { Editor } from "./editor.js" */

const PLACE = /([\p{L}\p{N}_./-]+:[1-9]\d*)/u;

export class Terminal {
  #screen = find("pre", "output");
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  clear() {
    this.#screen.replaceChildren();
  }

  /** @param {string} text */
  write(text) {
    for (const { content, fg, decorations } of Anser.ansiToJson(text, { use_classes: true, remove_empty: true })) {
      const span = create("span", { className: [fg ?? "", ...decorations].join(" ") });
      for (const part of content.split(PLACE)) span.append(this.#linked(part));
      this.#screen.append(span);
    }
  }

  /** @param {string} text */
  #linked(text) {
    const [path, line] = text.split(":");
    if (!PLACE.test(text) || !this.#editor.has(path)) return text;
    return create("button", { className: "place", onclick: () => this.#editor.show(path, Number(line)) }, text);
  }
}
